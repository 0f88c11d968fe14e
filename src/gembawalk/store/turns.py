"""The transcript: what was said about each item, in conversation and in consults."""

from gembawalk.domain.walk.transcript import Turn
from gembawalk.store.database import Database, dump, load


async def add(db: Database, turn: Turn) -> Turn:
    sql = "INSERT INTO turns VALUES (NULL, ?, ?, ?) RETURNING body"
    return load(await db.value(sql, turn.item, turn.walk, dump(turn)), Turn)


async def on_item(db: Database, item: str) -> list[Turn]:
    return await db.structs(Turn, "SELECT body FROM turns WHERE item = ? ORDER BY id", item)


async def of_walk(db: Database, walk: int) -> list[Turn]:
    return await db.structs(Turn, "SELECT body FROM turns WHERE walk = ? ORDER BY id", walk)
