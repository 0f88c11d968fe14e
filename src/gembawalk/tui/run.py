"""Run the walk on a workspace."""

import asyncio
import signal
import sys
from pathlib import Path

from gembawalk.core.session import Caller
from gembawalk.core.startup import open_session
from gembawalk.domain.base.text import clean
from gembawalk.tui import input_guard, terminal
from gembawalk.tui.app import GembaApp
from gembawalk.tui.loader.first_board import first_board

# The screen gets the interpreter back this soon from a thread that is working.
_SWITCH_SECONDS = 0.0005


def run(folder: Path, *, offline: bool, read_only: bool) -> int:
    async def main() -> int:
        caller = Caller(offline=offline, read_only=read_only, interactive=True)
        async with open_session(folder, caller) as session:
            board = await session.despite_a_damaged_index(lambda: first_board(session))
            app = GembaApp(board, ascii_only=terminal.ascii_only())
            terminal.watch(lambda: app.walk.on_hangup())
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, app.quit_walk)
            if last_line := await app.run_async():
                print(clean(last_line))
            return app.return_code or 0

    input_guard.install()
    sys.setswitchinterval(_SWITCH_SECONDS)
    return asyncio.run(main())
