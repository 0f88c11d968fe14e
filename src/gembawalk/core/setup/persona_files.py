"""Check persona files, and start a new one."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from gembawalk.config import personas, routing
from gembawalk.config.files import create_file
from gembawalk.config.workspace import user_dir
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError, UsageError
from gembawalk.domain.personas.persona import ID_PATTERN
from gembawalk.domain.personas.roster import Roster


def checked(session: Session, extra: Sequence[Path]) -> Roster:
    """Read the roster afresh, with the faults of the routing files among its problems."""
    roster = personas.checked(session.workspace, session.settings, extra)
    problems = (*roster.problems, *routing.problems(session.workspace, roster))
    return replace(roster, problems=problems)


def create(session: Session, name: str, *, for_user: bool = False) -> Path:
    session.must_be_writable()
    name, workspace = name.strip().lower(), session.workspace
    if not re.fullmatch(ID_PATTERN, name):
        raise UsageError(f"'{name}' cannot be an id: use letters, digits and hyphens")
    path = (user_dir() if for_user else workspace.team_dir) / "personas" / f"{name}.toml"
    if not for_user and not workspace.holds(path):
        raise GembaError(f"{path} leads outside the workspace")
    if path.exists():
        raise GembaError(f"{path} already exists")
    if known := session.roster.find(name):
        # A file for a persona that exists starts empty, so it changes nothing until it is edited.
        text = f'id = "{known.id}"\n# What is set here replaces that field; the rest stays.\n'
    else:
        text = personas.template(name)
    create_file(path, text)
    return path
