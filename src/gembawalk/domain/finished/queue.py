"""A piece of finished work, and whether it still waits for the operator."""

from collections import Counter
from enum import StrEnum

from msgspec import Struct

from gembawalk.domain.base.dates import CLOCK_SKEW
from gembawalk.domain.base.text import count
from gembawalk.domain.work.evidence import KeptLink
from gembawalk.domain.work.items import WALK, Item


class Group(StrEnum):
    LOOK = "look"
    NO_WORK = "no_work"
    ROUTINE = "routine"

    @property
    def entry_id(self) -> str:
        """The id of the one agenda entry that stands for the whole group."""
        return f"finished:{self}"

    def heading(self, size: int, *, short: bool = False) -> str:
        return {
            Group.LOOK: f"{size:,} to look at",
            Group.NO_WORK: f"{size:,} {'' if short else 'closed '}with no work found",
            Group.ROUTINE: count(size, "routine item"),
        }[self]


LISTED_GROUPS = {group.entry_id: group for group in (Group.NO_WORK, Group.ROUTINE)}
"""The groups that have one entry on the agenda, by its id."""
UNSORTED = Item(
    "finished:unsorted",
    "Finished work is not sorted yet",
    WALK,
    type="group",
    description="Run `gembawalk finished`, or open the walk, to sort it",
)
"""This stands on the agenda for more finished work than the agenda waits for."""


class Why(Struct, frozen=True):
    """One reason for the group that a piece of work is in."""

    rule: str
    text: str
    weight: int = 0
    label: str = ""
    """The reason in a few words, for the agenda."""


class Seen(Struct, frozen=True, omit_defaults=True):
    """What finished work consisted of when it was shown, so that a later change can be told."""

    closed_at: float = 0.0
    commits: tuple[str, ...] = ()
    changes: tuple[str, ...] = ()
    """A digest of each commit's change, and last of the whole. A rebase or a squash keeps them."""
    reopenings: int = 0
    """How often it has been seen to reopen. This tells apart two closings in one second."""
    set_aside: tuple[str, ...] = ()
    """Those of `commits` that were not shown as its work, and so are not accepted with it."""

    def covers(self, now: "Seen") -> bool:
        """Whether the work has neither been closed again nor gained a commit. No clock is asked."""
        # A tracker may give the same time in whole seconds in one place, and finer in another.
        precision = 0.001 if self.closed_at % 1 and now.closed_at % 1 else 1
        if abs(now.closed_at - self.closed_at) >= precision or now.reopenings > self.reopenings:
            return False
        return {*now.commits} <= {*self.commits} or self._covers_changes(now.changes)

    def _covers_changes(self, changes: tuple[str, ...]) -> bool:
        """Whether the new commits are only the old ones, rebased or squashed."""
        if not (self.changes and changes):
            return False
        *each, whole = self.changes
        squashed = changes[-1] == whole and len(changes) <= len(self.changes)
        return squashed or Counter(changes[:-1]) <= Counter(each) | Counter([whole])


NOT_CLOSED_YET = -1.0
"""The `closed_at` of what the operator has closed, until the tracker has given its own."""


class Finished(Struct, frozen=True, omit_defaults=True):
    """A closed item, a merged pull request, or a commit on the main line that has no item."""

    id: str
    title: str
    group: Group
    reasons: tuple[Why, ...]
    """Gravest first."""
    type: str
    at: float
    by: str
    version: str
    seen: Seen
    epic: str = ""
    epic_title: str = ""
    closed_as: str = ""
    """The start of the close reason, for work that has no commit to speak for it."""
    commits: int = 0
    files: int = 0
    added: int = 0
    removed: int = 0
    """Lines, leaving out generated files."""
    has_tests: bool = False
    has_code: bool = False
    unmerged: bool = False
    likely: tuple[KeptLink, ...] = ()
    shared: int = 0
    """How many of its commits count towards another item's size too, such as a child's."""

    @property
    def rank(self) -> tuple[int, int, float, str]:
        weight = self.reasons[0].weight if self.reasons else 0
        return list(Group).index(self.group), -weight, self.at, self.id

    @property
    def size(self) -> str:
        return (
            f"{count(self.files, 'file')} +{self.added:,} −{self.removed:,}" if self.files else ""
        )

    @property
    def tests(self) -> str:
        return "tests" if self.has_tests else "no tests" if self.has_code else ""

    @property
    def remark(self) -> str:
        return "unmerged" if self.unmerged else self.tests


class Verdict(Struct, frozen=True):
    """The operator's last word on finished work: they accepted it, or sent it back."""

    item: str
    decision: int
    at: float
    sent_back: bool
    seen: Seen | None
    """None where it was decided by a release that kept no such record, so that clocks must do."""
    written_at: float = 0.0
    """When such a decision, if it closed the item, reached the tracker."""

    def covers(self, now: Seen, last_commit_at: float = 0.0) -> bool:
        """Whether the work is still what this was said of."""
        if self.seen:
            return self.seen.covers(now)
        closed_by = self.written_at + CLOCK_SKEW if self.written_at else self.at // 1
        return now.closed_at < closed_by and last_commit_at < self.at // 1
