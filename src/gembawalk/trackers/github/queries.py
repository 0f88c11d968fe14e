"""The GraphQL queries that gembawalk asks."""

from collections.abc import AsyncIterator
from typing import NamedTuple

from msgspec.structs import replace

from gembawalk.domain.base.dates import instant, iso
from gembawalk.trackers.github.api import Api, RefusedError
from gembawalk.trackers.github.cache import Cache
from gembawalk.trackers.github.discussions import COMMENT, REVIEW, SUBMITTED, Discussions
from gembawalk.trackers.github.paging import MORE, Answer, Pager, convert, listing
from gembawalk.trackers.github.records import (
    CommitNode,
    Count,
    Named,
    Page,
    PullCommit,
    PullHead,
    PullStatus,
    Record,
)

_LINK = "number repository { id }"
_RECENT_ON_ISSUES = {
    "issueType": "issueType { name }",
    "parent": f"parent {{ {_LINK} }}",
    "blockedBy": f"blockedBy(first: 50) {{ nodes {{ {_LINK} }} }}",
    "closedByPullRequestsReferences": f"""closedBy:
        closedByPullRequestsReferences(first: 50, includeClosedPrs: true) {{
            nodes {{ {_LINK} state headRefOid }} }}""",
}
_RECENT_FIELDS = {**_RECENT_ON_ISSUES, "isInMergeQueue": "isInMergeQueue"}
"""The fields that an older GitHub Enterprise Server may not have."""

_SHARED = f"""__typename {_LINK} title body url author {{ login }} createdAt updatedAt closedAt
    labels(first: 100) {{ nodes {{ name }} }} assignees(first: 100) {{ nodes {{ login }} }}
    comments(first: 50) {{ nodes {{ {COMMENT} }} {MORE} }}"""
_ISSUE = " ".join([_SHARED, "state stateReason", *_RECENT_ON_ISSUES.values()])
_PULL_STATUS = "number headRefOid reviewDecision isInMergeQueue statusCheckRollup { state }"
_PULL = f"""{_SHARED} {_PULL_STATUS} state isDraft viewerDidAuthor
    allReviews: reviews(first: 50, {SUBMITTED}) {{ nodes {{ {REVIEW} }} {MORE} }}
    threads: reviewThreads {{ totalCount }}
    reviews: latestOpinionatedReviews(first: 50) {{ nodes {{ state }} }}
    closes: closingIssuesReferences(first: 50) {{ nodes {{ {_LINK} }} }}"""

# Paging by age skips nothing when an item is edited meanwhile; paging by last update can.
_BY_AGE = "orderBy: {field: CREATED_AT, direction: ASC}"
_LATEST = "orderBy: {field: UPDATED_AT, direction: DESC}"


class RecordList(NamedTuple):
    pulls: bool
    open: bool


class Queries:
    def __init__(self, api: Api, cache: Cache) -> None:
        self._pager = Pager(api, cache, _RECENT_FIELDS)
        self._discussions = Discussions(self._pager)

    async def labels(self) -> tuple[str, ...]:
        pages = self._pager.pages(listing("labels", "name"), Page[Named])
        return tuple(sorted([label.name async for _, page in pages for label in page.nodes]))

    async def listed(self, which: RecordList, after: str | None) -> AsyncIterator[Page[Record]]:
        """Give open records oldest first, and closed ones latest first."""
        closed = "[CLOSED, MERGED]" if which.pulls else "CLOSED"
        arguments = f"states: OPEN, {_BY_AGE}" if which.open else f"states: {closed}, {_LATEST}"
        name, fields, size = ("pullRequests", _PULL, 50) if which.pulls else ("issues", _ISSUE, 100)
        query = listing(name, fields, arguments)
        async for _, page in self._pager.pages(
            query, Page[Record], size=size, in_part=True, after=after
        ):
            yield await self._completed(page, list(page.nodes))

    async def issues_since(self, since: float) -> tuple[Page[Record], int]:
        """Return the issues that have changed, and how many issues are open in all."""
        changed = listing("issues", _ISSUE, "filterBy: {since: $since}", _BY_AGE)
        query = f"issues(states: OPEN) {{ totalCount }} {changed}"
        found: Page[Record] = Page(())
        async for answer, page in self._pager.pages(
            query, Page[Record], in_part=True, since=iso(since)
        ):
            found, total = found.then(page), convert(answer.get("issues"), Count).total_count
        return await self._completed(found, list(found.nodes)), total

    async def pulls_since(self, since: float) -> Page[Record]:
        """Pull requests have no filter by time, so they are read until an older one comes."""
        query = listing("pullRequests", _PULL, _LATEST)
        found: Page[Record] = Page(())
        async for _, page in self._pager.pages(query, Page[Record], size=10, in_part=True):
            found = found.then(page)
            if not page.nodes or instant(page.nodes[-1].updated_at) < since:
                break
        changed = [pull for pull in found.nodes if instant(pull.updated_at) >= since]
        return await self._completed(found, changed)

    async def open_statuses(self) -> Page[PullStatus]:
        query = listing("pullRequests", _PULL_STATUS, "states: OPEN", _BY_AGE)
        found: Page[PullStatus] = Page(())
        async for _, page in self._pager.pages(query, Page[PullStatus], in_part=True):
            found = found.then(page)
        return found

    async def one(self, number: int) -> Record | None:
        """Return None for an item that was deleted or transferred, or never existed."""
        # The two kinds of `state` have different types, so one answer may not give both one name.
        pull = _PULL.replace(" state isDraft", " pullState: state isDraft")
        query = f"""item: issueOrPullRequest(number: $number) {{
            ... on Issue {{ {_ISSUE} }} ... on PullRequest {{ {pull} }} }}"""
        try:
            answer = await self._pager.ask(query, in_part=True, number=number)
        except RefusedError as error:
            if error.kind == "NOT_FOUND" and f"number of {number}" in str(error):
                return None
            raise
        node = convert(answer.get("item"), Answer)
        record = convert({"state": node.get("pullState"), **node}, Record)
        return (await self._discussions.completed([record]))[0]

    async def commits(self, number: int) -> tuple[PullHead, list[CommitNode]]:
        """Return a pull request's commits, oldest first. GitHub lists no more than 250."""
        fields = "oid messageHeadline committedDate author { name } parents { totalCount }"
        query = f"""item: pullRequest(number: $number) {{
            title author {{ login }} createdAt headRefOid allCommits: commits {{ totalCount }}
            {listing("commits", f"commit {{ {fields} }}")} }}"""
        commits: list[CommitNode] = []
        async for answer, page in self._pager.pages(query, Page[PullCommit], number=number):
            pull = convert(answer["item"], PullHead)
            commits += [node.commit for node in page.nodes]
        return pull, commits

    async def _completed(self, page: Page[Record], records: list[Record]) -> Page[Record]:
        return replace(page, nodes=tuple(await self._discussions.completed(records)))
