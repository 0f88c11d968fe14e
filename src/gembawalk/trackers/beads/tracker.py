"""Work in Beads: through `bd` where it can reach a database, and otherwise from the export file."""

import asyncio
import shlex
import shutil
import time
from collections.abc import Sequence
from hashlib import blake2b
from typing import Any, NamedTuple

import msgspec
from msgspec.structs import replace

from gembawalk.config import beads
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest
from gembawalk.domain.evidence.inference.clues import Closing
from gembawalk.domain.work.actions import Action, filed_as
from gembawalk.domain.work.items import Item
from gembawalk.trackers.beads import bd, claims, comments, jsonl, snapshot, watch
from gembawalk.trackers.beads.folder import BeadsFolder
from gembawalk.trackers.beads.snapshot import Snapshot
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.source import Reading
from gembawalk.trackers.tracker import Context, Tracker

MAX_IDLE_SECONDS = 600
"""An idle walk runs bd this often even if the database's files show no change."""
MAX_UNWATCHED_SECONDS = 120
"""It runs bd this often if those files are elsewhere, and no bd here has left a trace."""
MAX_REUSE_SECONDS = 2
"""The steps of one command share an export that is this new, if those files show no change."""
_EMPTY = "bd's database is empty and the export file is not; `bd bootstrap` fills it"


class _Look(NamedTuple):
    """When bd was last asked, the signs of change just before, and the stamp that came of it."""

    at: float
    mark: str
    traces: str
    stamp: str


class Beads(Tracker):
    title = "Beads"
    takes_new_items = True
    closes_blocked_items = False

    @classmethod
    def is_present(cls, context: Context) -> bool:
        return beads.first_folder(context.workspace).exists()

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._workspace, self._root = context.workspace, context.workspace.root
        self._folder, self._claims = BeadsFolder(self._workspace), claims.Claims(self._workspace)
        self._live_at = context.state.live_at
        self._why_no_bd, self._why_untrusted = "it has not been read yet", ""
        self._unread: Snapshot | None = None
        self._last: _Look | None = None
        self._mark_misses_changes = False

    def _from_file(self, why: str) -> Snapshot:
        self._why_no_bd = why
        return Snapshot(f"{self._folder.stamp()} {digest(why)}", why_no_bd=why)

    async def _take_snapshot(self) -> Snapshot:
        """Once `bd` has worked, its failures are errors, and the file does not stand in."""
        if not self._folder.has_database():
            return self._from_file("there is only an export file here, and no database for bd")
        if not shutil.which("bd"):
            return self._from_file("waits for bd, which is not installed")
        try:
            exported, _ = await asyncio.gather(bd.export(self._root), self._check_hooks())
        except GembaError as error:
            self._why_no_bd = str(error)
            if self._live_at or not self._folder.exports():
                raise
            return self._from_file(str(error))
        if jsonl.is_empty(exported) and self._folder.has_records():
            return self._from_file(_EMPTY)
        self._why_no_bd, self._live_at = "", time.time()
        categories = await self._categories(exported)
        await self._claims.learn()
        content = await asyncio.to_thread(lambda: blake2b(exported).hexdigest())
        return Snapshot(digest(content, categories), exported, categories)

    async def _categories(self, records: bytes) -> dict[str, str]:
        custom = await asyncio.to_thread(jsonl.has_custom_status, records)
        return await bd.categories(self._root) if custom else {}

    async def _check_hooks(self) -> None:
        self._why_untrusted = await asyncio.to_thread(self._folder.untrusted_hooks)

    async def _mark(self) -> str:
        if self._mark_misses_changes:
            return ""
        return await asyncio.to_thread(watch.change_mark, self._workspace)

    async def _traces(self) -> str:
        return await asyncio.to_thread(watch.traces, self._workspace)

    async def _reuse(self, last: _Look) -> str:
        if self._why_untrusted:
            await self._check_hooks()
        return last.stamp

    async def stamp(self) -> str:
        last, now, mark = self._last, time.monotonic(), await self._mark()
        unmoved = last if last and mark and mark == last.mark and not self._why_no_bd else None
        if unmoved and now - unmoved.at < MAX_REUSE_SECONDS:
            return await self._reuse(unmoved)
        self._last, traces = None, await self._traces()
        self._unread = taken = await self._take_snapshot()
        if unmoved and taken.stamp != unmoved.stamp and mark == await self._mark():
            self._mark_misses_changes = True  # those files were left over from another set-up
        self._last = _Look(now, mark, traces, taken.stamp)
        return taken.stamp

    async def _seems_unchanged(self, last: _Look) -> bool:
        if time.monotonic() - last.at >= (MAX_IDLE_SECONDS if last.mark else MAX_UNWATCHED_SECONDS):
            return False
        if self._why_no_bd:
            exists = self._folder.exports()
            if not exists or self._from_file(self._why_no_bd).stamp != last.stamp:
                return False
        same_mark = last.mark == await self._mark()
        return same_mark and (bool(last.mark) or last.traces == await self._traces())

    async def idle_stamp(self) -> str:
        if (last := self._last) and await self._seems_unchanged(last):
            return await self._reuse(last)
        return await self.stamp()

    async def hand_over(self) -> None:
        taken, self._unread = self._unread, None
        if taken:
            await asyncio.to_thread(snapshot.leave, self._workspace.cache_dir, taken)

    def take_over(self, stamp: str) -> None:
        self._unread = snapshot.collect(self._workspace.cache_dir, stamp)

    async def read(self) -> Reading:
        taken, self._unread = self._unread or await self._take_snapshot(), None
        if taken.exported is None:
            return await self._read_file(taken.why_no_bd)
        backlog = jsonl.parse(taken.exported.split(b"\n"), "bd export", taken.categories)
        items = await comments.with_comments(self._workspace, backlog)
        return Reading(items, warning=backlog.warning, partial_read=backlog.partial_read)

    async def _read_file(self, why: str) -> Reading:
        last = self.context.state
        reading = await self._folder.read(had_items=bool(last.items or last.in_use))
        if reading.as_of < self._live_at:
            reason = f"the Beads export file is older than what bd last showed ({why})"
            return replace(reading, stale_reason=reason)
        warnings = [_EMPTY if why == _EMPTY else "", reading.warning]
        return replace(reading, warning="; ".join(filter(None, warnings)))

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
        lines = [msgspec.json.encode(each) for each in await bd.listed(self._root, item_id)]
        found = jsonl.parse(lines, "bd list", await self._categories(b"".join(lines)))
        for item in found.items:
            if item.id == item_id:
                if found.comment_counts[item_id]:
                    return replace(item, comments=await bd.comments(self._root, item_id))
                return item
        raise GembaError(f"Beads has no item {item_id}")

    async def _write(self, words: Sequence[str], stdin: str = "") -> list[dict[str, Any]]:
        """A hook may have changed since the tracker was read, so trust is checked at each write."""
        await self._check_hooks()
        if self._why_untrusted:
            raise GembaError(self._why_untrusted)
        try:
            return await bd.write(self._root, words, stdin)
        finally:
            self._last = None

    async def create(self, draft: Item) -> str:
        record = (await self._write(bd.creation(draft), draft.description))[0]
        if not isinstance(name := record.get("id"), str):
            raise GembaError("bd create gave no id")
        return name

    async def created(self, draft: Item, since: float) -> str | None:
        lines = (await bd.export(self._root)).split(b"\n")
        return filed_as(draft, since, jsonl.parse(lines, "bd export").items)

    async def apply(self, action: Action, before: Item) -> None:
        try:
            await self._write(bd.arguments(action))
        except GembaError as error:
            if not claims.is_refusal(error):
                raise
            await self._claims.learn(was_refused=True)
            raise GembaError(f"{error}. To force it, drop this and decide again") from None

    def waiver(self, action: Action, before: Item) -> str:
        return self._claims.waiver(action, before)

    async def force(self, action: Action, before: Item) -> None:
        verb, *rest = bd.arguments(action)
        try:
            await self._write([verb, *rest])
        except GembaError as error:
            if not claims.is_refusal(error):
                raise
            await self._write([verb, "--force", *rest])

    def preview(self, action: Action, before: Item) -> str:
        return shlex.join(["bd", *bd.arguments(action)])
