"""Write personas as Claude Code subagents."""

import json
from collections.abc import Sequence

from gembawalk.core.install import file_edits
from gembawalk.core.install.file_edits import Edit, Plan
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import clean, one_line
from gembawalk.domain.personas.persona import Persona
from gembawalk.domain.prompts.prompts import persona_prompt

_PREFIX = "gembawalk-"
_MARK = "<!-- Written by gembawalk persona export. Remove this line to keep your edits. -->"
_COLOURS = {"violet": "purple", "magenta": "pink"}


def _name(persona: Persona) -> str:
    return _PREFIX + persona.id.replace("_", "-")


def _text(session: Session, persona: Persona) -> str:
    """No tool is granted and no model is chosen: a subagent has what its session has."""
    context, skills = persona.context, session.roster.skills
    subject = persona.perspective.statement and f"Use it for {persona.perspective.statement}."
    description = one_line(f"{persona.role}. {persona.description} {subject}")
    lines = ["---", f"name: {_name(persona)}", f"description: {json.dumps(description)}"]
    lines += [f"color: {_COLOURS.get(persona.color, persona.color)}", "---", _MARK, ""]
    lines.append(persona_prompt(persona, session.workspace.root.name))
    known = [skills[name] for name in persona.skills if name in skills]
    for title, entries in (
        ("How you work", [*context.behaviours, context.style]),
        ("Skills", [f"{skill.description}: {skill.instructions}" for skill in known]),
        ("The team's rules", [f"{rule.id}: {rule.message}" for rule in persona.rules]),
        ("Recommended tools", [", ".join(context.tools)]),
    ):
        if listed := [f"- {one_line(entry)}" for entry in entries if entry.strip()]:
            lines += ["", f"## {title}", "", *listed]
    return clean("\n".join([*lines, ""]))


def plan(session: Session, names: Sequence[str]) -> Plan:
    """With no `names`, write every persona, and remove the file of one that has gone."""
    roster, folder = session.roster, session.workspace.root / ".claude" / "agents"
    if roster.broken:
        raise GembaError(f"mend this first: {roster.broken[0]}")
    chosen = [roster.get(name) for name in names] or roster.personas
    files: dict[str, bytes | None] = {}
    if not names:
        files = dict.fromkeys(sorted(path.name for path in folder.glob(f"{_PREFIX}*.md")))
    files |= {f"{_name(persona)}.md": _text(session, persona).encode() for persona in chosen}
    edits, notes = [], []
    for name, after in files.items():
        if not session.workspace.holds(path := folder / name):
            raise GembaError(f"{path} leads outside the workspace; nothing was changed")
        if (before := file_edits.read(path)) is None or _MARK.encode() in before:
            edits.append(Edit(path, before, after))
        elif after:
            notes.append(f"{name} is your own, and was left as it is.")
    return Plan(edits, notes)
