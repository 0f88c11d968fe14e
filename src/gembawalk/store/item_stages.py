"""How each item stood when it was last seen, and which items are auth work."""

from collections.abc import Iterable
from typing import NamedTuple

from gembawalk.store.database import AMONG, Database, dump


class Seen(NamedTuple):
    item: str
    stage: str
    labelled: bool
    updated_at: float


async def get(db: Database, items: Iterable[str]) -> dict[str, Seen]:
    rows = await db.rows(f"SELECT * FROM seen WHERE item {AMONG}", dump([*items]))
    return {row[0]: Seen(*row) for row in rows}


async def save(db: Database, rows: Iterable[Seen]) -> None:
    await db.run_many("INSERT OR REPLACE INTO seen VALUES (?, ?, ?, ?)", rows)


async def set_auth(db: Database, marks: dict[str, str | None]) -> None:
    await db.run_many("INSERT OR REPLACE INTO auth_work VALUES (?, ?)", marks.items())


async def auth_marks(db: Database, items: Iterable[str] | None = None) -> dict[str, str | None]:
    """None for auth work, or the operator's reason why an item is not. Others are absent."""
    if items is None:
        return dict(await db.rows("SELECT * FROM auth_work ORDER BY item"))
    return dict(await db.rows(f"SELECT * FROM auth_work WHERE item {AMONG}", dump([*items])))
