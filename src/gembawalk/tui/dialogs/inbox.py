"""The escalations inbox."""

from collections.abc import Callable, Iterator

from gembawalk.domain.base.dates import ago
from gembawalk.domain.walk.escalations import Escalation, EscalationKind
from gembawalk.tui.dialogs.outcome import how_to_clear
from gembawalk.tui.dialogs.picker import Option, Picker
from gembawalk.tui.rows import BLANK, Row, Span, joined, paragraph, paragraphs, wrap
from gembawalk.tui.state.board import Board

_KINDS = {
    EscalationKind.VIOLATION: ("red", "ways out"),
    EscalationKind.BYPASS: ("red", "acknowledge"),
    EscalationKind.ROSTER: ("yellow", "look and confirm"),
    EscalationKind.RECORD: ("yellow", "look and confirm"),
    EscalationKind.QUESTION: ("yellow", "answer"),
}


def _option(raised: Escalation) -> Option[Escalation]:
    item = Span(f"{raised.item} " if raised.item else "", "muted")
    return Option(raised, raised.text, [item, Span(raised.label, _KINDS[raised.kind][0])])


class Inbox(Picker[Escalation]):
    WIDTH = 84
    MAX_LIST_ROWS = 8

    def __init__(self, board: Board, withdraw: Callable[[Escalation], None]) -> None:
        """What concerns the item in view comes first."""
        self._board, self._withdraw = board, withdraw
        here, kinds = board.agenda.cursor, list(_KINDS)
        raised = list(board.overview.escalations)
        raised.sort(key=lambda each: (each.entry_id != here, kinds.index(each.kind)))
        super().__init__("Escalations", [*map(_option, raised)])

    def detail(self, value: Escalation, width: int) -> Iterator[Row]:
        session = self._board.session
        facts = [value.id, value.item or "", session.roster.role(value.by), value.urgency]
        facts += [f"asked {value.count} times"] if value.count > 1 else []
        facts.append(ago(value.at, session.now()))
        yield joined(Span(fact, "muted") for fact in facts)
        yield from paragraphs(value.with_options, width)
        for action in value.actions:
            yield from paragraph(action.describe(), width, "green", [Span("Proposes to ", "muted")])
        if value.fix:
            yield from (BLANK, *wrap(how_to_clear(value.fix), width))

    @property
    def _held(self) -> bool:
        return bool(self.options) and self.options[self.at].value.kind is EscalationKind.VIOLATION

    def keys(self) -> list[tuple[str, str]]:
        keys = [("Enter", _KINDS[self.options[self.at].value.kind][1])] if self.options else []
        keys += [("d", "withdraw the move")] if self._held else []
        return [*keys, ("Esc", "close")]

    async def press(self, key: str) -> bool:
        if key != "d" or not self._held:
            return await super().press(key)
        self._withdraw(self.options[self.at].value)
        self.close()
        return True
