"""The user's permission for a cloned repository's commands. It lapses when the files change."""

from pathlib import Path

from gembawalk.config.files import content_or_empty, replace_file, toml_files
from gembawalk.config.workspace import SETTINGS_FILE, Workspace, user_dir
from gembawalk.domain.base.text import digest


def _record(workspace: Workspace) -> Path:
    return user_dir() / "trusted" / digest(bytes(workspace.root))


def beads_hooks(workspace: Workspace) -> list[Path]:
    return sorted((workspace.root / ".beads" / "hooks").glob("on_*"))


def fingerprint(workspace: Workspace) -> str:
    files = [
        workspace.team_dir / SETTINGS_FILE,
        workspace.root / ".beads" / "redirect",
        *beads_hooks(workspace),
        *toml_files(workspace.team_dir / "personas"),
    ]
    return digest([(path.name, content_or_empty(path)) for path in files], _links(workspace))


def _links(workspace: Workspace) -> list[str]:
    beads = workspace.root / ".beads"
    places = [beads, *sorted(beads.glob("*.json*"))]
    return [str(place.resolve()) for place in places if not workspace.holds(place)]


def ways_out(workspace: Workspace) -> list[str]:
    """Where Beads' redirect and links lead."""
    text = content_or_empty(workspace.root / ".beads" / "redirect").decode(errors="replace")
    return [*filter(None, [text.strip()]), *_links(workspace)]


def is_trusted(workspace: Workspace) -> bool:
    record = _record(workspace)
    return record.is_file() and record.read_text() == fingerprint(workspace)


def grant(workspace: Workspace, shown: str) -> None:
    """Trust the files as they were when `shown` was taken."""
    replace_file(_record(workspace), shown.encode())


def revoke(workspace: Workspace) -> None:
    _record(workspace).unlink(missing_ok=True)
