"""The state database's format: the numbered files in `migrations/`, applied in order.

A released migration never changes. Add one.
"""

from collections.abc import Container
from pathlib import Path

from gembawalk.store.database import Database
from gembawalk.store.state import StateDatabase


async def open_state(path: Path, keep: Container[str] = ()) -> Database:
    """`keep` holds the commit hashes and ids that redaction leaves alone."""
    scripts = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
    db = await StateDatabase.open(path, [script.read_text("utf-8") for script in scripts])
    db.keep = keep
    return db
