"""Find persona files, and keep the checked roster so that a start need not load Pydantic."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gembawalk.config.files import bundled, cached, toml_files
from gembawalk.config.settings import Settings
from gembawalk.config.settings import load as load_settings
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.text import digest
from gembawalk.domain.personas.roster import Roster

BUILT_IN = bundled("personas")
_PACKAGE = Path(__file__).parent.parent


def _identity(path: Path) -> tuple[str, int, int, int]:
    try:
        stat = path.stat()
    except OSError:
        return str(path), 0, 0, 0
    return str(path), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns


def _layers(workspace: Workspace, kind: str = "personas") -> list[list[Path]]:
    built_in = BUILT_IN if kind == "personas" else BUILT_IN / kind
    others = (folder / kind for folder in (workspace.user_dir, workspace.team_dir) if folder)
    return [toml_files(folder) for folder in (built_in, *others)]


def built_in_rules() -> list[Path]:
    return toml_files(BUILT_IN / "rules")


def stamp(workspace: Workspace, settings: Settings) -> str:
    """The stamp changes with anything that the roster is made from, its checking code included."""
    code = [_PACKAGE / "config/persona_schema.py", _PACKAGE / "domain/personas/persona.py"]
    code += [_PACKAGE / "config/rule_schema.py", _PACKAGE / "domain/work/rule.py"]
    code += [*sorted(_PACKAGE.glob("domain/signals/*.py")), *built_in_rules()]
    layers = [*_layers(workspace), *_layers(workspace, "skills"), code]
    files = [_identity(path) for layer in layers for path in layer]
    return digest(files, settings.test_command, settings.test_timeout)


def load(workspace: Workspace, settings: Settings, key: str = "") -> Roster:
    """Layer the built-in, the user's and the team's personas. `key` is their `stamp`, if known."""
    key, cache = key or stamp(workspace, settings), workspace.cache_dir / "roster.msgpack"
    return cached(cache, key, Roster, lambda: checked(workspace, settings))


def without_the_teams(workspace: Workspace) -> Roster:
    """The roster as it would be with none of the repository's files."""
    cache = workspace.cache_dir
    own = replace(workspace, team_dir=cache / "none", cache_dir=cache / "own")
    return load(own, load_settings(own)[0])


def checked(workspace: Workspace, settings: Settings, extra: Sequence[Path] = ()) -> Roster:
    """The roster read afresh, with the `extra` files as one more layer."""
    from gembawalk.config.persona_schema import build_roster

    skills = [path for layer in _layers(workspace, "skills") for path in layer]
    layers = [*_layers(workspace), extra]
    return build_roster(layers, skills, built_in_rules(), workspace, settings)


def template(persona_id: str) -> str:
    """A new persona's file, which loads as it stands."""
    title = persona_id.replace("-", " ").replace("_", " ").title()
    text = (BUILT_IN / "templates" / "new.toml").read_text("utf-8")
    return text.replace("{id}", persona_id).replace("{title}", title)
