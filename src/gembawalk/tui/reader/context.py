"""What each of the reader's commands has to hand."""

import asyncio
import inspect
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from typing import Any, NamedTuple

from gembawalk.core.reader import comments
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import capital
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import LineComment
from gembawalk.tui.base_app import BaseApp
from gembawalk.tui.handlers import Handlers
from gembawalk.tui.keymap import Keymap
from gembawalk.tui.reader.page import Page
from gembawalk.tui.reader.read_ahead import ReadAhead
from gembawalk.tui.reader.state import Part, Reading, Scope
from gembawalk.tui.rows import Row

Job = Coroutine[Any, Any, None]
Exit = Callable[[Sequence[LineComment]], Awaitable[object]]


class Host(NamedTuple):
    """What the reader needs of the screen that it opens over."""

    app: BaseApp
    session: Session
    keys: Keymap
    spawn: Callable[[Job], asyncio.Future[None]]
    save_in_background: Callable[[Job], None]
    """Quitting, and a dropped line, wait for such a job."""
    markdown: Callable[[str, int], Iterable[Row]]


class Exits(NamedTuple):
    """Each is called once the reader has closed, with the comments that are still unsent."""

    accept: Exit
    send_back: Exit
    closed: Callable[[Sequence[LineComment]], None]
    """This is called however it closes, before either of the others."""


class Context:
    """One item in the reader. It is made before the reader opens, if there is time for that."""

    def __init__(self, host: Host, case: Case) -> None:
        self.host, self.keys, self.session = host, host.keys, host.session
        self.reading = Reading(host.session, case)
        self.exits: Exits | None = None
        """These are set while the reader is open on this item."""
        self.redraw: Callable[[], None] = lambda: None
        self.read_ahead = ReadAhead(
            self.reading, host.keys, host.spawn, lambda: self.redraw(), self._may_read_ahead
        )
        self.asked_for_at = 0.0
        """When the operator last rested on the item or next to it, or opened it."""
        self.loading: asyncio.Future[None] | None = None
        self.draft_is_due = False
        self._waiting: list[Callable[[], object]] = []
        self._saves_begun = 0

    def _may_read_ahead(self) -> bool:
        """Behind the walk, lexing would slow its keys, so any key ends it until the next rest."""
        return bool(self.exits) or self.asked_for_at > self.host.app.last_key_at

    @property
    def page(self) -> Page:
        if not self.reading.files:
            raise GembaError("there is no change here")
        return self.reading.page

    async def attempt(self, action: Callable[[], object]) -> None:
        """Call `action`, which may be async. While the change is being read, it waits its turn."""
        if self.loading:
            self._waiting.append(action)
            return
        try:
            if inspect.isawaitable(result := action()):
                await result
        except GembaError as error:
            self.reading.tell(capital(str(error)), "red")
        self.redraw()

    def load(self, job: Callable[[], Awaitable[None]]) -> None:
        """Run `job` in the background. Keys that come meanwhile are acted on after it."""

        async def run() -> None:
            try:
                await job()
            except GembaError as error:
                self.reading.tell(capital(str(error)), "red")
            self.loading = None
            while self._waiting and not self.loading:
                await self.attempt(self._waiting.pop(0))
            self.redraw()
            self.read_ahead.wake()

        self.loading = self.host.spawn(run())

    def leave(self) -> None:
        self.exits, self.redraw = None, lambda: None
        self._waiting.clear()

    def discard(self) -> None:
        self.exits, self.asked_for_at = None, 0.0  # which ends the reading ahead
        if self.loading:
            self.loading.cancel()

    async def read_change(self) -> None:
        """Start on what is new, if the work was sent back, and on the first file not yet read."""
        reading = self.reading
        progress = await comments.progress(self.session, reading.item.id)
        whole = reading.scopes.get(Part.WHOLE) or await reading.change.whole()
        since = await reading.change.since_sent_back() if progress.sent_back_at else []
        reading.set_progress(progress)
        reading.scopes |= {Part.WHOLE: whole, Part.SINCE: since}
        reading.set_scope(Part.SINCE if since else Part.WHOLE)
        first = next((number for number, file in enumerate(reading.files) if file.blocks), 0)
        reading.go_to_file(reading.next_unread(first) or 0)
        if progress.sent_back_at and not since:
            reading.tell("Nothing has changed since it was sent back.", "yellow")

    async def catch_up(self) -> None:
        """Take up what was stored since the item was read, such as a sending back or its undoing."""
        reading, saves_before = self.reading, self._saves_begun
        stored = await comments.progress(self.session, reading.item.id)
        if self.loading or saves_before != self._saves_begun or reading.typing:
            return
        if stored.sent_back_at != reading.progress.sent_back_at:
            self.load(self.read_change)
        elif stored != reading.progress and not self.session.caller.read_only:
            reading.set_progress(stored)
            self.redraw()

    def show(self, scope: Scope) -> None:
        reading = self.reading

        async def read_commit() -> None:
            assert isinstance(scope, int)
            reading.scopes[scope] = await reading.change.of_commit(scope)
            reading.set_scope(scope)

        if scope in reading.scopes:
            reading.set_scope(scope)
        else:
            self.load(read_commit)

    def save(self, job: Job) -> None:
        """Store a change that is on the screen already. Saves land in the order of their keys."""

        async def run() -> None:
            try:
                await job
            except GembaError as error:
                self.reading.tell(f"That was not stored: {error}", "red")
                self.redraw()

        self._saves_begun += 1
        self.host.save_in_background(run())


handlers = Handlers[Context]()
"""The reader's table. Each `*_commands` module fills in its part as it is imported."""
