"""The one interface that every source of work stands behind."""

from typing import Protocol, runtime_checkable

from msgspec import Struct

from gembawalk.domain.actions import Action
from gembawalk.domain.items import Item


class Reading(Struct, frozen=True):
    items: list[Item]
    how: str = "live"
    as_of: float = 0.0
    """When a copy, such as an export file, was made."""
    warning: str = ""


class SourceState(Struct, frozen=True):
    """What the index knows of a source. After an error, its last good items are still there."""

    name: str
    stamp: str = ""
    how: str = ""
    as_of: float = 0.0
    items: int = 0
    warning: str = ""
    error: str = ""


class Source(Protocol):
    """A source that cannot be read raises GembaError. It never passes for an empty one."""

    name: str

    async def stamp(self) -> str:
        """Quickly, something that changes whenever `read` would."""

    async def read(self) -> Reading: ...


@runtime_checkable
class Tracker(Source, Protocol):
    """A source that can also be written to."""

    async def create(self, draft: Item) -> str:
        """File `draft` under a new id, and return that."""

    async def apply(self, action: Action) -> Item:
        """Carry out an action on one of its items, and return the item as it was before."""
