"""Catch up with the world: persona files, pending writes, sources, and what follows from them."""

import asyncio

from gembawalk.core import observer, outbox, record, roster, sources, violations
from gembawalk.core.session import Session
from gembawalk.domain.perspectives import Note
from gembawalk.store import walks


async def sync(session: Session) -> list[Note]:
    """Returns the notes that personas offered on epics that have moved."""
    async with session.syncing:
        await asyncio.to_thread(session.load_files)
        await roster.note_changes(session)
        await outbox.drain(session)
        ours = await walks.expecting_change(session.db)
        await sources.refresh(session)
        if ours:
            versions = await (await session.index()).versions(ours)
            async with session.db.transaction():
                for item in ours:
                    await walks.change_arrived(session.db, item, versions.get(item, ""))
        epics = await observer.observe(session)
        await violations.release(session)
        await record.offer(session)
    if not epics:
        return []

    from gembawalk.core import perspectives

    return await perspectives.on_epics(session, epics)
