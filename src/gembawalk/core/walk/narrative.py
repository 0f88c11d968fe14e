"""Have a model tell the story of a walk, for its summary."""

import re

from gembawalk.core.models import gateway
from gembawalk.core.session import Session
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.text import shorten
from gembawalk.domain.prompts import prompts
from gembawalk.llm.request import ModelError
from gembawalk.store import values

_MAX_RECORD_LENGTH = 24_000
_FIGURE = r"\d+(?:[.,]\d+)*"


async def tell(session: Session, record: str) -> tuple[str, str]:
    """Return a walk's story and its narrator. On a failure both are empty, and the walk still ends."""
    muted = (await values.FILTER.get(session.db)).muted
    narrators = (p for p in session.roster.personas if p.perspective.narrates and p.id not in muted)
    if (narrator := next(narrators, None)) is None:
        return "", ""

    def check_figures(answer: prompts.NarrativeAnswer) -> None:
        if set(re.findall(_FIGURE, answer.narrative)) - set(re.findall(_FIGURE, record)):
            raise ModelError("it gave a figure that is not in the record")

    prompt = prompts.narrative(narrator, session.workspace.root.name, record[:_MAX_RECORD_LENGTH])
    try:
        call = gateway.Call("narrative", narrator, "sonnet", prompt)
        answer, reply = await gateway.ask(session, call, prompts.NarrativeAnswer, check_figures)
    except ModelError as error:
        await session.log(EventType.WALK_NARRATIVE_FAILED, narrator.id, cause=str(error))
        return "", ""
    return shorten(answer.narrative, 1500), f"the {narrator.role} ({reply.model})"
