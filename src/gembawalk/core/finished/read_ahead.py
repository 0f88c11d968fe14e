"""Read and parse the commits of finished work a batch at a time, ahead of its assessment."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from itertools import chain

from gembawalk.core.backlog import work
from gembawalk.core.evidence import doubts, evidence, links
from gembawalk.core.evidence.commits import with_work
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import Evidence
from gembawalk.domain.work.items import Work
from gembawalk.trackers.git import file_kinds, patches
from gembawalk.trackers.git.commands import Git

_MAX_COMMITS = 500
_BATCHES_AT_ONCE = min(4, os.cpu_count() or 1)

Batch = Sequence[tuple[Work, Sequence[str]]]
"""Some pieces of work, each with its own commits."""


@asynccontextmanager
async def started(
    session: Session, batches: Sequence[Batch]
) -> AsyncIterator[list[asyncio.Task[None]]]:
    """Give a task for each batch. It only fills caches, so what it cannot read is left to each item."""
    reader = _Reader(session)
    tasks = [asyncio.create_task(reader.read(batch)) for batch in batches]
    try:
        yield tasks
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)  # so that their processes have ended


class _Reader:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._room, self._git_turn = asyncio.Semaphore(_BATCHES_AT_ONCE), asyncio.Lock()
        self._taken = set[str]()
        """The commits that an earlier batch parses."""

    async def read(self, batch: Batch) -> None:
        session, own = self._session, [sha for _, shas in batch for sha in shas]
        with suppress(GembaError):
            async with self._room:
                async with self._git_turn:
                    found = await self._diffs([each for each, _ in batch], own)
                if found.incomplete_reason:
                    return
                wanted = {*own} - self._taken
                self._taken |= wanted
                commits = tuple(commit for commit in found.commits if commit.sha in wanted)
                await doubts.read_ahead(session, commits)
                case = Case(batch[0][0].item, session.now(), evidence=Evidence(commits))
                await work.with_matches(session, case, chain(*session.roster.rules.values()))

    async def _diffs(self, works: Sequence[Work], own: Sequence[str]) -> Evidence:
        session = self._session
        db, git = (await session.index()).db, Git(session.workspace.root)
        family = [*works, *await evidence.descendants(session, *works)]
        linked = await links.of_items(session, [each.item.id for each in family])
        await with_work(session, {each.sha for each in linked}, "sha")  # git is asked once
        shas = [*dict.fromkeys([*own, *(each.sha for each in linked if each.link)])]
        commits = await patches.cached(db, git, shas[:_MAX_COMMITS])
        return await file_kinds.described(db, session.workspace, Evidence(tuple(commits)))
