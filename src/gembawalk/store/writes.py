"""Actions on their way to a tracker. Each is stored before it is applied."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from gembawalk.domain.walk.walk import Write, WriteState
from gembawalk.domain.work.actions import LINKS, Kind
from gembawalk.domain.work.items import Stage
from gembawalk.store.database import AMONG, Database, Exact, dump, load

_OUTSTANDING = f"state IN ('{WriteState.PENDING}', '{WriteState.FAILED}')"
_COMPARED_BY_UNDO = (Kind.ASSIGN, Kind.LABEL, Kind.UNLABEL, Kind.STATUS, *LINKS)


async def add(db: Database, write: Write, decision: int | None) -> Write:
    sql = "INSERT INTO writes VALUES (NULL, ?, ?, '', '', ?)"
    stage = write.action.stage
    write = replace(write, id=await db.run(sql, decision, write.action.item, stage and stage.value))
    await save(db, write)
    return write


async def save(db: Database, write: Write) -> None:
    """Text for a tracker stays as typed until it has arrived or is dropped, and is then redacted.

    What an undo would write back always stays, since it came from the tracker.
    """
    if not write.outstanding:
        safe = await db.redacted(write)
        action = write.action if write.action.kind in _COMPARED_BY_UNDO else safe.action
        write = replace(write, action=action, begun=safe.begun)
    await db.rows("PRAGMA secure_delete = ON")  # or the text that this replaces stays in the file
    sql = "UPDATE writes SET state = ?, body = ? WHERE id = ?"
    await db.run(sql, write.state.value, Exact(dump(write)), write.id)


async def set_waiting_reason(db: Database, write_id: int, reason: str) -> None:
    sql = "UPDATE writes SET body = json_set(body, '$.detail', ?) WHERE id = ? AND state = ?"
    await db.run(sql, reason, write_id, WriteState.PENDING.value)


async def get(db: Database, write_id: int) -> Write | None:
    return await db.struct(Write, "SELECT body FROM writes WHERE id = ?", write_id)


async def outstanding(db: Database) -> list[Write]:
    return await db.structs(Write, f"SELECT body FROM writes WHERE {_OUTSTANDING} ORDER BY id")


async def of_decisions(db: Database, decisions: Sequence[int]) -> dict[int, list[Write]]:
    found: dict[int, list[Write]] = defaultdict(list)
    sql = f"SELECT decision, body FROM writes WHERE decision {AMONG} ORDER BY id"
    for decision, body in await db.rows(sql, dump(decisions)):
        found[decision].append(load(body, Write))
    return found


async def outstanding_by_decision(db: Database) -> list[tuple[int | None, Write]]:
    rows = await db.rows(f"SELECT decision, body FROM writes WHERE {_OUTSTANDING} ORDER BY id")
    return [(decision, load(body, Write)) for decision, body in rows]


async def claim_move(db: Database, item: str, stage: Stage) -> bool:
    """Whether a write that we made accounts for `item` reaching `stage`. Each does so only once."""
    made = f"state = '{WriteState.APPLIED}' OR json_extract(body, '$.begun') IS NOT NULL"
    where = f"item = ? AND awaited = ? AND ({made})"
    sql = f"UPDATE writes SET awaited = NULL WHERE {where} RETURNING 1"
    return bool(await db.rows(sql, item, stage.value))


async def rebase(db: Database, item: str, old: str, new: str) -> None:
    """A write of ours has changed `item`. That is no conflict for those queued behind it."""
    sql = f"SELECT body FROM writes WHERE {_OUTSTANDING} AND item = ?"
    for write in await db.structs(Write, sql, item):
        if write.basis == old:
            await save(db, replace(write, basis=new))
