"""Read the items' briefs ahead of the keys. Finished work has no cap, so it is read near the cursor."""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Collection

from gembawalk.core.backlog import work
from gembawalk.core.notes import perspectives
from gembawalk.core.routing import lead_persona
from gembawalk.core.walk import briefs
from gembawalk.domain.finished.queue import LISTED_GROUPS
from gembawalk.domain.notes.choosing import common_signals
from gembawalk.domain.walk.agenda import Section
from gembawalk.domain.walk.brief import Brief
from gembawalk.tui.state.board import Board

_TICKETS_AHEAD = range(-20, 40)
_MAX_LINES_AHEAD = 5000
"""A larger change is read only once the cursor is on it, since reading it slows the keys."""


def _shown_to_models(brief: Brief) -> object:
    return brief.version, brief.case.evidence, brief.case.scan.secrets, brief.framing


class BriefLoader:
    def __init__(self, board: Board, redraw: Callable[[], None]) -> None:
        self._board, self._session, self._agenda = board, board.session, board.agenda
        self._redraw = redraw
        self._reading: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._stale: set[str] = set()
        self.paused = False
        """No item's commits are known yet, so nothing is proposed for any."""

    def lacks(self, item: str) -> bool:
        agenda = self._agenda
        unread = item not in agenda.briefs or item in self._stale
        return unread and item != "" and item not in agenda.missing

    def lacking_near(self) -> list[str]:
        def worth_reading(item: str) -> bool:
            known = self._board.finished.known.get(item)
            small = not known or known.added + known.removed <= _MAX_LINES_AHEAD
            return self.lacks(item) and (small or item == self._agenda.cursor)

        return [] if self.paused else list(filter(worth_reading, self._board.near_cursor()))

    async def load(self, item: str) -> None:
        async with self._reading[item]:
            if self.lacks(item) and not self.paused:
                await self._read(item)

    async def load_works(self, items: Collection[str]) -> None:
        if unknown := set(items) - self._agenda.works.keys():
            self._agenda.add_works(unknown, await work.get(self._session, unknown))
            self._redraw()

    async def _read(self, item: str) -> None:
        session, agenda = self._session, self._agenda
        await self.load_works([item])
        self._stale.discard(item)
        if (found := agenda.works.get(item)) is None:
            return
        new, old = await briefs.brief(session, found, infer=False), agenda.briefs.get(item)
        if old and _shown_to_models(old) != _shown_to_models(new):
            self._board.notes.forget(item)
        if others := {action.item for action in new.framing.actions} - {item}:
            agenda.add_related(await work.get(session, others))
        agenda.set_brief(item, new, session.now())

    async def prepare(self, item: str) -> None:
        """Work out the item's notes and its lead persona now, so that no key has to."""
        agenda = self._agenda
        if (brief := agenda.briefs.get(item)) and item not in LISTED_GROUPS:
            self._board.notes.panel(brief)
            agenda.set_lead(item, await lead_persona.lead_for(self._session, brief.case))
        if item == agenda.cursor:
            self._redraw()

    async def load_near(self, resting: Callable[[], bool]) -> None:
        """Read what the next few keys may reach, the nearest first, for as long as `resting` holds."""
        await self.load_works(self._board.near_cursor(_TICKETS_AHEAD))
        while resting() and (lacking := self.lacking_near()):
            await self.load(lacking[0])
            await self.prepare(lacking[0])

    async def scan(self) -> None:
        """Scan for secrets the commits of briefs that were read without waiting, and read them again."""
        cases = {i: b.case for i, b in self._agenda.briefs.items() if i in self._agenda.works}
        if pending := {i: c for i, c in cases.items() if c.scan.pending and i not in self._stale}:
            await work.scan(self._session, [*pending.values()])
            await self.reload(pending)

    async def reload(self, changed: Collection[str]) -> None:
        """The item under the cursor comes first, wherever the cursor goes meanwhile."""
        agenda, notes = self._agenda, self._board.notes
        self._stale |= set(changed)
        capped = [e.id for e in agenda.listed if e.kind.section is not Section.FINISHED]
        waiting, loaded = dict.fromkeys(filter(self.lacks, capped)), []
        self._redraw()  # which has the finished work near the cursor read too
        while waiting:
            item = agenda.cursor if agenda.cursor in waiting else next(iter(waiting))
            del waiting[item]
            await self.load(item)
            loaded.append(item)
            if item == agenda.cursor:
                self._redraw()
        findings = {item: agenda.briefs[item].findings for item in capped if item in agenda.briefs}
        notes.say_once(common_signals(findings.values()))
        across = await perspectives.for_the_walk(self._session, notes.context, findings)
        notes.set_across_agenda(across)
        self._redraw()
        for item in sorted(loaded, key=lambda item: item != agenda.cursor):
            await self.prepare(item)
        for item in findings:
            notes.panel(agenda.briefs[item])  # a change in who may speak drops every panel
            await asyncio.sleep(0)
