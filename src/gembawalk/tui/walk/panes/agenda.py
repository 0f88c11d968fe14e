"""The agenda pane."""

from functools import lru_cache

from gembawalk.domain.walk.agenda import Entry, Reason
from gembawalk.domain.walk.walk import Verb, WriteState
from gembawalk.tui.board import LANES, QUEUED, Board
from gembawalk.tui.pane import Frame, View, inner
from gembawalk.tui.rows import BLANK, Row, Span, spread

_SHORT_ID = 8
_MARKS = {
    Reason.VIOLATION: Span("!", "hold"),
    Reason.BYPASS: Span("!", "hold"),
    Reason.ESCALATION: Span("?", "bold yellow"),
    Reason.UNAPPLIED: Span("~", "bold yellow"),
    Reason.TOPIC: Span("+", "violet"),
}
_VERB_MARKS = {
    Verb.RATIFY: Span("✓", "green"),
    Verb.MODIFY: Span("✓", "green"),
    Verb.REJECT: Span("×", "muted"),
    Verb.DEFER: Span("»", "muted"),
    Verb.HANDOFF: Span("→", "muted"),
}


def priority_role(priority: int) -> str:
    return ("bold red", "orange")[priority] if priority < 2 else "muted"


def decided_as(board: Board, item: str) -> Span | None:
    """How an entry stands, if it is not simply waiting. Only what is committed shows as done."""
    if item in board.saving:
        return Span("saving…", "yellow")
    if (decision := board.settled.get(item)) is None:
        return None
    states = {write.state for write in decision.outstanding}
    if WriteState.FAILED in states:
        return Span(f"failed: {decision.choice}", "red")
    return (
        Span(f"pending: {decision.choice}", "yellow")
        if states
        else Span(str(decision.choice), "muted")
    )


def _mark(board: Board, entry: Entry) -> Span:
    if entry.id in board.saving:
        return Span("…", "yellow")
    if decision := board.settled.get(entry.id):
        return Span("~", "yellow") if decision.outstanding else _VERB_MARKS[decision.choice.verb]
    found = board.works.get(entry.id)
    urgent = found and found.item.tracked and found.item.live and found.item.priority < 2
    dot = Span("•", priority_role(found.item.priority)) if found and urgent else Span("·", "faded")
    return _MARKS.get(entry.kind, dot)


def _entry(board: Board, entry: Entry, width: int) -> list[Row]:
    here, state = entry.id == board.cursor, decided_as(board, entry.id)
    title = Span(f" {entry.title}", "title" if here else "muted" if state else "")
    found = board.works.get(entry.id)
    # A long id is mostly its project's prefix, which every entry shares.
    short = entry.id if len(entry.id) <= _SHORT_ID else entry.id.rpartition("-")[2]
    name = Span(f"{short} " if found and found.item.tracked else "", "faint-text")
    why = entry.reason.removeprefix("Open ")
    lines: list[tuple[Span, ...]] = [(_mark(board, entry), title)]
    lines += [] if board.narrow else [(Span("  "), name, state or Span(why, "muted"))]
    return [_row(line, entry.id, here, width) for line in lines]


@lru_cache(maxsize=1024)
def _row(spans: tuple[Span, ...], item: str, here: bool, width: int) -> Row:
    edge = Span("▌" if here else " ", "accent")
    return spread([edge, *spans], [], width, "selected" if here else "", f"go_to {item}")


def agenda(board: Board, width: int) -> View:
    listed, width = board.listed, inner(width)
    rows: list[Row] = []
    selected = range(0)
    for lane in LANES:
        entries = [entry for entry in listed if board.lane(entry.id) == lane]
        if entries:
            rows += [BLANK] if rows else []
            rows.append([Span(lane.upper(), "bold muted"), Span(f" {len(entries)}", "faded")])
        for entry in entries:
            start = len(rows) - (entry is entries[0])
            rows += _entry(board, entry, width)
            selected = range(start, len(rows)) if entry.id == board.cursor else selected
    if not listed:
        rows.append(
            [
                Span(
                    "Reading the workspace…" if board.reading else f"Nothing {QUEUED.lower()}",
                    "muted",
                )
            ]
        )
    place = next(
        (f" {n}/{len(listed)}" for n, e in enumerate(listed, 1) if e.id == board.cursor), ""
    )
    more = [
        Span(f"{board.walk.more:,} more ", "muted", "search"),
        Span(board.keys["search"], "key", "search"),
    ]
    frame = Frame(
        [Span("Agenda", "title"), Span(place, "muted")],
        more if board.walk.more else BLANK,
        board.pane == "agenda",
    )
    return View(rows, frame, keep_in_view=selected)
