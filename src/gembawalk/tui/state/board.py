"""Everything that the walk screen shows, held in memory so that no key has to wait for it."""

from collections.abc import Sequence

from msgspec import Struct

from gembawalk.core.gates.phases import PurviewStatus
from gembawalk.core.session import Session
from gembawalk.domain.personas.persona import Authority, Persona
from gembawalk.domain.walk.escalations import Escalation
from gembawalk.domain.walk.walk import Walk, Write
from gembawalk.domain.work.phases import Mode, Phase
from gembawalk.tui.keymap import Keymap
from gembawalk.tui.state.agenda import AgendaState
from gembawalk.tui.state.notes import NotesState
from gembawalk.tui.state.saves import Saves
from gembawalk.tui.state.view import ViewState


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
        self.opened_at = session.now()

    def set_overview(self, overview: Overview) -> None:
        self.overview = overview

    @property
    def phase(self) -> Phase:
        return self.notes.context.phase

    @property
    def warnings(self) -> list[str]:
        return [*self.overview.warnings, *self.keys.warnings]

    def awake(self, status: PurviewStatus) -> bool:
        """Tell whether a purview is active for the project as it is, or for the item in view."""
        brief = self.agenda.brief
        return status.active or status.purview.active(self.phase, bool(brief and brief.case.auth))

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
