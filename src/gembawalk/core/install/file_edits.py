"""Changes to other programs' files: worked out in full, shown, and only then made."""

import difflib
import os
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from gembawalk.config.files import replace_file
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.secrets import hide_credentials
from gembawalk.trackers.git.commands import Git


class Edit(Struct, frozen=True):
    """A change to one file. In `before` and `after`, None means that there is no file."""

    path: Path
    before: bytes | None
    after: bytes | None
    mode: int = 0o666
    """The permissions of a new file. An existing file keeps its own."""
    quiet: bool = False
    """The file is gembawalk's own bookkeeping, so the edit is not shown."""

    @property
    def action(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "change"

    def diff(self) -> list[str]:
        texts = ((each or b"").decode(errors="replace") for each in (self.before, self.after))
        old, new = (hide_credentials(text).splitlines() for text in texts)
        return list(difflib.unified_diff(old, new, lineterm="", n=1))[3:]


class Move(Struct, frozen=True):
    path: Path
    to: Path


class Plan(Struct, frozen=True):
    steps: Sequence[Edit | Move]
    notes: Sequence[str] = ()
    removable_folders: Sequence[Path] = ()
    """These folders, and those inside them, are removed if a deletion leaves them empty."""

    @property
    def changes(self) -> list[Edit | Move]:
        return [s for s in self.steps if isinstance(s, Move) or s.before != s.after]


def read(path: Path) -> bytes | None:
    if path.exists() and not path.is_file():
        raise GembaError(f"{path} is not a regular file; nothing was changed")
    return path.read_bytes() if path.exists() else None


def program() -> list[str]:
    """Return the command that runs this very gembawalk, whatever the caller's PATH."""
    script = Path(sys.executable).with_name("gembawalk")
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "gembawalk"]


def block(label: str, lines: Sequence[str]) -> bytes:
    marked = [f"# >>> gembawalk {label}", *lines, f"# <<< gembawalk {label}", ""]
    return os.fsencode("\n".join(marked))


def without_block(content: bytes, label: str) -> bytes:
    name = re.escape(os.fsencode(f"gembawalk {label}"))
    return re.sub(rb"(?ms)^# >>> %s\r?$.*?^# <<< %s\r?$\n?" % (name, name), b"", content)


async def git_path(session: Session, *options: str) -> Path:
    root = session.workspace.root
    return (root / (await Git(root)("rev-parse", *options)).removesuffix("\n")).resolve()


async def exclude_from_git(session: Session, label: str, paths: Sequence[Path]) -> list[Edit]:
    """Keep `paths` out of `git status` and of commits, in this clone only."""
    if not session.workspace.in_git:
        return []
    file, root = await git_path(session, "--git-path", "info/exclude"), session.workspace.root
    names = [re.sub(r"[\\*?\[]", r"\\\g<0>", f"/{path.relative_to(root)}") for path in paths]
    before, ours = read(file), block(label, names) if names else b""
    if ours and ours in (before or b""):
        return []
    # At the top, so that taking it out again leaves every other byte as it was.
    after = ours + without_block(before or b"", label)
    return [Edit(file, before, after if after or before == b"" else None)]


def _carry_out(step: Edit | Move, *, undo: bool = False) -> None:
    if isinstance(step, Move):
        source, target = (step.to, step.path) if undo else (step.path, step.to)
        source.rename(target)
    elif (content := step.before if undo else step.after) is None:
        step.path.unlink()
    else:
        replace_file(step.path, content, step.mode)


async def apply(session: Session, plan: Plan, event: EventType) -> None:
    """Make all of the plan's changes or, if a file cannot be written, none."""
    session.must_be_writable()
    done: list[Edit | Move] = []
    try:
        for step in plan.changes:
            if isinstance(step, Edit) and read(step.path) != step.before:
                raise GembaError(f"{step.path} has changed since it was shown; run this again")
            _carry_out(step)
            done.append(step)
    except (GembaError, OSError):
        for step in reversed(done):
            _carry_out(step, undo=True)
        raise
    deleted = [step.path for step in done if isinstance(step, Edit) and step.after is None]
    for folder in (parent for path in deleted for parent in path.parents):
        if any(map(folder.is_relative_to, plan.removable_folders)):
            with suppress(OSError):  # it is not empty
                folder.rmdir()
    await session.log(event, files=[step.path.name for step in done])
