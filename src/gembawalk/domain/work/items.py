"""An item of work, whichever source it came from."""

from enum import StrEnum

from msgspec import Struct, structs

from gembawalk.domain.base.text import digest

BUILTIN, BEADS, GITHUB, GIT, WALK = "builtin", "beads", "github", "git", "walk"
PULL_REQUEST = "pull_request"
UNTRACKED_SOURCES = (GIT, WALK)
"""Sources whose items can be decided on, but have no tracker to write to."""

STATUSES = ("open", "in_progress", "blocked", "deferred", "closed", "cancelled")


class Stage(StrEnum):
    WAITING = "waiting"
    UNDERWAY = "underway"
    DONE = "done"


FROZEN = "frozen"
CATEGORY_STAGES = {"active": Stage.WAITING, FROZEN: Stage.WAITING, "done": Stage.DONE}


def stage_of(status: str, category: str = "") -> Stage:
    """A team's own status, such as `in_review`, is work underway unless its category says otherwise."""
    if category in CATEGORY_STAGES:
        return CATEGORY_STAGES[category]
    if status in ("closed", "cancelled", "canceled"):
        return Stage.DONE
    return Stage.WAITING if status in ("open", "blocked", "deferred", "pinned") else Stage.UNDERWAY


class Comment(Struct, frozen=True):
    author: str
    text: str
    at: float


class LineComment(Struct, frozen=True, omit_defaults=True):
    """A remark on a line of a change, or on the lines from `line` to `end_line`."""

    path: str
    line: int
    text: str
    end_line: int = 0
    removed: bool = False
    """The line is one that the change removes, and has its number from before the change."""
    quote: str = ""
    """The text of the lines, as they were when the remark was made."""
    author: str = ""
    at: float = 0.0

    @property
    def where(self) -> str:
        return f"{self.path}:{self.line}" + (f"-{self.end_line}" if self.end_line else "")


class Ref(Struct, frozen=True, array_like=True):
    """As much of another item as it takes to speak of it."""

    id: str
    title: str
    status: str
    priority: int
    type: str
    category: str = ""

    @property
    def live(self) -> bool:
        return stage_of(self.status, self.category) is not Stage.DONE

    @property
    def fingerprinted(self) -> tuple[object, ...]:
        """These are the fields that go into stored fingerprints, which must keep their values."""
        return self.id, self.title, self.status, self.priority, self.type

    def __str__(self) -> str:
        return f"{self.id} (P{self.priority}, {self.status}): {self.title}"


class Item(Struct, frozen=True, omit_defaults=True):
    id: str
    title: str
    source: str
    status: str = "open"
    type: str = "task"
    priority: int = 2
    labels: tuple[str, ...] = ()
    description: str = ""
    acceptance: str = ""
    notes: str = ""
    assignee: str = ""
    created_at: float = 0.0
    updated_at: float = 0.0
    closed_at: float = 0.0
    close_reason: str = ""
    defer_until: float = 0.0
    comments: tuple[Comment, ...] = ()
    parents: tuple[str, ...] = ()
    blockers: tuple[str, ...] = ()
    revisions: tuple[str, ...] = ()
    """Commits that are this item's evidence without naming it, such as a branch's."""
    review: str = ""
    """A pull request is `draft`, `waiting`, `changes_requested`, `approved` or `in_merge_queue`."""
    checks: str = ""
    """A pull request's checks: `pending`, `failing` or `passing`; empty when it has none."""
    url: str = ""
    line_comments: tuple[LineComment, ...] = ()
    """A pull request's inline review comments."""
    category: str = ""
    """What the tracker says that a team's own status means: a key of CATEGORY_STAGES, or empty."""
    own: bool = False
    """The operator's account opened this pull request."""
    own_reviews: tuple[str, ...] = ()
    """Those of the comments that are reviews from the operator's account, oldest first."""

    @property
    def head(self) -> str:
        """A pull request's last commit."""
        return self.revisions[0].rpartition(":")[2] if self.revisions else ""

    @property
    def stage(self) -> Stage:
        return stage_of(self.status, self.category)

    @property
    def live(self) -> bool:
        return self.stage is not Stage.DONE

    @property
    def tracked(self) -> bool:
        """Whether this is work in a tracker, as against a branch, a topic or a tracker's gate."""
        return self.source not in UNTRACKED_SOURCES and self.type != "gate"

    @property
    def closed_as(self) -> str:
        """The close reason, unless it is only what a tracker writes when none is given."""
        return (
            "" if self.close_reason.strip(" .").lower() in ("closed", "done") else self.close_reason
        )

    @property
    def live_in_tracker(self) -> bool:
        return self.live and self.tracked

    @property
    def finished(self) -> bool:
        """Whether this is work to accept: a closed item, a merged pull request or a commit."""
        if self.type == PULL_REQUEST:
            return self.status == "closed"
        return (self.tracked and not self.live) or (self.source == GIT and self.type == "commit")

    @property
    def ref(self) -> Ref:
        return Ref(self.id, self.title, self.status, self.priority, self.type, self.category)

    @property
    def prose(self) -> str:
        """All that the ticket says, without its comments."""
        return "\n".join(filter(None, (self.title, self.description, self.acceptance, self.notes)))

    @property
    def touched_at(self) -> float:
        return max(self.created_at, self.updated_at)


class Relations(Struct, frozen=True, omit_defaults=True):
    """What the rest of the backlog says about one item."""

    parents: tuple[Ref, ...] = ()
    children: tuple[Ref, ...] = ()
    blockers: tuple[Ref, ...] = ()
    """Its own blockers that are still live."""
    cleared: tuple[Ref, ...] = ()
    """Its own blockers that are done."""
    blocked_through: Ref | None = None
    """A blocked ancestor, whose wait it inherits."""
    blocks: tuple[Ref, ...] = ()
    in_cycle: bool = False
    auth_through: str = ""
    """The item, itself or an ancestor, that carries an auth label."""

    @property
    def blocked(self) -> bool:
        return bool(self.blockers or self.blocked_through)

    @property
    def open_children(self) -> tuple[Ref, ...]:
        return tuple(child for child in self.children if child.live)

    @property
    def children_done(self) -> bool:
        return bool(self.children) and not self.open_children


class Work(Struct, frozen=True):
    """An item in its place in the backlog."""

    item: Item
    relations: Relations = Relations()

    @property
    def version(self) -> str:
        """A fingerprint that changes when the item is worth another look, not on a bare touch."""
        untouched = structs.replace(self.item, updated_at=0.0, own=False, own_reviews=())
        return digest(untouched, self.relations.blocked, self.relations.children_done)
