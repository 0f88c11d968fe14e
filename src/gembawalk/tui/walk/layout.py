"""The walk's panes, and the share of the screen that each one has."""

from collections.abc import Callable
from functools import partial
from itertools import chain

from gembawalk.tui.pane import Pane, View
from gembawalk.tui.rows import Row
from gembawalk.tui.state.board import Board
from gembawalk.tui.walk.panes import agenda, band, bars, item, sidebar


def _share(width: int, percent: int, least: int, most: int) -> int:
    return max(least, min(width * percent // 100, most))


class WalkLayout:
    def __init__(self, board: Board) -> None:
        self._board = board
        views: dict[str, Callable[[int], View]] = {
            "header": partial(bars.header, board),
            "band": partial(band.draw, board),
            "agenda": partial(agenda.draw, board),
            "item": partial(item.draw, board),
            "sidebar": partial(sidebar.draw, board),
            "status": lambda width: View(bars.status_rows(board, width)),
            "footer": partial(bars.footer, board),
        }
        self.panes = {name: Pane(view, name) for name, view in views.items()}
        self._height = 0

    def draw(self, width: int, height: int) -> None:
        board, view, self._height = self._board, self._board.view, height
        view.fit(width, height)
        view.show_sidebar(sidebar.is_wanted(board))
        status = len(bars.status_rows(board, width))
        bars_high = {"header": 1, "band": band.height(height), "status": status, "footer": 1}
        widths, left = self._widths(width), max(0, height - sum(bars_high.values()))
        moved = view.arrive(board.agenda.cursor)
        for name, pane in self.panes.items():
            size = (width, bars_high[name]) if name in bars_high else (widths.get(name, 0), left)
            pane.draw(*size, from_top=moved and name != "agenda")

    def _widths(self, width: int) -> dict[str, int]:
        """On a narrow screen the sidebar folds away. Unfolded, it takes the agenda's place."""
        view = self._board.view
        if view.single or (view.narrow and self._board.open_list is not None):
            return {view.pane: width}
        if not view.narrow:
            notes = _share(width, 27, 30, 56) if view.has_sidebar else 0
            beside = {"agenda": _share(width, 30, 26, 52), "sidebar": notes}
        elif view.pane == "sidebar":
            beside = {"sidebar": _share(width, 45, 10, 56)}
        else:
            beside = {"agenda": _share(width, 36, 20, 52)}
        return {**beside, "item": width - sum(beside.values())}

    def _tiers(self) -> list[list[Pane]]:
        """The panes from top to bottom, with those that are side by side together."""
        header, band, *middle, status, footer = self.panes.values()
        return [[header], [band], [pane for pane in middle if pane.rows], [status], [footer]]

    @property
    def rows(self) -> list[Row]:
        tiers = (zip(*(pane.rows for pane in tier), strict=True) for tier in self._tiers())
        rows: list[Row] = [list(chain(*parts)) for tier in tiers for parts in tier]
        return rows[: self._height]

    def pane_at(self, x: int, y: int) -> Pane:
        for tier in filter(None, self._tiers()):
            if (y := y - tier[0].height) < 0:
                for pane in tier:
                    if (x := x - pane.width) < 0:
                        return pane
        return self.panes["footer"]
