"""The one way to a model: consent, redaction, the cache, the budgets and the ledger."""

import asyncio
import importlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

from gembawalk.config.settings import Provider, Tiers
from gembawalk.core.models import budgets, consent
from gembawalk.core.session import Session
from gembawalk.domain.base.secrets import redact, redact_all
from gembawalk.domain.base.text import contains_quote, digest
from gembawalk.domain.personas.persona import Persona, Tier
from gembawalk.domain.prompts.prompts import Prompt
from gembawalk.llm import model_names
from gembawalk.llm.request import (
    ModelError,
    Request,
    UnavailableError,
    UnbilledError,
    Usage,
    schema_of,
    with_cache_mark,
)
from gembawalk.store import calls, walks
from gembawalk.store.calls import Charge, Reply

if TYPE_CHECKING:
    from gembawalk.llm.client import Client

T = TypeVar("T")
Answer = TypeVar("Answer", bound=Struct)
OnText = Callable[[str], None]
REPLY_CAPS: dict[Tier, int] = {"haiku": 200, "sonnet": 4000, "opus": 16_000}
"""The caps are in tokens, and thinking counts."""
ROOM_TO_THINK = 1500
"""Within this many tokens a model is told not to think. One that has to is given this many."""
DEADLINES: dict[Tier, float] = {"haiku": 20, "sonnet": 90, "opus": 240}
_PAUSE_SECONDS = 30
_UNSEEN_TOKENS = 600  # what the service adds to a request, for its tools and its format
_VOLUNTEERED = ("note", "framing")


class Call(Struct, frozen=True):
    purpose: str
    persona: Persona
    tier: Tier
    prompt: Prompt
    item: str | None = None
    tokens_pruned: int = 0
    model: str = ""
    """The model that a persona asks for in place of the tier's."""
    reply_cap: int | None = None
    """This caps the reply's tokens, if it is lower than the tier's cap."""
    tools: Sequence[dict[str, Any]] = ()
    later: Sequence[dict[str, Any]] = ()
    """The turns after the first: the model's tool calls, and their results."""
    must_answer: bool = False
    spent: float = 0.0
    """What the earlier turns of the same consult took."""


def _model(session: Session, call: Call) -> str:
    """On a cloud, a name also picks a region or an account, so only the user's own are used."""
    tiers = session.settings.tiers
    usual: str = getattr(tiers, call.tier)
    if not call.model or session.settings.provider == "anthropic":
        return call.model or usual
    wanted = model_names.plain(call.model)
    return next((name for name in astuple(tiers) if model_names.plain(name) == wanted), usual)


def request_for(session: Session, call: Call, shape: type | None = None) -> Request:
    # The model's own turns go back untouched: their thinking is signed.
    keep = session.known
    later = [turn if turn["role"] == "assistant" else redact_all(turn, keep) for turn in call.later]
    messages = [{"role": "user", "content": redact(call.prompt.text, keep)}, *later]
    # No turn follows the last, whose choice of tools also keeps it from reading the cache.
    if call.purpose == "consult" and not call.must_answer:
        messages[-1] = with_cache_mark(messages[-1])
    must_think = not model_names.can_stop_thinking(model := _model(session, call))
    cap = max(REPLY_CAPS[call.tier], ROOM_TO_THINK if must_think else 0)
    cap = min(cap, call.reply_cap or cap)
    return Request(
        model,
        redact(call.prompt.system, keep),
        messages,
        cap,
        schema_of(shape) if shape else None,
        may_think=must_think or cap > ROOM_TO_THINK,
        tools=call.tools,
        must_answer=call.must_answer,
    )


def was_sent(session: Session, material: str, quote: str) -> bool:
    """Whether `quote` stands in `material` as a request carries it, which is redacted."""
    return contains_quote(redact(material, session.known), quote)


async def ask(
    session: Session, call: Call, shape: type[Answer], check: Callable[[Answer], None] | None = None
) -> tuple[Answer, Reply]:
    """Return an answer of the given shape, or raise ModelError. It is cached if it passes `check`.

    Its texts are redacted, apart from a `quote`, which the caller must find in what was sent.
    """

    def read(reply: Reply) -> Answer:
        try:
            answer = msgspec.json.decode(reply.text, type=shape)
        except msgspec.MsgspecError:
            raise ModelError("the answer was not in the form that was asked for") from None
        if check:
            check(answer)
        texts = {name: value for name, value in asdict(answer).items() if name != "quote"}
        return replace(answer, **redact_all(texts, session.known))

    request = await asyncio.to_thread(request_for, session, call, shape)
    return await _cached(session, call, request, read)


async def converse(session: Session, call: Call, on_text: OnText) -> Reply:
    """Stream a free-text reply, which may end in tool calls."""

    def read(reply: Reply) -> None:
        if not reply.text.strip() and not reply.blocks:
            raise ModelError("the answer was empty")

    request = await asyncio.to_thread(request_for, session, call)
    _, reply = await _cached(session, call, request, read, on_text)
    return replace(reply, text=redact(reply.text, session.known))


async def probe(session: Session, call: Call) -> Reply:
    """Make a call that holds nothing of the workspace, and so needs no consent. It is never cached."""
    return await _send(session, call, request_for(session, call), None)


async def _cached(
    session: Session,
    call: Call,
    request: Request,
    read: Callable[[Reply], T],
    on_text: OnText | None = None,
) -> tuple[T, Reply]:
    if not await consent.usable(session):
        raise ModelError("models are off")
    key = digest(request)
    if reply := await calls.reply(session.db, key):
        if on_text:
            on_text(reply.text)
        return read(reply), reply
    answer = read(reply := await _send(session, call, request, on_text))
    await calls.keep_reply(session.db, key, reply)
    return answer, reply


class _Connection:
    def __init__(self) -> None:
        self.lock = asyncio.Lock()
        self.clients: dict[Provider, Client] = {}
        """The settings may change during a walk."""
        self.paused_until, self.pause_cause = 0.0, ""
        """After the service was unavailable, no note is volunteered for a while."""


async def _client(session: Session) -> "Client":
    provider = session.settings.provider
    async with (connection := session.shared(_Connection)).lock:
        if provider not in connection.clients:
            module = await asyncio.to_thread(importlib.import_module, "gembawalk.llm.client")
            client: Client = await asyncio.to_thread(module.Client, provider)
            session.closing.push_async_callback(client.close)
            connection.clients[provider] = client
    return connection.clients[provider]


async def warm_up(session: Session) -> None:
    """Load the SDK and the prices ahead of the first call. Nothing is sent."""
    with suppress(UnbilledError):  # the first call will say why
        await _client(session)
        await asyncio.to_thread(_cost, session, "haiku", session.settings.tiers.haiku, Usage(1, 1))


def _cost(session: Session, tier: Tier, model: str, usage: Usage) -> tuple[float, bool]:
    """A model with no known price is charged as its tier's default, so that budgets still bind."""
    from gembawalk.llm.client import price

    known = price(session.settings.provider, model, usage)
    stand_in = known if known is not None else price("anthropic", getattr(Tiers(), tier), usage)
    if stand_in is None:
        raise UnbilledError(f"no price is known for {model}, or for the {tier} tier")
    return stand_in, known is not None


def worst_cost(session: Session, tier: Tier, request: Request) -> tuple[float, bool]:
    """No token is shorter than a byte, and writing to the prompt cache is the dearest input."""
    size = len(msgspec.json.encode(request)) + _UNSEEN_TOKENS
    return _cost(session, tier, request.model, Usage(cache_write=size, output=request.max_tokens))


async def _send(session: Session, call: Call, request: Request, on_text: OnText | None) -> Reply:
    connection = session.shared(_Connection)
    if call.purpose in _VOLUNTEERED and session.now() < connection.paused_until:
        raise UnavailableError(connection.pause_cause)
    client, db = await _client(session), session.db
    worst, priced = await asyncio.to_thread(worst_cost, session, call.tier, request)
    async with db.transaction():
        charge = Charge(
            at=session.now(),
            walk=await walks.open_id(db),
            persona=call.persona.id,
            purpose=call.purpose,
            budget_pool=budgets.budget_pool(session, call.purpose),
            model=request.model,
            dollars=worst,
            priced=priced,
            item=call.item,
            tokens_pruned=call.tokens_pruned,
        )
        ledger_id = await budgets.reserve(session, charge, call.persona, call.tier, call.spent)
    seconds = max(DEADLINES[call.tier], DEADLINES["sonnet"] if request.may_think else 0)
    try:
        response = await client.send(request, seconds, on_text)
    except (ModelError, asyncio.CancelledError) as error:
        if isinstance(error, UnavailableError):
            connection.paused_until = session.now() + _PAUSE_SECONDS
            connection.pause_cause = str(error)
        # A call that may have been billed keeps its reservation.
        async with db.transaction():
            await calls.fail(db, ledger_id, str(error) or "cancelled")
            if isinstance(error, UnbilledError):
                await calls.settle(db, ledger_id, 0, 0, 0)
        raise
    cost, priced = _cost(session, call.tier, request.model, response.usage)
    async with db.transaction():
        await calls.settle(db, ledger_id, cost, response.usage.input, response.usage.output)
        if response.fault:
            await calls.fail(db, ledger_id, response.fault)
    if response.fault:
        raise ModelError(response.fault)
    return Reply(response.text, request.model, cost if priced else None, response.blocks, cost)
