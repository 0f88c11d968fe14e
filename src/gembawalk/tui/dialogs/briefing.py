"""The whole briefing: the chart, what became of work sent back, the tallies, and what is stuck."""

from collections.abc import Iterator, Sequence
from datetime import date
from math import ceil

from gembawalk.domain.finished.briefing import Briefing, Day, Tally, state_in_words
from gembawalk.tui.dialogs.dialog import Dialog
from gembawalk.tui.rows import BLANK, Row, Span, paragraph, spread, wrap
from gembawalk.tui.state.board import Board

_BARS = " ▁▂▃▄▅▆▇█"
_CHART_ROWS, _LABEL_CELLS, _FIGURE_CELLS = 4, 6, 9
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
    if any(each.name for each in briefing.by_epic):
        yield from _table("By epic", briefing.by_epic, width, with_filed=True)
    yield from _table("By author", briefing.by_author, width, with_filed=False)
    if briefing.stuck:
        yield from (BLANK, [Span("Stuck", "heading")])
    for stuck in briefing.stuck:
        yield [Span(f"{stuck.id} ", "faint-text"), Span(stuck.title)]
        yield from paragraph(stuck.why, width, "yellow", [Span("  ")])


def _chart(days: Sequence[Day], width: int) -> Iterator[Row]:
    """Two bars for each day, on one scale. A narrow terminal gets the latest days."""
    each = max(_MIN_DAY_CELLS, (width - _LABEL_CELLS) // len(days))
    days = days[-max(1, (width - _LABEL_CELLS) // each) :]
    most, thick = max(max(day.closed, day.filed) for day in days), (each - 1) // 2

    def bar(value: int, level: int) -> str:
        eighths = ceil(8 * _CHART_ROWS * value / most) - 8 * level
        return _BARS[max(0, min(eighths, 8))] * thick

    for level in reversed(range(_CHART_ROWS if most else 0)):
        row = [Span(" " * _LABEL_CELLS)]
        for day in days:
            closed, filed = bar(day.closed, level), bar(day.filed, level)
            row += [Span(closed.rjust(each - thick), "green"), Span(filed, "blue")]
        yield row
    for label, role, texts in (
        ("", "muted", [f"{date.fromisoformat(day.day):%a}" for day in days]),
        ("closed", "green", [str(day.closed or "·") for day in days]),
        ("filed", "blue", [str(day.filed or "·") for day in days]),
    ):
        yield [Span(label.ljust(_LABEL_CELLS) + "".join(text.rjust(each) for text in texts), role)]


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
