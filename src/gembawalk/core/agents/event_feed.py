"""The event log as it grows, for many readers at once.

One task polls the database and keeps the latest events. A reader is only a position in the log: one
that falls behind reads from the database, a page at a time, so it costs the others nothing.
"""

import asyncio
from bisect import bisect_right
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress

from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import Event
from gembawalk.store.events import Tail

POLL_SECONDS = 0.025
MAX_KEPT = 1000
PAGE_SIZE = 200
QUIET_SECONDS = 15


class Feed:
    def __init__(self, session: Session, render: Callable[[Event], bytes]) -> None:
        """The feed needs a session of its own, so that it never waits for a request's transaction."""
        self._log, self._render = Tail(session.db), render
        self._kept: list[tuple[int, bytes]] = []
        self._floor = self._head = 0
        """Every event after the floor, up to the head, is kept."""
        self._new_events, self._has_readers = asyncio.Event(), asyncio.Event()
        self._closed = False
        self.readers = 0

    async def position(self, last_seen: int | None) -> int:
        """A reader starts after the last event that it saw, or else at the end of the log."""
        last = await self._log.last_id()
        if last_seen is not None and last_seen > last:
            raise GembaError(f"the log ends at event {last}, so {last_seen} is not from this one")
        return last if last_seen is None else last_seen

    async def read(self, position: int) -> AsyncGenerator[bytes, None]:
        """Yield batches of rendered events in order, and an empty one after a quiet spell."""
        self.readers += 1
        self._has_readers.set()
        try:
            while not self._closed:
                if position >= self._head:
                    try:
                        async with asyncio.timeout(QUIET_SECONDS):
                            await self._new_events.wait()
                    except TimeoutError:
                        yield b""
                elif page := await self._after(position):
                    position = page[-1][0]
                    yield b"".join(rendered for _, rendered in page)
                else:
                    return  # the log was cut short under us
        finally:
            self.readers -= 1

    async def _after(self, position: int) -> list[tuple[int, bytes]]:
        if position < self._floor:
            return await self._stored(position)
        start = bisect_right(self._kept, position, key=lambda kept: kept[0])
        return self._kept[start : start + PAGE_SIZE]

    async def _stored(self, position: int) -> list[tuple[int, bytes]]:
        return [(e.id, self._render(e)) for e in await self._log.after(position, PAGE_SIZE)]

    async def run(self) -> None:
        """Poll until cancelled, and only while someone reads."""
        while True:
            await self._has_readers.wait()
            # A database that is locked or failing is asked again; requests report the cause.
            with suppress(GembaError):
                await self._poll()
            await asyncio.sleep(POLL_SECONDS)

    async def _poll(self) -> None:
        self._floor = self._head = await self._log.last_id()
        self._kept = []
        self._wake()
        while self.readers:
            if page := await self._stored(self._head):
                self._kept += page
                self._head = page[-1][0]
                if (excess := len(self._kept) - MAX_KEPT) > 0:
                    self._floor = self._kept[excess - 1][0]
                    del self._kept[:excess]
                self._wake()
            if len(page) < PAGE_SIZE:
                await asyncio.sleep(POLL_SECONDS)
        self._has_readers.clear()

    def _wake(self) -> None:
        self._new_events.set()
        self._new_events = asyncio.Event()

    def close(self) -> None:
        """End every reader's stream."""
        self._closed = True
        self._wake()
