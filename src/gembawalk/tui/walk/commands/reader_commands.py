"""Keys that open the reader. Its code is loaded only once the operator rests on some work."""

import asyncio
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import capital
from gembawalk.domain.finished.grouping import signals_that_matter
from gembawalk.domain.notes.note import Note, Occasion
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.walk import Choice, Verb
from gembawalk.domain.work.items import PULL_REQUEST, LineComment
from gembawalk.tui.keymap import Command
from gembawalk.tui.walk.commands.context import Context, handlers
from gembawalk.tui.walk.commands.judging import approve, send_back
from gembawalk.tui.walk.commands.saving import decide, must_be_undecided
from gembawalk.tui.walk.panes.markdown import markdown

if TYPE_CHECKING:
    from gembawalk.tui.reader.screen import ReaderScreen


def _reader(ui: Context) -> "ReaderScreen":
    from gembawalk.tui.reader.context import Host
    from gembawalk.tui.reader.screen import ReaderScreen

    host = Host(ui.app, ui.session, ui.keys, ui.spawn, ui.save_in_background, markdown)
    return ReaderScreen.of(host)


def _remarks(ui: Context, brief: Brief) -> list[Note]:
    """The notes on an item, and the reasons to look at it that no persona has given."""
    notes, case = ui.notes.about(brief), brief.case
    said = {note.signal for note in notes}
    unsaid = (brief.findings.get(name) for name in signals_that_matter(case) if name not in said)
    return notes + [
        Note(
            "Needs a look",
            case.item.id,
            f.text,
            f.quote,
            f.where,
            Occasion.AGENDA,
            case.now,
            signal=f.signal,
        )
        for f in filter(None, unsaid)
    ]


def warm_up(ui: Context) -> None:
    """Read and colour, behind the screen, the change of the item in view and then of the next."""

    async def prepare(briefs: list[Brief]) -> None:
        await asyncio.to_thread(import_module, "gembawalk.tui.reader.screen")
        for brief in briefs:
            if (reader := _reader(ui)).is_open or ui.app.last_key_at != last_key_at:
                return
            if loading := reader.prepare(brief, _remarks(ui, brief)).loading:
                await asyncio.wait([loading])

    last_key_at = ui.app.last_key_at
    near = map(ui.agenda.briefs.get, ui.board.near_cursor((0, 1)))
    if briefs := [brief for brief in near if brief and brief.case.evidence.commits]:
        ui.spawn(prepare(briefs))


async def read(ui: Context, at: Note | None = None) -> None:
    from gembawalk.tui.reader.context import Exits

    brief = await ui.current_brief()
    if not (evidence := brief.case.evidence).commits:
        why = evidence.incomplete_reason or "no commit was found for it"
        raise GembaError(f"there is no change to read: {why}")

    def closed(comments: Sequence[LineComment]) -> None:
        finished = ui.board.finished
        finished.set_unsent_comments(
            {**finished.unsent_comments, brief.case.item.id: len(comments)}
        )

    exits = Exits(partial(_decide, ui, brief, True), partial(_decide, ui, brief, False), closed)
    await _reader(ui).open(brief, _remarks(ui, brief), exits, at)


handlers.on(Command.READ)(read)


async def read_at_note(ui: Context) -> None:
    """A line that is not in the change, such as one of the docs, opens in the operator's editor."""
    if not (notes := ui.notes.about(brief := await ui.current_brief())):
        return
    note = notes[min(ui.view.note_at, len(notes) - 1)]
    path, _, number = note.where.rpartition(":")
    changed = (name for file in brief.case.evidence.files for name in (file.path, file.old_path))
    if path and number.isdecimal() and path not in changed:
        from gembawalk.tui.suspend import edit_at_line

        await edit_at_line(ui.app, ui.session.workspace.root, path, int(number), note.evidence)
    else:
        await read(ui, note)


async def _decide(
    ui: Context, read: Brief, accepted: bool, comments: Sequence[LineComment]
) -> None:
    """The walk goes on loading under the reader, and a decision is for what was read."""
    item, now = read.case.item, ui.agenda.brief
    try:
        shown = now and (ui.agenda.cursor, now.case.evidence.commits)
        if shown != (item.id, read.case.evidence.commits):
            ui.view.tell(
                f"{item.id} changed while you were reading it, so nothing is decided.", "yellow"
            )
        elif not accepted:
            await send_back(ui, item.id, comments)
        elif item.type == PULL_REQUEST and item.live:
            await approve(ui, read, comments)
        elif item.finished:
            must_be_undecided(ui)
            await decide(ui, read, Choice(item.id, Verb.RATIFY, accepts=True))
        else:
            raise GembaError(f"{item.id} is not finished, so there is nothing to accept")
    except GembaError as error:
        ui.view.tell(capital(str(error)), "red")
    ui.redraw()
