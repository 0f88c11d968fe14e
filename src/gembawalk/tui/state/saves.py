"""Decisions and other changes that are on their way to being stored."""

import asyncio
from collections.abc import Collection
from typing import NamedTuple

from gembawalk.domain.walk.outcome import Attempt
from gembawalk.domain.walk.walk import Choice
from gembawalk.domain.work.evidence import Commit


class Unlinked(NamedTuple):
    item: str
    commit: Commit
    decided: frozenset[str]
    """The items that had a decision by then. Undo takes any later decision first."""


class Saves:
    def __init__(self) -> None:
        self.pending: dict[str, Choice | None] = {}
        """Decisions that are not committed yet, by item. None stands for an undo."""
        self.tasks: set[asyncio.Future[None]] = set()
        """Whatever is being written, and should be waited for before quitting."""
        self.last_decided: str | None = None
        self.unlinked: list[Unlinked] = []
        self.held: dict[str, Attempt] = {}
        """Decisions that a gate has held, to try again from the inbox."""
        self.unsent: dict[str, str] = {}
        """The note for sending an item back, from when it is typed until it has been stored."""
        self.changes = 0
        """This goes up whenever `pending` changes."""

    def begin(self, item: str, choice: Choice | None) -> None:
        self.pending[item] = choice
        self.changes += 1
        if choice:
            self.last_decided = item

    def finish(self, items: Collection[str]) -> None:
        for item in items:
            self.pending.pop(item, None)
        self.changes += 1

    def remember_unlink(self, item: str, commit: Commit, settled: Collection[str]) -> None:
        self.unlinked.append(Unlinked(item, commit, frozenset([*settled, *self.pending])))

    def take_last_unlink(self) -> Unlinked:
        return self.unlinked.pop()

    def keep_note(self, item: str, note: str) -> None:
        self.unsent[item] = note

    def drop_note(self, item: str) -> None:
        self.unsent.pop(item, None)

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
