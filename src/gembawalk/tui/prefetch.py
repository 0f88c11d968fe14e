"""Once the operator rests on an item, keep their place and ask the models about it."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from typing import Any

from gembawalk.core.models import consent
from gembawalk.core.notes import model_notes, perspectives
from gembawalk.core.walk import briefs, drafts, walks
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.finished.queue import LISTED_GROUPS
from gembawalk.domain.walk.brief import Brief
from gembawalk.tui.loader.briefs import BriefLoader
from gembawalk.tui.state.board import Board

DWELL_SECONDS = 0.6
"""Longer than a keyboard's delay before it repeats, so that holding a key calls nobody."""
PAUSE_SECONDS = 0.07
"""Longer than the time between the repeats of a held key, so that reading ahead slows none."""

Spawn = Callable[[Coroutine[Any, Any, None]], object]


class Prefetcher:
    def __init__(
        self, board: Board, loader: BriefLoader, redraw: Callable[[], None], spawn: Spawn
    ) -> None:
        self._board, self._loader = board, loader
        self._near: list[str] = []
        self._near_timer: asyncio.TimerHandle | None = None
        self._session, self._agenda = board.session, board.agenda
        self._notes, self._view, self._redraw, self._spawn = board.notes, board.view, redraw, spawn
        self._timer: asyncio.TimerHandle | None = None
        self._watched: object = None
        self._kept_place: object = None
        self._began = time.monotonic()
        self.on_rest: Callable[[], None] = lambda: None

    def notice(self) -> None:
        """Start the wait again if anything that bears on the item in view has changed."""
        agenda, notes = self._agenda, self._notes
        self._read_ahead()
        place = (agenda.cursor, agenda.ids, agenda.reading, self._view.draft)
        watched = (place, id(agenda.brief), id(notes.context), len(notes.asked))
        if watched != self._watched:
            self._watched = watched
            if self._timer:
                self._timer.cancel()
            self._timer = asyncio.get_running_loop().call_later(DWELL_SECONDS, self.rest)

    def _read_ahead(self) -> None:
        """Once the cursor pauses, read the briefs around it, and stop if it moves on."""
        near = self._board.near_cursor()
        if self._near_timer and near == self._near:
            return
        if self._near_timer:
            self._near_timer.cancel()
        self._near, self._near_timer = near, None

        async def read() -> None:
            await self._loader.load_near(lambda: self._near is near)
            if self._near is near:
                self._near_timer = None

        if self._loader.lacking_near():
            loop = asyncio.get_running_loop()
            self._near_timer = loop.call_later(PAUSE_SECONDS, lambda: self._spawn(read()))

    def loaded(self) -> None:
        """Time spent on the first item while the sources were read counts as rest."""
        if not self._view.touched and time.monotonic() - self._began >= DWELL_SECONDS:
            self.rest()

    def stop(self) -> None:
        for timer in filter(None, (self._timer, self._near_timer)):
            timer.cancel()

    def rest(self) -> None:
        agenda = self._agenda
        self._spawn(self.keep_place())
        if agenda.reading:
            return
        self.on_rest()
        self._spawn(self._prepare(agenda.brief))
        if self._notes.context.with_model:
            self._spawn(self._prepare(agenda.briefs.get(agenda.next_undecided() or "")))

    async def keep_place(self) -> None:
        session, place = self._session, (self._agenda.ids, self._agenda.place)
        await drafts.keep(session, self._view.draft)
        changed = self._agenda.walk.id and place != self._kept_place
        if changed and not session.caller.read_only and await walks.current(session):
            await walks.arrange(session, *place)
            self._kept_place = place

    async def _prepare(self, brief: Brief | None) -> None:
        """Ask the models about an item and, if it is in view, record that it has been seen."""
        agenda, notes = self._agenda, self._notes
        if brief is None or (item := brief.case.item.id) in notes.awaiting_model:
            return
        if item in LISTED_GROUPS:
            return
        if notes.context.with_model and agenda.choice(item) is None and self._needs_model(brief):
            with notes.asking_model(item):
                self._redraw()
                failures = await asyncio.gather(self._get_notes(brief), self._get_framing(brief))
            if item == agenda.cursor and (failure := next(filter(None, failures), None)):
                self._view.tell(f"Rule notes only: {failure}.", "yellow")
            notes.set_cost(await consent.cost(self._session))
            self._redraw()
        if item == agenda.cursor:
            await briefs.mark_seen(self._session, brief)
            await perspectives.offer(self._session, notes.about(brief))

    def _needs_framing(self, item: str) -> bool:
        notes, session = self._notes, self._session
        return item not in notes.framings and notes.context.may_speak(
            model_notes.project_manager(session)
        )

    def _needs_model(self, brief: Brief) -> bool:
        notes, item = self._notes, brief.case.item.id
        unanswered = notes.panel(brief).without(notes.model_notes(item)).speakers
        return bool(unanswered) or self._needs_framing(item)

    async def _get_notes(self, brief: Brief) -> str:
        """Ask until all have answered, since a higher cap may let more in. Return any failure."""
        notes, said = self._notes, self._notes.model_notes(brief.case.item.id)
        while notes.context.with_model and (panel := notes.panel(brief).without(said)).speakers:
            answers, failure = await perspectives.ask_panel(self._session, brief, panel)
            said |= answers
            self._redraw()
            if failure:
                return failure
        return ""

    async def _get_framing(self, brief: Brief) -> str:
        if not self._needs_framing(item := brief.case.item.id):
            return ""
        try:
            framing = await model_notes.framing(self._session, brief)
        except GembaError as error:
            return str(error)
        if self._agenda.briefs[item].framing == brief.framing:
            self._notes.set_framing(item, framing)
        return ""
