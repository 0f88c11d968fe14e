"""Work in Beads: through `bd` where it can reach a database, and otherwise from the export file."""

import asyncio
import shlex
import shutil
import time
from collections.abc import Sequence
from contextlib import suppress
from hashlib import blake2b
from typing import Any

import msgspec
from msgspec.structs import replace

from gembawalk.config import beads
from gembawalk.config.files import private_folder, replace_file
from gembawalk.domain.base.dates import DAY
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.evidence.inference.clues import Closing
from gembawalk.domain.work.actions import Action, filed_as
from gembawalk.domain.work.items import Comment, Item
from gembawalk.trackers.beads import bd, jsonl
from gembawalk.trackers.beads.folder import BeadsFolder
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.source import Reading
from gembawalk.trackers.tracker import Context, Tracker

_MAX_SHOWN = 100
_COMMENTS_OF_CLOSED_WORK = 30 * DAY
_Comments = dict[str, tuple[Comment, ...]]


class Beads(Tracker):
    title = "Beads"
    takes_new_items = True

    @classmethod
    def is_present(cls, context: Context) -> bool:
        return beads.first_folder(context.workspace).exists()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._root, self._folder = context.workspace.root, BeadsFolder(context.workspace)
        self._live_at = context.state.live_at
        self._why_no_bd = "it has not been read yet"
        self._why_untrusted = ""
        self._exported: bytes | None = None

    async def _export(self) -> bytes | None:
        """Return None where the file has to do. Once `bd` has worked, its failures are errors."""
        if not self._folder.has_database():
            self._why_no_bd = "there is only an export file here, and no database for bd"
        elif not shutil.which("bd"):
            self._why_no_bd = "waits for bd, which is not installed"
        else:
            self._why_untrusted = await asyncio.to_thread(self._folder.untrusted_hooks)
            try:
                exported, self._why_no_bd = await bd.export(self._root), ""
                return exported
            except GembaError as error:
                self._why_no_bd = str(error)
                if self._live_at or not self._folder.exports():
                    raise
        return None

    async def stamp(self) -> str:
        self._exported = exported = await self._export()
        if exported is None:
            return self._folder.stamp()
        self._live_at = self._live_at or time.time()
        return await asyncio.to_thread(lambda: blake2b(exported).hexdigest())

    async def read(self) -> Reading:
        exported, self._exported = self._exported or await self._export(), None
        if exported is None:
            reading = await self._folder.read(had_items=bool(self.context.state.items))
            reason = f"the Beads export file is older than what bd last showed ({self._why_no_bd})"
            return replace(reading, stale_reason=reason if reading.as_of < self._live_at else "")
        backlog = jsonl.parse(exported.split(b"\n"), "bd export")
        self._live_at = time.time()
        items = await self._with_comments(backlog)
        return Reading(items, warning=backlog.warning, partial_read=backlog.partial_read)

    async def _with_comments(self, backlog: jsonl.Backlog) -> list[Item]:
        """The export only counts comments, so they are fetched when the count changes, and kept."""
        cache = private_folder(self.context.workspace.cache_dir) / "beads-comments.json"
        known: _Comments = {}
        with suppress(OSError, msgspec.MsgspecError):
            known = msgspec.json.decode(cache.read_bytes(), type=_Comments)
        recent = time.time() - _COMMENTS_OF_CLOSED_WORK
        lacking = [
            item.id
            for item in backlog.items
            if (item.live or item.updated_at > recent)
            and backlog.comment_counts.get(item.id, 0)
            != len(item.comments or known.get(item.id, ()))
        ]
        for start in range(0, len(lacking), _MAX_SHOWN):
            shown = await self._show(lacking[start : start + _MAX_SHOWN])
            known |= {item.id: item.comments for item in shown}
        if lacking:
            replace_file(cache, msgspec.json.encode(known))
        return [
            replace(i, comments=i.comments or known[i.id]) if i.id in known else i
            for i in backlog.items
        ]

    async def _show(self, ids: Sequence[str]) -> list[Item]:
        records = await bd.call(self._root, ["show", "--", *ids])
        return jsonl.parse(map(msgspec.json.encode, records), "bd show").items

    async def closings(self, shas: Sequence[str]) -> list[Closing]:
        from gembawalk.trackers.beads.closings import read_closings

        for export in self._folder.exports()[:1]:
            if export.is_relative_to(self._root) and ".." not in export.parts:
                return await read_closings(
                    Git(self._root), str(export.relative_to(self._root)), shas
                )
        return []

    def unwritable(self) -> str:
        return self._why_no_bd or self._why_untrusted

    async def fetch(self, item_id: str) -> Item:
        # bd would also take an id for the start of a longer one.
        for item in await self._show([item_id]):
            if item.id == item_id:
                return item
        raise GembaError(f"Beads has no item {item_id}")

    async def _write(self, words: Sequence[str], stdin: str = "") -> list[dict[str, Any]]:
        """A hook may have changed since the tracker was read, so trust is checked at each write."""
        if reason := await asyncio.to_thread(self._folder.untrusted_hooks):
            raise GembaError(reason)
        return await bd.call(self._root, words, stdin)

    async def create(self, draft: Item) -> str:
        record = (await self._write(bd.creation(draft), draft.description))[0]
        if not isinstance(name := record.get("id"), str):
            raise GembaError("bd create gave no id")
        return name

    async def created(self, draft: Item, since: float) -> str | None:
        lines = (await bd.export(self._root)).split(b"\n")
        return filed_as(draft, since, jsonl.parse(lines, "bd export").items)

    async def apply(self, action: Action, before: Item) -> None:
        await self._write(bd.arguments(action))

    def preview(self, action: Action, before: Item) -> str:
        return shlex.join(["bd", *bd.arguments(action)])
