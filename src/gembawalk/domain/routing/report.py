"""Sum up what was observed. A rate or a median with too few observations is None."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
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

MIN_OBSERVATIONS = 3
"""The fewest observations that a rate or a median is given for."""
_MAX_HARMLESS_WEIGHT = 50

_Dated = TypeVar("_Dated", CallMade, NoteOffered, NoteRated, Proposal)
_Entry = TaskRun | CallMade | NoteOffered | NoteRated | Proposal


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
    return Share(
        sum(known), len(known), sum(known) / len(known) if len(known) >= MIN_OBSERVATIONS else None
    )


def _median(values: Iterable[float | None]) -> float | None:
    known = [value for value in values if value is not None]
    return median(known) if len(known) >= MIN_OBSERVATIONS else None


def _usage(observed: Observed) -> Usage:
    return Usage(
        calls=len(observed.calls),
        failed_calls=sum(call.failed for call in observed.calls),
        tokens=sum(call.tokens for call in observed.calls),
        tokens_pruned=sum(call.pruned for call in observed.calls),
        cost_usd=sum(call.dollars for call in observed.calls),
        notes=len(observed.notes),
        useful=_share(each.useful for each in observed.ratings),
        accepted=_share(each.accepted for each in observed.proposals),
    )


def _within(observed: Observed, start: float, end: float) -> Observed:
    def kept(entries: list[_Dated]) -> list[_Dated]:
        return [each for each in entries if start <= each.at <= end]

    calls, notes = kept(observed.calls), kept(observed.notes)
    ratings, proposals = kept(observed.ratings), kept(observed.proposals)
    return Observed(observed.task_runs, calls, notes, ratings, proposals)


def _grouped(observed: Observed, key: Callable[[_Entry], str | None]) -> dict[str | None, Observed]:
    groups: defaultdict[str | None, Observed] = defaultdict(Observed)
    for run in observed.task_runs:
        groups[key(run)].task_runs.append(run)
    for call in observed.calls:
        groups[key(call)].calls.append(call)
    for note in observed.notes:
        groups[key(note)].notes.append(note)
    for rating in observed.ratings:
        groups[key(rating)].ratings.append(rating)
    for proposal in observed.proposals:
        groups[key(proposal)].proposals.append(proposal)
    return groups


def _task(run: TaskRun, on_item: Observed, now: float) -> TaskFigures:
    end = now if run.open else run.touched_at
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
        usage=_usage(_within(on_item, run.started_at or 0, end)),
    )


def is_fault(signal: str) -> bool:
    """Lighter signals, such as a new type or dependency, are only worth knowing about."""
    return signal in SIGNALS and SIGNALS[signal].weight > _MAX_HARMLESS_WEIGHT


def _best_and_worst(own: Observed) -> tuple[Skill | None, Skill | None]:
    """Rank kinds of task by how many ended clean, and kinds of note by how many were useful."""
    outcomes = defaultdict(list)
    for run in own.task_runs:
        if run.reopened or run.signals is not None:
            faulty = run.reopened or any(map(is_fault, run.signals or ()))
            outcomes[f"finishing {run.kind} work cleanly"].append(not faulty)
    for rated in own.ratings:
        topic = rated.about if rated.about in SIGNALS else "its own observations"
        outcomes[f"useful notes on {topic}"].append(bool(rated.useful))
    skills = [
        Skill(what, _share(each))
        for what, each in outcomes.items()
        if len(each) >= MIN_OBSERVATIONS
    ]
    skills.sort(key=lambda skill: (skill.share.rate, skill.share.whole))
    best = skills[-1] if skills and (skills[-1].share.rate or 0) >= 0.5 else None
    worse = skills and (best is None or skills[0].share.rate != best.share.rate)
    return best, skills[0] if worse else None


def _persona(name: str, own: Observed, whole: Observed, span: Range, now: float) -> PersonaFigures:
    runs = own.task_runs
    moments = [run.touched_at for run in runs]
    moments += [note.at for note in own.notes] + [call.at for call in own.calls]
    step, last = span.seconds / span.steps, span.steps - 1
    ages = Counter(max(0, min(last, int((now - at) // step))) for at in moments)
    walks = {each.walk for each in own.proposals}
    ratings = [rating for walk, rating in whole.walk_ratings.items() if walk in walks]
    best, worst = _best_and_worst(own)
    return PersonaFigures(
        persona=name,
        tasks=len(runs),
        finished=sum(run.ended_at is not None for run in runs),
        median_seconds=_median(run.seconds for run in runs),
        switches=whole.switches.count(name),
        reopened=sum(run.reopened for run in runs),
        signals=dict(Counter(each for run in runs for each in run.signals or ()).most_common()),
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
    recent = _within(observed, since, now)
    by_item = _grouped(observed, lambda each: each.item)
    by_persona = _grouped(recent, lambda each: each.persona)
    tasks = [_task(r, by_item[r.item] if r.item else Observed(), now) for r in observed.task_runs]
    names = {name for name in (*by_persona, *observed.switches) if name}
    personas = [_persona(name, by_persona[name], observed, RANGES[period], now) for name in names]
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
