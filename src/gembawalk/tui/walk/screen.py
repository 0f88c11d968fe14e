"""The walk screen, and the way from a key to the code that answers it."""

import asyncio
import gc
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING

from textual import events

from gembawalk import deferred_imports
from gembawalk.core.models import gateway
from gembawalk.core.walk import walks
from gembawalk.domain.base.text import shorten
from gembawalk.tui.base_app import PaneScreen
from gembawalk.tui.canvas import FullCanvas, FullScreen
from gembawalk.tui.handlers import Click
from gembawalk.tui.keymap import COMMANDS_BY_ID, Command
from gembawalk.tui.state.board import Board
from gembawalk.tui.walk.layout import WalkLayout
from gembawalk.tui.walk.panes import markdown

if TYPE_CHECKING:
    from gembawalk.tui.walk.commands.context import Context

_RESUMABLE = ("say", "add_topic", "defer", "modify", "end", "search")
"""Drafts of these commands were typed in the first dialog that the command opens."""
_MAX_SAVE_SECONDS = 0.7


class WalkScreen(FullScreen, inherit_bindings=False):
    def __init__(self, board: Board) -> None:
        super().__init__(FullCanvas(layout := WalkLayout(board)))
        self.board, self.panes = board, layout.panes
        self._after_redraw: Callable[[], None] = lambda: None
        self._commands_by_key: dict[bool, dict[str, Command | Click]] = {}

    @cached_property
    def ui(self) -> "Context":
        """The first frame needs none of the commands, so they are loaded after it."""
        from gembawalk.tui.walk.commands import table

        ui = table.make_context(self, self.board, self.panes)
        self._after_redraw = ui.prefetcher.notice
        for in_a_list in (False, True):
            self._commands_by_key[in_a_list] = table.bindings(ui.keys, in_a_list=in_a_list)
        return ui

    def on_mount(self) -> None:
        def load() -> None:
            self.ui.spawn(self._load())  # not returned: Textual would await it, and paint nothing

        self.call_after_refresh(load)

    async def on_unmount(self) -> None:
        self.ui.prefetcher.stop()
        await self.ui.cancel_tasks()  # none may go on once the databases are closed

    async def _load(self) -> None:
        ui = self.ui
        if ui.notes.context.with_model:
            ui.spawn(self._load_models())
        markdown.load_parser()
        self.redraw()
        try:
            await ui.session.despite_a_damaged_index(lambda: ui.loader.start(self._resume_draft))
            ui.prefetcher.loaded()
        finally:
            if self.is_running and not self.app.return_code:
                ui.start_watching()
        for _ in deferred_imports.load_the_rest():  # so that no key has to
            await asyncio.sleep(0.001)
        gc.freeze()  # or the collector would look through all that code in the middle of a key

    async def _load_models(self) -> None:
        """The SDK makes many objects that last, and each search of them for garbage holds up a key."""
        gc.disable()
        try:
            await gateway.warm_up(self.ui.session)
        finally:
            gc.freeze()
            gc.enable()

    def _resume_draft(self) -> None:
        """Open the dialog that was being typed in. A later one has its text when it is reached."""
        ui, draft = self.ui, self.ui.view.draft
        if draft is None or ui.view.touched or not ui.board.go_to(draft.item):
            return
        command = COMMANDS_BY_ID[draft.command]
        if draft.command in _RESUMABLE:
            self.app.call_later(ui.run, command)
        else:
            text, key = shorten(draft.text, 90), ui.keys[command]
            ui.view.tell(f'You were typing "{text}". It is kept for {key}.', "yellow")

    async def on_hangup(self) -> None:
        """The terminal is gone. Keep the place and the draft, and let what is being saved land."""
        await self.ui.prefetcher.keep_place()
        await walks.pause(self.board.session)
        await self.board.saves.wait(_MAX_SAVE_SECONDS)
        await self.ui.cancel_tasks()

    def on_screen_resume(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        if not self.is_running:
            return
        self.board.view.set_in_dialog(self.app.screen is not self)
        self.board.notice_place()
        self.canvas.redraw()
        self._after_redraw()
        if (above := self.app.screen) is not self and isinstance(above, PaneScreen):
            above.redraw()

    async def take(self, event: events.Key | events.Paste) -> bool:
        """A paste is text, and never runs as commands."""
        if isinstance(event, events.Key):
            ui = self.ui
            find = self._commands_by_key[self.board.open_list is not None].get
            if command := find(event.key) or find(event.character or ""):
                await ui.run(command, event.character or "", event.time)
        return True

    async def run_command(self, command: Command | Click) -> None:
        await self.ui.run(command)
