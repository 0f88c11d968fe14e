"""Fetch the comments, reviews and review threads that did not come with a list of records."""

from functools import partial
from typing import Any, TypeVar

from msgspec.structs import replace

from gembawalk.domain.work.items import LineComment
from gembawalk.trackers.github.api import RefusedError
from gembawalk.trackers.github.paging import MORE, Pager, convert, listing
from gembawalk.trackers.github.records import CommentNode, Page, Record, ReviewNode
from gembawalk.trackers.github.threads import Remark, Thread

T = TypeVar("T")

MAX_THREADS_AT_ONCE = 100

COMMENT = "author { login } body createdAt authorAssociation viewerDidAuthor"
REVIEW = "author { login } state body submittedAt viewerDidAuthor"
SUBMITTED = "states: [APPROVED, CHANGES_REQUESTED, COMMENTED, DISMISSED]"
_REMARK = "author { login } body createdAt state"
_THREAD = f"""id path diffSide startDiffSide line startLine originalLine originalStartLine
    opening: comments(first: 1) {{ nodes {{ diffHunk }} }}
    comments(first: 20) {{ nodes {{ {_REMARK} }} {MORE} }}"""

_MORE_COMMENTS = f"""item: issueOrPullRequest(number: $number) {{
    ... on Issue {{ {listing("comments", COMMENT)} }}
    ... on PullRequest {{ {listing("comments", COMMENT)} }} }}"""
_MORE_REVIEWS = f"item: pullRequest(number: $number) {{ {listing('reviews', REVIEW, SUBMITTED)} }}"
_MORE_THREADS = f"item: pullRequest(number: $number) {{ {listing('reviewThreads', _THREAD)} }}"
_MORE_REMARKS = f"""item: node(id: $id) {{
    ... on PullRequestReviewThread {{ {listing("comments", _REMARK)} }} }}"""


class Discussions:
    def __init__(self, pager: Pager) -> None:
        self._pager = pager

    async def completed(self, records: list[Record]) -> list[Record]:
        """A record whose discussion GitHub refuses is kept, and says what it lacks."""
        done = {each.number: await self._with_all_comments(each) for each in records}
        left = {n: r.threads.total_count for n, r in done.items() if r.threads}
        while left := {number: threads for number, threads in left.items() if threads}:
            try:
                attempt = partial(self._next_threads, left)
                found = await self._pager.shrinking("threads", MAX_THREADS_AT_ONCE, attempt)
            except RefusedError as error:
                done |= {number: done[number].lacking("threads", error) for number in left}
                break
            for number, comments in found.items():
                done[number] = replace(done[number], line_comments=comments)
                del left[number]
        return list(done.values())

    async def _with_all_comments(self, record: Record) -> Record:
        number, reviews = record.number, record.all_reviews
        try:
            comments = await self._whole(
                record.comments, Page[CommentNode], _MORE_COMMENTS, number=number
            )
            if reviews:
                reviews = await self._whole(reviews, Page[ReviewNode], _MORE_REVIEWS, number=number)
        except RefusedError as error:
            return record.lacking("comments", error)
        return replace(record, comments=comments, all_reviews=reviews)

    async def _next_threads(
        self, counts: dict[int, int], most: int
    ) -> dict[int, tuple[LineComment, ...]]:
        """Ask for the threads of as many of these pull requests as have `most` between them."""
        sizes: dict[int, int] = {}
        for number, count in counts.items():
            if sizes and sum(sizes.values()) + count > most:
                break
            sizes[number] = min(count, most)
        selections = (
            f"""pull{number}: pullRequest(number: {number}) {{
                page: reviewThreads(first: {size}) {{ nodes {{ {_THREAD} }} {MORE} }} }}"""
            for number, size in sizes.items()
        )
        answer, found = await self._pager.ask(" ".join(selections)), {}
        for number in sizes:
            first = convert(answer.get(f"pull{number}"), dict[str, Page[Thread]])["page"]
            threads = await self._whole(first, Page[Thread], _MORE_THREADS, number=number)
            found[number] = tuple([c for each in threads.nodes for c in await self._said_in(each)])
        return found

    async def _said_in(self, thread: Thread) -> list[LineComment]:
        remarks = await self._whole(thread.comments, Page[Remark], _MORE_REMARKS, id=thread.id)
        return thread.line_comments(remarks.nodes)

    async def _whole(
        self, first: Page[T], shape: type[Page[T]], query: str, **owner: Any
    ) -> Page[T]:
        """Return all of the list that `first` starts, and that `query` gives more of."""
        nodes = [*first.nodes]
        if first.cursor:
            async for _, page in self._pager.pages(query, shape, after=first.cursor, **owner):
                nodes += page.nodes
        return Page(tuple(nodes))
