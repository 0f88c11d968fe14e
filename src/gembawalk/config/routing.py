"""Find what routing learns from, and keep the trained model so that a start need not train it."""

import re
from collections.abc import Iterable
from pathlib import Path

from msgspec.structs import replace

from gembawalk.config.files import cached, content_or_empty, toml_files
from gembawalk.config.personas import BUILT_IN
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base import stems
from gembawalk.domain.base.errors import GembaError, unknown
from gembawalk.domain.base.text import digest
from gembawalk.domain.personas.roster import Problem, Roster
from gembawalk.domain.routing import classifier, words
from gembawalk.domain.routing.classifier import NOBODY, Model, TrainingText, train
from gembawalk.domain.routing.leads import Correction
from gembawalk.domain.routing.router import Router

_NOBODY_FILE = "_none"  # no persona's id can start with an underscore
_KINDS = TrainingText.__struct_fields__
_MAX_ENTRIES = 2000
"""This many of each kind count for each persona, which bounds the time that training takes."""


def load(workspace: Workspace, roster: Roster, corrections: Iterable[Correction] = ()) -> Router:
    """Return the router for this roster. `corrections` come oldest first."""
    code = [Path(each) for each in (__file__, classifier.__file__, words.__file__, stems.__file__)]
    key = digest(
        [(path.stem, content_or_empty(path)) for path in (*_files(workspace), *code)],
        [(p.id, p.aliases, p.routing.enabled, p.routing.examples) for p in roster.personas],
    )
    # Most workspaces have the same personas, so they share one trained model.
    file = workspace.cache_dir.parent / "routing" / f"{key}.msgpack"
    model = cached(file, key, Model, lambda: train(_training_texts(workspace, roster)[0]))
    return Router(roster.personas, model, corrections)


def problems(workspace: Workspace, roster: Roster) -> list[Problem]:
    """Why a routing file was left out. It guards nothing, so a fault is only a warning."""
    return _training_texts(workspace, roster)[1]


def _files(workspace: Workspace) -> list[Path]:
    others = (folder / "personas" for folder in (workspace.user_dir, workspace.team_dir) if folder)
    return [path for folder in (BUILT_IN, *others) for path in toml_files(folder / "routing")]


def _training_texts(
    workspace: Workspace, roster: Roster
) -> tuple[dict[str, TrainingText], list[Problem]]:
    """Layers add up here, so that a team's ten examples do not replace the built-in hundreds."""
    enabled = [persona for persona in roster.personas if persona.routing.enabled]
    texts = {NOBODY: TrainingText()}
    texts |= {p.id: TrainingText(examples=p.routing.examples[-_MAX_ENTRIES:]) for p in enabled}
    faults = []
    for path in _files(workspace):
        try:
            owner = NOBODY if path.stem == _NOBODY_FILE else roster.get(path.stem).id
            if owner in texts:
                texts[owner] = _with_file(texts[owner], path, workspace)
        except GembaError as error:
            faults.append(Problem(str(path), str(error), broken=False))
    taught = {id: text for id, text in texts.items() if id == NOBODY or text != TrainingText()}
    return taught, faults


def _with_file(text: TrainingText, path: Path, workspace: Workspace) -> TrainingText:
    """Each key holds a list, or one text: an example to a line, other entries between commas."""
    lists = {}
    for key, value in workspace.read_table(path).items():
        if key not in _KINDS:
            raise GembaError(f"{key}: {unknown('key', key, _KINDS)}")
        if isinstance(value, str):
            value = re.split("\n" if key == "examples" else "[,\n]", value)
        if not isinstance(value, list) or not all(isinstance(each, str) for each in value):
            raise GembaError(f"{key}: write a list of texts, in [square brackets]")
        lists[key] = (*getattr(text, key), *filter(None, map(str.strip, value)))[-_MAX_ENTRIES:]
    return replace(text, **lists)
