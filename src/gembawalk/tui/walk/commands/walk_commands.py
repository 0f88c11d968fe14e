"""Keys for the walk as a whole: help, commands, theme, ending and quitting."""

import asyncio
from typing import TYPE_CHECKING, cast

from gembawalk.core.setup import preferences
from gembawalk.core.walk import walks
from gembawalk.domain.base.text import count, one_line
from gembawalk.domain.walk.walk import Walk
from gembawalk.tui.board import QUEUED
from gembawalk.tui.rows import Span
from gembawalk.tui.walk.commands.group import Keys

if TYPE_CHECKING:
    from gembawalk.tui.app import GembaApp

_ONLY_AS_KEYS = ("up", "down", "confirm", "back", "commands")
_ON_AN_ITEM = ("ratify", "modify", "reject", "defer", "hand_off")


class SessionKeys(Keys):
    _leaving = False

    async def do_help(self) -> None:
        from gembawalk.tui.dialogs.help import Help

        await self.open(Help(self.board.keys))

    async def do_commands(self) -> None:
        from gembawalk.tui.dialogs.picker import Option, Picker

        board = self.board
        decidable = board.entry and board.lane(board.cursor) == QUEUED
        hidden = (
            *_ONLY_AS_KEYS,
            *(() if decidable else _ON_AN_ITEM),
            *(() if board.settled else ("undo",)),
        )
        options = [
            Option(each.id, each.does, [Span(each.key, "key")])
            for each in board.keys.commands.values()
            if each.id not in hidden
        ]
        await self.open(Picker("Commands", options, prompt="what to do"), self.screen.run_command)

    async def do_past(self) -> None:
        from gembawalk.tui.dialogs.past import PastWalk, PastWalks

        async def show(walk: Walk) -> None:
            await self.open(PastWalk(walk), lambda item: self.screen.run_command(f"look_up {item}"))

        await self.open(PastWalks(lambda: walks.listed(self.session)), show)

    async def do_report(self) -> None:
        from gembawalk.tui.dialogs.report import Report

        await self.open(Report(self.session))

    def do_theme(self) -> None:
        app = cast("GembaApp", self.screen.app)
        names = list(app.palettes)
        name = names[(names.index(app.palette.name) + 1) % len(names)]
        app.use_palette(name)
        self.screen.refresh()
        self.board.tell(f"Theme: {name}", "muted")
        self.save_in_background(asyncio.to_thread(preferences.choose_theme, name))

    def do_copy(self) -> None:
        if entry := self.board.entry:
            self.screen.app.copy_to_clipboard(one_line(f"{entry.id} {entry.title}"))
            self.board.tell(f"Copied {entry.id} and its title.", "muted")

    def do_refresh(self) -> None:
        self.screen.spawn(self.screen.loader.refresh())

    async def do_end(self) -> None:
        from gembawalk.tui.dialogs.end import EndWalk

        board = self.board
        left = sum(board.lane(entry.id) == QUEUED for entry in board.entries)
        about = f"{len(board.entries) - left} decided, {left} not reached. The summary goes in docs/walks."

        async def end(label: str, rating: int) -> None:
            board.tell("Writing the summary…", "muted")
            self.screen.redraw()
            await self.screen.deciding.saved()
            await walks.begin(self.session)
            await self.screen.prefetcher.keep_place()
            self.screen.workers.cancel_group(self.screen, "watch")
            try:
                walk = await walks.end(self.session, label, rating or None)
            except BaseException:
                self.screen.spawn(self.screen.loader.watch(), group="watch")
                raise
            self.screen.app.exit(
                f"Walk ended, {count(len(walk.settled), 'item')} decided: {walk.summary_path}"
            )

        def begin_ending(answer: tuple[str, int]) -> None:
            self.screen.spawn(end(*answer))

        await self.open(EndWalk(about, board.walk.label), begin_ending)

    def do_quit(self) -> None:
        """What is being saved is waited for, unless the key comes a second time."""

        async def leave() -> None:
            try:
                await self.screen.deciding.saved()
                await self.screen.prefetcher.keep_place()
                await walks.pause(self.session)
            finally:
                self.screen.app.exit(
                    "Walk paused. It resumes where you left it." if self.board.entries else ""
                )

        if self._leaving:
            self.screen.app.exit("Quit before everything was saved.")
            return
        self._leaving = True
        if self.board.saving:
            self.board.tell(
                f"Saving first. {self.board.keys['quit']} again quits without that.", "yellow"
            )
        self.screen.spawn(leave())
