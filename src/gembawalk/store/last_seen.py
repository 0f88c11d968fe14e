"""How each item looked when the operator last saw it."""

from gembawalk.domain.walk.last_seen import Glimpse
from gembawalk.store.database import Database, dump


async def get(db: Database, item: str) -> Glimpse | None:
    return next(
        iter(await db.structs(Glimpse, "SELECT body FROM glimpses WHERE item = ?", item)), None
    )


async def save(db: Database, item: str, glimpse: Glimpse) -> None:
    old = await get(db, item)
    if old is None or (old != glimpse and old.updated_at <= glimpse.updated_at):
        await db.run("INSERT OR REPLACE INTO glimpses VALUES (?, ?)", item, dump(glimpse))
