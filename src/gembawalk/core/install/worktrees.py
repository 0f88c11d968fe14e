"""Plan the MCP server for a repository's other worktrees, those yet to be made included.

Claude Code takes a worktree's hooks from the main checkout, but looks for `.mcp.json` in the worktree
itself. A file that git is told to leave out is not there, so each worktree gets a copy.
"""

import os
from pathlib import Path

from gembawalk.core.install import file_edits, git_hook
from gembawalk.core.install.file_edits import Edit, Move, Plan
from gembawalk.core.session import Session
from gembawalk.trackers.git.commands import Git

SERVERS = ".mcp.json"
_HOOK, _LABEL, _ORIGINAL = "post-checkout", "claude-code", "gembawalk-mcp.json"
_COPY = (
    f'gembawalk_servers="$(git rev-parse --git-common-dir)/{_ORIGINAL}"',
    f'if [ "${{0##*/}}" = {_HOOK} ] && [ -f .git ] && [ -f "$gembawalk_servers" ]; then',
    f'    [ -e {SERVERS} ] || [ -L {SERVERS} ] || cp "$gembawalk_servers" {SERVERS} || true',
    "fi",
)


async def plan(session: Session, content: bytes | None) -> Plan:
    """With no `content`, the copies are taken out. A worktree's own file is never touched."""
    workspace = session.workspace
    if not (workspace.root / ".git").is_dir():
        return Plan([])
    original = workspace.git_dir / _ORIGINAL
    before = file_edits.read(original)
    steps: list[Edit | Move] = [Edit(original, before, content, quiet=True)]
    for line in (await Git(workspace.root).checked("worktree", "list", "--porcelain")).out.split(
        b"\n"
    ):
        path = Path(os.fsdecode(line.removeprefix(b"worktree ")), SERVERS)
        if line.startswith(b"worktree ") and path.parent.is_dir() and path.parent != workspace.root:
            present = file_edits.read(path)
            if present in (None, before) and not path.is_symlink():
                steps.append(Edit(path, present, content))
    hook = await file_edits.git_path(session, "--git-path", "hooks") / _HOOK
    if hook.resolve().is_relative_to(workspace.git_dir):
        if content:
            return Plan([*steps, *git_hook.install_steps(hook, _LABEL, _COPY)])
        return Plan([*steps, *git_hook.uninstall_steps(hook, _LABEL)])
    note = "git's hooks are not this clone's own, so run this again after making a worktree."
    return Plan(steps, [note] if content else [])
