"""A copy of a repository's issues and pull requests, kept current with few requests."""

import asyncio
import time
from collections.abc import Iterable
from typing import Literal

from msgspec import Struct
from msgspec.structs import asdict, replace

from gembawalk.trackers.github.api import Api
from gembawalk.trackers.github.cache import Cache
from gembawalk.trackers.github.queries import Queries
from gembawalk.trackers.github.records import Record

MAX_CLOSED_ISSUES, MAX_CLOSED_PULLS = 1000, 300
REREAD_SECONDS = 3 * 3600
"""A deleted closed issue or a renamed label leaves no trace, so now and then all is read again."""

_OVERLAP = 120  # a change can become visible a little after the time that it carries
_FILE = "items.json"
_Closing = tuple[int, int, str, str]  # an issue, and the number, head and state of its pull request


class _Copy(Struct):
    layout: Literal[2]
    """A copy in an earlier layout lacks some fields, and is read again."""
    records: dict[int, Record]
    since: float
    """The copy holds every change from before this time, by GitHub's clock."""
    whole_at: float
    labels: tuple[str, ...]
    closings: frozenset[_Closing] = frozenset()
    unlisted: int = 0
    """Open issues that GitHub counted but did not list at the last whole read."""

    def add(self, records: Iterable[Record]) -> None:
        self.records.update((record.number, record) for record in records)

    def put(self, number: int, record: Record | None) -> None:
        if record:
            self.records[number] = record
        else:
            self.records.pop(number, None)

    def open(self, *, pulls: bool) -> set[int]:
        return {n for n, r in self.records.items() if r.is_open and r.is_pull == pulls}


class Mirror:
    def __init__(self, api: Api, queries: Queries, cache: Cache) -> None:
        self._api, self._queries, self._cache = api, queries, cache

    async def read(self) -> tuple[list[Record], tuple[str, ...]]:
        """Every record, and the repository's labels. The copy is saved only at the end."""
        copy = await asyncio.to_thread(self._cache.load, _FILE, _Copy)
        recent = copy and 0 <= time.time() - copy.whole_at < REREAD_SECONDS
        if not (copy and recent) or await self._catch_up(copy) != copy.unlisted:
            copy = await self._everything()
        await asyncio.to_thread(self._cache.save, _FILE, copy)
        return [copy.records[number] for number in sorted(copy.records)], copy.labels

    async def one(self, number: int) -> Record | None:
        """Fetch one record, and update the copy so that `read` never gives anything older."""
        record = await self._queries.one(number)

        def update_copy() -> None:
            copy = self._cache.load(_FILE, _Copy)
            if copy and number in copy.records and copy.records[number] != record:
                copy.put(number, record)
                self._cache.save(_FILE, copy)

        await asyncio.to_thread(update_copy)
        return record

    async def _everything(self) -> _Copy:
        queries, started = self._queries, time.time()
        labels = await queries.labels()
        copy = _Copy(2, {}, self._github_time(started), started, labels)
        copy.add(await queries.open_pulls())
        copy.add(await queries.open_issues())
        copy.add(await queries.closed_issues(MAX_CLOSED_ISSUES))
        copy.add(await queries.closed_pulls(MAX_CLOSED_PULLS))
        copy.closings = _closings(copy)
        # An item that was reopened meanwhile was on neither list.
        copy.unlisted = await self._catch_up(copy)
        return copy

    async def _catch_up(self, copy: _Copy) -> int:
        """Return how many more open issues GitHub counts, which changes when one is removed."""
        queries, since, started = self._queries, copy.since - _OVERLAP, time.time()
        pulls = await queries.pulls_since(since)
        copy.since = self._github_time(started)
        issues = await queries.issues_since(since)
        copy.add([*pulls, *issues])
        open_issues, statuses = await queries.open_status()
        unlisted = open_issues - len(copy.open(pulls=False))

        mismatched = copy.open(pulls=True) ^ {status.number for status in statuses}
        for status in statuses:
            if known := copy.records.get(status.number):
                copy.put(status.number, replace(known, **asdict(status)))
        for number in sorted(mismatched):
            copy.put(number, await queries.one(number))
        # An issue is not marked as updated when a pull request that closes it changes.
        was, copy.closings = copy.closings, _closings(copy)
        for number in sorted({issue for issue, *_ in was ^ copy.closings} & copy.records.keys()):
            copy.put(number, await queries.one(number))
        return unlisted

    def _github_time(self, moment: float) -> float:
        return self._api.clock - (time.time() - moment)


def _closings(copy: _Copy) -> frozenset[_Closing]:
    return frozenset(
        (issue.number, pull.number, pull.head_ref_oid, pull.state)
        for pull in copy.records.values()
        for issue in pull.local(pull.closes)
    )
