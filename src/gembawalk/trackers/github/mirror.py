"""A copy of a repository's issues and pull requests, kept current with few requests."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from msgspec import Struct

from gembawalk.domain.base.dates import DAY
from gembawalk.domain.base.errors import GembaError
from gembawalk.trackers.github.api import Api, RefusedError
from gembawalk.trackers.github.cache import Cache
from gembawalk.trackers.github.gaps import ISSUES, PULLS, Gaps
from gembawalk.trackers.github.queries import Queries, RecordList
from gembawalk.trackers.github.records import Page, Record
from gembawalk.trackers.source import NotSetUpError

MAX_CLOSED_ISSUES, MAX_CLOSED_PULLS = 1000, 300
REREAD_SECONDS = 3 * 3600
"""A deleted closed issue or a renamed label leaves no trace, so now and then all is read again."""
RETRY_GAPS_SECONDS = 15 * 60
SAVE_SECONDS = 5
"""How much of a whole read is lost, at most, when its process is killed."""

_OVERLAP = 120  # a change can become visible a little after the time that it carries
_FILE, _UNFINISHED_FILE = "items.json", "unfinished.json"
_LISTS = [RecordList(pulls=pulls, open=open) for open in (True, False) for pulls in (False, True)]
_Closing = tuple[int, int, str, str]  # an issue, and the number, head and state of its pull request


class Copy(Struct):
    layout: Literal[3]
    """A copy in an earlier layout lacks some fields, and is read again."""
    since: float
    """The copy holds every change from before this time, by GitHub's clock."""
    whole_at: float
    labels: tuple[str, ...]
    to_read: list[RecordList]
    """The lists that a whole read has yet to finish. The first goes on from `cursor`."""
    cursor: str | None = None
    records: dict[int, Record] = {}
    closings: frozenset[_Closing] = frozenset()
    unlisted: int = 0
    """Open issues that GitHub counted but did not list at the last whole read."""
    lost: dict[str, str] = {}
    """Why GitHub withheld some issues, or some pull requests."""
    cut_short: str = ""
    """Why this is only the start of a first read."""

    def add(self, page: Page[Record], kind: str) -> None:
        self.records.update((record.number, record) for record in page.nodes)
        if page.lost:
            self.lost[kind] = page.lost

    def put(self, number: int, record: Record | None) -> None:
        if record:
            self.records[number] = record
        else:
            self.records.pop(number, None)

    def numbers(self, *, pulls: bool, open: bool = True) -> set[int]:
        return {n for n, r in self.records.items() if r.is_open == open and r.is_pull == pulls}

    @property
    def gaps(self) -> Gaps:
        return Gaps(self.records.values(), self.lost)

    @contextmanager
    def unless_forbidden(self, kind: str) -> Iterator[None]:
        """A token may be allowed to read issues and not pull requests, or the other way round."""
        try:
            yield
        except RefusedError as error:
            if error.kind != "FORBIDDEN":
                raise
            self.lost[kind] = str(error)


class Mirror:
    def __init__(self, api: Api, queries: Queries, cache: Cache) -> None:
        self._api, self._queries, self._cache = api, queries, cache

    async def read(self) -> Copy:
        copy = await asyncio.to_thread(self._cache.load, _FILE, Copy)
        max_age = RETRY_GAPS_SECONDS if copy and copy.gaps.hide_work else REREAD_SECONDS
        recent = copy and 0 <= time.time() - copy.whole_at < max_age
        if copy and recent and await self._catch_up(copy) == copy.unlisted:
            await asyncio.to_thread(self._cache.save, _FILE, copy)
            return copy
        return await self._everything(copy)

    async def one(self, number: int) -> Record | None:
        """Fetch one record, and update the copy so that `read` never gives anything older."""
        record = await self._queries.one(number)

        def update_copy() -> None:
            copy = self._cache.load(_FILE, Copy)
            if copy and number in copy.records and copy.records[number] != record:
                copy.put(number, record)
                self._cache.save(_FILE, copy)

        await asyncio.to_thread(update_copy)
        return record

    async def _everything(self, old: Copy | None) -> Copy:
        """Go on from wherever the last whole read stopped. The old copy stays until this one ends."""
        started = time.time()
        copy = await asyncio.to_thread(self._cache.load, _UNFINISHED_FILE, Copy)
        if not copy or not 0 <= started - copy.whole_at < DAY:
            labels = await self._queries.labels()
            copy = Copy(3, self._github_time(started), started, labels, [*_LISTS])
        try:
            await self._read_lists(copy)
            for number, record in old.records.items() if old else ():
                if (PULLS if record.is_pull else ISSUES) in copy.lost:
                    copy.records.setdefault(number, record)
            copy.closings = _closings(copy)
            # An item that was reopened meanwhile was on neither list.
            copy.unlisted = await self._catch_up(copy)
        except GembaError as error:
            await asyncio.to_thread(self._cache.save, _UNFINISHED_FILE, copy)
            if old or not copy.records or isinstance(error, NotSetUpError):
                raise
            copy.cut_short = str(error)
            return copy
        copy.whole_at = time.time()
        await asyncio.to_thread(self._cache.save, _FILE, copy)
        await asyncio.to_thread(self._cache.remove, _UNFINISHED_FILE)
        return copy

    async def _read_lists(self, copy: Copy) -> None:
        saved_at = time.monotonic()
        while copy.to_read:
            which = copy.to_read[0]
            kind, most = (PULLS, MAX_CLOSED_PULLS) if which.pulls else (ISSUES, MAX_CLOSED_ISSUES)
            room = most - len(copy.numbers(pulls=which.pulls, open=False))
            with copy.unless_forbidden(kind):
                async for page in self._queries.listed(which, copy.cursor):
                    copy.add(page if which.open else Page(page.nodes[:room], lost=page.lost), kind)
                    room -= len(page.nodes)
                    if not page.cursor or not (which.open or room > 0):
                        break
                    copy.cursor = page.cursor
                    if time.monotonic() - saved_at >= SAVE_SECONDS:
                        await asyncio.to_thread(self._cache.save, _UNFINISHED_FILE, copy)
                        saved_at = time.monotonic()
            copy.to_read, copy.cursor = copy.to_read[1:], None

    async def _catch_up(self, copy: Copy) -> int:
        """Return how many more open issues GitHub counts, which changes when one is removed."""
        queries, since, started = self._queries, copy.since - _OVERLAP, time.time()
        unlisted = copy.unlisted
        with copy.unless_forbidden(PULLS):
            copy.add(await queries.pulls_since(since), PULLS)
        with copy.unless_forbidden(ISSUES):
            issues, open_issues = await queries.issues_since(since)
            copy.add(issues, ISSUES)
            unlisted = open_issues - len(copy.numbers(pulls=False))
        caught_up_to = self._github_time(started)
        with copy.unless_forbidden(PULLS):
            await self._update_open_pulls(copy)
        # An issue is not marked as updated when a pull request that closes it changes.
        closings = _closings(copy)
        for number in sorted(
            {issue for issue, *_ in closings ^ copy.closings} & copy.records.keys()
        ):
            copy.put(number, await queries.one(number))
        copy.since, copy.closings = caught_up_to, closings
        return unlisted

    async def _update_open_pulls(self, copy: Copy) -> None:
        statuses = await self._queries.open_statuses()
        mismatched = copy.numbers(pulls=True) ^ {status.number for status in statuses.nodes}
        for status in statuses.nodes:
            if known := copy.records.get(status.number):
                copy.put(status.number, known.with_status(status))
        if statuses.lost:
            copy.lost[PULLS] = statuses.lost
        if PULLS not in copy.lost:  # or each that is withheld would be asked for at every read
            for number in sorted(mismatched):
                copy.put(number, await self._queries.one(number))

    def _github_time(self, moment: float) -> float:
        """Err on the early side, by as long as it has been since GitHub's last reply."""
        return self._api.clock - (time.time() - moment)


def _closings(copy: Copy) -> frozenset[_Closing]:
    return frozenset(
        (issue.number, pull.number, pull.head_ref_oid, pull.state)
        for pull in copy.records.values()
        for issue in pull.local(pull.closes)
    )
