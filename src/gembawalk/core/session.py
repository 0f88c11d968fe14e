"""One open workspace: what every use case is handed."""

import asyncio
import getpass
import os
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from gembawalk.config import personas, settings
from gembawalk.config.workspace import Workspace, discover, prepare_state
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.phases import Mode, Phase
from gembawalk.store import events, values
from gembawalk.store.database import Database
from gembawalk.store.schema import open_state

if TYPE_CHECKING:
    from gembawalk.llm.client import Client
    from gembawalk.trackers.index.index import Index
    from gembawalk.trackers.source import Source


def _user() -> str:
    try:
        return os.environ.get("GEMBAWALK_ACTOR") or getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "operator"


class Session:
    def __init__(self, workspace: Workspace, db: Database, closing: AsyncExitStack) -> None:
        self.workspace, self.db, self.closing = workspace, db, closing
        self.actor = _user()
        self.now: Callable[[], float] = time.time
        self.offline = False
        self.read_only = False
        self.for_agent = False
        """Its model calls come out of the agents' budget."""
        self.confirms_itself = True
        """In unsupervised mode a phase change needs no second step. Over HTTP it always does."""
        self.trusted_once = False
        """The repository's commands may run, for this session only."""
        self.interactive = False
        """Someone is pressing keys, so heavy reading goes to another process."""
        self.syncing, self.connecting = asyncio.Lock(), asyncio.Lock()
        self.client: Client | None = None
        self.turned_away = (0.0, "")
        """Until when, and why, no volunteered note is worth asking for."""
        self.fresh_after = time.time()
        """A tracker across the network is read again if it was last tried before this."""
        self.sources: dict[str, Source] = {}
        self._index: Index | None = None
        self._opening = asyncio.Lock()
        self._roster_stamp = ""
        self.load_files()

    def load_files(self) -> None:
        self.settings, self.warnings = settings.load(self.workspace)
        # The same object while nothing changes, so that what is built on it can be kept.
        if (stamp := personas.stamp(self.workspace, self.settings)) != self._roster_stamp:
            self.roster, self._roster_stamp = (
                personas.load(self.workspace, self.settings, stamp),
                stamp,
            )

    async def index(self) -> "Index":
        from gembawalk.trackers.index.index import Index

        async with self._opening:
            if self._index is None:
                self._index = await Index.open(self.workspace.cache_dir)
                self.closing.push_async_callback(self._index.db.close)
        return self._index

    def must_be_writable(self) -> None:
        if self.read_only:
            raise GembaError("nothing can be changed with --read-only")

    async def phase(self) -> Phase:
        return await values.PHASE.get(self.db)

    async def mode(self) -> Mode:
        return await values.MODE.get(self.db)

    async def log(self, kind: str, actor: str = "", /, **data: object) -> None:
        """Call it inside the transaction that makes the change."""
        await events.append(self.db, self.now(), kind, actor or self.actor, data)


@asynccontextmanager
async def open_session(
    where: Path | Workspace,
    *,
    offline: bool = False,
    read_only: bool = False,
    now: Callable[[], float] = time.time,
) -> AsyncIterator[Session]:
    from gembawalk.core.gates import roster

    workspace = discover(where) if isinstance(where, Path) else where
    async with AsyncExitStack() as closing:
        prepare_state(workspace)
        db = await open_state(workspace.database)
        closing.push_async_callback(db.close)
        prepare_state(workspace)  # which now notes that the file has been filled
        session = Session(workspace, db, closing)
        session.offline, session.read_only, session.now = offline, read_only, now
        if not await values.FIRST_RUN.get(db):
            await values.FIRST_RUN.set(db, now())
        await roster.note_changes(session)
        yield session
