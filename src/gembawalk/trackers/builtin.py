"""The built-in tracker, for a workspace with no other. Its items live in the state database."""

from collections.abc import Callable
from itertools import count

from msgspec.structs import replace

from gembawalk.domain.actions import Action, applied
from gembawalk.domain.errors import GembaError
from gembawalk.domain.items import BUILTIN, Item
from gembawalk.store import items
from gembawalk.store.database import Database
from gembawalk.store.values import BUILTIN_STAMP
from gembawalk.trackers.index import Index
from gembawalk.trackers.source import Reading


class Builtin:
    name = BUILTIN

    def __init__(self, db: Database, index: Index, actor: str, now: Callable[[], float]) -> None:
        self._db, self._index, self._actor, self._now = db, index, actor, now

    async def stamp(self) -> str:
        return await BUILTIN_STAMP.get(self._db)

    async def read(self) -> Reading:
        return Reading(await items.everything(self._db))

    async def create(self, draft: Item) -> str:
        async with self._db.transaction():
            for number in count(await items.count(self._db) + 1):
                name = f"gw-{number}"
                elsewhere = (await self._index.get([name])).get(name)
                taken = elsewhere and elsewhere.item.source != BUILTIN
                if not taken and not await items.get(self._db, name):
                    break
            now = self._now()
            filed = replace(draft, id=name, source=BUILTIN, created_at=now, updated_at=now)
            await items.save(self._db, filed)
        return name

    async def apply(self, action: Action) -> Item:
        async with self._db.transaction():
            if (before := await items.get(self._db, action.item)) is None:
                raise GembaError(f"the built-in tracker has no item {action.item}")
            await items.save(self._db, applied(before, action, self._actor, self._now()))
        return before
