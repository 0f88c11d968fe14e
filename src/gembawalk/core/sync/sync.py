"""Catch up with the world: persona files, sources, pending writes, and what follows from them."""

import asyncio

from gembawalk.core.backlog import inbox, sources
from gembawalk.core.gates import record, roster, violations
from gembawalk.core.routing import metrics
from gembawalk.core.session import Session
from gembawalk.core.sync import observer
from gembawalk.core.writes import delivery
from gembawalk.domain.notes.choosing import Note
from gembawalk.store import walks


async def sync(session: Session) -> list[Note]:
    """Returns the notes that personas offered on epics that have moved."""
    async with session.syncing:
        await asyncio.to_thread(session.load_files)
        await roster.note_changes(session)
        epics = await _read(session)
        if await delivery.drain(session):
            epics += await _read(session)
        await violations.release(session)
        await inbox.close_moot(session)
        await record.offer(session)
        await metrics.observe(session)
    if not epics:
        return []

    from gembawalk.core.notes import perspectives

    return await perspectives.on_epics(session, epics)


async def _read(session: Session) -> list[tuple[str, str]]:
    ours = await walks.expecting_change(session.db)
    if ours:
        session.fresh_after = session.now()
    await sources.refresh(session)
    if ours and not await sources.unreadable(session, git=False):
        versions = await (await session.index()).versions(ours)
        async with session.db.transaction():
            for item in ours:
                await walks.change_arrived(session.db, item, versions.get(item, ""))
    return await observer.observe(session)
