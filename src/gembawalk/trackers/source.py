"""The one interface that every source of work stands behind."""

from typing import Protocol

from msgspec import Struct

from gembawalk.domain.base.dates import DAY, span
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.items import Item

MAX_FRESH_SECONDS = 3 * DAY
"""A copy that is no older than this, such as Friday's on a Monday, needs no remark."""


class Reading(Struct, frozen=True):
    items: list[Item]
    how: str = "live"
    as_of: float = 0.0
    """When a copy, such as an export file, is last known to have matched the tracker."""
    warning: str = ""
    stale_reason: str = ""
    """Why it may be out of date, to the point that no gate should be released on its word."""
    partial_read: bool = False
    """Some record could not be read, as `warning` says."""


class SourceState(Struct, frozen=True):
    """What the index knows of a source. After an error, its last good items are still there."""

    name: str
    stamp: str = ""
    how: str = ""
    as_of: float = 0.0
    items: int = 0
    warning: str = ""
    error: str = ""
    stale_reason: str = ""
    partial_read: bool = False
    tried_at: float = 0.0
    live_at: float = 0.0
    """When it was last read from the tracker itself, and not from a copy."""
    not_set_up: str = ""
    """Why it has never been read, such as a missing login."""
    in_use: bool = False
    """The state or the shared record knows that it has had items, even if this cache does not."""

    def age(self, now: float) -> str:
        """Put the age of an old copy in words. It is empty for a fresh one or a live reading."""
        return span(now - self.as_of) if self.as_of and now - self.as_of > MAX_FRESH_SECONDS else ""


class NotSetUpError(GembaError):
    """A tracker's program is missing or logged out. That is no fault until it has been in use."""


POLL = "poll"
"""The stamp of a source that can only tell whether it has changed by being read."""


class Source(Protocol):
    """A source that cannot be read raises GembaError. It never passes for an empty one."""

    name: str

    async def stamp(self) -> str:
        """Return something cheap that changes whenever `read` would, or POLL."""

    async def read(self) -> Reading: ...
