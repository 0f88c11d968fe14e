"""Turn a reviewer's checks into objections."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.text import digest
from gembawalk.domain.gates.rule import Objection, Transition
from gembawalk.domain.personas.persona import Authority, Check, Persona, Purview
from gembawalk.domain.personas.roster import Problem
from gembawalk.domain.signals import ITEM_SIGNALS, PROJECT_SIGNALS, SIGNALS, Finding
from gembawalk.domain.work.case import Case, Project
from gembawalk.domain.work.phases import Phase

ROSTER_CHECK = "persona_files"


class CommandResult(Struct, frozen=True):
    """What came of a team's own command."""

    failure: str = ""
    """Empty when it passed."""
    output: str = ""
    unfinished: str = ""
    """If it never ran to its end, what to do about that."""


class Facts(Struct, frozen=True):
    """What one transition is judged on."""

    transition: Transition
    phase: Phase
    cases: tuple[Case, ...]
    """The item that moves or, for a phase change, the work in progress."""
    project: Project = Project()
    runs: Mapping[str, CommandResult] = {}
    """By command. One that is absent was not asked for, and objects to nothing."""
    tracker_error: str = ""
    """Why a tracker cannot be relied on, if one cannot."""
    partial_read: str = ""
    """Why the backlog may lack some items, though those that it has are sound."""
    git_error: str = ""

    def incomplete_reason(self, name: str, case: Case | None = None) -> str:
        """Why finding nothing would not be a pass."""
        signal = SIGNALS[name]
        if signal.counts_items:
            return self.tracker_error or self.partial_read
        return (
            self.tracker_error or (case.evidence.incomplete_reason if signal.reads_diff else "")
            if case
            else self.git_error
        )

    def cases_for(self, purview: Purview) -> list[Case]:
        """A purview that is only awake for auth work looks at nothing else."""
        by_phase = any(phase in purview.phases for phase in self.transition.phases(self.phase))
        return [case for case in self.cases if by_phase or case.auth]


def guarding(purview: Purview, transition: Transition, phase: Phase) -> list[Check]:
    guards = transition.guards(phase)
    return list({c.name: c for c in purview.checks if guards.intersection(c.guards)}.values())


def item_inputs(case: Case) -> str:
    """Status and comments are left out: they change with the very move that is judged."""
    item = case.item
    fields = (item.prose, item.type, item.priority, sorted(item.labels))
    return digest(fields, case.evidence.fingerprint)


def objections(persona: Persona, purview: Purview, facts: Facts) -> Iterator[Objection]:
    transition = facts.transition
    own, fails_closed = transition.item, purview.blocking_authority is Authority.BLOCKING

    def objection(
        check: Check, item: str | None, found: Finding, inputs: str, fix: str = ""
    ) -> Objection:
        """With a `fix` of its own, it is about a check that could not be carried out."""
        advice = fix or check.fix or (SIGNALS[check.signal].fix if check.signal else "")
        return Objection(
            persona.id,
            purview.blocking_authority,
            transition,
            check.name,
            found.text if item == own else f"{item}: {found.text}",
            found.quote,
            advice.replace("{item}", item or "ID").replace("{persona}", persona.id)
            or f"Make `{check.command}` pass.",
            digest(inputs, found.basis, bool(fix)),
            item,
            incomplete=bool(fix),
        )

    for check in guarding(purview, transition, facts.phase):
        if check.command:
            run = facts.runs.get(check.command)
            if run and run.failure:
                failure = Finding(run.failure, run.output)
                yield objection(check, own, failure, facts.project.tree, run.unfinished)
        elif check.signal in PROJECT_SIGNALS:
            if found := PROJECT_SIGNALS[check.signal](facts.project):
                yield objection(check, own, found, "")
            elif fails_closed and (cause := facts.incomplete_reason(check.signal)):
                yield objection(check, own, _unsure(check, cause), "", "Mend that source.")
        else:
            signal = ITEM_SIGNALS[check.signal]
            for case in facts.cases_for(purview):
                cause = facts.incomplete_reason(check.signal, case)
                # Only a review made for this purview counts for it.
                reviews = tuple(each for each in case.reviews if each.persona == persona.id)
                if found := signal(replace(case, reviews=reviews)):
                    yield objection(check, case.item.id, found, item_inputs(case))
                elif cause and fails_closed:
                    fix = "Mend that, or check it yourself and override."
                    yield objection(
                        check, case.item.id, _unsure(check, cause), item_inputs(case), fix
                    )


def _unsure(check: Check, cause: str) -> Finding:
    return Finding(f"The {check.signal} check could not be completed: {cause}.", "", basis=cause)


def broken_roster(problems: Sequence[Problem], facts: Facts) -> Iterator[Objection]:
    """A typo must not remove a gate, so a broken persona file holds every gated transition."""
    transition = facts.transition
    if problems and transition.guards(facts.phase):
        yield Objection(
            "roster",
            Authority.BLOCKING,
            transition,
            ROSTER_CHECK,
            f"A persona file is broken, so a gate may be missing. {problems[0]}",
            "",
            "Mend the file; gembawalk persona check lists every fault.",
            digest([problem.message for problem in problems]),
            transition.item,
            incomplete=True,
        )
