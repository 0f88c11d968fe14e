"""Keep a plug-in's faults from crashing a command, or from getting into the index."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from msgspec.structs import replace

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest, shorten
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.evidence import Evidence
from gembawalk.domain.work.items import Item
from gembawalk.store.database import dump, load
from gembawalk.trackers.source import POLL, NotSetUpError, Reading, SourceState
from gembawalk.trackers.tracker import Context, Tracker

T = TypeVar("T")
_MAX_TIME = 2.5e11  # still a date, and far below any recent time in milliseconds


@contextmanager
def blaming(name: str) -> Iterator[None]:
    """Turn whatever the plug-in raises, even SystemExit, into a GembaError that names it."""
    try:
        yield
    except (GembaError, KeyboardInterrupt, GeneratorExit):
        raise
    except BaseException as error:
        task = isinstance(error, asyncio.CancelledError) and asyncio.current_task()
        if task and task.cancelling():
            raise
        cause = f"{type(error).__name__}: {error}".encode(errors="replace").decode()
        raise GembaError(f"the {name} plug-in failed: {shorten(cause, 300)}") from error


def _typed(value: object, shape: type[T]) -> T:
    """A struct does not check its fields when it is made, only when it is loaded."""
    return load(dump(value), shape)


def _check_times(*times: float) -> None:
    if not all(0 <= time <= _MAX_TIME for time in times):
        raise ValueError("times have to be in seconds since 1970")


def _plain(action: Action) -> Action:
    """A plug-in needs no code for duplicates: it is asked to close the item, with that reason."""
    if action.kind is Kind.DUPLICATE:
        return Action(Kind.CLOSE, action.item, action.close_reason)
    return action


class Broken:
    """A plug-in that could not be opened. That is only a warning until it has been in use."""

    def __init__(self, state: SourceState, cause: str) -> None:
        self.name, self.cause = state.name, cause
        self._error = GembaError if state.items or state.live_at else NotSetUpError

    async def stamp(self) -> str:
        raise self._error(self.cause)

    async def read(self) -> Reading:
        raise self._error(self.cause)


class Guarded(Tracker):
    """A plug-in's tracker, with every call to it guarded and every answer checked."""

    def __init__(self, context: Context, inner: Tracker) -> None:
        super().__init__(context)
        self._inner, self.takes_new_items = inner, inner.takes_new_items

    def _checked(self, item: Item) -> Item:
        if not item.id.strip() or not 0 <= item.priority <= 4:
            raise ValueError(f"'{item.title}' needs an id, and a priority from 0 to 4")
        times = (item.created_at, item.updated_at, item.closed_at, item.defer_until)
        _check_times(*times, *(comment.at for comment in item.comments))
        return replace(item, source=self.name)

    async def stamp(self) -> str:
        with blaming(self.name):
            stamp = _typed(await self._inner.stamp(), str)
            return stamp if stamp == POLL else digest(stamp)  # it has to fit on a command line

    async def read(self) -> Reading:
        with blaming(self.name):
            reading = _typed(await self._inner.read(), Reading)
            _check_times(reading.as_of)
            return replace(reading, items=[self._checked(item) for item in reading.items])

    async def fetch(self, item_id: str) -> Item:
        with blaming(self.name):
            return self._checked(_typed(await self._inner.fetch(item_id), Item))

    async def evidence(self, item: Item) -> Evidence:
        try:
            with blaming(self.name):
                return _typed(await self._inner.evidence(item), Evidence)
        except GembaError as error:
            return Evidence(incomplete_reason=str(error))

    def _text_or_cause(self, ask: Callable[[], str]) -> str:
        try:
            with blaming(self.name):
                return _typed(ask(), str)
        except GembaError as error:
            return str(error)

    def unwritable(self) -> str:
        return self._text_or_cause(lambda: self._inner.unwritable())

    def preview(self, action: Action, before: Item) -> str:
        return self._text_or_cause(lambda: self._inner.preview(_plain(action), before))

    async def apply(self, action: Action, before: Item) -> None:
        with blaming(self.name):
            await self._inner.apply(_plain(action), before)

    async def create(self, draft: Item) -> str:
        with blaming(self.name):
            return _typed(await self._inner.create(draft), str)

    async def created(self, draft: Item, since: float) -> str | None:
        with blaming(self.name):
            return _typed(await self._inner.created(draft, since) or "", str) or None
