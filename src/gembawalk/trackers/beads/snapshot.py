"""What one call to `bd export` gave. The walk takes it, and its helper process imports it."""

from contextlib import suppress
from pathlib import Path

import msgspec

from gembawalk.config.files import private_folder, replace_file
from gembawalk.domain.base.text import digest


class Snapshot(msgspec.Struct, frozen=True):
    stamp: str
    exported: bytes | None = None
    """It is None where the export file has to do."""
    categories: dict[str, str] = {}
    why_no_bd: str = ""


def _path(cache: Path, stamp: str) -> Path:
    return cache / f"beads-snapshot-{digest(stamp)}"


def leave(cache: Path, snapshot: Snapshot) -> None:
    """If this fails, the other process runs bd itself."""
    with suppress(OSError):
        for unclaimed in private_folder(cache).glob("beads-snapshot-*"):
            unclaimed.unlink()
        replace_file(_path(cache, snapshot.stamp), msgspec.msgpack.encode(snapshot))


def collect(cache: Path, stamp: str) -> Snapshot | None:
    """The file is deleted, since an export also holds memories, which may be private."""
    with suppress(OSError, msgspec.MsgspecError):
        content = (path := _path(cache, stamp)).read_bytes()
        path.unlink()
        return msgspec.msgpack.decode(content, type=Snapshot)
    return None
