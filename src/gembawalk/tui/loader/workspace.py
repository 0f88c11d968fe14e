"""Reload the board when the workspace or its sources change."""

import asyncio
from collections.abc import Callable, Collection
from math import inf

from msgspec.structs import replace

from gembawalk.core.backlog import audit, waiting, work
from gembawalk.core.evidence import inference
from gembawalk.core.finished import sorting
from gembawalk.core.models import consent
from gembawalk.core.notes import perspectives
from gembawalk.core.sources import progress, sources
from gembawalk.core.walk import walks
from gembawalk.core.walk.agenda import not_put_off
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import Event, EventType
from gembawalk.domain.finished.queue import Group
from gembawalk.domain.notes.note import Occasion
from gembawalk.domain.routing.leads import WALK_SESSION
from gembawalk.domain.walk.walk import Walk
from gembawalk.domain.work.items import BEADS, GIT
from gembawalk.tui.event_groups import NOTE_EVENTS, WALK_EVENTS
from gembawalk.tui.loader.briefs import BriefLoader
from gembawalk.tui.loader.finished import FinishedLoader
from gembawalk.tui.loader.first_board import overview
from gembawalk.tui.state.board import Board

POLL_SECONDS = 0.4
SYNC_SECONDS = 10.0
REMOTE_SECONDS = 30.0
_CHANGE_NO_BRIEF = WALK_EVENTS | NOTE_EVENTS | {EventType.MODELS_SWITCHED, EventType.MODE_CHANGED}


def _matters(event: Event) -> bool:
    """A note being shown, or an agent's change of persona, changes nothing on the board."""
    if event.type in (EventType.PERSONA_SWITCHED, EventType.PERSONA_AUTO_CHANGED):
        return event.data.get("seat") == WALK_SESSION
    return event.type not in NOTE_EVENTS or event.data.get("trigger") in (None, Occasion.EPIC)


class Loader:
    def __init__(self, board: Board, redraw: Callable[[], None]) -> None:
        self._board, self._session, self._agenda = board, board.session, board.agenda
        self._redraw, self._roster, self._last_event = redraw, board.session.roster, 0
        self._stamps: dict[str, str] = {}
        self._reloading = asyncio.Lock()
        self._resumed = bool(board.agenda.walk.id)
        self.briefs = BriefLoader(board, redraw)
        self._finished = FinishedLoader(board, redraw, self.reload)
        self._progress = ""
        self.on_events: Callable[[list[Event]], None] = lambda log: None
        progress.listen(self._session, self._show_progress)

    def _show_progress(self, text: str) -> None:
        view = self._board.view
        if text or (self._progress and view.message[0] == self._progress):
            view.tell(text, "yellow")
            self._redraw()
        self._progress = text

    async def start(self, then: Callable[[], None]) -> None:
        """Load what is stored, call `then`, and read the sources last."""
        session, agenda, view = self._session, self._agenda, self._board.view
        self._last_event = await audit.last_id(session)
        self._stamps = await self._source_stamps()
        try:
            if self._stamps:
                await self._show(agenda.walk)
            # Until git has been read, every item would seem to have no commit.
            self.briefs.paused = not self._stamps or (
                session.workspace.in_git and GIT not in self._stamps
            )
            await self.briefs.reload(())
            then()
            if not self._stamps:
                await self._show_backlog()
            await self._sync()
            self.briefs.paused = False
            provisional = not (agenda.walk.id or agenda.briefs)  # no proposal has been on screen
            walk = await (walks.peek if session.caller.read_only else walks.begin)(session)
            if provisional and not (view.touched or view.draft):
                agenda.go_to(walk.cursor)
            await self.reload()
        finally:
            self.briefs.paused = False
            agenda.finish_reading()
            self._redraw()

    async def _show_backlog(self) -> None:
        """On a first run the backlog is shown before git's history and the network are read."""
        session, agenda = self._session, self._agenda
        async with session.syncing:
            await sources.refresh(session, only=BEADS)
        walk = await walks.peek(session)
        found = await work.get(session, [entry.id for entry in walk.entries])
        agenda.add_works((), {item: each for item, each in found.items() if each.item.tracked})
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
                    await self.refresh(REMOTE_SECONDS, idle=True)
                elif await audit.last_id(self._session) != self._last_event:
                    await self.reload(only_if_changed=True)
                await self.briefs.scan()
            except GembaError as error:
                self._board.view.tell(str(error), "red")
                self._redraw()

    async def _sync(self, max_age: float = inf, *, idle: bool = False) -> None:
        from gembawalk.core.sync.sync import sync

        await sync(self._session, max_age=max_age, idle=idle)

    async def refresh(self, max_age: float = 0, *, idle: bool = False) -> None:
        """A tracker across the network is left alone if it was read within `max_age` seconds."""
        await self._sync(max_age, idle=idle)
        await self.reload(only_if_changed=True)
        self._finished.wake()

    async def keep_sorted(self) -> None:
        await self._finished.keep_sorted(self._start_at_the_top)

    def _start_at_the_top(self) -> None:
        """A new walk starts at its most urgent entry, which sorting may only just have brought."""
        agenda, view = self._agenda, self._board.view
        if not (self._resumed or view.touched or view.draft or agenda.at_top):
            agenda.go_to(agenda.listed[0].id)
            view.jumped()
            self._redraw()

    async def _source_stamps(self) -> dict[str, str]:
        inferred, now = await inference.stamp(self._session), self._session.now()
        return {
            s.name: f"{s.stamp} {s.error} {s.age(now)} {inferred if s.name == GIT else s.tried_at}"
            for s in await sources.states(self._session)
        }

    async def reload(self, *, only_if_changed: bool = False, saved: Collection[str] = ()) -> None:
        """`saved` has the items whose decisions have just been committed, or turned down."""
        session, agenda = self._session, self._agenda
        async with self._reloading:
            log = await audit.after(session, self._last_event)
            self._last_event = log[-1].id if log else self._last_event
            self.on_events(log)
            log, stamps = list(filter(_matters, log)), await self._source_stamps()
            same = stamps == self._stamps and session.roster == self._roster
            if only_if_changed and same and not log:
                return
            if not same or log:
                await self._notice_finished_work(log, sources_changed=not same)
            await self._load_workspace()
            old = dict(agenda.works)
            await self._show(await self._latest_walk(), saved, same_sources=same)

            named = {event.data.get("item") for event in log} | set(saved)
            everything = stamps.get(GIT) != self._stamps.get(GIT) or any(
                not event.data.get("item") and event.type not in _CHANGE_NO_BRIEF for event in log
            )
            self._stamps, self._roster = stamps, session.roster
            stale = [
                item
                for item, found in agenda.works.items()
                if everything or item in named or found != old.get(item)
                or found.item.type == "escalation"
            ]  # fmt: skip
            await self.briefs.reload(stale)

    async def _notice_finished_work(self, log: list[Event], *, sources_changed: bool) -> None:
        finished = self._board.finished
        sent_back = {each.item for each in finished.briefing.sent_back} if finished.briefing else ()
        if sources_changed or any(
            event.type is EventType.ITEM_SENT_BACK or event.data.get("item") in sent_back
            for event in log
        ):
            self._finished.outdate_briefing()
        if not await sorting.is_current(self._session):
            finished.set_sorting(True)
            self._finished.wake()

    async def _show(
        self, walk: Walk, saved: Collection[str] = (), *, same_sources: bool = True
    ) -> None:
        """The walk and its lists change in one step, so that no frame has one without the other."""
        session, board, agenda = self._session, self._board, self._agenda
        found = {each.id: each for each in await waiting.listed(session)}
        shown = found.keys() & await not_put_off(session)
        in_lists = {item for item in shown if found[item].group is not Group.LOOK}
        # Finished work has no cap, and changes only with its source.
        kept = found.keys() & agenda.works.keys() if same_sources else set()
        wanted = {*(entry.id for entry in walk.entries), *agenda.works} - kept
        commented = await waiting.unsent_comments(session)
        agenda.add_works(wanted, await work.get(session, wanted))
        board.finished.set_unsent_comments(commented)
        on_walk = {entry.id for entry in walk.entries}
        placed = {i for i in shown if (found[i].group.entry_id if i in in_lists else i) in on_walk}
        board.finished.notice_arrivals(placed, are_news=board.finished.loaded or not self._resumed)
        board.finished.set_waiting(found, in_lists, board.list_in_use)
        board.saves.finish(saved)
        agenda.set_walk(walk, in_lists)
        self._redraw()

    async def _load_workspace(self) -> None:
        board, session = self._board, self._session
        board.set_overview(await overview(session))
        board.notes.set_models(await consent.status(session))
        board.notes.set_cost(await consent.cost(session))
        board.notes.refresh(await perspectives.speaker_context(session))

    async def _latest_walk(self) -> Walk:
        session, agenda = self._session, self._agenda
        if session.caller.read_only:
            walk = await walks.peek(session)
            stored = {entry.id for entry in walk.entries}
            looked_up = (entry for entry in agenda.entries if entry.id not in stored)
            return replace(walk, entries=(*walk.entries, *looked_up))
        if await walks.current(session):
            return await walks.catch_up(session)
        if agenda.walk.id:
            self._board.view.tell("This walk was ended elsewhere, so a new one has begun.")
            return await walks.begin(session)
        return agenda.walk
