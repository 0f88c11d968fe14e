"""Who leads in each seat, how that came about, and the operator's corrections."""

from typing import Any

from gembawalk.domain.routing.leads import Seat
from gembawalk.domain.walk.walk import Event
from gembawalk.store.database import Database, dump, load


async def get(db: Database, seat: str) -> Seat:
    return next(iter(await db.structs(Seat, "SELECT body FROM seats WHERE seat = ?", seat)), Seat())


async def save(db: Database, seat: str, state: Seat) -> None:
    await db.run("INSERT OR REPLACE INTO seats VALUES (?, ?)", seat, dump(state))


async def latest(db: Database, most: int) -> dict[str, Seat]:
    names = await db.column("SELECT seat FROM seats ORDER BY rowid DESC LIMIT ?", most)
    return {name: await get(db, name) for name in names}


async def history(db: Database, seat: str, most: int) -> list[Event]:
    """Oldest first."""
    rows = await db.rows(
        "SELECT id, at, type, actor, data FROM events WHERE type GLOB 'persona.*'"
        " AND json_extract(data, '$.seat') = ? ORDER BY id DESC LIMIT ?",
        *(seat, most),
    )
    return [Event(n, at, kind, by, load(data, dict[str, Any])) for n, at, kind, by, data in rows][
        ::-1
    ]


async def correct(db: Database, text: str, persona: str | None, keep: int) -> None:
    """A later word on the same task replaces the earlier."""
    await db.run("INSERT OR REPLACE INTO corrections VALUES (NULL, ?, ?)", text, persona)
    newest = "SELECT id FROM corrections ORDER BY id DESC LIMIT ?"
    await db.run(f"DELETE FROM corrections WHERE id NOT IN ({newest})", keep)


async def corrections(db: Database) -> list[tuple[str, str | None]]:
    return await db.rows("SELECT text, persona FROM corrections ORDER BY id")


async def forget(db: Database, text: str) -> None:
    await db.run("DELETE FROM corrections WHERE text = ?", text)
