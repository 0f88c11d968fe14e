"""Keep the board in step with the workspace, in the background."""

import asyncio
from collections.abc import Callable, Collection
from math import inf

from msgspec.structs import replace

from gembawalk.core.backlog import audit, inbox, inference, sources, work
from gembawalk.core.gates import phases
from gembawalk.core.models import consent
from gembawalk.core.notes import perspectives
from gembawalk.core.routing import lead_persona
from gembawalk.core.session import Session
from gembawalk.core.setup import preferences
from gembawalk.core.walk import briefs, drafts, walks
from gembawalk.core.writes import outbox
from gembawalk.domain.base.dates import span
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import Event, EventType
from gembawalk.domain.notes.choosing import common_signals
from gembawalk.domain.notes.note import Occasion
from gembawalk.domain.routing.leads import WALK_SESSION
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.work.items import BEADS, BUILTIN, GIT
from gembawalk.tui.event_groups import NOTE_EVENTS, WALK_EVENTS
from gembawalk.tui.state.board import Board, Overview
from gembawalk.tui.state.notes import NotesState
from gembawalk.tui.state.view import ViewState

POLL_SECONDS = 0.4
SYNC_SECONDS = 10.0
REMOTE_SECONDS = 30.0
_CHANGE_NO_BRIEF = WALK_EVENTS | NOTE_EVENTS | {EventType.MODELS_SWITCHED, EventType.MODE_CHANGED}


async def first_board(session: Session) -> Board:
    """Make the board from what is stored. The sources are read once it is on screen."""
    walk, models = await walks.peek(session), await consent.status(session)
    ever_read = bool(await sources.states(session))
    if not ever_read and not walk.id:
        walk = replace(walk, entries=())  # no item is known yet
    notes = NotesState(await perspectives.speaker_context(session), models, session.now)
    notes.set_cost(await consent.cost(session))
    offer = models.credentials and not models.asked and not session.caller.read_only
    view = ViewState(await drafts.recall(session), offering_models=offer)
    board = Board(session, walk, await _overview(session), notes, view)
    if ever_read:
        board.agenda.set_works(await work.get(session, board.agenda.ids))
    return board


async def _overview(session: Session) -> Overview:
    states = [s for s in await sources.states(session) if s.items or s.name != BUILTIN]
    described = (
        f"{s.name} unreadable"
        if s.error
        else f"{s.name} {s.how}, {span(session.now() - s.as_of)} old"
        if s.as_of
        else f"{'built-in' if s.name == BUILTIN else s.name} {s.how}"
        for s in [s for s in states if s.name != GIT] or states
    )
    broken = [f"{problem} (gates hold until it is mended)" for problem in session.roster.broken]
    return Overview(
        mode=await session.mode(),
        purviews=await phases.purviews(session),
        escalations=await inbox.listed(session),
        writes=await outbox.outstanding(session),
        sources=", ".join(described),
        warnings=[*broken, *await sources.trouble(session), *session.config.warnings],
        is_new=await preferences.is_new(session),
    )


def _matters(event: Event) -> bool:
    """A note being shown, or an agent's change of persona, changes nothing on the board."""
    if event.type in (EventType.PERSONA_SWITCHED, EventType.PERSONA_AUTO_CHANGED):
        return event.data.get("seat") == WALK_SESSION
    return event.type not in NOTE_EVENTS or event.data.get("trigger") in (None, Occasion.EPIC)


def _shown_to_models(brief: Brief) -> object:
    return brief.version, brief.case.evidence, brief.framing


class Loader:
    def __init__(self, board: Board, redraw: Callable[[], None]) -> None:
        self._board, self._session, self._agenda = board, board.session, board.agenda
        self._redraw, self._roster, self._last_event = redraw, board.session.roster, 0
        self._stamps: dict[str, str] = {}
        self._reloading = asyncio.Lock()
        self._first_reading = False
        """An item's commits are not known yet, so nothing is proposed for it."""

    async def start(self, then: Callable[[], None]) -> None:
        """Load what is stored, call `then`, and read the sources last."""
        session, agenda, view = self._session, self._agenda, self._board.view
        self._last_event = await audit.last_id(session)
        self._stamps = await self._source_stamps()
        try:
            await self._load_briefs([entry.id for entry in agenda.listed])
            then()
            if not self._stamps:
                self._first_reading = True
                await self._show_backlog()
            await self._sync()
            self._first_reading = False
            provisional = not (agenda.walk.id or agenda.briefs)  # no proposal has been on screen
            walk = await (walks.peek if session.caller.read_only else walks.begin)(session)
            if provisional and not (view.touched or view.draft):
                agenda.go_to(walk.cursor)
            await self.reload()
        finally:
            self._first_reading = False
            agenda.finish_reading()
            self._redraw()

    async def _show_backlog(self) -> None:
        """On a first run the backlog is shown before git's history and the network are read."""
        session, agenda = self._session, self._agenda
        async with session.syncing:
            await sources.refresh(session, only=BEADS)
        walk = await walks.peek(session)
        found = await work.get(session, [entry.id for entry in walk.entries])
        agenda.set_works({item: each for item, each in found.items() if each.item.tracked})
        known = tuple(entry for entry in walk.entries if walk.id or entry.id in agenda.works)
        agenda.set_walk(replace(walk, entries=known))
        self._redraw()

    async def watch(self) -> None:
        """Other processes' changes show within a moment, and the trackers' within seconds."""
        waited = 0.0
        while True:
            await asyncio.sleep(POLL_SECONDS)
            waited += POLL_SECONDS
            try:
                if waited >= SYNC_SECONDS:
                    waited = 0
                    await self.refresh(REMOTE_SECONDS)
                elif await audit.last_id(self._session) != self._last_event:
                    await self.reload(only_if_changed=True)
            except GembaError as error:
                self._board.view.tell(str(error), "red")
                self._redraw()

    async def _sync(self, max_age: float = inf) -> None:
        from gembawalk.core.sync.sync import sync

        await sync(self._session, max_age=max_age)

    async def refresh(self, max_age: float = 0) -> None:
        """A tracker across the network is left alone if it was read within `max_age` seconds."""
        await self._sync(max_age)
        await self.reload(only_if_changed=True)
        await self.infer()

    async def infer(self) -> None:
        """Look for the work that no commit names. Nothing on the screen waits for this."""
        await inference.catch_up(self._session)
        await self.reload(only_if_changed=True)

    async def _source_stamps(self) -> dict[str, str]:
        inferred = await inference.stamp(self._session)
        return {
            s.name: f"{s.stamp} {s.error} {inferred if s.name == GIT else s.tried_at}"
            for s in await sources.states(self._session)
        }

    async def reload(self, *, only_if_changed: bool = False, saved: str = "") -> None:
        """`saved` is an item whose decision has just been committed, or turned down."""
        session, agenda = self._session, self._agenda
        async with self._reloading:
            log = await audit.after(session, self._last_event)
            self._last_event = log[-1].id if log else self._last_event
            log, stamps = list(filter(_matters, log)), await self._source_stamps()
            same = stamps == self._stamps and session.roster == self._roster
            if only_if_changed and same and not log:
                return
            await self._load_workspace()
            await self._load_walk()
            self._board.saves.finish(saved)
            old = agenda.works
            agenda.set_works(await work.get(session, agenda.ids))
            self._redraw()

            named = {event.data.get("item") for event in log} | {saved}
            everything = stamps.get(GIT) != self._stamps.get(GIT) or any(
                not event.data.get("item") and event.type not in _CHANGE_NO_BRIEF for event in log
            )
            self._stamps, self._roster = stamps, session.roster
            stale = [
                item
                for item, found in agenda.works.items()
                if everything or item in named or found != old.get(item) or item not in agenda.briefs
                or found.item.type == "escalation"
            ]  # fmt: skip
            await self._load_briefs(stale)

    async def _load_workspace(self) -> None:
        board, session = self._board, self._session
        board.set_overview(await _overview(session))
        board.notes.set_models(await consent.status(session))
        board.notes.set_cost(await consent.cost(session))
        board.notes.refresh(await perspectives.speaker_context(session))

    async def _load_walk(self) -> None:
        session, agenda = self._session, self._agenda
        if session.caller.read_only:
            walk = await walks.peek(session)
            stored = {entry.id for entry in walk.entries}
            looked_up = (entry for entry in agenda.entries if entry.id not in stored)
            agenda.set_walk(replace(walk, entries=(*walk.entries, *looked_up)))
        elif await walks.current(session):
            agenda.set_walk(await walks.catch_up(session))
        elif agenda.walk.id:
            self._board.view.tell("This walk was ended elsewhere, so a new one has begun.")
            agenda.set_walk(await walks.begin(session))

    async def load_brief(self, item: str) -> None:
        session, agenda = self._session, self._agenda
        if item not in agenda.works or self._first_reading:
            return
        new, old = (
            await briefs.brief(session, agenda.works[item], infer=False),
            agenda.briefs.get(item),
        )
        if old and _shown_to_models(old) != _shown_to_models(new):
            self._board.notes.forget(item)
        proposed = {action.item for action in new.framing.actions}
        if others := proposed.union(*(made.touched for made in new.decisions)) - {item}:
            agenda.add_related(await work.get(session, others))
        agenda.set_brief(item, new, session.now())

    async def _load_briefs(self, items: Collection[str]) -> None:
        """The item under the cursor comes first, wherever the cursor goes meanwhile."""
        session, agenda, notes = self._session, self._agenda, self._board.notes
        waiting = dict.fromkeys(items)
        while waiting:
            item = agenda.cursor if agenda.cursor in waiting else next(iter(waiting))
            del waiting[item]
            await self.load_brief(item)
            if item == agenda.cursor:
                self._redraw()
        findings = {i: agenda.briefs[i].findings for i in agenda.ids if i in agenda.briefs}
        notes.say_once(common_signals(findings.values()))
        notes.set_across_agenda(await perspectives.for_the_walk(session, notes.context, findings))
        self._redraw()
        for item in sorted(agenda.briefs, key=lambda item: item != agenda.cursor):
            notes.panel(brief := agenda.briefs[item])  # worked out now, so that no key has to
            if item in items:
                agenda.set_lead(item, await lead_persona.lead_for(session, brief.case))
            if item == agenda.cursor:
                self._redraw()
            await asyncio.sleep(0)
