"""The finished work that waits, as it was last sorted. `core.finished.sorting` does the sorting."""

from collections import Counter
from collections.abc import Collection

from msgspec import Struct

from gembawalk.core.session import Session
from gembawalk.domain.base.text import digest
from gembawalk.domain.finished.queue import LISTED_GROUPS, UNSORTED, Finished, Group, Seen
from gembawalk.domain.work.items import WALK, Item
from gembawalk.store.database import AMONG, dump, load
from gembawalk.store.review import finished, reading
from gembawalk.store.values import Value

MAX_LISTED = 200


class Sorted(Struct, frozen=True):
    """What the table of finished work was made from."""

    stamp: str = ""
    last_decision: int = 0
    gates: int = 0
    amount: int = 0
    """How many closed items and commits there were."""


SORTED = Value("finished_sorted", Sorted, Sorted())


async def groups(session: Session) -> dict[str, Group]:
    """The group of each piece of work that waits. A decision counts at once, with no new sorting."""
    db = (await session.index()).db
    then = await finished.seen_after(session.db, (await SORTED.get(db)).last_decision)
    now = await _seen(session, then)
    # Nearly all are the same text, which spares parsing thousands after one key has accepted them.
    decided = {
        name
        for name, seen in now.items()
        if seen == then[name] or load(then[name], Seen).covers(load(seen, Seen))
    }
    rows = await db.rows("SELECT id, grouped FROM finished WHERE waits")
    by_name = {group.value: group for group in Group}
    return {name: by_name[group] for name, group in rows if name not in decided}


async def _seen(session: Session, ids: Collection[str]) -> dict[str, str]:
    sql = f"SELECT id, json_extract(body, '$.seen') FROM finished WHERE id {AMONG}"
    return dict(await (await session.index()).db.rows(sql, dump([*ids]))) if ids else {}


async def put_off(session: Session, decisions: Collection[int]) -> set[str]:
    """The items and lists that `decisions` put off, and that have gained nothing since."""
    then = await finished.put_off(session.db, decisions)
    lists = then.keys() & LISTED_GROUPS.keys()
    waits = await groups(session) if lists else {}
    now = await _seen(session, {*then, *waits})

    def is_unchanged(entry: str, item: str) -> bool:
        return item in then[entry] and then[entry][item].covers(load(now[item], Seen))

    away = {name for name in then if name in now and is_unchanged(name, name)}
    for entry in lists:
        members = {name for name in now if waits.get(name) is LISTED_GROUPS[entry]} - away
        away |= {entry} if all(is_unchanged(entry, name) for name in members) else set()
    return away


async def unsent_comments(session: Session) -> dict[str, int]:
    """Count, for each item that has any, the comments from the reader that have not been sent."""
    return await reading.unsent_counts(session.db)


async def sizes(session: Session) -> dict[Group, int]:
    counted = Counter((await groups(session)).values())
    return {group: counted[group] for group in Group}


async def get(session: Session, ids: Collection[str]) -> list[Finished]:
    """In the order of the groups, and the gravest first."""
    sql = f"SELECT body FROM finished WHERE id {AMONG}"
    found = await (await session.index()).db.structs(Finished, sql, dump([*ids]))
    return sorted(found, key=lambda each: each.rank)


async def listed(session: Session, group: Group | None = None) -> list[Finished]:
    found = await groups(session)
    return await get(session, [name for name in found if group in (None, found[name])])


async def group_items(session: Session, ids: Collection[str]) -> list[Item]:
    """The items that stand for whole groups on the agenda, for those of `ids` that name one."""
    items = [UNSORTED] if UNSORTED.id in ids else []
    for group in (LISTED_GROUPS[name] for name in LISTED_GROUPS.keys() & set(ids)):
        members = sorted(name for name, its in (await groups(session)).items() if its is group)
        shown = await get(session, members[:MAX_LISTED])
        lines = "\n".join(f"- `{each.id}` {each.title}" for each in shown)
        title, version = group.heading(len(members)), (digest(members),)
        items.append(
            Item(group.entry_id, title, WALK, type="group", description=lines, revisions=version)
        )
    return items
