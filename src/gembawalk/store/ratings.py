"""Which notes the operator found useful, and which noise."""

from gembawalk.domain.notes.note import Note
from gembawalk.store.database import Database


async def save(db: Database, note: Note, useful: bool, at: float) -> None:
    sql = "INSERT OR REPLACE INTO ratings VALUES (?, ?, ?, ?, ?, 0)"
    await db.run(sql, note.item, note.about, note.persona, useful, at)


async def dismissed(db: Database) -> frozenset[tuple[str, str]]:
    rows = await db.rows("SELECT item, about, persona FROM ratings WHERE NOT useful")
    return frozenset((item, name) for item, *names in rows for name in names)


async def record(db: Database) -> dict[str, tuple[int, int]]:
    sql = "SELECT persona, sum(useful), sum(NOT useful) FROM ratings WHERE NOT forgiven GROUP BY 1"
    return {persona: (useful, noise) for persona, useful, noise in await db.rows(sql)}


async def forgive(db: Database, persona: str) -> None:
    """Give a persona a clean record. Its notes that were marked as noise stay gone."""
    await db.run("UPDATE ratings SET forgiven = 1 WHERE persona = ?", persona)


async def record_of_rule(db: Database, rule: str) -> tuple[int, int]:
    sql = "SELECT total(useful), total(NOT useful) FROM ratings WHERE about = ? AND NOT forgiven"
    ((useful, noise),) = await db.rows(sql, rule)
    return int(useful), int(noise)


async def forgive_rule(db: Database, rule: str) -> None:
    """Its notes' ratings no longer count, either against the rule or against its persona."""
    await db.run("UPDATE ratings SET forgiven = 1 WHERE about = ?", rule)


async def clear(db: Database, item: str, persona: str) -> None:
    await db.run("DELETE FROM ratings WHERE item = ? AND persona = ?", item, persona)
