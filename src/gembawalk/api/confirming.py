"""A confirmation over HTTP: 428 with a preview, 409 when held, and the nonce in a header."""

from typing import Annotated, Any

from fastapi import Header, Response

from gembawalk.api import replies
from gembawalk.domain import wire
from gembawalk.domain.walk.outcome import Outcome

HEADER = "X-GEMBA-Confirm"
Nonce = Annotated[str | None, Header(alias=HEADER, description="The nonce from a 428 or a 409.")]

_STATUS = {"done": 200, "confirm": 428, "held": 409}
DOCUMENTED: dict[int | str, dict[str, Any]] = {
    428: {"model": replies.Outcome, "description": "The preview. Send it again with its nonce."},
    409: {
        "model": replies.Outcome | replies.Problem,
        "description": "A gate holds it, or the confirmation was refused.",
    },
}


def answered(response: Response, outcome: Outcome) -> wire.Json:
    response.status_code = _STATUS[outcome.outcome]
    if outcome.nonce:
        response.headers[HEADER] = outcome.nonce
    return wire.outcome(outcome)
