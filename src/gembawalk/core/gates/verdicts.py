"""Model verdicts at a gate, and the consensus that can excuse a violation.

A verdict can only add an objection. It stands until its inputs change, with or without a model.
"""

import asyncio
from collections.abc import Sequence

from msgspec.structs import replace

from gembawalk.core.gates import roster
from gembawalk.core.models import consent, gateway
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest, shorten
from gembawalk.domain.gates.checks import GateFacts
from gembawalk.domain.gates.rule import Objection
from gembawalk.domain.gates.scope import VERDICT
from gembawalk.domain.personas.persona import Authority, Persona, Purview
from gembawalk.domain.prompts import context, prompts
from gembawalk.domain.signals import PROJECT_SIGNALS, examine
from gembawalk.domain.walk.outcome import Opinion
from gembawalk.domain.work.phases import Phase, entered
from gembawalk.llm.request import ModelError
from gembawalk.store import gates

MATERIAL_TOKENS = 8000
_MAX_ITEMS = 12


def _material(
    session: Session, persona: Persona, facts: GateFacts, purview: Purview | None = None
) -> str:
    cases = list(facts.cases_for(purview) if purview else facts.cases)
    parts = []
    if facts.transition.kind == "phase":
        found = filter(None, (signal(facts.project) for signal in PROJECT_SIGNALS.values()))
        lines = [f"phase: {facts.phase}", f"items in progress: {len(cases)}"]
        parts.append("\n".join(lines + [f"{each.text} {each.quote}" for each in found]))
    cases = sorted(cases, key=lambda case: case.item.priority)[:_MAX_ITEMS]
    for case in cases:
        pointers = [found for found in examine(case).values() if found.where != "ticket"]
        built = context.build(
            case, persona.context, pointers, MATERIAL_TOKENS // len(cases), session.known
        )
        parts.append(built.text)
    return "\n\n".join(parts)


def _inputs(purview: Purview, facts: GateFacts) -> list[str]:
    """Fingerprint only the work, so that a new label, comment or persona file releases nothing.

    There is one for each of `Case.fingerprints`, and so the one to store comes first.
    """
    cases = facts.cases_for(purview)
    whole = (facts.project.tree, [bug.fingerprinted for bug in facts.project.critical_bugs])
    project = whole if facts.transition.kind == "phase" else None
    ways = zip(*([(c.item.prose, each) for each in c.fingerprints] for c in cases), strict=True)
    return [digest(work, project) for work in ways] or [digest([], project)]


async def objections(
    session: Session,
    reviewers: Sequence[tuple[Persona, Purview]],
    facts: GateFacts,
    *,
    ask: bool,
    retry: bool,
) -> list[Objection]:
    transition = facts.transition

    async def objection_of(persona: Persona, purview: Purview) -> Objection | None:
        all_inputs = _inputs(purview, facts)
        inputs = all_inputs[0]

        def key(subject: str, inputs: str = inputs) -> str:
            return digest(persona.id, transition.kind, subject, inputs)

        async def on_record(subject: str) -> tuple[bool, Objection | None]:
            for each in all_inputs:
                if (stored := await gates.verdict(session.db, key(subject, each)))[0]:
                    return stored
            return False, None

        # An objection to entering a phase also stands against jumping over it.
        phase_change = transition.kind == "phase"
        skipped = entered(facts.phase, Phase(transition.subject))[:-1] if phase_change else ()
        earlier = [(await on_record(phase))[1] for phase in skipped]
        known, found = await on_record(transition.subject)
        if ask and (not known or (retry and found and found.incomplete)):
            fresh = await _ask(session, persona, purview, facts, inputs)
            await gates.save_verdict(session.db, key(transition.subject), fresh)
            known, found = await on_record(transition.subject)
        standing = (each for each in earlier if each and not (known and each.incomplete))
        found = found or next(standing, None)
        return found and replace(found, authority=purview.blocking_authority, transition=transition)

    can_block = [each for each in reviewers if each[1].blocking_authority is not Authority.ADVISORY]
    return list(filter(None, await asyncio.gather(*(objection_of(*each) for each in can_block))))


async def _ask(
    session: Session, persona: Persona, purview: Purview, facts: GateFacts, inputs: str
) -> Objection | None:
    transition = facts.transition
    material = await asyncio.to_thread(_material, session, persona, facts, purview)

    def objection(reason: str, evidence: str, fix: str) -> Objection:
        authority, item = purview.blocking_authority, transition.item
        return Objection(
            persona.id, authority, transition, VERDICT, reason, evidence, fix, inputs, item
        )

    def check_quote(answer: prompts.VerdictAnswer) -> None:
        if answer.objection and not gateway.was_sent(session, material, answer.quote):
            raise ModelError("it objected with a quote that is not in the material")

    prompt = prompts.verdict(persona, purview, transition, material)
    call = gateway.Call("verdict", persona, "sonnet", prompt, transition.item)
    try:
        answer, reply = await gateway.ask(session, call, prompts.VerdictAnswer, check_quote)
    except ModelError as error:
        reason = f"The model's verdict could not be completed: {error}."
        failed = objection(reason, "", "Try again once the model answers.")
        return replace(failed, inputs=digest(inputs, None), incomplete=True)
    if not answer.objection:
        return None
    reason = f"{shorten(answer.reason, 400)} ({reply.model})"
    return objection(reason, shorten(answer.quote, 160), "Change the work that it quotes.")


async def consensus(
    session: Session, holds: Sequence[Objection], facts: Sequence[GateFacts]
) -> list[Opinion]:
    """Ask the two most senior managers who are not themselves objecting for their opinions."""
    if not await consent.usable(session):
        raise GembaError(
            "consensus needs a model; switch models on, or override with a justification"
        )
    objectors = {objection.persona for objection in holds}
    others = [
        (persona, persona.purview.blocking_authority.strength)
        for persona in await roster.gatekeepers(session)
        if persona.purview and persona.variety == "manager" and persona.id not in objectors
    ]
    if len(others) < 2:
        raise GembaError("consensus needs two other managers with a purview, and there are not two")

    async def opinion(persona: Persona) -> Opinion:
        parts = [await asyncio.to_thread(_material, session, persona, each) for each in facts]
        prompt = prompts.exception(persona, holds, "\n\n".join(parts))
        call = gateway.Call("consensus", persona, "sonnet", prompt)
        try:
            answer, _ = await gateway.ask(session, call, prompts.ExceptionAnswer)
        except ModelError as error:
            return Opinion(persona.id, False, f"No opinion could be had: {error}.")
        return Opinion(persona.id, answer.acceptable, shorten(answer.reason, 400))

    senior = sorted(others, key=lambda pair: -pair[1])[:2]
    return list(await asyncio.gather(*(opinion(persona) for persona, _ in senior)))
