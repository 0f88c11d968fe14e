"""A piece of finished work, and whether it still waits for the operator."""

from collections.abc import Collection
from enum import StrEnum

from msgspec import Struct

from gembawalk.domain.base.dates import CLOCK_SKEW
from gembawalk.domain.base.text import count
from gembawalk.domain.work.evidence import KeptLink


class Group(StrEnum):
    LOOK = "look"
    NO_WORK = "no_work"
    ROUTINE = "routine"

    @property
    def entry_id(self) -> str:
        """The id of the one agenda entry that stands for the whole group."""
        return f"finished:{self}"

    def heading(self, size: int) -> str:
        return {
            Group.LOOK: f"{size:,} to look at",
            Group.NO_WORK: f"{size:,} closed with no work found",
            Group.ROUTINE: count(size, "routine item"),
        }[self]


LISTED_GROUPS = {group.entry_id: group for group in (Group.NO_WORK, Group.ROUTINE)}
"""The groups that have one entry on the agenda, by its id."""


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
    likely: tuple[KeptLink, ...] = ()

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


class Verdict(Struct, frozen=True):
    """The operator's last word on finished work: they accepted it, or sent it back."""

    item: str
    decision: int
    at: float
    sent_back: bool
    seen: Seen | None
    """None where it was decided before it closed, or by a release that kept no such record."""
    written_at: float = 0.0
    """When a decision that itself closed the item reached the tracker."""

    def covers_closing(self, closed_at: float) -> bool:
        """Whether the item has not been closed again since."""
        if self.seen:
            # Trackers round their times, so a second's difference counts only across the decision.
            across = self.seen.closed_at <= self.at < closed_at
            return abs(closed_at - self.seen.closed_at) < 1 and not across
        return closed_at <= (self.written_at + CLOCK_SKEW if self.written_at else self.at)

    def covers_commits(self, commits: Collection[str], last_commit_at: float) -> bool:
        """Whether the item has no commit that it did not have then."""
        if self.seen:
            return set(commits) <= set(self.seen.commits)
        return last_commit_at <= self.at

    def covers_changes(self, now: Seen) -> bool:
        """Whether its new commits are only the old ones, rebased or squashed."""
        if not (self.seen and self.seen.changes and now.changes):
            return False
        then = self.seen.changes
        return now.changes[-1] == then[-1] or {*now.changes[:-1]} <= {*then}
