"""The purview palette: personas against phases, with who can block right now lit up."""

from collections.abc import Iterator

from gembawalk.core.gates.phases import PurviewStatus
from gembawalk.domain.personas.persona import Authority
from gembawalk.domain.work.phases import Phase
from gembawalk.tui.dialogs.dialog import Dialog
from gembawalk.tui.rows import BLANK, Row, Span, paragraph, spread, wrap
from gembawalk.tui.state.board import Board

MARKS = {
    Authority.BLOCKING: Span("■", "red"),
    Authority.STRONG: Span("▲", "yellow"),
    Authority.ADVISORY: Span("○", "cyan"),
}
_POWERS = {
    Authority.BLOCKING: (Span(" CAN BLOCK ", "blocking"), "holds alone"),
    Authority.STRONG: (Span(" if seconded", "yellow"), "holds when a second objects"),
    Authority.ADVISORY: (Span(" advises", "cyan"), "holds nothing"),
}
_SHORT = ("idea", "design", "build", "valid.", "ship", "comm.")
_NAME, _NOW = 20, 13


class Purviews(Dialog[None]):
    WIDTH = 104
    OWN_KEY = "v"

    def __init__(self, board: Board) -> None:
        super().__init__("Purviews")
        self._board = board

    def _row(self, each: PurviewStatus, cell: int) -> Row:
        now, purview = self._board.phase, each.purview
        awake, mark = self._board.awake(each), MARKS[purview.blocking_authority]
        name = Span(each.persona.role, f"bold {each.persona.color}" if awake else "muted")
        row = spread([name], [], _NAME)
        dormant = Span("auth", mark.role) if purview.wakes_on_auth_label else Span("·", "faded")
        for phase in Phase:
            text, role, _ = mark if phase in purview.phases else dormant
            row.append(Span(text.center(cell), f"selected {role}" if phase is now else role))
        asleep = Span(" on auth work" if purview.wakes_on_auth_label else " dormant", "faded")
        return [*row, Span(" "), _POWERS[purview.blocking_authority][0] if awake else asleep]

    def rows(self, width: int) -> Iterator[Row]:
        board, cell = self._board, max(6, min(11, (width - _NAME - _NOW - 1) // len(Phase)))
        heads = []
        for phase, short in zip(Phase, _SHORT, strict=True):
            name, now = phase if len(phase) < cell else short, phase is board.phase
            text = name.upper() if now else name
            heads.append(Span(text.center(cell), phase if now else "muted"))
        yield from (BLANK, [Span(" " * _NAME), *heads, Span("  right now", "muted")])
        purviews = board.overview.purviews
        for each in sorted(purviews, key=lambda each: -each.purview.blocking_authority.strength):
            yield self._row(each, cell)
        yield BLANK
        for authority, mark in MARKS.items():
            meaning = [Span(f" {authority}: ", mark.role), Span(_POWERS[authority][1], "muted")]
            yield from wrap(meaning, width, [mark])
        gated = {each.persona.id for each in purviews}
        others = ", ".join(p.role for p in board.notes.context.personas if p.id not in gated)
        yield from (BLANK, *paragraph(f"No purview: {others}.", width, "faded"))
