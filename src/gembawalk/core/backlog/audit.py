"""Read the event log."""

from gembawalk.core.session import Session
from gembawalk.domain.base.events import Event, EventType
from gembawalk.store import events


async def latest(session: Session, most: int | None = None, prefix: str = "") -> list[Event]:
    """The last events whose type starts with `prefix`, oldest first."""
    return await events.latest(session.db, most, *(t for t in EventType if t.startswith(prefix)))


async def after(session: Session, last_seen: int) -> list[Event]:
    return await events.after(session.db, last_seen)


async def offered(session: Session, most: int, item: str | None = None) -> list[Event]:
    """The latest notes that personas offered, newest first."""
    return await events.newest(session.db, EventType.PERSPECTIVE_OFFERED, most, item)


async def last_id(session: Session) -> int:
    return await events.last_id(session.db)
