"""The built-in tracker, for a workspace with no other. Its items live in the state database."""

from itertools import count

from msgspec.structs import replace

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.actions import Action, applied
from gembawalk.domain.work.items import Item
from gembawalk.store import items
from gembawalk.store.values import BUILTIN_STAMP
from gembawalk.trackers.source import Reading
from gembawalk.trackers.tracker import Tracker


class Builtin(Tracker):
    title = "the built-in tracker"

    async def stamp(self) -> str:
        return await BUILTIN_STAMP.get(self.context.db)

    async def read(self) -> Reading:
        return Reading(await items.everything(self.context.db))

    async def fetch(self, item_id: str) -> Item:
        if (item := await items.get(self.context.db, item_id)) is None:
            raise GembaError(f"the built-in tracker has no item {item_id}")
        return item

    async def create(self, draft: Item) -> str:
        db = self.context.db
        async with db.transaction():
            for number in count(await items.count(db) + 1):
                name = f"gw-{number}"
                if not await self.context.index.spelling(name) and not await items.get(db, name):
                    break
            now = self.context.now()
            filed = replace(draft, id=name, source=self.name, created_at=now, updated_at=now)
            await items.save(db, filed)
        return name

    async def apply(self, action: Action, before: Item) -> None:
        context = self.context
        async with context.db.transaction():
            item = await self.fetch(before.id)
            await items.save(context.db, applied(item, action, context.actor, context.now()))
