"""Everything that the walk screen shows, held in memory so that no key has to wait for it."""

from collections.abc import Sequence

from msgspec import Struct

from gembawalk.core.gates.phases import PurviewStatus
from gembawalk.core.session import Session
from gembawalk.domain.base.text import count
from gembawalk.domain.personas.persona import Authority, Persona
from gembawalk.domain.walk.agenda import FINISHED_REASONS, Entry, Reason, Section
from gembawalk.domain.walk.escalations import Escalation
from gembawalk.domain.walk.walk import Walk, Write
from gembawalk.domain.work.phases import Mode, Phase
from gembawalk.tui.keymap import Keymap
from gembawalk.tui.state.agenda import AgendaState
from gembawalk.tui.state.checklist import Checklist
from gembawalk.tui.state.finished import FinishedState
from gembawalk.tui.state.notes import NotesState
from gembawalk.tui.state.order import MAX_ID_LENGTH
from gembawalk.tui.state.proofs import Proofs
from gembawalk.tui.state.saves import Saves
from gembawalk.tui.state.view import ViewState

_NEAR = (0, 1, 2, -1, 3, 4)
"""Steps from the cursor, the likeliest first."""


class Overview(Struct, frozen=True):
    """What has been loaded about the workspace as a whole."""

    mode: Mode
    purviews: Sequence[PurviewStatus]
    escalations: Sequence[Escalation]
    writes: Sequence[Write]
    sources: str
    warnings: Sequence[str]
    is_new: bool


class Board:
    """The parts of the state, and the questions that take several of them to answer."""

    def __init__(
        self, session: Session, walk: Walk, overview: Overview, notes: NotesState, view: ViewState
    ) -> None:
        self.session, self.keys = session, Keymap(session.settings.keys, session.settings.commands)
        self.overview, self.notes, self.view, self.saves = overview, notes, view, Saves()
        self.agenda = AgendaState(walk, self.saves)
        self.finished = FinishedState(self.saves)
        self.proofs = Proofs()
        self.opened_at = session.now()

    def set_overview(self, overview: Overview) -> None:
        self.overview = overview

    @property
    def phase(self) -> Phase:
        return self.notes.context.phase

    @property
    def warnings(self) -> list[str]:
        trouble = [self.finished.trouble] if self.finished.trouble else []
        return [*trouble, *self.overview.warnings, *self.keys.warnings]

    @property
    def list_here(self) -> Checklist | None:
        """The list that the agenda's cursor is on, whether it or one of its lines is open or not."""
        return self.finished.lists.get(self.agenda.place)

    @property
    def list_in_view(self) -> Checklist | None:
        return None if self.agenda.opened else self.list_here

    @property
    def open_list(self) -> Checklist | None:
        """The list that has the keys."""
        listed = self.list_in_view
        in_use = listed and listed.lines and not self.agenda.choice(self.agenda.place)
        return listed if in_use and self.view.pane == "item" else None

    @property
    def list_in_use(self) -> Checklist | None:
        """The list whose line cursor is on the screen."""
        return self.list_here if self.agenda.opened else self.open_list

    @property
    def on_finished_work(self) -> bool:
        """Whether ratifying would accept what is in view, and rejecting would send it back."""
        if brief := self.agenda.brief:
            return brief.framing.accepts
        entry = self.agenda.entry
        return entry is not None and entry.kind in FINISHED_REASONS

    @property
    def has_change(self) -> bool:
        """Whether the reader would have something to show for the item in view."""
        if listed := self.open_list:
            return bool(listed.line and listed.line.commits)
        if known := self.finished.known.get(self.agenda.cursor):
            return bool(known.commits)
        return bool(self.agenda.brief and self.agenda.brief.case.evidence.commits)

    @property
    def beyond_the_agenda(self) -> str:
        """Say what finished work may still wait where the agenda has no undecided entry for it."""
        if self.finished.sorting:
            return "Finished work is still being sorted."
        waiting = 0 if self.agenda.queued else self.finished.waiting
        were = count(waiting, "finished item was", "finished items were")
        return f"{were} put off, and not accepted." if waiting else ""

    def short_id(self, item: str) -> str:
        return self.agenda.short_ids.get(item, item)

    def id_among_words(self, item: str) -> str:
        """A bare number beside words would read as a count, so it keeps a trace of its prefix."""
        short = self.short_id(item)
        if not (short.replace(".", "").isdigit() and item.endswith(f"-{short}")):
            return short
        return item if len(item) <= MAX_ID_LENGTH else f"…{short}"

    def notice_place(self) -> None:
        """Finished work that arrived is news only while the cursor is still below it."""
        if self.finished.arrived:
            order = self.agenda.order
            above = order.sections.get(Section.FINISHED)
            if (
                not above
                or order.position.get(self.agenda.place, 0) <= order.position[above[-1].id]
            ):
                self.finished.forget_arrivals()

    def near_cursor(self, steps: Sequence[int] = _NEAR) -> list[str]:
        agenda, listed = self.agenda, self.list_in_use
        if listed and listed.lines:
            at, lines = listed.position[listed.at], listed.lines
            return [lines[at + by].id for by in steps if 0 <= at + by < len(lines)]
        at, entries = agenda.order.position.get(agenda.place, 0), agenda.listed
        return [entries[at + by].id for by in steps if 0 <= at + by < len(entries)]

    def open_line(self, *, in_passing: bool = False) -> None:
        """Show the item that the list's cursor is on. The list takes the agenda's place."""
        if (listed := self.list_here) and (line := listed.line):
            if not self.agenda.opened:
                self.view.set_in_passing(in_passing)
                self.view.focus("item" if self.view.single else "agenda")
            self.agenda.open(Entry(line.id, line.title, Reason.ROUTINE, ""))

    def go_to(self, item: str) -> bool:
        """Go to an entry, or open a list's line, and return whether the item is either."""
        if item in self.agenda.order.position:
            self.agenda.go_to(item)
            return True
        for name, listed in self.finished.lists.items():
            if item in listed.position and name in self.agenda.queued:
                self.agenda.go_to(name)
                listed.go_to(item)
                self.open_line()
                return True
        return False

    def close_line(self) -> None:
        self.agenda.open(None)
        self.view.focus("item")

    def move_on(self) -> None:
        """After a line of a list comes its next line. After the last, the walk goes on."""
        agenda, listed = self.agenda, self.list_in_use
        if listed is None or not listed.move_on():
            if self.list_here and not self.view.single:
                self.view.focus("agenda")
            agenda.move_on_from(agenda.place)
        elif agenda.opened and not self.view.in_passing:
            self.open_line()
        else:
            self.close_line()

    def awake(self, status: PurviewStatus) -> bool:
        """Tell whether a purview is active for the project as it is, or for the item in view."""
        brief = self.agenda.brief
        return status.active or status.purview.active(
            self.phase, bool(brief and (brief.case.auth or brief.case.scan.secrets))
        )

    @property
    def can_block(self) -> list[str]:
        awake = filter(self.awake, self.overview.purviews)
        return [s.persona.role for s in awake if s.purview.blocking_authority is Authority.BLOCKING]

    def likely_personas(self) -> list[Persona]:
        """List everyone: first the lead persona of the item in view, then those who speak on it."""
        lead, personas = self.agenda.leads.get(self.agenda.cursor), self.notes.context.personas
        first = [lead.persona] if lead and lead.persona else []
        first += [note.persona for note in self.notes.about(self.agenda.brief)]
        return sorted(personas, key=lambda p: first.index(p.id) if p.id in first else len(first))
