"""The one class that a tracker implements, whether it is bundled or a plug-in."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import ClassVar

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.config.settings import Settings
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.evidence.inference.clues import Closing
from gembawalk.domain.work.actions import Action, filed_as
from gembawalk.domain.work.evidence import Evidence
from gembawalk.domain.work.items import Item
from gembawalk.store.database import Database
from gembawalk.trackers.index.index import Index
from gembawalk.trackers.source import POLL, Reading, SourceState


class Context(Struct, frozen=True):
    """What a tracker is given to work with. `db` and `index` are for the built-in tracker."""

    workspace: Workspace
    settings: Settings
    actor: str
    now: Callable[[], float]
    state: SourceState
    """The tracker's name, and how its last reading went."""
    db: Database
    index: Index


class Tracker(ABC):
    """A source of work that can be written to. A failure is a GembaError that names its cause."""

    title: ClassVar[str] = ""
    """What a sentence calls it, if not by its name."""
    takes_new_items = False
    """Whether work is filed here unasked. Leave it off where other people would see that."""
    closes_blocked_items = True

    def __init__(self, context: Context) -> None:
        self.context, self.name = context, context.state.name

    @classmethod
    def is_present(cls, context: Context) -> bool:
        """Whether the workspace uses this tracker. It is asked often, so it has to be quick."""
        return True

    @classmethod
    async def open(cls, context: Context) -> "Tracker | None":
        """Make the session's instance, or return None if a closer look finds no tracker."""
        return cls(context)

    async def stamp(self) -> str:
        """Return something cheap that changes whenever `read` would, or POLL."""
        return POLL

    async def idle_stamp(self) -> str:
        """Return `stamp`, for a walk that is only watching. No gate rests on it, so it may guess."""
        return await self.stamp()

    async def hand_over(self) -> None:  # noqa: B027
        """Leave what `stamp` has fetched for the process that is about to `read`."""

    def take_over(self, stamp: str) -> None:  # noqa: B027
        """Pick up what `hand_over` left in another process, whose stamp was `stamp`."""

    @abstractmethod
    async def read(self) -> Reading:
        """Return every item. A tracker that cannot be read must raise, and not look empty."""

    async def fetch(self, item_id: str) -> Item:
        """Return one item as it is at this moment, equal to what `read` would give for it."""
        for item in (await self.read()).items:
            if item.id == item_id:
                return item
        raise GembaError(f"{self.name} has no item {item_id}")

    async def evidence(self, item: Item) -> Evidence:
        """Return the diffs that the tracker itself holds for an item that has `revisions`."""
        return Evidence()

    async def closings(self, shas: Sequence[str]) -> list[Closing]:
        """Return the items that these commits close, if the tracker keeps a file in git."""
        return []

    def unwritable(self) -> str:
        """Say why writes have to wait, such as a missing program, or return "" if they need not."""
        return ""

    def preview(self, action: Action, before: Item) -> str:
        """Say what `apply` would write, in the tracker's own terms, without any I/O."""
        return ""

    async def apply(self, action: Action, before: Item) -> None:
        """Carry out an action on an item, which `fetch` has just returned as `before`."""
        raise GembaError(f"{self.name} does not take changes")

    def waiver(self, action: Action, before: Item) -> str:
        """Say which of the tracker's own checks `force` would waive, if any, without any I/O."""
        return ""

    async def force(self, action: Action, before: Item) -> None:
        """Carry out an action whose `waiver` the operator has confirmed."""
        await self.apply(action, before)

    async def create(self, draft: Item) -> str:
        """File `draft` under a new id, and return that id."""
        raise GembaError(f"{self.name} does not take new items")

    async def created(self, draft: Item, since: float) -> str | None:
        """Return the id that an interrupted `create` of `draft` made, if it got that far."""
        items = (await self.read()).items
        return filed_as(draft, since, (replace(i, created_at=i.created_at or since) for i in items))
