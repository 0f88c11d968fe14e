"""Run the walk on a workspace."""

import asyncio
import signal
import sys
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from gembawalk.core.session import Caller
from gembawalk.core.startup import open_session
from gembawalk.domain.base.text import clean
from gembawalk.tui import terminal
from gembawalk.tui.loader.first_board import first_board, painter_for
from gembawalk.tui.output import first_frame
from gembawalk.tui.state.board import Board
from gembawalk.tui.walk.layout import WalkLayout

if TYPE_CHECKING:
    from gembawalk.tui.app import GembaApp

# The screen gets the interpreter back this soon from a thread that is working.
_SWITCH_SECONDS = 0.0005


def run(folder: Path, *, offline: bool, read_only: bool) -> int:
    async def main() -> int:
        caller = Caller(offline=offline, read_only=read_only, interactive=True)
        async with open_session(folder, caller) as session:
            return await _show(await session.despite_a_damaged_index(lambda: first_board(session)))

    sys.setswitchinterval(_SWITCH_SECONDS)
    return asyncio.run(main())


async def _show(board: Board) -> int:
    painter = painter_for(board, ascii_only=terminal.ascii_only())

    def paint(width: int, height: int) -> str:
        (layout := WalkLayout(board)).draw(width, height)
        return painter.paint(layout.rows)

    @cache
    def app() -> "GembaApp":
        from gembawalk.tui import input_guard
        from gembawalk.tui.app import GembaApp

        input_guard.install()
        return GembaApp(board, painter)

    async def on_hangup() -> None:
        await app().walk.on_hangup()

    terminal.watch(on_hangup)
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, lambda: app().quit_walk())
    with first_frame.shown(paint):
        last_line = await app().run_async()
    if last_line:
        print(clean(last_line))
    return app().return_code or 0
