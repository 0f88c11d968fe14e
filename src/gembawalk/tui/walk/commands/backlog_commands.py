"""Keys for the backlog: search, direct changes to one item or many, and refilling the agenda."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from gembawalk.core.backlog import work
from gembawalk.core.walk import walks
from gembawalk.core.writes import outbox
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import capital, count, shorten
from gembawalk.domain.walk.outcome import Attempt, Outcome
from gembawalk.domain.walk.walk import Choice, Verb
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.items import Work
from gembawalk.domain.work.phases import Mode
from gembawalk.tui.keymap import Command
from gembawalk.tui.walk.commands.context import Context, handlers
from gembawalk.tui.walk.commands.move_commands import look_up
from gembawalk.tui.walk.commands.saving import confirmed, describe

if TYPE_CHECKING:
    from gembawalk.tui.dialogs.backlog.change import Confirmed
    from gembawalk.tui.state.search import SearchState

_KINDS = {
    Command.CLOSE: Kind.CLOSE,
    Command.PRIORITY: Kind.PRIORITY,
    Command.ASSIGN: Kind.ASSIGN,
    Command.LABEL: Kind.LABEL,
    Command.DEFER: Kind.DEFER,
}


@handlers.on(Command.SEARCH)
async def search(ui: Context) -> None:
    from gembawalk.tui.dialogs.backlog.search import Search

    await ui.open(Search(ui.board, partial(_act_on_results, ui)), partial(look_up, ui))


async def _act_on_results(ui: Context, command: Command, key: str, state: "SearchState") -> None:
    from gembawalk.domain.walk import batch
    from gembawalk.tui.dialogs.modify import editor
    from gembawalk.tui.dialogs.picker import Option, Picker

    ui.session.must_be_writable()
    if command is Command.UNDO:
        return await undo_batch(ui)
    batch.check([Action(Kind.CLOSE, "")], len(names := state.chosen()))
    found = await work.get(ui.session, names)
    if not (works := [found[name] for name in names if name in found]):
        raise GembaError("that is no longer in its tracker")
    ask = partial(_ask, ui, works, state, key)
    if command in _KINDS:
        return await ask(_KINDS[command])
    kinds = [kind for kind in batch.BATCH_KINDS if kind is not Kind.TITLE or not works[1:]]
    options = [Option(kind, editor(kind).title) for kind in kinds]
    return await ui.open(Picker(f"Change {count(len(works), 'item')}", options, prompt="how"), ask)


@handlers.on(Command.CLOSE, Kind.CLOSE)
@handlers.on(Command.PRIORITY, Kind.PRIORITY)
@handlers.on(Command.ASSIGN, Kind.ASSIGN)
@handlers.on(Command.LABEL, Kind.LABEL)
async def change_directly(ui: Context, kind: Kind) -> None:
    """Unlike Modify, this leaves the proposal out, and it works on an item that is decided."""
    ui.session.must_be_writable()
    item = ui.agenda.cursor
    found = ui.agenda.works.get(item)
    if ui.board.list_in_view or ui.board.on_finished_work:
        accept, send = ui.keys[Command.RATIFY], ui.keys[Command.REJECT]
        raise GembaError(
            f"this work is finished already; {accept} accepts it, {send} sends it back"
        )
    if found is None and (ui.agenda.reading or ui.loader.briefs.lacks(item)):
        raise ui.still_reading("this item")
    if found is None or not found.item.live_in_tracker:
        is_closed = found and found.item.tracked
        raise GembaError("this is closed already" if is_closed else "this is no item in a tracker")
    await _ask(ui, [found], None, ui.last_key, kind)


async def _ask(
    ui: Context, works: Sequence[Work], state: "SearchState | None", key: str, kind: Kind
) -> None:
    from gembawalk.tui.dialogs.backlog.change import Change

    if any(each.item.id in ui.saves.pending for each in works):
        raise GembaError("the last change to that is still being saved")
    text = key if kind is Kind.PRIORITY and key.isdigit() else ""
    dialog = Change(ui.session, kind, works, works[0].item.title if kind is Kind.TITLE else text)
    await ui.open(dialog, partial(_change, ui, works, state))


def _change(
    ui: Context, works: Sequence[Work], state: "SearchState | None", change: "Confirmed"
) -> None:
    from gembawalk.core.changes import batches
    from gembawalk.domain.walk.batch import Changed

    seen = {each.item.id: each.version for each in works}
    attempt = partial(batches.change, ui.session, [change.action])
    for name in seen:
        ui.saves.begin(name, Choice(name, Verb.MODIFY, (change.action,)))
    if ui.agenda.cursor in seen:
        ui.board.move_on()
    if state:
        state.begin_change()
    ui.view.tell(f"Changing {count(len(seen), 'item')}…" if state else "", "yellow")

    def report(outcome: Outcome) -> None:
        assert isinstance(outcome, Changed)
        troubled = [each for each in outcome.items if each.in_trouble or each.outcome == "pending"]
        for each in (each for each in troubled if each.outcome == "held"):
            ui.saves.hold(each.id, partial(attempt, names=[each.id]))
        if state:
            state.set_results(outcome.items)
        if troubled:
            key = Command.ESCALATIONS if troubled[0].outcome == "held" else Command.WRITES
            way = (
                ""
                if troubled[0].outcome == "refused"
                else f" On the walk, {ui.keys[key]} has more."
            )
            role = "red" if any(each.in_trouble for each in troubled) else "yellow"
            ui.view.tell(
                f"{outcome.tally}. {troubled[0].id}: {troubled[0].detail.rstrip('.')}.{way}", role
            )
        else:
            ui.view.tell(f"{outcome.tally}. {ui.keys[Command.UNDO]} takes that back.", "green")

    _save(ui, [*seen], partial(attempt, names=[*seen], seen=seen), change.waivers, report)


def _save(
    ui: Context,
    names: Sequence[str],
    attempt: Attempt,
    waivers: Sequence[str],
    report: Callable[[Outcome], None],
) -> None:
    async def save() -> None:
        try:
            report(await confirmed(attempt, waivers))
        except GembaError as error:
            ui.view.tell(f"Nothing was changed: {error}", "red")
        finally:
            await ui.loader.reload(saved=names)

    ui.save_in_background(save())


async def undo_batch(ui: Context) -> None:
    """Take back the last decision, with all the others that were made by the same key."""
    from gembawalk.core.changes import decisions
    from gembawalk.tui.dialogs.backlog.change import Confirm

    if ui.saves.pending:
        raise GembaError("that is still being saved; try again in a moment")
    if not (made := ui.agenda.walk.last_batch) or not made[0].choice.batch:
        raise GembaError("there is no change here to undo")
    touched = await work.get(ui.session, {name for each in made for name in each.touched})
    ui.agenda.add_related(touched)
    plans = [each.plan_undo(touched, ui.board.phase) for each in reversed(made)]
    inverse = [action for actions, _ in plans for action in actions]
    items = {name: found.item for name, found in touched.items()}
    waivers = [*outbox.waivers(ui.session, inverse, items).values()]
    names, left = [each.choice.item for each in made], [line for _, some in plans for line in some]

    def report(outcome: Outcome) -> None:
        held = {each.transition.item for each in outcome.violations}
        stuck = {write.action.item for write in outcome.writes if write.outstanding}
        parts = [f"The change to {count(len(names) - len(held), 'item')} is undone."]
        parts += [f"A gate holds {len(held):,} more."] if held else []
        parts += [f"That is not yet in the tracker for {len(stuck):,}."] if stuck else []
        ui.view.tell(" ".join(parts + left[:1]), "yellow" if held or stuck or left else "muted")

    def proceed(_: object = None) -> None:
        for name in names:
            ui.saves.begin(name, None)
        _save(ui, names, partial(decisions.undo, ui.session), waivers, report)

    if waivers or (inverse and ui.board.overview.mode is Mode.MANAGED):
        # One command shows the form of all. The rest are known best by their titles.
        titles = {name: f": {shorten(item.title, 50)}" for name, item in items.items()}
        rest = (capital(each.describe()) + titles.get(each.item, "") for each in inverse[1:])
        lines = [*waivers, *left, *(describe(ui, "", action) for action in inverse[:1]), *rest]
        await ui.open(Confirm(f"Undo the change to {count(len(names), 'item')}", lines), proceed)
    else:
        proceed()


@handlers.on(Command.REFILL)
def refill(ui: Context) -> None:
    ui.session.must_be_writable()

    async def add() -> None:
        added = await walks.refill(ui.session)
        was_done = not ui.agenda.queued
        await ui.loader.reload()
        if added and was_done and ui.board.go_to(added[0].id):
            ui.view.jumped()
        said = f"Added {count(len(added), 'item')}." if added else "Nothing is left to add."
        ui.view.tell(said, "muted")
        ui.redraw()

    ui.spawn(add())
