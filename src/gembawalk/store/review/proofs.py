"""Each item's last proof, with the fingerprint of the change that it was run on."""

from collections.abc import Iterable

from gembawalk.domain.work.proof import Proof
from gembawalk.store.database import AMONG, Database, dump, load


async def save(db: Database, change: str, proof: Proof) -> None:
    await db.insert("proofs", [(proof.item, change, dump(proof))])


async def last(db: Database, item: str) -> tuple[str, Proof] | None:
    rows = await db.rows("SELECT key, body FROM proofs WHERE item = ?", item)
    return next(((change, load(body, Proof)) for change, body in rows), None)


async def times(db: Database, items: Iterable[str]) -> dict[str, float]:
    """When each of the items that has a proof got it."""
    sql = f"SELECT item, json_extract(body, '$.at') FROM proofs WHERE item {AMONG}"
    return dict(await db.rows(sql, dump([*items])))
