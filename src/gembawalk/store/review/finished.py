"""The decisions that accept finished work, close it or send it back, with what was seen of it."""

from gembawalk.domain.base.events import EventType
from gembawalk.domain.finished.queue import Seen, Verdict
from gembawalk.store.database import Database, dump, load

_STANDING = "FROM finished JOIN decisions ON id = decision WHERE NOT undone"
# A decision that closes an item is the operator's word on that closing too.
_WRITTEN_AT = f"""iif(seen IS NULL AND EXISTS (
    SELECT 1 FROM writes WHERE writes.decision = decisions.id AND (
        json_extract(body, '$.action.kind') IN ('close', 'duplicate')
        OR json_extract(body, '$.action.value') IN ('closed', 'cancelled'))),
    (SELECT max(at) FROM events WHERE item = decisions.item AND type = '{EventType.ACTION_APPLIED}'
        AND id < coalesce((
            SELECT min(id) FROM events WHERE item = decisions.item AND at > decisions.at
                AND type = '{EventType.ITEM_MOVED}' AND json_extract(data, '$.from') = 'done'
        ), 9e18)),
    0)"""


async def add(
    db: Database, decision: int, batch: int, seen: Seen | None, *, sent_back: bool
) -> None:
    """`batch` is the first of the decisions that were taken with one key."""
    await db.insert("finished", [(decision, batch, sent_back, seen and dump(seen))])


async def latest(db: Database) -> dict[str, Verdict]:
    """A sending back that was dropped before it reached the tracker leaves the work waiting."""
    sql = (
        f"SELECT item, max(decision), at, sent_back, seen, {_WRITTEN_AT} {_STANDING}"
        " AND NOT (sent_back AND decision IN (SELECT decision FROM writes WHERE state = 'dropped'"
        " AND decision IS NOT NULL AND json_extract(body, '$.action.kind') != 'comment'))"
        " GROUP BY item"
    )
    return {
        item: Verdict(item, number, at, bool(back), seen and load(seen, Seen), written_at or 0)
        for item, number, at, back, seen, written_at in await db.rows(sql)
    }


async def last_number(db: Database) -> int:
    return int(await db.value("SELECT max(decision) FROM finished") or 0)


async def decided_after(db: Database, number: int) -> set[str]:
    return set(await db.column(f"SELECT item {_STANDING} AND decision > ?", number))


async def sent_back(db: Database) -> dict[str, int]:
    """Each item that has ever been sent back, with the last decision that did so."""
    return dict(
        await db.rows(f"SELECT item, max(decision) {_STANDING} AND sent_back GROUP BY item")
    )


async def reworked(db: Database) -> set[str]:
    """The items that were sent back, and those that were filed to redo a commit that was."""
    sql = (
        "SELECT json_extract(body, '$.detail') FROM writes WHERE state = 'applied'"
        " AND json_extract(body, '$.action.kind') = 'follow-up'"
        f" AND decision IN (SELECT decision {_STANDING} AND sent_back)"
    )
    return {*await sent_back(db), *await db.column(sql)}


async def taken_with(db: Database, decision: int) -> set[int]:
    sql = "SELECT decision FROM finished WHERE batch = (SELECT batch FROM finished WHERE decision = ?)"
    return {decision, *await db.column(sql, decision)}
