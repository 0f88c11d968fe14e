"""Keys that decide. The walk moves on at once, and the decision shows as saving until it is kept."""

from functools import partial

from gembawalk.core.backlog import work
from gembawalk.core.writes import outbox
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import capital
from gembawalk.domain.walk.agenda import Reason
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.walk.walk import Choice, Verb, Write
from gembawalk.domain.work.items import PULL_REQUEST, Work
from gembawalk.tui.keymap import Command
from gembawalk.tui.rows import Span
from gembawalk.tui.state.view import Tab
from gembawalk.tui.walk.commands import (
    backlog_commands,
    evidence_commands,
    reader_commands,
    talk_commands,
)
from gembawalk.tui.walk.commands.context import Context, handlers
from gembawalk.tui.walk.commands.judging import accept_ticked, send_back
from gembawalk.tui.walk.commands.saving import (
    decide,
    describe,
    must_be_undecided,
    submit,
    why_it_waits,
)

_MAX_TO_WAIT_FOR = 3
"""An undo waits for a few decisions to be stored, but not for a long batch."""


async def _undecided(ui: Context) -> Brief:
    ui.session.must_be_writable()
    brief = await ui.current_brief()
    must_be_undecided(ui)
    return brief


def _finished_but_unread(ui: Context) -> Work | None:
    """A large change takes a while to read, and accepting it or sending it back need not wait."""
    ui.session.must_be_writable()
    entry = ui.agenda.entry
    if entry and entry.kind is Reason.LOOK and not ui.agenda.brief:
        return ui.agenda.works.get(entry.id)
    return None


@handlers.on(Command.RATIFY)
async def ratify(ui: Context) -> None:
    if ui.view.unseen and ui.board.finished.sorting:
        raise ui.still_reading("finished work")
    if ui.view.unseen:
        raise GembaError("this has only just come up, so nothing was decided")
    if listed := ui.board.list_in_view:
        return accept_ticked(ui, listed)
    if found := _finished_but_unread(ui):
        must_be_undecided(ui)
        return await decide(ui, found, Choice(found.item.id, Verb.RATIFY, accepts=True))
    brief = await _undecided(ui)
    if brief.to_answer:
        return await modify(ui)  # a question has no answer to ratify, so one is asked for
    return await decide(ui, brief, brief.choose(Verb.RATIFY, ui.session.now()), "Will be written")


@handlers.on(Command.REJECT)
async def reject(ui: Context) -> None:
    from gembawalk.core.reader import comments

    finished = _finished_but_unread(ui) or (await ui.current_brief()).framing.accepts
    unsent = await comments.unsent(ui.session, item := ui.agenda.cursor)
    if finished or (unsent and ui.agenda.works[item].item.type == PULL_REQUEST):
        await send_back(ui, item, unsent)
    else:
        brief = await _undecided(ui)
        await decide(ui, brief, brief.choose(Verb.REJECT, ui.session.now()))


@handlers.on(Command.MODIFY)
async def modify(ui: Context) -> None:
    from gembawalk.tui.dialogs.modify import Modify

    brief = await _undecided(ui)
    preview = partial(describe, ui, brief.case.item.id)
    dialog = Modify(brief, ui.session, preview, partial(why_it_waits, ui))
    await ui.open(dialog, partial(decide, ui, brief))


@handlers.on(Command.DEFER)
async def defer(ui: Context) -> None:
    from gembawalk.tui.dialogs.prompt import Prompt

    if ui.board.list_in_view and not ui.board.open_list:
        ui.session.must_be_writable()
        must_be_undecided(ui)
        brief = await ui.brief_of(ui.agenda.place)
    else:
        brief = await _undecided(ui)

    def parse(text: str) -> Choice:
        return brief.choose(Verb.DEFER, ui.session.now(), until=text.strip())

    def effect(choice: Choice) -> str:
        written = [f"{describe(ui, choice.item, action)}." for action in choice.actions]
        sooner = "it gains new work" if brief.framing.accepts else "it changes"
        back = f"It comes back {'then' if written else f'on {choice.until}'}, or when {sooner}."
        return " ".join(filter(None, [*written, back, why_it_waits(ui, choice.actions)]))

    examples = "1w, or tomorrow, fri, 3d, 2027-03-01"
    prompt = Prompt("Defer until", parse, placeholder=examples, effect=effect)
    await ui.open(prompt, partial(decide, ui, brief))


@handlers.on(Command.HAND_OFF)
async def hand_off(ui: Context) -> None:
    from gembawalk.tui.dialogs.picker import Option, Picker

    brief, personas = await _undecided(ui), ui.board.likely_personas()
    options = [Option(p.id, p.role, [Span(p.perspective.category, "muted")]) for p in personas]

    async def hand_to(persona: str) -> None:
        choice = brief.choose(Verb.HANDOFF, ui.session.now(), persona=persona)
        if ui.notes.context.with_model:
            await decide(ui, brief, choice)
        else:
            ui.view.open_tab(Tab.CONVERSATION)
            talk_commands.follow_up(ui, choice, Outcome("done"))
            ui.view.tell(
                "No model is on, so only its rules answer, and this stays undecided.", "yellow"
            )

    await ui.open(Picker("Hand off to", options, prompt="a persona"), hand_to)


@handlers.on(Command.UNDO)
async def undo(ui: Context) -> None:
    """Undo the item in view if it is decided, and otherwise the last one that was."""
    from gembawalk.core.changes import decisions

    agenda = ui.agenda
    in_view = agenda.cursor if agenda.choice(agenda.cursor) else None
    last = in_view or ui.saves.last_decided
    saving = ui.saves.pending.values()
    if sum(each is None or each.verb is Verb.MODIFY for each in saving) > _MAX_TO_WAIT_FOR:
        raise GembaError("that is still being saved; try again in a moment")
    await ui.saves.wait()
    for removal in ui.saves.unlinked[-1:]:
        if in_view in (None, removal.item) and removal.decided.issuperset(agenda.settled):
            return evidence_commands.put_back(ui)
    if not agenda.settled:
        raise GembaError("there is nothing to undo")
    decision = max(agenda.settled.values(), key=lambda made: (made.choice.item == last, made.id))
    if (batch := agenda.walk.last_batch)[1:] and decision in batch:
        return await backlog_commands.undo_batch(ui)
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
    return await submit(ui, item, None, attempt, inverse, "Undo", not_undone)


@handlers.on(Command.CONFIRM)
async def confirm(ui: Context) -> None:
    if ui.view.preview:
        ui.view.preview.proceed()
    elif ui.view.pane == "sidebar":
        await reader_commands.read_at_note(ui)
    elif ui.board.open_list:
        ui.board.open_line()
    elif ui.board.list_in_view:
        ui.view.focus("item")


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
