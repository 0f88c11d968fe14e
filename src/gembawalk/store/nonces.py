"""Single-use confirmations, each bound to one action and the state that was shown."""

import os

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.dates import DAY
from gembawalk.domain.base.errors import GembaError
from gembawalk.store.database import Database, dump

LIFETIME = 600


class Nonce(Struct, frozen=True):
    action: str
    state: str
    expires_at: float
    consensus: str = ""
    """What two managers said in agreeing to an exception, if they did."""
    used: bool = False


async def issue(db: Database, action: str, state: str, now: float, consensus: str = "") -> str:
    nonce, ticket = os.urandom(12).hex(), Nonce(action, state, now + LIFETIME, consensus)
    await db.run("DELETE FROM nonces WHERE expires_at < ?", now - 7 * DAY)
    await db.run("INSERT INTO nonces VALUES (?, ?, ?)", nonce, ticket.expires_at, dump(ticket))
    return nonce


async def valid(db: Database, nonce: str, now: float) -> Nonce:
    found = await db.struct(Nonce, "SELECT body FROM nonces WHERE nonce = ?", nonce.strip())
    if found is None:
        raise GembaError("that nonce is unknown; ask again without it to get one")
    if found.used:
        raise GembaError("that nonce has already been used")
    if now >= found.expires_at:
        raise GembaError("that nonce has expired, after ten minutes; ask again for a new one")
    return found


async def spend(db: Database, nonce: str, now: float) -> None:
    async with db.transaction():
        ticket = replace(await valid(db, nonce, now), used=True)
        await db.run("UPDATE nonces SET body = ? WHERE nonce = ?", dump(ticket), nonce.strip())
