"""Work from a Beads backlog."""

from functools import partial
from pathlib import Path

import msgspec

from gembawalk.config import trust
from gembawalk.config.files import read_bytes
from gembawalk.config.workspace import Workspace
from gembawalk.domain.errors import GembaError
from gembawalk.domain.items import BEADS
from gembawalk.trackers import beads_format
from gembawalk.trackers.source import Reading

LARGEST_EXPORT = 1 << 30


class _Metadata(msgspec.Struct):
    jsonl_export: str | None = None


class Beads:
    name = BEADS

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def _allowed(self, path: Path) -> Path:
        if not self._workspace.holds(path) and not trust.is_trusted(self._workspace):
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
        """`.beads`, or the folder that its redirect names. A second redirect is not followed."""
        own = self._workspace.root / ".beads"
        lines = map(str.strip, self._small_file(own / "redirect").splitlines())
        target = next((line for line in lines if line and not line.startswith("#")), None)
        return self._allowed(self._workspace.root / target if target else own)

    def export_file(self) -> Path:
        folder = self.folder()
        try:
            metadata = self._small_file(folder / "metadata.json") or "{}"
            named = msgspec.json.decode(metadata, type=_Metadata).jsonl_export
        except msgspec.MsgspecError as error:
            raise GembaError(f"{folder / 'metadata.json'} cannot be read: {error}") from None
        for name in filter(None, (named, "issues.jsonl", "beads.jsonl")):
            if (folder / name).is_file():
                return self._allowed(folder / name)
        raise GembaError(
            f"{folder} has no export file; `bd export -o .beads/issues.jsonl` makes one"
        )

    async def stamp(self) -> str:
        stat = (path := self.export_file()).stat()
        return f"{path} {stat.st_size} {stat.st_mtime_ns} {stat.st_ctime_ns}"

    async def read(self) -> Reading:
        stat = (path := self.export_file()).stat()
        if stat.st_size > LARGEST_EXPORT:
            raise GembaError(f"{path} is over the limit of {LARGEST_EXPORT >> 20} MB")
        with path.open("rb") as file:
            lines = iter(partial(file.readline, beads_format.LONGEST_LINE + 1), b"")
            items, warning = beads_format.parse(lines, f"{path.parent.name}/{path.name}")
        return Reading(items, "file", stat.st_mtime, warning)
