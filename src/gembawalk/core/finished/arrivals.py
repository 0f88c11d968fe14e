"""Finished work that has arrived since the first run, however early its own dates are."""

from gembawalk.core.evidence.commits import on_main_line
from gembawalk.core.session import Session
from gembawalk.store.values import Value
from gembawalk.trackers.git import history
from gembawalk.trackers.git.commands import Git

_BEFORE_FIRST_RUN = Value[list[str]]("history_before_first_run", list[str], [], exact=True)
"""The last commits of the main line that were too old for the first run to show."""


async def commits(session: Session, start: float) -> list[str]:
    """The main line's commits that were not part of its history at `start`."""
    db, git = (await session.index()).db, Git(session.workspace.root)
    if not (tips := (await history.SEEN.get(db)).main):
        return []
    # If they have left the main line, its old history was rewritten, and is no news.
    if not (old := [*await on_main_line(session, await _BEFORE_FIRST_RUN.get(session.db))]):
        old = [await _last_before(git, tip, start) for tip in tips]
        if not session.caller.read_only:
            await _BEFORE_FIRST_RUN.set(session.db, old)
    revisions = "\n".join([*tips, *(f"^{sha}" for sha in old)])
    return (await git("rev-list", "--stdin", stdin=revisions)).split()


async def _last_before(git: Git, tip: str, start: float) -> str:
    """In a history that is younger than `start`, this is its first commit."""
    line = ["rev-list", "--first-parent", "-1", tip]
    found = await git(*line, f"--min-age={start:.0f}") or await git(*line, "--max-parents=0")
    return found.strip()
