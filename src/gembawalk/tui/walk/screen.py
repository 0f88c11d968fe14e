"""The walk screen: its panes, and the way from a key to the code that answers it."""

import asyncio
import inspect
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.screen import Screen
from textual.widget import Widget

from gembawalk.core.walk import walks
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import capital, shorten
from gembawalk.tui.board import Board
from gembawalk.tui.loader import Loader
from gembawalk.tui.pane import Pane, View
from gembawalk.tui.prefetch import Prefetcher
from gembawalk.tui.walk.commands.decision_commands import Deciding
from gembawalk.tui.walk.commands.gate_commands import Gating
from gembawalk.tui.walk.commands.move_commands import Moving
from gembawalk.tui.walk.commands.note_commands import Hushing
from gembawalk.tui.walk.commands.talk_commands import Talking
from gembawalk.tui.walk.commands.walk_commands import SessionKeys
from gembawalk.tui.walk.panes import header
from gembawalk.tui.walk.panes.agenda import agenda
from gembawalk.tui.walk.panes.item import item
from gembawalk.tui.walk.panes.sidebar import sidebar

_NARROW, _SINGLE = 104, 56
_ONE_STEP = ("say", "add_topic", "defer", "modify", "end", "search")
_LANDING_SECONDS = 0.7


class WalkScreen(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""

    def __init__(self, board: Board) -> None:
        super().__init__()
        self.session, self.board = board.session, board
        self.loader = Loader(board, self.redraw)
        self.prefetcher = Prefetcher(board, self.redraw, self.spawn)
        self.deciding, self.talking = Deciding(self), Talking(self)
        self.command = ""
        """The last one that was run."""
        self._groups = (
            Moving(self),
            self.deciding,
            self.talking,
            Hushing(self),
            Gating(self),
            SessionKeys(self),
        )
        views = {
            "header": header.header,
            "agenda": agenda,
            "item": item,
            "sidebar": sidebar,
            "footer": header.footer,
        }
        self.panes = {name: Pane(partial(view, board), id=name) for name, view in views.items()}
        self.panes["status"] = Pane(
            lambda width: View(header.status_rows(board, width)), id="status"
        )
        self._shown: tuple[object, ...] = ()
        self._status_height = 1
        self._tasks: set[asyncio.Task[None]] = set()

    def compose(self) -> ComposeResult:
        self._arrange(self.app.size.width)
        panes = self.panes
        yield panes["header"]
        yield Widget(panes["agenda"], panes["item"], panes["sidebar"], id="panes")
        yield from (panes["status"], panes["footer"])

    def on_mount(self) -> None:
        def load() -> None:
            self.spawn(self._load())  # not returned: Textual would await it, and paint nothing

        self.call_after_refresh(load)

    def on_unmount(self) -> None:
        self.prefetcher.stop()

    async def _load(self) -> None:
        if self.board.speaker_context.with_model:
            from gembawalk.core.models import gateway

            self.spawn(gateway.warm_up(self.session))
        try:
            await self.loader.start(self._resume_draft)
            self.prefetcher.loaded()
        finally:
            if self.is_running and not self.app.return_code:
                self.spawn(self.loader.watch(), group="watch")

    async def _resume_draft(self) -> None:
        """Open the dialog that was being typed in. One deep in a flow has its text when it is reached."""
        board, draft = self.board, self.board.draft
        if (
            draft is None
            or board.touched
            or not any(entry.id == draft.item for entry in board.entries)
        ):
            return
        board.cursor = draft.item
        if draft.command in _ONE_STEP:
            self.app.call_later(self.run_command, draft.command)
        else:
            board.tell(
                f'You were typing "{shorten(draft.text, 90)}". It is kept for {board.keys[draft.command]}.',
                "yellow",
            )

    async def on_hangup(self) -> None:
        """The terminal is gone. Keep the place and the draft, and let what is being saved land."""
        await self.prefetcher.keep_place()
        await walks.pause(self.session)
        if self.board.saves:
            await asyncio.wait(self.board.saves, timeout=_LANDING_SECONDS)
        others = list(self._tasks)
        for task in others:
            task.cancel()  # which also ends any program that it is running
        await asyncio.gather(*others, return_exceptions=True)

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self.redraw()

    def _arrange(self, width: int) -> None:
        board = self.board
        board.narrow = width < _NARROW
        classes = {
            "narrow": board.narrow,
            "single": board.wide or width < _SINGLE,
            "notes": board.pane == "sidebar" and (board.narrow or board.wide),
        }
        wanted = {name for name, on in classes.items() if on}
        wanted |= {f"on-{board.pane}"} if classes["single"] else set()
        if wanted != self.classes:
            self.set_classes(wanted)
        if (height := len(header.status_rows(board, width))) != self._status_height:
            self.panes["status"].styles.height = self._status_height = height

    def redraw(self) -> None:
        if not self.is_running:
            return
        board = self.board
        board.in_dialog = self.app.screen is not self
        self._arrange(self.app.size.width)
        shown = (board.cursor, board.tab, board.preview)
        moved, self._shown = shown != self._shown, shown
        board.note_at = 0 if moved else board.note_at
        for name, pane in self.panes.items():
            pane.redraw(from_top=moved and name != "agenda")
        self.prefetcher.notice()
        if (above := self.app.screen) is not self and hasattr(above, "redraw"):
            above.redraw()

    def spawn(
        self, work: Coroutine[Any, Any, None], group: str = "default"
    ) -> asyncio.Future[None]:
        """Run `work` behind the screen. If it fails, the status line says why."""

        async def guarded() -> None:
            try:
                await work
            except (GembaError, OSError) as error:
                self.board.tell(capital(str(error)), "red")
                self.redraw()

        self._tasks.add(task := asyncio.create_task(guarded()))
        task.add_done_callback(self._tasks.discard)
        self.run_worker(task, group=group)
        return task

    async def take(self, event: events.Key | events.Paste) -> bool:
        """A paste is text, and never runs as commands."""
        if isinstance(event, events.Key) and (
            name := self.board.keys.command(event.key, event.character)
        ):
            await self.run_command(name)
        return True

    async def run_command(self, command: str) -> None:
        """`command` names a `do_` method of one of the key groups; an argument may follow it."""
        name, *argument = command.split(" ", 1)
        board, self.command = self.board, name
        board.offer_seen = board.offering_models and not board.message[0]
        board.touched = True
        board.tell("")
        if name not in ("confirm", "back", "page_down", "page_up"):
            board.preview = None
        handler = next(getattr(g, f"do_{name}") for g in self._groups if hasattr(g, f"do_{name}"))
        await self.attempt(partial(handler, *argument))

    async def attempt(self, action: Callable[[], object]) -> None:
        """Call `action`, which may be async. A refusal goes to the status line."""
        try:
            if inspect.isawaitable(result := action()):
                await result
        except GembaError as error:
            self.board.tell(capital(str(error)), "red")
        self.redraw()
