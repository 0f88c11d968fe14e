"""What every group of keys has to hand."""

from collections.abc import Callable, Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from gembawalk.domain.brief import Brief
from gembawalk.domain.errors import GembaError
from gembawalk.domain.outcome import Attempt, Outcome

if TYPE_CHECKING:
    from gembawalk.tui.dialogs.dialog import Dialog
    from gembawalk.tui.walk.screen import WalkScreen

T = TypeVar("T")


class Keys:
    """A method named `do_ratify` answers the command `ratify`. Dialogs are imported when needed."""

    def __init__(self, screen: "WalkScreen") -> None:
        self.screen, self.board, self.session = screen, screen.board, screen.session

    async def open(self, dialog: "Dialog[T]", then: Callable[[T], object] = lambda _: None) -> None:
        dialog.then = lambda result: self.screen.attempt(partial(then, result))
        await self.screen.app.push_screen(dialog)

    def behind(self, write: Coroutine[Any, Any, None]) -> None:
        """Do `write` behind the screen. Quitting waits for it."""
        self.board.saves.add(task := self.screen.spawn(write))
        task.add_done_callback(self.board.saves.discard)

    async def through_gate(self, attempt: Attempt, item: str = "") -> None:
        """Let the operator see `attempt` through whatever it needs: approvals, an override, a yes."""
        from gembawalk.tui.dialogs.gate import Gate

        def done(outcome: Outcome) -> None:
            self.board.held.pop(item, None)
            self.board.tell(f"Done. {'. '.join(outcome.summary)}.", "green")
            self.behind(self.screen.loader.reload())

        await self.open(Gate(attempt, self.session.roster), done)

    async def current(self) -> Brief:
        """Briefs are read ahead, so this only waits for a key typed during the first moments."""
        if brief := self.board.brief or await self.screen.loader.brief(self.board.cursor):
            return brief
        raise GembaError("there is no item here")
