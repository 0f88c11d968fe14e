"""The real SDK, and the list of prices. Importing this takes a second, so it is done late."""

import asyncio
from collections.abc import Callable
from typing import Any

import anthropic
import genai_prices
import httpx2
from anthropic.types import Message

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import shorten
from gembawalk.llm import endpoint
from gembawalk.llm.request import (
    ModelError,
    Request,
    Response,
    UnavailableError,
    UnbilledError,
    Usage,
)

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
_REFUSALS = {
    401: "the API key was refused",
    403: "the API key may not do this",
    429: "rate limited; try again in a while",
    529: "the service is overloaded",
}


def price(model: str, usage: Usage) -> float | None:
    """Return the price in dollars, or None for a model that is not on the list."""
    counted = genai_prices.Usage(
        input_tokens=usage.input,
        output_tokens=usage.output,
        cache_read_tokens=usage.cache_read,
        cache_write_tokens=usage.cache_write,
    )
    try:
        return float(genai_prices.calc_price(counted, model, provider_id="anthropic").total_price)
    except LookupError:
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
        raise ModelError(f"{endpoint.name()} did not answer as a Messages API does")
    used = message.usage
    read, written = used.cache_read_input_tokens or 0, used.cache_creation_input_tokens or 0
    usage = Usage(used.input_tokens or 0, used.output_tokens or 0, read, written)
    text = "".join(block.text for block in message.content if block.type == "text")
    kept = message.content if any(b.type == "tool_use" for b in message.content) else []
    blocks = [b.model_dump(mode="json", include=_BLOCK_FIELDS, exclude_none=True) for b in kept]
    return Response(text, usage, _FAULTS.get(message.stop_reason, ""), blocks)


def _refusal(error: anthropic.APIStatusError, model: str) -> ModelError:
    body = error.body.get("error") if isinstance(error.body, dict) else None
    said = shorten(redact(str(body.get("message", ""))), 120) if isinstance(body, dict) else ""
    detail = f": {said}" if said else ""
    if error.status_code == 200:
        return ModelError(f"the service broke off in mid-answer{detail}")
    if error.status_code in _REFUSALS:
        return UnavailableError(_REFUSALS[error.status_code])
    if error.status_code == 404:
        return UnbilledError(f"{endpoint.name()} does not know the model {model}")
    return UnbilledError(f"{endpoint.name()} answered {error.status_code}{detail}")


class Client:
    def __init__(self) -> None:
        try:
            # A retry could be paid for twice, and the SDK obeys any Retry-After, however long.
            self._sdk = anthropic.AsyncAnthropic(max_retries=0)
        except anthropic.AnthropicError as error:
            raise UnbilledError(f"the credentials cannot be used: {error}") from None

    async def send(
        self, request: Request, seconds: float, on_text: Callable[[str], None] | None = None
    ) -> Response:
        """With `on_text` the answer is streamed, and each piece is handed over as it comes."""
        arguments = _arguments(request)
        arguments["timeout"] = min(seconds, SILENCE_SECONDS) if on_text else seconds
        try:
            async with asyncio.timeout(seconds):
                if on_text is None:
                    return _response(await self._sdk.messages.create(**arguments))
                async with self._sdk.messages.stream(**arguments) as stream:
                    async for text in stream.text_stream:
                        on_text(text)
                    return _response(await stream.get_final_message())
        except TimeoutError:
            raise ModelError(f"no answer within {seconds:g} s") from None
        except (anthropic.APITimeoutError, httpx2.TimeoutException):
            raise ModelError(f"no answer within {arguments['timeout']:g} s") from None
        except anthropic.APIStatusError as error:
            raise _refusal(error, request.model) from None
        except (anthropic.APIConnectionError, httpx2.TransportError) as error:
            if isinstance(error.__cause__, httpx2.ConnectError):
                raise UnavailableError(f"cannot reach {endpoint.name()}") from None
            raise ModelError(f"the connection to {endpoint.name()} broke") from None
        except (anthropic.AnthropicError, AssertionError, RuntimeError, TypeError, ValueError):
            # The SDK has no error of its own for a stream or a body that makes no sense.
            raise ModelError(f"{endpoint.name()} did not answer as a Messages API does") from None

    async def close(self) -> None:
        await self._sdk.close()
