"""The walk under Textual's Pilot."""

import asyncio
import time
from contextlib import asynccontextmanager

from gembawalk.domain.finished.queue import LISTED_GROUPS
from gembawalk.tui.app import GembaApp
from gembawalk.tui.loader.first_board import first_board


class Walker:
    def __init__(self, pilot, board):
        self.pilot, self.app, self.board = pilot, pilot.app, board
        self.agenda, self.notes = board.agenda, board.notes

    @property
    def strips(self):
        return self.app.screen._compositor.render_strips()

    @property
    def text(self):
        return "\n".join(strip.text.rstrip() for strip in self.strips)

    def pane(self, name):
        """One pane's words, with its frame and line breaks taken out."""
        pane = self.app.screen_stack[0].panes[name]
        lines = ("".join(span.text for span in row).strip("│ ") for row in pane.rows)
        return " ".join(" ".join(lines).split())

    async def until(self, condition, seconds=60):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"it never came to that:\n{self.text}"
            await asyncio.sleep(0.01)
        await self.pilot.pause()

    async def settle(self):
        """Wait until all that is near the cursor has been read, and the briefing too."""
        agenda, loader = self.agenda, self.app.walk.ui.loader
        await self.until(
            lambda: (
                self.board.finished.briefing
                and not self.board.finished.sorting
                and not loader.briefs.lacking_near()
                and agenda.leads.keys() == agenda.briefs.keys() - {*LISTED_GROUPS}
            )
        )

    async def shows(self, text, pane=None):
        await self.until(lambda: text in (self.pane(pane) if pane else self.text))

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.until(lambda: not self.board.saves.tasks)

    async def type(self, text):
        await self.press(*text)

    async def click(self, text):
        y, line = next((y, line) for y, line in enumerate(self.text.split("\n")) if text in line)
        await self.pilot.click(offset=(line.index(text), y))
        await self.until(lambda: not self.board.saves.tasks)

    async def go_to(self, item):
        await self.press("/", *item, "enter")
        await self.until(lambda: self.agenda.cursor == item and self.agenda.brief)


@asynccontextmanager
async def walking(project, size=(120, 40), *, settled=True, **options):
    async with project.session(**options) as session:
        board = await first_board(session)
        async with GembaApp(board).run_test(size=size) as pilot:
            walker, agenda = Walker(pilot, board), board.agenda
            if settled:
                await walker.until(lambda: not agenda.reading and not board.finished.sorting)
                await walker.settle()
            yield walker
