"""What a call may cost. Verdicts and agents each have a budget pool of their own."""

from gembawalk.core.session import Session
from gembawalk.domain.base.dates import day, midnight
from gembawalk.domain.base.text import dollars
from gembawalk.domain.personas.persona import Persona, Tier
from gembawalk.llm.request import UnbilledError
from gembawalk.store import calls
from gembawalk.store.calls import Charge


def budget_pool(session: Session, purpose: str) -> str:
    if session.caller.is_agent:
        return "agents"
    return "verdicts" if purpose in ("verdict", "consensus") else "walk"


def consult_ceiling(session: Session, persona: Persona) -> float:
    usual, own = session.settings.budgets.consult, persona.budget_policy.max_per_invocation_dollars
    return usual if own is None else min(usual, own)


async def reserve(
    session: Session, charge: Charge, persona: Persona, tier: Tier, spent: float
) -> int:
    """Check the budgets and reserve in one transaction, so no two processes take the last cent."""
    db, budgets, own = session.db, session.settings.budgets, persona.budget_policy
    today, pool = midnight(day(charge.at)), charge.budget_pool
    pool_name, pool_limit = {
        "walk": ("a day", budgets.day),
        "verdicts": ("a day's verdicts", budgets.verdicts),
        "agents": ("a day of agents' requests", budgets.agents),
    }[pool]
    async with db.transaction():
        by_persona = await calls.charged(db, pool, today, persona=persona.id)
        limits: list[tuple[str, float | None, float]] = [
            (pool_name, pool_limit, await calls.charged(db, pool, today)),
            ("one note", budgets.note if tier == "haiku" else None, 0),
            ("one consult", budgets.consult if charge.purpose == "consult" else None, spent),
            (f"one call by {persona.role}", own.max_per_invocation_dollars, spent),
            (f"a day of {persona.role}", own.max_per_day_dollars, by_persona),
        ]
        if pool == "walk":
            used = await calls.charged(db, pool, 0, walk=charge.walk) if charge.walk else 0
            limits.append(("a walk", budgets.walk, used))
        for what, limit, used in limits:
            if limit is not None and used + charge.dollars > limit:
                budget = f"the budget of {dollars(limit)} for {what}"
                raise UnbilledError(f"{budget} does not cover this call")
        return await calls.reserve(db, charge)
