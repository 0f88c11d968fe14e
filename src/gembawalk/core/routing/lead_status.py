"""A routing session as the command line sees it: the task in hand, who leads, and the history."""

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.core.routing import lead_persona
from gembawalk.core.session import Session
from gembawalk.domain.base.dates import minute
from gembawalk.domain.base.events import Event, EventType
from gembawalk.domain.routing.leads import (
    NO_PERSONA,
    WALK_SESSION,
    Lead,
    RoutingSession,
    task_summary,
)
from gembawalk.domain.routing.metrics import IDLE_SECONDS
from gembawalk.domain.routing.router import Detection
from gembawalk.domain.work.case import Case
from gembawalk.store import events
from gembawalk.store.routing import routing_sessions

_ASKED_SECONDS = 600
"""For this long, a text given to `persona detect` is the walk's task in hand."""
_MAX_HISTORY, _MAX_AGENTS = 20, 10


class Status(Struct, frozen=True):
    session_key: str
    lead: Lead
    task: str
    history: list[Event]
    agents: dict[str, Lead]
    """The agents that have been prompted lately. Only the walk's status lists them."""

    def lines(self) -> list[str]:
        return [
            f"Lead: {self.lead}. {self.lead.why}",
            *([f"Task: {self.task}"] if self.task else []),
            *(f"{session_key}: {lead}" for session_key, lead in self.agents.items()),
            *(["History:"] if self.history else []),
            *(f"  {minute(event.at)}  {_describe(event)}" for event in self.history),
        ]


def _describe(event: Event) -> str:
    data = event.data
    if event.type is EventType.PERSONA_AUTO_CHANGED:
        return f"auto {'on' if data['on'] else 'off'}"
    how = "by hand" if data["manual"] else "detected"
    task = f": {data['task']}" if data["task"] else ""
    return f"{data['from'] or NO_PERSONA} to {data['persona'] or NO_PERSONA}, {how}{task}"


async def remember_task(session: Session, session_key: str, text: str, found: Detection) -> None:
    """Remember what was asked about, so that a switch that follows can correct the answer."""
    if session.caller.read_only or not (task := task_summary(text)):
        return
    async with session.db.transaction():
        lead = lead_persona.chosen(session, await routing_sessions.get(session.db, session_key))
        lead = lead or Lead(found.persona, False, task_summary(found.why))
        state = RoutingSession(lead, task, found.persona, session.now())
        await routing_sessions.save(session.db, session_key, state)


async def case_of(session: Session, item: str) -> Case:
    from gembawalk.core.backlog import work

    return await work.case(session, await work.find(session, item))


async def current_task(session: Session, session_key: str) -> tuple[Case | None, str]:
    """Return an agent's last prompt or, for the walk, a text just asked about or the item in view."""
    state = await routing_sessions.get(session.db, session_key)
    if session.now() - state.at < (_ASKED_SECONDS if session_key == WALK_SESSION else IDLE_SECONDS):
        return None, state.task
    if session_key != WALK_SESSION:
        return None, ""

    from gembawalk.core.backlog import work
    from gembawalk.store import walks

    walk = await walks.get(session.db, await walks.open_id(session.db))
    in_view = [walk.cursor] if walk and walk.state == "active" else []
    for found in (await work.get(session, in_view)).values():
        return await work.case(session, found), task_summary(found.item.title)
    return None, ""


async def switch(
    session: Session, session_key: str, persona: str, item: str = "", text: str = ""
) -> str:
    """Choose the lead by hand, and return the task that the choice is remembered for, if any."""
    case = await case_of(session, item) if item else None
    if not case and not text.strip():
        case, text = await current_task(session, session_key)
    await lead_persona.switch(session, persona, case, session_key=session_key, text=text)
    return task_summary(case.item.title if case else text)


async def status(session: Session, session_key: str) -> Status:
    db = session.db
    state = await routing_sessions.get(db, session_key)
    case, task = await current_task(session, session_key)
    if case:
        lead = await lead_persona.lead_for(session, case)
    elif task and not state.lead.manual:
        lead = state.lead
    else:
        lead = lead_persona.chosen(session, state) or RoutingSession().lead
    others = await routing_sessions.latest(db, _MAX_AGENTS) if session_key == WALK_SESSION else {}
    since = session.now() - IDLE_SECONDS
    agents = {key: s.lead for key, s in others.items() if key != session_key and s.at > since}
    history = await events.of_routing_session(db, session_key, _MAX_HISTORY)
    return Status(session_key, lead, task, history, agents)


async def set_auto(session: Session, on: bool, *, session_key: str = WALK_SESSION) -> None:
    """Turn detection on or off. Turning it off keeps whoever leads now."""
    session.must_be_writable()
    now = (await status(session, session_key)).lead
    async with session.db.transaction():
        old = await routing_sessions.get(session.db, session_key)
        if old.lead.manual != on:
            return
        waiting = Lead(None, False, "Detection picks from the next task on.")
        lead = waiting if on else Lead(now.persona, True, "Detection is off.")
        await routing_sessions.save(session.db, session_key, replace(old, lead=lead))
        change = {"persona": lead.persona, "on": on, "seat": session_key}
        await session.log(EventType.PERSONA_AUTO_CHANGED, **change)
