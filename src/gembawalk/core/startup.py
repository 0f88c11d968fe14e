"""Open a workspace for a front end."""

import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

from gembawalk.config.workspace import Workspace, discover
from gembawalk.core.gates import roster
from gembawalk.core.session import Caller, Session, connect
from gembawalk.store import values


@asynccontextmanager
async def open_session(
    where: Path | Workspace, caller: Caller | None = None, now: Callable[[], float] = time.time
) -> AsyncIterator[Session]:
    """An edit to the persona files is noted first, so that none can weaken a gate unseen."""
    workspace = discover(where) if isinstance(where, Path) else where
    async with connect(workspace, caller or Caller(), now) as session:
        if not await values.FIRST_RUN.get(session.db):
            await values.FIRST_RUN.set(session.db, now())
        await roster.note_changes(session)
        yield session
