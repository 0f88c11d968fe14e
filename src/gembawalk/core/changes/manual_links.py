"""The operator's word on which commits are an item's work."""

import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from gembawalk.core.backlog import work
from gembawalk.core.gates import violations
from gembawalk.core.session import Session
from gembawalk.core.sync.sync import sync
from gembawalk.domain.base.errors import GembaError, UsageError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.work.evidence import Commit, KeptLink, Link
from gembawalk.store.review import kept_links
from gembawalk.trackers.git import patches
from gembawalk.trackers.git.commands import Git


async def link(session: Session, item: str, commit: str) -> tuple[str, Commit]:
    """Make a commit an item's work. Returns the item's id and the commit."""
    name, found = await _look_up(session, item, commit)
    async with _logged(session, EventType.ITEM_LINKED, name, found):
        await kept_links.save(session.db, [KeptLink(name, found.sha, Link.MANUAL)])
    return name, found


async def unlink(session: Session, item: str, commit: str) -> tuple[str, Commit]:
    """Say that a commit is not an item's work, however it came to be linked."""
    name, found = await _look_up(session, item, commit)
    case = await work.case(session, await work.find(session, name))
    shown = (*case.evidence.claimed, *case.evidence.replaced)
    if not any(each.sha == found.sha for each in shown):
        raise GembaError(f"{found.sha[:7]} is not linked to {name}")
    async with _logged(session, EventType.ITEM_UNLINKED, name, found):
        await kept_links.save(session.db, [KeptLink(name, found.sha)])
    return name, found


async def put_back(session: Session, item: str, commit: Commit) -> None:
    """Undo `unlink`. `commit` is as it was in the item's evidence, and so tells how it was linked."""
    async with _logged(session, EventType.ITEM_LINKED, item, commit):
        await kept_links.forget(session.db, item, commit.sha)
        if commit.link in (Link.MANUAL, Link.INFERRED):
            kept = KeptLink(item, commit.sha, commit.link, commit.likely_because)
            await kept_links.save(session.db, [kept])


async def _look_up(session: Session, item: str, typed: str) -> tuple[str, Commit]:
    session.must_be_writable()
    if not session.workspace.in_git:
        raise GembaError(f"{session.workspace.root} is not in a git repository")
    await sync(session)
    name = (await work.find_tracked(session, item)).item.id
    db, git, typed = (await session.index()).db, Git(session.workspace.root), typed.strip()
    sha = await git.maybe("rev-parse", "-q", "--verify", "--end-of-options", f"{typed}^{{commit}}")
    # Git does not know a submodule's commits here, but the index does.
    start = sha or (typed.lower() if re.fullmatch(r"[0-9a-fA-F]{6,64}", typed) else "")
    sql = "SELECT sha FROM commits WHERE sha BETWEEN ?1 AND ?1 || 'g' LIMIT 2"
    if len(matches := await db.column(sql, start) if start else []) > 1:
        raise UsageError(f"'{typed}' is the start of more than one commit; give more of it")
    if not matches:
        raise GembaError(f"'{typed}' is not a commit on any branch of this repository")
    for commit in await patches.cached(db, git, matches):
        return name, commit
    raise GembaError(f"{matches[0][:7]} changes nothing but records, such as the tracker's data")


@asynccontextmanager
async def _logged(
    session: Session, event: EventType, item: str, commit: Commit
) -> AsyncIterator[None]:
    async with session.db.transaction():
        yield
        await session.log(event, item=item, sha=commit.sha[:12], title=commit.subject)
    await violations.release(session)
