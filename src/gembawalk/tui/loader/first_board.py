"""Make the board for the first frame, from what is stored."""

from msgspec.structs import replace

from gembawalk.core.backlog import inbox, work
from gembawalk.core.gates import phases
from gembawalk.core.models import consent
from gembawalk.core.notes import perspectives
from gembawalk.core.session import Session
from gembawalk.core.setup import preferences
from gembawalk.core.sources import sources
from gembawalk.core.walk import drafts, triage, walks
from gembawalk.core.writes import outbox
from gembawalk.domain.work.items import BUILTIN, GIT
from gembawalk.tui.output.painter import Painter
from gembawalk.tui.state.board import Board, Overview
from gembawalk.tui.state.notes import NotesState
from gembawalk.tui.state.view import ViewState
from gembawalk.tui.themes import Appearance


async def first_board(session: Session) -> Board:
    """Make the board from what is stored. The sources are read once it is on screen."""
    walk, models = await walks.peek(session, at_once=True), await consent.status(session)
    ever_read = bool(await sources.states(session))
    if not ever_read and not walk.id:
        walk = replace(walk, entries=())  # no item is known yet
    notes = NotesState(await perspectives.speaker_context(session), models, session.now)
    notes.set_cost(await consent.cost(session))
    offer = models.credentials and not models.asked and not session.caller.read_only
    view = ViewState(await drafts.recall(session), offering_models=offer)
    board = Board(session, walk, await overview(session), notes, view)
    if ever_read:
        wanted = board.near_cursor()
        board.agenda.add_works(wanted, await work.get(session, wanted))
    return board


def painter_for(board: Board, *, ascii_only: bool = False) -> Painter:
    def warn(text: str) -> None:
        board.view.tell(text, "yellow")

    return Painter(Appearance(preferences.theme(board.session), warn, ascii_only=ascii_only))


async def overview(session: Session) -> Overview:
    states = [s for s in await sources.states(session) if s.items or s.name != BUILTIN]
    described = (
        f"{s.name} unreadable"
        if s.error
        else f"{s.name} {s.how}, {age} old"
        if (age := s.age(session.now()))
        else f"{'built-in' if s.name == BUILTIN else s.name} {s.how}"
        for s in [s for s in states if s.name != GIT] or states
    )
    broken = [f"{problem} (gates hold until it is mended)" for problem in session.roster.broken]
    saved = (await triage.kept(session)).warnings
    return Overview(
        mode=await session.mode(),
        purviews=await phases.purviews(session),
        escalations=await inbox.listed(session),
        writes=await outbox.outstanding(session),
        sources=", ".join(described),
        warnings=[*broken, *await sources.trouble(session), *session.config.warnings, *saved],
        is_new=await preferences.is_new(session),
    )
