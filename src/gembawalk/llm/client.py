"""The real SDK, and the list of prices. Importing this takes a second, so it is done late."""

import asyncio
import importlib
import re
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import anthropic
import genai_prices
import httpx2
import msgspec
from anthropic.types import Message
from msgspec.structs import replace

from gembawalk.config.settings import Provider
from gembawalk.llm import endpoint, failures, model_names
from gembawalk.llm.request import Request, Response, UnavailableError, Usage

OnText = Callable[[str], None]
SILENCE_SECONDS = 60
"""How long a stream may say nothing."""
_FAULTS = {
    None: "the answer ended early",
    "refusal": "the model declined to answer",
    "max_tokens": "the answer was cut off at its length limit",
    "model_context_window_exceeded": "the request was too long for the model",
    "schema_enforcement_failed": "the answer did not keep to its format",
}
_BLOCK_FIELDS = {"type", "text", "id", "name", "input", "thinking", "signature", "data"}
_CODE_FENCE = re.compile(r"\A\s*```(?:json)?|```\s*\Z")
_Sdk = anthropic.AsyncAnthropic | anthropic.AsyncAnthropicBedrock | anthropic.AsyncAnthropicVertex
_CLIENTS: dict[Provider, Callable[..., _Sdk]] = {
    "anthropic": anthropic.AsyncAnthropic,
    "bedrock": anthropic.AsyncAnthropicBedrock,
    "vertex": anthropic.AsyncAnthropicVertex,
    "foundry": anthropic.AsyncAnthropicFoundry,
}
_EXTRAS = {"bedrock": "boto3", "vertex": "google.auth.transport.requests"}
"""A module that each optional extra installs."""
_signed_in: ContextVar[asyncio.Event] = ContextVar("signed_in")
"""Set when a call has its credentials, and is about to leave. Until then nothing is billed."""


def price(provider: Provider, model: str, usage: Usage) -> float | None:
    """Return the provider's price in dollars, else Anthropic's, else None."""
    counted = genai_prices.Usage(
        input_tokens=usage.input,
        output_tokens=usage.output,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
    )
    own_list = endpoint.SERVICES[provider].price_list
    for price_list, name in ((own_list, model), ("anthropic", model_names.plain(model))):
        with suppress(LookupError):
            return float(genai_prices.calc_price(counted, name, provider_id=price_list).total_price)
    return None


def _arguments(request: Request) -> dict[str, Any]:
    system = {"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}
    arguments: dict[str, Any] = {
        "model": request.model,
        "max_tokens": request.max_tokens,
        "system": [system],
        "messages": request.messages,
    }
    if request.schema:
        arguments["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
    if not request.may_think:
        arguments["thinking"] = {"type": "disabled"}
    if request.tools:
        arguments["tools"] = list(request.tools)
    if request.must_answer:
        arguments["tool_choice"] = {"type": "none"}
    return arguments


def _response(message: object) -> Response:
    if not isinstance(message, Message) or message.usage is None or message.content is None:
        raise ValueError("it is not a message")
    used = message.usage
    read, written = used.cache_read_input_tokens or 0, used.cache_creation_input_tokens or 0
    usage = Usage(used.input_tokens or 0, used.output_tokens or 0, read, written)
    text = "".join(block.text for block in message.content if block.type == "text")
    kept = message.content if any(b.type == "tool_use" for b in message.content) else []
    blocks = [b.model_dump(mode="json", include=_BLOCK_FIELDS, exclude_none=True) for b in kept]
    return Response(text, usage, _FAULTS.get(message.stop_reason, ""), blocks)


async def _on_request(_: httpx2.Request) -> None:
    _signed_in.get().set()


class Client:
    def __init__(self, provider: Provider) -> None:
        self._provider = provider
        self._without_format: set[str] = set()
        """The models that have refused structured output, as a cloud's may."""
        try:
            if provider in _EXTRAS:
                importlib.import_module(_EXTRAS[provider])
        except ImportError:
            title = endpoint.SERVICES[provider].title
            raise UnavailableError(f"{title} needs gembawalk's extra `{provider}`") from None
        try:
            http = anthropic.DefaultAsyncHttpxClient(event_hooks={"request": [_on_request]})
            # A retry could be paid for twice, and the SDK obeys any Retry-After, however long.
            self._sdk = _CLIENTS[provider](max_retries=0, http_client=http)
        except Exception as error:  # each cloud's library has errors of its own
            raise failures.broken_sign_in(provider, error) from None
        # The SDK works out an answer's types on first use. Here that is in a thread, and holds up no key.
        Message.construct(content=[{"type": "text", "text": ""}], usage={})

    async def send(
        self, request: Request, seconds: float, on_text: OnText | None = None
    ) -> Response:
        """With `on_text` the answer is streamed, and each piece is handed over as it comes."""
        if self._provider == "bedrock" and request.model.startswith("claude-"):
            # The prefix says in which regions the text may be read, so it is not guessed.
            example = f"us.anthropic.{request.model}"
            raise UnavailableError(f"[tiers] needs Bedrock's own model ids, such as {example}")
        _signed_in.set(signed_in := asyncio.Event())
        silence = min(seconds, SILENCE_SECONDS) if on_text else seconds
        try:
            async with asyncio.timeout(seconds):
                return await self._in_its_format(request, silence, on_text)
        except Exception as error:
            waited = seconds if isinstance(error, TimeoutError) else silence
            if signed_in.is_set():
                raise failures.after_sending(self._provider, error, request.model, waited) from None
            cause = str(error) or f"no answer within {waited:g} s"
            raise failures.broken_sign_in(self._provider, cause) from None

    async def _in_its_format(
        self, request: Request, silence: float, on_text: OnText | None
    ) -> Response:
        """Where structured output is refused, which costs nothing, the prompt asks for the form."""
        if not request.schema:
            return await self._call(request, silence, on_text)
        if request.model not in self._without_format:
            try:
                return await self._call(request, silence, on_text)
            except anthropic.APIStatusError as error:
                if not failures.refuses_format(error):
                    raise
                self._without_format.add(request.model)
        schema = msgspec.json.encode(request.schema).decode()
        system = f"{request.system}\nReply with nothing but JSON that fits this schema: {schema}"
        response = await self._call(replace(request, system=system, schema=None), silence, on_text)
        return replace(response, text=_CODE_FENCE.sub("", response.text))

    async def _call(self, request: Request, silence: float, on_text: OnText | None) -> Response:
        arguments = _arguments(request)
        arguments["timeout"] = silence
        if on_text is None:
            return _response(await self._sdk.messages.create(**arguments))
        async with self._sdk.messages.stream(**arguments) as stream:
            async for text in stream.text_stream:
                on_text(text)
            return _response(await stream.get_final_message())

    async def close(self) -> None:
        await self._sdk.close()
