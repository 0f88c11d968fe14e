"""One decision on many items: the order of its writes, and what became of each item."""

from collections.abc import Iterable, Sequence
from typing import Literal

from msgspec import Struct

from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.base.text import capital, count
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.work.actions import OFF_TRACKER, REVIEWS, Action, Kind
from gembawalk.domain.work.items import Work
from gembawalk.domain.work.relations import postorder

MAX_ITEMS = 1000
BATCH_KINDS = [k for k in Kind if k is Kind.FOLLOW_UP or k not in (*OFF_TRACKER, *REVIEWS)]
State = Literal["done", "confirm", "pending", "unchanged", "held", "failed", "refused"]
_WORDS: dict[State, str] = {
    "done": "changed",
    "confirm": "to change",
    "pending": "not yet in the tracker",
    "unchanged": "already so",
    "held": "held",
    "failed": "failed",
    "refused": "refused",
}


class ItemResult(Struct, frozen=True):
    id: str
    title: str
    outcome: State
    detail: str = ""
    """Why it waits, is held, failed or was refused."""

    @property
    def words(self) -> str:
        return _WORDS[self.outcome]

    @property
    def in_trouble(self) -> bool:
        return self.outcome in ("held", "failed", "refused")

    def __str__(self) -> str:
        return f"{self.id} {self.words}: {self.detail or self.title}"


class Changed(Outcome, frozen=True):
    items: tuple[ItemResult, ...] = ()

    @property
    def tally(self) -> str:
        """Count the results, as in "38 items changed, 2 held"."""
        sizes = {state: sum(each.outcome == state for each in self.items) for state in _WORDS}
        (state, size), *rest = (pair for pair in sizes.items() if pair[1])
        parts = [f"{count(size, 'item')} {_WORDS[state]}", *(f"{n:,} {_WORDS[s]}" for s, n in rest)]
        return capital(", ".join(parts))


def check(actions: Sequence[Action], size: int) -> None:
    """Refuse a batch that could not work, whichever items it is for."""
    kinds = [action.kind for action in actions]
    if not actions or not size:
        raise UsageError("a change needs at least one item, and at least one action")
    if size > MAX_ITEMS:
        raise UsageError(f"that is {size:,} items; the limit for one change is {MAX_ITEMS:,}")
    for kind in (kind for kind in kinds if kind not in BATCH_KINDS):
        raise UsageError(f"'{kind}' is not a change to items; `walk decide` takes it")
    if Kind.TITLE in kinds and size > 1:
        raise UsageError(f"a title is for one item, and {size:,} are chosen")


def in_order(works: Iterable[Work]) -> list[Work]:
    """Blockers and children go first, since a tracker may refuse to close what waits on them."""
    known, seen = {work.item.id: work for work in works}, set[str]()
    first = {
        name: [ref.id for ref in (*work.relations.blockers, *work.relations.children)]
        for name, work in known.items()
    }
    return [known[n] for name in known for n in postorder(name, first, seen) if n in known]
