"""The audit log. It is also how one process learns of another's changes."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from typing import TypeVar

from msgspec.structs import replace

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import Event, EventType
from gembawalk.store.database import AMONG, Database, dump, load

T = TypeVar("T")
_RETRY_SECONDS = 0.002
_MAX_TRIES = 2500
_IS_OLD = "id <= (SELECT CAST(value AS INTEGER) FROM settings WHERE key = 'last_unredacted_event')"
_SELECT = f"SELECT id, at, type, actor, data, {_IS_OLD} FROM events"


async def append(
    db: Database, at: float, kind: EventType, actor: str, data: Mapping[str, object]
) -> int:
    sql = "INSERT INTO events (at, type, actor, item, data) VALUES (?, ?, ?, ?, ?)"
    return await db.run(sql, at, kind, actor, data.get("item"), dump(data))


async def _select(db: Database, where: str, *values: object) -> list[Event]:
    """Events from before format 3 were stored with less redaction, so they get it now."""
    rows = await db.rows(f"{_SELECT} {where}", *values)
    found = {n: Event(n, at, EventType(t), by, load(data, dict)) for n, at, t, by, data, _ in rows}
    # A `record.shared` event holds no typed text, and had a fingerprint in a field of its own.
    old_ids = [n for n, *_, is_old in rows if is_old and found[n].type != EventType.RECORD_SHARED]
    if old := [[n, found[n].actor, found[n].data] for n in old_ids]:
        for n, actor, data in await db.redacted(old, fingerprints=False):
            found[n] = replace(found[n], actor=actor, data=data)
    return list(found.values())


async def after(db: Database, last_seen: int, most: int | None = None) -> list[Event]:
    return await _select(db, "WHERE id > ? ORDER BY id LIMIT ?", last_seen, most or -1)


async def latest(db: Database, most: int | None, *types: EventType) -> list[Event]:
    """The last events of these types, oldest first."""
    where = f"WHERE type {AMONG} ORDER BY id DESC LIMIT ?"
    return (await _select(db, where, dump(types), most or -1))[::-1]


async def of_routing_session(db: Database, session_key: str, most: int) -> list[Event]:
    """The last changes of lead in one routing session, oldest first."""
    where = "WHERE type IN (?, ?) AND json_extract(data, '$.seat') = ? ORDER BY id DESC LIMIT ?"
    types = (EventType.PERSONA_SWITCHED, EventType.PERSONA_AUTO_CHANGED)
    return (await _select(db, where, *types, session_key, most))[::-1]


async def newest(db: Database, kind: EventType, most: int, item: str | None = None) -> list[Event]:
    """Return the last events of one type, newest first."""
    where = "WHERE type = ?1 AND (?2 IS NULL OR item = ?2) ORDER BY id DESC LIMIT ?3"
    return await _select(db, where, kind, item, most)


async def about(db: Database, item: str) -> list[Event]:
    return await _select(db, "WHERE item = ? ORDER BY id", item)


async def last_id(db: Database) -> int:
    return int(await db.value("SELECT max(id) FROM events") or 0)


async def first_time(db: Database, key: str) -> bool:
    """Whether `key` is new. From now on it is not."""
    return bool(await db.value("INSERT OR IGNORE INTO offered VALUES (?) RETURNING 1", key))


class Tail:
    """Reads the log between other processes' commits, on a connection that nothing else may use.

    SQLite waits ever longer for a lock, up to 100 ms a try, so busy writers can shut a reader out
    for over a second. This reader asks again at once.
    """

    def __init__(self, db: Database) -> None:
        self._db = db

    async def after(self, last_seen: int, most: int) -> list[Event]:
        return await self._retrying(lambda: after(self._db, last_seen, most))

    async def last_id(self) -> int:
        return await self._retrying(lambda: last_id(self._db))

    async def _retrying(self, read: Callable[[], Awaitable[T]]) -> T:
        await self._db.rows("PRAGMA busy_timeout = 0")
        for _ in range(_MAX_TRIES):
            try:
                return await read()
            except GembaError as error:
                if getattr(error.__cause__, "sqlite_errorname", "") != "SQLITE_BUSY":
                    raise
            await asyncio.sleep(_RETRY_SECONDS)
        raise GembaError(f"{self._db.path}: another program keeps it locked; try again")
