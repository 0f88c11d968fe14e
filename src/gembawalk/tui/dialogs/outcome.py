"""A gate's outcome as rows: each reviewer, and what it says."""

from collections.abc import Iterator

from gembawalk.domain.personas.roster import Roster
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.tui.rows import Row, Span, paragraph, quoted, wrap

_INDENT = [Span("    ")]


def shift_rows(outcome: Outcome, roster: Roster, width: int) -> Iterator[Row]:
    shifts = (("Wakes  ", outcome.wakes, "green"), ("Sleeps ", outcome.sleeps, "muted"))
    for label, names, role in shifts:
        if names:
            roles = ", ".join(map(roster.role, names))
            yield from paragraph(roles, width, role, [Span(label, "bold muted")])


def objectors(outcome: Outcome) -> list[str]:
    return [each.persona for each in (*outcome.violations, *outcome.objections)]


def speakers(outcome: Outcome) -> list[str]:
    """List the reviewers, and anyone else that objects, such as a broken roster."""
    return list(dict.fromkeys([*outcome.reviewers, *objectors(outcome)]))


def how_to_clear(fix: str) -> Row:
    return [Span("To clear it: ", "green"), Span(fix, "muted")]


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
                yield from wrap(how_to_clear(each.fix), width, _INDENT)
