"""The diffs of pull requests, as evidence. Each head commit's is fetched once."""

import asyncio
from contextlib import suppress

from gembawalk.domain.base.dates import instant
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.evidence.patch import parse_patch
from gembawalk.domain.work.evidence import Commit, Evidence
from gembawalk.domain.work.items import Item
from gembawalk.trackers.github.api import Api, RefusedError, nonsense
from gembawalk.trackers.github.cache import Cache
from gembawalk.trackers.github.queries import Queries
from gembawalk.trackers.github.records import login, pulls_of

MAX_DIFF_BYTES = 8 << 20
MAX_CACHE_BYTES = 256 << 20
_TOO_LARGE = 406


class Diffs:
    def __init__(self, api: Api, queries: Queries, cache: Cache) -> None:
        self._api, self._queries, self._cache = api, queries, cache

    async def evidence(self, item: Item) -> Evidence:
        commits: list[Commit] = []
        reasons = []
        for number, head in pulls_of(item):
            try:
                found = await self._cached(number, head)
            except GembaError as error:
                found = Evidence(incomplete_reason=str(error))
            commits += found.commits
            if found.incomplete_reason:
                reasons.append(f"the diff of #{number} is missing: {found.incomplete_reason}")
        return Evidence(tuple(commits), "; ".join(reasons))

    async def _cached(self, number: int, head: str) -> Evidence:
        cache, name = self._cache, f"diff-2-{number}-{head}.json"
        if (found := await asyncio.to_thread(cache.load, name, Evidence)) is None:
            found = await self._fetch(number, head)
            with suppress(GembaError):  # a full disk is no reason to withhold it
                await asyncio.to_thread(cache.save, name, found)
            await asyncio.to_thread(cache.trim, "diff-*", MAX_CACHE_BYTES)
        return found

    async def _fetch(self, number: int, head: str) -> Evidence:
        try:
            reply = await self._api.rest(
                "GET", f"pulls/{number}", accept="application/vnd.github.diff", limit=MAX_DIFF_BYTES
            )
        except RefusedError as error:
            if error.kind != _TOO_LARGE:
                raise
            reply, refusal = None, str(error)
        # The diff is that of whatever the head is now, so it is kept only if that is still `head`.
        pull = await self._queries.one(number)
        if not pull or pull.head_ref_oid != head:
            raise GembaError("it has changed since it was last read")
        if reply is None:
            return Evidence(incomplete_reason=refusal)
        if reply.body.strip() and not reply.body.startswith(b"diff --git "):
            raise nonsense("it is not a diff")
        files = await asyncio.to_thread(parse_patch, reply.body.decode(errors="replace"))
        subject = f"{pull.title} (#{number})"
        commit = Commit(
            head, login(pull.author), instant(pull.created_at), subject, files, pull=number
        )
        return Evidence((commit,) if files else ())
