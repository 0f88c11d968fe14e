"""Settings: the user's own, under the few that a cloned repository may set."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from gembawalk.config.files import Table, lower_keys, merged, read_toml, replace_file
from gembawalk.config.workspace import SETTINGS_FILE, Workspace, user_dir
from gembawalk.domain.base.errors import GembaError, unknown
from gembawalk.domain.proof.commands import ProveCommand, check
from gembawalk.domain.walk.own_command import OwnCommand

MAX_HOOK_SECONDS = 1800
Dollars = Annotated[float, Meta(ge=0, le=1e6)]
Provider = Literal["anthropic", "bedrock", "vertex", "foundry"]
_TEAM_KEYS: tuple[str, ...] = (
    "agenda_size",
    "main_branch",
    "test_command",
    "test_timeout",
    "budgets",
    "github",
)
_TEAM_KEYS += ("queries", "prove_command", "prove_timeout")


class Budgets(Struct, frozen=True, forbid_unknown_fields=True):
    note: Dollars = 0.01
    """For one call at the haiku tier."""
    walk: Dollars = 2.0
    day: Dollars = 10.0
    verdicts: Dollars = 5.0
    """For a day's gate verdicts, apart from all the rest."""
    agents: Dollars = 2.0
    """For a day of what agents ask for, apart from all the rest."""
    consult: Dollars = 1.0
    """For one consult, with all its turns."""


class Tiers(Struct, frozen=True, forbid_unknown_fields=True):
    haiku: str = "claude-haiku-5-5"
    sonnet: str = "claude-sonnet-5-6"
    opus: str = "claude-opus-5-6"


class GitHub(Struct, frozen=True, forbid_unknown_fields=True):
    enabled: bool = True
    priority_labels: dict[str, Annotated[int, Meta(ge=0, le=4)]] = {}
    """A team's own labels, each with the priority that it stands for."""
    type_labels: dict[str, str] = {}


class Settings(Struct, frozen=True):
    agenda_size: Annotated[int, Meta(ge=1, le=500)] = 25
    main_branch: str = ""
    test_command: str = ""
    test_timeout: Annotated[int, Meta(ge=1)] = 600
    prove_command: ProveCommand = ""
    prove_timeout: Annotated[int, Meta(ge=1, le=86_400)] = 600
    hook_timeout: Annotated[int, Meta(ge=1, le=MAX_HOOK_SECONDS)] = 660
    bell: bool = True
    alert_command: Annotated[str, Meta(pattern="^[^\0]*$")] = ""
    theme: str = ""
    queries: dict[str, str] = {}
    """Saved queries by name. Each is a section of the agenda."""
    keys: dict[str, str] = {}
    commands: tuple[OwnCommand, ...] = ()
    budgets: Budgets = Budgets()
    provider: Provider = "anthropic"
    tiers: Tiers = Tiers()
    github: GitHub = GitHub()

    def __post_init__(self) -> None:
        check(self.prove_command)


def load(workspace: Workspace) -> tuple[Settings, list[str]]:
    """The settings, and a warning for each key that was passed over."""
    warnings: list[str] = []
    own = _layer(workspace.user_dir, Settings.__struct_fields__, warnings)
    team = _layer(workspace.team_dir, _TEAM_KEYS, warnings)
    ceiling = msgspec.convert(own, Settings).budgets
    for name, amount in list(team.get("budgets", {}).items()):
        if amount > getattr(ceiling, name):
            del team["budgets"][name]
            warnings.append(f".gemba/{SETTINGS_FILE}: a repository cannot raise budgets.{name}")
    return msgspec.convert(merged(own, team), Settings), warnings


def users_own(workspace: Workspace) -> Settings:
    """The settings as they would be with none of the repository's."""
    return msgspec.convert(_layer(workspace.user_dir, Settings.__struct_fields__, []), Settings)


def _layer(folder: Path | None, allowed: tuple[str, ...], warnings: list[str]) -> Table:
    if folder is None or not (path := folder / SETTINGS_FILE).exists():
        return {}
    try:
        table: Table = lower_keys(read_toml(path), depth=2)
        for key in [key for key in table if key not in allowed]:
            del table[key]
            warnings.append(
                f"{path}: '{key}' is ignored: a repository cannot set it"
                if key in (*Settings.__struct_fields__, "mode", "models", "base_url")
                else f"{path}: {unknown('key', key, allowed)}"
            )
        msgspec.convert(table, Settings)
    except GembaError as error:
        raise GembaError(f"{path} {error}") from None
    except msgspec.ValidationError as error:
        raise GembaError(f"{path}: {str(error).replace('$.', '')}") from None
    return table


def chosen_theme() -> str:
    """The theme last picked on screen. It has a file of its own, to leave the user's untouched."""
    path = user_dir() / "theme"
    return path.read_text().strip() if path.is_file() else ""


def choose_theme(name: str) -> None:
    replace_file(user_dir() / "theme", name.encode())
