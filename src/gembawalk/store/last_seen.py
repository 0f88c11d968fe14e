"""How each item looked when the operator last saw it."""

from gembawalk.domain.walk.last_seen import LastSeen
from gembawalk.store.database import Database, Exact, dump


async def get(db: Database, item: str) -> LastSeen | None:
    return await db.struct(LastSeen, "SELECT body FROM glimpses WHERE item = ?", item)


async def save(db: Database, item: str, seen: LastSeen) -> None:
    """It holds no free text, and a blanked label would show as changed every time."""
    old = await get(db, item)
    if old is None or (old != seen and old.updated_at <= seen.updated_at):
        await db.run("INSERT OR REPLACE INTO glimpses VALUES (?, ?)", item, Exact(dump(seen)))
