"""Sum up what was observed. A rate or a median with too few observations is None."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from statistics import mean, median
from typing import Any, NamedTuple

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
from gembawalk.domain.signals.registry import Signal

MIN_OBSERVATIONS = 3
"""The fewest observations that a rate or a median is given for."""
_MAX_HARMLESS_WEIGHT = 50

_Entry = CallMade | NoteOffered | NoteRated | Proposal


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
    """The useful share of the notes that were rated."""
    accepted: Share
    """The ratified share of the proposals that were ratified, modified or rejected."""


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
    faults: list[str]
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
    """This counts only the tasks that called a model through gembawalk."""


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
        decided = self.total.accepted.whole or self.agreement.share.whole
        return not (self.personas or self.tasks or self.commits or self.walks_rated or decided)


def _share(outcomes: Iterable[bool]) -> Share:
    known = list(outcomes)
    part, whole = sum(known), len(known)
    return Share(part, whole, part / whole if whole >= MIN_OBSERVATIONS else None)


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if len(known) >= MIN_OBSERVATIONS else None


def _usage(entries: Sequence[_Entry]) -> Usage:
    calls = [each for each in entries if isinstance(each, CallMade)]
    return Usage(
        calls=len(calls),
        failed_calls=sum(call.failed for call in calls),
        tokens=sum(call.tokens for call in calls),
        tokens_pruned=sum(call.pruned for call in calls),
        cost_usd=sum(call.dollars for call in calls),
        notes=sum(isinstance(each, NoteOffered) for each in entries),
        useful=_share(each.useful for each in entries if isinstance(each, NoteRated)),
        accepted=_share(each.accepted for each in entries if isinstance(each, Proposal)),
    )


def _task(run: TaskRun, on_item: Sequence[_Entry], now: float) -> TaskFigures:
    start, end = run.started_at or 0, now if run.open else run.touched_at
    return TaskFigures(
        item=run.item,
        title=run.title,
        kind=run.kind,
        persona=run.persona,
        state="open" if run.open else "dropped" if run.dropped else "finished",
        seconds=run.seconds,
        switches=run.switches,
        reopened=run.reopened,
        signals=run.signals,
        usage=_usage([each for each in on_item if start <= each.at <= end]),
    )


def faults_among(signals: Mapping[str, Signal[Any]]) -> frozenset[str]:
    """Lighter signals, such as a new type or dependency, are only worth knowing about."""
    return frozenset(name for name, each in signals.items() if each.weight > _MAX_HARMLESS_WEIGHT)


def _best_and_worst(
    runs: list[TaskRun], own: list[_Entry], faults: frozenset[str]
) -> tuple[Skill | None, Skill | None]:
    """Rank kinds of task by how many ended clean, and kinds of note by how many were useful."""
    outcomes = defaultdict(list)
    for run in runs:
        if run.reopened or run.signals is not None:
            faulty = run.reopened or not faults.isdisjoint(run.signals or ())
            outcomes[f"finishing {run.kind} work cleanly"].append(not faulty)
    for rated in (each for each in own if isinstance(each, NoteRated)):
        topic = rated.about if rated.about != rated.persona else "its own observations"
        outcomes[f"useful notes on {topic}"].append(bool(rated.useful))
    shares = {what: _share(each) for what, each in outcomes.items()}
    skills = [Skill(what, share) for what, share in shares.items() if share.rate is not None]
    skills.sort(key=lambda skill: (skill.share.rate, skill.share.whole))
    best = skills[-1] if skills and (skills[-1].share.rate or 0) >= 0.5 else None
    worse = skills and (best is None or skills[0].share.rate != best.share.rate)
    return best, skills[0] if worse else None


def _persona(
    name: str, recent: list[_Entry], whole: Observed, span: Range, now: float
) -> PersonaFigures:
    runs = [run for run in whole.task_runs if run.persona == name]
    own = [each for each in recent if each.persona == name]
    moments = [run.touched_at for run in runs]
    moments += [each.at for each in own if isinstance(each, NoteOffered | CallMade)]
    step, last = span.seconds / span.steps, span.steps - 1
    ages = Counter(max(0, min(last, int((now - at) // step))) for at in moments)
    walks = {each.walk for each in own if isinstance(each, Proposal)}
    ratings = [rating for walk, rating in whole.walk_ratings.items() if walk in walks]
    signals = dict(Counter(each for run in runs for each in run.signals or ()).most_common())
    best, worst = _best_and_worst(runs, own, whole.faults)
    return PersonaFigures(
        persona=name,
        tasks=len(runs),
        finished=sum(run.ended_at is not None for run in runs),
        median_seconds=_median(run.seconds for run in runs),
        switches=whole.switches.count(name),
        reopened=sum(run.reopened for run in runs),
        signals=signals,
        faults=[each for each in signals if each in whole.faults],
        usage=_usage(own),
        rating=mean(ratings) if len(ratings) >= MIN_OBSERVATIONS else None,
        trend=[ages[last - at] for at in range(span.steps)],
        best=best,
        worst=worst,
    )


def _side(tasks: Sequence[TaskFigures], *, led: bool) -> Side:
    done = [task for task in tasks if task.state == "finished" and bool(task.persona) == led]
    tokens = _median(task.usage.tokens or None for task in done)
    return Side(len(done), _median(task.seconds for task in done), tokens)


def _agreement(observed: Observed) -> Agreement:
    changes = Counter(each for each in observed.choices if each.detected != each.chosen)
    overruled = changes.total()
    confirmed = len(observed.choices) - overruled
    finished = [run for run in observed.task_runs if run.ended_at is not None]
    unchallenged = sum(bool(run.persona) and not run.manual for run in finished)
    share = _share([True] * (confirmed + unchallenged) + [False] * overruled)
    counted = [(each.detected, each.chosen, times) for each, times in changes.most_common()]
    return Agreement(confirmed, unchallenged, overruled, share, counted)


def build(observed: Observed, period: str, now: float) -> Figures:
    since = now - RANGES[period].seconds
    entries = observed.calls + observed.notes + observed.ratings + observed.proposals
    recent = [each for each in entries if since <= each.at <= now]
    by_item = defaultdict(list)
    for each in entries:
        by_item[each.item].append(each)
    tasks = [_task(run, by_item[run.item] if run.item else [], now) for run in observed.task_runs]
    names = {each.persona for each in observed.task_runs + recent} | {*observed.switches}
    personas = [_persona(name, recent, observed, RANGES[period], now) for name in names if name]
    personas.sort(key=lambda each: (-sum(each.trend), each.persona))
    ratings = list(observed.walk_ratings.values())
    return Figures(
        period,
        since,
        now,
        total=_usage(recent),
        commits=observed.commits,
        walk_rating=mean(ratings) if ratings else None,
        walks_rated=len(ratings),
        personas=personas,
        with_persona=_side(tasks, led=True),
        without_persona=_side(tasks, led=False),
        agreement=_agreement(observed),
        tasks=tasks,
    )
