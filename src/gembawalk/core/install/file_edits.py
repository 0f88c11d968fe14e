"""Changes to other programs' files: worked out in full, shown, and only then made."""

import difflib
import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from gembawalk.core.routing import lead_persona
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.secrets import redact
from gembawalk.trackers.git.commands import Git


class Edit(Struct, frozen=True):
    """None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None
    mode: int = 0o666
    """For a new file. One that exists keeps its own."""
    quiet: bool = False
    """It is gembawalk's own note, and not worth showing."""

    @property
    def action(self) -> str:
        return "create" if self.before is None else "delete" if self.after is None else "change"

    def diff(self) -> list[str]:
        old, new = (
            redact((each or b"").decode(errors="replace")).splitlines()
            for each in (self.before, self.after)
        )
        return list(difflib.unified_diff(old, new, lineterm="", n=1))[3:]


class Move(Struct, frozen=True):
    path: Path
    to: Path


class Plan(Struct, frozen=True):
    steps: Sequence[Edit | Move]
    notes: Sequence[str] = ()

    @property
    def changes(self) -> list[Edit | Move]:
        return [s for s in self.steps if isinstance(s, Move) or s.before != s.after]


def read(path: Path) -> bytes | None:
    if path.exists() and not path.is_file():
        raise GembaError(f"{path} is not a regular file; nothing was changed")
    return path.read_bytes() if path.exists() else None


def program() -> list[str]:
    """This very gembawalk, whatever the PATH of the program that will run it."""
    script = Path(sys.executable).with_name("gembawalk")
    return [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "gembawalk"]


def block(label: str, lines: Sequence[str]) -> bytes:
    marked = [f"# >>> gembawalk {label}", *lines, f"# <<< gembawalk {label}", ""]
    return os.fsencode("\n".join(marked))


def without_block(content: bytes, label: str) -> bytes:
    name = re.escape(os.fsencode(f"gembawalk {label}"))
    return re.sub(rb"(?ms)^# >>> %s\r?$.*?^# <<< %s\r?$\n?" % (name, name), b"", content)


async def git_path(session: Session, *question: str) -> Path:
    root = session.workspace.root
    return (root / (await Git(root)("rev-parse", *question)).removesuffix("\n")).resolve()


async def excluding(session: Session, label: str, paths: Sequence[Path]) -> list[Edit]:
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


def _write(edit: Edit) -> None:
    path = edit.path
    if edit.after is None:
        path.unlink()
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    try:
        draft.touch(edit.mode, exist_ok=False)
        if edit.before is not None:
            shutil.copymode(path, draft)
        draft.write_bytes(edit.after)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _emptied(session: Session, plan: Plan) -> Iterator[Path]:
    own = session.workspace.root / ".claude"
    for step in plan.changes:
        if isinstance(step, Edit) and step.after is None:
            yield from (folder for folder in step.path.parents if folder.is_relative_to(own))


async def apply(session: Session, plan: Plan, event: EventType) -> None:
    """All of it, or, if a file cannot be written, none."""
    session.must_be_writable()
    done: list[Edit | Move] = []
    try:
        for step in plan.changes:
            if isinstance(step, Move):
                step.path.rename(step.to)
                done.append(Move(step.to, step.path))
                continue
            if read(step.path) != step.before:
                raise GembaError(f"{step.path} has changed since it was shown; run this again")
            _write(step)
            done.append(Edit(step.path, step.after, step.before, step.mode))
    except (GembaError, OSError):
        for step in reversed(done):
            step.path.rename(step.to) if isinstance(step, Move) else _write(step)
        raise
    for folder in _emptied(session, plan):
        with suppress(OSError):
            folder.rmdir()
    await session.log(event, files=[step.path.name for step in plan.changes])
    await lead_persona.router(session)  # trained now, so that the first hook need not wait for it
