"""The one way to a model: consent, redaction, the cache, the budgets and the ledger."""

import asyncio
import importlib
from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, TypeVar

import msgspec
from msgspec import Struct

from gembawalk.config.settings import Tiers
from gembawalk.core import models
from gembawalk.core.session import Session
from gembawalk.domain.dates import day, midnight
from gembawalk.domain.persona import Persona, Tier
from gembawalk.domain.prompts import Prompt
from gembawalk.domain.secrets import redact
from gembawalk.domain.text import digest, dollars
from gembawalk.llm.request import ModelError, Request, UnbilledError, Usage, schema_of
from gembawalk.store import calls, walks
from gembawalk.store.calls import Charge, Reply

if TYPE_CHECKING:
    from gembawalk.llm.client import Client

T = TypeVar("T")
REPLY_CAPS: dict[Tier, int] = {"haiku": 200, "sonnet": 4000, "opus": 8000}
"""In tokens. The larger models always think, and their thinking counts."""
DEADLINES: dict[Tier, float] = {"haiku": 20, "sonnet": 90, "opus": 180}
_FRAMING_TOKENS = 300


class Call(Struct, frozen=True):
    purpose: str
    persona: Persona
    tier: Tier
    prompt: Prompt
    purse: Literal["walk", "verdicts"] = "walk"


async def ask(
    session: Session, call: Call, shape: type[T], check: Callable[[T], None] | None = None
) -> tuple[T, Reply]:
    """An answer of the given shape, or ModelError. Only one that passes `check` is cached."""
    if not await models.usable(session):
        raise ModelError("models are off")
    request = Request(
        getattr(session.settings.tiers, call.tier),
        redact(call.prompt.system),
        [{"role": "user", "content": redact(call.prompt.text)}],
        REPLY_CAPS[call.tier],
        schema_of(shape),
        may_think=call.tier != "haiku",
    )
    key = digest(request)
    cached = await calls.reply(session.db, key)
    reply = cached or await _send(session, call, request)
    try:
        answer = msgspec.json.decode(reply.text, type=shape)
    except msgspec.MsgspecError:
        raise ModelError("the answer was not in the form that was asked for") from None
    if check:
        check(answer)
    if not cached:
        await calls.keep_reply(session.db, key, reply)
    return answer, reply


async def _client(session: Session) -> "Client":
    if session.client is None:
        module = await asyncio.to_thread(importlib.import_module, "gembawalk.llm.client")
        client = await asyncio.to_thread(module.Client)
        session.closing.push_async_callback(client.close)
        session.client = session.client or client
    return session.client


def _cost(call: Call, model: str, usage: Usage) -> tuple[float, bool]:
    """A model with no known price is charged as its tier's default, so that budgets still bind."""
    from gembawalk.llm.client import price

    known = price(model, usage)
    stand_in = known if known is not None else price(getattr(Tiers(), call.tier), usage)
    if stand_in is None:
        raise UnbilledError(f"no price is known for {model}, or for the {call.tier} tier")
    return stand_in, known is not None


async def _send(session: Session, call: Call, request: Request) -> Reply:
    client, db = await _client(session), session.db
    # No token is shorter than a byte, and writing to the prompt cache is the dearest input.
    most = Usage(
        cache_write=len(msgspec.json.encode(request)) + _FRAMING_TOKENS, output=request.max_tokens
    )
    line = await _reserve(session, call, request.model, *_cost(call, request.model, most))
    try:
        response = await client.send(request, DEADLINES[call.tier])
    except (ModelError, asyncio.CancelledError) as error:
        # A call that may have been billed keeps its reservation.
        async with db.transaction():
            await calls.fail(db, line, str(error) or "cancelled")
            if isinstance(error, UnbilledError):
                await calls.settle(db, line, 0, 0, 0)
        raise
    cost, priced = _cost(call, request.model, response.usage)
    async with db.transaction():
        await calls.settle(db, line, cost, response.usage.input, response.usage.output)
        if response.fault:
            await calls.fail(db, line, response.fault)
    if response.fault:
        raise ModelError(response.fault)
    return Reply(response.text, request.model, cost if priced else None)


async def _reserve(session: Session, call: Call, model: str, worst: float, priced: bool) -> int:
    """Checked and written in one transaction, so that two processes cannot both take the last cent."""
    db, budgets, own = session.db, session.settings.budgets, call.persona.budget_policy
    today, role = midnight(day(session.now())), call.persona.role
    async with db.transaction():
        walk = await walks.open_id(db)
        spent_today = await calls.charged(db, today, purse=call.purse)
        limits: list[tuple[str, float | None, float]]
        if call.purse == "verdicts":
            limits = [("a day's verdicts", budgets.verdicts, spent_today)]
        else:
            limits = [("a day", budgets.day, spent_today)]
            limits += [("one note", budgets.note if call.tier == "haiku" else None, 0)]
            spent = await calls.charged(db, purse="walk", walk=walk) if walk else 0
            limits += [("a walk", budgets.walk, spent)]
        by_persona = await calls.charged(db, today, persona=call.persona.id, purse=call.purse)
        limits += [(f"one call by {role}", own.max_per_invocation_dollars, 0)]
        limits += [(f"a day of {role}", own.max_per_day_dollars, by_persona)]
        for what, limit, used in limits:
            if limit is not None and used + worst > limit:
                raise UnbilledError(
                    f"the budget of {dollars(limit)} for {what} does not cover this call"
                )
        who = call.persona.id
        return await calls.reserve(
            db, Charge(session.now(), walk, who, call.purpose, call.purse, model, worst, priced)
        )
