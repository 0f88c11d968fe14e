"""Read the event log."""

from gembawalk.core.session import Session
from gembawalk.domain.walk.walk import Event
from gembawalk.store import events


async def latest(session: Session, most: int | None = None, kind: str = "") -> list[Event]:
    return await events.latest(session.db, most, kind)


async def after(session: Session, last_seen: int) -> list[Event]:
    return await events.after(session.db, last_seen)


async def offered(session: Session, most: int, item: str | None = None) -> list[Event]:
    """The latest notes that personas offered, newest first."""
    return await events.newest(session.db, "perspective.offered", most, item)


async def last_id(session: Session) -> int:
    return await events.last_id(session.db)
