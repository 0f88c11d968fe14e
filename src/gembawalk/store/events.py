"""The audit log. It is also how one process learns of another's changes."""

from collections.abc import Mapping
from typing import Any

import msgspec

from gembawalk.domain.secrets import redact_all
from gembawalk.domain.walk import Event
from gembawalk.store.database import Database, dump, load

_SELECT = "SELECT id, at, type, actor, data FROM events"


async def append(db: Database, at: float, kind: str, actor: str, data: Mapping[str, object]) -> int:
    safe = dump(redact_all(msgspec.to_builtins(data)))
    sql = "INSERT INTO events (at, type, actor, item, data) VALUES (?, ?, ?, ?, ?)"
    return await db.run(sql, at, kind, actor, data.get("item"), safe)


async def _select(db: Database, where: str, *values: object) -> list[Event]:
    rows = await db.rows(f"{_SELECT} {where}", *values)
    return [Event(n, at, kind, by, load(data, dict[str, Any])) for n, at, kind, by, data in rows]


async def after(db: Database, last_seen: int, most: int | None = None) -> list[Event]:
    return await _select(db, "WHERE id > ? ORDER BY id LIMIT ?", last_seen, most or -1)


async def latest(db: Database, most: int | None, kind: str = "") -> list[Event]:
    """Oldest first. `kind` is a type, or the start of one."""
    where = "WHERE instr(type, ?) = 1 ORDER BY id DESC LIMIT ?"
    return (await _select(db, where, kind, most or -1))[::-1]


async def newest(db: Database, kind: str, most: int, item: str | None = None) -> list[Event]:
    """Newest first, of exactly one type."""
    where = "WHERE type = ?1 AND (?2 IS NULL OR item = ?2) ORDER BY id DESC LIMIT ?3"
    return await _select(db, where, kind, item, most)


async def about(db: Database, item: str) -> list[Event]:
    return await _select(db, "WHERE item = ? ORDER BY id", item)


async def last_id(db: Database) -> int:
    return int(await db.value("SELECT max(id) FROM events") or 0)


async def first_time(db: Database, key: str) -> bool:
    """Whether `key` is new. From now on it is not."""
    return bool(await db.value("INSERT OR IGNORE INTO offered VALUES (?) RETURNING 1", key))
