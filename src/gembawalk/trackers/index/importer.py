"""Bring the index up to date with one source, redoing only what its changes touch."""

from collections.abc import Sequence

from msgspec.structs import replace

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest, listing
from gembawalk.domain.evidence.tickets import names_of
from gembawalk.domain.walk.agenda import claims
from gembawalk.domain.work.duplicates import title_key
from gembawalk.domain.work.items import Item, Work
from gembawalk.domain.work.relations import relate
from gembawalk.store.database import AMONG, dump
from gembawalk.trackers.index.index import Index
from gembawalk.trackers.source import POLL, NotSetUpError, Source, SourceState

_OVERLAP_SECONDS = 900
_CONNECTED = """
WITH RECURSIVE near (id) AS (
    SELECT value FROM json_each(?)
    UNION SELECT target FROM links JOIN near ON item = id
    UNION SELECT item FROM links JOIN near ON target = id)
SELECT id FROM near
"""


async def pull(index: Index, source: Source, stamp: str, now: float) -> None:
    """Read `source` into the index. If it cannot be read, its last good items stay."""
    try:
        reading = await source.read()
    except (GembaError, OSError) as error:
        await note_failure(index, source.name, error, now)
        return
    async with index.db.transaction():
        old = (await index.sources()).get(source.name, SourceState(source.name))
        if now < old.tried_at < now + _OVERLAP_SECONDS and not old.error and stamp == POLL:
            return  # another process began its reading later, and was quicker
        clashes = await _replace(index, source.name, reading.items)
        clash = f"{source.name}: another source already has {listing(clashes)}" if clashes else ""
        state = SourceState(
            source.name,
            stamp,
            reading.how,
            reading.as_of,
            len(reading.items),
            warning="; ".join(filter(None, (reading.warning, clash))),
            stale_reason=reading.stale_reason,
            partial_read=reading.partial_read,
            tried_at=now,
            live_at=old.live_at if reading.as_of else now,
        )
        await _save(index, state)


async def note_failure(index: Index, name: str, error: Exception, now: float) -> None:
    cause = f"{error.filename}: {error.strerror}" if isinstance(error, OSError) else str(error)
    state = replace((await index.sources()).get(name, SourceState(name)), stamp="", tried_at=now)
    if isinstance(error, NotSetUpError) and not state.live_at:
        await _save(index, replace(state, warning=f"{name} is not read: {cause}", not_set_up=cause))
    else:
        await _save(index, replace(state, error=cause))


async def forget(index: Index, name: str) -> None:
    async with index.db.transaction():
        await _replace(index, name, [])
        await index.db.run("DELETE FROM sources WHERE name = ?", name)


async def _save(index: Index, state: SourceState) -> None:
    await index.db.run("INSERT OR REPLACE INTO sources VALUES (?, ?)", state.name, dump(state))


async def _replace(index: Index, source: str, items: Sequence[Item]) -> list[str]:
    """Replace one source's items. Returns the ids left out because another source has them."""
    db = index.db
    old = dict(await db.rows("SELECT id, content FROM items WHERE source = ?", source))
    new = dump([item.id for item in items if item.id not in old])
    foreign = set(await db.column(f"SELECT id FROM items WHERE id {AMONG}", new))
    contents = {item.id: digest(item) for item in items if item.id not in foreign}
    changed = {i.id: i for i in items if i.id in contents and old.get(i.id) != contents[i.id]}
    gone = [name for name in old if name not in contents]

    if changed or gone:
        # Relations reach only as far as links do, so only that part is worked out again.
        stale = dump([*changed, *gone])
        unlinked = await db.column(f"DELETE FROM links WHERE item {AMONG} RETURNING target", stale)
        links = [(i.id, target) for i in changed.values() for target in (*i.parents, *i.blockers)]
        await db.insert("links", links)
        await db.run(f"DELETE FROM item_names WHERE item {AMONG}", stale)
        tracked = (item for item in changed.values() if item.tracked)
        await db.insert("item_names", [name for item in tracked for name in names_of(item)])
        reopened = [item.id for item in changed.values() if item.live]
        await db.run(f"DELETE FROM inferred WHERE item {AMONG}", dump([*gone, *reopened]))
        generation = await index.next_generation()
        for table in ("items", "bodies"):
            await db.run(f"DELETE FROM {table} WHERE id {AMONG}", dump(gone))
        near = await db.column(_CONNECTED, dump([*changed, *gone, *unlinked]))
        others = await index.get(name for name in near if name not in changed)
        everything = [*changed.values(), *(work.item for work in others.values())]
        works = relate(sorted(everything, key=lambda item: (item.created_at, item.id)))
        works = [work for work in works if work != others.get(work.item.id)]

        await db.run(
            f"DELETE FROM claims WHERE item {AMONG}", dump([w.item.id for w in works] + gone)
        )
        rows = [(c.item, c.reason, c.starts, c.news, *c.rank) for w in works for c in claims(w)]
        await db.insert("claims", rows)
        await db.insert("bodies", [(w.item.id, dump(w)) for w in works])
        hashes = {w.item.id: contents.get(w.item.id) or digest(w.item) for w in works}
        await db.insert("items", [_row(w, hashes[w.item.id], generation) for w in works])
    return [item.id for item in items if item.id in foreign]


def _row(work: Work, content: str, generation: int) -> tuple[object, ...]:
    """The columns of the `items` table, laid out as in its schema."""
    item, labelled = work.item, bool(work.relations.auth_through)
    return (
        item.id, item.id.lower(), item.source, item.tracked, item.stage.value, item.type,
        item.priority, labelled, "\n".join(item.parents),
        item.created_at, item.closed_at or item.updated_at, item.updated_at, dump(item.ref),
        title_key(item), content, work.version, generation,
    )  # fmt: skip
