"""A persona's overlay, as a coding agent may be given it."""

from gembawalk.config import personas
from gembawalk.core.session import Session
from gembawalk.domain.routing.leads import overlay


def for_agent(session: Session, name: str) -> tuple[str, bool]:
    """Return the overlay, and whether the repository's own words were withheld as untrusted.

    An agent acts on what it reads, so without trust it gets the built-in and user layers alone.
    """
    persona, workspace = session.roster.get(name), session.workspace
    whole, team = overlay(persona), f"{workspace.team_dir.name}/"
    if not any(file.startswith(team) for file in session.roster.files[persona.id]):
        return whole, False

    from gembawalk.core.gates.team_commands import trusted

    if trusted(session):
        return whole, False
    known = personas.without_the_teams(workspace).find(persona.id)
    safe = overlay(known) if known else ""
    return safe, safe != whole
