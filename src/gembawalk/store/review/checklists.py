"""What a model made of each item's criteria, with a fingerprint of the criteria and the change."""

from collections.abc import Iterable

from gembawalk.domain.base.text import digest
from gembawalk.domain.work.criteria import Checklist
from gembawalk.store.database import AMONG, Database, dump, load


async def save(db: Database, key: str, checklist: Checklist) -> None:
    await db.insert("checklists", [(checklist.item, key, dump(checklist))])


async def last(db: Database, item: str) -> tuple[str, Checklist] | None:
    rows = await db.rows("SELECT key, body FROM checklists WHERE item = ?", item)
    return next(((key, load(body, Checklist)) for key, body in rows), None)


async def versions(db: Database, items: Iterable[str]) -> dict[str, str]:
    """For each of the items that has a checklist, a value that changes when it does."""
    rows = await db.rows(
        f"SELECT item, key, body FROM checklists WHERE item {AMONG}", dump([*items])
    )
    return {item: digest(key, body) for item, key, body in rows}
