"""The perspective sidebar, with the muted bar at its foot."""

from collections.abc import Iterator

from gembawalk.domain.notes.note import Note
from gembawalk.domain.personas.persona import Persona
from gembawalk.tui.keymap import Command
from gembawalk.tui.pane import Frame, View, inner
from gembawalk.tui.rows import BLANK, Row, Span, hints, paragraph, quoted, spread, width_of, wrap
from gembawalk.tui.state.board import Board
from gembawalk.tui.walk import clicks
from gembawalk.tui.walk.panes.bars import greeter, muted_bar


def speaker_span(persona: Persona | None, otherwise: str) -> Span:
    return Span(persona.role, f"bold {persona.color}") if persona else Span(otherwise, "bold")


def _note(board: Board, note: Note, width: int, number: int | None = None) -> Iterator[Row]:
    name = [speaker_span(board.session.roster.find(note.persona), note.persona)]
    if number is not None:
        view = board.view
        picked = number == view.note_at and (view.pane == "sidebar" or not view.narrow)
        name = [name[0]._replace(click=clicks.PICK_NOTE(number))]
        name.append(Span(" ◂" if picked else "", "faded"))
    origin = [Span(note.provenance, "faded")]
    if width_of(name) + width_of(origin) < width:
        yield spread(name, origin, width)
    else:
        yield from (name, origin)
    yield from paragraph(note.text, width)
    where = note.where
    label = "" if note.points_at_code or where in ("", "ticket", "agenda") else f"{where}: "
    yield from quoted(label + note.evidence, width)
    if note.points_at_code:
        end_of_it = where if len(where) < width - 2 else "…" + where[3 - width :]
        yield from quoted(end_of_it, width, "faded")
    yield BLANK


def _across_agenda(board: Board) -> list[Note]:
    if not board.agenda.at_first_proposal:
        return []
    context = board.notes.context
    speaking = {persona.id for persona in context.personas if context.may_speak(persona)}
    notes = (note for note in board.notes.across_agenda if note.persona in speaking)
    return [note for note in notes if not context.filter.silences(note.signal)]


def is_wanted(board: Board) -> bool:
    """An empty sidebar gives its room to the item. Until an item is read, it stays as it was."""
    brief, notes = board.agenda.brief, board.notes
    if board.view.pane == "sidebar":
        return True
    if board.list_in_view:
        return False
    if greeter(board) or _across_agenda(board):
        return True
    if brief is None:
        return board.view.has_sidebar and board.agenda.entry is not None
    return bool(notes.about(brief) or notes.panel(brief).held_back)


def _below_notes(board: Board, notes: list[Note], held_back: int, width: int) -> Iterator[Row]:
    agenda = board.agenda
    if agenda.cursor in board.notes.awaiting_model:
        yield from ([Span("Asking the model…", "faded")], BLANK)
    elif agenda.entry and not agenda.brief:
        yield from ([Span("Reading it…", "faded")], BLANK)
    elif agenda.brief and not notes and not held_back:
        yield from (*paragraph("Nobody has anything to add.", width, "faded"), BLANK)
    if held_back:
        key = Span(board.keys[Command.CAP_UP], "key", Command.CAP_UP)
        more = Span(f"{held_back} more held back. ", "muted")
        yield from (*wrap([more, key, Span(" raises the cap.", "muted")], width), BLANK)
    if persona := greeter(board):
        yield [Span(persona.role, "bold green")]
        yield from (*paragraph(persona.perspective.welcome, width, "muted"), BLANK)
    if shared := _across_agenda(board):
        yield [Span("ACROSS THE AGENDA", "bold muted")]
        for note in shared:
            yield from _note(board, note, width)


def draw(board: Board, width: int) -> View:
    width, lit = inner(width), board.view.pane == "sidebar"
    brief = None if board.list_in_view else board.agenda.brief
    notes, held_back = board.notes.about(brief), board.notes.panel(brief).held_back if brief else 0
    tally = (f" {len(notes)}" if notes else "") + (f" (+{held_back})" if held_back else "")
    title = [Span("Perspectives", "title"), Span(tally, "muted")]
    footer = [Span(f"cap {board.notes.context.filter.cap}", "faded")]
    if notes and lit:
        rate = (board.keys[Command.USEFUL], "useful"), (board.keys[Command.NOISE], "noise")
        footer = hints(*rate, (board.keys[Command.MUTE_RULE], "mute"))
        footer = footer if width_of(footer) <= width - 2 else hints(*rate)
    rows: list[Row] = []
    picked = range(0)
    for number, note in enumerate(notes):
        start = len(rows)
        rows += _note(board, note, width, number)
        picked = range(start, len(rows) - 1) if number == board.view.note_at and number else picked
    rows += _below_notes(board, notes, held_back, width)
    return View(rows, Frame(title, footer, lit), muted_bar(board, width), picked)
