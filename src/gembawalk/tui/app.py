"""The application, which opens on the walk screen."""

import gc
from functools import cached_property
from typing import ClassVar

from gembawalk.core.setup import preferences
from gembawalk.tui.base_app import BaseApp
from gembawalk.tui.keymap import Command
from gembawalk.tui.state.board import Board
from gembawalk.tui.walk.screen import WalkScreen


class GembaApp(BaseApp, inherit_bindings=False):
    TITLE = "gembawalk"
    CSS_PATH: ClassVar = [preferences.STYLES / "walk.tcss", preferences.STYLES / "dialog.tcss"]

    def __init__(self, board: Board, *, ascii_only: bool = False) -> None:
        theme = preferences.theme(board.session)
        super().__init__(theme, ascii_only, warn=lambda text: board.view.tell(text, "yellow"))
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
