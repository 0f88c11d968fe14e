"""The reader's screen, and the way to open it. It is mounted once, and shows any item."""

import asyncio
import time
from collections.abc import Callable, Sequence
from functools import partial

from textual import events

from gembawalk.domain.finished.grouping import signals_that_matter
from gembawalk.domain.notes.note import Note
from gembawalk.domain.walk.brief import Brief
from gembawalk.tui.base_app import typed
from gembawalk.tui.canvas import FullCanvas, FullScreen
from gembawalk.tui.handlers import Click
from gembawalk.tui.keymap import Command
from gembawalk.tui.pane import FOCUS_PANE, Pane, View
from gembawalk.tui.reader import (  # noqa: F401 (each registers its handlers)
    comment_commands,
    layout,
    leave_commands,
    move_commands,
    sheet_commands,
)
from gembawalk.tui.reader.context import Context, Exits, Host, handlers
from gembawalk.tui.reader.page import RemarkKind
from gembawalk.tui.reader.state import Part

_NAME = "reader"
_MAX_ITEMS_KEPT = 3
_LEAVING = (Command.READER_CLOSE, Command.BACK)
_WITH_A_SHEET = {
    Command.DOWN,
    Command.UP,
    Command.FIRST,
    Command.LAST,
    Command.PAGE_DOWN,
    Command.PAGE_UP,
    Command.CONFIRM,
    Command.BACK,
    Command.HELP,
    Command.READER_CLOSE,
    Command.READER_FILES,
    Command.READER_COMMITS,
    Command.READER_TICKET,
}
"""Any other command puts a sheet away first."""

handlers.on_click(FOCUS_PANE)(lambda ui, pane: None)


class _Canvas(FullCanvas):
    def turn_wheel(self, event: events.MouseEvent, rows: int) -> None:
        """The wheel moves the cursor, and the page follows it."""
        for _ in range(abs(rows)):
            self.app.clicked(Command.DOWN if rows > 0 else Command.UP, self.screen)


class ReaderScreen(FullScreen, inherit_bindings=False):
    def __init__(self, host: Host) -> None:
        super().__init__(_Canvas(Pane(self._draw)))
        self._host, self._commands_by_key = host, host.keys.bindings(handlers.commands)
        self._items: dict[str, Context] = {}
        self._typed_ahead = False
        self.ui: Context | None = None

    @classmethod
    def of(cls, host: Host) -> "ReaderScreen":
        """Return the application's one reader."""
        if not host.app.is_screen_installed(_NAME):
            host.app.install_screen(cls(host), _NAME)
        return host.app.get_screen(_NAME, cls)

    @property
    def is_open(self) -> bool:
        return bool(self.ui and self.ui.exits)

    def prepare(self, brief: Brief, notes: Sequence[Note]) -> Context:
        """Start to read an item's change, unless that is done. The last few items are kept."""
        case = brief.case
        ui = self._items.pop(case.item.id, None)
        if ui and ui.reading.change.commits != case.evidence.commits:
            ui.discard()
            ui = None
        if ui is None:
            ui = Context(self._host, case)
            ui.load(partial(_start, ui, notes))
        elif not ui.loading:
            self._host.spawn(ui.catch_up())
        self._items[case.item.id], ui.asked_for_at = ui, time.monotonic()
        for name in list(self._items)[:-_MAX_ITEMS_KEPT]:
            self._items.pop(name).discard()
        ui.reading.width, ui.reading.height = self._host.app.size
        ui.reading.set_notes(case, notes)
        if not ui.loading:
            ui.read_ahead.wake()
        return ui

    async def open(
        self, brief: Brief, notes: Sequence[Note], exits: Exits, at: Note | None = None
    ) -> None:
        """Fill the screen with the item's change, with the cursor on the note `at` if one is given."""
        self.ui = ui = self.prepare(brief, notes)
        ui.exits, ui.redraw = exits, self.redraw
        self._typed_ahead = False
        await ui.attempt(partial(_arrive, ui, at))
        mounted = self._host.app.push_screen(self)
        self.redraw()
        await mounted
        ui.read_ahead.wake()

    def _draw(self, width: int) -> View:
        if self.ui is None:
            return View(())
        self.ui.reading.width, self.ui.reading.height = self._host.app.size
        return View(layout.draw(self.ui.reading, self._host.keys))

    def redraw(self) -> None:
        if self in self._host.app.screen_stack:
            self.canvas.redraw()

    async def take(self, event: events.Key | events.Paste) -> bool:
        if isinstance(event, events.Paste):
            await self._act(partial(self._press, "", event.text, None))
            return True
        find = self._commands_by_key.get
        command = find(event.key) or find(event.character or "")
        ui = self.ui
        if ui and ui.loading and not self._typed_ahead and command in _LEAVING:
            leave_commands.close(ui)  # however long the change takes to read
        else:
            await self._act(partial(self._press, event.key, typed(event), command))
        return True

    async def run_command(self, command: Command | Click) -> None:
        if self.ui and not self.ui.reading.typing:
            await self._act(partial(self._press, "", "", command))

    async def _act(self, action: Callable[[Context], object]) -> None:
        if (ui := self.ui) and ui.exits:
            self._typed_ahead = bool(ui.loading)
            await ui.attempt(partial(action, ui))
            ui.read_ahead.wake()

    def _press(self, key: str, text: str, command: Command | Click | None, ui: Context) -> object:
        """A paste is text, and never runs as commands."""
        reading = ui.reading
        reading.tell("")
        if reading.typing:
            comment_commands.type_in(ui, reading.typing, key, text)
            return None
        if command and command not in _WITH_A_SHEET:
            reading.sheet = None
        return command and handlers.call(ui, command)


async def _start(ui: Context, notes: Sequence[Note]) -> None:
    """Work that has not been read at all starts at its gravest reason to look."""
    await ui.read_change()
    reading, reasons = ui.reading, signals_that_matter(ui.reading.case)
    on_lines = [each for each in notes if each.signal in reasons and ":" in each.where]
    if on_lines and not (reading.progress.files_read or reading.progress.sent_back_at):
        _go_to_note(ui, min(on_lines, key=lambda each: reasons.index(each.signal)))
        # Drawing scrolls there, so that those lines are read ahead. It also lexes, which is slow.
        await asyncio.to_thread(layout.draw, reading, ui.keys)


def _arrive(ui: Context, note: Note | None) -> None:
    if note and (note.points_at_code or note.where in ui.reading.change.patches):
        _go_to_note(ui, note)
    comment_commands.resume_draft(ui)


def _go_to_note(ui: Context, note: Note) -> None:
    """A note is about a line, a file, or one commit."""
    reading = ui.reading
    commits = [commit.sha[:7] for commit in reading.change.commits]
    if note.where in commits and len(commits) > 1:
        ui.show(commits.index(note.where))
        return
    for scope in [reading.scope, Part.WHOLE]:
        reading.set_scope(scope)
        for number in filter(reading.remarks_on, range(len(reading.files))):
            for line, remarks in reading.page_of(number).remarks.items():
                said = [
                    (r.comment.author, r.comment.text) for r in remarks if r.kind is RemarkKind.NOTE
                ]
                if (note.persona, note.text) in said:
                    reading.go_to_file(number)
                    ui.page.go_to(line)
                    return
