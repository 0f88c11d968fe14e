"""How a signal is declared and run."""

from collections import ChainMap
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Generic, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import one_line, shorten
from gembawalk.domain.work.actions import Action
from gembawalk.domain.work.case import Case, Project

SERIOUS = 80
"""A finding of this weight is said on its item, however many other items share it."""

QUOTE_LENGTH = 160

Subject = TypeVar("Subject", Case, Project)


class Finding(Struct, frozen=True):
    text: str
    quote: str
    where: str = "ticket"
    remedy: Action | None = None
    """What the Project Manager could propose about it."""
    basis: str = ""
    """What it rests on besides the item and its diff. An override lapses when this changes."""
    signal: str = ""
    weight: int = 0
    items: tuple[str, ...] = ()
    """The other items that it is about."""
    about: str = ""
    minor: bool = False
    """It is true, and counts at a gate, but here it would seldom be worth a note."""
    names: tuple[str, ...] = ()
    """The functions or files that it is about."""

    def presentable(self) -> "Finding":
        """Redact secrets, put the text on one line, and shorten the quote."""
        text, quote = one_line(redact(self.text)), shorten(redact(self.quote), QUOTE_LENGTH)
        return replace(self, text=text, quote=quote)

    def with_evidence(self) -> str:
        """Its text, and then its place and its quote, for where no note shows them."""
        if not (quote := one_line(self.quote)):
            return self.text
        return f"{self.text} ({one_line(self.where)}: \u201c{quote}\u201d)"


class Signal(Struct, Generic[Subject], frozen=True):
    name: str
    about: str
    """What it finds, as a phrase that can follow '12 items:'."""
    weight: int
    """How much the operator would mind, from 1 to 100."""
    fix: str
    test: Callable[[Subject], Finding | None]
    reads_diff: bool = False
    counts_items: bool = False
    """An item that is missing from the backlog could be the very thing it looks for."""

    def __call__(self, subject: Subject) -> Finding | None:
        if (found := self.test(subject)) is None:
            return None
        return replace(found.presentable(), signal=self.name, weight=self.weight, about=self.about)


ITEM_SIGNALS: dict[str, Signal[Case]] = {}
PROJECT_SIGNALS: dict[str, Signal[Project]] = {}
SIGNALS: Mapping[str, Signal[Any]] = ChainMap[str, Any](ITEM_SIGNALS, PROJECT_SIGNALS)

Test = Callable[[Subject], Finding | None]


def _register(
    table: dict[str, Signal[Subject]], weight: int, about: str, fix: str, **flags: bool
) -> Callable[[Test[Subject]], Test[Subject]]:
    """Make a decorator that enters a function in `table`, as a signal of the same name."""

    def declare(test: Test[Subject]) -> Test[Subject]:
        table[test.__name__] = Signal(test.__name__, about, weight, fix, test, **flags)
        return test

    return declare


signal = partial(_register, ITEM_SIGNALS)
"""Declare a check of one item: `@signal(weight, about, fix)`."""
project_signal = partial(_register, PROJECT_SIGNALS)
"""Declare a check of the whole project, in the same way."""
