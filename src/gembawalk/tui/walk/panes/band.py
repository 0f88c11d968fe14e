"""The briefing, in a row or two above the agenda."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from gembawalk.domain.base.text import count, shorten
from gembawalk.tui.keymap import Command
from gembawalk.tui.pane import View
from gembawalk.tui.rows import Row, Span, joined, spread, width_of
from gembawalk.tui.state.board import Board

if TYPE_CHECKING:
    from gembawalk.domain.finished.briefing import Briefing

_MIN_HEIGHT_FOR_ONE, _MIN_HEIGHT_FOR_TWO = 16, 32
_MIN_WIDTH_FOR_CHART, _MAX_EPICS = 104, 4


def height(screen_height: int) -> int:
    return (screen_height >= _MIN_HEIGHT_FOR_ONE) + (screen_height >= _MIN_HEIGHT_FOR_TWO)


def draw(board: Board, width: int) -> View:
    briefing, rows = board.finished.briefing, height(board.view.height)
    if briefing is None:
        return View([[Span(" Looking for what has been finished since the last walk…", "muted")]])
    made_from = (briefing, width, rows)
    return View(board.view.cached("band", made_from, lambda: _rows(board, briefing, width, rows)))


def _fitting(parts: list[Span], width: int) -> list[Span]:
    """The first part always shows, and each of the others only if all of it fits."""
    while len(parts) > 1 and width_of(joined(parts)) > width:
        parts = parts[:-1]
    return joined(parts)


def _rows(board: Board, briefing: "Briefing", width: int, rows: int) -> Sequence[Row]:
    from gembawalk.domain.finished.briefing import chart

    key = [Span(f"{board.keys[Command.BRIEFING]} ", "key"), Span("briefing ", "muted")]
    rights: list[list[Span]] = [key, []]
    if rows > 1 and width >= _MIN_WIDTH_FOR_CHART:
        ends = (key, [Span(" " * width_of(key))])
        rights = [
            [Span(f"{name} ", "muted"), Span(bars, role), Span("  "), *end]
            for (name, bars), role, end in zip(
                chart(briefing).items(), ("green", "blue"), ends, strict=True
            )
        ]
    returned = sum(each.state == "returned" for each in briefing.sent_back)
    reopened = sum(each.state == "reopened" for each in briefing.sent_back)
    news = [
        Span(briefing.urgent_news(short=rows == 1), "bold orange"),
        Span(f"{returned:,} back after rework" if returned else "", "cyan"),
        Span(f"{len(briefing.stuck):,} stuck" if briefing.stuck else "", "yellow"),
        Span(f"{reopened:,} sent back and not redone" if reopened else "", "muted"),
        Span(f"{briefing.urgent:,} open at P0 or P1" if briefing.urgent else "", "muted"),
    ]
    news = [span for span in news if span.text]
    epics = [
        Span(f"{each.closed:,} closed in {shorten(each.title, 44)}", "muted")
        for each in briefing.by_epic[:_MAX_EPICS]
        if each.name and each.closed
    ]
    authors = [
        Span(f"{count(each.commits, 'commit')} by {each.name}", "muted")
        for each in briefing.by_author[:_MAX_EPICS]
        if each.commits and briefing.by_author[1:]
    ]
    room = [width - width_of(right) - 3 for right in rights]
    period = f"{briefing.period}: "
    if len(period) + len(briefing.totals) > room[0] or (rows == 1 and width < _MIN_WIDTH_FOR_CHART):
        period = "Last 7 days: " if briefing.first else "Since last walk: "
    first = [Span(briefing.totals, "title"), *(news if rows == 1 else ())]
    lefts = [
        [Span(period, "muted"), *_fitting(first, room[0] - len(period))],
        _fitting([*news, *epics, *authors], room[1]),
    ]
    return [
        spread([Span(" "), *left], right, width, click=Command.BRIEFING)
        for left, right in zip(lefts, rights, strict=True)
    ][:rows]
