"""What every command has to hand: the state, the dialogs, and work in the background."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any, TypeVar

from gembawalk.core.walk.drafts import Draft
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import capital
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.work.actions import Action
from gembawalk.tui.base_app import PaneScreen
from gembawalk.tui.handlers import Click, Handlers
from gembawalk.tui.keymap import Command
from gembawalk.tui.loader.workspace import Loader
from gembawalk.tui.pane import Pane
from gembawalk.tui.prefetch import Prefetcher
from gembawalk.tui.state.board import Board

if TYPE_CHECKING:
    from gembawalk.tui.dialogs.dialog import Dialog

T = TypeVar("T")
Job = Coroutine[Any, Any, None]
_MAX_WAIT_SECONDS = 0.5
_KEEP_THE_PREVIEW = (Command.CONFIRM, Command.BACK, Command.PAGE_DOWN, Command.PAGE_UP)


class Context:
    def __init__(self, screen: PaneScreen[None], board: Board, panes: dict[str, Pane]) -> None:
        self.screen, self.app, self.panes, self.redraw = screen, screen.app, panes, screen.redraw
        self.board, self.session, self.keys = board, board.session, board.keys
        self.agenda, self.notes = board.agenda, board.notes
        self.saves, self.view = board.saves, board.view
        self.loader = Loader(board, self.redraw)
        self.prefetcher = Prefetcher(board, self.loader.briefs, self.redraw, self.spawn)
        self._last_command = self.last_key = ""
        self._tasks: set[asyncio.Task[None]] = set()

    async def run(self, command: Command | Click, key: str = "", typed_at: float = inf) -> None:
        self.last_key = key
        self.view.begin_command(typed_at)
        if isinstance(command, Command):
            self._last_command = command.id
        if command not in _KEEP_THE_PREVIEW:
            self.view.set_preview(None)
        await self._attempt(partial(handlers.call, self, command))

    async def _attempt(self, action: Callable[[], object]) -> None:
        """Call `action`, which may be async, and redraw. A refusal goes to the status line."""
        try:
            if inspect.isawaitable(result := action()):
                await result
        except GembaError as error:
            self.view.tell(capital(str(error)), "red")
        self.redraw()

    def spawn(self, job: Job, group: str = "default") -> asyncio.Future[None]:
        """Run `job` in the background. If it fails, the status line says why."""

        async def guarded() -> None:
            try:
                await job
            except (GembaError, OSError) as error:
                self.view.tell(capital(str(error)), "red")
                self.redraw()

        self._tasks.add(task := asyncio.create_task(guarded()))
        task.add_done_callback(self._tasks.discard)
        self.screen.run_worker(task, group=group)
        return task

    def save_in_background(self, job: Job) -> None:
        """Run `job` as `spawn` does, and have quitting wait for it."""
        self.saves.track(self.spawn(job))

    async def cancel_tasks(self) -> None:
        for task in (tasks := list(self._tasks)):
            task.cancel()  # which also ends any program that it is running
        await asyncio.gather(*tasks, return_exceptions=True)

    def start_watching(self) -> None:
        self.spawn(self.loader.watch(), group="watch")
        self.spawn(self.loader.keep_sorted(), group="watch")

    def stop_watching(self) -> None:
        self.screen.workers.cancel_group(self.screen, "watch")

    async def open(self, dialog: "Dialog[T]", then: Callable[[T], object] = lambda _: None) -> None:
        """Show `dialog`, keep what is typed in it as a draft, and give its result to `then`."""
        view, command = self.view, self._last_command
        draft = view.draft
        if draft and (draft.item, draft.dialog) == (self.agenda.cursor, dialog.heading):
            dialog.resume(draft.text, draft.actions)

        def drafted(text: str, actions: tuple[Action, ...]) -> None:
            if text or actions:
                view.set_draft(Draft(command, self.agenda.cursor, dialog.heading, text, actions))
            elif view.draft and view.draft.dialog == dialog.heading:
                view.set_draft(None)
            self.prefetcher.notice()

        dialog.then, dialog.drafted = lambda result: self._attempt(partial(then, result)), drafted
        await self.app.push_screen(dialog)

    def still_reading(self, what: str) -> GembaError:
        """Make the refusal of a key that came early. It has to hold once the reading is over, too."""
        return GembaError(f"{what} was still being read, so nothing was done; press the key again")

    async def current_brief(self) -> Brief:
        """In an open list, a command that needs an item is meant for the line, which it opens."""
        if self.board.open_list:
            self.board.open_line(in_passing=True)
        if self.board.list_in_view:
            raise GembaError(f"that is for one item; {self.keys[Command.CONFIRM]} opens the list")
        return await self.brief_of(self.agenda.cursor)

    async def brief_of(self, item: str) -> Brief:
        """Briefs are read ahead. A key that outruns that waits briefly, and never for a tracker."""
        loader = self.loader.briefs

        async def read() -> None:
            await loader.load(item)
            await loader.prepare(item)

        if item not in self.agenda.briefs and loader.lacks(item):
            await asyncio.wait([self.spawn(read())], timeout=_MAX_WAIT_SECONDS)
        if brief := self.agenda.briefs.get(item):
            return brief
        if loader.lacks(item):
            raise self.still_reading("this item")
        if self.agenda.reading or (not item and self.board.finished.sorting):
            raise self.still_reading("the workspace")
        raise GembaError("there is no item here")


handlers = Handlers[Context]()
"""The walk screen's table. Each `*_commands` module fills in its part as it is imported."""
