"""Retry an action that failed or is waiting, or give up on it."""

from msgspec.structs import replace

from gembawalk.core.backlog import sources
from gembawalk.core.session import Session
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


async def drop(session: Session, write_id: int) -> Write:
    async with session.db.transaction():
        write = await _outstanding(session, write_id)
        if write.begun and write.state is WriteState.PENDING:
            raise GembaError(f"'{write.action.describe()}' is being written; try again in a moment")
        await writes.save(session.db, write := replace(write, state=WriteState.DROPPED, detail=""))
        await session.log(
            EventType.ACTION_DROPPED, item=write.action.item, action=write.action.describe()
        )
    return write


async def retry(session: Session, write_id: int) -> Write:
    """Queue it again, against the item as it is now. The next `sync` applies it."""
    await sources.refresh(session)
    async with session.db.transaction():
        write = await _outstanding(session, write_id)
        item = await outbox.subject(session, write.action)
        write = replace(write, state=WriteState.PENDING, basis=basis(item) if item else "")
        await writes.save(session.db, write)
        await session.log(
            EventType.ACTION_RETRIED, item=write.action.item, action=write.action.describe()
        )
    return write
