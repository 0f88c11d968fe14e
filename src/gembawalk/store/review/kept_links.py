"""The links between items and commits that the operator made, removed or relied on."""

from collections.abc import Iterable

from msgspec.structs import astuple

from gembawalk.domain.work.evidence import KeptLink
from gembawalk.store.database import AMONG, Database, dump

_SELECT = (
    "SELECT json_object('item', item, 'sha', sha, 'link', link, 'reason', reason) FROM kept_links"
)


async def save(db: Database, links: Iterable[KeptLink]) -> None:
    await db.insert("kept_links", [astuple(link) for link in links])


async def forget(db: Database, item: str, sha: str) -> None:
    await db.run("DELETE FROM kept_links WHERE item = ? AND sha = ?", item, sha)


async def everything(db: Database) -> list[KeptLink]:
    return await db.structs(KeptLink, f"{_SELECT} ORDER BY item, sha")


async def of_items(db: Database, items: Iterable[str]) -> list[KeptLink]:
    return await db.structs(KeptLink, f"{_SELECT} WHERE item {AMONG}", dump([*items]))


async def of_commits(db: Database, shas: Iterable[str]) -> list[KeptLink]:
    return await db.structs(KeptLink, f"{_SELECT} WHERE sha {AMONG}", dump([*shas]))
