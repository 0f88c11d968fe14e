"""The one widget that the screens are made of: rows of text, in a frame or not.

It takes only as many rows as can be seen, and repaints only the cells that differ. That is what
keeps a key press quick, and cheap over a slow link.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from textual import events, getters
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from gembawalk.tui.base_app import BaseApp
from gembawalk.tui.handlers import ClickCommand
from gembawalk.tui.rows import BLANK, Row, Span, cells, clip, width_of
from gembawalk.tui.terminal import in_ascii

FOCUS_PANE = ClickCommand[str]()
_WHEEL_ROWS = 3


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


class Pane(Widget):
    ALLOW_SELECT = False
    app = getters.app(BaseApp)

    def __init__(self, draw: Callable[[int], View], *, id: str) -> None:
        """`draw` is given the pane's whole width."""
        super().__init__(id=id)
        self._draw = draw
        self._view = View(())
        self._source: Iterator[Row] = iter(())
        self._taken: list[Row] = []
        self._painted: list[Row] = []
        self._shown: list[Row] = []
        """The widget's rows, which are this pane's own with its guest's to their right."""
        self._drawn_for, self._rendering = Size(), False
        self._host: Pane | None = None
        self._guest: Pane | None = None
        self._guest_width = 0
        self.top = 0

    def make_room_for(self, guest: "Pane", width: int) -> None:
        """Show `guest` in this widget's last `width` columns, or with none, not at all.

        Showing or hiding a widget has Textual lay out and repaint the whole screen. This does not.
        """
        self._guest, self._guest_width = guest if width else None, width
        guest._host = self if width else None

    @property
    def area(self) -> Size:
        """The cells that this pane draws in."""
        if host := self._host:
            return Size(min(host._guest_width, host.size.width), host.size.height)
        return Size(max(0, self.size.width - self._guest_width), self.size.height)

    def redraw(self, *, from_top: bool = False) -> None:
        self._drawn_for = self.area
        if not self.area.width:
            return
        self._view = view = self._draw(self.area.width)
        self._source = iter(() if isinstance(view.rows, LazyRows) else view.rows)
        self._taken = []
        self.top = 0 if from_top else self.top
        if wanted := view.keep_in_view:
            # Half a page at a time, so that most moves repaint four rows and not the whole list.
            height = self.page_height
            if wanted.stop > self.top + height or wanted.start < self.top:
                self.top = wanted.start - max(0, height - len(wanted)) // 2
        self._paint()

    @property
    def page_height(self) -> int:
        frame = self._view.frame
        edges = frame.top + frame.bottom if frame else 0
        return max(0, self.area.height - edges - len(self._view.pinned))

    def move(self, rows: int) -> None:
        self.top += rows
        self._paint()

    def _reachable(self, height: int) -> LazyRows:
        if isinstance(self._view.rows, LazyRows):
            return self._view.rows
        missing = max(0, self.top) + height + 1 - len(self._taken)
        self._taken += islice(self._source, max(0, missing))
        return LazyRows(len(self._taken), self._taken.__getitem__)

    def _paint(self) -> None:
        height, width = self.page_height, self.area.width
        length, row_at = self._reachable(height)
        self.top = max(0, min(self.top, length - height))
        visible = [row_at(number) for number in range(self.top, min(self.top + height, length))]
        rows = [*visible, *[BLANK] * (height - len(visible)), *self._view.pinned]
        if frame := self._view.frame:
            rows = _framed(rows, frame, width, self.top > 0, length > self.top + height)
        else:
            rows = [_filled(tuple(row), width) for row in rows]
        self._painted = rows
        (self._host or self)._show()

    def _show(self) -> None:
        rows = self._painted
        if guest := self._guest:
            if guest._drawn_for != guest.area:
                guest.redraw()  # which shows both
                return
            rows = [[*own, *beside] for own, beside in zip(rows, guest._painted, strict=False)]
        old, self._shown = self._shown, rows
        if self._rendering:
            return
        if len(old) != len(rows) or (rows and width_of(old[0]) != width_of(rows[0])):
            self.refresh()
        elif dirty := [_difference(y, old[y], row) for y, row in enumerate(rows) if row != old[y]]:
            self.refresh(*dirty)

    def render_lines(self, crop: Region) -> list[Strip]:
        """A pane that has a new size is drawn for it in the same frame, ahead of the resize event."""
        if self._drawn_for != self.area:
            self._rendering = True
            self.redraw()
            self._rendering = False
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        style, shown = self.app.palette.style, in_ascii if self.app.ascii_only else str
        if y >= len(self._shown):
            return Strip.blank(self.size.width, style(""))
        segments: list[Segment] = []
        for text, role, _ in self._shown[y]:
            look = style(role)
            # A change of style costs some forty bytes, and spaces need none on the same background.
            last = segments[-1].style if segments else None
            if look is last or (text.isspace() and _same_background(look, last)):
                segments[-1] = Segment(segments[-1].text + shown(text), last)
            elif text:
                segments.append(Segment(shown(text), look))
        return Strip(segments)

    def on_resize(self) -> None:
        if self._drawn_for != self.area:
            self.redraw()

    def _under(self, event: events.MouseEvent) -> "Pane":
        return self._guest if self._guest and event.x >= self.area.width else self

    def on_click(self, event: events.Click) -> None:
        x = 0
        for span in self._shown[event.y] if 0 <= event.y < len(self._shown) else ():
            x += cells(span.text)
            if event.x < x:
                click = span.click or FOCUS_PANE(self._under(event).id or "")
                self.app.clicked(click, self.screen, again=event.chain > 1)
                return

    def on_mouse_scroll_down(self, event: events.MouseEvent) -> None:
        self._under(event).move(_WHEEL_ROWS)

    def on_mouse_scroll_up(self, event: events.MouseEvent) -> None:
        self._under(event).move(-_WHEEL_ROWS)


def _same_background(one: Style, other: Style | None) -> bool:
    if other is None or one.bgcolor != other.bgcolor:
        return False
    return not (one.reverse or one.underline or other.reverse or other.underline)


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


def _difference(y: int, old: Row, new: Row) -> Region:
    """Find the cells between what two rows have in common at each end."""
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
