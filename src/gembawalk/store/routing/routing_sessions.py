"""Each routing session's lead persona, how it was chosen, and the operator's corrections."""

from gembawalk.domain.routing.leads import Correction, RoutingSession
from gembawalk.store.database import Database, dump


async def get(db: Database, session_key: str) -> RoutingSession:
    sql = "SELECT body FROM seats WHERE seat = ?"
    return await db.struct(RoutingSession, sql, session_key) or RoutingSession()


async def save(db: Database, session_key: str, state: RoutingSession) -> None:
    await db.run("INSERT OR REPLACE INTO seats VALUES (?, ?)", session_key, dump(state))


async def latest(db: Database, most: int) -> dict[str, RoutingSession]:
    names = await db.column("SELECT seat FROM seats ORDER BY rowid DESC LIMIT ?", most)
    return {name: await get(db, name) for name in names}


async def correct(db: Database, text: str, persona: str | None, keep: int) -> None:
    """A later correction of the same task replaces the earlier one."""
    await db.run("INSERT OR REPLACE INTO corrections VALUES (NULL, ?, ?)", text, persona)
    newest = "SELECT id FROM corrections ORDER BY id DESC LIMIT ?"
    await db.run(f"DELETE FROM corrections WHERE id NOT IN ({newest})", keep)


async def corrections(db: Database) -> list[Correction]:
    return await db.rows("SELECT text, persona FROM corrections ORDER BY id")


async def forget(db: Database, text: str) -> None:
    await db.run("DELETE FROM corrections WHERE text = ?", text)
