"""What the application and its screens need of each other: a palette, and input in order."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from rich.console import RenderableType
from textual import events, getters
from textual.app import App
from textual.screen import Screen

from gembawalk.domain.base.errors import unknown
from gembawalk.tui import terminal, themes
from gembawalk.tui.handlers import Click
from gembawalk.tui.keymap import Command
from gembawalk.tui.short_output import ShortOutputDriver

T = TypeVar("T")


class BaseApp(App[str], inherit_bindings=False):
    """The application's result is a line to print once it has exited."""

    ENABLE_COMMAND_PALETTE = False
    _last_clicked: Screen[Any] | None = None

    def __init__(self, theme: str, ascii_only: bool, warn: Callable[[str], None]) -> None:
        self.ascii_only, self._palettes = ascii_only, themes.palettes()
        no_colour = "NO_COLOR" in os.environ
        if no_colour:
            self._palettes, theme = {"terminal": self._palettes["terminal"]}, "terminal"
        if theme and theme not in self._palettes:
            warn(unknown("theme", theme, self._palettes))
        if theme not in self._palettes:
            theme = "terminal" if terminal.few_colours() else "dark"
        # Left to itself, Textual answers NO_COLOR with shades of grey, and the default colours are black.
        super().__init__(ShortOutputDriver, ansi_color=True if no_colour else None)
        # Neither is used, and their widgets have each new screen laid out and painted again.
        self._disable_notifications = self._disable_tooltips = True
        self.set_class(ascii_only, "ascii", update=False)
        self._use_palette(theme)

    def _use_palette(self, name: str) -> None:
        self.palette = self._palettes[name]
        self.register_theme(theme := self.palette.textual)
        self.theme = theme.name

    def next_palette(self) -> str:
        names = list(self._palettes)
        self._use_palette(names[(names.index(self.palette.name) + 1) % len(names)])
        return self.palette.name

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
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            screen = self.screen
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
