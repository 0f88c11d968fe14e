"""The tasks that personas have led."""

from msgspec.structs import replace

from gembawalk.domain.routing.leads import WALK_SEAT
from gembawalk.domain.routing.metrics import Stint
from gembawalk.store.database import Database, dump, load


async def _select(db: Database, where: str, *values: object) -> list[Stint]:
    rows = await db.rows(f"SELECT id, body FROM tasks WHERE {where}", *values)
    return [replace(load(body, Stint), id=number) for number, body in rows]


async def save(db: Database, stint: Stint) -> None:
    await db.run(
        "INSERT OR REPLACE INTO tasks VALUES (?, ?, ?, ?, ?, ?)",
        *(stint.id or None, stint.seat, stint.item, stint.open, stint.touched_at, dump(stint)),
    )


async def last(db: Database, seat: str, item: str | None = None) -> Stint | None:
    found = await _select(db, "seat = ? AND item IS ? ORDER BY id DESC LIMIT 1", seat, item)
    return next(iter(found), None)


async def agents_at_work(db: Database, since: float) -> list[Stint]:
    """The one that was prompted last comes first."""
    where = "open AND seat != ? AND touched_at >= ? ORDER BY touched_at DESC"
    return await _select(db, where, WALK_SEAT, since)


async def touched_since(db: Database, since: float) -> list[Stint]:
    return await _select(db, "touched_at >= ? ORDER BY id", since)


async def set_led(db: Database, walk: int, item: str, persona: str | None) -> None:
    """Who led an item when it was decided on."""
    await db.run("INSERT OR REPLACE INTO led VALUES (?, ?, ?)", walk, item, persona)
