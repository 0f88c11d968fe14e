"""Hand a line to the operator's editor, and an address to their browser."""

import os
import shlex
import shutil
import sys
import webbrowser
from pathlib import Path

from gembawalk.domain.base.errors import GembaError

MAX_SEARCHED_BYTES = 4 << 20
_WITH_GOTO = ("code", "code-insiders", "codium", "cursor", "windsurf")
_WITH_A_COLON = ("hx", "helix", "subl", "zed")


def editor_command(root: Path, path: str, number: int, text: str) -> list[str]:
    """Build the words that open `path` at the line that reads `text`, the nearest to `number`.

    The path is made absolute, so that no editor can take it for an option or a command.
    """
    setting = os.environ.get("VISUAL") or os.environ.get("EDITOR") or "vi"
    try:
        editor = shlex.split(setting)
    except ValueError as error:
        raise GembaError(f"$EDITOR cannot be read: {str(error).lower()}") from None
    if not editor or not shutil.which(editor[0]):
        raise GembaError(f"the editor '{setting}' was not found; set $EDITOR")
    file = Path(os.path.realpath(root / path))
    if not file.is_relative_to(root.resolve()):
        raise GembaError(f"{path} leads outside the project, so it is not opened")
    if not file.is_file():
        raise GembaError(f"{path} is not in the working tree")
    with file.open("rb") as opened:
        lines = opened.read(MAX_SEARCHED_BYTES).decode(errors="replace").split("\n")
    same = [n for n, line in enumerate(lines, 1) if line.removesuffix("\r") == text]
    line = min(same, key=lambda n: abs(n - number), default=max(1, number))
    name = Path(editor[0]).name
    if name in _WITH_GOTO:
        return [*editor, "--goto", f"{file}:{line}"]
    return (
        [*editor, f"{file}:{line}"] if name in _WITH_A_COLON else [*editor, f"+{line}", str(file)]
    )


def open_in_browser(url: str) -> bool:
    """Return False where a browser would not be in front of the operator, as over SSH."""
    remote = any(os.environ.get(name) for name in ("SSH_CONNECTION", "SSH_TTY"))
    desktop = sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    on_the_web = url.startswith(("https://", "http://"))
    return desktop and not remote and on_the_web and webbrowser.open(url)
