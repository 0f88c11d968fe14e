"""Decisions and other changes that are on their way to being stored."""

import asyncio

from gembawalk.domain.walk.outcome import Attempt
from gembawalk.domain.walk.walk import Choice


class Saves:
    def __init__(self) -> None:
        self.pending: dict[str, Choice | None] = {}
        """Decisions that are not committed yet, by item. None stands for an undo."""
        self.tasks: set[asyncio.Future[None]] = set()
        """Whatever is being written, and should be waited for before quitting."""
        self.last_decided: str | None = None
        self.held: dict[str, Attempt] = {}
        """Decisions that a gate has held, to try again from the inbox."""

    def begin(self, item: str, choice: Choice | None) -> None:
        self.pending[item] = choice
        if choice:
            self.last_decided = item

    def finish(self, item: str) -> None:
        self.pending.pop(item, None)

    def hold(self, item: str, attempt: Attempt) -> None:
        self.held[item] = attempt

    def release(self, item: str) -> None:
        self.held.pop(item, None)

    def track(self, task: asyncio.Future[None]) -> None:
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    async def wait(self, seconds: float | None = None) -> None:
        if self.tasks:
            await asyncio.wait(self.tasks, timeout=seconds)
