"""Between keys, get ready what the next key may show: colours, rows and the commits either side."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from functools import partial
from typing import Any

from gembawalk.tui.keymap import Keymap
from gembawalk.tui.reader.page import Page
from gembawalk.tui.reader.page_rows import PageRows
from gembawalk.tui.reader.state import Reading

_QUIET_SECONDS = 0.025
"""A key's repaint has the interpreter to itself for this long."""
_SLICE_SECONDS = 0.003
"""A key that comes while a thread is lexing shares the interpreter with it for this long."""

Step = Callable[[], Awaitable[object]]
Spawn = Callable[[Coroutine[Any, Any, None]], asyncio.Future[None]]


def _in_thread(work: Callable[..., object], *arguments: object) -> Step:
    return partial(asyncio.to_thread, work, *arguments)


class ReadAhead:
    def __init__(
        self,
        reading: Reading,
        keys: Keymap,
        spawn: Spawn,
        redraw: Callable[[], None],
        is_wanted: Callable[[], bool],
    ) -> None:
        self._reading, self._keys, self._spawn, self._redraw = reading, keys, spawn, redraw
        self._task: asyncio.Future[None] | None = None
        self._woken_at = 0.0
        self._is_wanted = is_wanted

    @property
    def idle(self) -> bool:
        return self._task is None or self._task.done()

    def wake(self) -> None:
        """Start again from what is most urgent, once the keys have paused."""
        self._woken_at = time.monotonic()
        if self.idle and self._is_wanted():
            self._task = self._spawn(self._run())

    async def _run(self) -> None:
        began = None
        while began != self._woken_at:
            while (wait := self._woken_at + _QUIET_SECONDS - time.monotonic()) > 0:
                await asyncio.sleep(wait)
            began = self._woken_at
            for step in self._steps():
                if began != self._woken_at or not self._is_wanted():
                    break
                await step()

    def _steps(self) -> Iterator[Step]:
        reading = self._reading
        if not reading.files:
            return
        page, number = reading.page, reading.number
        if not page.code.colours.ready:
            yield _in_thread(page.code.colours.load)
            self._redraw()
        numbers = [n for n in (number + 1, number - 1) if 0 <= n < len(reading.files)]
        beside = [reading.page_of(each) for each in numbers]
        for each in [*beside, page]:
            if not each.code.colours.ready:
                yield _in_thread(each.code.colours.load)
            yield _in_thread(self._draw, each, 2 if each is page else 1)
        yield from self._exact(page)
        self._redraw()
        for each in beside[:1]:
            yield from self._exact(each)
            yield _in_thread(self._draw, each, 1)
        yield _in_thread(lambda: reading.files[number].without_whitespace.opposite)
        if (total := len(reading.change.commits)) > 1:
            at = reading.scope if isinstance(reading.scope, int) else -1
            for commit in {at + 1, (total if at < 0 else at) - 1} & {*range(total)}:
                yield partial(self._read_commit, commit)
        for file in reading.files[number + 2 : number + 30]:
            if not (colours := reading.code_of(file).colours).ready:
                yield _in_thread(colours.load)

    def _draw(self, page: Page, screens: int) -> None:
        rows, room = PageRows(self._reading, page, self._keys), screens * self._reading.height
        for step in range(page.top, len(page.steps)):
            if (room := room - rows.height(step)) < 0:
                break

    def _exact(self, page: Page) -> Iterator[Step]:
        """Lex the file from its top to a screen below what is in view."""
        colours = page.code.colours
        end = max(page.lines_of(min(page.top + 2 * self._reading.height, len(page.steps) - 1)))
        while not colours.is_exact(end):
            yield _in_thread(colours.advance, end, _SLICE_SECONDS)

    async def _read_commit(self, number: int) -> None:
        if number not in (scopes := self._reading.scopes):
            scopes.setdefault(number, await self._reading.change.of_commit(number))
