"""Turn a reviewer's checks into objections."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.text import digest
from gembawalk.domain.gates.rule import Objection, Transition
from gembawalk.domain.personas.persona import Authority, Check, Persona, Purview
from gembawalk.domain.personas.roster import Problem
from gembawalk.domain.signals import ITEM_SIGNALS, PROJECT_SIGNALS, SERIOUS, SIGNALS, Finding
from gembawalk.domain.work.case import Case, Project
from gembawalk.domain.work.phases import Phase


class CommandResult(Struct, frozen=True):
    """What came of a team's own command."""

    failure: str = ""
    """Why the command failed; empty when it passed."""
    output: str = ""
    unfinished: str = ""
    """If it never ran to its end, what to do about that."""


class GateFacts(Struct, frozen=True):
    """What one transition is judged on."""

    transition: Transition
    phase: Phase
    cases: tuple[Case, ...]
    """The item that moves or, for a phase change, the work in progress."""
    project: Project = Project()
    runs: Mapping[str, CommandResult] = {}
    """Each command's result. A command that is absent was not run, and objects to nothing."""
    tracker_error: str = ""
    """Why a tracker cannot be relied on, if one cannot."""
    partial_read: str = ""
    """Why the backlog may lack some items, though those that it has are sound."""
    git_error: str = ""

    def incomplete_reason(self, name: str, case: Case | None = None) -> str:
        """Say why it would not be a pass if the signal `name` found nothing, or return ''."""
        signal = SIGNALS[name]
        if signal.counts_items:
            return self.tracker_error or self.partial_read
        if case is None:
            return self.git_error
        unread = case.evidence.incomplete_reason if signal.reads_diff else ""
        unscanned = case.scan.incomplete_reason if name == "secret_in_diff" else ""
        return self.tracker_error or unread or unscanned

    def cases_for(self, purview: Purview) -> list[Case]:
        """A purview that is only awake for auth work looks at nothing else."""
        by_phase = any(phase in purview.phases for phase in self.transition.phases(self.phase))
        return [case for case in self.cases if by_phase or case.auth]


def guarding(purview: Purview, transition: Transition, phase: Phase) -> list[Check]:
    guards = transition.guards(phase)
    return list({c.name: c for c in purview.checks if guards.intersection(c.guards)}.values())


def item_inputs(case: Case) -> str:
    """This fingerprint leaves out status and comments, which change with the move that is judged."""
    item = case.item
    fields = (item.prose, item.type, item.priority, sorted(item.labels))
    return digest(fields, case.evidence.fingerprint)


def objections(persona: Persona, purview: Purview, facts: GateFacts) -> Iterator[Objection]:
    transition, moved_item = facts.transition, facts.transition.item
    fails_closed = purview.blocking_authority is Authority.BLOCKING

    def objection(
        check: Check, item: str | None, found: Finding, inputs: str, fix: str = ""
    ) -> Objection:
        """A `fix` is given only for a check that could not be carried out."""
        advice = fix or check.fix or (SIGNALS[check.signal].fix if check.signal else "")
        advice = advice.replace("{item}", item or "ID").replace("{persona}", persona.id)
        return Objection(
            persona=persona.id,
            authority=purview.blocking_authority,
            transition=transition,
            check=check.name,
            reason=found.text if item == moved_item else f"{item}: {found.text}",
            evidence=found.quote,
            fix=advice or f"Make `{check.command}` pass.",
            inputs=digest(inputs, found.basis, bool(fix)),
            item=item,
            incomplete=bool(fix),
        )

    for check in guarding(purview, transition, facts.phase):
        if check.command:
            run = facts.runs.get(check.command)
            if run and run.failure:
                failure = Finding(run.failure, run.output)
                yield objection(check, moved_item, failure, facts.project.tree, run.unfinished)
        elif check.signal in PROJECT_SIGNALS:
            if found := PROJECT_SIGNALS[check.signal](facts.project):
                yield objection(check, moved_item, found, "")
            elif fails_closed and (cause := facts.incomplete_reason(check.signal)):
                unchecked = _incomplete(check, cause)
                yield objection(check, moved_item, unchecked, "", "Mend that source.")
        else:
            signal = ITEM_SIGNALS[check.signal]
            for case in facts.cases_for(purview):
                # Only a review made for this purview counts for it.
                reviews = tuple(each for each in case.reviews if each.persona == persona.id)
                # A child's commits meet the child's gate, and only what is serious holds its parent.
                own = signal.reads_diff and signal.weight < SERIOUS
                evidence = case.evidence.own if own else case.evidence
                if found := signal(replace(case, reviews=reviews, evidence=evidence)):
                    found = _with_caveat(found, case) if signal.reads_diff else found
                    yield objection(check, case.item.id, found, item_inputs(case))
                elif fails_closed and (cause := facts.incomplete_reason(check.signal, case)):
                    unchecked = _incomplete(check, cause)
                    fix = "Mend that, or check it yourself and override."
                    yield objection(check, case.item.id, unchecked, item_inputs(case), fix)


def _with_caveat(found: Finding, case: Case) -> Finding:
    """Say so where a finding rests on a link that is only inferred."""
    commits = case.evidence.commits_at(found.where)
    if not all(commit.likely_because for commit in commits):
        return found
    sha, why = commits[0].sha[:7], commits[0].likely_because
    remedy = f"If it is not: gembawalk item unlink {case.item.id} {sha}"
    return replace(found, text=f"{found.text} {sha} is only likely its work: {why}. {remedy}")


def _incomplete(check: Check, cause: str) -> Finding:
    return Finding(f"The {check.signal} check could not be completed: {cause}.", "", basis=cause)


def broken_roster(problems: Sequence[Problem], facts: GateFacts) -> Iterator[Objection]:
    """A typo must not remove a gate, so a broken persona file holds every gated transition."""
    transition = facts.transition
    if problems and transition.guards(facts.phase):
        yield Objection(
            persona="roster",
            authority=Authority.BLOCKING,
            transition=transition,
            check="persona_files",
            reason=f"A persona file is broken, so a gate may be missing. {problems[0]}",
            evidence="",
            fix="Mend the file; gembawalk persona check lists every fault.",
            inputs=digest([problem.message for problem in problems]),
            item=transition.item,
            incomplete=True,
        )
