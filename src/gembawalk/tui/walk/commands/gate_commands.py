"""Keys for phases, purviews and escalations."""

from functools import partial

from gembawalk.core.backlog import inbox
from gembawalk.domain.base.errors import GembaError, required
from gembawalk.domain.base.text import capital
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.domain.walk.outcome import Attempt, Outcome
from gembawalk.domain.work.phases import ASKS, Mode, Phase
from gembawalk.tui.keymap import Command
from gembawalk.tui.rows import Span
from gembawalk.tui.walk.commands import move_commands, review_commands
from gembawalk.tui.walk.commands.context import Context, handlers


async def through_gate(ui: Context, attempt: Attempt, item: str = "") -> None:
    """Let the operator see `attempt` through whatever it needs: approvals, an override, a yes."""
    from gembawalk.tui.dialogs.gate import Gate

    async def done(outcome: Outcome | str) -> None:
        if isinstance(outcome, str):
            await move_commands.look_up(ui, outcome)
            return
        if outcome.outcome == "held":
            again = partial(through_gate, ui, attempt, item)
            await review_commands.settle_secrets(ui, outcome.secrets, again)
            return
        ui.saves.release(item)
        ui.view.tell(f"Done: {'; '.join(outcome.summary)}.", "green")
        ui.save_in_background(ui.loader.reload())

    await ui.open(Gate(attempt, ui.session.roster), done)


@handlers.on(Command.PURVIEWS)
async def show_purviews(ui: Context) -> None:
    from gembawalk.tui.dialogs.purviews import Purviews

    await ui.open(Purviews(ui.board))


@handlers.on(Command.PHASE)
async def change_phase(ui: Context) -> None:
    from gembawalk.core.changes import transitions
    from gembawalk.tui.dialogs.phases import Phases

    async def move(target: Phase) -> None:
        if target is not ui.board.phase:
            await through_gate(ui, partial(transitions.set_phase, ui.session, target))

    await ui.open(Phases(ui.board, partial(transitions.preview_phase, ui.session)), move)


@handlers.on(Command.MODE)
async def change_mode(ui: Context) -> None:
    from gembawalk.core.changes.transitions import set_mode
    from gembawalk.tui.dialogs.picker import Option, Picker

    now = ui.board.overview.mode
    options = [Option(mode, mode, [Span("now" if mode is now else "", "green")]) for mode in Mode]
    picker = Picker("Mode", options, about=lambda mode: Span(f"{capital(ASKS[mode])}."))
    await ui.open(picker, lambda mode: through_gate(ui, partial(set_mode, ui.session, mode)))


@handlers.on(Command.ESCALATIONS)
async def show_inbox(ui: Context) -> None:
    from gembawalk.core.gates import violations
    from gembawalk.tui.dialogs.inbox import Inbox

    async def withdraw(raised: Escalation) -> None:
        ui.view.tell(f"Withdrawn: {await violations.withdraw(ui.session, raised.id)}.", "muted")
        await ui.loader.reload()

    await ui.saves.wait()
    dialog = Inbox(ui.board, lambda raised: ui.save_in_background(withdraw(raised)))
    await ui.open(dialog, partial(_resolve, ui))


async def _resolve(ui: Context, raised: Escalation) -> None:
    from gembawalk.tui.dialogs.prompt import Prompt

    async def answer(text: str) -> None:
        await inbox.answer(ui.session, raised.id, text)
        ui.spawn(ui.loader.reload())

    if raised.kind in (EscalationKind.QUESTION, EscalationKind.BYPASS):
        title = "Answer" if raised.kind is EscalationKind.QUESTION else "Acknowledge"
        parse = partial(required, what="the answer")
        await ui.open(Prompt(title, parse, about=raised.with_options), answer)
    else:
        await through_gate(ui, await _attempt_for(ui, raised), raised.item or "")


async def _attempt_for(ui: Context, raised: Escalation) -> Attempt:
    from gembawalk.core.changes import transitions
    from gembawalk.core.gates import violations

    if raised.kind is EscalationKind.ROSTER:
        return partial(transitions.accept_roster, ui.session)
    if raised.kind is EscalationKind.RECORD:
        return partial(transitions.take_record, ui.session)
    if (held := (await violations.open_violations(ui.session)).get(raised.id)) is None:
        raise GembaError("that has been released")
    # The decision that was held goes through whole, where this walk still has it.
    if held.item and held.item in ui.saves.held and not ui.agenda.choice(held.item):
        return ui.saves.held[held.item]
    return partial(transitions.retry, ui.session, held.transition)
