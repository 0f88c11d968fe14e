"""The user's permission for a cloned repository's commands. It lapses when the files change."""

from contextlib import suppress
from hashlib import file_digest
from pathlib import Path

from gembawalk.config import beads
from gembawalk.config.files import content_or_empty, replace_file, toml_files
from gembawalk.config.workspace import SETTINGS_FILE, Workspace, user_dir
from gembawalk.domain.base.text import digest


def _record(workspace: Workspace) -> Path:
    return user_dir() / "trusted" / digest(bytes(workspace.root))


def beads_hooks(workspace: Workspace) -> list[str]:
    """Name the scripts that bd might run, by their path in the workspace if they have one."""
    return [str(hook).removeprefix(f"{workspace.root}/") for hook in beads.hooks(workspace)]


def _content(path: Path) -> bytes:
    """A file that is too large to hold, such as a compiled hook, is stood for by its hash."""
    if not (content := content_or_empty(path)):
        with suppress(OSError):
            if path.is_file() and path.stat().st_size:
                with path.open("rb") as file:
                    return file_digest(file, "blake2b").digest()
    return content


def _redirects(workspace: Workspace) -> list[Path]:
    own, first = workspace.root / ".beads" / "redirect", beads.first_folder(workspace) / "redirect"
    return [own, first] if first != own and first.exists() else [own]


def fingerprint(workspace: Workspace) -> str:
    files = [
        workspace.team_dir / SETTINGS_FILE,
        *_redirects(workspace),
        *beads.hooks(workspace),
        *toml_files(workspace.team_dir / "personas"),
    ]
    return digest([(path.name, _content(path)) for path in files], _links(workspace))


def _links(workspace: Workspace) -> list[str]:
    own = workspace.root / ".beads"
    places = [own, *sorted(own.glob("*.json*"))]
    return [str(place.resolve()) for place in places if not workspace.holds(place)]


def ways_out(workspace: Workspace) -> list[str]:
    """Where Beads' redirect and links lead."""
    texts = (content_or_empty(path).decode(errors="replace") for path in _redirects(workspace))
    return [*filter(None, map(str.strip, texts)), *_links(workspace)]


def is_trusted(workspace: Workspace) -> bool:
    record = _record(workspace)
    return record.is_file() and record.read_text() == fingerprint(workspace)


def grant(workspace: Workspace, shown: str) -> None:
    """Trust the files as they were when `shown` was taken."""
    replace_file(_record(workspace), shown.encode())


def revoke(workspace: Workspace) -> None:
    _record(workspace).unlink(missing_ok=True)
