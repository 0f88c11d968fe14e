"""What the next release would hold: the commits since the last one, and the secrets in them."""

from msgspec.structs import replace

from gembawalk.core.evidence import links, scanning, secret_status
from gembawalk.core.session import Session
from gembawalk.core.sources import sources
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.gates.release import Release, epics_of
from gembawalk.domain.work.case import Project, Unreleased
from gembawalk.domain.work.items import Ref, Work
from gembawalk.domain.work.secrets import Scan
from gembawalk.store.database import AMONG, dump
from gembawalk.trackers.git import history
from gembawalk.trackers.git.commands import Git


async def scope(session: Session, project: Project, commits: int) -> Release:
    """Say what has been closed since the last release, and which epics have not."""
    db, tag, since = (await session.index()).db, project.last_tag, 0.0
    if tag:
        git = Git(session.workspace.root)
        since = float(await git.maybe("log", "-1", "--format=%ct", f"refs/tags/{tag}", "--") or 0)
    order = "ORDER BY priority, moved_at DESC, id"
    done = f"SELECT ref FROM items WHERE tracked AND stage = 'done' AND moved_at >= ? {order}"
    live = "SELECT work FROM items JOIN bodies USING (id) WHERE tracked AND type = 'epic'"
    epics = await db.structs(Work, f"{live} AND stage != 'done' {order}")
    closed = tuple(await db.structs(Ref, done, since))
    files = len(project.changed_since_tag) if tag else None
    return Release(tag or None, since, commits, files, closed, epics_of(epics))


async def unreleased(session: Session, last_tag: str) -> Unreleased:
    """With no `last_tag`, that is all of history. Both HEAD and the main line count."""
    if not session.workspace.in_git:
        return Unreleased()
    db, git = (await session.index()).db, Git(session.workspace.root)
    seen = await history.SEEN.get(db)
    try:
        tips = [await git.maybe("rev-parse", "-q", "--verify", "HEAD"), *seen.main]
        revisions = [*filter(None, tips), *([f"^refs/tags/{last_tag}"] if last_tag else [])]
        shas = (await git("rev-list", "--reverse", "--stdin", stdin="\n".join(revisions))).split()
    except GembaError as error:
        return Unreleased(scan=Scan(incomplete_reason=str(error)))
    replaced = await db.column(f"SELECT sha FROM commits WHERE landed_as {AMONG}", dump(shas))
    targets = dict.fromkeys([*shas, *replaced])
    await scanning.catch_up(session, [targets])
    scan = await scanning.found_in(session, targets, await secret_status.settled(session))
    cut_off = not set(seen.shallow.split()).isdisjoint(shas)
    reasons = [
        scan.incomplete_reason,
        "this clone is shallow, so commits may be missing" if cut_off else "",
        await sources.unreadable(session, git=True),
    ]
    owners = await links.owners(session, {each.sha for each in scan.secrets})
    scan = replace(scan, incomplete_reason=next(filter(None, reasons), ""))
    return Unreleased(
        len(shas), scan, {each.sha: owners.get(each.sha, []) for each in scan.secrets}
    )
