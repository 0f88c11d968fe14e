"""The diffs of pull requests and of their commits, as evidence. Each head's are fetched once."""

import asyncio
import re
from collections.abc import Collection
from contextlib import suppress

from gembawalk.domain.base.dates import instant
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.evidence.patch import parse_patch
from gembawalk.domain.work.evidence import Commit, Evidence, FileDiff
from gembawalk.domain.work.items import Item
from gembawalk.trackers.github.api import Api, RefusedError, nonsense
from gembawalk.trackers.github.cache import Cache
from gembawalk.trackers.github.queries import Queries
from gembawalk.trackers.github.records import PULLS_WITHHELD, CommitNode, PullHead, login, pulls_of

MAX_DIFF_BYTES = 8 << 20
MAX_CACHE_BYTES = 256 << 20
MAX_SINGLE_COMMITS = 30
"""How many commits are fetched one by one, where GitHub does not give them together."""

_TOO_LARGE = (406, 422)
_MAIL_START = re.compile(r"(?m)^From ([0-9a-f]{40,64}) Mon Sep 17 00:00:00 2001$")
_DIFFSTAT = re.compile(r"(?m)^---\n(?: .*\n)+\n(?=diff --git )")


class _NeverGivenError(GembaError):
    """The diff is past a limit, so asking again for the same head commit would not help."""


class Diffs:
    def __init__(self, api: Api, queries: Queries, cache: Cache) -> None:
        self._api, self._queries, self._cache = api, queries, cache

    async def evidence(self, item: Item) -> Evidence:
        pulls = [await self.of_pull(number, head) for number, head in pulls_of(item)]
        if PULLS_WITHHELD in item.revisions:
            pulls.append(Evidence(incomplete_reason="GitHub did not give its pull requests"))
        return Evidence(
            tuple(commit for pull in pulls for commit in pull.commits),
            "; ".join(pull.incomplete_reason for pull in pulls if pull.incomplete_reason),
            replaced=tuple(commit for pull in pulls for commit in pull.replaced),
        )

    async def of_pull(self, number: int, head: str) -> Evidence:
        cache, name = self._cache, f"diff-{number}-{head}-with-commits.json"
        if found := await asyncio.to_thread(cache.load, name, Evidence):
            return found
        found, failure = await self._fetch(number, head)
        if failure is None or isinstance(failure, _NeverGivenError):
            with suppress(GembaError):  # a full disk is no reason to withhold it
                await asyncio.to_thread(cache.save, name, found)
            await asyncio.to_thread(cache.trim, "diff-*", MAX_CACHE_BYTES)
        return found

    async def _fetch(self, number: int, head: str) -> tuple[Evidence, GembaError | None]:
        """Return as much as could be had, and the failure that kept the rest back."""
        whole: tuple[Commit, ...] = ()
        inside: list[Commit] = []
        lack = f"the diff of #{number} is missing"
        try:
            try:
                files = await self._files(f"pulls/{number}")
            except _NeverGivenError:
                await self._still_at(number, head)
                raise
            pull, commits = await self._still_at(number, head)
            subject, at = f"{pull.title} (#{number})", instant(pull.created_at)
            net = Commit(head, login(pull.author), at, subject, files, pull=number)
            whole = (net,) if files else ()
            lack = f"some commits of #{number} are missing"
            if len(commits) > 1:  # a lone commit's diff is the pull request's
                await self._add_commits(number, commits, inside)
            if len(commits) < pull.all_commits.total_count:
                raise _NeverGivenError(f"GitHub lists only {len(commits)} of them")
        except GembaError as error:
            return Evidence(whole, f"{lack}: {error}", replaced=tuple(inside)), error
        return Evidence(whole, replaced=tuple(inside)), None

    async def _still_at(self, number: int, head: str) -> tuple[PullHead, list[CommitNode]]:
        """GitHub gives the diff of whatever the head is now, so that has to be `head` still."""
        pull, commits = await self._queries.commits(number)
        if pull.head_ref_oid != head:
            raise GembaError("it has changed since it was last read")
        return pull, commits

    async def _add_commits(self, number: int, commits: list[CommitNode], to: list[Commit]) -> None:
        """A merge gets no files, since GitHub would show it with all that the other branch did."""
        wanted = {commit.oid for commit in commits if not commit.is_merge}
        diffs: dict[str, tuple[FileDiff, ...]] = {}
        failure: GembaError | None = None
        try:
            mails = await self._text(f"pulls/{number}", "patch")
            diffs = await asyncio.to_thread(_split_mails, mails, wanted)
        except GembaError as error:  # one large binary file is enough, as a patch spells it out
            failure = error
        left = [each.oid for each in commits if not each.is_merge and each.oid not in diffs]
        if len(left) <= MAX_SINGLE_COMMITS:
            failure = None
        elif failure is None:
            failure = _NeverGivenError(f"only {MAX_SINGLE_COMMITS} are fetched one by one")
        try:
            for sha in left[:MAX_SINGLE_COMMITS]:
                try:
                    diffs[sha] = await self._files(f"commits/{sha}")
                except _NeverGivenError as error:
                    failure = failure or error
        finally:
            had = (commit for commit in commits if commit.is_merge or commit.oid in diffs)
            to += [each.to_commit(diffs.get(each.oid, ())) for each in had]
        if failure:
            raise failure

    async def _files(self, path: str) -> tuple[FileDiff, ...]:
        diff = await self._text(path, "diff")
        if diff.strip() and not diff.startswith("diff --git "):
            raise nonsense("it is not a diff")
        return await asyncio.to_thread(parse_patch, diff)

    async def _text(self, path: str, form: str) -> str:
        accept = f"application/vnd.github.{form}"
        try:
            reply = await self._api.rest("GET", path, accept=accept, limit=MAX_DIFF_BYTES)
        except RefusedError as error:
            if error.kind in _TOO_LARGE:
                raise _NeverGivenError(str(error)) from None
            raise
        return reply.body.decode(errors="replace")


def _split_mails(mails: str, shas: Collection[str]) -> dict[str, tuple[FileDiff, ...]]:
    """Each commit's files, from what `git format-patch` prints. A message may quote another mail."""
    starts: dict[str, int] = {}
    for found in _MAIL_START.finditer(mails):
        if found[1] in shas:
            starts.setdefault(found[1], found.start())
    ends = [*starts.values(), len(mails)][1:]
    diffs = {}
    for (sha, start), end in zip(starts.items(), ends, strict=True):
        *message, diff = _DIFFSTAT.split(mails[start:end])
        if message:
            diffs[sha] = parse_patch(diff)
    return diffs
