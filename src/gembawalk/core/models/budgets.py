"""What a call may cost. Verdicts and agents each have a purse of their own."""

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
    """Checked and written in one transaction, so that two processes cannot both take the last cent."""
    db, budgets, own = session.db, session.settings.budgets, persona.budget_policy
    today = midnight(day(charge.at))
    daily = {
        "walk": ("a day", budgets.day),
        "verdicts": ("a day's verdicts", budgets.verdicts),
        "agents": ("a day of agents' requests", budgets.agents),
    }
    async with db.transaction():
        by_persona = await calls.charged(
            db, today, persona=persona.id, budget_pool=charge.budget_pool
        )
        limits: list[tuple[str, float | None, float]] = [
            (
                *daily[charge.budget_pool],
                await calls.charged(db, today, budget_pool=charge.budget_pool),
            ),
            ("one note", budgets.note if tier == "haiku" else None, 0),
            ("one consult", budgets.consult if charge.purpose == "consult" else None, spent),
            (f"one call by {persona.role}", own.max_per_invocation_dollars, spent),
            (f"a day of {persona.role}", own.max_per_day_dollars, by_persona),
        ]
        if charge.budget_pool == "walk":
            so_far = (
                await calls.charged(db, budget_pool="walk", walk=charge.walk) if charge.walk else 0
            )
            limits.append(("a walk", budgets.walk, so_far))
        for what, limit, used in limits:
            if limit is not None and used + charge.dollars > limit:
                raise UnbilledError(
                    f"the budget of {dollars(limit)} for {what} does not cover this call"
                )
        return await calls.reserve(db, charge)
