"""Catch up with the world: persona files, sources, pending writes, and what follows from them."""

import asyncio
from math import inf

from gembawalk.core.backlog import inbox
from gembawalk.core.gates import record, roster, violations
from gembawalk.core.routing import metrics
from gembawalk.core.session import Session
from gembawalk.core.sources import sources
from gembawalk.core.sync import observer
from gembawalk.core.writes import delivery
from gembawalk.domain.base.events import EventType
from gembawalk.domain.notes.note import Note
from gembawalk.store import walks


async def sync(
    session: Session, *, max_age: float = inf, idle: bool = False, just_read: bool = False
) -> list[Note]:
    """Catch up, and return the notes on epics that moved.

    `max_age` and `idle` are as for `sources.refresh`. With `just_read`, the caller has synced to
    judge the writes that it then queued, so the trackers are read only once those have landed.
    """
    async with session.syncing:
        await asyncio.to_thread(session.config.reload)
        await session.renew_index()
        if not session.caller.keeps_log:  # what follows is left for the next run that may log it
            await sources.refresh(session, max_age=max_age, idle=idle)
            return []
        await roster.note_changes(session)
        epics = [] if just_read else await _read_trackers(session, max_age, idle=idle)
        if idle and await delivery.is_due(session):  # a write that has waited meets its gate again
            epics += await _read_trackers(session, max_age)
        if await delivery.deliver_pending(session) or just_read:
            epics += await _read_trackers(session, max_age)
        await violations.release(session)
        await inbox.close_moot(session)
        await record.offer(session)
        await metrics.observe(session)
    if not epics:
        return []

    from gembawalk.core.notes import perspectives

    return await perspectives.on_epics(session, epics)


async def _read_trackers(
    session: Session, max_age: float, *, idle: bool = False
) -> list[tuple[str, EventType]]:
    just_written = await walks.expecting_change(session.db)
    await sources.refresh(
        session, max_age=0 if just_written else max_age, idle=idle and not just_written
    )
    if just_written and not await sources.unreadable(session, git=False):
        versions = await (await session.index()).versions(just_written)
        async with session.db.transaction():
            for item in just_written:
                await walks.change_arrived(session.db, item, versions.get(item, ""))
    return await observer.observe(session)
