"""What every group of keys has to hand."""

import asyncio
from collections.abc import Callable, Coroutine
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from gembawalk.core.walk.drafts import Draft
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.outcome import Attempt, Outcome
from gembawalk.domain.work.actions import Action

if TYPE_CHECKING:
    from gembawalk.tui.dialogs.dialog import Dialog
    from gembawalk.tui.walk.screen import WalkScreen

_PATIENCE_SECONDS = 0.5
T = TypeVar("T")


class Keys:
    """A method named `do_ratify` answers the command `ratify`. Dialogs are imported when needed."""

    def __init__(self, screen: "WalkScreen") -> None:
        self.screen, self.board, self.session = screen, screen.board, screen.session

    async def open(self, dialog: "Dialog[T]", then: Callable[[T], object] = lambda _: None) -> None:
        dialog.then = lambda result: self.screen.attempt(partial(then, result))
        board, command = self.board, self.screen.command
        if (draft := board.draft) and (draft.item, draft.dialog) == (board.cursor, dialog.heading):
            dialog.resume(draft.text, draft.actions)

        def drafted(text: str, actions: tuple[Action, ...]) -> None:
            if text or actions:
                board.draft = Draft(command, board.cursor, dialog.heading, text, actions)
            elif board.draft and board.draft.dialog == dialog.heading:
                board.draft = None
            self.screen.prefetcher.notice()

        dialog.drafted = drafted
        await self.screen.app.push_screen(dialog)

    def save_in_background(self, write: Coroutine[Any, Any, None]) -> None:
        """Do `write` behind the screen. Quitting waits for it."""
        self.board.saves.add(task := self.screen.spawn(write))
        task.add_done_callback(self.board.saves.discard)

    async def through_gate(self, attempt: Attempt, item: str = "") -> None:
        """Let the operator see `attempt` through whatever it needs: approvals, an override, a yes."""
        from gembawalk.tui.dialogs.gate import Gate

        def done(outcome: Outcome) -> None:
            self.board.held.pop(item, None)
            self.board.tell(f"Done: {'; '.join(outcome.summary)}.", "green")
            self.save_in_background(self.screen.loader.reload())

        await self.open(Gate(attempt, self.session.roster), done)

    async def current(self) -> Brief:
        """Briefs are read ahead. A key in the first moments waits briefly, and never for a tracker."""
        board = self.board
        if board.brief is None and board.cursor in board.works:
            reading = self.screen.spawn(self.screen.loader.brief(board.cursor))
            await asyncio.wait([reading], timeout=_PATIENCE_SECONDS)
            if board.brief is None:
                raise GembaError("this item is still being read; try again in a moment")
        if board.brief is None:
            raise GembaError("there is no item here")
        return board.brief
