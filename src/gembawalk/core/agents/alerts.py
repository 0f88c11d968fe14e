"""Tell the operator at once when an agent asks something, or is held at a gate."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from gembawalk.core.backlog import work
from gembawalk.core.session import AGENT, Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import Event, EventType
from gembawalk.domain.base.text import clean
from gembawalk.domain.walk.own_command import item_variables
from gembawalk.store import escalations
from gembawalk.trackers import programs, shell

MAX_SECONDS = 30


class Alert(NamedTuple):
    kind: Literal["asked", "held"]
    item: str | None
    text: str


async def among(session: Session, log: Sequence[Event]) -> list[Alert]:
    """Asking the same again, or meeting the same hold again, is no news."""
    found = []
    for event in log:
        if event.type is EventType.AGENT_HELD and not event.data["again"]:
            found.append(Alert("held", event.data["item"], event.data["text"]))
        elif event.type is EventType.ESCALATION_RAISED and event.actor == AGENT:
            asked = await escalations.get(session.db, event.data["id"])
            if asked and asked.from_agent:
                found.append(Alert("asked", asked.item, f"An agent asks: {asked.text}"))
    return found


async def run_command(session: Session, alert: Alert) -> None:
    """Run the operator's `alert_command`. Nothing of the alert is ever part of its text."""
    found = (await work.get(session, [alert.item])).get(alert.item) if alert.item else None
    case = await work.case(session, found, infer=False) if found else None
    env = item_variables(case) | {
        "GEMBAWALK_EVENT": alert.kind,
        "GEMBAWALK_TEXT": clean(alert.text),
    }
    try:
        command, root = session.settings.alert_command, session.workspace.root
        result = await shell.run(command, root, seconds=MAX_SECONDS, env=env)
    except programs.ProgramTimeoutError:
        raise GembaError(f"your alert_command did not finish within {MAX_SECONDS} s") from None
    if result.code:
        said = shell.last_lines(result.text, 1)
        raise GembaError(f"your alert_command failed with status {result.code}. {said}".strip())
