"""A pull request's review threads, as GitHub's GraphQL gives them, and as comments on lines."""

from gembawalk.domain.base.dates import instant
from gembawalk.domain.work.evidence import ADDED, KEPT, REMOVED
from gembawalk.domain.work.items import LineComment
from gembawalk.trackers.github.records import CommentNode, Page, Shape, login


class Remark(CommentNode, frozen=True, kw_only=True):
    state: str


class _Opening(Shape, frozen=True):
    diff_hunk: str


class Thread(Shape, frozen=True):
    id: str
    path: str
    diff_side: str
    start_diff_side: str | None
    line: int | None
    start_line: int | None
    original_line: int | None
    original_start_line: int | None
    opening: Page[_Opening]
    comments: Page[Remark]

    def line_comments(self, remarks: tuple[Remark, ...]) -> list[LineComment]:
        """An outdated thread keeps the lines that it was made on. One on a whole file has line 0."""
        first, last = self.start_line, self.line
        if last is None:
            first, last = self.original_start_line, self.original_line or 0
        if first is None or self.start_diff_side != self.diff_side:
            first = last  # a range from a removed line to an added one has no one numbering
        quote = self._quote(last - first + 1)
        return [
            LineComment(
                self.path,
                first,
                remark.body,
                end_line=last if last > first else 0,
                removed=self.diff_side == "LEFT",
                quote=quote,
                author=login(remark.author),
                at=instant(remark.created_at),
            )
            for remark in remarks
            if remark.state != "PENDING"  # the reader's own draft
        ]

    def _quote(self, length: int) -> str:
        """GitHub cuts a comment's hunk off after the last line that it is about."""
        signs = (KEPT, REMOVED if self.diff_side == "LEFT" else ADDED)
        hunk = [line for each in self.opening.nodes for line in each.diff_hunk.split("\n")]
        lines = [line[1:].removesuffix("\r") for line in hunk if line[:1] in signs]
        return "\n".join(lines[-length:])
