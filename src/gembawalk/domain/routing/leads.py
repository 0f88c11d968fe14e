"""The lead persona of each routing session. The walk is one session, and so is each agent."""

from functools import partial

from msgspec import Struct

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import one_line, shorten
from gembawalk.domain.personas.persona import Persona

WALK_SESSION = "walk"
AGENT_VARIABLE = "CLAUDE_CODE_SESSION_ID"
"""Claude Code sets this in its agent's shell."""
NO_PERSONA = "none"
_MAX_SUMMARY_LENGTH, _MAX_REDACTED_LENGTH = 160, 4000
_MAX_LINES, _MAX_LINE_LENGTH = 8, 300
Correction = tuple[str, str | None]
"""A task's text, and the persona that the operator switched to for it, or None for nobody."""


class Lead(Struct, frozen=True):
    persona: str | None
    manual: bool
    why: str

    def __str__(self) -> str:
        return f"{self.persona or NO_PERSONA} ({'manual' if self.manual else 'auto'})"


class RoutingSession(Struct, frozen=True):
    lead: Lead = Lead(None, False, "There has been no task to go by.")
    task: str = ""
    """The last task seen here, which a switch by hand is taken to be about."""
    detected: str | None = None
    """What detection made of that task."""
    at: float = 0.0


def agent_session(agent: str) -> str:
    """The routing session for a Claude Code session id, or the walk's if `agent` is blank."""
    return f"agent:{one_line(agent)[:100]}" if agent.strip() else WALK_SESSION


def task_summary(text: str) -> str:
    """As much of a task as is kept. It is redacted first, so that no secret is cut in two."""
    return one_line(redact(text[:_MAX_REDACTED_LENGTH]))[:_MAX_SUMMARY_LENGTH]


def overlay(persona: Persona) -> str:
    """What is added to an agent's context while `persona` leads."""
    context, line = persona.context, partial(shorten, limit=_MAX_LINE_LENGTH)

    def bullets(title: str, entries: tuple[str, ...]) -> list[str]:
        listed = [f"- {line(entry)}" for entry in entries if entry.strip()][:_MAX_LINES]
        return [f"{title}:", *listed] if listed else []

    lines = [
        f"Lead persona: {line(persona.role)} ({persona.id}). It takes the place of any earlier "
        "one, and adds to your other instructions, which come first."
    ]
    looks_for = persona.perspective.statement or persona.description
    lines += bullets("Behaviours", context.behaviours)
    lines += bullets("Focus", (looks_for, *context.focus))
    if style := context.style or persona.personality.description:
        lines.append(f"Style: {line(style)}")
    if context.tools:
        lines.append(f"Recommended tools: {line(', '.join(context.tools))}")
    return "\n".join(lines)
