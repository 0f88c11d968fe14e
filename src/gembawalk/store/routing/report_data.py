"""Gather what a report needs from the ledger, the ratings, the decisions and the audit log."""

from typing import Any

from gembawalk.domain.base.events import EventType
from gembawalk.domain.routing import metrics
from gembawalk.store.database import AMONG, Database, dump
from gembawalk.store.routing import task_runs

# A call that is still in flight has only a reservation, and an unpriced one only a stand-in.
_CALLS = (
    "SELECT at, persona, item, tokens_in + tokens_out, dollars * priced * (tokens_in > 0),"
    " tokens_pruned * (tokens_in > 0), failure IS NOT NULL FROM calls"
    " WHERE at >= ? AND (tokens_in OR failure IS NOT NULL)"
)
_NOTES = "SELECT at, actor, item FROM events WHERE type = ? AND at >= ?"
_RATINGS = "SELECT at, persona, item, about, useful FROM ratings WHERE at >= ?"
_PROPOSALS = (
    "SELECT at, persona, item, walk, json_extract(choice, '$.verb') = 'ratify'"
    " FROM decisions LEFT JOIN led USING (walk, item) WHERE at >= ? AND NOT undone"
    " AND json_extract(choice, '$.verb') IN ('ratify', 'modify', 'reject')"
    # Judging finished work answers no persona's proposal.
    " AND json_extract(choice, '$.accepts') IS NOT 1 AND json_extract(choice, '$.sends_back') IS NOT 1"
)


async def _event_data(db: Database, kind: EventType, since: float) -> list[dict[str, Any]]:
    sql = "SELECT data FROM events WHERE type = ? AND at >= ? ORDER BY id"
    return await db.structs(dict[str, Any], sql, kind, since)


async def any_after(db: Database, last_seen: int, *kinds: EventType) -> bool:
    sql = f"SELECT 1 FROM events WHERE id > ? AND type {AMONG} LIMIT 1"
    return bool(await db.value(sql, last_seen, dump(kinds)))


async def since(db: Database, start: float) -> metrics.Observed:
    tasks = await task_runs.touched_since(db, start)
    oldest = min([start, *(task.started_at or start for task in tasks)])
    switches = await _event_data(db, EventType.PERSONA_SWITCHED, start)
    # Of several switches on one task, the first detection and the operator's last choice count.
    choices: dict[str, metrics.ManualChoice] = {}
    for each in (each for each in switches if each["manual"] and each["task"]):
        first = choices.get(each["task"], metrics.ManualChoice(each["detected"], None))
        choices[each["task"]] = first._replace(chosen=each["persona"])
    ratings = await _event_data(db, EventType.WALK_RATED, start)
    notes = await db.rows(_NOTES, EventType.PERSPECTIVE_OFFERED, oldest)
    return metrics.Observed(
        tasks,
        [metrics.CallMade(*row) for row in await db.rows(_CALLS, oldest)],
        [metrics.NoteOffered(*row) for row in notes],
        [metrics.NoteRated(*row) for row in await db.rows(_RATINGS, oldest)],
        [metrics.Proposal(*row) for row in await db.rows(_PROPOSALS, oldest)],
        [*choices.values()],
        [each["persona"] for each in switches if each["persona"] != each["from"]],
        {each["walk"]: each["rating"] for each in ratings},
        len(await _event_data(db, EventType.COMMIT_RECORDED, start)),
    )
