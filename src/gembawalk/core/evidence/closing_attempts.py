"""An agent often closes first and commits after, so its uncommitted changes count as the item's work.

They count for everyone, as they were at the attempt: what the operator reads and reviews is what held
the agent. That lasts until the agent tries again, commits, or the item is closed.
"""

import os
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.core.session import Session
from gembawalk.domain.work.evidence import Commit
from gembawalk.store.values import Value
from gembawalk.trackers.git import patches, uncommitted
from gembawalk.trackers.git.commands import Git


class Attempt(Struct, frozen=True):
    worktree: bytes
    head: str
    sha: str
    """The commit that stands for the uncommitted changes."""
    mended: tuple[tuple[str, str], ...] = ()
    """The `id` and `inputs` of each objection that would have held the close without them."""


_ATTEMPTS = Value[dict[str, Attempt]]("closing_attempts", dict[str, Attempt], {}, exact=True)
"""This is not redacted, since it has only ids, hashes and the worktree's path."""


async def begin(session: Session, item: str) -> Attempt | None:
    """Count the uncommitted changes of the session's worktree, if it has any."""
    workspace, attempt = session.workspace, None
    if workspace.in_git and not workspace.bare:
        head = await uncommitted.head(workspace.root)
        if sha := await uncommitted.commit(workspace.root, head):
            attempt = Attempt(bytes(workspace.root), head, sha)
    await swap(session, item, attempt)
    return attempt


async def swap(session: Session, item: str, new: Attempt | None) -> Attempt | None:
    """Put `new` in the place of the item's attempt, and return the one that was there."""
    async with session.db.transaction():
        attempts = dict(await _ATTEMPTS.get(session.db))
        if (old := attempts.pop(item, None)) != new:
            await _ATTEMPTS.set(session.db, attempts | ({item: new} if new else {}))
    return old


async def commits(session: Session, item: str) -> list[Commit]:
    """Return the commit that stands for the item's uncommitted changes, while it does."""
    if not (attempt := (await _ATTEMPTS.get(session.db)).get(item)):
        return []
    worktree, git = Path(os.fsdecode(attempt.worktree)), Git(session.workspace.root)
    if not worktree.is_dir() or await uncommitted.head(worktree) != attempt.head:
        return []
    if not await git.maybe("cat-file", "-t", attempt.sha):
        return []
    subject = f"{uncommitted.SUBJECT}, when an agent tried to close it"
    return [
        replace(each, subject=subject, uncommitted=True)
        for each in await patches.read(git, [attempt.sha])
    ]
