"""The tasks that personas have led."""

from msgspec.structs import replace

from gembawalk.domain.routing.leads import WALK_SESSION
from gembawalk.domain.routing.metrics import TaskRun
from gembawalk.store.database import Database, dump, load


async def _select(db: Database, where: str, *values: object) -> list[TaskRun]:
    rows = await db.rows(f"SELECT id, body FROM tasks WHERE {where}", *values)
    return [replace(load(body, TaskRun), id=number) for number, body in rows]


async def save(db: Database, run: TaskRun) -> None:
    row = (run.id or None, run.session_key, run.item, run.open, run.touched_at, dump(run))
    await db.run("INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?)", *row)


async def last(db: Database, session_key: str, item: str | None = None) -> TaskRun | None:
    found = await _select(db, "seat = ? AND item IS ? ORDER BY id DESC LIMIT 1", session_key, item)
    return next(iter(found), None)


async def agents_at_work(db: Database, since: float) -> list[TaskRun]:
    """The task that was prompted last comes first."""
    where = "open AND seat != ? AND touched_at >= ? ORDER BY touched_at DESC"
    return await _select(db, where, WALK_SESSION, since)


async def touched_since(db: Database, since: float) -> list[TaskRun]:
    return await _select(db, "touched_at >= ? ORDER BY id", since)


async def set_led(db: Database, walk: int, item: str, persona: str | None) -> None:
    """Record which persona led an item when it was decided on."""
    await db.run("INSERT OR REPLACE INTO led VALUES (?, ?, ?)", walk, item, persona)
