"""Talk with the Project Manager about an item. Other personas may put in a word."""

import asyncio
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from gembawalk.core.backlog import work
from gembawalk.core.models import gateway
from gembawalk.core.notes import model_notes, perspectives
from gembawalk.core.session import Session
from gembawalk.core.walk import briefs
from gembawalk.core.walk import walks as walking
from gembawalk.domain.base.dates import day
from gembawalk.domain.base.errors import UsageError, required
from gembawalk.domain.base.events import EventType
from gembawalk.domain.notes.choosing import SpeakerContext, choose
from gembawalk.domain.notes.note import Note, Occasion
from gembawalk.domain.prompts import prompts
from gembawalk.domain.signals import examine
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.transcript import Turn, recap
from gembawalk.domain.work.actions import Action, Kind, bounded, make_action
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import Comment, Item
from gembawalk.domain.work.rule import by_id
from gembawalk.llm.request import tool
from gembawalk.store import events, turns, walks

MATERIAL_TOKENS = 4000
_MAX_ACTIONS = 8
_TurnKind = Literal["operator", "reply", "note", "consult"]


async def keep(
    session: Session, item: str, kind: _TurnKind, speaker: str, text: str, **details: Any
) -> Turn:
    """Return the turn as it is stored, so that a proposal is shown as it would be carried out."""
    async with session.write_transaction():
        walk = await walks.open_id(session.db)
        turn = Turn(item, walk, session.now(), kind, speaker, text, **details)
        turn = await turns.add(session.db, turn)
        said = {"walk": walk, "item": item or None, "kind": kind, "text": text}
        await session.log(EventType.WALK_TURN, speaker, **said)
    return turn


async def transcript(session: Session, walk: int) -> list[Turn]:
    return await turns.of_walk(session.db, walk)


async def say(
    session: Session,
    item: str,
    text: str,
    on_text: gateway.OnText = lambda _: None,
    speaker_context: SpeakerContext | None = None,
) -> list[Turn]:
    """Return the turns that answer `text`, which is always kept. An answer cut short is not kept."""
    text = bounded(required(text, "what you say"), "that", 8000).strip()
    brief = await briefs.brief(session, await work.find(session, item))
    context = speaker_context or await perspectives.speaker_context(session)
    name = brief.case.item.id
    asked = await keep(session, name, "operator", session.caller.actor, text)
    if context.with_model:
        reply = await _reply(session, brief, text, on_text)
        return [reply, *await _volunteers(session, context, brief, [asked, reply])]
    by_rule = f"With no model I can only keep that on record. As it stands: {brief.framing.text}"
    reply = await keep(session, name, "reply", model_notes.project_manager(session).id, by_rule)
    return [reply, *await _volunteers(session, context, brief, [asked])]


async def _reply(session: Session, brief: Brief, text: str, on_text: gateway.OnText) -> Turn:
    manager, name = model_notes.project_manager(session), brief.case.item.id
    material = await asyncio.to_thread(brief.material, manager, MATERIAL_TOKENS, session.known)
    walk = await walking.current(session)
    resumed = await events.latest(session.db, 1, EventType.WALK_RESUMED)
    parts = (
        material.text,
        *(f"[waits for the lead]\n{raised.text}" for raised in brief.escalations[:5]),
        f"[proposal so far]\n{brief.framing.proposal(name)}",
        f"today: {day(session.now())}; phase: {await session.phase()}",
        recap(
            brief.turns,
            walk.standing if walk else (),
            resumed[0].at if resumed else 0,
            session.known,
        ),
    )
    system = prompts.talk_system(manager, session.workspace.root.name)
    fenced = prompts.fenced("\n\n".join(filter(None, parts)))
    prompt = prompts.Prompt(system, f"{fenced}\n\nThe lead says: {text}")
    tools = [tool("propose", prompts.Propose)]
    call = gateway.Call("conversation", manager, "sonnet", prompt, name, material.pruned)
    reply = await gateway.converse(session, replace(call, tools=tools), on_text)
    calls = [block["input"] for block in reply.blocks if block.get("name") == "propose"]
    proposal = calls[-1] if calls else {"actions": []}
    words = _answer(reply.text, proposal)
    actions: tuple[Action, ...] = ()
    try:
        actions = _proposed(brief, proposal, session.now())
    except (UsageError, msgspec.ValidationError) as error:
        words += f"\n\n(Its proposal was dropped: {error}.)"
    words = words.strip() or "I propose this."
    details = {"origin": reply.model, "cost_usd": reply.cost_usd, "version": brief.version}
    return await keep(session, name, "reply", manager.id, words, actions=actions, **details)


def _answer(text: str, proposal: dict[str, Any]) -> str:
    """The answer is asked for inside the proposal, but a model may put it before, or in both."""
    inside = proposal.get("answer")
    before, inside = text.strip(), inside.strip() if isinstance(inside, str) else ""
    if before in inside or inside in before:
        return max(before, inside, key=len)
    return f"{before}\n\n{inside}"


def _proposed(brief: Brief, proposal: dict[str, Any], now: float) -> tuple[Action, ...]:
    """Return the proposed actions, checked as if the operator had typed them, on this item only."""
    wanted = msgspec.convert(proposal.get("actions"), list[prompts.Proposed])
    if len(wanted) > _MAX_ACTIONS:
        raise UsageError(f"it has more than {_MAX_ACTIONS} actions")
    item = brief.case.item.id
    actions = (make_action(Kind(each.kind), item, each.value, now) for each in wanted)
    return tuple(map(brief.with_target, actions))


async def _volunteers(
    session: Session, context: SpeakerContext, brief: Brief, said: list[Turn]
) -> list[Turn]:
    """Triggers look at the turn alone, so that nobody repeats what the sidebar already has."""
    item, now = brief.case.item, session.now()
    text = "\n".join(turn.text for turn in said)
    on_words = by_id(rule for each in brief.case.rules.values() for rule in each if rule.says)
    as_case = Case(Item(item.id, "", item.source, description=text), now, rules=on_words)
    findings = {name: f for name, f in examine(as_case).items() if f.quote and not f.remedy}
    panel = choose(context, as_case, findings, Occasion.TURN)
    talk = (*item.comments, *(Comment(turn.speaker, turn.text, now) for turn in said))
    with_talk = replace(brief, case=replace(brief.case, item=replace(item, comments=talk)))
    by_model: dict[str, Note | None] = {}
    if context.with_model:
        by_model, _ = await perspectives.ask_panel(session, with_talk, panel)
    await perspectives.offer(session, notes := panel.notes(now, by_model))
    kept = []
    for note in notes:
        details = {"origin": note.origin, "cost_usd": note.cost_usd, "evidence": note.evidence}
        kept.append(await keep(session, item.id, "note", note.persona, note.text, **details))
    return kept
