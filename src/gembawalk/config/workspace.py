"""Find the workspace, and the folders that go with it."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from gembawalk.config.files import Table, lower_keys, read_toml
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest
from gembawalk.domain.work.paths import is_bookkeeping

_APP, _DATABASE = "gembawalk", "state.db"
_MAX_FILES = 200_000
SETTINGS_FILE = "gembawalk.toml"


@dataclass(frozen=True)
class Workspace:
    root: Path
    in_git: bool
    state_dir: Path
    cache_dir: Path
    team_dir: Path
    """The committed `.gemba` folder."""
    user_dir: Path | None
    """The user's own config folder; None where only the team's files may count."""
    git_dir: Path
    """The folder that all of the repository's worktrees share."""
    bare: bool = False

    @property
    def database(self) -> Path:
        return self.state_dir / _DATABASE

    @property
    def lock(self) -> Path:
        """The file that is locked while a tracker is written to."""
        return self.state_dir / "writing.lock"

    def fingerprint(self) -> str:
        """Fingerprint the files without git. With too many, the result is never the same twice."""
        stamps = []
        for folder, folders, files in os.walk(self.root):
            folders[:] = sorted(name for name in folders if name[0] not in "._")
            for path in (Path(folder, name) for name in sorted(files)):
                if path.is_file() and not is_bookkeeping(path.relative_to(self.root).as_posix()):
                    stamps.append((bytes(path), path.stat().st_size, path.stat().st_mtime_ns))
            if len(stamps) > _MAX_FILES:
                return os.urandom(8).hex()
        return digest(stamps)

    def holds(self, path: Path) -> bool:
        """Whether `path` stays inside the workspace once its links are followed."""
        return path.resolve().is_relative_to(self.root)

    def read_table(self, path: Path) -> Table:
        """Read a persona, skill or routing file. The team's may not link out of the workspace."""
        if path.is_relative_to(self.root / ".gemba") and not self.holds(path):
            raise GembaError("links to a file outside the workspace; copy it in")
        table: Table = lower_keys(read_toml(path))
        return table


def user_dir() -> Path:
    return platformdirs.user_config_path(_APP)


def discover(start: Path) -> Workspace:
    """The git repository around `start`; else the nearest folder with a tracker; else `start`."""
    if not start.is_dir():
        raise GembaError(f"{start} is not a folder")
    start = start.resolve()
    upwards = (start, *start.parents)
    # A bare repository inside a checkout may have come with the clone, with settings that run code.
    checkouts = (folder for folder in upwards if (folder / ".git").exists())
    repository = next(checkouts, None) or next(filter(_is_bare, upwards), None)
    marked = (f for f in upwards if (f / ".gemba").is_dir() or (f / ".beads").is_dir())
    root = repository or next(marked, start)

    key = f"{root.name[:40]}-{digest(bytes(root))}"
    state_dir = platformdirs.user_data_path(_APP) / key
    # State that was made before `git init` stays where it is, so that none is lost.
    git_dir = _git_dir(root)
    common = _common_git_dir(git_dir)
    if repository and not (state_dir / _DATABASE).exists():
        state_dir = common / _APP
    cache_dir = platformdirs.user_cache_path(_APP) / key
    team_dir, bare = root / ".gemba", bool(repository) and _is_bare(git_dir)
    return Workspace(
        root, bool(repository), state_dir, cache_dir, team_dir, user_dir(), common, bare
    )


def _is_bare(folder: Path) -> bool:
    if not all((folder / name).exists() for name in ("HEAD", "objects", "config")):
        return False
    config = (folder / "config").read_text(errors="replace")
    return re.search(r"(?im)^\s*bare\s*=\s*true", config) is not None


def _git_dir(root: Path) -> Path:
    """Read from git's own pointer file, so that it is the same with or without git installed."""
    if (pointer := root / ".git").is_file():
        return root / pointer.read_text().removeprefix("gitdir:").strip()
    return pointer if pointer.exists() else root


def _common_git_dir(git_dir: Path) -> Path:
    if (pointer := git_dir / "commondir").is_file():
        git_dir /= pointer.read_text().strip()
    return git_dir.resolve()


def prepare_state(workspace: Workspace) -> None:
    """Whoever may write to the repository may write to its state; outside git, only the user."""
    folder, database = workspace.state_dir, workspace.database
    made = folder / "created"
    try:
        if not database.exists():
            mode = folder.parent.stat().st_mode & 0o2777 if folder.name == _APP else 0o700
            if not folder.exists():
                folder.mkdir(parents=True, exist_ok=True)
                folder.chmod(mode)
            made.unlink(missing_ok=True)
            for file in (database, workspace.lock):
                with suppress(FileExistsError):
                    file.touch(exist_ok=False)
                    file.chmod(mode & 0o666)
        elif made.exists() and not database.stat().st_size:
            # SQLite would take an empty file for a new database, and all would seem well.
            raise GembaError(
                f"{database} is damaged (it is empty) and was left as it is. Copy a backup over it."
            )
        elif not made.exists() and database.stat().st_size:
            made.touch()
    except OSError as error:
        raise GembaError(f"cannot keep its state in {folder}: {error.strerror}") from None


def backup_folder(workspace: Workspace) -> Path:
    """Backups lie outside the repository, so that they outlive the clone."""
    return platformdirs.user_data_path(_APP) / "backups" / workspace.cache_dir.name
