"""What gates remember: reviews, overrides, rulings on secrets, verdicts and command runs."""

from gembawalk.domain.gates.checks import CommandResult
from gembawalk.domain.gates.rule import Objection, Override
from gembawalk.domain.work.case import Review
from gembawalk.domain.work.secrets import SecretRuling
from gembawalk.store.database import Database, dump, load


async def add_review(db: Database, review: Review) -> None:
    await db.run("INSERT OR IGNORE INTO reviews VALUES (?, ?)", review.item, dump(review))


async def reviews(db: Database, item: str | None = None) -> list[Review]:
    if item is None:
        return await db.structs(Review, "SELECT body FROM reviews ORDER BY rowid")
    return await db.structs(Review, "SELECT body FROM reviews WHERE item = ? ORDER BY rowid", item)


async def reviews_with_rotations(db: Database) -> list[Review]:
    sql = "SELECT body FROM reviews WHERE json_array_length(body, '$.rotated')"
    return await db.structs(Review, sql)


async def add_override(db: Database, override: Override) -> None:
    await db.run("INSERT OR IGNORE INTO overrides VALUES (?)", dump(override))


async def overrides(db: Database) -> list[Override]:
    return await db.structs(Override, "SELECT body FROM overrides ORDER BY rowid")


async def add_ruling(db: Database, ruling: SecretRuling) -> None:
    await db.run("INSERT OR IGNORE INTO secret_rulings VALUES (?)", dump(ruling))


async def rulings(db: Database) -> list[SecretRuling]:
    return await db.structs(SecretRuling, "SELECT body FROM secret_rulings ORDER BY rowid")


async def verdict(db: Database, key: str) -> tuple[bool, Objection | None]:
    """Whether a verdict is on record, and its objection if it had one."""
    for (text,) in await db.rows("SELECT objection FROM verdicts WHERE key = ?", key):
        return True, text and load(text, Objection)
    return False, None


async def has_verdicts(db: Database) -> bool:
    return bool(await db.value("SELECT 1 FROM verdicts LIMIT 1"))


async def save_verdict(db: Database, key: str, objection: Objection | None) -> None:
    """Only a verdict that could not be completed gives way to a later one."""
    await db.run(
        "INSERT INTO verdicts VALUES (?, ?) ON CONFLICT (key) DO UPDATE"
        " SET objection = excluded.objection WHERE json_extract(objection, '$.incomplete')",
        key,
        objection and dump(objection),
    )


async def verdict_objections(db: Database) -> dict[str, Objection]:
    rows = await db.rows("SELECT key, objection FROM verdicts WHERE objection IS NOT NULL")
    return {key: load(text, Objection) for key, text in rows}


async def last_run(db: Database, command: str) -> tuple[str, CommandResult] | None:
    """The tree that `command` last ran on, and what came of it."""
    rows = await db.rows("SELECT tree, body FROM runs WHERE command = ?", command)
    return next(((tree, load(body, CommandResult)) for tree, body in rows), None)


async def save_run(db: Database, command: str, tree: str, run: CommandResult) -> None:
    await db.run("INSERT OR REPLACE INTO runs VALUES (?, ?, ?)", command, tree, dump(run))
