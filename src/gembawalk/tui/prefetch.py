"""Once the operator rests on an item, keep their place and ask the models about it."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any

from gembawalk.core.models import consent
from gembawalk.core.notes import model_notes, perspectives
from gembawalk.core.walk import briefs, drafts, walks
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.walk.brief import Brief
from gembawalk.tui.board import Board

DWELL_SECONDS = 0.6
"""Longer than a keyboard's delay before it repeats, so that holding a key calls nobody."""

Spawn = Callable[[Coroutine[Any, Any, None]], object]


class Prefetcher:
    def __init__(self, board: Board, redraw: Callable[[], None], spawn: Spawn) -> None:
        self._board, self._redraw, self._spawn = board, redraw, spawn
        self._timer: asyncio.TimerHandle | None = None
        self._watched: tuple[object, ...] = ()
        self._kept: tuple[object, ...] = ()
        self._began = time.monotonic()

    def notice(self) -> None:
        """Call it whenever the board may have changed."""
        board = self._board
        order = [entry.id for entry in board.entries]
        watched = (
            board.cursor,
            id(board.brief),
            id(board.speaker_context),
            board.reading,
            len(board.asked),
            order,
            board.draft,
        )
        if watched != self._watched:
            self._watched = watched
            self.stop()
            self._timer = asyncio.get_running_loop().call_later(DWELL_SECONDS, self.rest)

    def loaded(self) -> None:
        """Time spent on the first item while the sources were read counts as rest."""
        if not self._board.touched and time.monotonic() - self._began >= DWELL_SECONDS:
            self.rest()

    def stop(self) -> None:
        if self._timer:
            self._timer.cancel()

    def rest(self) -> None:
        board = self._board
        self._spawn(self.keep_place())
        if board.reading:
            return
        self._spawn(self._hear(board.brief))
        if board.speaker_context.with_model:
            self._spawn(self._hear(board.briefs.get(board.next_undecided() or "")))

    async def keep_place(self) -> None:
        board = self._board
        place = ([entry.id for entry in board.entries], board.cursor)
        await drafts.keep(board.session, board.draft)
        changed = board.walk.id and place != self._kept and not board.session.caller.read_only
        if changed and await walks.current(board.session):
            await walks.arrange(board.session, *place)
            self._kept = place

    async def _hear(self, brief: Brief | None) -> None:
        board = self._board
        if brief is None or (item := brief.case.item.id) in board.thinking:
            return
        if board.speaker_context.with_model and board.choice(item) is None and self._unheard(brief):
            board.thinking.add(item)
            self._redraw()
            try:
                failures = await asyncio.gather(self._notes(brief), self._framing(brief))
            finally:
                board.thinking.discard(item)
            if item == board.cursor and (failure := next(filter(None, failures), None)):
                board.tell(f"Rule notes only: {failure}.", "yellow")
            board.cost = await consent.cost(board.session)
            self._redraw()
        if item == board.cursor:
            await briefs.mark_seen(board.session, brief)
            await perspectives.offer(board.session, board.notes(brief))

    def _unheard(self, brief: Brief) -> bool:
        board, item = self._board, brief.case.item.id
        unframed = item not in board.framings and board.speaker_context.may_speak(
            model_notes.manager(board.session)
        )
        return unframed or bool(board.panel(brief).without(board.by_model.get(item, {})).speakers)

    async def _notes(self, brief: Brief) -> str:
        """Goes round again if a speaker was let in, by a higher cap say, while the others answered."""
        board = self._board
        said = board.by_model.setdefault(brief.case.item.id, {})
        while (
            board.speaker_context.with_model
            and (panel := board.panel(brief).without(said)).speakers
        ):
            answers, failure = await perspectives.ask_panel(board.session, brief, panel)
            said |= answers
            self._redraw()
            if failure:
                return failure
        return ""

    async def _framing(self, brief: Brief) -> str:
        board, item = self._board, brief.case.item.id
        if item in board.framings or not board.speaker_context.may_speak(
            model_notes.manager(board.session)
        ):
            return ""
        try:
            framing = await model_notes.framing(board.session, brief)
        except GembaError as error:
            return str(error)
        if board.briefs[item].framing == brief.framing:
            board.framings[item] = framing
        return ""
