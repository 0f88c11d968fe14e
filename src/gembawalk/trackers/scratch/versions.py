"""Work out the files of each version that a proof runs: with a change, without it, and unloadable."""

import os
from collections.abc import Collection, Sequence
from typing import NamedTuple

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.proof.inline_tests import adds_tests, old_code_with_new_tests
from gembawalk.domain.work.evidence import Commit
from gembawalk.trackers.git.commands import printable
from gembawalk.trackers.scratch.repository import Entry, Scratch, Tree

_UNLOADABLE = b")]} gembawalk made this file unloadable, to see whether the tests notice.\n"


class _Step(NamedTuple):
    """What a commit did to one path. None stands for no file."""

    path: str
    before: Entry | None
    after: Entry | None


async def _steps(scratch: Scratch, commit: Commit) -> list[_Step]:
    """A merge is compared with its first parent, in the files to which it added something."""
    parent = await scratch.git.maybe("rev-parse", "-q", "--verify", f"{commit.sha}^")
    compare = (
        "diff-tree",
        "-r",
        "-z",
        "--no-renames",
        "--no-commit-id",
        parent or "--root",
        commit.sha,
    )
    words = await scratch.git.paths(*compare)
    named = {path for file in commit.files for path in (file.path, file.old_path)}
    steps = []
    for about, path in zip(words[::2], words[1::2], strict=True):
        old_mode, new_mode, old, new, _ = about[1:].split()
        sides = (Entry(old_mode, old), Entry(new_mode, new))
        before, after = (side if side.blob.strip("0") else None for side in sides)
        steps += [_Step(path, before, after)] if printable(path) in named else []
    return steps


async def _apply(scratch: Scratch, tree: Tree, step: _Step) -> bool:
    """Make a step in `tree`, keeping what others did to the file. False if the two conflict."""
    now, wanted = tree.get(step.path), step.after
    if now not in (step.before, step.after):
        if not (now and step.before and wanted):
            return False
        if not (merged := await _merged(scratch, now, step.before, wanted)):
            return False
        wanted = Entry(now.mode if step.before.mode == wanted.mode else wanted.mode, merged)
    _put(tree, step.path, wanted)
    return True


def _put(tree: Tree, path: str, entry: Entry | None) -> None:
    tree.pop(path, None)
    tree |= {path: entry} if entry else {}


async def _merged(scratch: Scratch, *ours_base_theirs: Entry) -> str:
    if not all(entry.is_file for entry in ours_base_theirs):
        return ""
    files = [scratch.root / ".git" / name for name in ("ours", "base", "theirs")]
    for file, entry in zip(files, ours_base_theirs, strict=True):
        file.write_bytes(await scratch.read(entry))
    result = await scratch.git.result("merge-file", "-p", "-q", *map(str, files))
    return "" if result.code else await scratch.store(result.out)


async def with_change(scratch: Scratch, tip: str, commits: Sequence[Commit]) -> Tree:
    """The files at `tip`, with those of the commits that lie on another branch added."""
    tree = await scratch.tree(tip)
    asked = "\n".join([*(commit.sha for commit in commits), f"^{tip}"])
    elsewhere = set((await scratch.git("rev-list", "--stdin", stdin=asked)).split())
    for commit in (commit for commit in commits if commit.sha in elsewhere):
        for step in await _steps(scratch, commit):
            if not await _apply(scratch, tree, step):
                raise GembaError(
                    f"{commit.sha[:7]} and {tip[:7]} are on different branches, and conflict in "
                    f"{printable(step.path)}; merge them, or unlink one"
                )
    return tree


async def without_change(
    scratch: Scratch,
    whole: Tree,
    commits: Sequence[Commit],
    paths: Collection[str] | None,
) -> tuple[Tree, list[str]]:
    """Take the commits out of `paths`, keeping any tests in them. With None, take out everything.

    Also return the files that lost others' later changes too, since those could not be kept apart.
    """
    tree, tangled = dict(whole), dict[str, None]()
    for commit in reversed(commits):
        files = {file.path: file for file in commit.files}
        for path, before, after in await _steps(scratch, commit):
            if paths is not None and printable(path) not in paths:
                continue
            file = files.get(printable(path))
            if paths is not None and after and file and adds_tests(file):
                before = await _keeping_tests(scratch, path, before, after)
            if not await _apply(scratch, tree, _Step(path, after, before)):
                _put(tree, path, before)
                tangled[printable(path)] = None
    return tree, list(tangled)


async def _keeping_tests(scratch: Scratch, path: str, before: Entry | None, after: Entry) -> Entry:
    old, new = [os.fsdecode(await scratch.read(each)) if each else "" for each in (before, after)]
    content = os.fsencode(old_code_with_new_tests(path, old, new))
    return Entry(after.mode, await scratch.store(content))


async def unloadable(scratch: Scratch, whole: Tree, paths: Collection[str]) -> Tree:
    nonsense = await scratch.store(_UNLOADABLE)
    spoilt = (path for path, entry in whole.items() if entry.is_file and printable(path) in paths)
    return whole | {path: Entry(whole[path].mode, nonsense) for path in spoilt}
