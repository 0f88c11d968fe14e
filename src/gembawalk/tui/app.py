"""The application: it wires the screens together, and keeps input in order."""

import gc
import os
from functools import cached_property
from typing import ClassVar, Protocol, runtime_checkable

from textual import events
from textual.app import App
from textual.binding import BindingType

from gembawalk.core.setup import preferences
from gembawalk.domain.base.errors import unknown
from gembawalk.tui import terminal, themes
from gembawalk.tui.board import Board
from gembawalk.tui.walk.screen import WalkScreen


@runtime_checkable
class TakesInput(Protocol):
    async def take(self, event: events.Key | events.Paste) -> bool: ...

    async def run_command(self, command: str) -> None: ...


class GembaApp(App[str], inherit_bindings=False):
    """It exits with a line to print."""

    TITLE = "gembawalk"
    CSS_PATH: ClassVar = [preferences.STYLES / "walk.tcss", preferences.STYLES / "dialog.tcss"]
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = []

    def __init__(self, board: Board, *, ascii_only: bool = False) -> None:
        self.ascii_only = ascii_only
        self.palettes = themes.palettes()
        no_colour = "NO_COLOR" in os.environ
        if no_colour:
            self.palettes = {"terminal": self.palettes["terminal"]}
        usual = "terminal" if no_colour or terminal.few_colours() else "dark"
        name = usual if no_colour else preferences.theme(board.session) or usual
        if name not in self.palettes:
            board.tell(unknown("theme", name, self.palettes), "yellow")
        self.palette = self.palettes.get(name) or self.palettes[usual]
        # Left to itself, Textual answers NO_COLOR with shades of grey, and the default colours are black.
        super().__init__(ansi_color=True if no_colour else None)
        self._board = board
        self.set_class(ascii_only, "ascii", update=False)
        self.use_palette(self.palette.name)

    def use_palette(self, name: str) -> None:
        self.palette = self.palettes[name]
        self.register_theme(theme := self.palette.textual)
        self.theme = theme.name

    @cached_property
    def walk(self) -> WalkScreen:
        return WalkScreen(self._board)

    def get_default_screen(self) -> WalkScreen:
        return self.walk

    def on_ready(self) -> None:
        # What start-up made lives until the end, so the collector need never look at it.
        gc.freeze()
        gc.enable()

    async def on_event(self, event: events.Event) -> None:
        """Each key is dealt with whole before the next is read, so keys typed ahead keep their aim."""
        if isinstance(event, events.Key | events.Paste) and not event.is_forwarded:
            screen = self.screen
            if isinstance(screen, TakesInput) and await screen.take(event):
                return
        await super().on_event(event)

    def clicked(self, command: str) -> None:
        """A click takes its turn among the keys."""
        if isinstance(screen := self.screen, TakesInput):
            self.call_later(screen.run_command, command)

    def run_on_walk(self, command: str) -> None:
        self.call_later(self.walk.run_command, command)
