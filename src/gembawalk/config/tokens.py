"""The bearer tokens of a workspace, in files that only the user can read."""

import os
import re
import secrets
import stat
from pathlib import Path

import platformdirs

from gembawalk.config.files import private_folder
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest

_SENDABLE = re.compile(r"[!-~]+")


def path(workspace: Workspace, role: str) -> Path:
    """A token lies outside the repository, which others may be able to read. Worktrees share it."""
    key = digest(bytes(workspace.state_dir))
    return platformdirs.user_data_path("gembawalk") / "tokens" / key / role


def checked(token: str, origin: object) -> str:
    if not _SENDABLE.fullmatch(token := token.strip()):
        raise GembaError(f"{origin} must hold one token, in printable ASCII with no spaces")
    return token


def kept(file: Path) -> str:
    """The token in `file`, which is made on first use."""
    if not file.exists():
        _generate(file)
    status = file.stat()
    if status.st_uid != os.getuid() or stat.S_IMODE(status.st_mode) & 0o077:
        raise GembaError(f"others have access to {file}; delete it to get a new token")
    return checked(file.read_text("ascii", "replace"), file)


def _generate(file: Path) -> None:
    """The token is linked into place, so that servers which start together agree on it."""
    draft = private_folder(file.parent) / f".{secrets.token_hex(4)}"
    draft.touch(0o600, exist_ok=False)
    try:
        draft.write_text(secrets.token_urlsafe(32) + "\n")
        file.hardlink_to(draft)
    except FileExistsError:
        pass
    finally:
        draft.unlink()
