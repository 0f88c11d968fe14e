"""The state database's format: the numbered files in `migrations/`, applied in order.

A released migration never changes. Add one.
"""

from pathlib import Path

from gembawalk.domain.errors import GembaError
from gembawalk.store.database import Database


async def open_state(path: Path) -> Database:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise GembaError(f"cannot keep its state in {path.parent}: {error.strerror}") from None
    scripts = sorted(Path(__file__).with_name("migrations").glob("*.sql"))
    return await Database.open(path, [script.read_text("utf-8") for script in scripts])
