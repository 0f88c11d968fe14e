"""A gate's outcome as rows: each reviewer, what it says, and what the gate did not look at."""

from collections.abc import Iterator

from gembawalk.domain.base.text import count
from gembawalk.domain.gates import scope
from gembawalk.domain.gates.release import Release
from gembawalk.domain.gates.rule import Objection
from gembawalk.domain.personas.roster import Roster
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.tui.rows import Row, Span, paragraph, quoted, wrap

INDENT = [Span("    ")]
_MARKS = {
    "passed": Span(" ✓ ", "green"),
    "overridden": Span(" ! ", "yellow"),
    "not_checked": Span(" ? ", "yellow"),
}


def shift_rows(outcome: Outcome, roster: Roster, width: int) -> Iterator[Row]:
    shifts = (("Wakes  ", outcome.wakes, "green"), ("Sleeps ", outcome.sleeps, "muted"))
    for label, names, role in shifts:
        if names:
            roles = ", ".join(map(roster.role, names))
            yield from paragraph(roles, width, role, [Span(label, "bold muted")])


def objections_of(outcome: Outcome, persona: str) -> list[Objection]:
    return [each for each in outcome.distinct if each.persona == persona]


def speakers(outcome: Outcome) -> list[str]:
    """List those who hold, then any others that object, then the rest who checked something."""
    objectors = [each.persona for each in (*outcome.violations, *outcome.objections)]
    reviewers = [name for name in outcome.reviewers if name not in idle(outcome)]
    return list(dict.fromkeys([*objectors, *reviewers]))


def how_to_clear(fix: str) -> Row:
    return [Span("To clear it: ", "green"), Span(fix, "muted")]


def stance(outcome: Outcome, persona: str) -> Span:
    """Having no objection means little without how much was looked at."""
    if any(each.persona == persona for each in outcome.violations):
        return Span(" HOLDS ", "blocking")
    if any(each.persona == persona for each in outcome.objections):
        return Span("objects, but does not hold", "yellow")
    results = [each.result for each in outcome.checks if each.persona == persona]
    if "overridden" in results:
        return Span("overridden before", "yellow")
    passed = f"{count(results.count('passed'), 'check')} passed"
    left_out = results.count("not_checked")
    return Span(passed + (f", {left_out} not checked" if left_out else ""), "muted")


def idle(outcome: Outcome) -> list[str]:
    """List the reviewers who checked nothing and say nothing, so that there is nothing to approve."""
    busy = {each.persona for each in outcome.checks if each.result != "not_checked"}
    busy |= {each.persona for each in outcome.distinct}
    return [name for name in outcome.reviewers if name not in busy]


def reason_rows(objection: Objection, width: int) -> Iterator[Row]:
    return paragraph(objection.reason, width, "", INDENT)


def evidence_rows(objection: Objection, outcome: Outcome, width: int) -> Iterator[Row]:
    """Evidence that is only an item's heading is left out, since the item has a row of its own."""
    start = objection.evidence.removesuffix("…")
    listed = (ref for ref in outcome.named if ref.id in objection.other_items)
    if not any(str(ref).startswith(start) or ref.title == start for ref in listed):
        yield from ([*INDENT, *row] for row in quoted(objection.evidence, width - 4))


def check_rows(outcome: Outcome, result: scope.Result, width: int) -> Iterator[Row]:
    if lines := scope.lines(outcome.checks, result):
        yield [Span(scope.HEADINGS[result], "bold muted")]
    for titles, detail in lines:
        yield from wrap([Span(f"{titles}: "), Span(detail, "muted")], width, [_MARKS[result]])


def release_rows(release: Release, width: int) -> Iterator[Row]:
    return wrap([Span(f"{release.heading}: ", "bold muted"), Span(release.changes)], width)
