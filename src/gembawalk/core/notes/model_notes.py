"""Notes and framing from a model. One whose quote is not in what was sent is dropped."""

import asyncio
from collections.abc import Callable

from msgspec.structs import replace

from gembawalk.core.models import gateway
from gembawalk.core.session import Session
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import digest, shorten
from gembawalk.domain.notes.choosing import Speaker
from gembawalk.domain.notes.note import RULES, Note, Occasion
from gembawalk.domain.personas.persona import PROJECT_MANAGER, Persona
from gembawalk.domain.prompts import context, prompts
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.framing import Framing
from gembawalk.store import events
from gembawalk.store.calls import Reply

REQUEST_TOKENS = 1350  # by our estimate: a real tokenizer can count a tenth more
_OVERHEAD_TOKENS = 110  # the answer's schema, and the message's own framing
_MIN_MATERIAL_TOKENS = 300
_MAX_NOTE_LENGTH = 320


async def _ask(
    session: Session,
    brief: Brief,
    persona: Persona,
    purpose: str,
    system: str,
    wrap: Callable[[str], str],
) -> tuple[str, str, Reply] | None:
    """Return the persona's note, its quote and the reply, or None if it passed or misquoted."""
    budget = REQUEST_TOKENS - _OVERHEAD_TOKENS - context.tokens(system + wrap(""))
    budget = max(budget, _MIN_MATERIAL_TOKENS)
    material = await asyncio.to_thread(brief.material, persona, budget, session.known)
    prompt, tier = prompts.Prompt(system, wrap(material.text)), persona.perspective.cost_tier
    item, cap = brief.case.item.id, gateway.ROOM_TO_THINK
    call = gateway.Call(purpose, persona, tier, prompt, item, material.pruned, reply_cap=cap)
    answer, reply = await gateway.ask(session, call, prompts.NoteAnswer)
    if not answer.note.strip():
        return None
    if not gateway.was_sent(session, material.text, answer.quote):
        async with session.db.transaction():
            if await events.first_time(session.db, digest(prompt, reply.text)):
                why = "its quote is not in what was sent"
                await session.log(EventType.PERSPECTIVE_DROPPED, persona.id, item=item, why=why)
        return None
    return shorten(answer.note, _MAX_NOTE_LENGTH), shorten(answer.quote, 160), reply


async def note(session: Session, brief: Brief, speaker: Speaker, occasion: Occasion) -> Note | None:
    persona = speaker.persona
    system = prompts.note_system(persona, session.workspace.root.name)

    def wrap(material: str) -> str:
        return prompts.note_text(material, speaker.finding, brief.lifecycle)

    said = await _ask(session, brief, persona, "note", system, wrap)
    if said is None:
        return None
    text, quote, reply = said
    item, now = brief.case.item.id, session.now()
    signal = speaker.finding.signal if speaker.finding else ""
    return Note(
        persona.id, item, text, quote, "", occasion, now, reply.model, reply.cost_usd, signal
    )


def project_manager(session: Session) -> Persona:
    return session.roster.get(PROJECT_MANAGER)


async def framing(session: Session, brief: Brief) -> Framing:
    """Have a model reword the framing. The actions stay, since the operator may be about to accept."""
    persona, by_rule = project_manager(session), brief.framing
    if by_rule.origin != RULES:
        return by_rule  # it comes from a conversation
    proposal = shorten(redact(by_rule.proposal(brief.case.item.id), session.known), 300)
    system = prompts.framing_system(persona, session.workspace.root.name)

    def wrap(material: str) -> str:
        return prompts.framing_text(material, by_rule.text, proposal)

    said = await _ask(session, brief, persona, "framing", system, wrap)
    if said is None:
        return by_rule
    text, _, reply = said
    return replace(by_rule, text=text, origin=reply.model, cost_usd=reply.cost_usd)
