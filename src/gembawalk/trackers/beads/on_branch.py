"""Beads for `gate check --from`. Its files are on the branch, so the base's export counts too."""

from pathlib import Path

from msgspec.structs import replace

from gembawalk.config import beads
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest
from gembawalk.domain.gates.against_base import strictest
from gembawalk.trackers.beads import folder, jsonl
from gembawalk.trackers.beads.tracker import Beads
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.source import Reading
from gembawalk.trackers.tracker import Context


async def _backlog_at(workspace: Workspace, commit: str) -> jsonl.Backlog | None:
    git, root = Git(workspace.root), workspace.root

    async def content(path: Path) -> bytes | None:
        if not path.is_relative_to(root):
            return None
        place = f"{commit}:{path.relative_to(root).as_posix()}"
        found = await git.result("cat-file", "blob", place, limit=folder.MAX_EXPORT_BYTES)
        return None if found.code else found.out

    async def text(path: Path) -> str:
        return (await content(path) or b"").decode("utf-8-sig", errors="replace").strip()

    first = beads.first_folder(workspace)
    at = beads.led_to(first, await text(first / "redirect"))
    names = folder.export_names(await text(at / "metadata.json"), "the base's metadata.json")
    for name in names:
        if (export := await content(at / name)) is not None:
            categories = folder.categories_in(await text(at / "config.yaml"))
            return jsonl.parse(export.split(b"\n"), f"the base's {name}", categories)
    return None


async def tracker_against(workspace: Workspace, commit: str) -> type[Beads]:
    """Return the class to read Beads with, given the commit that the branch is judged against."""
    base = await _backlog_at(workspace, commit)
    if not base or not base.items:
        return Beads
    items, partial_read, warning = base.items, base.partial_read, base.warning

    class OnBranch(Beads):
        _failure = ""

        @classmethod
        def is_present(cls, context: Context) -> bool:
            return True

        async def stamp(self) -> str:
            try:
                stamp, self._failure = await super().stamp(), ""
            except GembaError as error:
                stamp = self._failure = str(error)
            return digest(stamp, commit)

        async def read(self) -> Reading:
            try:
                own = Reading([], stale_reason=self._failure)
                own = own if self._failure else await super().read()
            except GembaError as error:
                own = Reading([], stale_reason=str(error))
            return replace(
                own,
                items=strictest(items, own.items),
                warning=own.warning or warning,
                partial_read=own.partial_read or partial_read,
            )

    return OnBranch
