"""The decisions that accept finished work, close it or send it back, with what was seen of it."""

from collections.abc import Collection, Mapping

from gembawalk.domain.base.events import EventType
from gembawalk.domain.finished.queue import Seen, Verdict
from gembawalk.store.database import AMONG, Database, dump, load

_STANDING = "FROM finished JOIN decisions ON id = decision WHERE NOT undone"
_MOVES = f"FROM events WHERE type = '{EventType.ITEM_MOVED}' AND json_extract(data, ?) = 'done'"
# Earlier releases kept no record of what was seen, so their closings are known by the time alone.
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


async def note_closing(db: Database, write: int, closed_at: float) -> None:
    """The operator's own closing has reached the tracker, which dates it `closed_at`."""
    sql = (
        "UPDATE finished SET seen = json_set(seen, '$.closed_at', ?) WHERE decision = (SELECT decision"
        " FROM writes JOIN decisions ON decision = decisions.id AND writes.item = decisions.item"
        " WHERE writes.id = ?)"
    )
    await db.run(sql, closed_at, write)


async def add_put_off(db: Database, decision: int, seen: Mapping[str, Seen]) -> None:
    await db.insert("put_off", [(decision, item, dump(each)) for item, each in seen.items()])


async def put_off(db: Database, decisions: Collection[int]) -> dict[str, dict[str, Seen]]:
    """For each item or list that one of `decisions` put off, the work as it was then."""
    sql = (
        "SELECT decisions.item, put_off.item, seen FROM put_off JOIN decisions ON id = decision"
        f" WHERE decision {AMONG}"
    )
    found: dict[str, dict[str, Seen]] = {}
    for entry, item, seen in await db.rows(sql, dump([*decisions])):
        found.setdefault(entry, {})[item] = load(seen, Seen)
    return found


async def reopenings(db: Database) -> dict[str, int]:
    return dict(await db.rows(f"SELECT item, count(*) {_MOVES} GROUP BY item", "$.from"))


async def seen_to_close(db: Database) -> list[str]:
    return await db.column(f"SELECT DISTINCT item {_MOVES}", "$.to")


async def seen_after(db: Database, number: int) -> dict[str, str]:
    """What was last seen, as JSON, of each item that was judged after the decision `number`."""
    sql = f"SELECT item, seen {_STANDING} AND decision > ? AND seen NOT NULL ORDER BY decision"
    return dict(await db.rows(sql, number))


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
