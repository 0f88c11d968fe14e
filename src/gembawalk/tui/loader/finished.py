"""Have finished work sorted, let it onto the agenda as it comes, and keep the briefing current."""

import asyncio
from collections.abc import Awaitable, Callable

from gembawalk.core.backlog import waiting
from gembawalk.core.evidence import inference
from gembawalk.core.finished import sorting
from gembawalk.domain.base.errors import GembaError
from gembawalk.tui.state.board import Board

POLL_SECONDS = 0.8


class FinishedLoader:
    def __init__(
        self, board: Board, redraw: Callable[[], None], reload: Callable[[], Awaitable[None]]
    ) -> None:
        self._board, self._session, self._finished = board, board.session, board.finished
        self._redraw, self._reload, self._wanted = redraw, reload, asyncio.Event()
        self._briefing_is_stale = True
        self._on_arrival: Callable[[], None] = lambda: None

    def wake(self) -> None:
        self._wanted.set()

    def outdate_briefing(self) -> None:
        self._briefing_is_stale = True
        self.wake()

    async def keep_sorted(self, after_first: Callable[[], None]) -> None:
        """Inferring the links of older work is slower, and so comes after the work that waits."""
        self._on_arrival = after_first
        await self._attempt(self._sort)
        after_first()
        self._on_arrival = lambda: None
        while True:
            await self._attempt(self._sort_all)
            await self._wanted.wait()
            self._wanted.clear()

    async def _attempt(self, job: Callable[[], Awaitable[None]]) -> None:
        try:
            await job()
        except GembaError as error:
            self._finished.set_trouble(f"Some finished work may be missing: {error}")
            self._redraw()

    async def _sort_all(self) -> None:
        await self._sort()
        before = await inference.stamp(self._session)
        await inference.catch_up(self._session)
        if await inference.stamp(self._session) != before:
            await self._reload()
            await self._sort()

    async def _sort(self) -> None:
        session, finished = self._session, self._finished
        await self._load_briefing()
        if not await sorting.is_current(session):
            finished.set_sorting(True)
            self._redraw()
            await self._let_in_while(asyncio.create_task(sorting.catch_up(session)))
            self._briefing_is_stale = True
        if finished.sorting or finished.trouble:
            finished.set_trouble("")
            await self._reload()
            finished.set_sorting(not await sorting.is_current(session))
            self._redraw()
        await self._load_briefing()

    async def _let_in_while(self, sorter: asyncio.Task[None]) -> None:
        try:
            shown = await waiting.sizes(self._session)
            while not (await asyncio.wait([sorter], timeout=POLL_SECONDS))[0]:
                if (sizes := await waiting.sizes(self._session)) != shown:
                    shown = sizes
                    await self._reload()
                    self._on_arrival()
            await sorter
        finally:
            sorter.cancel()
            await asyncio.wait([sorter])  # so that its helper process has ended

    async def _load_briefing(self) -> None:
        from gembawalk.core.finished import briefing

        if self._briefing_is_stale:
            self._briefing_is_stale = False
            self._finished.set_briefing(await briefing.build(self._session))
            self._redraw()
