"""Hand the terminal to another program until it ends."""

import asyncio
import os
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from gembawalk.core.reader import programs
from gembawalk.domain.base.errors import GembaError


async def run_in_terminal(
    app: App[Any], command: Sequence[str], folder: Path, env: Mapping[str, str] = {}
) -> int:
    """Returns its exit status. Nothing is painted meanwhile."""

    def run() -> int | OSError:
        try:
            return subprocess.call(command, cwd=folder, env={**os.environ, **env})
        except OSError as error:
            return error  # Textual would not take the terminal back if this were raised

    # Ctrl-C in the program reaches this process too.
    handler = signal.signal(signal.SIGINT, lambda *_: None)
    try:
        with app.batch_update(), app.suspend():
            ended = await asyncio.to_thread(run)
    except SuspendNotSupported:
        raise GembaError("this terminal cannot be handed to another program") from None
    finally:
        signal.signal(signal.SIGINT, handler)
    if isinstance(ended, OSError):
        raise GembaError(f"{command[0]} could not be started: {ended.strerror}")
    return ended


async def edit_at_line(app: App[Any], root: Path, path: str, number: int, text: str) -> None:
    command = await asyncio.to_thread(programs.editor_command, root, path, number, text)
    if status := await run_in_terminal(app, command, root):
        raise GembaError(f"{command[0]} ended with status {status}")
