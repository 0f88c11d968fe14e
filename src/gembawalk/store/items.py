"""The built-in tracker's items."""

import os

from gembawalk.domain.work.items import Item
from gembawalk.store.database import Database, Exact, dump
from gembawalk.store.values import BUILTIN_STAMP


async def everything(db: Database) -> list[Item]:
    return await db.structs(Item, "SELECT body FROM items ORDER BY rowid")


async def count(db: Database) -> int:
    return int(await db.value("SELECT count(*) FROM items"))


async def get(db: Database, item_id: str) -> Item | None:
    return await db.struct(Item, "SELECT body FROM items WHERE id = ?", item_id)


async def save(db: Database, item: Item) -> None:
    """This table is a tracker, so it holds what was written to it. `share` redacts its copy."""
    async with db.transaction():
        await db.run("INSERT OR REPLACE INTO items VALUES (?, ?)", item.id, Exact(dump(item)))
        await BUILTIN_STAMP.set(db, os.urandom(8).hex())
