"""Where `bd` looks for a workspace's Beads folder, for its database, and for hooks to run."""

import os
import subprocess
from contextlib import suppress
from pathlib import Path

import msgspec

from gembawalk.config.files import content_or_empty
from gembawalk.config.workspace import Workspace

_HOOK_NAMES = ("on_create", "on_update", "on_close")


def first_folder(workspace: Workspace) -> Path:
    """Return the folder that `BEADS_DIR` names, if it exists, and otherwise `.beads`."""
    named = os.environ.get("BEADS_DIR")
    if named and (workspace.root / named).is_dir():
        return Path(os.path.normpath(workspace.root / named))
    return workspace.root / ".beads"


def redirected(folder: Path) -> Path:
    """Return where a Beads folder leads. A second redirect is not followed."""
    return led_to(folder, content_or_empty(folder / "redirect").decode("utf-8-sig", "replace"))


def led_to(folder: Path, text: str) -> Path:
    """Return where a folder leads whose `redirect` file has `text`."""
    for line in map(str.strip, text.replace("\0", "").splitlines()):
        if line and not line.startswith("#"):
            return Path(os.path.normpath(folder.parent / line))
    return folder


def folders(workspace: Workspace) -> list[Path]:
    """Return every folder that bd may settle on. A worktree falls back on its main checkout's."""
    starts = [first_folder(workspace), workspace.root / ".beads"]
    if workspace.git_dir.name == ".git":
        starts.append(workspace.git_dir.parent / ".beads")
    return list(dict.fromkeys(each for start in starts for each in (redirected(start), start)))


def metadata(folder: Path) -> dict[str, str]:
    """Return the settings in `metadata.json` that are text. bd ignores the case of their keys."""
    found = {}
    with suppress(msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
        found = msgspec.json.decode(content_or_empty(folder / "metadata.json"), type=dict)
    return {k.lower(): v for k, v in found.items() if isinstance(v, str) and "\0" not in v}


def server_is_asked_for() -> bool:
    """Whether the environment has bd use a server, whatever `metadata.json` says."""
    names = ("BEADS_DOLT_SERVER_MODE", "BEADS_DOLT_SHARED_SERVER")
    return any(os.environ.get(name, "").lower() in ("1", "true") for name in names)


def data_folder(folder: Path) -> Path:
    """Return the folder of the databases that a project's own Dolt server keeps."""
    settings = metadata(folder)
    if moved := os.environ.get("BEADS_DOLT_DATA_DIR") or settings.get("dolt_data_dir"):
        return folder / moved
    database = Path(settings.get("database", ""))
    return database if database.is_absolute() else folder / "dolt"


def hooks(workspace: Workspace) -> list[Path]:
    """Return every script that a write through bd might run.

    bd takes them from beside its database, which a clone can move in many ways. So any file of the
    repository that has a hook's name counts too, wherever it is.
    """
    found = sorted((workspace.root / ".beads" / "hooks").glob("on_*"))
    if not first_folder(workspace).exists():
        return found
    databases = [data_folder(folder) for folder in folders(workspace)]
    databases += [
        workspace.root / os.environ[name] for name in ("BEADS_DB", "BD_DB") if name in os.environ
    ]
    beside = [Path(os.path.realpath(database)).parent for database in databases]
    for folder in [*folders(workspace), *beside]:
        found += sorted((folder / "hooks").glob("on_*"))
    found += _named_as_hooks(workspace)
    unique: dict[tuple[str, str], Path] = {}
    for path in found:
        unique.setdefault((os.path.realpath(path.parent), path.name), path)
    return list(unique.values())


def _named_as_hooks(workspace: Workspace) -> list[Path]:
    if workspace.in_git:
        patterns = [f":(glob,icase)**/{name}" for name in _HOOK_NAMES]
        command = ["git", "ls-files", "-z", "--recurse-submodules", "--", *patterns]
        with suppress(OSError, subprocess.CalledProcessError):
            listed = subprocess.run(command, cwd=workspace.root, capture_output=True, check=True)
            return [workspace.root / os.fsdecode(p) for p in listed.stdout.split(b"\0") if p]
    walked = os.walk(workspace.root)
    return sorted(Path(at, n) for at, _, names in walked for n in names if n.lower() in _HOOK_NAMES)
