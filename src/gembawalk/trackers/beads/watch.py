"""Tell from files that the database has changed, without running `bd` or taking its lock."""

import os
from contextlib import suppress
from pathlib import Path

from gembawalk.config import beads
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.text import digest

_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")
_CHANGED_BY_READS = ("LOCK", "journal.idx")
_LEFT_BY_BD = ("last-touched", "interactions.jsonl", "issues.jsonl")


def _server_stores(folder: Path) -> list[Path]:
    settings = beads.metadata(folder)
    host = os.getenv("BEADS_DOLT_SERVER_HOST") or settings.get("dolt_server_host") or "localhost"
    name = os.getenv("BEADS_DOLT_SERVER_DATABASE") or settings.get("dolt_database") or "beads"
    shared = os.getenv("BEADS_SHARED_SERVER_DIR") or Path.home() / ".beads" / "shared-server"
    places = [beads.data_folder(folder), Path(shared, "dolt")] if host in _THIS_MACHINE else []
    return [store for place in places if (store := place / name / ".dolt" / "noms").is_dir()]


def _embedded_stores(folder: Path) -> list[Path]:
    if beads.metadata(folder).get("dolt_mode") == "server" or beads.server_is_asked_for():
        return []
    return sorted(folder.glob("embeddeddolt/*/.dolt/noms"))


def _state(store: Path, *, with_times: bool) -> list[object]:
    """A write grows the journal, or changes the root hash in the manifest."""
    state: list[object] = [(store / "manifest").read_bytes()]
    for path in sorted(store.iterdir()):
        if path.name not in _CHANGED_BY_READS:
            stat = path.stat()
            state.append((path.name, stat.st_size, stat.st_mtime_ns if with_times else 0))
    return state


def change_mark(workspace: Workspace) -> str:
    """Return something that changes with each write, or "" if the database's files are not here."""
    states = []
    try:
        for folder in beads.folders(workspace):
            states += [_state(store, with_times=True) for store in _server_stores(folder)]
            # Each call opens an embedded database anew, so even a read can move its files' times.
            states += [_state(store, with_times=False) for store in _embedded_stores(folder)]
    except OSError:
        return ""
    return digest(states) if states else ""


def traces(workspace: Workspace) -> str:
    """Return something that changes with most writes from this clone, wherever the database is."""
    times = []
    for path in (folder / name for folder in beads.folders(workspace) for name in _LEFT_BY_BD):
        with suppress(OSError):
            times.append(path.stat().st_mtime_ns)
    return digest(times)
