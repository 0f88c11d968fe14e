"""The ledger of model calls, and the replies kept so that none is paid for twice."""

from typing import Any

from msgspec import Struct
from msgspec.structs import astuple

from gembawalk.domain.base.text import dollars
from gembawalk.store.database import Database, Exact, dump


class Charge(Struct, frozen=True):
    """A call's line in the ledger. Until the call ends, `dollars` is the worst that it could cost."""

    at: float
    walk: int | None
    persona: str
    purpose: str
    budget_pool: str
    model: str
    dollars: float
    priced: bool
    item: str | None
    tokens_pruned: int
    """What choosing the context left out, against sending the whole item."""


class Reply(Struct, frozen=True):
    text: str
    model: str
    cost_usd: float | None
    blocks: list[dict[str, Any]] = []
    """The whole answer, where it calls tools."""
    charged: float = 0.0
    """What it took from the budgets, which an unpriced model also does."""


class Spend(Struct, frozen=True):
    calls: int = 0
    dollars: float = 0.0
    unpriced_tokens: int = 0

    def __str__(self) -> str:
        unpriced = f"{self.unpriced_tokens:,} tokens, price unknown"
        if not self.unpriced_tokens:
            return dollars(self.dollars)
        return f"{dollars(self.dollars)} + {unpriced}" if self.dollars else unpriced


async def reserve(db: Database, charge: Charge) -> int:
    columns = "at, walk, persona, purpose, purse, model, dollars, priced, item, tokens_pruned"
    sql = f"INSERT INTO calls ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
    return await db.run(sql, *astuple(charge))


async def settle(db: Database, call: int, cost: float, tokens_in: int, tokens_out: int) -> None:
    sql = "UPDATE calls SET dollars = ?, tokens_in = ?, tokens_out = ? WHERE id = ?"
    await db.run(sql, cost, tokens_in, tokens_out, call)


async def fail(db: Database, call: int, cause: str) -> None:
    await db.run("UPDATE calls SET failure = ? WHERE id = ?", cause, call)


async def charged(
    db: Database, pool: str, since: float, *, walk: int | None = None, persona: str | None = None
) -> float:
    """What counts against a budget: real costs, and the worst case of calls still in flight."""
    wanted = {"purse": pool, "walk": walk, "persona": persona}
    where = {f" AND {name} = ?": value for name, value in wanted.items() if value is not None}
    sql = f"SELECT total(dollars) FROM calls WHERE at >= ?{''.join(where)}"
    return float(await db.value(sql, since, *where.values()))


async def spend(db: Database, walk: int) -> Spend:
    (row,) = await db.rows(
        "SELECT count(*), total(dollars * priced), total((tokens_in + tokens_out) * (NOT priced))"
        " FROM calls WHERE walk = ? AND (tokens_in OR failure IS NOT NULL)",
        walk,
    )
    return Spend(row[0], row[1], int(row[2]))


async def reply(db: Database, key: str) -> Reply | None:
    return await db.struct(Reply, "SELECT body FROM replies WHERE key = ?", key)


async def keep_reply(db: Database, key: str, answer: Reply) -> None:
    """The model saw only redacted text, and its signed thinking has to go back unchanged."""
    await db.run("INSERT OR REPLACE INTO replies VALUES (?, ?)", key, Exact(dump(answer)))
