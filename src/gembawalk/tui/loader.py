"""Keep the board in step with the workspace, in the background."""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from math import inf

from msgspec.structs import replace

from gembawalk.core.backlog import audit, inbox, sources, work
from gembawalk.core.gates import phases
from gembawalk.core.models import consent
from gembawalk.core.notes import perspectives
from gembawalk.core.routing import lead_persona
from gembawalk.core.session import Session
from gembawalk.core.setup import preferences
from gembawalk.core.walk import briefs as briefing
from gembawalk.core.walk import drafts, walks
from gembawalk.core.writes import outbox
from gembawalk.domain.base.dates import span
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import Event
from gembawalk.domain.notes.choosing import common_signals
from gembawalk.domain.notes.note import Occasion
from gembawalk.domain.routing.leads import WALK_SESSION
from gembawalk.domain.work.items import BEADS, BUILTIN, GIT
from gembawalk.tui.board import Board

POLL_SECONDS = 0.4
SYNC_SECONDS = 10.0
REMOTE_SECONDS = 30.0
_CHANGE_NO_BRIEF = ("walk.", "perspective.", "models.", "mode.")


async def first_board(session: Session) -> Board:
    """From what is stored. The sources are read once it is on screen."""
    walk = await walks.peek(session)
    board = Board(
        session, walk, await perspectives.speaker_context(session), await consent.status(session)
    )
    await _load_standing(board)
    board.draft = await drafts.recall(session)
    if await sources.states(session):
        board.works = await work.get(session, [entry.id for entry in walk.entries])
    elif not walk.id:
        board.set_walk(replace(walk, entries=()))  # nothing has been read, so no item is known
    return board


async def _load_standing(board: Board) -> None:
    session = board.session
    board.mode, board.purviews = await session.mode(), await phases.purviews(session)
    board.writes = await outbox.outstanding(session)
    board.escalations, board.is_new = await inbox.listed(session), await preferences.is_new(session)
    board.models, board.cost = await consent.status(session), await consent.cost(session)
    fresh, old = await perspectives.speaker_context(session), board.speaker_context
    kept = old.filter if board.filter_writes else fresh.filter  # ours is newer than the stored one
    board.speaker_context = replace(
        fresh, filter=kept, snoozed=old.snoozed, said_once=old.said_once
    )

    states = [s for s in await sources.states(session) if s.items or s.name != BUILTIN]
    shown = [s for s in states if s.name != GIT] or states
    board.sources = ", ".join(
        f"{s.name} unreadable"
        if s.error
        else f"{s.name} {s.how}, {span(session.now() - s.as_of)} old"
        if s.as_of
        else f"{'built-in' if s.name == BUILTIN else s.name} {s.how}"
        for s in shown
    )
    broken = [f"{problem} (gates hold until it is mended)" for problem in session.roster.broken]
    board.trouble = [
        *broken,
        *await sources.trouble(session),
        *session.config.warnings,
        *board.keys.warnings,
    ]


def _matters(event: Event) -> bool:
    """A note being shown, or an agent's change of persona, changes nothing on the board."""
    if event.type.startswith("persona."):
        return event.data.get("seat") == WALK_SESSION
    return not event.type.startswith("perspective.") or event.data.get("trigger") in (
        None,
        Occasion.EPIC,
    )


class Loader:
    def __init__(self, board: Board, redraw: Callable[[], None]) -> None:
        self._board, self._session, self._redraw = board, board.session, redraw
        self._last_event = 0
        self._stamps: dict[str, str] = {}
        self._roster = board.session.roster
        self._turn = asyncio.Lock()
        self._first_reading = False
        """An item's commits are not known yet, so nothing is proposed for it."""

    async def start(self, then: Callable[[], Awaitable[None]]) -> None:
        """What is stored comes first, `then` runs, and the sources are read last."""
        board, session = self._board, self._session
        self._last_event = await audit.last_id(session)
        self._stamps = await self._source_stamps()
        try:
            await self._load_briefs([entry.id for entry in board.listed])
            await then()
            if not self._stamps:
                self._first_reading = True
                await self._first_look()
            await self._sync()
            self._first_reading = False
            provisional = not (board.walk.id or board.briefs)  # no proposal has been on screen
            walk = await (walks.peek if session.caller.read_only else walks.begin)(session)
            if provisional and not (board.touched or board.draft):
                board.cursor = walk.cursor
            await self.reload()
        finally:
            board.reading = self._first_reading = False
            self._redraw()

    async def _first_look(self) -> None:
        """On a first run the backlog is shown before git's history and the network are read."""
        board, session = self._board, self._session
        async with session.syncing:
            await sources.refresh(session, only=BEADS)
        walk = await walks.peek(session)
        found = await work.get(session, [entry.id for entry in walk.entries])
        board.works = {item: each for item, each in found.items() if each.item.tracked}
        known = tuple(entry for entry in walk.entries if walk.id or entry.id in board.works)
        board.set_walk(replace(walk, entries=known))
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
                self._board.tell(str(error), "red")
                self._redraw()

    async def _sync(self, max_age: float = inf) -> None:
        from gembawalk.core.sync.sync import sync

        await sync(self._session, max_age=max_age)

    async def refresh(self, within: float = 0) -> None:
        """A tracker across the network is left alone if it was read `within` that many seconds."""
        await self._sync(within)
        await self.reload(only_if_changed=True)

    async def _source_stamps(self) -> dict[str, str]:
        return {
            state.name: f"{state.stamp} {state.error} {state.tried_at * (state.name != GIT)}"
            for state in await sources.states(self._session)
        }

    async def reload(self, *, only_if_changed: bool = False, saved: str = "") -> None:
        """`saved` is an item whose decision has just been committed, or turned down."""
        board, session = self._board, self._session
        async with self._turn:
            log = await audit.after(session, self._last_event)
            self._last_event = log[-1].id if log else self._last_event
            log, stamps = list(filter(_matters, log)), await self._source_stamps()
            same = stamps == self._stamps and session.roster == self._roster
            if only_if_changed and same and not log:
                return
            await _load_standing(board)
            if session.caller.read_only:
                walk = await walks.peek(session)
                looked_up = (
                    e for e in board.entries if e.id not in {each.id for each in walk.entries}
                )
                board.set_walk(replace(walk, entries=(*walk.entries, *looked_up)))
            elif await walks.current(session):
                board.set_walk(await walks.catch_up(session))
            elif board.walk.id:
                board.tell("This walk was ended elsewhere, so a new one has begun.")
                board.set_walk(await walks.begin(session))
            board.saving.pop(saved, None)
            old = board.works
            board.works = await work.get(session, [entry.id for entry in board.entries])
            self._redraw()

            named = {event.data.get("item") for event in log} | {saved}
            everything = stamps.get(GIT) != self._stamps.get(GIT) or any(
                not event.data.get("item") and not event.type.startswith(_CHANGE_NO_BRIEF)
                for event in log
            )
            self._stamps, self._roster = stamps, session.roster
            await self._load_briefs(
                [
                    item
                    for item, found in board.works.items()
                    if everything or item in named or found != old.get(item) or item not in board.briefs
                    or found.item.type == "escalation"
                ]
            )  # fmt: skip

    async def brief(self, item: str) -> None:
        board = self._board
        if item not in board.works or self._first_reading:
            return
        new, old = await briefing.brief(self._session, board.works[item]), board.briefs.get(item)
        if old and (old.version, old.case.evidence, old.framing) != (
            new.version,
            new.case.evidence,
            new.framing,
        ):
            board.by_model.pop(item, None)
            board.framings.pop(item, None)
        proposed = {action.item for action in new.framing.actions}
        if others := proposed.union(*(made.touched for made in new.decisions)) - {item}:
            board.related |= await work.get(self._session, others)
        if old and old.framing.actions != new.framing.actions and item == board.cursor:
            board.proposal_changed_at[item] = self._session.now()
        board.briefs[item] = new
        board.changes[item] = (
            () if item in board.saving else new.changes or board.changes.get(item, ())
        )

    async def _load_briefs(self, items: Collection[str]) -> None:
        board, waiting = self._board, dict.fromkeys(items)
        while waiting:
            item = board.cursor if board.cursor in waiting else next(iter(waiting))
            del waiting[item]
            await self.brief(item)
            if item == board.cursor:
                self._redraw()
        findings = {
            e.id: board.briefs[e.id].findings for e in board.entries if e.id in board.briefs
        }
        board.speaker_context = replace(
            board.speaker_context, said_once=frozenset(common_signals(findings.values()))
        )
        board.walk_notes = await perspectives.for_the_walk(
            self._session, board.speaker_context, findings
        )
        self._redraw()
        for item in sorted(board.briefs, key=lambda item: item != board.cursor):
            board.panel(brief := board.briefs[item])
            if item in items:
                board.leads[item] = await lead_persona.lead_for(self._session, brief.case)
            if item == board.cursor:
                self._redraw()
            await asyncio.sleep(0)
