"""Keys that decide. The walk moves on at once, and the decision shows as saving until it is kept."""

from collections.abc import Sequence
from functools import partial

from gembawalk.core.backlog import work
from gembawalk.core.writes import outbox
from gembawalk.domain.base.errors import GembaError, UsageError
from gembawalk.domain.base.text import capital, count, listing, shorten
from gembawalk.domain.finished.queue import LISTED_GROUPS
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.outcome import Answer, Attempt, Outcome
from gembawalk.domain.walk.walk import Choice, Verb, Write, WriteState
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.items import LineComment
from gembawalk.domain.work.phases import Mode
from gembawalk.tui.keymap import Command
from gembawalk.tui.rows import Span
from gembawalk.tui.state.checklist import Checklist
from gembawalk.tui.state.view import Preview
from gembawalk.tui.walk.commands import gate_commands, talk_commands
from gembawalk.tui.walk.commands.context import Context, handlers

_UNREAD_SECONDS = 2


async def _undecided(ui: Context) -> Brief:
    ui.session.must_be_writable()
    brief = await ui.current_brief()
    _must_be_undecided(ui)
    return brief


def _must_be_undecided(ui: Context) -> None:
    if choice := ui.agenda.choice(ui.agenda.cursor):
        raise GembaError(f"this is already {choice}; {ui.keys[Command.UNDO]} undoes that")


def _describe(ui: Context, about: str, action: Action) -> str:
    found = ui.agenda.works.get(action.item) or ui.agenda.related.get(action.item)
    return outbox.preview(ui.session, action, found.item if found else None, about)


@handlers.on(Command.RATIFY)
async def ratify(ui: Context) -> None:
    if ui.view.unseen:
        raise GembaError("this has only just come up, so nothing was decided")
    if listed := ui.board.list_in_view:
        return _accept_ticked(ui, listed)
    brief = await _undecided(ui)
    if brief.to_answer:
        return await modify(ui)  # a question has no answer to ratify, so one is asked for
    return await _decide(ui, brief, brief.choose(Verb.RATIFY, ui.session.now()), "Will be written")


def _accept_ticked(ui: Context, listed: Checklist) -> None:
    from gembawalk.core.changes import accepting

    ui.session.must_be_writable()
    _must_be_undecided(ui)
    if not (shown := listed.ticked):
        raise GembaError("nothing is ticked" if listed.size else "nothing is in this list")
    saving = [each.id for each in shown]
    saving += [listed.group.entry_id] if len(shown) == listed.size else []
    for item in saving:
        ui.saves.begin(item, Choice(item, Verb.RATIFY, accepts=True))
    if len(shown) == listed.size:
        ui.board.move_on()
    elif not listed.waits(listed.at):
        listed.move_on()

    async def save() -> None:
        try:
            await accepting.accept(ui.session, shown)
            undo = f"{ui.keys[Command.UNDO]} takes that back."
            ui.view.tell(f"Accepted {count(len(shown), 'item')}. {undo}", "green")
        except GembaError as error:
            ui.view.tell(f"Nothing was accepted: {error}", "red")
        finally:
            await ui.loader.reload(saved=saving)

    ui.save_in_background(save())


@handlers.on(Command.REJECT)
async def reject(ui: Context) -> None:
    ui.session.must_be_writable()
    brief = await ui.current_brief()
    if brief.framing.accepts:
        await send_back(ui, brief.case.item.id, ())
    else:
        _must_be_undecided(ui)
        await _decide(ui, brief, brief.choose(Verb.REJECT, ui.session.now()))


async def send_back(ui: Context, item: str, comments: Sequence[LineComment]) -> None:
    """Ask for a note, and send `item` back with it and `comments`. Any screen may call this.

    Work that was accepted can still be sent back. The note is kept until it has been stored.
    """
    from gembawalk.core.changes import sending_back
    from gembawalk.tui.dialogs.prompt import Prompt

    ui.session.must_be_writable()
    brief = await ui.brief_of(item)
    if (made := ui.agenda.choice(item)) and not made.accepts:
        raise GembaError(f"this is already {made}; {ui.keys[Command.UNDO]} undoes that")

    def parse(note: str) -> Choice:
        latest = ui.agenda.works.get(item)  # it may move on while the note is typed
        try:
            return sending_back.choose(latest.item if latest else brief.case.item, note, comments)
        except GembaError as error:
            raise UsageError(str(error)) from None

    async def send(choice: Choice) -> None:
        ui.saves.keep_note(item, choice.note)
        while ui.app.screen is not ui.screen:  # the preview is on the walk
            ui.app.pop_screen()
        await _decide(ui, brief, choice, "Will be written")

    prompt = Prompt(
        f"Send {item} back",
        parse,
        placeholder="What is wrong, and what should be done?",
        about=f"With {count(len(comments), 'comment')} on its lines." if comments else "",
        text=ui.saves.unsent.get(item, ""),
    )
    await ui.open(prompt, send)


@handlers.on(Command.MODIFY)
async def modify(ui: Context) -> None:
    from gembawalk.tui.dialogs.modify import Modify

    brief = await _undecided(ui)
    dialog = Modify(brief, ui.session.now, partial(_describe, ui, brief.case.item.id))
    await ui.open(dialog, partial(_decide, ui, brief))


@handlers.on(Command.DEFER)
async def defer(ui: Context) -> None:
    from gembawalk.tui.dialogs.prompt import Prompt

    if ui.board.list_in_view and not ui.board.open_list:
        ui.session.must_be_writable()
        _must_be_undecided(ui)
        brief = await ui.brief_of(ui.agenda.place)
    else:
        brief = await _undecided(ui)

    def parse(text: str) -> Choice:
        return brief.choose(Verb.DEFER, ui.session.now(), until=text.strip())

    def effect(choice: Choice) -> str:
        written = "".join(f" {_describe(ui, choice.item, action)}." for action in choice.actions)
        return f"It comes back on {choice.until}, or when it changes.{written}"

    examples = "1w, or tomorrow, fri, 3d, 2027-03-01"
    prompt = Prompt("Defer until", parse, placeholder=examples, effect=effect)
    await ui.open(prompt, partial(_decide, ui, brief))


@handlers.on(Command.HAND_OFF)
async def hand_off(ui: Context) -> None:
    from gembawalk.tui.dialogs.picker import Option, Picker

    brief, personas = await _undecided(ui), ui.board.likely_personas()
    options = [Option(p.id, p.role, [Span(p.perspective.category, "muted")]) for p in personas]

    async def hand_to(persona: str) -> None:
        await _decide(ui, brief, brief.choose(Verb.HANDOFF, ui.session.now(), persona=persona))

    await ui.open(Picker("Hand off to", options, prompt="a persona"), hand_to)


async def _decide(ui: Context, brief: Brief, choice: Choice, preview_title: str = "") -> None:
    from gembawalk.core.changes import decisions

    attempt = partial(decisions.decide, ui.session, choice, seen=brief.version)
    await _submit(ui, choice.item, choice, attempt, choice.actions, preview_title)


@handlers.on(Command.UNDO)
async def undo(ui: Context) -> None:
    """Undo the item in view if it is decided, and otherwise the last one that was."""
    from gembawalk.core.changes import decisions

    agenda = ui.agenda
    in_view = agenda.cursor if agenda.choice(agenda.cursor) else None
    last = in_view or ui.saves.last_decided
    await ui.saves.wait()
    if not agenda.settled:
        raise GembaError("there is nothing to undo")
    decision = max(agenda.settled.values(), key=lambda made: (made.choice.item == last, made.id))
    item = decision.choice.item
    # With no item named, all that was accepted with the same key is taken back.
    with_batch = not in_view and decision.choice.accepts and decision == agenda.walk.standing[-1]
    attempt = partial(decisions.undo, ui.session, item=None if with_batch else item)
    if not in_view and not ui.board.go_to(item):
        was_in = known.group.entry_id if (known := ui.board.finished.known.get(item)) else ""
        if was_in != agenda.place:
            ui.board.go_to(was_in)
    agenda.add_related(touched := await work.get(ui.session, decision.touched))
    inverse, not_undone = decision.plan_undo(touched, ui.board.phase)
    await _submit(ui, item, None, attempt, inverse, "Undo", not_undone)


async def _submit(
    ui: Context,
    item: str,
    choice: Choice | None,
    attempt: Attempt,
    actions: Sequence[Action],
    preview_title: str,
    remarks: Sequence[str] = (),
) -> None:
    """`preview_title` is empty where the operator has seen the writes already."""

    def proceed() -> None:
        ui.view.set_preview(None)
        ui.saves.begin(item, choice)
        if choice and item == ui.agenda.cursor:
            ui.board.move_on()
        ui.save_in_background(_save(ui, item, choice, attempt))

    if any(action.kind is Kind.PHASE for action in actions):
        await gate_commands.through_gate(ui, attempt, item)
    elif preview_title and _needs_preview(ui, item, actions):
        lines = [_describe(ui, ui.agenda.cursor, action) for action in actions]
        ui.view.set_preview(Preview(preview_title, [*lines, *remarks], proceed))
    else:
        proceed()


def _needs_preview(ui: Context, item: str, actions: Sequence[Action]) -> bool:
    """In any mode, a proposal that has only just changed is not what the key was meant for."""
    just_changed = ui.session.now() - ui.agenda.proposal_changed_at.get(item, 0) < _UNREAD_SECONDS
    writes = any(action.kind is not Kind.ANSWER for action in actions)
    return writes and (ui.board.overview.mode is Mode.MANAGED or just_changed)


@handlers.on(Command.CONFIRM)
def confirm(ui: Context) -> None:
    if ui.view.preview:
        ui.view.preview.proceed()
    elif ui.board.open_list:
        ui.board.open_line()
    elif ui.board.list_in_view:
        ui.view.focus("item")


async def _save(ui: Context, item: str, choice: Choice | None, attempt: Attempt) -> None:
    try:
        outcome = await attempt(Answer())
        if outcome.outcome == "confirm":
            outcome = await attempt(Answer(outcome.nonce))
        if outcome.outcome == "held":
            ui.saves.hold(item, attempt)
        if choice and choice.verb is Verb.HANDOFF:
            talk_commands.follow_up(ui, choice, outcome)
        if outcome.outcome == "done":
            ui.saves.drop_note(item)
        _report(ui, item, choice, outcome)
    except GembaError as error:
        note = ui.saves.unsent.get(item) if choice and choice.sends_back else ""
        kept = f'. Your note, "{shorten(note, 90)}", is kept on the item.' if note else ""
        ui.view.tell(f"{item} was not {choice or 'undone'}: {error}{kept}", "red")
    finally:
        await ui.loader.reload(saved=[item])


def _report(ui: Context, item: str, choice: Choice | None, outcome: Outcome) -> None:
    tell, role = ui.view.tell, ui.session.roster.role
    if outcome.violations:
        who = listing(list(dict.fromkeys(role(each.persona) for each in outcome.violations)))
        ways = f"{ui.keys[Command.ESCALATIONS]} shows the ways out."
        tell(f"{item} is held by {who}. {outcome.violations[0].reason} {ways}", "red")
    elif outcome.objections:
        who, why = role(outcome.objections[0].persona), outcome.objections[0].reason
        tell(f"{item} {choice or 'undone'}, over {who}'s objection: {why}", "yellow")
    elif write := next((write for write in outcome.writes if write.outstanding), None):
        said = f"{item} is {write.state}: {write.detail}. {ui.keys[Command.WRITES]} lists it."
        tell(said, "red" if write.state is WriteState.FAILED else "yellow")
    elif choice is None and (item in LISTED_GROUPS or item not in outcome.summary[0]):
        tell("All that was accepted with that key waits again.", "muted")
    elif choice is None:
        remarks = "".join(f" {line}." for line in outcome.summary[1:])
        tell(f"The decision on {item} is undone.{remarks}", "muted")
    elif choice.sends_back:
        tell(f"{item} is sent back.", "muted")
    elif choice.verb is Verb.HANDOFF and not ui.notes.context.with_model:
        tell(f"{item} is handed off. With no model, only its rules can answer.", "muted")


@handlers.on(Command.WRITES)
async def show_writes(ui: Context) -> None:
    from gembawalk.core.writes import retry
    from gembawalk.tui.dialogs.writes import Writes

    async def act(write: Write, again: bool) -> None:
        await (retry.retry if again else retry.drop)(ui.session, write.id)
        await ui.loader.refresh()
        ui.view.tell(capital((await outbox.latest(ui.session, write)).describe()), "muted")
        ui.redraw()

    await ui.open(Writes(ui.board.overview.writes), lambda pick: ui.save_in_background(act(*pick)))
