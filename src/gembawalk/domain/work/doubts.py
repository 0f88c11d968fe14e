"""A reason, found by parsing a change, to doubt that the work is done."""

from enum import StrEnum

from msgspec import Struct


class DoubtKind(StrEnum):
    """Each value is the name of the signal that reports it."""

    DELETED = "deleted_test"
    SKIPPED = "skipped_test"
    WEAKENED = "weakened_test"
    EMPTY = "empty_test"
    STUB = "stub_left"
    LOOSENED = "loosened_checks"


class Doubt(Struct, frozen=True):
    kind: DoubtKind
    text: str
    path: str
    line: int
    quote: str
    """The text of that line."""
    removed: bool = False
    """The line is one that the change removes, and has its number from before the change."""
    minor: bool = False
    """The change itself suggests an honest reason. It is still one to look, but not worth a note."""


class Doubts(Struct, frozen=True):
    found: tuple[Doubt, ...] = ()
    parsed: frozenset[str] = frozenset()
    """The files whose tests were parsed. In any other, only single lines can be judged."""
