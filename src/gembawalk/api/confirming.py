"""A confirmation over HTTP: 428 with a preview, 409 when held, and the nonce in a header."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import Annotated, TypeVar

from fastapi import Depends, Header, Response

from gembawalk.api.answers import Responses, documented
from gembawalk.api.bodies import Confirmation
from gembawalk.api.errors import Problem
from gembawalk.domain.walk.outcome import Answer, Outcome

T = TypeVar("T", bound=Outcome)
_HEADER = "X-GEMBA-Confirm"
_Nonce = Annotated[str | None, Header(alias=_HEADER, description="The nonce from a 428 or a 409.")]
_STATUS = {"done": 200, "confirm": 428, "held": 409}


def unconfirmed(answer: type[Outcome] = Outcome) -> Responses:
    """Describe the further responses of a route that needs confirming."""
    return {
        428: documented("The preview. Send it again with its nonce.", answer),
        409: documented("A gate holds it, or the confirmation was refused.", answer, Problem),
    }


@dataclass
class _Confirmer:
    response: Response
    nonce: _Nonce = None

    async def submit(self, attempt: Callable[[Answer], Awaitable[T]], body: Confirmation) -> T:
        """Try the change with the request's confirmation, and set the response's status."""
        answer = Answer(self.nonce, tuple(body.approve), body.override, body.consensus)
        return self.answer(await attempt(answer))

    def answer(self, outcome: T) -> T:
        """Set the response's status, and its nonce."""
        self.response.status_code = _STATUS[outcome.outcome]
        if outcome.nonce:
            self.response.headers[_HEADER] = outcome.nonce
        return outcome


Confirmer = Annotated[_Confirmer, Depends()]
