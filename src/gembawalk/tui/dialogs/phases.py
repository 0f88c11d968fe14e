"""The phase detail: where the project is, and what moving to each other phase would meet."""

from collections.abc import Awaitable, Callable, Iterator

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.gates import scope
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.work.phases import PHASES, PURPOSE, Phase, entered
from gembawalk.tui.dialogs import outcome as shown
from gembawalk.tui.dialogs.picker import Option, Picker
from gembawalk.tui.dialogs.purviews import MARKS
from gembawalk.tui.rows import BLANK, Row, Span, paragraph, spread
from gembawalk.tui.state.board import Board

_DETAIL_ROWS = 14


class Phases(Picker[Phase]):
    KEYS = (("↑↓", "choose"), ("Enter", "move there"), ("Esc", "close"))

    def __init__(self, board: Board, preview: Callable[[Phase], Awaitable[Outcome]]) -> None:
        super().__init__("Phase", [Option(phase, phase.upper()) for phase in Phase])
        self._board, self._preview, self._from = board, preview, board.phase
        self._outcomes: dict[Phase, Outcome | str] = {}
        self.at = PHASES.index(board.phase)

    def on_mount(self) -> None:
        self.start(self._look_ahead, "preview")

    async def _look_ahead(self) -> None:
        while waiting := [p for p in (*PHASES[self.at :], *PHASES) if p not in self._outcomes]:
            try:
                self._outcomes[waiting[0]] = await self._preview(waiting[0])
            except GembaError as error:
                self._outcomes[waiting[0]] = str(error)
            self.redraw()

    def rows(self, width: int) -> Iterator[Row]:
        now = self._board.phase
        if now is not self._from:  # another process has moved it
            self._from, self._outcomes = now, {}
            self.on_mount()
        self.options = [
            Option(phase, f"{phase.upper():<18} {PURPOSE[phase]}", [self._state(phase)])
            for phase in Phase
        ]
        return super().rows(width)

    def _state(self, phase: Phase) -> Span:
        outcome = self._outcomes.get(phase)
        if phase is self._from:
            return Span(" NOW ", phase)
        held = isinstance(outcome, Outcome) and outcome.violations
        return Span("held ", "hold") if held else Span("")

    def detail(self, value: Phase, width: int) -> list[Row]:
        """A steady height keeps the list in place."""
        rows = list(self._now(width) if value is self._from else self._ahead(value, width))
        return rows + [BLANK] * (_DETAIL_ROWS - len(rows))

    def _now(self, width: int) -> Iterator[Row]:
        yield [Span("Active now", "bold muted")]
        for each in filter(self._board.awake, self._board.overview.purviews):
            authority = each.purview.blocking_authority
            about = [Span(f"{each.purview.domain}, {authority}", "muted")]
            yield spread([MARKS[authority], Span(f" {each.persona.role}")], about, width)

    def _ahead(self, target: Phase, width: int) -> Iterator[Row]:
        outcome, roster = self._outcomes.get(target, "Looking…"), self._board.session.roster
        if isinstance(outcome, str):
            yield from paragraph(outcome, width, "muted")
            return
        yield from shown.shift_rows(outcome, roster, width)
        if not entered(self._from, target):
            yield [Span("Moving back is never held.", "muted")]
            return
        for persona in shown.speakers(outcome):
            stance = shown.stance(outcome, persona)
            yield spread([Span(f"  {roster.role(persona)}")], [stance], width)
            for objection in shown.objections_of(outcome, persona):
                yield from shown.reason_rows(objection, width)
        if left_out := [titles for titles, _ in scope.lines(outcome.checks, "not_checked")]:
            yield from paragraph(", ".join(left_out), width, "", [Span("Not checked: ", "yellow")])
