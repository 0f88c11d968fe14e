"""The words of each commit's diff. They are worked out when first needed, and kept in the index."""

import asyncio
from collections.abc import Collection

from gembawalk.domain.evidence.inference.diff_words import DiffWords, words_of
from gembawalk.store.database import AMONG, Database, dump, load
from gembawalk.trackers.git import patches
from gembawalk.trackers.git.commands import Git


async def of_commits(db: Database, git: Git, shas: Collection[str]) -> dict[str, DiffWords]:
    """A commit whose diff cannot be read is left out."""
    if not shas:
        return {}
    rows = await db.rows(f"SELECT sha, body FROM diff_words WHERE sha {AMONG}", dump([*shas]))
    known = {sha: load(body, DiffWords) for sha, body in rows}
    unread = patches.readable(db, git, [sha for sha in shas if sha not in known])
    if new := {each.sha: await asyncio.to_thread(words_of, each) async for each in unread}:
        async with db.transaction():
            await db.insert("diff_words", [(sha, dump(words)) for sha, words in new.items()])
    return known | new
