"""Gather the facts about a transition, and put them to its reviewers. Nothing is filed here."""

import asyncio
from collections.abc import Sequence
from enum import IntEnum

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.core.backlog import coverage, release, work
from gembawalk.core.gates import roster
from gembawalk.core.models import consent
from gembawalk.core.session import Session
from gembawalk.domain.base.text import digest
from gembawalk.domain.gates import checks, rule, scope
from gembawalk.domain.gates.checks import CommandResult, GateFacts
from gembawalk.domain.gates.rule import Objection, Transition
from gembawalk.domain.gates.scope import CheckResult
from gembawalk.domain.personas.persona import Check
from gembawalk.domain.signals import PROJECT_SIGNALS
from gembawalk.domain.work.case import Case, Project
from gembawalk.store import gates
from gembawalk.trackers.programs import ProgramError


class Effort(IntEnum):
    SIGNALS = 0
    """Apply the rules alone."""
    STORED = 1
    """Also use what commands and models said last time. Nothing is run or asked."""
    REUSE = 2
    """Run a command, or ask a model, only where there is no result for these inputs."""
    FRESH = 3
    """Run every command again, and ask again where a verdict could not be completed."""


class Judgement(Struct, frozen=True):
    reviewers: tuple[str, ...] = ()
    objections: tuple[Objection, ...] = ()
    """Objections that an override covers are left out."""
    holds: tuple[Objection, ...] = ()
    facts: tuple[GateFacts, ...] = ()
    results: tuple[CheckResult, ...] = ()

    def __add__(self, other: "Judgement") -> "Judgement":
        return Judgement(
            tuple(dict.fromkeys(self.reviewers + other.reviewers)),
            self.objections + other.objections,
            self.holds + other.holds,
            self.facts + other.facts,
            self.results + other.results,
        )

    @property
    def fingerprint(self) -> str:
        """This changes whenever anything that the operator was shown does."""
        items = [f.cases[0] for f in self.facts if f.transition.kind != "phase"]
        objected = [(each.id, each.inputs, each in self.holds) for each in self.objections]
        return digest(self.reviewers, objected, [checks.item_inputs(case)[0] for case in items])


async def judge(
    session: Session, transition: Transition, effort: Effort, *, case: Case | None = None
) -> Judgement:
    """`case` is the item that moves, where the caller has it already."""
    phase, personas = await session.phase(), await roster.gatekeepers(session)
    if transition.kind == "phase":
        underway = await work.get(session, await (await session.index()).underway())
        cases = await work.cases(session, [underway[name] for name in sorted(underway)])
    else:
        cases = [case or await work.case(session, await work.find(session, transition.subject))]
    cases = [await work.with_set_aside(session, each) for each in cases]
    overrides = await gates.overrides(session.db)
    if transition.guards(phase) and (overrides or effort > Effort.SIGNALS):
        cases = [await work.with_net_change(session, each) for each in cases]
    facts = GateFacts(transition, phase, tuple(cases), session.roster.rules)
    if transition.guards(phase):
        facts = await _gathered(session, facts)
    reviewers = rule.reviewers(personas, transition, phase, facts.wakes_security)
    names = tuple(persona.id for persona, _ in reviewers)
    if not transition.guards(phase):
        return Judgement(names, facts=(GateFacts(transition, phase, ()),))

    guarding = [c for _, purview in reviewers for c in checks.guarding(purview, transition, phase)]
    commands = [check for check in guarding if check.command and effort > Effort.SIGNALS]
    if transition.kind != "phase" and (
        commands or any(c.signal in PROJECT_SIGNALS for c in guarding)
    ):
        facts = await _with_project(session, facts)
    facts = await _with_runs(session, facts, commands, effort)
    # A rule that was edited is still checked as it was, until the edit is confirmed.
    rules = [each for check in guarding for each in check.rules]
    matched = [await work.with_matches(session, each, rules) for each in facts.cases]
    facts = replace(facts, cases=tuple(matched))

    def by_rule() -> list[Objection]:
        found = [each for reviewer in reviewers for each in checks.objections(*reviewer, facts)]
        return [*checks.broken_roster(session.roster.broken, facts), *found]

    objections = await asyncio.to_thread(by_rule)
    ask = effort >= Effort.REUSE and await consent.usable(session)
    if ask or (effort > Effort.SIGNALS and await gates.has_verdicts(session.db)):
        from gembawalk.core.gates import verdicts

        retry = effort is Effort.FRESH
        objections += await verdicts.objections(session, reviewers, facts, ask=ask, retry=retry)
    standing = rule.unexcused(objections, overrides)
    has_tests = bool(session.settings.test_command.strip())
    setting = scope.Setting(session.workspace.in_git, has_tests, ask)
    results = scope.results(personas, facts, objections, standing, setting)
    return Judgement(names, tuple(standing), tuple(rule.holding(standing)), (facts,), results)


async def _gathered(session: Session, facts: GateFacts) -> GateFacts:
    """Add the facts that are needed whoever the reviewers turn out to be."""
    facts = replace(facts, trackers=await coverage.of_trackers(session))
    if facts.transition.kind == "phase":
        facts = await _with_project(session, facts)
    if facts.transition.ships(facts.phase):
        facts = replace(facts, unreleased=await release.unreleased(session, facts.project.last_tag))
    return facts


async def _with_project(session: Session, facts: GateFacts) -> GateFacts:
    try:
        return replace(facts, project=await work.project(session), git_error="")
    except ProgramError as error:
        bugs = tuple(await (await session.index()).critical_bugs())
        return replace(facts, project=Project(bugs), git_error=str(error))


async def _with_runs(
    session: Session, facts: GateFacts, commands: Sequence[Check], effort: Effort
) -> GateFacts:
    before = facts.project
    runs: dict[str, CommandResult] = {}
    ran = []
    for check in {check.command: check for check in commands}.values():
        tree, last = await gates.last_run(session.db, check.command) or (None, CommandResult())
        if effort is Effort.STORED:
            # A failure stands until the command is run again. A pass is good for its own tree only.
            runs |= {check.command: last} if last.failure or tree == before.tree else {}
        elif effort is Effort.REUSE and tree == before.tree:
            runs[check.command] = last
        else:
            from gembawalk.core.gates import team_commands

            runs[check.command] = await team_commands.run(session, check)
            ran.append(check.command)
    if ran:
        # A command may leave files behind. The operator confirms the tree as it is afterwards.
        facts = await _with_project(session, facts)
        for command in ran:
            if facts.project.tracked_tree != before.tracked_tree and not runs[command].failure:
                failure = "Tracked files changed while the check ran."
                runs[command] = CommandResult(failure, unfinished="Try again.")
            await gates.save_run(session.db, command, facts.project.tree, runs[command])
    return replace(facts, runs=runs)
