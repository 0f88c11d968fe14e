"""Retry an action that failed or is waiting, or give up on it."""

from msgspec.structs import replace

from gembawalk.core.session import Session
from gembawalk.core.sources import sources
from gembawalk.core.writes import outbox
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.walk.walk import Write, WriteState
from gembawalk.domain.work.actions import basis
from gembawalk.store import writes


async def _outstanding(session: Session, write_id: int) -> Write:
    session.must_be_writable()
    if (write := await writes.get(session.db, write_id)) is None:
        raise GembaError(f"there is no action {write_id}")
    if not write.outstanding:
        raise GembaError(f"action {write_id} is already {write.state}")
    return write


async def _log(session: Session, kind: EventType, write: Write) -> None:
    await session.log(kind, item=write.action.item, action=write.action.describe())


async def drop(session: Session, write_id: int) -> Write:
    async with session.db.transaction():
        write = await _outstanding(session, write_id)
        if write.begun and write.state is WriteState.PENDING:
            raise GembaError(f"'{write.action.describe()}' is being written; try again in a moment")
        await writes.save(session.db, write := replace(write, state=WriteState.DROPPED, detail=""))
        await _log(session, EventType.ACTION_DROPPED, write)
    return write


async def retry(session: Session, write_id: int) -> Write:
    """Queue an action again, against the item as it is now. The next `sync` applies it."""
    await sources.refresh(session)
    async with session.db.transaction():
        write = await _outstanding(session, write_id)
        if write.source not in sources.registry(session).names:
            raise GembaError(f"{outbox.tracker(session, write.source)}; install it, or drop this")
        item = await outbox.subject(session, write.action)
        write = replace(
            write, state=WriteState.PENDING, basis=basis(item) if item else "", retried=True
        )
        await writes.save(session.db, write)
        await _log(session, EventType.ACTION_RETRIED, write)
    return write
