"""What every dialog shares: a frame that fits its rows, a line to type in, and its keys."""

import dataclasses
from collections.abc import Awaitable, Callable, Iterable, Sequence
from functools import cached_property
from typing import Any, ClassVar, TypeVar, cast

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.screen import ModalScreen
from textual.timer import Timer
from textual.widget import Widget
from textual.widgets import Input

from gembawalk.domain.base.text import one_line
from gembawalk.domain.work.actions import Action
from gembawalk.tui.base_app import PaneScreen, typed
from gembawalk.tui.canvas import Canvas
from gembawalk.tui.handlers import Click, ClickCommand
from gembawalk.tui.keymap import Command
from gembawalk.tui.pane import Frame, Pane, View, inner
from gembawalk.tui.rows import Row, Span, hints

T = TypeVar("T")
PRESS = ClickCommand[str]()
"""A click that stands for a key of the dialog."""
_PAINT_AFTER_SECONDS = 0.002
_SCROLL = {"down": 1, "j": 1, "up": -1, "k": -1, "pagedown": 10, "space": 10, "pageup": -10}


class Field(Input, inherit_bindings=False):
    """The field's editing keys act at once, and so stay in order with the letters around them."""

    BINDINGS: ClassVar[list[BindingType]] = [
        dataclasses.replace(each, priority=True)
        for each in Input.BINDINGS
        if isinstance(each, Binding)
    ]


class Dialog(ModalScreen[T], PaneScreen[T], inherit_bindings=False):
    WIDTH = 76
    KEYS: Sequence[tuple[str, str]] = (("Esc", "close"),)
    OWN_KEY: str | None = None
    """The key that opens the dialog, if that also closes it."""

    then: Callable[[T], Awaitable[None]]
    """This is called with the dialog's result, before the next key is read."""
    drafted: Callable[[str, tuple[Action, ...]], None] = staticmethod(lambda text, actions: None)
    """This is called with what has been typed so far, and with nothing once the dialog closes."""

    def __init__(self, title: str, placeholder: str | None = None) -> None:
        """With a `placeholder`, the line to type in is there from the start."""
        super().__init__()
        self.heading = title
        self.selected = range(0)
        self.field = Field(placeholder=placeholder or "", select_on_focus=False, max_length=60_000)
        self.field.cursor_blink = False
        self.typing = placeholder is not None
        self._rows: list[Row] = []
        self._resumed, self._finished = "", False
        top = Frame([Span(title, "title")], lit=True, bottom=False)
        self.body = Pane(self._draw_body)
        self._top = Canvas(Pane(lambda _: View((), top)), id="top")
        self._canvas = Canvas(self.body, id="body")
        self._box = Widget(self._top, self.field, self._canvas, id="box")

    @cached_property
    def _update_timer(self) -> Timer:
        """Textual's own waits a sixtieth of a second, which would be most of a typed key's time."""
        return self.set_interval(_PAINT_AFTER_SECONDS, self._on_timer_update, pause=True)

    def rows(self, width: int) -> Iterable[Row]:
        return ()

    def pinned(self, width: int) -> Sequence[Row]:
        """Rows that stay at the bottom while the rest scrolls."""
        return ()

    def keys(self) -> Sequence[tuple[str, str]]:
        return self.KEYS

    async def press(self, key: str) -> bool:
        """Act on a key, and return whether it meant anything here."""
        if key in _SCROLL:
            self.body.move(_SCROLL[key])
        elif key in ("escape", "ctrl+c", "enter", "q", self.OWN_KEY):
            self.close()
        else:
            return False
        return True

    def edited(self) -> None:
        """React to a change in the typed text."""

    def draft(self) -> tuple[str, tuple[Action, ...]]:
        return self.field.value, ()

    def resume(self, text: str, actions: tuple[Action, ...]) -> None:
        """Take up a draft, before the dialog is shown."""
        self._resumed = text

    def _draw_body(self, width: int) -> View:
        frame = Frame(footer=hints(*self.keys()), lit=True, top=False)
        return View(self._rows, frame, self.pinned(inner(width)), self.selected)

    def compose(self) -> ComposeResult:
        self._box.styles.width = self.WIDTH
        yield self._box

    def on_mount(self) -> None:
        self.field.insert_text_at_cursor(self._resumed)
        self.redraw()

    def on_input_changed(self) -> None:
        self.edited()
        self.redraw()

    def redraw(self) -> None:
        if self._finished:
            return
        size = self.app.size
        width = inner(min(self.WIDTH, size.width))
        self._rows = list(self.rows(width))
        wanted = len(self._rows) + len(self.pinned(width)) + 1
        self.field.display = self.typing
        self.set_focus(self.field if self.typing else None)
        self._canvas.styles.height = max(1, min(wanted, size.height - 1 - self.typing))
        self.drafted(*self.draft())
        self._top.redraw()
        self._canvas.redraw()

    async def take(self, event: events.Key | events.Paste) -> bool:
        if isinstance(event, events.Paste) or (self.typing and typed(event)):
            text = one_line(event.text) if isinstance(event, events.Paste) else event.character
            if self.typing and text:
                self.field.replace(text, *self.field.selection)
                self.drafted(*self.draft())
            return True
        key = event.character if event.is_printable and event.key != "space" else event.key
        taken = await self.press(key or "")
        if taken:
            self.redraw()
        return taken or not self.typing

    async def run_command(self, command: Command | Click) -> None:
        if isinstance(command, Click) and command.command is PRESS:
            await self.press(command.argument)
        self.redraw()

    def start(self, work: Callable[[], Awaitable[None]], group: str) -> None:
        """Run `work` until it ends, the dialog closes, or more of the same `group` is started."""
        self.run_worker(cast(Any, work), group=group, exclusive=True)

    def close(self, result: T | None = None) -> None:
        self._finished = True
        self.drafted("", ())
        self.dismiss(result)

    async def finish(self, result: T) -> None:
        self.close(result)
        await self.then(result)
