"""A team's own check commands. One that came with the repository runs only once it is trusted."""

import asyncio

from msgspec import Struct

from gembawalk.config import personas, settings, trust
from gembawalk.core.gates import roster
from gembawalk.core.session import Session
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.gates.checks import CommandResult
from gembawalk.domain.personas.persona import Check, check_commands
from gembawalk.domain.proof import commands as proof_commands
from gembawalk.trackers import programs, shell

_MAX_OUTPUT_LINES = 12


class Request(Struct, frozen=True):
    """What trusting the repository would allow."""

    commands: list[str]
    redirect: str
    fingerprint: str


def _users_own(session: Session) -> set[str]:
    return check_commands(personas.without_the_teams(session.workspace).personas)


def prove_commands(session: Session) -> set[str]:
    """The commands for a proof that came with the repository."""
    in_force, own = session.settings, settings.users_own(session.workspace)
    theirs, mine = (proof_commands.by_language(each.prove_command) for each in (in_force, own))
    return {*theirs.values()} - {*mine.values()}


def trusted(session: Session) -> bool:
    return session.caller.trusted_once or trust.is_trusted(session.workspace)


async def trust_request(session: Session) -> Request:
    workspace = session.workspace
    fingerprint = trust.fingerprint(workspace)
    hooks = trust.beads_hooks(workspace)
    theirs = check_commands(await roster.gatekeepers(session)) - _users_own(session)
    theirs |= prove_commands(session)
    return Request(sorted(theirs) + hooks, ", ".join(trust.ways_out(workspace)), fingerprint)


async def grant_trust(session: Session, request: Request) -> None:
    session.must_be_the_operator("trust a workspace")
    session.must_be_writable()
    trust.grant(session.workspace, request.fingerprint)
    await session.log(EventType.WORKSPACE_TRUSTED, commands=request.commands)


async def revoke_trust(session: Session) -> None:
    session.must_be_writable()
    trust.revoke(session.workspace)
    await session.log(EventType.WORKSPACE_UNTRUSTED)


async def run(session: Session, check: Check) -> CommandResult:
    name = f"`{redact(check.command)}`"
    if not trusted(session) and check.command not in await asyncio.to_thread(_users_own, session):
        refusal = f"{name} was not run: this repository is not trusted."
        return CommandResult(refusal, unfinished="Run gembawalk trust.")
    try:
        result = await shell.run(check.command, session.workspace.root, seconds=check.timeout)
    except programs.ProgramError:
        late = f"{name} did not finish within {check.timeout} s."
        return CommandResult(late, unfinished="Make it quicker, or raise its time limit.")
    failure = f"{name} failed with exit status {result.code}." if result.code else ""
    return CommandResult(failure, shell.last_lines(result.text, _MAX_OUTPUT_LINES))
