"""A report's figures in words, the same for the terminal, the screen and Markdown."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import msgspec

from gembawalk.domain.base.dates import iso, span
from gembawalk.domain.base.markdown import plain
from gembawalk.domain.base.text import count, dollars, listing, shorten, sparkline
from gembawalk.domain.routing.leads import NO_PERSONA
from gembawalk.domain.routing.report import (
    MIN_OBSERVATIONS,
    RANGES,
    Figures,
    PersonaFigures,
    Share,
    Side,
)

TOO_LITTLE = "too little data"
NOTHING = (
    "Nothing was observed in this range. Figures come from walks, from items that start and "
    "close, and from the hooks that gembawalk install adds."
)
_NO_CAUSE = "The tasks differ, so this shows no cause."
_POOR, _GOOD, _FAILING = 0.4, 0.8, 0.25
_MAX_LISTED_TASKS = 15


class Section(NamedTuple):
    title: str
    lines: Sequence[str] = ()
    table: Sequence[Sequence[str]] = ()
    """Its first row is the heading."""


def share(value: Share) -> str:
    counted = f"{value.part}/{value.whole}" if value.whole else "-"
    return counted if value.rate is None else f"{counted} ({value.rate:.0%})"


def time(seconds: float | None, otherwise: str = "-") -> str:
    if seconds is None:
        return otherwise
    return span(seconds) if seconds >= 60 else count(round(seconds), "second")


def totals(figures: Figures) -> list[str]:
    total, done = figures.total, sum(task.state == "finished" for task in figures.tasks)
    parts = [f"{count(len(figures.tasks), 'task')}, {done} finished", count(total.notes, "note")]
    if figures.commits:
        parts.append(count(figures.commits, "commit"))
    if total.calls:
        parts.append(f"{count(total.calls, 'model call')} for {dollars(total.cost_usd)}")
    if total.accepted.whole:
        parts.append(f"{share(total.accepted)} proposals accepted")
    if figures.walk_rating is not None:
        parts.append(f"{count(figures.walks_rated, 'walk')} rated {figures.walk_rating:.1f} of 5")
    return parts


def skills(each: PersonaFigures) -> str:
    both = (("best", each.best), ("worst", each.worst))
    return "; ".join(f"{end} at {s.what}, {share(s.share)}" for end, s in both if s)


def side(one: Side) -> str:
    tokens = TOO_LITTLE if one.median_tokens is None else f"{one.median_tokens:,.0f}"
    took = time(one.median_seconds, TOO_LITTLE)
    return f"{one.finished} finished; median time: {took}; median tokens: {tokens}"


def agreement(figures: Figures) -> list[str]:
    found = figures.agreement
    rate = TOO_LITTLE if found.share.rate is None else share(found.share)
    by_hand = f"{found.confirmed} confirmed by hand, {found.unchallenged} left unchallenged"
    changes = [
        f"{detected or NO_PERSONA} changed to {chosen or NO_PERSONA}: {count(times, 'time')}"
        for detected, chosen, times in found.changes[:3]
    ]
    return [f"Agreement: {rate}. {by_hand}, {found.overruled} overruled.", *changes]


def _advice(each: PersonaFigures) -> Iterator[str]:
    name, usage, useful = each.persona, each.usage, each.usage.useful
    if useful.rate is not None and useful.rate < _POOR:
        paid = f", at {dollars(usage.cost_usd)}" if usage.cost_usd else ""
        yield f"Narrow or mute {name}: {share(useful)} of its rated notes were useful{paid}."
    if useful.rate is not None and useful.rate >= _GOOD:
        yield f"Consult {name} more: {share(useful)} of its rated notes were useful."
    if usage.calls >= MIN_OBSERVATIONS and usage.failed_calls >= _FAILING * usage.calls:
        yield f"Run gembawalk doctor --live: {usage.failed_calls} of {usage.calls} calls by {name} failed."
    if each.finished >= MIN_OBSERVATIONS and each.reopened >= _FAILING * each.finished:
        yield f"Check what {name} closes: {each.reopened} of {each.finished} tasks were reopened."
    for signal, times in each.signals.items():
        if signal in each.faults and times >= MIN_OBSERVATIONS and 2 * times >= each.finished:
            yield f"Give {name} a behaviour about {signal}: it fired on {times} of {each.finished} tasks."


def recommendations(figures: Figures) -> list[str]:
    """Each recommendation names the figure that it follows from."""
    advice = [line for each in figures.personas for line in _advice(each)]
    for detected, chosen, times in figures.agreement.changes:
        if times >= MIN_OBSERVATIONS and chosen:
            advice.append(
                f"Add keywords or examples to [routing] in {chosen}: you chose it over "
                f"{detected or NO_PERSONA} {times} times."
            )
    return advice


def _tables(figures: Figures) -> Iterator[Section]:
    use = [["Persona", "Tasks", "Finished", "Median time", "Switches", "Reopened", "Trend"]]
    worth = [["Persona", "Notes", "Useful", "Proposals accepted", "Walk rating", "Diff signals"]]
    cost = [["Persona", "Calls", "Failed", "Tokens", "Saved by pruning", "Cost"]]
    for each in figures.personas:
        name, own, took = each.persona, each.usage, time(each.median_seconds)
        counts = (each.tasks, each.finished, took, each.switches, each.reopened)
        use.append([name, *map(str, counts), sparkline(each.trend)])
        fired = listing([f"{signal} {times}" for signal, times in each.signals.items()]) or "-"
        rating = "-" if each.rating is None else f"{each.rating:.1f}"
        worth.append([name, str(own.notes), share(own.useful), share(own.accepted), rating, fired])
        if own.calls:
            numbers = (own.calls, own.failed_calls, own.tokens, own.tokens_pruned)
            cost.append([name, *(f"{n:,}" for n in numbers), dollars(own.cost_usd)])
    if figures.personas:
        yield from (Section("Use", table=use), Section("Usefulness", table=worth))
    yield Section("Cost", table=cost) if cost[1:] else Section("Cost", ["No model was called."])


def _tasks(figures: Figures) -> Section:
    rows = [["Persona", "State", "Time", "Tokens", "Cost", "Signals", "Task"]]
    for task in figures.tasks[::-1][:_MAX_LISTED_TASKS]:
        own, state = task.usage, "reopened" if task.reopened else task.state
        spent = [f"{own.tokens:,}", dollars(own.cost_usd)] if own.calls else ["-", "-"]
        fired = "no diff" if task.signals is None else str(len(task.signals))
        name = shorten(f"{task.item or ''} {task.title}", 50)
        rows.append([task.persona or NO_PERSONA, state, time(task.seconds), *spent, fired, name])
    return Section("Latest tasks", table=rows)


def sections(figures: Figures) -> list[Section]:
    """The first section's title is the heading of the whole report."""
    title = f"Personas in the last {RANGES[figures.range].words}"
    if figures.empty:
        return [Section(title, [NOTHING])]
    judged = [f"{each.persona}: {said}" for each in figures.personas if (said := skills(each))]
    sides = [f"With: {side(figures.with_persona)}", f"Without: {side(figures.without_persona)}"]
    caveat = f"A rate or a median needs {MIN_OBSERVATIONS} observations; a dash is {TOO_LITTLE}."
    advice = recommendations(figures) or ["None follows from these figures."]
    found = [
        Section(title, ["; ".join(totals(figures)) + ".", caveat]),
        *_tables(figures),
        Section("Best and worst", judged or ["Too little data."]),
        Section("With a persona and without", [*sides, _NO_CAUSE]),
        Section("Detection and you", agreement(figures)),
        Section("Recommendations", advice),
    ]
    return [*found, _tasks(figures)] if figures.tasks else found


def markdown(figures: Figures) -> list[str]:
    def row(cells: Sequence[str]) -> str:
        return f"| {' | '.join(map(plain, cells))} |"

    lines = []
    for number, (heading, said, table) in enumerate(sections(figures)):
        lines += ["", f"{'##' if number else '#'} {heading}", ""]
        lines += [f"- {plain(line)}" for line in said]
        if table:
            lines += [row(table[0]), "|---" * len(table[0]) + "|", *map(row, table[1:])]
    return lines[1:]


def as_json(figures: Figures) -> dict[str, Any]:
    dates = {"since": iso(figures.since), "until": iso(figures.until)}
    whole: dict[str, Any] = msgspec.to_builtins(figures)
    return whole | dates | {"recommendations": recommendations(figures)}
