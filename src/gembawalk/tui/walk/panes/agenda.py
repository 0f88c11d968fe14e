"""The agenda pane."""

from functools import lru_cache
from itertools import groupby

from gembawalk.domain.walk.agenda import Entry, Reason
from gembawalk.domain.walk.walk import Verb, WriteState
from gembawalk.tui.keymap import Command
from gembawalk.tui.pane import Frame, View, inner
from gembawalk.tui.rows import BLANK, Row, Span, spread
from gembawalk.tui.state.board import Board
from gembawalk.tui.walk import clicks

_MAX_ID_LENGTH = 8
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


def priority_span(priority: int) -> Span:
    return Span(f"P{priority}", ("bold red", "orange")[priority] if priority < 2 else "muted")


def decided_as(board: Board, item: str) -> Span | None:
    """Say how an entry stands, unless it simply waits. Only what is committed shows as done."""
    if item in board.saves.pending:
        return Span("saving…", "yellow")
    if (decision := board.agenda.settled.get(item)) is None:
        return None
    if any(write.state is WriteState.FAILED for write in decision.outstanding):
        return Span(f"failed: {decision.choice}", "red")
    if decision.outstanding:
        return Span(f"pending: {decision.choice}", "yellow")
    return Span(str(decision.choice), "muted")


def _mark(board: Board, entry: Entry) -> Span:
    if entry.id in board.saves.pending:
        return Span("…", "yellow")
    if decision := board.agenda.settled.get(entry.id):
        return Span("~", "yellow") if decision.outstanding else _VERB_MARKS[decision.choice.verb]
    found = board.agenda.works.get(entry.id)
    if entry.kind in _MARKS:
        return _MARKS[entry.kind]
    if found and found.item.tracked and found.item.live and found.item.priority < 2:
        return Span("•", priority_span(found.item.priority).role)
    return Span("·", "faded")


def _entry(board: Board, entry: Entry, width: int) -> list[Row]:
    here, state = entry.id == board.agenda.cursor, decided_as(board, entry.id)
    title = Span(f" {entry.title}", "title" if here else "muted" if state else "")
    found = board.agenda.works.get(entry.id)
    # A long id is mostly its project's prefix, which every entry shares.
    short = entry.id if len(entry.id) <= _MAX_ID_LENGTH else entry.id.rpartition("-")[2]
    name = Span(f"{short} " if found and found.item.tracked else "", "faint-text")
    why = Span(entry.short_reason or entry.reason, "muted")
    lines: list[tuple[Span, ...]] = [(_mark(board, entry), title)]
    lines += [] if board.view.narrow else [(Span("  "), name, state or why)]
    return [_row(line, entry.id, here, width) for line in lines]


@lru_cache(maxsize=1024)
def _row(spans: tuple[Span, ...], item: str, here: bool, width: int) -> Row:
    edge = Span("▌" if here else " ", "accent")
    return spread([edge, *spans], [], width, "selected" if here else "", clicks.GO_TO(item))


def draw(board: Board, width: int) -> View:
    agenda, width = board.agenda, inner(width)
    rows: list[Row] = []
    listed, selected = agenda.listed, range(0)
    for lane, group in groupby(listed, lambda entry: agenda.lane(entry.id)):
        entries = list(group)
        rows += [BLANK] if rows else []
        rows.append([Span(lane.name, "bold muted"), Span(f" {len(entries)}", "faded")])
        for entry in entries:
            start = len(rows) - (entry is entries[0])  # the first brings its heading into view
            rows += _entry(board, entry, width)
            selected = range(start, len(rows)) if entry.id == agenda.cursor else selected
    if not listed:
        rows = [[Span("Reading the workspace…" if agenda.reading else "Nothing queued", "muted")]]
    places = (f" {n}/{len(listed)}" for n, e in enumerate(listed, 1) if e.id == agenda.cursor)
    title = [Span("Agenda", "title"), Span(next(places, ""), "muted")]
    more = [
        Span(f"{agenda.walk.more:,} more ", "muted", Command.SEARCH),
        Span(board.keys[Command.SEARCH], "key", Command.SEARCH),
    ]
    frame = Frame(title, more if agenda.walk.more else BLANK, lit=board.view.pane == "agenda")
    return View(rows, frame, keep_in_view=selected)
