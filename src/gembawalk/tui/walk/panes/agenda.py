"""The agenda pane."""

from functools import lru_cache
from typing import NamedTuple

from gembawalk.domain.finished.queue import LISTED_GROUPS
from gembawalk.domain.walk.agenda import NEEDS_NO_LOOK, NO_LONGER_WAITS, Entry, Reason, Section
from gembawalk.domain.walk.walk import Verb, WriteState
from gembawalk.tui.keymap import Command
from gembawalk.tui.pane import Frame, LazyRows, View, inner
from gembawalk.tui.rows import BLANK, Row, Span, priority_span, spread
from gembawalk.tui.state.board import Board
from gembawalk.tui.state.order import Done, Heading, place_of
from gembawalk.tui.walk import clicks
from gembawalk.tui.walk.panes import checklist

_MARKS = {
    Reason.VIOLATION: Span("!", "hold"),
    Reason.BYPASS: Span("!", "hold"),
    Reason.ESCALATION: Span("?", "bold yellow"),
    Reason.UNAPPLIED: Span("~", "bold yellow"),
    Reason.TOPIC: Span("+", "violet"),
    Reason.NO_WORK: Span("▸", "accent"),
    Reason.ROUTINE: Span("▸", "accent"),
}
_VERB_MARKS = {
    Verb.RATIFY: Span("✓", "green"),
    Verb.MODIFY: Span("✓", "green"),
    Verb.REJECT: Span("×", "muted"),
    Verb.DEFER: Span("»", "muted"),
    Verb.HANDOFF: Span("→", "muted"),
}
_HEADING_ROLES: dict[Heading, str] = {
    Section.HELD: "hold",
    Section.QUESTIONS: "bold yellow",
    Section.FINISHED: "bold green",
    Section.BACKLOG: "bold blue",
}


class _EntryRow(NamedTuple):
    entry: Entry
    is_reason: bool


class _Layout(NamedTuple):
    slots: list[Heading | _EntryRow | None]
    """What each row shows. None is a blank row."""
    rows_of: dict[str, range]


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
    return Span(" ")


def _entry(board: Board, slot: _EntryRow, width: int) -> Row:
    entry, is_reason = slot
    here, state = entry.id == board.agenda.place, decided_as(board, entry.id)
    if not is_reason:
        listed = board.finished.lists.get(entry.id) if board.finished.loaded and not state else None
        text = (
            listed.group.heading(listed.size, short=board.view.narrow)
            if listed
            else board.agenda.title(entry)
        )
        title = Span(f" {text}", "title" if here else "muted" if state else "")
        return _row((_mark(board, entry), title), entry.id, here, width)
    found, look = board.agenda.works.get(entry.id), entry.kind is Reason.LOOK
    named = not board.view.narrow and (look or (found and found.item.tracked))
    name = Span(f"{board.id_among_words(entry.id)} " if named else "", "faint-text")
    asks = look and entry.reason not in (NO_LONGER_WAITS, NEEDS_NO_LOOK)
    why = Span(entry.short_reason or entry.reason, "orange" if asks else "muted")
    return _row((Span("  "), name, state or why), entry.id, here, width)


@lru_cache(maxsize=1024)
def _row(spans: tuple[Span, ...], item: str, here: bool, width: int) -> Row:
    edge = Span("▌" if here else " ", "accent")
    return spread([edge, *spans], [], width, "selected" if here else "", clicks.GO_TO(item))


def _heading(board: Board, section: Heading) -> Row:
    """A list counts as its lines."""
    agenda, finished = board.agenda, board.finished
    entries = agenda.order.sections.get(section, [])
    size = len(entries)
    if section is Section.FINISHED:
        lists = [each for name, each in finished.lists.items() if name in agenda.queued]
        size = size + sum(each.size - 1 for each in lists) if finished.loaded else 0
    elif section is Done.DECIDED:
        off_agenda = agenda.settled.keys() - agenda.order.position.keys()
        size += len(off_agenda) - sum(entry.id in LISTED_GROUPS for entry in entries)
    sorting = section is Section.FINISHED and finished.sorting and not finished.trouble
    return [
        Span(section.upper(), "bold violet")
        if isinstance(section, str)
        else Span(section.name, _HEADING_ROLES.get(section, "bold muted")),
        Span(f" {size:,}" if size else "", "muted"),
        Span(" sorting…" if sorting else "", "faded"),
    ]


def _lay_out(board: Board, awaits_finished: bool) -> _Layout:
    layout, sections = _Layout([], {}), board.agenda.order.sections
    slots = layout.slots
    for section in sorted(
        dict.fromkeys([*sections, *[Section.FINISHED] * awaits_finished]), key=place_of
    ):
        slots += [None] if slots else []
        start = len(slots)  # the first entry brings its heading into view
        slots.append(section)
        for entry in sections.get(section, ()):
            slots.append(_EntryRow(entry, is_reason=False))
            to_look_at = entry.kind is Reason.LOOK and section is Section.FINISHED
            is_list = entry.id in LISTED_GROUPS and section is Section.FINISHED
            if to_look_at or not (board.view.narrow or is_list):
                slots.append(_EntryRow(entry, is_reason=True))
            layout.rows_of[entry.id], start = range(start, len(slots)), len(slots)
    return layout


def draw(board: Board, width: int) -> View:
    agenda, view = board.agenda, board.view
    if agenda.opened:
        return checklist.draw(
            board, board.finished.lists[agenda.place], width, lit=view.pane == "agenda"
        )
    order, width = agenda.order, inner(width)
    awaits = board.finished.first_sort and not agenda.reading
    layout = view.cached("agenda", (order, view.narrow, awaits), lambda: _lay_out(board, awaits))

    def row(number: int) -> Row:
        slot = layout.slots[number]
        if isinstance(slot, _EntryRow):
            return _entry(board, slot, width)
        return _heading(board, slot) if slot else BLANK

    empty = [[Span("Reading the workspace…" if agenda.reading else "Nothing queued", "muted")]]
    place = order.position.get(agenda.place)
    where = "" if place is None else f" {place + 1:,}/{len(order.listed):,}"
    more = [
        Span(f"{agenda.walk.more:,} more ", "muted", Command.REFILL),
        Span(board.keys[Command.REFILL], "key", Command.REFILL),
    ]
    title = [Span("Agenda", "title"), Span(where, "muted")]
    frame = Frame(title, more if agenda.walk.more else BLANK, lit=view.pane == "agenda")
    rows = LazyRows(len(layout.slots), row) if layout.slots else empty
    return View(rows, frame, keep_in_view=layout.rows_of.get(agenda.place, range(0)))
