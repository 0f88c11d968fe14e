"""Who is calling a server, and what they may do. It is the same in every mode."""

import asyncio
import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from enum import StrEnum
from hmac import compare_digest
from pathlib import Path

from msgspec.structs import replace

from gembawalk.config import tokens
from gembawalk.core.routing.hooks import workspace_of
from gembawalk.core.session import AGENT, Session
from gembawalk.core.startup import open_session
from gembawalk.core.sync.sync import sync
from gembawalk.domain.base.errors import ForbiddenError, GembaError

TOKEN_VARIABLE = "GEMBAWALK_TOKEN"
_MAX_REMOTE_AGE_SECONDS = 60


class Role(StrEnum):
    OPERATOR = "operator"
    AGENT = AGENT


class Right(StrEnum):
    READ = "read"
    CHECK = "check a gate"
    GET_NOTES = "get perspectives"
    ASK = "escalate and propose"
    CHANGE_PHASE = "change the phase"
    MOVE_ITEM = "start or close an item"
    REVIEW = "record a review"
    ACCEPT = "accept work, or send it back"
    PROVE = "run a proof"
    WALK = "lead a walk"
    ANSWER = "answer an escalation"
    FILTER = "change the filter"


_READING_RIGHTS = (Right.READ, Right.CHECK, Right.GET_NOTES)
AGENT_RIGHTS = (*_READING_RIGHTS, Right.ASK)


class Access:
    """What the holder of one role may do on a server, and the session that acts for them."""

    def __init__(self, session: Session, role: Role) -> None:
        self.role, self._read_only = role, session.caller.read_only
        caller = replace(session.caller, always_confirms=True, notices=session.caller.keeps_log)
        if role is Role.AGENT:
            # An agent is read-only too, so that the gatekeeper refuses whatever a front end lets
            # through, and the operator's pending actions are never written in an agent's name.
            caller = replace(caller, actor=role.value, is_agent=True, read_only=True)
        self.session = replace(session, caller=caller)
        self.stopping = asyncio.Event()
        """Set when the server shuts down, so that nobody is kept waiting."""
        self.checking, self._syncing = asyncio.Lock(), asyncio.Lock()
        self._syncs_begun = self._syncs_finished = 0

    def must_have(self, right: Right) -> None:
        if self.role is Role.AGENT and right not in AGENT_RIGHTS:
            raise ForbiddenError(f"only the operator may {right}; an agent can escalate or propose")
        if self._read_only and right not in _READING_RIGHTS:
            raise ForbiddenError("nothing can be changed with --read-only")

    @asynccontextmanager
    async def at(self, folder: str | None) -> AsyncIterator["Access"]:
        """The same rights in the worktree of this repository that `folder` is in, if it is in one."""
        own = self.session.workspace
        if (there := workspace_of(str(own.root), folder or "")).root == own.root:
            yield self
            return
        async with open_session(there, self.session.caller) as session:
            other = Access(session, self.role)
            other.checking = self.checking
            yield other

    async def catch_up(self) -> Session:
        """Read the sources as they are now. Requests that wait together share one reading."""
        session, arrived = self.session, self._syncs_begun
        async with self._syncing:
            if self._syncs_finished <= arrived:
                self._syncs_begun += 1
                await sync(session, max_age=_MAX_REMOTE_AGE_SECONDS)
                self._syncs_finished = self._syncs_begun
        return session


class Tokens:
    def __init__(self, session: Session) -> None:
        given = os.environ.get(TOKEN_VARIABLE)
        self.files: dict[Role, Path] = {
            role: tokens.path(session.workspace, role)
            for role in Role
            if not (given and role is Role.OPERATOR)
        }
        self._tokens = {role: tokens.kept(file) for role, file in self.files.items()}
        if given:
            self._tokens[Role.OPERATOR] = tokens.checked(given, TOKEN_VARIABLE)
        if len(set(self._tokens.values())) < len(Role):
            raise GembaError("the operator's token is the agents' too; give it one of its own")

    def reveal(self, role: Role) -> str:
        return self._tokens[role]

    def role(self, offered: bytes) -> Role | None:
        """Return the role that has this token. Every token is compared, in constant time."""
        same = [r for r, token in self._tokens.items() if compare_digest(offered, token.encode())]
        return same[0] if same else None
