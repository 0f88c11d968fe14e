"""The route that runs a proof. Anyone can read the result with the item."""

import asyncio
from typing import Annotated

from fastapi import APIRouter
from pydantic import Field

from gembawalk.api import bodies
from gembawalk.api.answers import JsonRoute, documented
from gembawalk.api.confirming import Confirmer
from gembawalk.api.guard import needs
from gembawalk.core.agents import serving
from gembawalk.core.agents.access import Access, Right
from gembawalk.core.proof import proving
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.walk.outcome import Answer, Outcome
from gembawalk.domain.work.proof import Proof

router = APIRouter(tags=["items"], route_class=JsonRoute)
Prover = Annotated[Access, needs(Right.PROVE)]


class Proving(bodies.Body):
    again: bool = Field(default=False, strict=True, description="Even if a result is kept.")


@router.post(
    "/items/{item:path}/prove",
    responses={
        200: documented("The proof, whatever its outcome.", Proof),
        428: documented("Whose code would run. Send it again with its nonce.", Outcome),
    },
)
async def prove_item(
    access: Prover, item: str, confirmer: Confirmer, body: Proving | None = None
) -> Proof | Outcome:
    """Run the item's tests with its change and without it. It answers when they have run."""
    name, again = await serving.item_id(access, item), bool(body and body.again)
    attempt = proving.prove(access.session, name, Answer(confirmer.nonce), again=again)
    run, stopping = asyncio.create_task(attempt), asyncio.create_task(access.stopping.wait())
    try:
        await asyncio.wait([run, stopping], return_when=asyncio.FIRST_COMPLETED)
    finally:
        run.cancel()
        stopping.cancel()
        await asyncio.wait([run])
    if run.cancelled():
        raise GembaError("the server is stopping, so the proof was cancelled")
    result = run.result()
    return confirmer.answer(result) if isinstance(result, Outcome) else result
