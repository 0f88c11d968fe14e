"""Open the full-screen walk."""

from pathlib import Path

from gembawalk.cli.output import guarded
from gembawalk.tui.run import run


def open_walk(folder: Path, *, offline: bool = False, read_only: bool = False) -> int:
    return guarded(lambda: run(folder, offline=offline, read_only=read_only))
