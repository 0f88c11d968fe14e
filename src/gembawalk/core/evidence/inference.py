"""Infer the work of closed items that no commit names. It is put off until something needs it."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial

from gembawalk.core.session import Session
from gembawalk.core.sources import sources
from gembawalk.domain.base.dates import DAY
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.evidence.inference.clues import Closing
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.tracker import Tracker

_LOOK_BACK = 10 * DAY
"""Further back than this, no commit bears on an item's links."""
JOB = "--infer"
"""The argument that has the helper process do it."""


class _Turn(asyncio.Lock):
    """Of several tasks that need the links, one infers them and the others wait."""


async def catch_up(session: Session, closed_since: float = 0, items: Collection[str] = ()) -> None:
    """Take in the commits and items that have come or changed since it last ran.

    Only as much is done as the items closed from `closed_since` on need, or as `items` do.
    """
    if not session.workspace.in_git:
        return
    index, since = await session.index(), int(max(0, closed_since - _LOOK_BACK))
    async with session.shared(_Turn):
        has_news = await index.inference_is_due(since)
        if not has_news and not await index.stale_days(since, items):
            return
        if session.caller.interactive:
            await sources.run_helper(session, [JOB])
            return

        from gembawalk.trackers.git import inferred

        if has_news:
            await inferred.take_in(index, partial(_closings, session), since)
        await inferred.update(
            index, Git(session.workspace.root), await index.stale_days(since, items)
        )


async def _closings(session: Session, shas: Sequence[str]) -> list[Closing]:
    known, found = sources.known(session) or await sources.present(session), []
    for tracker in (each for each in known.values() if isinstance(each, Tracker)):
        with suppress(GembaError):  # it is one clue of several
            found += await tracker.closings(shas)
    return found


async def stamp(session: Session) -> str:
    """Something that changes when the inferred links do."""
    sql = "SELECT count(*), total(length(reason)) FROM inferred"
    return str(await (await session.index()).db.rows(sql))
