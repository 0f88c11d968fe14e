"""What the walk screen shows, held in memory so that no key has to wait for it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from gembawalk.core.gates.phases import PurviewStatus
from gembawalk.core.models.consent import Status
from gembawalk.core.session import Session
from gembawalk.core.walk.drafts import Draft
from gembawalk.domain.notes.choosing import Panel, SpeakerContext
from gembawalk.domain.notes.note import Note, Occasion
from gembawalk.domain.personas.persona import Authority, Persona
from gembawalk.domain.routing.leads import Lead
from gembawalk.domain.walk.agenda import Entry
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.escalations import Escalation
from gembawalk.domain.walk.framing import Framing
from gembawalk.domain.walk.outcome import Attempt
from gembawalk.domain.walk.walk import Choice, Decision, Verb, Walk, Write
from gembawalk.domain.work.items import Work
from gembawalk.domain.work.phases import FIRST_MODE
from gembawalk.tui.keymap import Keymap
from gembawalk.tui.rows import Replay

QUEUED, DECIDED, DEFERRED = LANES = ("Queued", "Decided", "Deferred")
TABS = ("Ticket", "Diff", "Conversation", "History")


class Preview(NamedTuple):
    """Writes that wait for the operator's confirmation."""

    title: str
    lines: Sequence[str]
    proceed: Callable[[], Awaitable[None]]


class Stream:
    """An answer that is on its way."""

    def __init__(self, speaker: str, task: asyncio.Future[None]) -> None:
        self.speaker, self.task, self.done = speaker, task, False
        self.pieces: list[str] = []


class Board:
    def __init__(
        self, session: Session, walk: Walk, speaker_context: SpeakerContext, models: Status
    ) -> None:
        self.session, self.keys = session, Keymap(session.settings.keys)
        self.opened_at = session.now()
        self.mode, self.models, self.cost = FIRST_MODE, models, ""
        self.purviews: list[PurviewStatus] = []
        self.escalations: list[Escalation] = []
        self.writes: list[Write] = []
        self.sources = ""
        self.trouble: list[str] = []
        self.reading = True
        """The sources have not been read yet since the start."""
        self.is_new = False

        self.works: dict[str, Work] = {}
        self.proposal_changed_at: dict[str, float] = {}
        self.leads: dict[str, Lead] = {}
        self.related: dict[str, Work] = {}
        """Other items that a proposal, or an undo, would write to."""
        self.briefs: dict[str, Brief] = {}
        self.saving: dict[str, Choice | None] = {}
        """Decisions not yet committed; None for an undo."""
        self.saves: set[asyncio.Future[None]] = set()
        """Whatever is being written, and should be waited for before quitting."""
        self.decided_here: list[str] = []
        self.held: dict[str, Attempt] = {}
        """Decisions that a gate has held, to try again from the inbox."""
        self.entries: list[Entry] = []
        self.walk, self.cursor = walk, walk.cursor
        self.settled: dict[str, Decision] = {}
        self.set_walk(walk)

        self._speaker_context = speaker_context
        self._panels: dict[str, tuple[Brief, Panel]] = {}
        self.asked: set[str] = set()
        self.by_model: dict[str, dict[str, Note | None]] = {}
        self.framings: dict[str, Framing] = {}
        self.thinking: set[str] = set()
        self.walk_notes: list[Note] = []
        self.note_at = 0
        self.streams: dict[str, Stream] = {}
        self.changes: dict[str, tuple[str, ...]] = {}
        """What was new when each item was come to. It stays in view while the walk is open."""
        self.draft: Draft | None = None

        self.tab, self.pane, self.wide, self.narrow = TABS[0], "agenda", False, False
        self.preview: Preview | None = None
        self.offering_models = (
            models.credentials and not models.asked and not session.caller.read_only
        )
        self.in_dialog = False
        self.touched = False
        """A key has been pressed."""
        self.body: tuple[object, Replay] | None = None
        """The rows under the tabs, and what they were made from."""
        self.offer_seen = False
        """The prompt to switch models on was on screen when the key was pressed."""
        self.filter_writes = 0
        self.message = ("", "")

    def tell(self, text: str, role: str = "") -> None:
        """A line for the status bar, until the next key."""
        self.message = (text, role)

    def set_walk(self, walk: Walk) -> None:
        """The operator's order wins over the stored one, which may be a moment behind."""
        position = {entry.id: number for number, entry in enumerate(self.entries)}
        known = sorted((e for e in walk.entries if e.id in position), key=lambda e: position[e.id])
        same_walk = self.entries and self.walk.id == walk.id != 0
        ours = iter(known)
        self.entries = [next(ours) if same_walk and e.id in position else e for e in walk.entries]
        self.walk, self.settled = walk, walk.settled
        if self.entry is None:
            self.cursor = next((entry.id for entry in self.listed), "")

    def choice(self, item: str) -> Choice | None:
        if item in self.saving:
            return self.saving[item]
        return self.settled[item].choice if item in self.settled else None

    def lane(self, item: str) -> str:
        choice = self.choice(item)
        return QUEUED if choice is None else DEFERRED if choice.verb is Verb.DEFER else DECIDED

    @property
    def listed(self) -> list[Entry]:
        """The entries in the order of the screen."""
        return sorted(self.entries, key=lambda entry: LANES.index(self.lane(entry.id)))

    @property
    def entry(self) -> Entry | None:
        return next((entry for entry in self.entries if entry.id == self.cursor), None)

    @property
    def brief(self) -> Brief | None:
        return self.briefs.get(self.cursor)

    @property
    def at_top(self) -> bool:
        """What is said once for the walk is said here."""
        return not self.entries or self.listed[0].id == self.cursor

    def next_undecided(self) -> str | None:
        ids = [entry.id for entry in self.entries]
        at = ids.index(self.cursor) if self.cursor in ids else -1
        after = ids[at + 1 :] + ids[: max(0, at)]
        return next((item for item in after if self.lane(item) == QUEUED), None)

    def awake(self, standing: PurviewStatus) -> bool:
        """For the project as it is, or for the item in view."""
        auth = bool(self.brief and self.brief.case.auth)
        return standing.active or standing.purview.active(self.speaker_context.phase, auth)

    @property
    def can_block(self) -> list[str]:
        blocking = (s for s in self.purviews if s.purview.blocking_authority is Authority.BLOCKING)
        return [each.persona.role for each in blocking if self.awake(each)]

    @property
    def speaker_context(self) -> SpeakerContext:
        return self._speaker_context

    @speaker_context.setter
    def speaker_context(self, speaker_context: SpeakerContext) -> None:
        if speaker_context != self._speaker_context:
            self._speaker_context, self._panels = speaker_context, {}

    def panel(self, brief: Brief) -> Panel:
        item = brief.case.item.id
        occasion = Occasion.ASKED if item in self.asked else Occasion.AGENDA
        known = self._panels.get(item)
        if not known or known[0] is not brief or known[1].occasion is not occasion:
            # Asked outright, personas also say what is otherwise said once for the walk.
            speaker_context = (
                replace(self.speaker_context, said_once=frozenset())
                if item in self.asked
                else self.speaker_context
            )
            known = self._panels[item] = brief, brief.panel(speaker_context, occasion)
        return known[1]

    def notes(self, brief: Brief) -> list[Note]:
        by_model = (
            self.by_model.get(brief.case.item.id, {}) if self.speaker_context.with_model else {}
        )
        return self.panel(brief).notes(self.session.now(), by_model)

    def likely_personas(self) -> list[Persona]:
        """Everyone: first who leads the item in view, then those who are speaking on it."""
        first = [note.persona for note in self.notes(self.brief)] if self.brief else []
        first[:0] = [lead.persona] if (lead := self.leads.get(self.cursor)) and lead.persona else []
        return sorted(
            self.speaker_context.personas,
            key=lambda p: first.index(p.id) if p.id in first else len(first),
        )

    def framing(self, brief: Brief) -> Framing:
        spoken = self.framings.get(brief.case.item.id) if self.speaker_context.with_model else None
        return spoken if spoken and spoken.actions == brief.framing.actions else brief.framing
