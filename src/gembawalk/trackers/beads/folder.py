"""The `.beads` folder: where it leads, what it holds, and its export file, which is never written."""

import re
import time
from functools import partial
from pathlib import Path

import msgspec

from gembawalk.config import beads, trust
from gembawalk.config.files import read_bytes
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest, listing
from gembawalk.domain.work.items import Item
from gembawalk.trackers.beads import age, jsonl
from gembawalk.trackers.source import Reading

MAX_EXPORT_BYTES = 1 << 30
_CUSTOM_STATUSES = re.compile(r"(?m)^status(?:\.|:[ \t\r]*\n[ \t]+)custom:([^#\n]*)")


class _Metadata(msgspec.Struct):
    jsonl_export: str | None = None
    backend: str | None = None
    dolt_mode: str | None = None


def _times(item: Item) -> list[float]:
    return [item.touched_at, item.closed_at, *(comment.at for comment in item.comments)]


def categories_in(config: str) -> dict[str, str]:
    setting = _CUSTOM_STATUSES.search(config)
    return dict(re.findall(r"\b([\w-]{1,64}):(\w+)", setting[1])) if setting else {}


def export_names(metadata: str, where: object) -> list[str]:
    """List the names that the export may have, given the text of `metadata.json` at `where`."""
    named = _decoded(metadata, where).jsonl_export
    return [*filter(None, (named, "issues.jsonl", "beads.jsonl"))]


def _decoded(metadata: str, where: object) -> _Metadata:
    try:
        return msgspec.json.decode(metadata or "{}", type=_Metadata)
    except msgspec.MsgspecError as error:
        raise GembaError(f"{where} cannot be read: {error}") from None


class BeadsFolder:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def _allowed(self, path: Path) -> Path:
        workspace, first = self._workspace, beads.first_folder(self._workspace)
        # A clone cannot set BEADS_DIR, and has no say in a folder outside itself.
        users_own = not any(map(workspace.holds, [first, *first.parents]))
        if not (users_own or workspace.holds(path) or trust.is_trusted(workspace)):
            raise GembaError(
                f"Beads points outside the workspace, to {path.resolve()}; "
                "run `gembawalk trust` to follow it"
            )
        return path

    def _small_file(self, path: Path) -> str:
        if not self._allowed(path).exists():
            return ""
        try:
            return read_bytes(path).decode("utf-8-sig", errors="replace").strip()
        except GembaError as error:
            raise GembaError(f"{path} {error}") from None

    def folder(self) -> Path:
        """Return `BEADS_DIR` or `.beads`, or the folder that its redirect names."""
        first = beads.first_folder(self._workspace)
        self._small_file(first / "redirect")  # one that cannot be read is an error
        return self._allowed(beads.redirected(first))

    def _metadata(self) -> _Metadata:
        path = self.folder() / "metadata.json"
        return _decoded(self._small_file(path), path)

    def has_database(self) -> bool:
        folder, metadata = self.folder(), self._metadata()
        if metadata.dolt_mode == "embedded" and not beads.server_is_asked_for():
            # In a fresh clone, running bd would make an empty database.
            return any(each for at in beads.folders(self._workspace) for each in at.glob("*dolt"))
        return bool(metadata.backend) or any([*folder.glob("*dolt"), *folder.glob("*.db")])

    def untrusted_hooks(self) -> str:
        """Say why writes wait, if they do: `bd` runs hooks, which may have come with the clone."""
        if (hooks := trust.beads_hooks(self._workspace)) and not trust.is_trusted(self._workspace):
            return f"bd may run {listing(hooks)}; that waits for `gembawalk trust`"
        return ""

    def exports(self) -> list[Path]:
        """Return the export files that exist, with the one to read first."""
        metadata = self.folder() / "metadata.json"
        names = export_names(self._small_file(metadata), metadata)
        return [path for name in names if (path := self.folder() / name).is_file()]

    def _export_file(self) -> Path:
        if exports := self.exports():
            return self._allowed(exports[0])
        raise GembaError(f"{self.folder()} has no export file, and bd cannot be used to read it")

    def has_records(self) -> bool:
        """Whether there is an export file with an issue in it."""
        if not self.exports():
            return False
        with self._export_file().open("rb") as file:
            return b'"id"' in file.read(jsonl.MAX_LINE_LENGTH)

    def _categories(self) -> dict[str, str]:
        """The export does not hold the categories of statuses, but `config.yaml` may."""
        return categories_in(self._small_file(self.folder() / "config.yaml"))

    def stamp(self) -> str:
        stat = (path := self._export_file()).stat()
        return digest(
            bytes(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, self._categories()
        )

    async def read(self, *, had_items: bool) -> Reading:
        stat = (path := self._export_file()).stat()
        if stat.st_size > MAX_EXPORT_BYTES:
            raise GembaError(f"{path} is over the limit of {MAX_EXPORT_BYTES >> 20} MB")
        with path.open("rb") as file:
            lines = iter(partial(file.readline, jsonl.MAX_LINE_LENGTH + 1), b"")
            backlog = jsonl.parse(lines, f"{path.parent.name}/{path.name}", self._categories())
        if had_items and not backlog.comment_counts:
            raise GembaError(f"{path} has become empty; if that is meant, delete {path.parent} too")
        now = time.time()  # one record from a wrong clock must not make the file look new for good
        newest = max((at for item in backlog.items for at in _times(item) if at <= now), default=0)
        as_of = min(now, await age.exported_at(path, newest))
        return Reading(
            backlog.items, "file", as_of, backlog.warning, partial_read=backlog.partial_read
        )
