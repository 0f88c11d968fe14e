"""The GraphQL queries that gembawalk asks, followed through their pages."""

import re
from collections.abc import AsyncIterator, Callable
from typing import Any, TypeVar

import msgspec
from msgspec.structs import replace

from gembawalk.domain.base.dates import instant, iso
from gembawalk.domain.work.items import LineComment
from gembawalk.trackers.github.api import Api, RefusedError, nonsense
from gembawalk.trackers.github.records import (
    CommentNode,
    CommitNode,
    Named,
    Page,
    PullCommit,
    PullHead,
    PullStatus,
    Record,
    ReviewNode,
)
from gembawalk.trackers.github.threads import Remark, Thread

T = TypeVar("T")

MAX_THREADS_AT_ONCE = 100

_MORE = "pageInfo { hasNextPage endCursor }"
_LINK = "number repository { id }"
_COMMENTS = f"nodes {{ author {{ login }} body createdAt }} {_MORE}"
_SHARED = f"""__typename {_LINK} title body url author {{ login }} createdAt updatedAt closedAt
    labels(first: 100) {{ nodes {{ name }} }} assignees(first: 100) {{ nodes {{ login }} }}
    comments(first: 50) {{ {_COMMENTS} }}"""
_PULL_STATUS = "number headRefOid reviewDecision statusCheckRollup { state }"
_SUBMITTED = "states: [APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED]"
_REVIEW = "author { login } state body submittedAt viewerDidAuthor"
_REMARK = "author { login } body createdAt state"
_THREAD = f"""id path diffSide startDiffSide line startLine originalLine originalStartLine
    opening: comments(first: 1) {{ nodes {{ diffHunk }} }}
    comments(first: 20) {{ nodes {{ {_REMARK} }} {_MORE} }}"""
_PULL = f"""{_SHARED} {_PULL_STATUS} state isDraft viewerDidAuthor
    allReviews: reviews(first: 50, {_SUBMITTED}) {{ nodes {{ {_REVIEW} }} {_MORE} }}
    threads: reviewThreads {{ totalCount }}
    reviews: latestOpinionatedReviews(first: 50) {{ nodes {{ state }} }}
    closes: closingIssuesReferences(first: 50) {{ nodes {{ {_LINK} }} }}"""
_RECENT_FIELDS = {
    "issueType": "issueType { name }",
    "parent": f"parent {{ {_LINK} }}",
    "blockedBy": f"blockedBy(first: 50) {{ nodes {{ {_LINK} }} }}",
    "closedByPullRequestsReferences": f"""closedBy:
        closedByPullRequestsReferences(first: 50, includeClosedPrs: true) {{
            nodes {{ {_LINK} state headRefOid }} }}""",
}
"""An issue's fields that an older GitHub Enterprise Server may not have."""

# Paging by age skips nothing when an item is edited meanwhile; paging by last update can.
_BY_AGE = "orderBy: {field: CREATED_AT, direction: ASC}"
_LATEST = "orderBy: {field: UPDATED_AT, direction: DESC}"
_ISSUE_FIELDS = "ISSUE_FIELDS"
_TYPES = {"after": "String", "since": "DateTime", "number": "Int!", "id": "ID!"}


def _convert(value: object, shape: type[T]) -> T:
    try:
        return msgspec.convert(value, shape)
    except msgspec.ValidationError as error:
        raise nonsense(error) from None


def _listing(connection: str, arguments: str, fields: str) -> str:
    return f"page: {connection}({arguments}, after: $after) {{ nodes {{ {fields} }} {_MORE} }}"


class Queries:
    def __init__(self, api: Api) -> None:
        self._api, self._recent = api, dict(_RECENT_FIELDS)

    async def labels(self) -> tuple[str, ...]:
        query = _listing("labels", "first: 100", "name")
        return tuple(sorted([label.name async for label in self._nodes(query, Page[Named])]))

    async def open_issues(self) -> list[Record]:
        query = _listing("issues", f"first: 100, states: OPEN, {_BY_AGE}", _ISSUE_FIELDS)
        return await self._records(query)

    async def open_pulls(self) -> list[Record]:
        query = _listing("pullRequests", f"first: 50, states: OPEN, {_BY_AGE}", _PULL)
        return await self._records(query)

    async def closed_issues(self, most: int) -> list[Record]:
        query = _listing("issues", f"first: 100, states: CLOSED, {_LATEST}", _ISSUE_FIELDS)
        return await self._records(query, most=most)

    async def closed_pulls(self, most: int) -> list[Record]:
        query = _listing("pullRequests", f"first: 50, states: [CLOSED, MERGED], {_LATEST}", _PULL)
        return await self._records(query, most=most)

    async def issues_since(self, since: float) -> list[Record]:
        arguments = f"first: 100, filterBy: {{since: $since}}, {_BY_AGE}"
        return await self._records(_listing("issues", arguments, _ISSUE_FIELDS), since=iso(since))

    async def pulls_since(self, since: float) -> list[Record]:
        """Pull requests have no filter by time, so they are read until an older one comes."""
        query = _listing("pullRequests", f"first: 10, {_LATEST}", _PULL)
        return await self._records(query, stop=lambda pull: instant(pull.updated_at) < since)

    async def open_status(self) -> tuple[int, list[PullStatus]]:
        """Return how many issues are open, and the status of each open pull request."""
        pulls = _listing("pullRequests", f"first: 100, states: OPEN, {_BY_AGE}", _PULL_STATUS)
        query = f"issues(states: OPEN) {{ totalCount }} {pulls}"
        statuses: list[PullStatus] = []
        async for answer, page in self._pages(query, Page[PullStatus]):
            total = _convert(answer.get("issues"), dict[str, int]).get("totalCount")
            statuses += page.nodes
        return _convert(total, int), statuses

    async def one(self, number: int) -> Record | None:
        """Return None for an item that was deleted or transferred, or never existed."""
        # The two kinds of `state` have different types, so one answer may not give both one name.
        pull = _PULL.replace(" state isDraft", " pullState: state isDraft")
        query = f"""item: issueOrPullRequest(number: $number) {{
            ... on Issue {{ {_ISSUE_FIELDS} }} ... on PullRequest {{ {pull} }} }}"""
        try:
            answer = await self._ask(query, number=number)
        except RefusedError as error:
            if error.kind == "NOT_FOUND" and f"number of {number}" in str(error):
                return None
            raise
        node = _convert(answer.get("item"), dict[str, Any])
        record = _convert({"state": node.get("pullState"), **node}, Record)
        return (await self._completed([record]))[0]

    async def commits(self, number: int) -> tuple[PullHead, list[CommitNode]]:
        """Return a pull request's commits, oldest first. GitHub lists no more than 250."""
        fields = "oid messageHeadline committedDate author { name } parents { totalCount }"
        query = f"""item: pullRequest(number: $number) {{
            title author {{ login }} createdAt headRefOid allCommits: commits {{ totalCount }}
            {_listing("commits", "first: 100", f"commit {{ {fields} }}")} }}"""
        commits: list[CommitNode] = []
        async for answer, page in self._pages(query, Page[PullCommit], number=number):
            pull = _convert(answer["item"], PullHead)
            commits += [node.commit for node in page.nodes]
        return pull, commits

    async def _records(
        self,
        query: str,
        most: int | None = None,
        stop: Callable[[Record], bool] | None = None,
        **variables: object,
    ) -> list[Record]:
        records: list[Record] = []
        async for record in self._nodes(query, Page[Record], **variables):
            if stop and stop(record):
                break
            records.append(record)
            if len(records) == most:
                break
        return await self._completed(records)

    async def _completed(self, records: list[Record]) -> list[Record]:
        remarks = await self._line_comments(records)
        return [
            replace(await self._with_all_comments(each), line_comments=remarks.get(each.number, ()))
            for each in records
        ]

    async def _line_comments(self, records: list[Record]) -> dict[int, tuple[LineComment, ...]]:
        """Ask for the threads of several pull requests at once, and for no more than they have."""
        batches: list[dict[int, int]] = []
        for record in records:
            if size := min(
                record.threads.total_count if record.threads else 0, MAX_THREADS_AT_ONCE
            ):
                if not batches or sum(batches[-1].values()) + size > MAX_THREADS_AT_ONCE:
                    batches.append({})
                batches[-1][record.number] = size
        found = {}
        for batch in batches:
            answer = await self._ask(
                " ".join(
                    f"""pull{number}: pullRequest(number: {number}) {{
                    page: reviewThreads(first: {size}) {{ nodes {{ {_THREAD} }} {_MORE} }} }}"""
                    for number, size in batch.items()
                )
            )
            for number in batch:
                page = _convert(answer.get(f"pull{number}"), dict[str, Page[Thread]])["page"]
                threads = await self._rest(
                    page, Page[Thread], number, "reviewThreads", "first: 100", _THREAD
                )
                found[number] = tuple(
                    [c for thread in threads for c in await self._said_in(thread)]
                )
        return found

    async def _said_in(self, thread: Thread) -> list[LineComment]:
        remarks = [*thread.comments.nodes]
        if after := thread.comments.cursor:
            listing = _listing("comments", "first: 100", _REMARK)
            query = f"item: node(id: $id) {{ ... on PullRequestReviewThread {{ {listing} }} }}"
            remarks += [
                each async for each in self._nodes(query, Page[Remark], id=thread.id, after=after)
            ]
        return thread.line_comments(remarks)

    async def _rest(
        self,
        page: Page[T],
        shape: type[Page[T]],
        number: int,
        connection: str,
        arguments: str,
        fields: str,
    ) -> tuple[T, ...]:
        """Return all of a pull request's list, of which `page` is the start."""
        if not page.cursor:
            return page.nodes
        query = (
            f"item: pullRequest(number: $number) {{ {_listing(connection, arguments, fields)} }}"
        )
        rest = self._nodes(query, shape, number=number, after=page.cursor)
        return (*page.nodes, *[node async for node in rest])

    async def _with_all_comments(self, record: Record) -> Record:
        """Add the comments and reviews that did not fit on its first page."""
        if record.all_reviews:
            reviews = await self._rest(
                record.all_reviews,
                Page[ReviewNode],
                record.number,
                "reviews",
                f"first: 100, {_SUBMITTED}",
                _REVIEW,
            )
            record = replace(record, all_reviews=Page(reviews))
        nodes = [*record.comments.nodes]
        if after := record.comments.cursor:
            comments = f"page: comments(first: 100, after: $after) {{ {_COMMENTS} }}"
            query = f"""item: issueOrPullRequest(number: $number) {{
                ... on Issue {{ {comments} }} ... on PullRequest {{ {comments} }} }}"""
            rest = self._nodes(query, Page[CommentNode], number=record.number, after=after)
            nodes += [node async for node in rest]
        return replace(record, comments=Page(tuple(nodes)))

    async def _nodes(
        self, query: str, shape: type[Page[T]], **variables: object
    ) -> AsyncIterator[T]:
        async for _, page in self._pages(query, shape, **variables):
            for node in page.nodes:
                yield node

    async def _pages(
        self, query: str, shape: type[Page[T]], **variables: object
    ) -> AsyncIterator[tuple[dict[str, Any], Page[T]]]:
        variables.setdefault("after", None)
        followed = set()
        while True:
            answer = await self._ask(query, **variables)
            page = _convert(_convert(answer.get("item", answer), dict[str, Any]).get("page"), shape)
            info = page.page_info
            if not info or (info.has_next_page and (not page.cursor or page.cursor in followed)):
                raise nonsense("its pages do not follow one another")
            yield answer, page
            if not page.cursor:
                return
            followed.add(page.cursor)
            variables["after"] = page.cursor

    async def _ask(self, selection: str, **variables: object) -> dict[str, Any]:
        declared = "".join(f", ${name}: {_TYPES[name]}" for name in variables)
        while True:
            asked = dict(self._recent)
            issue = " ".join([_SHARED, "state stateReason", *asked.values()])
            # What is asked for by its id lies beside the repository, and all else inside it.
            inside, beside = ("id", selection) if "id" in variables else (selection, "")
            query = f"""query($owner: String!, $name: String!{declared}) {{ {beside}
                repository(owner: $owner, name: $name) {{
                    {inside.replace(_ISSUE_FIELDS, issue)} }} }}"""
            try:
                return await self._api.graphql(" ".join(query.split()), variables)
            except RefusedError as error:
                absent = re.search(r"Field '(\w+)' doesn't exist on type 'Issue'", str(error))
                if not absent or absent[1] not in asked:
                    raise
                self._recent.pop(absent[1], None)
