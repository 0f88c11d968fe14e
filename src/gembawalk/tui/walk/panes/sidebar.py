"""The perspective sidebar, with the muted bar at its foot."""

import re
from collections.abc import Iterator

from gembawalk.domain.notes.note import Note
from gembawalk.tui.board import Board
from gembawalk.tui.pane import Frame, View, inner
from gembawalk.tui.rows import (
    BLANK,
    Row,
    Span,
    hints,
    joined,
    paragraph,
    quoted,
    spread,
    width_of,
    wrap,
)
from gembawalk.tui.walk.panes.header import welcome


def _note(board: Board, note: Note, width: int, number: int | None = None) -> Iterator[Row]:
    persona = board.session.roster.find(note.persona)
    name = [Span(persona.role, f"bold {persona.color}") if persona else Span(note.persona, "bold")]
    if number is not None:
        picked = number == board.note_at and (board.pane == "sidebar" or not board.narrow)
        name = [name[0]._replace(click=f"pick_note {number}"), Span(" ◂" * picked, "faded")]
    origin = [Span(note.provenance, "faded")]
    if width_of(name) + width_of(origin) < width:
        yield spread(name, origin, width)
    else:
        yield from (name, origin)
    yield from paragraph(note.text, width)
    in_a_file = bool(re.search(r":\d+$|^[0-9a-f]{7}$", note.where))
    label = "" if in_a_file or note.where in ("", "ticket", "agenda") else f"{note.where}: "
    yield from quoted(label + note.evidence, width)
    if in_a_file:
        yield from quoted(
            note.where if len(note.where) < width - 2 else "…" + note.where[3 - width :],
            width,
            "faded",
        )
    yield BLANK


def _after(board: Board, notes: list[Note], held_back: int, width: int) -> Iterator[Row]:
    keys = board.keys
    if board.cursor in board.thinking:
        yield from ([Span("Asking the model…", "faded")], BLANK)
    elif board.brief and not notes and not held_back:
        yield from (*paragraph("Nobody has anything to add.", width, "faded"), BLANK)
    if held_back:
        yield from wrap(
            [
                Span(f"{held_back} more held back. ", "muted"),
                Span(keys["cap_up"], "key", "cap_up"),
                Span(" raises the cap.", "muted"),
            ],
            width,
        )
        yield BLANK
    if greeting := welcome(board):
        yield [Span(greeting[0], "bold green")]
        yield from (*paragraph(greeting[1], width, "muted"), BLANK)
    heard = {
        persona.id
        for persona in board.speaker_context.personas
        if board.speaker_context.may_speak(persona)
    }
    if board.at_top and (shared := [note for note in board.walk_notes if note.persona in heard]):
        yield [Span("ACROSS THE AGENDA", "bold muted")]
        for note in shared:
            yield from _note(board, note, width)


def _muted_bar(board: Board, width: int) -> list[Row]:
    speaker_context, role = board.speaker_context, board.session.roster.role
    everyone = speaker_context.snoozed >= {persona.id for persona in speaker_context.personas}
    groups = {
        "muted": [
            Span(role(name), "faded", f"unmute {name}") for name in speaker_context.filter.muted
        ],
        "on demand": [
            Span(role(name), "faded", f"unmute {name}") for name in speaker_context.filter.on_demand
        ],
        "hidden": [
            Span(name, "faded", f"unhide {name}")
            for name in speaker_context.filter.hidden_categories
        ],
        "snoozed": [Span("everyone", "faded", "wake")]
        if everyone
        else [
            Span(role(name), "faded", f"wake {name}") for name in sorted(speaker_context.snoozed)
        ],
    }
    keys = {"muted": "mute", "on demand": "mute", "hidden": "filter", "snoozed": "snooze"}
    rows = [
        row
        for label, names in groups.items()
        if names
        for row in wrap(
            [Span(f"{label}: ", "muted"), *joined(names, ", ")],
            width,
            [Span(f"{board.keys[keys[label]]} ", "key", keys[label])],
        )
    ]
    return [[Span("─" * width, "frame")], *rows[:6]] if rows else []


def sidebar(board: Board, width: int) -> View:
    brief, width = board.brief, inner(width)
    notes, held_back = (board.notes(brief), board.panel(brief).held_back) if brief else ([], 0)
    tally = (f" {len(notes)}" if notes else "") + (f" (+{held_back})" if held_back else "")
    title = [Span("Perspectives", "title"), Span(tally, "muted")]
    rating = hints((board.keys["useful"], "useful"), (board.keys["noise"], "noise"))
    lit = board.pane == "sidebar"
    frame = Frame(
        title,
        rating if notes and lit else [Span(f"cap {board.speaker_context.filter.cap}", "faded")],
        lit,
    )
    rows: list[Row] = []
    picked = range(0)
    for number, note in enumerate(notes):
        start = len(rows)
        rows += _note(board, note, width, number)
        picked = range(start, len(rows) - 1) if number == board.note_at and number else picked
    return View(
        [*rows, *_after(board, notes, held_back, width)], frame, _muted_bar(board, width), picked
    )
