"""What inference is told about commits and closings, and what it answers."""

from msgspec import Struct


class CommitSummary(Struct, frozen=True):
    """One change. Of a commit and its rebased or cherry-picked copies, inference expects one."""

    sha: str
    authored_at: float
    """The author's time, which a rebase leaves alone."""
    message: str
    paths: tuple[str, ...]
    """The paths that it changes, without bookkeeping. A commit with none is nobody's work."""
    owners: tuple[str, ...] = ()
    """The items that have this commit by a named, cited, branch or manual link."""


class Closing(Struct, frozen=True):
    """A commit that changes an item to closed in the tracker's own file."""

    item: str
    sha: str
    authored_at: float
    closed_at: float
    """The closing time that the file gave in this commit, or 0 if it gave none."""
    together: int = 1
    """How many items the commit closes, this one included."""


class InferredLink(Struct, frozen=True, order=True):
    item: str
    sha: str
    reason: str
    """Why the commit is likely the item's work, in words for the operator."""
