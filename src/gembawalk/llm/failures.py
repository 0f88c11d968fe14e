"""One clear line for each way that a call fails, and whether it may have been billed."""

import re

import anthropic
import httpx2

from gembawalk.config.settings import Provider
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import shorten
from gembawalk.llm import endpoint
from gembawalk.llm.request import ModelError, UnavailableError, UnbilledError

# A limit that the account set for itself, and credit that has run out, have no code of their own.
_OUT_OF_MONEY = re.compile(r"(?i)spend[ _]limit|usage limits|credit balance")
_NO_FORMAT = re.compile(r"(?i)output_config|output_format|structured.?output")
_NEVER_CONNECTED = (
    httpx2.ConnectError,
    httpx2.ConnectTimeout,
    httpx2.ProxyError,
    httpx2.UnsupportedProtocol,
)


def _message(error: anthropic.APIStatusError) -> str:
    """Anthropic nests the message, Bedrock does not, and Vertex may put it all in a list."""
    body = error.body[0] if isinstance(error.body, list) and error.body else error.body
    body = body.get("error", body) if isinstance(body, dict) else None
    return str(body.get("message") or body.get("Message") or "") if isinstance(body, dict) else ""


def _detail(text: str) -> str:
    return f": {shorten(redact(text), 240).rstrip('.')}" if text else ""


def refuses_format(error: anthropic.APIStatusError) -> bool:
    """Whether the request was turned away for asking for structured output."""
    return error.status_code in (400, 403) and bool(_NO_FORMAT.search(_message(error)))


def broken_sign_in(provider: Provider, cause: object) -> UnavailableError:
    how = endpoint.SERVICES[provider].how_to_sign_in
    return UnavailableError(f"the sign-in does not work ({how}){_detail(str(cause))}")


def nonsense(provider: Provider) -> ModelError:
    return ModelError(f"{endpoint.name(provider)} did not answer as a Messages API does")


def _refusal(provider: Provider, error: anthropic.APIStatusError, model: str) -> ModelError:
    status, said, where = error.status_code, _message(error), endpoint.name(provider)
    detail = _detail(said)
    if status == 200:
        return ModelError(f"the service broke off in mid-answer{detail}")
    if status == 402 or _OUT_OF_MONEY.search(f"{error.error_code} {said}"):
        return UnavailableError(f"the account has reached its spend cap, or has no credit{detail}")
    if status == 401 and endpoint.has_key(provider):
        return UnavailableError("the API key was refused")
    if status == 401:
        return broken_sign_in(provider, said or "it was refused")
    if status == 403:  # AWS also answers an expired session in this way
        who = "API key" if endpoint.has_key(provider) else "sign-in"
        return UnavailableError(f"the {who} may not do this{detail}")
    if status == 429:
        return UnavailableError("rate limited; try again in a while")
    if status == 529:
        return UnavailableError("the service is overloaded")
    if status == 404:
        return UnbilledError(f"{where} does not know the model {model}")
    return UnbilledError(f"{where} answered {status}{detail}")


def after_sending(provider: Provider, error: Exception, model: str, seconds: float) -> ModelError:
    """Explain the failure of a request that had its credentials, and had `seconds` to wait."""
    where = endpoint.name(provider)
    if isinstance(error, anthropic.APIStatusError):
        return _refusal(provider, error, model)
    if isinstance(error.__cause__, _NEVER_CONNECTED):
        return UnavailableError(f"cannot reach {where}")
    if isinstance(error.__cause__, httpx2.LocalProtocolError):  # its text would quote the key
        return broken_sign_in(provider, "the key has a character that cannot be sent")
    if isinstance(error, TimeoutError | anthropic.APITimeoutError | httpx2.TimeoutException):
        return ModelError(f"no answer within {seconds:g} s")
    if isinstance(error, anthropic.APIConnectionError | httpx2.TransportError):
        return ModelError(f"the connection to {where} broke")
    return nonsense(provider)  # the SDK has no error of its own for a body that makes no sense
