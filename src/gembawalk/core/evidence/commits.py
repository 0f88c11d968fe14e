"""What the index knows of the commits that change more than bookkeeping."""

from collections.abc import Iterable

from gembawalk.core.session import Session
from gembawalk.store.database import AMONG, dump
from gembawalk.trackers.git import changed_files
from gembawalk.trackers.git.commands import Git


async def with_work(session: Session, shas: Iterable[str], column: str) -> dict[str, str]:
    """One column of each commit that changes more than bookkeeping, oldest first."""
    if not (wanted := [*shas]):
        return {}
    db, where = (await session.index()).db, f"sha {AMONG}"
    await changed_files.fill(db, Git(session.workspace.root), where, dump(wanted))
    sql = f"SELECT sha, {column} FROM commits WHERE {where} AND files != '{{}}' ORDER BY at, rowid"
    return dict(await db.rows(sql, dump(wanted)))


async def on_main_line(session: Session, shas: Iterable[str]) -> set[str]:
    """Those that can wait as finished work by themselves, which a submodule's commits cannot."""
    sql = f"SELECT sha FROM commits WHERE on_main AND folder = '' AND sha {AMONG}"
    return set(await (await session.index()).db.column(sql, dump([*shas])))
