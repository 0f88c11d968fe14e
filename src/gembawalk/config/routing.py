"""Find what routing learns from, and keep the trained model so that a start need not train it."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from gembawalk.config.files import cached, content_or_empty, toml_files
from gembawalk.config.personas import BUILT_IN
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.errors import GembaError, unknown
from gembawalk.domain.base.text import digest
from gembawalk.domain.personas.roster import Problem, Roster
from gembawalk.domain.routing import classifier, words
from gembawalk.domain.routing.classifier import NOBODY, Model, TrainingText
from gembawalk.domain.routing.router import Router

_NOBODY_FILE = "_none"  # no persona's id can start with an underscore
_KINDS = TrainingText.__struct_fields__
_MAX_ENTRIES = 2000
"""This many of each kind count for each persona, which bounds the time that training takes."""


def load(
    workspace: Workspace, roster: Roster, corrections: Iterable[tuple[str, str | None]] = ()
) -> Router:
    """The router for this roster. `corrections` are (task text, persona id), oldest first."""
    return Router(roster.personas, _model(workspace, roster), corrections)


def problems(workspace: Workspace, roster: Roster) -> list[Problem]:
    """Why a routing file was left out. It guards nothing, so a fault is only a warning."""
    return _training_texts(workspace, roster)[1]


def _files(workspace: Workspace) -> list[Path]:
    others = (folder / "personas" for folder in (workspace.user_dir, workspace.team_dir) if folder)
    return [path for folder in (BUILT_IN, *others) for path in toml_files(folder / "routing")]


def _model(workspace: Workspace, roster: Roster) -> Model:
    code = [Path(each) for each in (__file__, classifier.__file__, words.__file__)]
    key = digest(
        [(path.stem, content_or_empty(path)) for path in (*_files(workspace), *code)],
        [(p.id, p.aliases, p.routing.enabled, p.routing.examples) for p in roster.personas],
    )
    cache = workspace.cache_dir / "routing.msgpack"
    return cached(
        cache, key, Model, lambda: classifier.train(_training_texts(workspace, roster)[0])
    )


def _training_texts(
    workspace: Workspace, roster: Roster
) -> tuple[dict[str, TrainingText], list[Problem]]:
    """Layers add up here, so that a team's ten examples do not replace the built-in hundreds."""
    enabled = [persona for persona in roster.personas if persona.routing.enabled]
    parts = {NOBODY: [TrainingText()]} | {
        persona.id: [TrainingText(examples=persona.routing.examples)] for persona in enabled
    }
    faults = []
    for path in _files(workspace):
        try:
            owner = NOBODY if path.stem == _NOBODY_FILE else roster.get(path.stem).id
            if owner in parts:
                parts[owner].append(_read(path, workspace))
        except GembaError as error:
            faults.append(Problem(str(path), str(error), broken=False))
    joined = {owner: _joined(each) for owner, each in parts.items()}
    taught = {id: text for id, text in joined.items() if id == NOBODY or text != TrainingText()}
    return taught, faults


def _joined(parts: Sequence[TrainingText]) -> TrainingText:
    entries = ([entry for part in parts for entry in getattr(part, kind)] for kind in _KINDS)
    return TrainingText(*(tuple(each[-_MAX_ENTRIES:]) for each in entries))


def _read(path: Path, workspace: Workspace) -> TrainingText:
    """Each key holds a list, or one text: an example to a line, other entries between commas."""
    lists = {}
    for key, value in workspace.read_table(path).items():
        if key not in _KINDS:
            raise GembaError(f"{key}: {unknown('key', key, _KINDS)}")
        if isinstance(value, str):
            value = re.split("\n" if key == "examples" else "[,\n]", value)
        if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
            raise GembaError(f"{key}: write a list of texts, in [square brackets]")
        lists[key] = tuple(filter(None, map(str.strip, value)))
    return TrainingText(**lists)
