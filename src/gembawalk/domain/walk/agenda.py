"""Why something is on the agenda, and how its places are shared out."""

import math
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import islice
from typing import NamedTuple

from msgspec import Struct

from gembawalk.domain.base.dates import DAY, ago, day, span
from gembawalk.domain.base.text import capital, count
from gembawalk.domain.finished.queue import UNSORTED, Finished, Group
from gembawalk.domain.signals.backlog import STALE_AFTER
from gembawalk.domain.walk.branches import STALE_BRANCH_AFTER
from gembawalk.domain.walk.proposals import worth_a_look_from
from gembawalk.domain.work.items import FROZEN, GIT, PULL_REQUEST, Stage, Work

FIRST_LOOK_BACK = 7 * DAY
"""How far back "since the last walk" reaches when there has been none."""
USEFUL_LENGTH = 10
"""A shorter agenda is topped up to this with the work that is next in line."""
NO_LONGER_WAITS = "No longer waits"
"""The reason of an entry that stays only because the cursor is on it, or it was decided."""
NEEDS_NO_LOOK = "Needs no look now"
"""The reason of finished work that still waits, once what asked for a look is gone."""
SAVED_PLACES = 10
SMALL_PROJECT = 25
"""Until a project has had more items than this, work with nothing to decide gets entries too."""


class Section(IntEnum):
    HELD = 1
    QUESTIONS = 2
    FINISHED = 3
    BACKLOG = 4
    SAVED = 5


class Reason(IntEnum):
    """Within a section, the most urgent first. Walks store these numbers."""

    VIOLATION = 1
    BYPASS = 2
    ESCALATION = 3
    UNAPPLIED = 4
    DUE = 5
    URGENT = 6
    BLOCKING = 7
    STALE = 8
    EPIC_DONE = 9
    PULL_REQUEST = 10
    NEW = 11
    CLOSED = 12
    BRANCH = 13
    UNCOMMITTED = 14
    COMMIT = 15
    TOPIC = 16
    NEXT = 17
    LOOK = 18
    NO_WORK = 19
    ROUTINE = 20
    PROPOSAL = 21
    SAVED = 22
    REST = 23
    """Earlier walks had one entry for all the work that merely waited. It is dropped as they are read."""
    UNSORTED = 24

    @property
    def section(self) -> Section:
        return _SECTIONS.get(self, Section.BACKLOG)

    @property
    def place(self) -> tuple[int, float]:
        return self.section, Reason.EPIC_DONE + 0.5 if self is Reason.PROPOSAL else self


FINISHED_REASONS = (Reason.LOOK, Reason.NO_WORK, Reason.ROUTINE)
_SECTIONS = {
    **dict.fromkeys((Reason.VIOLATION, Reason.BYPASS, Reason.UNAPPLIED), Section.HELD),
    Reason.ESCALATION: Section.QUESTIONS,
    Reason.SAVED: Section.SAVED,
    **dict.fromkeys((*FINISHED_REASONS, Reason.UNSORTED), Section.FINISHED),
    # Only the walks of earlier releases have these two.
    **dict.fromkeys((Reason.CLOSED, Reason.COMMIT), Section.FINISHED),
}

_ORDER: dict[int, float] = {reason: reason.place[1] for reason in Reason}
ALWAYS_SHOWN = (Reason.VIOLATION, Reason.BYPASS, Reason.ESCALATION, Reason.TOPIC)
_MERELY_WAITING = (Reason.URGENT, Reason.BLOCKING, Reason.EPIC_DONE, Reason.NEW)
"""With no proposal, these reasons leave nothing to decide."""


class Rank(NamedTuple):
    """The order of the claims that have the same reason. Lower comes first."""

    group: int = 0
    priority: int = 0
    not_started: bool = False
    blocked: bool = False
    not_a_bug: bool = False
    has_open_children: bool = False
    minus_blocks: int = 0
    time: float = 0.0


class Claim(NamedTuple):
    """One reason for one item to be on the agenda."""

    item: str
    reason: int
    rank: Rank = Rank()
    starts: float = 0.0
    """When the reason begins to hold."""
    news: float = math.inf
    """For news, when it happened. A walk that began later takes it off the next agenda."""


class Entry(Struct, frozen=True):
    id: str
    title: str
    kind: Reason
    reason: str
    since: float = 0.0
    """When it came back to a walk that had already decided it."""
    short_reason: str = ""
    """The reason with no "Open" before it. If it is empty, `reason` serves."""
    reason_without_priority: str | None = None
    """The reason for a view that shows the priority anyway. If it is None, `reason` serves."""
    saved: str = ""
    """The saved query in whose section it is."""


def claims(work: Work) -> Iterator[Claim]:
    """Every reason that the item has, or will have if nothing changes."""
    item, relations = work.item, work.relations
    rank = Rank(
        priority=item.priority,
        not_started=item.stage is not Stage.UNDERWAY,
        blocked=relations.blocked,
        not_a_bug=item.type != "bug",
        has_open_children=bool(relations.open_children),
        minus_blocks=-min(9, len(relations.blocks)),
        time=item.created_at,
    )

    def claim(reason: Reason, starts: float = 0.0, news: float = math.inf) -> Claim:
        return Claim(item.id, reason, rank, max(starts, item.defer_until), news)

    if item.source == GIT:
        if item.type == "branch":
            yield claim(Reason.BRANCH, starts=item.updated_at + STALE_BRANCH_AFTER)
        elif item.type == "changes":
            yield claim(Reason.UNCOMMITTED)
        return
    if not item.live:
        return
    if item.defer_until:
        yield claim(Reason.DUE)
    elif item.status in ("deferred", "pinned") or item.category == FROZEN:
        return
    if item.type == "gate" or "human" in map(str.lower, item.labels):
        yield claim(Reason.ESCALATION)
    if item.priority <= 1:
        yield claim(Reason.URGENT)
    if relations.blocks and not relations.blocked:
        yield claim(Reason.BLOCKING)._replace(rank=rank._replace(group=-len(relations.blocks)))
    if item.stage is Stage.UNDERWAY and item.touched_at and not relations.open_children:
        yield claim(Reason.STALE, starts=item.touched_at + STALE_AFTER)
    if item.type == "epic" and relations.children_done:
        yield claim(Reason.EPIC_DONE)
    if item.review == "waiting" or (item.checks == "failing" and item.review != "draft"):
        yield claim(Reason.PULL_REQUEST)
    yield claim(Reason.NEW, news=item.created_at)
    if item.type != PULL_REQUEST:
        yield claim(Reason.NEXT)
        if (starts := min(worth_a_look_from(work), default=None)) is not None:
            # Those that only time brings are many, and must not crowd out the others.
            yield claim(Reason.PROPOSAL, starts)._replace(rank=rank._replace(group=int(starts > 0)))


def choose_entries(
    all_claims: Iterable[Claim],
    size: int | None,
    proposed: Collection[str] = (),
    news: Collection[str] = (),
    *,
    only_to_decide: bool = False,
) -> dict[str, list[Reason]]:
    """Return the chosen items in agenda order, each with its reasons.

    Those with something to decide come first: the `proposed`, the `news`, P0 bugs, and whatever
    is not merely waiting. The others fill the places that are left, unless `only_to_decide`.
    """
    queues: dict[int, list[str]] = defaultdict(list)
    reasons: dict[str, list[Reason]] = defaultdict(list)
    place: dict[str, tuple[object, ...]] = {}
    pressing = {*proposed, *news}
    for claim in sorted(all_claims, key=lambda c: (_ORDER[c.reason], c.rank, c.item)):
        item, reason = claim.item, Reason(claim.reason)
        queues[reason].append(item)
        place.setdefault(item, (_ORDER[reason], claim.rank))
        if reason is not Reason.NEXT and reason not in reasons[item]:
            reasons[item].append(reason)
            is_p0_bug = reason is Reason.URGENT and not (
                claim.rank.priority or claim.rank.not_a_bug
            )
            if is_p0_bug or reason not in _MERELY_WAITING:
                pressing.add(item)
    next_in_line = queues.pop(Reason.NEXT, [])
    limit = len(reasons) + USEFUL_LENGTH if size is None else size

    chosen = {item for reason in ALWAYS_SHOWN for item in queues.pop(reason, ())}
    _take_turns({r: filter(pressing.__contains__, q) for r, q in queues.items()}, chosen, limit)
    if not only_to_decide:
        _take_turns(queues, chosen, limit)
        _take_turns({Reason.NEXT: next_in_line}, chosen, min(limit, USEFUL_LENGTH))
    ordered = sorted(chosen, key=lambda item: (place[item], item))
    return {item: reasons.get(item) or [Reason.NEXT] for item in ordered}


def _take_turns(queues: Mapping[int, Iterable[str]], chosen: set[str], limit: int) -> None:
    """Reasons take turns, so that none crowds out the rest. Urgent work gets two places a turn."""
    turns = {r: (item for item in queue if item not in chosen) for r, queue in queues.items()}
    while turns and len(chosen) < limit:
        for reason, queue in list(turns.items()):
            places = min(2 if reason == Reason.URGENT else 1, limit - len(chosen))
            if taken := list(islice(queue, places)):
                chosen.update(taken)
            else:
                del turns[reason]


def explain(work: Work, reasons: Sequence[Reason], now: float, given: Mapping[int, str]) -> Entry:
    """The agenda's line for an item. `given` words the reasons that are not the tracker's."""
    item, kind = work.item, reasons[0]
    worded = {reason: given.get(reason) or _wording(work, reason, now) for reason in reasons}
    worded[kind] = capital(worded[kind])
    parts = [(reason, text) for reason, text in worded.items() if text][:3]
    texts, short, without_priority = [text for _, text in parts], "", None
    if kind is Reason.URGENT and not work.relations.blocked:
        short = ", ".join([f"P{item.priority} {item.type}", *texts[1:]])
    if kind > Reason.ESCALATION and item.source != GIT:
        with_priority = (Reason.URGENT, Reason.NEXT)
        without_priority = ", ".join(text for reason, text in parts if reason not in with_priority)
    return Entry(item.id, item.title, kind, ", ".join(texts), 0.0, short, without_priority)


def finished_entries(looks: Sequence[Finished], sizes: Mapping[Group, int]) -> Iterator[Entry]:
    """An entry for each piece of work that needs a look, and one for each of the other groups."""
    for each in looks:
        labels = [why.label for why in each.reasons if why.label]
        yield Entry(each.id, each.title, Reason.LOOK, capital(", ".join(labels[:3])))
    for group, kind, reason in (
        (Group.NO_WORK, Reason.NO_WORK, "No commit was found for them"),
        (Group.ROUTINE, Reason.ROUTINE, "Nothing in them asks for a look"),
    ):
        if sizes.get(group):
            yield Entry(group.entry_id, group.heading(sizes[group]), kind, reason)


def with_unsorted(entries: Iterable[Entry], amount: int) -> list[Entry]:
    """One entry takes the place of the lists, since what was routine may have gained a commit."""
    title = f"{UNSORTED.title}: {amount:,} closed items and commits are new"
    kept = [each for each in entries if each.kind not in (Reason.NO_WORK, Reason.ROUTINE)]
    kept.append(Entry(UNSORTED.id, title, Reason.UNSORTED, UNSORTED.description))
    return sorted(kept, key=lambda entry: entry.kind.section)


def _wording(work: Work, reason: Reason, now: float) -> str:
    item, relations = work.item, work.relations
    match reason:
        case Reason.ESCALATION:
            return "asks for a person"
        case Reason.DUE:
            return f"deferred until {day(item.defer_until)}" if item.defer_until else "deferral due"
        case Reason.URGENT:
            state = "blocked" if relations.blocked else "open"
            return f"{state} P{item.priority} {item.type}"
        case Reason.BLOCKING:
            return f"blocks {count(len(relations.blocks), 'item')}"
        case Reason.STALE:
            return f"in progress but quiet for {span(now - item.touched_at)}"
        case Reason.EPIC_DONE:
            return "every child is closed"
        case Reason.PULL_REQUEST:
            return "its checks fail" if item.checks == "failing" else "waits for a review"
        case Reason.NEW:
            return f"filed {ago(item.created_at, now)}"
        case Reason.BRANCH if item.type == "branches":
            return "untouched for two weeks or more"
        case Reason.BRANCH:
            return f"unmerged, and untouched for {span(now - item.updated_at)}"
        case Reason.UNCOMMITTED:
            return "uncommitted work"
        case Reason.TOPIC:
            return "your topic"
        case Reason.NEXT:
            state = "next in line" if item.status == "open" else item.status.replace("_", " ")
            return f"{'blocked' if relations.blocked else state}: P{item.priority} {item.type}"
    return ""
