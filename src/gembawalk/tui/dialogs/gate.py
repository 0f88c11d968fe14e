"""Take one change through its gate: see the reviewers, approve each, override if need be, confirm."""

from collections.abc import Iterator
from functools import partial

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import capital
from gembawalk.domain.personas.roster import Roster
from gembawalk.domain.walk.outcome import Answer, Attempt, Outcome
from gembawalk.tui.dialogs import outcome as shown
from gembawalk.tui.dialogs.dialog import PRESS, Dialog
from gembawalk.tui.dialogs.picker import choice_row
from gembawalk.tui.rows import BLANK, Row, Span, paragraph, wrap


class Gate(Dialog[Outcome]):
    """It ends with a change that is done, or with a held one whose secrets are to be settled."""

    WIDTH = 84

    def __init__(self, attempt: Attempt, roster: Roster) -> None:
        super().__init__("Gate")
        self._attempt, self._roster = attempt, roster
        self._outcome: Outcome | None = None
        self._approved: list[str] = []
        self._justification: str | None = None
        self._busy, self._committing, self._refusal = "", False, ""
        self.field.placeholder = "Why is it right to go ahead? This goes in the audit log."

    def on_mount(self) -> None:
        self._ask(Answer(), "Checking…")

    def _ask(self, answer: Answer, doing: str) -> None:
        self._busy, self._committing, self._refusal = doing, answer.nonce is not None, ""
        self.start(partial(self._submit, answer), "submit")

    async def _submit(self, answer: Answer) -> None:
        try:
            outcome = await self._attempt(answer)
        except GembaError as error:
            # After a failed consensus the gate is as it was. After a stale nonce it is not.
            self._refusal = capital(str(error))
            self._outcome = self._outcome if answer.consensus else None
        else:
            if outcome.outcome == "done":
                self.app.call_later(self.finish, outcome)
                self._committing = True
                return
            self._outcome = outcome
        self._busy, self._committing, self._approved, self._justification = "", False, [], None
        self.redraw()

    @property
    def _held(self) -> bool:
        return bool(self._outcome and self._outcome.outcome == "held" and not self._justification)

    @property
    def _next(self) -> str | None:
        """The purview that is up for approval."""
        waiting = () if not self._outcome or self._held else self._outcome.approvals
        return next((name for name in waiting if name not in self._approved), None)

    def rows(self, width: int) -> list[Row]:
        rows: list[Row] = [*paragraph(self._refusal, width, "red")] if self._refusal else []
        self.selected = range(0)
        if outcome := self._outcome:
            rows += [row for line in outcome.summary for row in paragraph(line, width, "title")]
            rows += [*shown.shift_rows(outcome, self._roster, width), BLANK]
            for persona in shown.speakers(outcome):
                if persona == self._next:
                    self.selected = range(len(rows), len(rows) + 1)
                rows += self._reviewer(outcome, persona, width)
            rows += self._ways_out(outcome, width)
            if self._approved and not self._next:
                self.selected = range(len(rows) - 1, len(rows))
        return [[Span(self._busy, "yellow")], *rows] if self._busy else rows

    def _reviewer(self, outcome: Outcome, persona: str, width: int) -> Iterator[Row]:
        box = Span("")
        if persona in outcome.approvals and not self._held:
            box = Span(" [✓]", "green") if persona in self._approved else Span(" [ ]", "muted")
        label = [box, Span(f" {self._roster.role(persona)}", "bold")]
        here = persona == self._next
        click = PRESS("enter") if here else None
        yield choice_row(label, [shown.stance(outcome, persona)], width, here=here, click=click)
        yield from shown.objection_rows(outcome, persona, width, whole=not self._justification)

    def _ways_out(self, outcome: Outcome, width: int) -> Iterator[Row]:
        yield from [BLANK] if outcome.opinions or self._justification else ()
        for opinion in outcome.opinions:
            who = Span(self._roster.role(opinion.persona), "bold")
            agrees, differs = Span(" agrees: ", "green"), Span(" does not agree: ", "red")
            says = agrees if opinion.acceptable else differs
            yield from wrap([who, says, Span(opinion.reason)], width)
        if self._justification:
            prefix = [Span(" OVERRIDE ", "blocking"), Span(" ")]
            yield from paragraph(self._justification, width, prefix=prefix)

    def keys(self) -> list[tuple[str, str]]:
        if self._busy:
            return [] if self._committing else [("Esc", "cancel")]
        if self.typing:
            return [("Enter", "override"), ("Esc", "back")]
        if self._outcome is None:
            return [("r", "look again"), ("Esc", "close")]
        if self._held:
            ways_out = [("r", "check again"), ("o", "override"), ("c", "consensus")]
            ways_out += [("s", "secrets")] if self._outcome.secrets else []
            return [*ways_out, ("Esc", "leave it held")]
        if self._next:
            return [("Enter", f"approve {self._roster.role(self._next)}"), ("Esc", "cancel")]
        return [("Enter", "confirm"), ("Esc", "cancel")]

    async def press(self, key: str) -> bool:
        if self._busy:
            return self._committing or key not in ("escape", "ctrl+c") or await super().press(key)
        if self.typing:
            return self._justify(key)
        if key == "r":
            self._ask(Answer(), "Checking…")
        elif key == "o" and self._held:
            self.typing = True
        elif key == "s" and self._held and self._outcome and self._outcome.secrets:
            await self.finish(self._outcome)
        elif key == "c" and self._held:
            self._ask(Answer(consensus=True), "Asking two other managers…")
        elif key in ("enter", "y", "space"):
            if self._next:
                self._approved.append(self._next)
            elif self._outcome and not self._held and key != "space":
                answer = Answer(self._outcome.nonce, tuple(self._approved), self._justification)
                self._ask(answer, "Saving…")
        else:
            return await super().press(key)
        return True

    def _justify(self, key: str) -> bool:
        if key == "enter" and not self.field.value.strip():
            self._refusal = "An override needs a justification."
        elif key in ("enter", "escape", "ctrl+c"):
            self._justification = self.field.value.strip() if key == "enter" else None
            self.typing, self._refusal = False, ""
        else:
            return False
        return True
