"""Plan the post-commit hook, around whatever hook is already there.

The hook file may be committed, or shared by every repository through `core.hooksPath`. So it holds
no path of this machine: it calls a launcher in git's own folder, which only this clone has.
"""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from gembawalk.core.install import file_edits
from gembawalk.core.install.file_edits import Edit, Move, Plan
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest

_HOOK, _LAUNCHER, _ASIDE = "post-commit", "gembawalk-post-commit", ".before-gembawalk"
_EXECUTABLE = 0o777
_SHELL = re.compile(rb"#![^\n]*[/ ](?:ba|da|z|k|a)?sh(?: [^\n]*)?\n")
_OUR_FILE = b"#!/bin/sh\n# gembawalk made this file.\n"
_RUN_OLD_HOOK = f'if [ -x "$0{_ASIDE}" ]; then exec "$0{_ASIDE}" "$@"; fi\n'.encode()
_CALL = (
    f'gembawalk_hook="$(git rev-parse --git-common-dir)/{_LAUNCHER}"',
    # One script may serve several hooks through links.
    f'if [ "${{0##*/}}" = {_HOOK} ] && [ -x "$gembawalk_hook" ]; then',
    '    "$gembawalk_hook" </dev/null || true',
    "fi",
)


def install_steps(hook: Path, label: str, lines: Sequence[str]) -> list[Edit | Move]:
    """Our lines go first, so that a hook that ends in `exit` or `exec` still reaches them."""
    script, ours = hook.resolve(), file_edits.block(label, lines)
    if not os.path.lexists(hook):
        return [Edit(hook, None, _inserted(_OUR_FILE, ours), _EXECUTABLE)]
    before = file_edits.read(script) or b""
    if _SHELL.match(before) and os.access(script, os.X_OK):
        updated = _inserted(file_edits.without_block(before, label), ours)
        return [Edit(script, before, before if ours in before else updated)]
    if os.path.lexists(aside := hook.with_name(hook.name + _ASIDE)):
        raise GembaError(f"{aside} is in the way; nothing was changed")
    wrapper = _inserted(_OUR_FILE + _RUN_OLD_HOOK, ours)
    return [Move(hook, aside), Edit(hook, None, wrapper, _EXECUTABLE)]


def _inserted(script: bytes, lines: bytes) -> bytes:
    first, _, rest = script.partition(b"\n")
    return first + b"\n" + lines + rest


def uninstall_steps(hook: Path, label: str) -> list[Edit | Move]:
    script, aside = hook.resolve(), hook.with_name(hook.name + _ASIDE)
    if (before := file_edits.read(script)) is None:
        return []
    after = file_edits.without_block(before, label)
    if after not in (_OUR_FILE, _OUR_FILE + _RUN_OLD_HOOK):
        return [Edit(script, before, after)]
    back = [Move(aside, hook)] if os.path.lexists(aside) else []
    return [Edit(script, before, None, _EXECUTABLE), *back]


async def plan(session: Session, *, remove: bool = False) -> Plan:
    workspace = session.workspace
    if not workspace.in_git:
        raise GembaError(f"{workspace.root} is not in a git repository")
    common = await file_edits.git_path(session, "--git-common-dir")
    folder = await file_edits.git_path(session, "--git-path", "hooks")
    if folder.exists() and not folder.is_dir():
        raise GembaError(f"hooks are switched off here: core.hooksPath is {folder}")
    hook, launcher = folder / _HOOK, common / _LAUNCHER
    own = hook.resolve().is_relative_to(common)
    shared = not own and not workspace.holds(hook)
    if shared and workspace.holds(folder) and not folder.is_relative_to(common):
        # The link came with the clone, which has no say over files elsewhere.
        raise GembaError(f"{hook} leads outside the workspace; nothing was changed")
    # Each repository has its own lines in a shared hook, so that none uninstalls another's.
    label = f"git-hook {digest(bytes(common))}" if shared else "git-hook"
    steps = uninstall_steps(hook, label) if remove else install_steps(hook, label, _CALL)
    script = os.fsencode(f"#!/bin/sh\nexec {shlex.join(file_edits.program())} hook commit\n")
    steps.append(Edit(launcher, file_edits.read(launcher), None if remove else script, _EXECUTABLE))
    notes = []
    if not own and not remove:
        where = "serves other repositories too" if shared else "is in the working tree"
        notes.append(f"{hook} {where}. The added lines act only where this was run.")
    return Plan(steps, notes)
