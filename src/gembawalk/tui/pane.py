"""The one widget that the screens are made of: rows of text, in a frame or not.

It takes only as many rows as can be seen, and repaints only the cells that differ. That is what
keeps a key press quick, and cheap over a slow link.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple, cast

from rich.segment import Segment
from rich.style import Style
from textual import events
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from gembawalk.tui.rows import BLANK, Row, Span, cells, clip, width_of
from gembawalk.tui.terminal import in_ascii

if TYPE_CHECKING:
    from gembawalk.tui.app import GembaApp

_WHEEL_ROWS = 3


class Frame(NamedTuple):
    title: Row = BLANK
    footer: Row = BLANK
    lit: bool = False
    top: bool = True
    bottom: bool = True


class View(NamedTuple):
    rows: Iterable[Row]
    frame: Frame | None = None
    pinned: Sequence[Row] = ()
    """Rows that stay at the bottom while the rest scrolls."""
    keep_in_view: range = range(0)


class Pane(Widget):
    ALLOW_SELECT = False

    def __init__(self, draw: Callable[[int], View], *, id: str) -> None:
        """`draw` is given the pane's whole width."""
        super().__init__(id=id)
        self._draw = draw
        self._view = View(())
        self._source: Iterator[Row] = iter(())
        self._taken: list[Row] = []
        self._painted: list[Row] = []
        self.top = 0

    def redraw(self, *, from_top: bool = False) -> None:
        if not self.size.width:
            return
        self._view = view = self._draw(self.size.width)
        self._source, self._taken = iter(view.rows), []
        self.top = 0 if from_top else self.top
        if wanted := view.keep_in_view:
            # Half a page at a time, so that most moves repaint four rows and not the whole list.
            room = self.room
            if wanted.stop > self.top + room or wanted.start < self.top:
                self.top = wanted.start - max(0, room - len(wanted)) // 2
        self._paint()

    @property
    def room(self) -> int:
        frame = self._view.frame
        edges = frame.top + frame.bottom if frame else 0
        return max(0, self.size.height - edges - len(self._view.pinned))

    def move(self, rows: int) -> None:
        self.top += rows
        self._paint()

    def _paint(self) -> None:
        room, width = self.room, self.size.width
        self._taken += islice(self._source, max(0, max(0, self.top) + room + 1 - len(self._taken)))
        self.top = max(0, min(self.top, len(self._taken) - room))
        visible = self._taken[self.top : self.top + room]
        rows = [*visible, *[BLANK] * (room - len(visible)), *self._view.pinned]
        if frame := self._view.frame:
            rows = _framed(rows, frame, width, self.top > 0, len(self._taken) > self.top + room)
        else:
            rows = [_filled(row, width) for row in rows]
        old, self._painted = self._painted, rows
        if len(old) != len(rows) or (rows and width_of(old[0]) != width):
            self.refresh()
        elif dirty := [
            _difference(y, *pair)
            for y, pair in enumerate(zip(old, rows, strict=True))
            if pair[0] != pair[1]
        ]:
            self.refresh(*dirty)

    def render_line(self, y: int) -> Strip:
        app = cast("GembaApp", self.app)
        style, shown = app.palette.style, in_ascii if app.ascii_only else str
        if y >= len(self._painted):
            return Strip.blank(self.size.width, style(""))
        segments: list[Segment] = []
        for text, role, _ in self._painted[y]:
            look = style(role)
            # Each change of style costs some forty bytes, and spaces need none on the same ground.
            if segments and (
                look is (last := segments[-1].style)
                or (text.isspace() and _same_ground(look, last))
            ):
                segments[-1] = Segment(segments[-1].text + shown(text), last)
            elif text:
                segments.append(Segment(shown(text), look))
        return Strip(segments)

    def on_resize(self) -> None:
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        x = 0
        for span in self._painted[event.y] if 0 <= event.y < len(self._painted) else ():
            x += cells(span.text)
            if event.x < x:
                cast("GembaApp", self.app).clicked(span.click or f"focus_pane {self.id}")
                return

    def on_mouse_scroll_down(self) -> None:
        self.move(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.move(-_WHEEL_ROWS)


def _same_ground(one: Style, other: Style | None) -> bool:
    if other is None or one.bgcolor != other.bgcolor:
        return False
    return not (one.reverse or one.underline or other.reverse or other.underline)


def inner(width: int) -> int:
    """What a frame and its padding leave of `width`."""
    return max(2, width - 4)


def _filled(row: Row, width: int) -> Row:
    return _fill(tuple(row), width)


@lru_cache(maxsize=1024)
def _fill(row: tuple[Span, ...], width: int) -> Row:
    spans = clip(row, width)
    return (*spans, Span(" " * (width - width_of(spans))))


def _framed(rows: Sequence[Row], frame: Frame, width: int, above: bool, below: bool) -> list[Row]:
    role = "focus" if frame.lit else "frame"

    def edge(corners: str, label: Row, more: str) -> Row:
        label = clip([Span(" "), *label, Span(" ")], width - 6) if label else BLANK
        line = "─" * (width - 5 - width_of(label))
        tail = [Span(line, role), Span(more, "accent") if more else Span("─", role)]
        return _filled(
            [Span(f"{corners[0]}─", role), *label, *tail, Span(f"─{corners[1]}", role)], width
        )

    side, space = Span("│", role), Span(" ")
    body: list[Row] = [[side, space, *_filled(row, width - 4), space, side] for row in rows]
    if width < 5:
        body = [_filled(row, width) for row in rows]
    top = [edge("╭╮", frame.title, "↑" * above)] if frame.top else []
    return top + body + ([edge("╰╯", frame.footer, "↓" * below)] if frame.bottom else [])


def _difference(y: int, old: Row, new: Row) -> Region:
    """The cells between what two rows have in common at each end."""
    start, end = 0, width_of(new)
    for before, after in zip(old, new, strict=False):
        if before != after:
            break
        start += cells(after.text)
    for before, after in zip(reversed(old), reversed(new), strict=False):
        if before != after:
            if before.role == after.role and before.text.isspace() and after.text.isspace():
                end -= min(len(before.text), len(after.text))
            break
        end -= cells(after.text)
    return Region(start, y, end - start, 1) if end > start else Region(0, y, width_of(new), 1)
