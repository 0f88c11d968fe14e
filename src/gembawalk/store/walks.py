"""Walks, their decisions, and the operator's topics."""

from typing import NamedTuple

from msgspec.structs import replace

from gembawalk.domain.walk.agenda import Reason
from gembawalk.domain.walk.walk import Choice, Decision, Walk
from gembawalk.domain.work.items import WALK, Item
from gembawalk.store import writes
from gembawalk.store.database import Database, dump, load

TOPIC = "topic-"
ANY_VERSION = "*"


class LastDecision(NamedTuple):
    """An item's latest decision, as far as the agenda needs it."""

    decision: int
    walk: int
    at: float
    until: str
    version: str


async def create(db: Database, walk: Walk) -> Walk:
    sql = "INSERT INTO walks VALUES (NULL, 1, (SELECT coalesce(max(id), 0) FROM events), '')"
    walk = replace(walk, id=await db.run(sql))
    await save(db, walk)
    return walk


async def save(db: Database, walk: Walk) -> None:
    """Save a walk without its decisions, which are rows of their own."""
    is_open, body = None if walk.ended_at else 1, dump(replace(walk, decisions=()))
    await db.run("UPDATE walks SET open = ?, body = ? WHERE id = ?", is_open, body, walk.id)


async def open_id(db: Database) -> int | None:
    found: int | None = await db.value("SELECT id FROM walks WHERE open")
    return found


async def ids(db: Database) -> list[int]:
    return await db.column("SELECT id FROM walks ORDER BY id")


async def get(db: Database, walk_id: int | None) -> Walk | None:
    walk = await db.struct(Walk, "SELECT body FROM walks WHERE id = ?", walk_id)
    if walk is None:
        return None
    entries = tuple(entry for entry in walk.entries if entry.kind is not Reason.REST)
    return replace(walk, entries=entries, decisions=tuple(await _decisions(db, "walk", walk.id)))


async def last_began_at(db: Database) -> float | None:
    """Return when the last ended walk began: what came up during it may never have been shown."""
    sql = "SELECT body FROM walks WHERE open IS NULL ORDER BY id DESC LIMIT 1"
    return next((walk.started_at for walk in await db.structs(Walk, sql)), None)


async def first_event(db: Database, walk_id: int) -> int:
    return int(await db.value("SELECT first_event FROM walks WHERE id = ?", walk_id))


async def _decisions(db: Database, column: str, value: object) -> list[Decision]:
    rows = await db.rows(
        f"SELECT id, walk, choice, title, at, actor, undone FROM decisions WHERE {column} = ?"
        " ORDER BY id",
        value,
    )
    made = await writes.of_decisions(db, [row[0] for row in rows])
    return [
        Decision(n, walk, load(choice, Choice), title, at, by, bool(undone), tuple(made[n]))
        for n, walk, choice, title, at, by, undone in rows
    ]


async def decisions_on(db: Database, item: str) -> list[Decision]:
    return await _decisions(db, "item", item)


async def add_decision(db: Database, decision: Decision, version: str) -> int:
    choice, at, by = decision.choice, decision.at, decision.by
    row = (decision.walk, choice.item, dump(choice), decision.title, at, by, choice.until, version)
    return await db.run("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, 0)", *row)


async def last_decision_number(db: Database) -> int:
    return int(await db.value("SELECT max(id) FROM decisions") or 0)


async def mark_undone(db: Database, decision: int) -> None:
    await db.run("UPDATE decisions SET undone = 1 WHERE id = ?", decision)


async def last_decisions(db: Database) -> dict[str, LastDecision]:
    columns = "item, max(id), walk, at, until, version"
    sql = f"SELECT {columns} FROM decisions WHERE NOT undone GROUP BY 1"
    return {row[0]: LastDecision(*row[1:]) for row in await db.rows(sql)}


async def expect_change(db: Database, item: str, version: str) -> None:
    """Our own write is about to take `item` from `version`, which is no reason to show it again."""
    sql = "UPDATE decisions SET version = ? WHERE item = ? AND version = ?"
    await db.run(sql, ANY_VERSION, item, version)


async def expecting_change(db: Database) -> list[str]:
    return await db.column("SELECT DISTINCT item FROM decisions WHERE version = ?", ANY_VERSION)


async def change_arrived(db: Database, item: str, version: str) -> None:
    sql = "UPDATE decisions SET version = ? WHERE item = ? AND version = ?"
    await db.run(sql, version, item, ANY_VERSION)


async def add_topic(db: Database, title: str, at: float) -> str:
    return f"{TOPIC}{await db.run('INSERT INTO topics VALUES (NULL, ?, ?)', title, at)}"


async def topics(db: Database) -> list[Item]:
    rows = await db.rows("SELECT id, title, at FROM topics ORDER BY id")
    return [Item(f"{TOPIC}{n}", title, WALK, type="topic", created_at=at) for n, title, at in rows]
