"""Fill a new folder with made-up work, for the demo."""

from collections.abc import Sequence
from pathlib import Path

from gembawalk.core.session import Session
from gembawalk.domain.work.items import Item
from gembawalk.store import items
from gembawalk.trackers.git.commands import Git


async def create_repository(folder: Path, fast_import: str) -> None:
    git = Git(folder)
    await git("init", "--quiet", "--initial-branch=main")
    await git("fast-import", "--quiet", stdin=fast_import)
    await git("reset", "--quiet", "--hard")


async def add_items(session: Session, new: Sequence[Item]) -> None:
    """Put items in the built-in tracker with the ids, dates and statuses that they have."""
    async with session.db.transaction():
        for item in new:
            await items.save(session.db, item)
