"""What the repository says about a task: its recent files, its branch, and a merge in conflict."""

import asyncio

from msgspec.structs import replace

from gembawalk.core.session import Session
from gembawalk.domain.routing.router import Task
from gembawalk.trackers.git.commands import WORK_ONLY, Git


async def add(session: Session, task: Task) -> Task:
    """The recent files are the uncommitted ones, newest first, or else the last commit's."""
    if not session.workspace.in_git:
        return task
    git = Git(root := session.workspace.root)
    dirty, branch = await asyncio.gather(git.dirty(), git.maybe("branch", "--show-current"))

    def modified_at(path: str) -> float:
        try:
            return (root / path).lstat().st_mtime
        except OSError:
            return 0.0

    paths = sorted(dirty, key=modified_at, reverse=True)
    if not paths:
        last = await git.maybe("show", "--format=", "--name-only", "-z", "HEAD", *WORK_ONLY)
        paths = [path for path in last.split("\0") if path]
    conflict = any("U" in how or how in ("AA", "DD") for how in dirty.values())
    return replace(task, paths=(*task.paths, *paths), branch=branch, merge_conflict=conflict)
