"""The application, which opens on the walk screen."""

import gc
from functools import cached_property
from typing import ClassVar

from gembawalk.core.setup import preferences
from gembawalk.tui.base_app import BaseApp
from gembawalk.tui.keymap import Command
from gembawalk.tui.loader.first_board import painter_for
from gembawalk.tui.output.painter import Painter
from gembawalk.tui.state.board import Board
from gembawalk.tui.walk.screen import WalkScreen


class GembaApp(BaseApp, inherit_bindings=False):
    TITLE = "gembawalk"
    CSS_PATH: ClassVar = preferences.STYLES / "dialog.tcss"

    def __init__(self, board: Board, painter: Painter | None = None) -> None:
        super().__init__(painter or painter_for(board))
        self._board = board

    @cached_property
    def walk(self) -> WalkScreen:
        return WalkScreen(self._board)

    def get_default_screen(self) -> WalkScreen:
        return self.walk

    def on_ready(self) -> None:
        # What start-up made lives until the end, so the collector need never look at it.
        gc.freeze()
        gc.enable()

    def quit_walk(self) -> None:
        self.call_later(self.walk.run_command, Command.QUIT)
