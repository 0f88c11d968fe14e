"""Turn a reviewer's checks into objections."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.text import digest, listing
from gembawalk.domain.gates.rule import Objection, Transition
from gembawalk.domain.gates.shared_commits import once_for_all
from gembawalk.domain.personas.persona import Authority, Check, Persona, Purview
from gembawalk.domain.personas.roster import Problem
from gembawalk.domain.signals import PROJECT_SIGNALS, SERIOUS, SIGNALS, Finding, rules
from gembawalk.domain.signals.registry import Signal
from gembawalk.domain.signals.security import IF_NOT_A_SECRET, needs_rotating, where_they_are
from gembawalk.domain.work.case import Case, Project, Unreleased
from gembawalk.domain.work.evidence import Evidence
from gembawalk.domain.work.phases import Phase
from gembawalk.domain.work.rule import Rules
from gembawalk.domain.work.secrets import SECRET_CHECK, CommittedSecret, Scan, in_history

REVIEW_CHECK = "unreviewed_auth"
_MEND_OR_OVERRIDE = "Mend that, or check it yourself and override."
_TAKE_OUT = "Take it out of the file, or have git ignore a file that is meant to hold secrets."
_ROTATE_OR_DISMISS = (
    f"Rotate it, then record that: gembawalk secrets rotated SECRET --note TEXT. {IF_NOT_A_SECRET}"
)


class CommandResult(Struct, frozen=True):
    """What came of a team's own command."""

    failure: str = ""
    """Why the command failed; empty when it passed."""
    output: str = ""
    unfinished: str = ""
    """If it never ran to its end, what to do about that."""


class Coverage(Struct, frozen=True):
    """How much of the backlog was read."""

    unreliable: str = ""
    """Why a tracker that is in use cannot be relied on, if one cannot."""
    partial: str = ""
    """Why the backlog may lack some items, though those that it has are sound."""
    read: tuple[str, ...] = ()
    unread: dict[str, str] = {}
    """Each tracker that is left out without holding a gate, and why."""


class GateFacts(Struct, frozen=True):
    """What one transition is judged on."""

    transition: Transition
    phase: Phase
    cases: tuple[Case, ...]
    """The item that moves or, for a phase change, the work in progress."""
    rules: Rules = {}
    project: Project = Project()
    runs: Mapping[str, CommandResult] = {}
    """Each command's result. A command that is absent was not run, and objects to nothing."""
    trackers: Coverage = Coverage()
    git_error: str = ""
    unreleased: Unreleased | None = None
    """This is there when the transition enters shipping."""

    @property
    def wakes_security(self) -> bool:
        scan = self.unreleased.scan if self.unreleased else Scan()
        by_item = any(case.wakes_security for case in self.cases)
        return by_item or bool(scan.secrets or scan.incomplete_reason)

    def signal(self, check: Check) -> Signal[Any]:
        """A check on a team's rule has its own copy of the rule."""
        entries = check.rules or self.rules.get(check.signal)
        return rules.as_signal(entries) if entries else SIGNALS[check.signal]

    def incomplete_reason(self, check: Check, case: Case | None = None) -> str:
        """Say why it would not be a pass if the check's signal found nothing, or return ''."""
        signal = self.signal(check)
        if signal.counts_items:
            return self.trackers.unreliable or self.trackers.partial
        if case is None:
            return self.git_error
        unread = case.evidence.incomplete_reason if signal.reads_diff else ""
        unscanned = case.scan.incomplete_reason if signal.name == SECRET_CHECK else ""
        return (
            self.trackers.unreliable
            or unread
            or unscanned
            or rules.incomplete_reason(check.rules, case)
        )

    def cases_for(self, purview: Purview) -> list[Case]:
        """A purview that is only awake for auth work or a secret looks at nothing else."""
        by_phase = any(phase in purview.phases for phase in self.transition.phases(self.phase))
        return [case for case in self.cases if by_phase or case.wakes_security]


def guarding(purview: Purview, transition: Transition, phase: Phase) -> list[Check]:
    guards = transition.guards(phase)
    return list({c.name: c for c in purview.checks if guards.intersection(c.guards)}.values())


def item_inputs(case: Case) -> list[str]:
    """Return one for each of `Case.fingerprints`, and so the one to store first.

    They leave out status and comments, which change with the move that is judged.
    """
    item = case.item
    fields = (item.prose, item.type, item.priority, sorted(item.labels))
    return [digest(fields, fingerprint) for fingerprint in case.fingerprints]


def evidence_for(signal: Signal[Any], case: Case) -> Evidence:
    """A child's commits meet the child's gate, and only what is serious holds its parent."""
    return case.evidence.own if signal.reads_diff and signal.weight < SERIOUS else case.evidence


def objections(persona: Persona, purview: Purview, facts: GateFacts) -> Iterator[Objection]:
    for check in guarding(purview, facts.transition, facts.phase):
        checker = _Checker(persona, purview, check, facts)
        if check.command:
            yield from checker.command()
        elif check.signal in PROJECT_SIGNALS:
            yield from checker.project()
        else:
            yield from checker.items()


class _Checker:
    """One check of one reviewer, on one transition."""

    def __init__(self, persona: Persona, purview: Purview, check: Check, facts: GateFacts) -> None:
        self._persona, self._purview, self._check, self._facts = persona, purview, check, facts
        self._moved_item = facts.transition.item
        self._raised: set[str] = set()
        """The secrets that an objection has named already."""
        self._said: set[tuple[str, str, str]] = set()
        """What has been found in diffs so far. Several items may have the same commit."""

    def _objection(
        self, item: str | None, found: Finding, inputs: Sequence[str], fix: str = ""
    ) -> Objection:
        """A `fix` is given only for a check that could not be carried out."""
        check, persona = self._check, self._persona.id
        advice = fix or check.fix or (self._facts.signal(check).fix if check.signal else "")
        advice = advice.replace("{item}", item or "ID").replace("{persona}", persona)
        first, *others = (digest(each, found.basis, bool(fix)) for each in inputs)
        made = Objection(
            persona=persona,
            authority=self._purview.blocking_authority,
            transition=self._facts.transition,
            check=check.name,
            reason=found.text if item == self._moved_item else f"{item}: {found.text}",
            evidence=found.quote,
            fix=advice or f"Make `{check.command}` pass.",
            inputs=first,
            item=item,
            incomplete=bool(fix),
            items=tuple(dict.fromkeys([*filter(None, [item]), *found.items])),
        )
        return replace(made, also_known_as=tuple((made.id, each) for each in others))

    def _incomplete(self, cause: str) -> Finding | None:
        """Only a blocking reviewer objects to what could not be checked."""
        if not cause or self._purview.blocking_authority is not Authority.BLOCKING:
            return None
        text = f"The {self._check.signal} check could not be completed: {cause}."
        return Finding(text, "", basis=cause)

    def command(self) -> Iterator[Objection]:
        run = self._facts.runs.get(self._check.command)
        if run and run.failure:
            failure, tree = Finding(run.failure, run.output), self._facts.project.tree
            yield self._objection(self._moved_item, failure, [tree], run.unfinished)

    def project(self) -> Iterator[Objection]:
        signal, facts = self._facts.signal(self._check), self._facts
        if found := signal(facts.project):
            yield self._objection(self._moved_item, found, [""])
        elif unchecked := self._incomplete(facts.incomplete_reason(self._check)):
            yield self._objection(self._moved_item, unchecked, [""], "Mend that source.")

    def items(self) -> Iterator[Objection]:
        for case in self._facts.cases_for(self._purview):
            yield from self._item(case)
        if self._check.signal == SECRET_CHECK and self._facts.unreleased:
            yield from self._unreleased(self._facts.unreleased)

    def _item(self, case: Case) -> Iterator[Objection]:
        signal, item = self._facts.signal(self._check), case.item.id
        # Only a review made for this purview counts for it.
        reviews = tuple(each for each in case.reviews if each.persona == self._persona.id)
        evidence = evidence_for(signal, case)
        secrets = self._new_secrets(case.scan) if signal.name == SECRET_CHECK else ()
        scan = replace(case.scan, secrets=secrets)
        cause = self._facts.incomplete_reason(self._check, case)
        judged = replace(case, reviews=reviews, evidence=evidence, scan=scan)
        if not (found := signal(judged)):
            if unchecked := self._incomplete(cause):
                yield self._objection(item, unchecked, item_inputs(case), _MEND_OR_OVERRIDE)
        elif not signal.reads_diff:
            found = _with_origin(found, case) if signal.name == REVIEW_CHECK else found
            yield self._objection(item, found, item_inputs(case))
        elif secrets or (found.text, found.where, found.quote) not in self._said:
            self._said.add((found.text, found.where, found.quote))
            made = self._objection(item, _with_caveat(found, case), item_inputs(case))
            yield once_for_all(_listing(secrets, cause, made), found, signal, judged)

    def _new_secrets(self, scan: Scan) -> tuple[CommittedSecret, ...]:
        new = tuple(each for each in scan.secrets if each.fingerprint not in self._raised)
        self._raised.update(each.fingerprint for each in new)
        return new

    def _unreleased(self, unreleased: Unreleased) -> Iterator[Objection]:
        """A secret that would ship holds shipping, whether its item is closed or it has none."""
        tag, cause = self._facts.project.last_tag, unreleased.scan.incomplete_reason
        if secrets := self._new_secrets(unreleased.scan):
            owners = [*dict.fromkeys(i for each in secrets for i in unreleased.owners[each.sha])]
            text = where_they_are(secrets) + (f", committed since {tag}" if tag else "")
            text += f", in the work of {listing(owners)}." if owners else "."
            finding = Finding(f"{text} {needs_rotating(secrets)}", "", items=tuple(owners))
            found = self._objection(None, finding, [""])
            yield _listing(secrets, cause, replace(found, fix=_ROTATE_OR_DISMISS))
        elif unchecked := self._incomplete(cause):
            yield self._objection(None, unchecked, [""], _MEND_OR_OVERRIDE)


def _listing(
    secrets: tuple[CommittedSecret, ...], unscanned: str, objection: Objection
) -> Objection:
    """Show every secret, and what was not scanned. An override covers that and nothing later."""
    if not secrets:
        return objection
    shown = (sorted(each.fingerprint for each in secrets), unscanned)
    others = [(name, digest(inputs, shown)) for name, inputs in objection.also_known_as]
    return replace(
        objection,
        reason=objection.reason + (f" There may be more: {unscanned}." if unscanned else ""),
        evidence="\n".join(each.in_full for each in secrets),
        inputs=digest(objection.inputs, shown),
        secrets=secrets,
        fix=objection.fix if in_history(secrets) else _TAKE_OUT,
        # Version 0.1's inputs, which come last, did not name the secrets.
        also_known_as=(*others, *objection.also_known_as[-1:]),
    )


def _with_origin(found: Finding, case: Case) -> Finding:
    """Say why an item with no auth label of its own counts as auth work."""
    if (origin := case.relations.auth_through) in ("", case.item.id):
        return found
    return replace(found, text=f"{found.text} It is part of {origin}, which has an auth label.")


def _with_caveat(found: Finding, case: Case) -> Finding:
    """Say so where a finding rests on a link that is only inferred."""
    commits = case.evidence.commits_at(found.where)
    if not all(commit.likely_because for commit in commits):
        return found
    sha, why = commits[0].sha[:7], commits[0].likely_because
    remedy = f"If it is not: gembawalk item unlink {case.item.id} {sha}"
    return replace(found, text=f"{found.text} {sha} is only likely its work: {why}. {remedy}")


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
