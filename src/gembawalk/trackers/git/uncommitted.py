"""Make a commit of a worktree's uncommitted changes, so that they can be read like any other.

No branch leads to it, so it is never pushed, and git discards it in time. The worktree and its index
stay as they are.
"""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from gembawalk.domain.base.errors import GembaError
from gembawalk.trackers.git.commands import Git, printable
from gembawalk.trackers.git.patches import MAX_DIFF_BYTES

SUBJECT = "Uncommitted changes"
_AUTHOR = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "agent"), ("EMAIL", "agent@localhost"))
}


async def head(root: Path) -> str:
    return await Git(root).maybe("rev-parse", "-q", "--verify", "HEAD")


def _check_size(root: Path, paths: list[str]) -> None:
    sizes = {}
    for path in paths:
        with suppress(OSError):  # it was deleted
            sizes[path] = (root / path).lstat().st_size
    if sum(sizes.values()) > MAX_DIFF_BYTES:
        largest = printable(max(sizes, key=sizes.__getitem__))
        raise GembaError(
            f"the uncommitted files are over the limit of {MAX_DIFF_BYTES >> 20} MB; commit, ignore "
            f"or remove the large ones, such as {largest}"
        )


async def commit(root: Path, parent: str) -> str:
    """Return the commit's hash, or nothing if all is committed. Untracked files are part of it."""
    # A path that ends in a slash is a repository or a worktree of its own.
    dirty = {path: how for path, how in (await Git(root).dirty()).items() if path[-1] != "/"}
    if not dirty:
        return ""
    removed = [path for path, how in dirty.items() if how == "D "]
    changed = [path for path, how in dirty.items() if how != "D "]
    _check_size(root, changed)
    with TemporaryDirectory(prefix="gembawalk-") as folder:
        git = Git(root, env={"GIT_INDEX_FILE": f"{folder}/index", **_AUTHOR})
        await git("read-tree", parent or "--empty")
        for how, paths in (("--force-remove", removed), ("--remove", changed)):
            listed = "".join(f"{path}\0" for path in paths)
            await git("update-index", "--add", "--replace", how, "-z", "--stdin", stdin=listed)
        words = ["commit-tree", "--no-gpg-sign", "-m", SUBJECT, *(["-p", parent] if parent else [])]
        return (await git(*words, (await git("write-tree")).strip())).strip()
