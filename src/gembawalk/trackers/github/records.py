"""Issues and pull requests as GitHub's GraphQL gives them, and as items."""

import re
from typing import Generic, TypeVar

from msgspec import Struct, field
from msgspec.structs import asdict, replace

from gembawalk.domain.base.dates import instant
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.evidence import Commit, FileDiff
from gembawalk.domain.work.items import GITHUB, PULL_REQUEST, Comment, Item, LineComment
from gembawalk.domain.work.pull_reviews import APPROVED, CHANGES_REQUESTED, DISMISSED, review_text
from gembawalk.trackers.github.labels import Labels, deferral_in

T = TypeVar("T")

MERGED, DUPLICATE = "merged", "duplicate"
"""The close reasons that GitHub itself keeps. Any other is a comment."""

PULLS_WITHHELD = "pulls-withheld"
"""The revision of an issue that pull requests may have closed, which GitHub would not name."""

_TEAM = ("OWNER", "MEMBER", "COLLABORATOR")
_STATUS_FIELDS = ("reviewDecision", "statusCheckRollup")
_CHECKS = {"SUCCESS": "passing", "FAILURE": "failing", "ERROR": "failing"}
_VERDICTS = {"APPROVED": APPROVED, "CHANGES_REQUESTED": CHANGES_REQUESTED, "DISMISSED": DISMISSED}


class Shape(Struct, frozen=True, rename="camel", omit_defaults=True):
    """A part of a GraphQL answer."""


class PageInfo(Shape, frozen=True):
    has_next_page: bool
    end_cursor: str | None


class Page(Shape, Generic[T], frozen=True):
    nodes: tuple[T, ...]
    page_info: PageInfo | None = None
    lost: str = ""
    """Why GitHub withheld some of the entries, if it did."""

    def then(self, page: "Page[T]") -> "Page[T]":
        return Page(self.nodes + page.nodes, lost=self.lost or page.lost)

    @property
    def cursor(self) -> str | None:
        """Where the next page starts, if there is one."""
        info = self.page_info
        return info.end_cursor if info and info.has_next_page else None


class Named(Shape, frozen=True):
    name: str


class _User(Shape, frozen=True):
    login: str


class _State(Shape, frozen=True):
    state: str


class _Repository(Shape, frozen=True):
    id: str


class CommentNode(Shape, frozen=True):
    author: _User | None
    body: str
    created_at: str
    author_association: str = ""
    viewer_did_author: bool = False


class ReviewNode(Shape, frozen=True):
    author: _User | None
    state: str
    body: str
    submitted_at: str | None
    viewer_did_author: bool

    @property
    def text(self) -> str:
        """This is empty for a review that only carries inline comments."""
        return review_text(_VERDICTS.get(self.state, ""), self.body)


class Count(Shape, frozen=True):
    total_count: int


class _GitAuthor(Shape, frozen=True):
    name: str | None


class CommitNode(Shape, frozen=True):
    oid: str
    message_headline: str
    committed_date: str
    author: _GitAuthor | None
    parents: Count

    @property
    def is_merge(self) -> bool:
        return self.parents.total_count > 1

    def to_commit(self, files: tuple[FileDiff, ...]) -> Commit:
        name = (self.author and self.author.name) or ""
        return Commit(self.oid, name, instant(self.committed_date), self.message_headline, files)


class PullCommit(Shape, frozen=True):
    commit: CommitNode


class PullHead(Shape, frozen=True):
    """As much of a pull request as it takes to show its diff as one commit."""

    title: str
    author: _User | None
    created_at: str
    head_ref_oid: str
    all_commits: Count


class _Link(Shape, frozen=True):
    number: int
    repository: _Repository
    state: str = ""
    head_ref_oid: str = ""


class PullStatus(Shape, frozen=True, kw_only=True):
    """What can change on a pull request while its `updatedAt` stands still."""

    number: int
    head_ref_oid: str = ""
    review_decision: str | None = None
    status_check_rollup: _State | None = None
    is_in_merge_queue: bool = False
    missing: dict[str, str] = {}
    """The cause for each field that GitHub withheld, by its name in the query."""


class Record(PullStatus, frozen=True, kw_only=True):
    kind: str = field(name="__typename")
    repository: _Repository
    title: str
    body: str
    url: str
    state: str
    author: _User | None
    created_at: str
    updated_at: str
    closed_at: str | None
    labels: Page[Named] | None
    assignees: Page[_User]
    comments: Page[CommentNode]
    state_reason: str | None = None
    issue_type: Named | None = None
    parent: _Link | None = None
    blocked_by: Page[_Link] | None = None
    closed_by: Page[_Link] | None = None
    closes: Page[_Link] | None = None
    is_draft: bool = False
    reviews: Page[_State] | None = None
    """Each reviewer's last verdict."""
    all_reviews: Page[ReviewNode] | None = None
    viewer_did_author: bool = False
    threads: Count | None = None
    line_comments: tuple[LineComment, ...] = ()
    """What the threads say. They are asked for apart, and only where there are any."""

    @property
    def is_pull(self) -> bool:
        return self.kind == "PullRequest"

    @property
    def is_open(self) -> bool:
        return self.state == "OPEN"

    def lacking(self, name: str, cause: GembaError) -> "Record":
        return replace(self, missing=self.missing | {name: str(cause)})

    def with_status(self, status: PullStatus) -> "Record":
        still = {name: why for name, why in self.missing.items() if name not in _STATUS_FIELDS}
        return replace(self, **asdict(status) | {"missing": still | status.missing})

    def local(self, links: Page[_Link] | None) -> list[_Link]:
        """Leave out links to other repositories, whose numbers would name the wrong items here."""
        return [link for link in _nodes(links) if link.repository == self.repository]


def _nodes(page: Page[T] | None) -> tuple[T, ...]:
    return page.nodes if page else ()


def login(user: _User | None) -> str:
    return user.login if user else "ghost"  # GitHub's name for a deleted account


def item_id(number: int) -> str:
    return f"gh-{number}"


def number_of(name: str) -> int:
    if not (found := re.fullmatch(r"gh-([1-9][0-9]{0,8})", name.lower())):
        raise GembaError(f"{name} is not a GitHub issue or pull request")
    return int(found[1])


def pulls_of(item: Item) -> list[tuple[int, str]]:
    """The number and head commit of each pull request that is evidence for `item`."""
    matches = (re.fullmatch(r"pr:([0-9]+):([0-9a-f]+)", each) for each in item.revisions)
    return [(int(found[1]), found[2]) for found in matches if found]


def to_item(record: Record, meaning: Labels) -> Item:
    # Sorted, because GitHub promises no order and a mere reordering must not count as a change.
    labels = tuple(sorted((label.name for label in _nodes(record.labels)), key=str.lower))
    assignees = sorted((user.login for user in record.assignees.nodes), key=str.lower)
    status, until = meaning.status(labels) if record.is_open else (_ending(record), 0.0)
    if status == "deferred" and not until:
        # Anyone can comment on a public repository, and must not be able to put work off that way.
        comments = record.comments.nodes
        until = deferral_in(
            c.body for c in comments if c.viewer_did_author or c.author_association in _TEAM
        )
    native = record.issue_type.name if record.issue_type else ""
    parents = record.local(Page((record.parent,))) if record.parent else []
    closers = [link for link in record.local(record.closed_by) if link.state != "CLOSED"]
    pulls: list[Record] | list[_Link] = [record] if record.is_pull else closers
    heads = sorted((pull.number, pull.head_ref_oid) for pull in pulls)
    revisions = [f"pr:{number}:{head}" for number, head in heads]
    revisions += [PULLS_WITHHELD] if "closedBy" in record.missing else []
    reason = MERGED if record.state == "MERGED" else ""
    rollup = record.status_check_rollup
    said = [Comment(login(c.author), c.body, instant(c.created_at)) for c in record.comments.nodes]
    # A review is listed by when it was begun, which may be long before it was submitted.
    reviews = sorted(
        (r for r in _nodes(record.all_reviews) if r.text), key=lambda r: instant(r.submitted_at)
    )
    said += [Comment(login(r.author), r.text, instant(r.submitted_at)) for r in reviews]
    return Item(
        item_id(record.number),
        record.title,
        GITHUB,
        status=status,
        type=PULL_REQUEST if record.is_pull else meaning.type(labels, native),
        priority=meaning.priority(labels),
        labels=labels,
        description=record.body,
        assignee=", ".join(assignees),
        created_at=instant(record.created_at),
        updated_at=instant(record.updated_at),
        closed_at=0.0 if record.is_open else instant(record.closed_at),
        close_reason=DUPLICATE if record.state_reason == "DUPLICATE" else reason,
        defer_until=until,
        comments=tuple(sorted(said, key=lambda comment: comment.at) if reviews else said),
        parents=tuple(item_id(link.number) for link in parents),
        blockers=tuple(sorted(item_id(link.number) for link in record.local(record.blocked_by))),
        revisions=tuple(revisions),
        review=_review(record) if record.is_pull else "",
        checks=_CHECKS.get(rollup.state, "pending") if rollup else "",
        url=record.url,
        line_comments=record.line_comments,
        own=record.viewer_did_author,
        own_reviews=tuple(review.text for review in reviews if review.viewer_did_author),
    )


def _ending(record: Record) -> str:
    dropped = record.state == "CLOSED" if record.is_pull else record.state_reason == "NOT_PLANNED"
    return "cancelled" if dropped else "closed"


def _review(record: Record) -> str:
    if record.is_draft:
        return "draft"
    if record.is_in_merge_queue:
        return "in_merge_queue"
    # There is a decision only where the branch requires reviews.
    given = {review.state for review in _nodes(record.reviews)}
    states = {record.review_decision} if record.review_decision else given
    return next((s.lower() for s in ("CHANGES_REQUESTED", "APPROVED") if s in states), "waiting")
