"""The one door to a proof: who may ask for it, what is confirmed first, and what is kept."""

import asyncio

from msgspec.structs import replace

from gembawalk.core.backlog import work
from gembawalk.core.changes import gatekeeper
from gembawalk.core.gates import team_commands, violations
from gembawalk.core.proof import planning, running
from gembawalk.core.proof.planning import Plan
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import digest, listing
from gembawalk.domain.proof import commands
from gembawalk.domain.walk.outcome import Answer, Outcome
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.phases import Mode
from gembawalk.domain.work.proof import Proof, ProofOutcome
from gembawalk.store.review import proofs
from gembawalk.trackers.git.repository import WORKTREE

_MAX_AUTHORS = 10


class _Turn(asyncio.Lock):
    """One proof runs at a time, since two might want the same port or database."""


async def prove(
    session: Session,
    name: str,
    answer: Answer,
    *,
    again: bool = False,
    progress: running.Progress = lambda step: None,
) -> Proof | Outcome:
    """Return the proof, or an outcome that has to be confirmed first. Call `sync` before.

    A proof of the same change by the same commands is not run again without `again`.
    """
    await _must_be_allowed(session)
    case = await work.with_net_change(
        session, await work.case(session, await work.find(session, name))
    )
    if any(commit.sha == WORKTREE for commit in case.evidence.commits):
        raise GembaError("only committed work can be proved; commit it first")
    inputs, kept = digest(session.settings.prove_command), case.proof
    if kept and not again and kept.inputs == inputs and kept.outcome is not ProofOutcome.ERROR:
        return kept
    if isinstance(made := await planning.plan(session, case), Plan):
        if (outcome := await _confirm(session, case, made, answer)).outcome != "done":
            return outcome
        if (turn := session.shared(_Turn)).locked():
            progress("waiting for another proof")
        async with turn:
            seconds = session.settings.prove_timeout
            made = await running.run(session.workspace.root, made, seconds, progress)
    name, actor = case.item.id, session.caller.actor
    proof = replace(made, item=name, at=session.now(), by=actor, inputs=inputs)
    async with session.write_transaction():
        await proofs.save(session.db, case.fingerprints[0], proof)
        await session.log(EventType.PROOF_FINISHED, item=name, outcome=proof.outcome)
    await violations.release(session)
    return proof


async def _must_be_allowed(session: Session) -> None:
    session.must_be_the_operator("run a proof")
    session.must_be_writable()
    if not session.workspace.in_git:
        raise GembaError(f"{session.workspace.root} is not in a git repository")
    # What is trusted is the file as it is now, so the command has to come from that.
    await asyncio.to_thread(session.config.reload)
    if not commands.by_language(session.settings.prove_command):
        raise GembaError(
            'no prove_command is set; put one such as prove_command = "pytest {tests}" in '
            ".gemba/gembawalk.toml"
        )
    theirs = await asyncio.to_thread(team_commands.prove_commands, session)
    if theirs and not await asyncio.to_thread(team_commands.trusted, session):
        raise GembaError(
            "this repository sets prove_command, and is not trusted; run gembawalk trust"
        )


async def _confirm(session: Session, case: Case, plan: Plan, answer: Answer) -> Outcome:
    """The nonce is good for exactly these commits and commands."""
    name, doubts = case.item.id, []
    if authors := listing(plan.unmerged_authors, _MAX_AUTHORS):
        doubts.append(f"This runs code that is not on the main line, by {authors}.")
    if not await asyncio.to_thread(team_commands.trusted, session):
        doubts.append("This runs the code of a repository that you have not trusted.")
    lines = [redact(command.line) for command in plan.commands]
    summary = [
        f"Prove {name}: run {listing(plan.tests)} in a scratch copy of {plan.tip[:7]}.",
        *(f"Runs: {line}" for line in lines),
        *doubts,
        "It can read and change whatever you can.",
    ]

    async def log() -> None:
        await session.log(EventType.PROOF_STARTED, item=name, sha=plan.tip, commands=lines)

    async def change() -> gatekeeper.Change:
        shown = (plan.tip, [commit.sha for commit in plan.commits], plan.commands)
        return gatekeeper.Change(("prove", name), summary, log, list(Mode) if doubts else (), shown)

    return await gatekeeper.submit(session, answer, change, syncs=False)
