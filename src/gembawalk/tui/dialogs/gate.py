"""Take one change through its gate: see the reviewers, approve each, override if need be, confirm."""

from collections.abc import Iterator
from functools import partial

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import capital
from gembawalk.domain.personas.roster import Roster
from gembawalk.domain.walk.outcome import Answer, Attempt, Outcome
from gembawalk.tui.dialogs import outcome as shown
from gembawalk.tui.dialogs.dialog import Dialog
from gembawalk.tui.dialogs.gate_page import GO_TO, GatePage
from gembawalk.tui.handlers import Click
from gembawalk.tui.keymap import Command
from gembawalk.tui.rows import BLANK, Row, Span, paragraph, wrap

_STEPS = {"down": 1, "j": 1, "tab": 1, "up": -1, "k": -1, "shift+tab": -1}


class Gate(Dialog[Outcome | str]):
    """It ends with a change that is done, a held one with secrets to settle, or an item to go to."""

    WIDTH = 84

    def __init__(self, attempt: Attempt, roster: Roster) -> None:
        super().__init__("Gate")
        self._attempt, self._roster = attempt, roster
        self._outcome: Outcome | None = None
        self._approved: list[str] = []
        self._justification: str | None = None
        self._busy, self._committing, self._refusal = "", False, ""
        self._items: list[str] = []
        self._cursor: int | None = None
        self._follows = False
        """The view follows the cursor after a key that moves it, and otherwise stays where it is."""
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
            self._outcome, self._follows = outcome, False
            self._cursor = 0 if any(each.other_items for each in outcome.violations) else None
        self._busy, self._committing, self._approved, self._justification = "", False, [], None
        self._approved += shown.idle(self._outcome) if self._outcome else ()
        self.redraw()

    @property
    def _held(self) -> bool:
        return bool(self._outcome and self._outcome.outcome == "held" and not self._justification)

    @property
    def _next(self) -> str | None:
        """The purview that is up for approval. Those that object come last."""
        if not (outcome := self._outcome) or self._held:
            return None
        objectors = (name for name in shown.speakers(outcome) if name in outcome.approvals)
        waiting = (*outcome.unopposed, *objectors)
        return next((name for name in waiting if name not in self._approved), None)

    @property
    def _unopposed(self) -> list[str]:
        """The reviewers with no objection that are still to be approved."""
        waiting = self._outcome.unopposed if self._outcome and self._next else ()
        return [name for name in waiting if name not in self._approved]

    @property
    def _item(self) -> str | None:
        """While the gate holds, the cursor is on the items that it names."""
        at = self._cursor
        return self._items[at] if self._held and at is not None and at < len(self._items) else None

    def rows(self, width: int) -> list[Row]:
        rows: list[Row] = [[Span(self._busy, "yellow")]] if self._busy else []
        rows += paragraph(self._refusal, width, "red") if self._refusal else []
        focus = 0 if rows else None
        if outcome := self._outcome:
            page = GatePage(
                outcome,
                self._roster,
                width,
                approved=None if self._held else self._approved,
                up_next=self._next,
                cursor=self._cursor if self._held else None,
            )
            rows += self._ways_out(outcome, width)
            if self._follows and focus is None and page.in_focus is not None:
                focus = len(rows) + page.in_focus
            rows, self._items = rows + page.rows, page.items
        self.selected = range(0) if focus is None else range(focus, focus + 1)
        return rows

    def _ways_out(self, outcome: Outcome, width: int) -> Iterator[Row]:
        for opinion in outcome.opinions:
            who = Span(self._roster.role(opinion.persona), "bold")
            agrees, differs = Span(" agrees: ", "green"), Span(" does not agree: ", "red")
            says = agrees if opinion.acceptable else differs
            yield from wrap([who, says, Span(opinion.reason)], width)
        if self._justification:
            prefix = [Span(" OVERRIDE ", "blocking"), Span(" ")]
            yield from paragraph(self._justification, width, prefix=prefix)
        yield from [BLANK] if outcome.opinions or self._justification else ()

    def keys(self) -> list[tuple[str, str]]:
        if self._busy:
            return [] if self._committing else [("Esc", "cancel")]
        if self.typing:
            return [("Enter", "override"), ("Esc", "back")]
        if self._outcome is None:
            return [("r", "look again"), ("Esc", "close")]
        if self._held:
            ways_out = [("Enter", "open")] if self._item else []
            ways_out += [("r", "again" if self._item else "check again")]
            ways_out += [("o", "override"), ("c", "consensus")]
            ways_out += [("s", "secrets")] if self._outcome.secrets else []
            crowded = len(ways_out) > 4 and self.app.size.width < self.WIDTH
            return [*ways_out, ("Esc", "close" if crowded else "leave it held")]
        if self._next:
            keys = [("Enter", f"approve {self._roster.role(self._next)}")]
            if len(rest := self._unopposed) > 1:
                keys.append(("a", f"all {len(rest)} not objecting"))
            return [*keys, ("Esc", "cancel")]
        return [("Enter", "confirm"), ("Esc", "cancel")]

    async def press(self, key: str) -> bool:
        if self._busy:
            return self._committing or key not in ("escape", "ctrl+c") or await super().press(key)
        if self.typing:
            return self._justify(key)
        self._follows = False
        if key in _STEPS and self._held and self._step(_STEPS[key]):
            self._follows = True
        elif key == "enter" and self._item:
            await self.finish(self._item)
        elif key == "a" and self._unopposed:
            self._approved += self._unopposed
            self._follows = True
        elif key == "r":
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
                self._follows = True
            elif self._outcome and not self._held and key != "space":
                answer = Answer(self._outcome.nonce, tuple(self._approved), self._justification)
                self._ask(answer, "Saving…")
        else:
            return await super().press(key)
        return True

    def _step(self, by: int) -> bool:
        """Move the cursor to another item. Past either end, the key scrolls instead."""
        if (
            moves := 0
            <= (to := by + (-1 if self._cursor is None else self._cursor))
            < len(self._items)
        ):
            self._cursor = to
        return moves

    async def run_command(self, command: Command | Click) -> None:
        if isinstance(command, Click) and command.command is GO_TO and not self._committing:
            await self.finish(command.argument)
        await super().run_command(command)

    def _justify(self, key: str) -> bool:
        if key == "enter" and not self.field.value.strip():
            self._refusal = "An override needs a justification."
        elif key in ("enter", "escape", "ctrl+c"):
            self._justification = self.field.value.strip() if key == "enter" else None
            self.typing, self._refusal = False, ""
            self.body.move(-self.body.top)
        else:
            return False
        return True
