"""What the screens are made of: rows of text that scroll, in a frame or not.

A pane takes only as many rows as can be seen, however long its text is.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple, Protocol

from gembawalk.tui.handlers import ClickCommand
from gembawalk.tui.rows import BLANK, Row, Span, clip, width_of

FOCUS_PANE = ClickCommand[str]()


class Frame(NamedTuple):
    title: Row = BLANK
    footer: Row = BLANK
    lit: bool = False
    top: bool = True
    bottom: bool = True


class LazyRows(NamedTuple):
    """Rows that can each be made on their own, so that only those in view ever are."""

    length: int
    row: Callable[[int], Row]


class View(NamedTuple):
    rows: Iterable[Row] | LazyRows
    frame: Frame | None = None
    pinned: Sequence[Row] = ()
    """Rows that stay at the bottom while the rest scrolls."""
    keep_in_view: range = range(0)


class Picture(Protocol):
    """One pane, or several that fill a rectangle together."""

    @property
    def rows(self) -> Sequence[Row]: ...

    def draw(self, width: int, height: int) -> None: ...

    def pane_at(self, x: int, y: int) -> "Pane": ...


class Pane:
    def __init__(self, view: Callable[[int], View], name: str = "") -> None:
        """`view` is given the pane's whole width."""
        self._make_view, self.name = view, name
        self._view = View(())
        self._source: Iterator[Row] = iter(())
        self._taken: list[Row] = []
        self.rows: list[Row] = []
        """What it shows. Each row is exactly as wide as the pane."""
        self.width = self.height = self.top = 0

    def draw(self, width: int, height: int, *, from_top: bool = False) -> None:
        self.width, self.height = width, height
        self.top = 0 if from_top else self.top
        if not (width and height):
            self.rows = []
            return
        self._view = view = self._make_view(width)
        self._source = iter(() if isinstance(view.rows, LazyRows) else view.rows)
        self._taken = []
        if wanted := view.keep_in_view:
            # Half a page at a time, so that most moves repaint four rows and not the whole list.
            page = self.page_height
            if wanted.stop > self.top + page or wanted.start < self.top:
                self.top = wanted.start - max(0, page - len(wanted)) // 2
        self._fill()

    def pane_at(self, x: int, y: int) -> "Pane":
        return self

    @property
    def page_height(self) -> int:
        frame = self._view.frame
        edges = frame.top + frame.bottom if frame else 0
        return max(0, self.height - edges - len(self._view.pinned))

    def move(self, rows: int) -> None:
        if self.rows:
            self.top += rows
            self._fill()

    def _reachable(self, height: int) -> LazyRows:
        if isinstance(self._view.rows, LazyRows):
            return self._view.rows
        missing = max(0, self.top) + height + 1 - len(self._taken)
        self._taken += islice(self._source, max(0, missing))
        return LazyRows(len(self._taken), self._taken.__getitem__)

    def _fill(self) -> None:
        height, width = self.page_height, self.width
        length, row_at = self._reachable(height)
        self.top = max(0, min(self.top, length - height))
        visible = [row_at(number) for number in range(self.top, min(self.top + height, length))]
        rows = [*visible, *[BLANK] * (height - len(visible)), *self._view.pinned]
        if frame := self._view.frame:
            rows = _framed(rows, frame, width, self.top > 0, length > self.top + height)
        else:
            rows = [_filled(tuple(row), width) for row in rows]
        self.rows = rows[: self.height]


def inner(width: int) -> int:
    """Return what a frame and its padding leave of `width`."""
    return max(2, width - 4)


@lru_cache(maxsize=1024)
def _filled(row: tuple[Span, ...], width: int) -> Row:
    spans = clip(row, width)
    return (*spans, Span(" " * (width - width_of(spans))))


def _framed(rows: Sequence[Row], frame: Frame, width: int, above: bool, below: bool) -> list[Row]:
    role = "focus" if frame.lit else "frame"

    def edge(corners: str, label: Row, more: str) -> Row:
        label = clip([Span(" "), *label, Span(" ")], width - 6) if label else BLANK
        line = "─" * (width - 5 - width_of(label))
        tail = [Span(line, role), Span(more, "accent") if more else Span("─", role)]
        start, end = Span(f"{corners[0]}─", role), Span(f"─{corners[1]}", role)
        return _filled((start, *label, *tail, end), width)

    side, space = Span("│", role), Span(" ")
    body: list[Row] = [[side, space, *_filled(tuple(r), width - 4), space, side] for r in rows]
    if width < 5:
        body = [_filled(tuple(row), width) for row in rows]
    top = [edge("╭╮", frame.title, "↑" if above else "")] if frame.top else []
    bottom = [edge("╰╯", frame.footer, "↓" if below else "")] if frame.bottom else []
    return top + body + bottom
