"""The whole briefing: the chart, work sent back, what is new, the tallies, and what is stuck."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from math import ceil

from gembawalk.domain.finished.briefing import MAX_ROWS, Briefing, Day, Tally, state_in_words
from gembawalk.tui.dialogs.dialog import Dialog
from gembawalk.tui.rows import BLANK, Row, Span, paragraph, priority_span, spread, wrap
from gembawalk.tui.state.board import Board

_BARS = " ▁▂▃▄▅▆▇█"
_CHART_ROWS, _LABEL_CELLS, _FIGURE_CELLS = 3, 6, 9
_MIN_DAY_CELLS = 4
_STATE_ROLES = {"reopened": "muted", "returned": "cyan", "accepted": "green"}


class BriefingDialog(Dialog[None]):
    WIDTH = 96
    OWN_KEY = "B"
    KEYS = (("↑↓", "scroll"), ("Esc", "close"))

    def __init__(self, board: Board) -> None:
        super().__init__("Briefing")
        self._board = board

    def rows(self, width: int) -> Sequence[Row]:
        if (briefing := self._board.finished.briefing) is None:
            return [[Span("Reading the workspace…", "muted")]]
        made_from = (briefing, width)
        return self._board.view.cached("briefing", made_from, lambda: [*_rows(briefing, width)])


def _rows(briefing: Briefing, width: int) -> Iterator[Row]:
    yield from wrap([Span(f"{briefing.period}: ", "muted"), Span(briefing.totals, "title")], width)
    yield BLANK
    yield from _chart(briefing.days, width)
    if briefing.sent_back:
        yield from (BLANK, [Span("Sent back", "heading")])
    for sent in briefing.sent_back:
        state = Span(state_in_words(sent), _STATE_ROLES[sent.state])
        yield spread([Span(f"{sent.item} ", "faint-text"), Span(sent.title)], [state], width)
    yield from _new(briefing, width)
    if any(each.name for each in briefing.by_epic):
        yield from _table("By epic", briefing.by_epic, width, with_filed=True)
    yield from _table("By author", briefing.by_author, width, with_filed=False)
    if briefing.stuck:
        yield from (BLANK, [Span("Stuck", "heading")])
    for stuck in briefing.stuck:
        yield [Span(f"{stuck.id} ", "faint-text"), Span(stuck.title)]
        yield from paragraph(stuck.why, width, "yellow", [Span("  ")])


def _new(briefing: Briefing, width: int) -> Iterator[Row]:
    yield from (BLANK, [Span("New, and still open", "heading")]) if briefing.new else ()
    for each in briefing.new[:MAX_ROWS]:
        name = Span(f" {each.id} ", "faint-text")
        yield spread([priority_span(each.priority), name, Span(each.title)], [], width)
    if more := len(briefing.new[MAX_ROWS:]):
        yield [Span(f"and {more:,} more, which search lists first", "muted")]


def _chart(days: Sequence[Day], width: int) -> Iterator[Row]:
    """Closed and filed work each have their own rows, on one scale. The latest days that fit show."""
    each = max(_MIN_DAY_CELLS, (width - _LABEL_CELLS) // len(days))
    days = days[-max(1, (width - _LABEL_CELLS) // each) :]
    most, thick = max(max(day.closed, day.filed) for day in days), (each + 1) // 2

    def bar(value: int, level: int) -> str:
        eighths = ceil(8 * _CHART_ROWS * value / most) - 8 * level
        return _BARS[max(0, min(eighths, 8))] * thick

    def row(label: str, texts: Iterable[str], role: str) -> Row:
        return [Span(label.ljust(_LABEL_CELLS) + "".join(text.rjust(each) for text in texts), role)]

    for label, role, values in (
        ("closed", "green", [day.closed for day in days]),
        ("filed", "blue", [day.filed for day in days]),
    ):
        levels = ceil(_CHART_ROWS * max(values) / most) if most else 0
        for level in reversed(range(levels)):
            yield row("", (bar(value, level) for value in values), role)
        yield row(label, (str(value or "·") for value in values), role)
    yield row("", (f"{date.fromisoformat(day.day):%a}" for day in days), "muted")


def _table(title: str, tallies: Sequence[Tally], width: int, *, with_filed: bool) -> Iterator[Row]:
    def figures(closed: object, filed: object, commits: object, role: str) -> Row:
        shown = (closed or "·", (filed or "·") if with_filed else "", commits or "·")
        return [Span("".join(f"{each:>{_FIGURE_CELLS}}" for each in shown), role)]

    if tallies:
        yield BLANK
        yield spread(
            [Span(title, "heading")], figures("closed", "filed", "commits", "muted"), width
        )
    for each in tallies:
        name = Span(f"{each.name} " if each.name else "", "faint-text" if each.title else "")
        yield spread(
            [name, Span(each.title)], figures(each.closed, each.filed, each.commits, ""), width
        )
