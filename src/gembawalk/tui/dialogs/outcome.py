"""A gate's outcome as rows: each reviewer, and what it says."""

from collections.abc import Iterator

from gembawalk.domain.personas.roster import Roster
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.tui.rows import Row, Span, paragraph, quoted, wrap

_INDENT = [Span("    ")]


def shift_rows(outcome: Outcome, roster: Roster, width: int) -> Iterator[Row]:
    for label, names, role in (
        ("Wakes  ", outcome.wakes, "green"),
        ("Sleeps ", outcome.sleeps, "muted"),
    ):
        if names:
            yield from paragraph(
                ", ".join(map(roster.role, names)), width, role, [Span(label, "bold muted")]
            )


def speakers(outcome: Outcome) -> list[str]:
    """The reviewers, and anyone else that objects, such as a broken roster."""
    objectors = (each.persona for each in (*outcome.violations, *outcome.objections))
    return list(dict.fromkeys([*outcome.reviewers, *objectors]))


def stance(outcome: Outcome, persona: str) -> Span:
    if any(each.persona == persona for each in outcome.violations):
        return Span(" HOLDS ", "blocking")
    if any(each.persona == persona for each in outcome.objections):
        return Span("objects, but does not hold", "yellow")
    return Span("no objection", "muted")


def objection_rows(
    outcome: Outcome, persona: str, width: int, *, whole: bool = True
) -> Iterator[Row]:
    for each in (*outcome.violations, *outcome.objections):
        if each.persona == persona:
            yield from paragraph(each.reason, width, "", _INDENT)
            if whole:
                yield from ([*_INDENT, *row] for row in quoted(each.evidence, width - 4))
                yield from wrap(
                    [Span("To clear it: ", "green"), Span(each.fix, "muted")], width, _INDENT
                )
