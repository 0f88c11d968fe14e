"""A seat as the command line sees it: the task in hand, who leads it, and the history."""

from msgspec import Struct

from gembawalk.core.routing import lead_persona
from gembawalk.core.session import Session
from gembawalk.domain.base.dates import minute
from gembawalk.domain.routing.leads import NO_PERSONA, WALK_SEAT, Lead, Seat, gist
from gembawalk.domain.routing.metrics import IDLE_SECONDS
from gembawalk.domain.routing.router import Detection
from gembawalk.domain.walk.walk import Event
from gembawalk.domain.work.case import Case
from gembawalk.store import routing_sessions

_ASKED_SECONDS = 600
"""For this long, a text given to `persona detect` is the walk's task in hand."""
_MOST_HISTORY, _MOST_AGENTS = 20, 10


class Status(Struct, frozen=True):
    seat: str
    lead: Lead
    task: str
    history: list[Event]
    agents: dict[str, Lead]
    """For the walk: the agents that have been prompted lately."""

    def lines(self) -> list[str]:
        return [
            f"Lead: {self.lead}. {self.lead.why}",
            *([f"Task: {self.task}"] if self.task else []),
            *(f"{seat}: {lead}" for seat, lead in self.agents.items()),
            *(["History:"] if self.history else []),
            *(f"  {minute(event.at)}  {_told(event)}" for event in self.history),
        ]


def _told(event: Event) -> str:
    said = event.data
    if "on" in said:
        return f"auto {'on' if said['on'] else 'off'}"
    how = "by hand" if said["manual"] else "detected"
    task = f": {said['task']}" if said["task"] else ""
    return f"{said['from'] or NO_PERSONA} to {said['persona'] or NO_PERSONA}, {how}{task}"


async def asked(session: Session, seat: str, text: str, found: Detection) -> None:
    """Remember what was asked about, so that a switch that follows can correct the answer."""
    if session.read_only or not (task := gist(text)):
        return
    async with session.db.transaction():
        lead = lead_persona.chosen(session, await routing_sessions.get(session.db, seat))
        lead = lead or Lead(found.persona, False, gist(found.why))
        await routing_sessions.save(
            session.db, seat, Seat(lead, task, found.persona, session.now())
        )


async def case_of(session: Session, item: str) -> Case:
    from gembawalk.core.backlog import work

    return await work.case(session, await work.find(session, item))


async def in_hand(session: Session, seat: str) -> tuple[Case | None, str]:
    """An agent's last prompt. For the walk, a text just asked about, or else the item in view."""
    state = await routing_sessions.get(session.db, seat)
    if session.now() - state.at < (_ASKED_SECONDS if seat == WALK_SEAT else IDLE_SECONDS):
        return None, state.task
    if seat != WALK_SEAT:
        return None, ""

    from gembawalk.core.backlog import work
    from gembawalk.store import walks

    walk = await walks.get(session.db, await walks.open_id(session.db))
    in_view = [walk.cursor] if walk and walk.state == "active" else []
    for found in (await work.get(session, in_view)).values():
        return await work.case(session, found), gist(found.item.title)
    return None, ""


async def switch(session: Session, seat: str, persona: str, item: str = "", text: str = "") -> str:
    """Returns the task that the choice is remembered for, if there is one."""
    case = await case_of(session, item) if item else None
    if not case and not text.strip():
        case, text = await in_hand(session, seat)
    await lead_persona.switch(session, persona, case, seat=seat, text=text)
    return gist(case.item.title if case else text)


async def status(session: Session, seat: str) -> Status:
    db = session.db
    state, (case, task) = await routing_sessions.get(db, seat), await in_hand(session, seat)
    if case:
        lead = await lead_persona.lead_for(session, case)
    elif task and not state.lead.manual:
        lead = state.lead
    else:
        lead = lead_persona.chosen(session, state) or Seat().lead
    others = await routing_sessions.latest(db, _MOST_AGENTS) if seat == WALK_SEAT else {}
    agents = {
        name: each.lead
        for name, each in others.items()
        if name != seat and session.now() - each.at < IDLE_SECONDS
    }
    return Status(seat, lead, task, await routing_sessions.history(db, seat, _MOST_HISTORY), agents)
