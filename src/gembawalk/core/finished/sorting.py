"""Keep the table of finished work up to date. It is asked often, so it is quick when nothing is new."""

import asyncio

from msgspec.structs import replace

from gembawalk.core.backlog import waiting
from gembawalk.core.evidence import inference, scanning
from gembawalk.core.session import Session
from gembawalk.core.sources import sources
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.text import digest
from gembawalk.domain.walk.agenda import FIRST_LOOK_BACK
from gembawalk.store import events, values
from gembawalk.store.review import finished
from gembawalk.trackers.git import history

MAX_TO_WAIT_FOR = 1000
"""New closed items and commits, counted together. A busy week has about 300 of each."""
_GATE_EVENTS = (
    EventType.PURVIEW_REVIEWED,
    EventType.ITEM_NOT_AUTH,
    EventType.RECORD_TAKEN_OVER,
    EventType.SECRET_DISMISSED,
    EventType.SECRET_ROTATED,
    EventType.SECRET_REOPENED,
)
"""These can end a reason to look, or bring one back."""
_OTHER_EVENTS = (
    EventType.WALK_UNDONE,
    EventType.ACTION_DROPPED,
    EventType.ACTION_APPLIED,
    EventType.ITEM_MOVED,
    EventType.ITEM_LINKED,
    EventType.ITEM_UNLINKED,
    EventType.PROOF_FINISHED,
    EventType.CRITERIA_CHECKED,
)


class _Turn(asyncio.Lock):
    """Of several tasks that need the work sorted, one sorts it and the others wait."""


async def start(session: Session) -> float:
    """Work that was finished from this time on waits until it is decided on."""
    return await values.FIRST_RUN.get(session.db) - FIRST_LOOK_BACK


async def _inputs(session: Session) -> waiting.Sorted:
    db, index = session.db, (await session.index()).db
    gates, others = [
        max((event.id for event in await events.latest(db, 1, *types)), default=0)
        for types in (_GATE_EVENTS, _OTHER_EVENTS)
    ]
    items = await index.rows("SELECT max(generation), count(*) FROM items WHERE tracked")
    found = (items, await history.SEEN.get(index), await inference.stamp(session))
    stamp = digest(found, gates, others, await start(session), session.roster.rules)
    return waiting.Sorted(stamp, await finished.last_number(db), gates)


async def is_current(session: Session) -> bool:
    last = await waiting.SORTED.get((await session.index()).db)
    return last.stamp == (await _inputs(session)).stamp


async def catch_up(session: Session) -> None:
    """Sort what has been finished, or has changed, since the last time. Call `sync` first."""
    async with session.shared(_Turn):
        if await is_current(session):
            return None
        if session.caller.interactive:
            await sources.run_helper(session, [], "core.finished.helper")
            return None

        from gembawalk.core.finished import assessing

        async with scanning.setting_up(session, since := await start(session)):
            await inference.catch_up(session, since)
            inputs = replace(await _inputs(session), amount=await _amount(session))
            return await assessing.update(session, since, inputs)


async def catch_up_unless_long(session: Session) -> int:
    """As `catch_up`, up to a limit. Past it, sort nothing, and return how much is new."""
    if await is_current(session):
        return 0
    last = await waiting.SORTED.get((await session.index()).db)
    if (new := await _amount(session) - last.amount) > MAX_TO_WAIT_FOR:
        return new
    await catch_up(session)
    return 0


async def _amount(session: Session) -> int:
    """Count the closed items and the main line's commits from `start` on. No link is needed."""
    closed = "SELECT count(*) FROM items WHERE tracked AND stage = 'done' AND moved_at >= ?1"
    commits = "SELECT count(*) FROM commits WHERE on_main AND max(at, merged_at) >= ?1"
    db = (await session.index()).db
    return int(await db.value(f"SELECT ({closed}) + ({commits})", await start(session)))
