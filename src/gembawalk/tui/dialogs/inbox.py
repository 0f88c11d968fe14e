"""The escalations inbox."""

from collections.abc import Iterator

from gembawalk.domain.dates import ago
from gembawalk.domain.escalations import Escalation, EscalationKind
from gembawalk.tui.board import Board
from gembawalk.tui.dialogs.picker import Option, Picker
from gembawalk.tui.rows import BLANK, Row, Span, joined, paragraph, wrap

_KINDS = {
    EscalationKind.VIOLATION: (Span("violation", "red"), "ways out"),
    EscalationKind.BYPASS: (Span("bypass", "red"), "acknowledge"),
    EscalationKind.ROSTER: (Span("roster", "yellow"), "look and confirm"),
    EscalationKind.RECORD: (Span("record", "yellow"), "look and confirm"),
    EscalationKind.QUESTION: (Span("question", "yellow"), "answer"),
}


class Inbox(Picker[Escalation]):
    WIDTH = 84
    LIST_ROWS = 8

    def __init__(self, board: Board) -> None:
        """What concerns the item in view comes first."""
        self._board = board
        raised = sorted(
            board.escalations, key=lambda e: (e.entry_id != board.cursor, [*_KINDS].index(e.kind))
        )
        super().__init__("Escalations", [Option(e, e.text, [_KINDS[e.kind][0]]) for e in raised])

    def detail(self, value: Escalation, width: int) -> Iterator[Row]:
        session = self._board.session
        facts = (
            value.id,
            value.item or "",
            session.roster.role(value.by),
            value.urgency,
            ago(value.at, session.now()),
        )
        yield joined(Span(fact, "muted") for fact in facts)
        yield from paragraph(value.text[:2000], width)
        if value.fix:
            yield from (
                BLANK,
                *wrap([Span("To clear it: ", "green"), Span(value.fix, "muted")], width),
            )

    def keys(self) -> list[tuple[str, str]]:
        if not self.options:
            return [("Esc", "close")]
        return [
            ("↑↓", "move"),
            ("Enter", _KINDS[self.options[self.at].value.kind][1]),
            ("Esc", "close"),
        ]
