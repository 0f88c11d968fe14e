"""A list of finished work: a line for each item, with its tick, its size and its tests."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from gembawalk.domain.base.dates import ago
from gembawalk.domain.base.text import capital, count
from gembawalk.domain.finished.queue import Finished, Group
from gembawalk.tui.pane import Frame, LazyRows, View, inner
from gembawalk.tui.rows import BLANK, Row, Span, cells, clip, joined, spread, width_of
from gembawalk.tui.state.board import Board
from gembawalk.tui.state.checklist import Checklist, Epic
from gembawalk.tui.state.order import short_ids
from gembawalk.tui.walk import clicks

_MAX_ID_CELLS = 12
_MIN_WIDTH_FOR_IDS, _MIN_WIDTH_FOR_FILES = 60, 96
_MAX_WIDTH = 130
"""Further out than this, the eye loses the line between a title and its figures."""
_NAMES = {Group.ROUTINE: "Routine", Group.NO_WORK: "No work found"}
_LIKELY, _SHARED = "?", "="


class _Layout(NamedTuple):
    slots: list[Epic | Finished | None]
    """What each row shows. None is a blank row."""
    row_of: dict[str, int]
    id_cells: int
    added_cells: int
    removed_cells: int
    has_likely: bool
    has_shared: bool
    unmerged: int


def _lay_out(board: Board, listed: Checklist) -> _Layout:
    slots: list[Epic | Finished | None] = []
    for epic in listed.epics:
        slots += [None] if slots else []
        slots += [epic, *epic.lines] if epic.title or epic.id else epic.lines
    lines = listed.lines
    return _Layout(
        slots,
        row_of={slot.id: row for row, slot in enumerate(slots) if isinstance(slot, Finished)},
        id_cells=min(_MAX_ID_CELLS, max((cells(board.short_id(e.id)) for e in lines), default=0)),
        added_cells=len(f"+{max((each.added for each in lines), default=0):,}"),
        removed_cells=len(f"−{max((each.removed for each in lines), default=0):,}"),
        has_likely=any(each.likely for each in lines),
        has_shared=any(each.shared for each in lines),
        unmerged=sum(each.unmerged for each in lines),
    )


def _figures(board: Board, line: Finished, layout: _Layout, width: int) -> list[Span]:
    if line.group is Group.NO_WORK:
        by = line.by if width >= _MIN_WIDTH_FOR_IDS else ""
        when = ago(line.at, board.opened_at)
        return [Span(f" {by[:20]}  " if by else " ", "faint-text"), Span(when, "muted")]
    marks = [
        Span((_LIKELY if line.likely else " ") * layout.has_likely, "yellow"),
        Span((_SHARED if line.shared else " ") * layout.has_shared, "cyan"),
    ]
    files = f"{count(line.files, 'file'):>10}" if width >= _MIN_WIDTH_FOR_FILES else ""
    # A size that is wholly another line's too is faint, so that nobody adds them up.
    added, removed = ["faint-text"] * 2 if line.shared == line.commits else ["added", "removed"]
    size = [
        Span(files, "muted"),
        Span(f" {f'+{line.added:,}':>{layout.added_cells}}", added),
        Span(f" {f'−{line.removed:,}':>{layout.removed_cells}}", removed),
    ]
    role = "yellow" if line.unmerged else "" if line.has_tests else "faint-text"
    size.append(Span(f"  {line.remark:<8}", role))
    if not line.commits:
        said = line.reasons[0].label if line.reasons else "no commit found"
        return [Span(said.rjust(width_of([*marks, *size])), "faint-text")]
    return [*marks, *size]


def _tick(listed: Checklist, item: str) -> Span:
    if not listed.waits(item):
        return Span("    " if item == listed.gone else " …  ", "yellow")
    if item in listed.unticked:
        return Span("[ ] ", "title", clicks.TICK(item))
    return Span("[✓] ", "green", clicks.TICK(item))


def _heading(listed: Checklist, epic: Epic, width: int) -> Row:
    left_out = sum(line.id in listed.unticked for line in epic.lines)
    total = len(epic.lines)
    tally = f"{total - left_out:,} of {total:,}" if left_out else f"{total:,}"
    # An epic that is still open is in no list, so it is shortened beside its children.
    short = short_ids([epic.id, epic.lines[0].id]).get(epic.id, epic.id)
    name = Span(f" {short}" if epic.id else "", "faint-text")
    title = clip([name, Span(f" {epic.title}", "heading")], width - len(tally) - 2)
    return [*title, Span(f"  {tally}", "muted")]


@lru_cache(maxsize=1024)
def _line_row(
    left: tuple[Span, ...], right: tuple[Span, ...], item: str, here: bool, width: int
) -> Row:
    edge, role = Span("▌" if here else " ", "accent"), "selected" if here else ""
    return spread([edge, *left], right, width, role, clicks.OPEN_LINE(item))


def draw(
    board: Board, listed: Checklist, width: int, *, lit: bool, pinned: Sequence[Row] = ()
) -> View:
    """While one of its lines is open, the list stands in for the agenda, with the titles alone."""
    layout = board.view.cached(listed.group, listed.lines, lambda: _lay_out(board, listed))
    width, beside = inner(width), board.agenda.opened is not None
    has_cursor = beside or lit

    def row(number: int) -> Row:
        slot = layout.slots[number]
        if not isinstance(slot, Finished):
            return _heading(listed, slot, width) if slot else BLANK
        here, left = has_cursor and slot.id == listed.at, [_tick(listed, slot.id)]
        if width >= _MIN_WIDTH_FOR_IDS:
            left.append(Span(f"{board.short_id(slot.id):<{layout.id_cells}} ", "faint-text"))
        left.append(Span(slot.title, "title" if here else ""))
        if slot.closed_as and not beside:
            left.append(Span(f" · {slot.closed_as}", "muted"))
        right = [] if beside else _figures(board, slot, layout, width)
        if slot.id == listed.gone and not beside:
            right = [
                Span(capital(str(board.agenda.choice(slot.id) or "has left this list")), "muted")
            ]
        right.append(Span(" " * (width - _MAX_WIDTH)))
        right = [span for span in right if span.text]
        return _line_row(tuple(left), tuple(right), slot.id, here, width)

    at, place = layout.row_of.get(listed.at, 0), listed.position.get(listed.at, -1) + 1
    with_heading = at - (at > 0 and isinstance(layout.slots[at - 1], Epic))
    where = f" {place:,}/{len(listed.lines):,}" if has_cursor else ""
    title = [Span(_NAMES[listed.group], "title"), Span(where, "muted")]
    notes = [
        Span(f"{len(listed.ticked):,} of {listed.size:,} ticked", "muted"),
        Span(f"{layout.unmerged:,} unmerged" if layout.unmerged else "", "yellow"),
        Span(f"{_LIKELY} likely link" if layout.has_likely and not beside else "", "yellow"),
        Span(f"{_SHARED} shared commit" if layout.has_shared and not beside else "", "cyan"),
    ]
    rows, frame = LazyRows(len(layout.slots), row), Frame(title, joined(notes), lit)
    return View(rows, frame, pinned, range(with_heading, at + 1) if has_cursor else range(0))
