"""What a GitHub label says of an item's priority, status or type, and which label to write."""

import re
from collections.abc import Iterable, Sequence
from functools import cache

from gembawalk.config import settings
from gembawalk.domain.base import dates
from gembawalk.domain.work.items import PULL_REQUEST

USUAL_PRIORITY, USUAL_TYPE = 2, "task"

_URGENCY = {
    **dict.fromkeys(("critical", "urgent", "blocker", "highest"), 0),
    **dict.fromkeys(("high", "important", "major"), 1),
    **dict.fromkeys(("medium", "normal", "moderate", "important longterm"), 2),
    **dict.fromkeys(("low", "minor"), 3),
    **dict.fromkeys(("lowest", "trivial", "backlog"), 4),
}
# Where an item has several, the first in each of these tables wins.
_STATUSES = {
    "deferred": ("deferred", "postponed", "on hold"),
    "blocked": ("blocked",),
    "in_progress": ("in progress", "wip", "doing"),
}
_TYPES = {
    "epic": ("epic",),
    "bug": ("bug", "defect", "regression"),
    "feature": ("enhancement", "feature", "feature request"),
    "chore": ("chore", "maintenance", "cleanup"),
    USUAL_TYPE: (USUAL_TYPE,),
}
_DEFERRAL = re.compile(r"deferred (?:until (\d{4}-\d\d-\d\d)|with no date)\.?")
_RESERVED_TYPES = (PULL_REQUEST, "gate")


@cache
def _words(label: str) -> str:
    """`Priority: High`, `priority/high` and `🔥 priority-high` are all `priority high`."""
    return " ".join(re.findall(r"[^\W_]+", label.lower()))


def _lookup(table: dict[str, tuple[str, ...]], words: str) -> str | None:
    return next((meaning for meaning, names in table.items() if words in names), None)


def _day(label: str) -> float:
    found = _DEFERRAL.fullmatch(label.lower())
    try:
        return dates.midnight(found[1]) if found and found[1] else 0.0
    except (ValueError, OverflowError, OSError):
        return 0.0


def deferral_comment(day: str) -> str:
    """The date goes in a comment, since a label for each date would stay in the repository."""
    return f"Deferred until {day}." if day else "Deferred with no date."


def deferral_in(comments: Iterable[str]) -> float:
    """When a deferral ends, by the last of the comments that speaks of it."""
    said = [text.strip() for text in comments if _DEFERRAL.fullmatch(text.strip().lower())]
    return _day(said[-1]) if said else 0.0


class Labels:
    def __init__(self, team: settings.GitHub) -> None:
        self._team = team
        self._priorities = {name.lower(): n for name, n in team.priority_labels.items()}
        self._types = {name.lower(): kind for name, kind in team.type_labels.items()}

    def priority_of(self, label: str) -> int | None:
        if (own := self._priorities.get(label.lower())) is not None:
            return own
        words = _words(label)
        if found := re.match(r"(?:(?:priority|prio|pri) p?|p ?)([0-4])\b", words):
            return int(found[1])
        found = re.fullmatch(r"(?:priority|prio|pri|p) (.+)|(.+) priority|(critical|urgent)", words)
        if not found:
            return None
        level = found[1] or found[2] or found[3]
        return _URGENCY.get(level, _URGENCY.get(level.split()[0]))

    def status_of(self, label: str) -> str | None:
        words = re.sub(r"^(?:status|state|s) ", "", _words(label))
        return "deferred" if _day(label) else _lookup(_STATUSES, words)

    def type_of(self, label: str) -> str | None:
        if own := self._types.get(label.lower()):
            return own
        if named := re.fullmatch(r"(?:type|kind)\s*[:/](.+)", label.lower()):
            return _any_type(named[1])
        return _lookup(_TYPES, re.sub(r"^(?:type|kind|t|c) ", "", _words(label)))

    def priority(self, labels: Iterable[str]) -> int:
        levels = (self.priority_of(label) for label in labels)
        return min((level for level in levels if level is not None), default=USUAL_PRIORITY)

    def status(self, labels: Sequence[str]) -> tuple[str, float]:
        """An open item's status, and when its deferral ends."""
        said = {self.status_of(label) for label in labels}
        status = next((status for status in _STATUSES if status in said), "open")
        return status, max(map(_day, labels), default=0.0)

    def type(self, labels: Iterable[str], native: str) -> str:
        """GitHub's own issue type comes first, unless it only says `Task`."""
        if (own := self._types.get(native.lower()) or _any_type(native)) not in (None, USUAL_TYPE):
            return str(own)
        said = [kind for kind in map(self.type_of, labels) if kind and kind != USUAL_TYPE]
        return next((kind for kind in (*_TYPES, *said) if kind in said), USUAL_TYPE)

    # To write a meaning, take the team's label for it, else one that the repository already has.

    def for_priority(self, level: int, known: Iterable[str]) -> str:
        choices = (*self._team.priority_labels, *known, f"P{level}")
        return next((c for c in choices if self.priority_of(c) == level), f"priority: {level}")

    def for_status(self, status: str, known: Iterable[str]) -> list[str]:
        choices = (*known, *_STATUSES.get(status, ()))
        return [c for c in choices if self.status_of(c) == status and not _day(c)][:1]

    def for_type(self, kind: str, known: Iterable[str]) -> str:
        choices = (*self._team.type_labels, *known, *_TYPES.get(kind, ()))
        return next((c for c in choices if self.type_of(c) == kind), f"type: {kind}")


def _any_type(name: str) -> str | None:
    """A name that is known to be a type. The few that mean more to gembawalk are not taken."""
    kind = _lookup(_TYPES, _words(name)) or _words(name).replace(" ", "_")
    return kind if kind and kind not in _RESERVED_TYPES else None
