"""Keys that open the reader. Its code is loaded only once the operator rests on some work."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.notes.note import Note
from gembawalk.domain.walk.brief import Brief
from gembawalk.tui.keymap import Command
from gembawalk.tui.walk.commands.context import Context, handlers
from gembawalk.tui.walk.panes.markdown import markdown

if TYPE_CHECKING:
    from gembawalk.tui.reader.screen import ReaderScreen

Exit = Callable[[], Awaitable[object]]


def _reader(ui: Context) -> "ReaderScreen":
    from gembawalk.tui.reader.context import Host
    from gembawalk.tui.reader.screen import ReaderScreen

    host = Host(ui.app, ui.session, ui.keys, ui.spawn, ui.save_in_background, markdown)
    return ReaderScreen.of(host)


def warm_up(ui: Context, brief: Brief | None = None) -> None:
    """Read and colour a change behind the screen: that of `brief`, or else of the item in view."""

    async def prepare(brief: Brief) -> None:
        await asyncio.to_thread(import_module, "gembawalk.tui.reader.screen")
        if not (reader := _reader(ui)).is_open:
            reader.prepare(brief, ui.notes.about(brief))

    if (brief := brief or ui.agenda.brief) and brief.case.evidence.commits:
        ui.spawn(prepare(brief))


async def open_reader(
    ui: Context, brief: Brief, *, accept: Exit, send_back: Exit, at: Note | None = None
) -> None:
    """Open the reader on any item. `accept` or `send_back` is called once it has closed."""
    from gembawalk.tui.reader.context import Exits

    evidence = brief.case.evidence
    if not evidence.commits:
        why = evidence.incomplete_reason or "no commit was found for it"
        raise GembaError(f"there is no change to read: {why}")
    await _reader(ui).open(brief, ui.notes.about(brief), Exits(accept, send_back), at)


async def read(ui: Context, at: Note | None = None) -> None:
    brief = await ui.current_brief()
    accept, send_back = (partial(_decide, ui, brief, c) for c in (Command.RATIFY, Command.REJECT))
    await open_reader(ui, brief, accept=accept, send_back=send_back, at=at)


handlers.on(Command.READ)(read)


async def read_at_note(ui: Context) -> None:
    if notes := ui.notes.about(await ui.current_brief()):
        await read(ui, notes[min(ui.view.note_at, len(notes) - 1)])


async def _decide(ui: Context, read: Brief, command: Command) -> None:
    """The walk goes on loading under the reader, and a decision is for what was read."""
    item, now = read.case.item.id, ui.agenda.brief
    if now and (ui.agenda.cursor, now.case.evidence.commits) == (item, read.case.evidence.commits):
        await ui.run(command)
    else:
        ui.view.tell(f"{item} changed while you were reading it, so nothing is decided.", "yellow")
        ui.redraw()
