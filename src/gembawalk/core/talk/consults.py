"""Ask one persona a question, at its consult model, with tools to look at the real work."""

import asyncio
from collections import Counter
from functools import partial
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.core.backlog import work
from gembawalk.core.models import budgets, consent, gateway
from gembawalk.core.session import Session
from gembawalk.core.talk import conversation
from gembawalk.core.talk.consult_tools import Tools
from gembawalk.core.walk import briefs
from gembawalk.domain.base.errors import GembaError, choice, required
from gembawalk.domain.notes.note import RULES
from gembawalk.domain.prompts import context, prompts
from gembawalk.domain.prompts.allowance import Allowance, allowance
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.walk.transcript import Turn, recap
from gembawalk.domain.walk.walk import Choice, Verb
from gembawalk.domain.work.actions import bounded
from gembawalk.llm.request import ModelError

MAX_TURNS = 6
MAX_TOOLS_A_TURN = 5
HANDED_OFF = "This has been handed to you. What do you make of it, and what should happen next?"
_MIN_CONTEXT_TOKENS = 400


class Plan(Struct, frozen=True):
    """A consult before anything is sent."""

    call: gateway.Call
    question: str
    brief: Brief | None
    allowance: Allowance
    context: context.Context
    tools: Tools


class Explanation(Struct, frozen=True):
    model: str
    allowance: Allowance
    system: str
    sent: str
    dropped: list[dict[str, Any]]
    tools: list[str]
    first_call_usd: float | None
    """The most that the first turn can cost; None for a model whose price is not known."""
    ceiling_usd: float


async def plan(
    session: Session, who: str, question: str, item: str | None = None, skill: str | None = None
) -> Plan:
    persona, skills = session.roster.get(who), session.roster.skills
    question = bounded(required(question, "the question"), "the question", 8000).strip()
    if skill is not None and not (own := [name for name in persona.skills if name in skills]):
        raise GembaError(f"{persona.role} has no skills; its file can opt into some")
    method = None if skill is None else skills[choice(f"skill of {persona.role}", skill, own)]
    brief = await briefs.brief(session, await work.find(session, item)) if item else None
    case = brief.case if brief else None
    allowed = allowance(persona.context, question, case, with_skill=bool(method))
    project, tools = session.workspace.root.name, Tools(session)
    system = prompts.consult_system(persona, project, method)
    heading = f"project: {project}; phase: {await session.phase()}"
    own_model = persona.model.model if persona.model.vendor.lower() == "anthropic" else ""
    cap = min(allowed.answer, persona.model.max_tokens or allowed.answer)

    def within(budget: int) -> Plan:
        material = brief.material(persona, budget, session.known) if brief else context.Context("")
        said = recap(brief.turns, (), 0, session.known) if brief else ""
        text = prompts.fenced("\n\n".join(filter(None, (heading, material.text, said))))
        prompt = prompts.Prompt(system, f"{text}\n\nThe lead asks: {question}")
        about = case.item.id if case else None
        call = gateway.Call("consult", persona, "opus", prompt, about, material.pruned)
        call = replace(call, model=own_model, reply_cap=cap, tools=tools.declared)
        granted = replace(allowed, context=budget, answer=cap)
        return Plan(call, question, brief, granted, material, tools)

    def fitted(priced: bool) -> Plan:
        """A persona with a small budget of its own gets less context, and not a refusal."""
        made = within(budget := allowed.context)
        limit = budgets.consult_ceiling(session, persona)
        while priced and budget > 2 * _MIN_CONTEXT_TOKENS and _worst_cost(session, made)[0] > limit:
            made = within(budget := budget * 2 // 3)
        return made

    return await asyncio.to_thread(fitted, await consent.usable(session))


def _worst_cost(session: Session, made: Plan) -> tuple[float, bool]:
    return gateway.worst_cost(session, "opus", gateway.request_for(session, made.call))


def explain(session: Session, made: Plan) -> Explanation:
    request, (worst, priced) = gateway.request_for(session, made.call), _worst_cost(session, made)
    dropped: Counter[tuple[str, str]] = Counter()
    for piece in (piece for piece in made.context.pieces if piece.dropped):
        dropped[piece.part, piece.dropped] += context.tokens(piece.text)
    return Explanation(
        request.model,
        replace(made.allowance, answer=request.max_tokens),
        request.system,
        request.messages[0]["content"][0]["text"],
        [{"part": part, "why": why, "tokens": size} for (part, why), size in dropped.items()],
        [each["name"] for each in request.tools],
        worst if priced else None,
        budgets.consult_ceiling(session, made.call.persona),
    )


async def consult(session: Session, made: Plan, on_text: gateway.OnText = lambda _: None) -> Turn:
    """The question and the answer stay on the item. An answer that is cut short is not kept."""
    persona, item = made.call.persona, made.call.item or ""
    question = f"To {persona.role}: {made.question}"
    await conversation.keep(session, item, "operator", session.caller.actor, question)
    keep_answer = partial(conversation.keep, session, item, "consult", persona.id)
    if not await consent.usable(session):
        return await keep_answer(_by_rule(made), origin=RULES, cost_usd=0.0)
    text, model, cost = await _with_tools(session, made, on_text)
    return await keep_answer(text, origin=model, cost_usd=cost)


class FollowUp(Struct, frozen=True):
    """What came of the consult that follows a hand-off."""

    reply: Turn | None = None
    cause: str = ""
    """Why there is no reply, if the consult failed."""

    @property
    def failure(self) -> str:
        return self.cause and f"it is handed off, but there is no answer: {self.cause}"


def needs_follow_up(chosen: Choice, outcome: Outcome) -> bool:
    return chosen.verb is Verb.HANDOFF and outcome.outcome == "done"


async def follow_up(
    session: Session, chosen: Choice, outcome: Outcome, on_text: gateway.OnText = lambda _: None
) -> FollowUp:
    """Once a hand-off is done, consult its persona. After any other decision, do nothing."""
    if not needs_follow_up(chosen, outcome):
        return FollowUp()
    try:
        made = await plan(session, chosen.persona, chosen.note or HANDED_OFF, chosen.item)
        return FollowUp(await consult(session, made, on_text))
    except GembaError as error:
        return FollowUp(cause=str(error))


def _by_rule(made: Plan) -> str:
    found = made.brief.findings_of(made.call.persona) if made.brief else []
    lines = [f"- {each.text} ({each.where}: {each.quote})" for each in found]
    result = "this:" if lines else "nothing."
    excuse = "" if made.question == HANDED_OFF else "With no model I cannot answer that. "
    return "\n".join([f"{excuse}My rules find {result}", *lines])


async def _with_tools(
    session: Session, made: Plan, on_text: gateway.OnText
) -> tuple[str, str, float | None]:
    call = made.call
    for turn in range(1, MAX_TURNS + 1):
        call = replace(call, must_answer=turn == MAX_TURNS)
        reply = await gateway.converse(session, call, on_text)
        spent = call.spent + reply.charged
        wanted = [block for block in reply.blocks if block["type"] == "tool_use"]
        if not wanted:
            cost = None if reply.cost_usd is None else spent
            return reply.text.strip(), reply.model, cost
        allowed = wanted[:MAX_TOOLS_A_TURN]
        on_text("".join(f"\n({each['name'].replace('_', ' ')})\n" for each in allowed))
        # Every call needs a result, so those past the limit are answered as unknown.
        refused = [each | {"name": ""} for each in wanted[MAX_TOOLS_A_TURN:]]
        results = [await made.tools.result(each) for each in allowed + refused]
        asked = {"role": "assistant", "content": reply.blocks}
        answered = {"role": "user", "content": results}
        call = replace(call, later=[*call.later, asked, answered], spent=spent, tokens_pruned=0)
    raise ModelError(f"it was still looking after {MAX_TURNS} turns")
