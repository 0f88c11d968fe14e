"""One open workspace, and who it is open for. Every use case is handed one."""

import asyncio
import getpass
import os
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Container
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from typing import TYPE_CHECKING, Any, TypeVar, cast

from msgspec import Struct, field

from gembawalk.config import personas, settings
from gembawalk.config.workspace import Workspace, prepare_state
from gembawalk.domain.base.errors import ForbiddenError, GembaError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.personas.roster import Roster
from gembawalk.domain.work.phases import Mode, Phase
from gembawalk.store import events, values
from gembawalk.store.database import Database
from gembawalk.store.schema import open_state
from gembawalk.trackers.index.known_names import KnownNames

if TYPE_CHECKING:
    from gembawalk.trackers.index.index import Index

T = TypeVar("T")
AGENT = "agent"
"""The name under which agents act."""


def _user_name() -> str:
    try:
        return os.environ.get("GEMBAWALK_ACTOR") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "operator"


class Caller(Struct, frozen=True, kw_only=True):
    """Who a session acts for, and what it may do in their name."""

    actor: str = field(default_factory=_user_name)
    offline: bool = False
    read_only: bool = False
    notices: bool = False
    """Though it is read-only, it records what it sees, such as a move made in a tracker."""
    is_agent: bool = False
    """An agent's model calls come out of the agents' budget."""
    always_confirms: bool = False
    """A phase change needs its nonce even in unsupervised mode, as it does over HTTP."""
    trusted_once: bool = False
    """The repository's commands may run, for this session only."""
    interactive: bool = False
    """Someone is waiting on keys or streams, so heavy reading goes to another process."""

    @property
    def keeps_log(self) -> bool:
        return self.notices or not self.read_only


class ConfigFiles:
    """The settings and the roster, as they were last read from their files."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._roster_stamp = workspace, ""
        self.reload()

    def reload(self) -> None:
        self.settings, self.warnings = settings.load(self._workspace)
        # The roster stays the same object while nothing changes, so that its router can be kept.
        if (stamp := personas.stamp(self._workspace, self.settings)) != self._roster_stamp:
            self.roster = personas.load(self._workspace, self.settings, stamp)
            self._roster_stamp = stamp


class _OpenIndex:
    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.index: Index | None = None


class Session(Struct, frozen=True, eq=False):
    """An open workspace. A copy with another `caller` shares everything else with the original."""

    workspace: Workspace
    db: Database
    caller: Caller
    config: ConfigFiles
    closing: AsyncExitStack
    now: Callable[[], float]
    known: Container[str]
    """The commit hashes and ids of the workspace, as a `keep` for `redact`."""
    opened_at: float = field(default_factory=time.time)
    syncing: asyncio.Lock = field(default_factory=asyncio.Lock)
    _shared: dict[type, Any] = {}

    @property
    def settings(self) -> settings.Settings:
        return self.config.settings

    @property
    def roster(self) -> Roster:
        return self.config.roster

    def shared(self, kind: type[T]) -> T:
        """Return this session's one instance of `kind`, in which a module keeps what it has loaded."""
        if kind not in self._shared:
            self._shared[kind] = kind()
        return cast(T, self._shared[kind])

    async def index(self) -> "Index":
        from gembawalk.trackers.index.index import Index

        async with (opened := self.shared(_OpenIndex)).lock:
            if opened.index is None:
                opened.index = await Index.open(self.workspace.cache_dir)
                self.closing.push_async_callback(opened.index.db.close)
        return opened.index

    async def renew_index(self) -> bool:
        """Start on an empty index if the last was found damaged, and return whether it was."""
        index = self.shared(_OpenIndex).index
        return index is not None and await index.db.renew()

    async def despite_a_damaged_index(self, action: Callable[[], Awaitable[T]]) -> T:
        """Run `action` once more, on a new index, if it met damage before it had changed anything."""
        began = self.now()
        try:
            return await action()
        except GembaError:
            if not await self.renew_index():
                raise
            if any(event.at >= began for event in await events.latest(self.db, 1)):
                raise
        return await action()

    def must_be_writable(self) -> None:
        if self.caller.read_only:
            raise GembaError("nothing can be changed with --read-only")

    def must_be_the_operator(self, to: str) -> None:
        if self.caller.is_agent:
            raise ForbiddenError(f"only the operator may {to}")

    def write_transaction(self) -> AbstractAsyncContextManager[None]:
        """Return a transaction for a change that the caller asked for, which --read-only refuses."""
        self.must_be_writable()
        return self.db.transaction()

    async def phase(self) -> Phase:
        return await values.PHASE.get(self.db)

    async def mode(self) -> Mode:
        return await values.MODE.get(self.db)

    async def log(self, kind: EventType, actor: str = "", /, **data: object) -> None:
        """Add an event to the audit log. Call it inside the transaction that makes the change."""
        if self.caller.keeps_log:
            await events.append(self.db, self.now(), kind, actor or self.caller.actor, data)


@asynccontextmanager
async def connect(
    workspace: Workspace, caller: Caller, now: Callable[[], float] = time.time
) -> AsyncIterator[Session]:
    """Open the state database alone. Front ends use `startup.open_session`, which does the rest."""
    async with AsyncExitStack() as closing:
        prepare_state(workspace)
        known = KnownNames(workspace.cache_dir, caller.actor)
        closing.callback(known.close)
        db = await open_state(workspace.database, known)
        closing.push_async_callback(db.close)
        prepare_state(workspace)  # this second call records that the database has been filled
        yield Session(workspace, db, caller, ConfigFiles(workspace), closing, now, known)
