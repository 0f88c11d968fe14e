"""Add a source's personas, rules and skills to the team's, once the operator has seen what they do."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Literal

from msgspec import Struct, structs

from gembawalk.config import personas
from gembawalk.config.files import content_or_empty, replace_file, toml_files
from gembawalk.core.install import file_edits
from gembawalk.core.install.file_edits import Edit, Plan
from gembawalk.core.install.persona_source import Source
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.text import digest, one_line
from gembawalk.domain.gates.weakening import weakenings
from gembawalk.domain.personas.persona import Authority, Persona, check_commands
from gembawalk.domain.personas.roster import Roster
from gembawalk.store import nonces

_ACTION = "persona add"
_HEADER = re.compile(
    rb"# Added by gembawalk persona add\r?\n# source: (.*?)\r?\n(?:# commit: \w+\r?\n)?"
    rb"# content: (\w+)\r?\n"
)


class Addition(Struct, frozen=True):
    """What adding a source would do, or did."""

    outcome: Literal["done", "confirm"]
    source: str
    commit: str | None
    files: list[str]
    personas: list[str]
    rules: list[str]
    holds: list[str]
    runs: list[str]
    weakens: list[str]
    warnings: list[str]
    nonce: str | None = None


def _fingerprint(content: bytes) -> str:
    return digest(content.replace(b"\r\n", b"\n"))


def _edit(session: Session, source: Source, name: str) -> Edit:
    """Only a file that came from the same source, and that nobody has edited since, is replaced."""
    path, origin = session.workspace.team_dir / name, one_line(source.name)
    if not session.workspace.holds(path):
        raise GembaError(f"{path} leads outside the workspace; nothing was changed")
    content = source.files[name].removeprefix(b"\xef\xbb\xbf")
    content = content[header.end() :] if (header := _HEADER.match(content)) else content
    lines = ["Added by gembawalk persona add", f"source: {origin}"]
    lines += [f"commit: {source.commit}"] if source.commit else []
    lines.append(f"content: {_fingerprint(content)}")
    if (before := file_edits.read(path)) is not None:
        header = _HEADER.match(before)
        if not header or header[1] != origin.encode():
            raise GembaError(f".gemba/{name} is already there, from elsewhere; move it away first")
        if header[2].decode() != _fingerprint(before[header.end() :]):
            raise GembaError(f".gemba/{name} was edited after it was added; move it away first")
    return Edit(path, before, "".join(f"# {line}\n" for line in lines).encode() + content)


def _roster_with(session: Session, edits: list[Edit]) -> Roster:
    """The roster as it would be, read from a scratch copy of the team's files."""
    team = session.workspace.team_dir
    own = [*toml_files(team / "personas"), *toml_files(team / "skills")]
    files = {path: content_or_empty(path) for path in own} | {e.path: e.after or b"" for e in edits}
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder, ".gemba")
        for path, content in files.items():
            replace_file(scratch / path.relative_to(team), content)
        return personas.checked(replace(session.workspace, team_dir=scratch), session.settings)


def _holds(persona: Persona, old: Persona | None) -> Iterator[str]:
    purview = persona.purview
    if purview is None or (old and old.purview == purview):
        return
    power = {
        Authority.BLOCKING: "can hold work",
        Authority.STRONG: "can hold work together with another strong reviewer",
        Authority.ADVISORY: "can object, and holds nothing",
    }[purview.blocking_authority]
    checks = [f"{check.name} on {', '.join(check.guards)}" for check in purview.checks]
    yield f"{persona.id} {power}, {purview.when}: {'; '.join(checks) or 'with a model only'}"


def _preview(session: Session, source: Source, edits: list[Edit]) -> Addition:
    old, new = session.roster, _roster_with(session, edits)
    if faults := [str(each) for each in new.broken if each not in old.broken]:
        raise GembaError(f"nothing was added, since a file would not load: {'; '.join(faults)}")
    changed = [persona for persona in new.personas if persona != old.find(persona.id)]
    rules = [each for name, each in new.rules.items() if each != old.rules.get(name)]
    return Addition(
        "confirm",
        source.name,
        source.commit,
        files=[edit.path.relative_to(session.workspace.root).as_posix() for edit in edits],
        personas=[persona.id for persona in changed],
        rules=[f"{each[0].id}: {each[0].message}" for each in rules],
        holds=[line for persona in changed for line in _holds(persona, old.find(persona.id))],
        runs=sorted(check_commands(new.personas) - check_commands(old.personas)),
        weakens=weakenings(old.personas, new.personas),
        warnings=[str(each) for each in new.problems if each not in old.problems],
    )


async def add(session: Session, source: Source, nonce: str | None) -> Addition:
    """With no `nonce`, only say what would be done, and give one. It is good for these very files."""
    session.must_be_writable()
    edits = [_edit(session, source, name) for name in source.files]
    edits = [edit for edit in edits if edit.before != edit.after]
    shown, db, now = _preview(session, source, edits), session.db, session.now()
    state = digest(shown, [edit.after for edit in edits])
    if not edits:
        return structs.replace(shown, outcome="done")
    if nonce is None:
        return structs.replace(shown, nonce=await nonces.issue(db, _ACTION, state, now))
    ticket = await nonces.valid(db, nonce, now)
    if (ticket.action, ticket.state) != (_ACTION, state):
        raise GembaError("that nonce is not for these files as they are now; ask again without it")
    await nonces.spend(db, nonce, now)
    await file_edits.apply(session, Plan(edits), EventType.PERSONAS_ADDED)
    return structs.replace(shown, outcome="done")
