"""The user's permission for a cloned repository's commands. It lapses when the files change."""

import os
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path

from gembawalk.config import beads
from gembawalk.config.files import content_or_empty, replace_file, toml_files
from gembawalk.config.workspace import SETTINGS_FILE, Workspace, user_dir
from gembawalk.domain.base.text import digest


def _record(root: Path) -> Path:
    return user_dir() / "trusted" / digest(bytes(root))


def _records(workspace: Workspace) -> list[Path]:
    """A worktree that git made shares its main checkout's trust, as long as its files are the same."""
    roots, own = [workspace.root], workspace.root / ".git"
    if workspace.git_dir.name == ".git" and own.is_file():
        # Any folder can claim to be a worktree, so the repository has to list it too.
        for pointer in workspace.git_dir.glob("worktrees/*/gitdir"):
            listed = pointer.parent / os.fsdecode(content_or_empty(pointer).rstrip(b"\r\n"))
            roots += [workspace.git_dir.parent] if listed.resolve() == own else []
    return [_record(root) for root in roots]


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
    granted = [record.read_text() for record in _records(workspace) if record.is_file()]
    return bool(granted) and fingerprint(workspace) in granted


def grant(workspace: Workspace, shown: str) -> None:
    """Trust the files as they were when `shown` was taken."""
    replace_file(_record(workspace.root), shown.encode())


def revoke(workspace: Workspace) -> None:
    for record in _records(workspace):
        record.unlink(missing_ok=True)
