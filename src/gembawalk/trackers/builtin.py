"""The built-in tracker, for a workspace with no other. Its items live in the state database."""

from collections.abc import Callable
from itertools import count

from msgspec.structs import replace

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.actions import Action, applied, filed_as
from gembawalk.domain.work.items import BUILTIN, Item
from gembawalk.store import items
from gembawalk.store.database import Database
from gembawalk.store.values import BUILTIN_STAMP
from gembawalk.trackers.index.index import Index
from gembawalk.trackers.source import Reading


class Builtin:
    name = BUILTIN

    def __init__(self, db: Database, index: Index, actor: str, now: Callable[[], float]) -> None:
        self._db, self._index, self._actor, self._now = db, index, actor, now

    async def stamp(self) -> str:
        return await BUILTIN_STAMP.get(self._db)

    async def read(self) -> Reading:
        return Reading(await items.everything(self._db))

    def unwritable(self) -> str:
        return ""

    async def fetch(self, item_id: str) -> Item:
        if (item := await items.get(self._db, item_id)) is None:
            raise GembaError(f"the built-in tracker has no item {item_id}")
        return item

    async def create(self, draft: Item) -> str:
        async with self._db.transaction():
            for number in count(await items.count(self._db) + 1):
                name = f"gw-{number}"
                if not await self._index.spelling(name) and not await items.get(self._db, name):
                    break
            now = self._now()
            filed = replace(draft, id=name, source=BUILTIN, created_at=now, updated_at=now)
            await items.save(self._db, filed)
        return name

    async def created(self, draft: Item, since: float) -> str | None:
        return filed_as(draft, since, await items.everything(self._db))

    async def apply(self, action: Action, before: Item) -> None:
        async with self._db.transaction():
            now = await self.fetch(before.id)
            await items.save(self._db, applied(now, action, self._actor, self._now()))

    def preview(self, action: Action, before: Item) -> str:
        return ""
