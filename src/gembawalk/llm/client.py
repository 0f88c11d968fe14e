"""The real SDK, and the list of prices. Importing this takes a second, so it is done late."""

import asyncio
from typing import Any

import anthropic
import genai_prices
from anthropic.types import Message

from gembawalk.domain.secrets import redact
from gembawalk.domain.text import shorten
from gembawalk.llm import endpoint
from gembawalk.llm.request import ModelError, Request, Response, UnbilledError, Usage

_FAULTS = {
    None: "the answer ended early",
    "refusal": "the model declined to answer",
    "max_tokens": "the answer was cut off at its length limit",
    "model_context_window_exceeded": "the request was too long for the model",
    "schema_enforcement_failed": "the answer did not keep to its format",
}
_REFUSALS = {
    401: "the API key was refused",
    403: "the API key may not do this",
    429: "rate limited; try again in a while",
    529: "the service is overloaded",
}


def price(model: str, usage: Usage) -> float | None:
    """In dollars, or None for a model that is not on the list."""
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
    arguments: dict[str, Any] = {
        "model": request.model,
        "max_tokens": request.max_tokens,
        "system": [
            {"type": "text", "text": request.system, "cache_control": {"type": "ephemeral"}}
        ],
        "messages": request.messages,
    }
    if request.schema:
        arguments["output_config"] = {"format": {"type": "json_schema", "schema": request.schema}}
    if not request.may_think:
        arguments["thinking"] = {"type": "disabled"}
    return arguments


def _response(message: object) -> Response:
    if not isinstance(message, Message) or message.usage is None or message.content is None:
        raise ModelError(f"{endpoint.name()} did not answer as a Messages API does")
    used = message.usage
    usage = Usage(
        used.input_tokens or 0,
        used.output_tokens or 0,
        used.cache_read_input_tokens or 0,
        used.cache_creation_input_tokens or 0,
    )
    text = "".join(block.text for block in message.content if block.type == "text")
    return Response(text, usage, _FAULTS.get(message.stop_reason, ""))


def _refusal(error: anthropic.APIStatusError, model: str) -> ModelError:
    body = error.body.get("error") if isinstance(error.body, dict) else None
    said = shorten(redact(str(body.get("message", ""))), 120) if isinstance(body, dict) else ""
    if error.status_code == 404:
        return UnbilledError(f"{endpoint.name()} does not know the model {model}")
    cause = f"{endpoint.name()} answered {error.status_code}" + (f": {said}" if said else "")
    return UnbilledError(_REFUSALS.get(error.status_code, cause))


class Client:
    def __init__(self) -> None:
        try:
            # A retry could be paid for twice, and the SDK obeys any Retry-After, however long.
            self._sdk = anthropic.AsyncAnthropic(max_retries=0)
        except anthropic.AnthropicError as error:
            raise UnbilledError(f"the credentials cannot be used: {error}") from None

    async def send(self, request: Request, seconds: float) -> Response:
        try:
            async with asyncio.timeout(seconds):
                message = await self._sdk.messages.create(**_arguments(request), timeout=seconds)
                return _response(message)
        except (TimeoutError, anthropic.APITimeoutError):
            raise ModelError(f"no answer within {seconds:g} s") from None
        except anthropic.APIStatusError as error:
            raise _refusal(error, request.model) from None
        except anthropic.APIConnectionError:
            raise UnbilledError(f"cannot reach {endpoint.name()}") from None
        except (anthropic.AnthropicError, ValueError) as error:
            raise ModelError(shorten(redact(f"the call failed: {error}"), 160)) from None

    async def close(self) -> None:
        await self._sdk.close()
