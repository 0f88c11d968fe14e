"""What has happened since the last walk, in figures and in words."""

from collections.abc import Iterator

from msgspec import Struct

from gembawalk.domain.base.dates import ago
from gembawalk.domain.base.markdown import plain
from gembawalk.domain.base.text import count, listing, sparkline
from gembawalk.domain.finished.feedback import Feedback
from gembawalk.domain.finished.queue import Group

CHART_DAYS = 14
MAX_ROWS = 8
_STATES = {
    "reopened": "not redone yet",
    "returned": "is back, and waits for you",
    "accepted": "accepted",
}


class Tally(Struct):
    """What one epic, or one author, accounts for."""

    name: str
    title: str = ""
    closed: int = 0
    filed: int = 0
    commits: int = 0


class Day(Struct, frozen=True):
    day: str
    closed: int
    filed: int


class Stuck(Struct, frozen=True):
    id: str
    title: str
    why: str


class NewItem(Struct, frozen=True):
    id: str
    title: str
    priority: int


class Briefing(Struct, frozen=True):
    since: float
    until: float
    first: bool
    """No walk has ended yet, so it looks back a week."""
    closed: int
    filed: int
    commits: int
    waiting: dict[Group, int]
    by_epic: list[Tally]
    by_author: list[Tally]
    days: list[Day]
    """The last two weeks, oldest first."""
    stuck: list[Stuck]
    sent_back: list[Feedback]
    new: list[NewItem]
    """What was filed and is still live, the most urgent first."""
    urgent: int
    """How many live items are P0 or P1, new or not."""

    @property
    def period(self) -> str:
        return (
            "In the last week"
            if self.first
            else f"Since the last walk, {ago(self.since, self.until)}"
        )

    def urgent_news(self, *, short: bool) -> str:
        """Name the new P0 and P1 work, if there is any, or only count it."""
        urgent = [each for each in self.new if each.priority < 2]
        levels = ", ".join(dict.fromkeys(f"P{each.priority}" for each in urgent))
        named = f"new {levels}: {listing([each.id for each in urgent], 2)}"
        return "" if not urgent else f"{len(urgent):,} new {levels}" if short else named

    @property
    def totals(self) -> str:
        return f"{self.closed:,} closed, {self.filed:,} filed, {count(self.commits, 'commit')}"


def in_words(tally: Tally) -> str:
    parts = [f"{tally.closed:,} closed"] if tally.closed else []
    parts += [f"{tally.filed:,} filed"] if tally.filed else []
    return ", ".join([*parts, *([count(tally.commits, "commit")] if tally.commits else [])])


def waiting_in_words(waiting: dict[Group, int]) -> str:
    return listing([group.heading(size) for group, size in waiting.items() if size])


def state_in_words(sent: Feedback) -> str:
    return _STATES[sent.state]


def sections(briefing: Briefing) -> Iterator[tuple[str, list[str]]]:
    """Each section that has something to say, with its lines."""
    waiting = waiting_in_words(briefing.waiting)
    found = {
        "Waiting for you": [waiting] if waiting else [],
        "By epic": [f"{e.name} {e.title}: {in_words(e)}".strip() for e in briefing.by_epic],
        "By author": [f"{each.name}: {in_words(each)}" for each in briefing.by_author],
        "New": [f"P{each.priority} {each.id} {each.title}" for each in briefing.new],
        "Stuck": [f"{each.id} {each.title}: {each.why}" for each in briefing.stuck],
        "Sent back": [f"{e.item} {e.title}: {state_in_words(e)}" for e in briefing.sent_back],
    }
    for title, lines in found.items():
        more = [f"and {len(lines) - MAX_ROWS:,} more"] if lines[MAX_ROWS:] else []
        yield from [(title, lines[:MAX_ROWS] + more)] if lines else ()


def chart(briefing: Briefing) -> dict[str, str]:
    """Two rows of bars, a bar for each day, on one scale."""
    most = max(max(day.closed, day.filed) for day in briefing.days)
    return {
        "closed": sparkline([day.closed for day in briefing.days], most),
        "filed": sparkline([day.filed for day in briefing.days], most),
    }


def markdown(briefing: Briefing) -> list[str]:
    lines = [
        "# Briefing",
        "",
        f"{briefing.period}: {briefing.totals}.",
        "",
        "The last two weeks:",
        "",
    ]
    lines += [f"    {name:<7}{bars}" for name, bars in chart(briefing).items()]
    for title, body in sections(briefing):
        lines += ["", f"## {title}", "", *(f"- {plain(line)}" for line in body)]
    return lines
