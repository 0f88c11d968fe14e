"""How the product's values are printed as text."""

from collections.abc import Iterator, Sequence

from gembawalk.domain.base.text import shorten
from gembawalk.domain.gates import scope
from gembawalk.domain.gates.release import Release
from gembawalk.domain.gates.rule import Objection
from gembawalk.domain.notes.note import Note, provenance
from gembawalk.domain.personas.roster import Roster
from gembawalk.domain.walk.batch import Changed
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.walk.transcript import Turn
from gembawalk.domain.work.evidence import Evidence

_MAX_CLOSED = 5


def note_lines(notes: Sequence[Note], roster: Roster) -> Iterator[str]:
    for note in notes:
        yield f"{roster.role(note.persona)} ({note.provenance}): {note.text}"
        yield f"    {note.where}: {note.evidence}" if note.where else f"    {note.evidence}"


def turn_lines(turn: Turn, roster: Roster) -> Iterator[str]:
    yield f"{roster.role(turn.speaker)} ({provenance(turn.origin, turn.cost_usd)}): {turn.text}"
    yield from (f"  Proposed: {action.describe(turn.item)}" for action in turn.actions)


def _objection_lines(label: str, objection: Objection) -> Iterator[str]:
    yield f"{label} {objection.persona}: {objection.reason}"
    yield from (f"    | {line}" for line in objection.evidence.splitlines())
    yield f"    To clear it: {objection.fix}"


def _scope_lines(outcome: Outcome) -> Iterator[str]:
    for result, heading in scope.HEADINGS.items():
        if lines := scope.lines(outcome.checks, result):
            yield f"{heading}:"
            yield from (f"  {titles}: {detail}" for titles, detail in lines)


def _release_lines(release: Release) -> Iterator[str]:
    yield f"{release.heading}: {release.changes}"
    yield from (f"  {ref.id}  {shorten(ref.title, 100)}" for ref in release.closed[:_MAX_CLOSED])
    if (more := len(release.closed) - _MAX_CLOSED) > 0:
        yield f"  and {more:,} more, which --json lists"
    yield from ["Epics still under way:"] if release.underway else ()
    yield from (f"  {e.id}  {shorten(e.title, 100)} ({e.progress})" for e in release.underway)
    yield from [f"Epics not begun: {release.not_begun}"] if release.not_begun else ()


def outcome_lines(outcome: Outcome, roster: Roster) -> Iterator[str]:
    yield from outcome.summary
    personas = {"Reviewers": outcome.reviewers, "Wakes": outcome.wakes, "Sleeps": outcome.sleeps}
    for label, names in personas.items():
        if names:
            yield f"  {label}: {', '.join(names)}"
    yield from _release_lines(outcome.release) if outcome.release else ()
    yield from _scope_lines(outcome)
    for each in outcome.distinct:
        about = f" ({each.item})" if isinstance(outcome, Changed) else ""
        label = f"HELD{about} by" if each in outcome.violations else f"Noted ({each.authority}) by"
        yield from _objection_lines(label, each)
    for opinion in outcome.opinions:
        yield f"{opinion.persona} {'agrees' if opinion.acceptable else 'does not agree'}: {opinion.reason}"
    yield from (f"  {write.describe()}" for write in outcome.writes if write.detail)
    yield from note_lines(outcome.notes, roster)


def evidence_lines(evidence: Evidence) -> Iterator[str]:
    for commit in evidence.commits:
        yield f"{commit.sha[:7]} {commit.subject}"
        yield from [f"        {commit.how_linked}"] if commit.how_linked else ()
    if evidence.incomplete_reason:
        yield f"Incomplete: {evidence.incomplete_reason}."
    elif not evidence.commits:
        yield "No evidence: no commit was found for it."
    for each in evidence.mentions:
        yield f"Mentioned by {each.sha[:7]} {each.subject}"
        yield from [f"        not its work: {each.reason}"] if each.reason else ()
