"""The state database's format: the numbered files in `migrations/`, applied in order.

A released migration never changes. Add one.
"""

from pathlib import Path

from gembawalk.store.database import Database


async def open_state(path: Path) -> Database:
    scripts = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
    return await Database.open(path, [script.read_text("utf-8") for script in scripts])
