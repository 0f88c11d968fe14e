"""What the application and its screens need of each other: a palette, and input in order."""

import time
from collections.abc import Sequence
from typing import Any, TypeVar, cast

from rich.console import Console, RenderableType
from textual import events, getters
from textual._compositor import CompositorUpdate
from textual.app import App
from textual.screen import Screen

from gembawalk.tui.handlers import Click
from gembawalk.tui.keymap import Command
from gembawalk.tui.output.driver import Driver
from gembawalk.tui.output.painter import Painter
from gembawalk.tui.rows import Row

T = TypeVar("T")


def typed(key: events.Key) -> str:
    """The text that a key stands for. Emoji and some scripts need joiners, which do not print."""
    return key.character or "" if key.is_printable or key.character in ("\u200c", "\u200d") else ""


class _Painting(CompositorUpdate):
    """The painter is asked only if Textual really sends the update."""

    def __init__(self, painter: Painter, rows: Sequence[Row]) -> None:
        self._painter, self._rows = painter, rows

    def render_segments(self, console: Console) -> str:
        return self._painter.paint(self._rows)


class BaseApp(App[str], inherit_bindings=False):
    """The application's result is a line to print once it has exited."""

    ENABLE_COMMAND_PALETTE = False
    _last_clicked: Screen[Any] | None = None
    last_key_at = 0.0
    """By the monotonic clock. Work that is done behind the screen gives way to a later key."""

    def __init__(self, painter: Painter) -> None:
        self._painter, self.appearance = painter, painter.appearance
        # Left to itself, Textual answers NO_COLOR with shades of grey, and the default colours are black.
        super().__init__(Driver, ansi_color=True if self.appearance.no_colour else None)
        # Neither is used, and their widgets have each new screen laid out and painted again.
        self._disable_notifications = self._disable_tooltips = True
        self.set_class(self.appearance.ascii_only, "ascii", update=False)
        self._use_palette()

    def _use_palette(self) -> None:
        self.register_theme(theme := self.appearance.palette.textual)
        self.theme = theme.name

    def next_palette(self) -> str:
        self.appearance.next_palette()
        self._use_palette()
        return self.appearance.palette.name

    def paint(self, rows: Sequence[Row]) -> None:
        """Send whatever the terminal lacks of these rows, which fill it."""
        if not self._painter.has_sent(rows):
            super()._display(self.screen, cast(Any, _Painting(self._painter, rows)))

    def _display(self, screen: Screen[Any], renderable: RenderableType | None) -> None:
        self._painter.forget()
        super()._display(screen, renderable)

    @property
    def _background_screens(self) -> list[Screen[Any]]:
        """Textual would repaint all of an opaque screen at each key, once the one below had changed."""
        is_opaque = self._screen_stack and self._screen_stack[-1].styles.background.a == 1
        return [] if is_opaque else super()._background_screens

    @property
    def _is_ending(self) -> bool:
        return self._exit or not self.screen_stack

    async def on_event(self, event: events.Event) -> None:
        """Each key is dealt with whole before the next is read, so keys typed ahead keep their aim."""
        if isinstance(event, events.InputEvent | events.Paste) and self._is_ending:
            return
        if isinstance(event, events.Resize) and self.screen_stack:
            self._painter.forget()  # this also comes when another program hands the terminal back
            self.screen.refresh()
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            screen, self.last_key_at = self.screen, time.monotonic()
            if isinstance(screen, PaneScreen) and await screen.take(event):
                return
        await super().on_event(event)

    def clicked(
        self, command: Command | Click, screen: Screen[Any], *, again: bool = False
    ) -> None:
        """A click takes its turn among the keys, and counts only if its screen is then still on top.

        `again` marks the second half of a double click, which must not fall on the next screen.
        """

        async def in_its_turn() -> None:
            strayed = again and screen is not self._last_clicked
            on_top = not self._is_ending and screen is self.screen
            if on_top and isinstance(screen, PaneScreen) and not strayed:
                self._last_clicked = screen
                await screen.run_command(command)

        self.call_later(in_its_turn)

    def panic(self, *renderables: RenderableType) -> None:
        """Textual would exit with 0 when its input thread fails."""
        self._return_code = 1
        super().panic(*renderables)


class PaneScreen(Screen[T], inherit_bindings=False):
    AUTO_FOCUS = ""
    app = getters.app(BaseApp)

    async def take(self, event: events.Key | events.Paste) -> bool:
        """Act on a key or a paste, and return whether it has been dealt with."""
        raise NotImplementedError

    async def run_command(self, command: Command | Click) -> None:
        raise NotImplementedError

    def redraw(self) -> None:
        raise NotImplementedError

    def on_resize(self) -> None:
        self.redraw()
