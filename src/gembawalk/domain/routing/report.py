"""Sum up what was observed. A rate or a median with too little behind it is None."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import mean, median
from typing import NamedTuple, TypeVar

from msgspec import Struct

from gembawalk.domain.base.dates import DAY
from gembawalk.domain.routing.metrics import (
    CallMade,
    NoteOffered,
    NoteRated,
    Observed,
    Proposal,
    TaskRun,
)
from gembawalk.domain.signals import SIGNALS

ENOUGH = 3
"""The fewest observations that a rate or a median is given for."""
_MERELY_NOTABLE = 50

_Dated = TypeVar("_Dated", CallMade, NoteOffered, NoteRated, Proposal)


class Range(NamedTuple):
    seconds: float
    steps: int
    words: str


RANGES = {
    "day": Range(DAY, 24, "24 hours"),
    "week": Range(7 * DAY, 7, "7 days"),
    "month": Range(30 * DAY, 30, "30 days"),
}


class Share(Struct, frozen=True):
    part: int
    whole: int
    rate: float | None


class Usage(Struct, frozen=True):
    calls: int
    failed_calls: int
    tokens: int
    tokens_pruned: int
    cost_usd: float
    notes: int
    useful: Share
    """Of the notes that were rated."""
    accepted: Share
    """Of the proposals that were ratified, modified or rejected."""


class Skill(Struct, frozen=True):
    what: str
    share: Share


class PersonaFigures(Struct, frozen=True):
    persona: str
    tasks: int
    finished: int
    median_seconds: float | None
    switches: int
    reopened: int
    signals: dict[str, int]
    usage: Usage
    """Its own calls and notes, and the proposals on the items that it led."""
    rating: float | None
    """The mean of the rated walks on which it led a decided item."""
    trend: list[int]
    """Tasks, notes and calls in each hour or day, oldest first."""
    best: Skill | None
    worst: Skill | None


class TaskFigures(Struct, frozen=True):
    item: str | None
    title: str
    kind: str
    persona: str | None
    state: str
    seconds: float | None
    switches: int
    reopened: bool
    signals: tuple[str, ...] | None
    usage: Usage
    """Everyone's calls, notes and proposals on its item while it ran."""


class Side(Struct, frozen=True):
    finished: int
    median_seconds: float | None
    median_tokens: float | None
    """Over the tasks that called a model through gembawalk."""


class Agreement(Struct, frozen=True):
    confirmed: int
    unchallenged: int
    """Tasks that were finished under detection's pick, with no choice by hand."""
    overruled: int
    share: Share
    changes: list[tuple[str | None, str | None, int]]
    """What was detected, what was chosen, and how often."""


class Figures(Struct, frozen=True):
    range: str
    since: float
    until: float
    total: Usage
    commits: int
    walk_rating: float | None
    walks_rated: int
    personas: list[PersonaFigures]
    with_persona: Side
    without_persona: Side
    agreement: Agreement
    tasks: list[TaskFigures]

    @property
    def empty(self) -> bool:
        return not (self.personas or self.tasks or self.commits or self.walks_rated) and not (
            self.total.accepted.whole or self.agreement.share.whole
        )


def _share(outcomes: Iterable[bool]) -> Share:
    seen = list(outcomes)
    return Share(sum(seen), len(seen), sum(seen) / len(seen) if len(seen) >= ENOUGH else None)


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if len(known) >= ENOUGH else None


def _usage(seen: Observed) -> Usage:
    calls = seen.calls
    return Usage(
        len(calls),
        sum(call.failed for call in calls),
        sum(call.tokens for call in calls),
        sum(call.pruned for call in calls),
        sum(call.dollars for call in calls),
        len(seen.notes),
        _share(each.useful for each in seen.ratings),
        _share(each.accepted for each in seen.proposals),
    )


def _within(seen: Observed, start: float, end: float) -> Observed:
    def kept(entries: list[_Dated]) -> list[_Dated]:
        return [each for each in entries if start <= each.at <= end]

    return Observed(
        seen.task_runs, kept(seen.calls), kept(seen.notes), kept(seen.ratings), kept(seen.proposals)
    )


def _split(seen: Observed, by: str) -> dict[str | None, Observed]:
    parts: defaultdict[str | None, Observed] = defaultdict(Observed)
    for kind in ("task_runs", "calls", "notes", "ratings", "proposals"):
        for each in getattr(seen, kind):
            getattr(parts[getattr(each, by)], kind).append(each)
    return parts


def _task(task_run: TaskRun, on_item: Observed, now: float) -> TaskFigures:
    end = now if task_run.open else task_run.touched_at
    usage = _usage(_within(on_item, task_run.started_at or 0, end))
    state = "open" if task_run.open else "dropped" if task_run.dropped else "finished"
    return TaskFigures(
        *(task_run.item, task_run.title, task_run.kind, task_run.persona, state, task_run.seconds),
        *(task_run.switches, task_run.reopened, task_run.signals, usage),
    )


def is_fault(signal: str) -> bool:
    """Lighter signals, such as a new type or dependency, are only worth knowing about."""
    return signal in SIGNALS and SIGNALS[signal].weight > _MERELY_NOTABLE


def _best_and_worst(own: Observed) -> tuple[Skill | None, Skill | None]:
    """Kinds of task by how many ended clean, and kinds of note by how many were useful."""
    outcomes = defaultdict(list)
    for task_run in own.task_runs:
        if task_run.reopened or task_run.signals is not None:
            faulty = task_run.reopened or any(map(is_fault, task_run.signals or ()))
            outcomes[f"finishing {task_run.kind} work cleanly"].append(not faulty)
    for rated in own.ratings:
        topic = rated.about if rated.about in SIGNALS else "its own observations"
        outcomes[f"useful notes on {topic}"].append(bool(rated.useful))
    skills = [Skill(what, _share(each)) for what, each in outcomes.items() if len(each) >= ENOUGH]
    skills.sort(key=lambda skill: (skill.share.rate, skill.share.whole))
    best = skills[-1] if skills and (skills[-1].share.rate or 0) >= 0.5 else None
    worse = skills and (best is None or skills[0].share.rate != best.share.rate)
    return best, skills[0] if worse else None


def _persona(name: str, own: Observed, seen: Observed, period: Range, now: float) -> PersonaFigures:
    moments = [
        *(task_run.touched_at for task_run in own.task_runs),
        *(note.at for note in own.notes),
        *(call.at for call in own.calls),
    ]
    step, last = period.seconds / period.steps, period.steps - 1
    ages = Counter(max(0, min(last, int((now - at) // step))) for at in moments)
    walks = {each.walk for each in own.proposals}
    ratings = [rating for walk, rating in seen.walk_ratings.items() if walk in walks]
    return PersonaFigures(
        name,
        len(own.task_runs),
        sum(task_run.ended_at is not None for task_run in own.task_runs),
        _median(task_run.seconds for task_run in own.task_runs),
        seen.switches.count(name),
        sum(task_run.reopened for task_run in own.task_runs),
        dict(
            Counter(
                each for task_run in own.task_runs for each in task_run.signals or ()
            ).most_common()
        ),
        _usage(own),
        mean(ratings) if len(ratings) >= ENOUGH else None,
        [ages[last - at] for at in range(period.steps)],
        *_best_and_worst(own),
    )


def _side(tasks: Sequence[TaskFigures], led: bool) -> Side:
    own = [task for task in tasks if task.state == "finished" and bool(task.persona) == led]
    return Side(
        len(own), _median(t.seconds for t in own), _median(t.usage.tokens or None for t in own)
    )


def _agreement(seen: Observed) -> Agreement:
    changes = Counter(each for each in seen.choices if each.detected != each.chosen)
    overruled = changes.total()
    confirmed = len(seen.choices) - overruled
    stood = sum(s.ended_at is not None and bool(s.persona) and not s.manual for s in seen.task_runs)
    share = _share([True] * (confirmed + stood) + [False] * overruled)
    return Agreement(
        confirmed, stood, overruled, share, [(*c, n) for c, n in changes.most_common()]
    )


def build(seen: Observed, period: str, now: float) -> Figures:
    since = now - RANGES[period].seconds
    recent = _within(seen, since, now)
    by_item, by_persona = _split(seen, "item"), _split(recent, "persona")
    tasks = [_task(s, by_item[s.item] if s.item else Observed(), now) for s in seen.task_runs]
    names = {name for name in (*by_persona, *seen.switches) if name}
    personas = [_persona(name, by_persona[name], seen, RANGES[period], now) for name in names]
    personas.sort(key=lambda each: (-sum(each.trend), each.persona))
    ratings = list(seen.walk_ratings.values())
    return Figures(
        period,
        since,
        now,
        total=_usage(recent),
        commits=seen.commits,
        walk_rating=mean(ratings) if ratings else None,
        walks_rated=len(ratings),
        personas=personas,
        with_persona=_side(tasks, True),
        without_persona=_side(tasks, False),
        agreement=_agreement(seen),
        tasks=tasks,
    )
