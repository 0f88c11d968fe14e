"""What the project says its changed files are. Git is asked once, and the index keeps the answer."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from gembawalk.config import release_notes
from gembawalk.config.files import content_or_empty
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest
from gembawalk.domain.evidence.kinds import Side, kind_of, read_side
from gembawalk.domain.work.evidence import ADDED, REMOVED, Commit, Evidence, FileDiff, FileKind
from gembawalk.domain.work.paths import is_test
from gembawalk.store.database import AMONG, Database, dump, load
from gembawalk.trackers.git import removed_names
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.git.repository import WORKTREE

_ATTRIBUTES = ("linguist-generated", "linguist-vendored")


async def described(db: Database, workspace: Workspace, evidence: Evidence) -> Evidence:
    """The evidence, with each file's `kind` and the project's set-up for release notes."""
    if not evidence.commits:
        return evidence
    try:
        commits = await _with_kinds(db, workspace, evidence.commits)
    except GembaError as error:
        return replace(evidence, incomplete_reason=evidence.incomplete_reason or str(error))
    notes = await asyncio.to_thread(release_notes.read, workspace.root)
    return replace(evidence, commits=commits, release_notes=notes)


async def _with_kinds(
    db: Database, workspace: Workspace, commits: Sequence[Commit]
) -> tuple[Commit, ...]:
    keys = await asyncio.to_thread(_cache_keys, workspace, commits)
    rows = await db.rows(f"SELECT key, body FROM file_kinds WHERE key {AMONG}", dump(keys))
    known = {key: load(body, list[FileKind]) for key, body in rows}
    if missing := {key: c for key, c in zip(keys, commits, strict=True) if key not in known}:
        found = await _read(Git(workspace.root), list(missing.values()))
        known |= zip(missing, found, strict=True)
        async with db.transaction():
            await db.insert("file_kinds", [(key, dump(known[key])) for key in missing])

    def filled_in(commit: Commit, key: str) -> Commit:
        pairs = zip(commit.files, known[key], strict=True)
        return replace(commit, files=tuple(replace(file, kind=kind) for file, kind in pairs))

    return tuple(map(filled_in, commits, keys))


def _cache_keys(workspace: Workspace, commits: Sequence[Commit]) -> list[str]:
    """A commit's key changes with any attributes file that applies to one of its paths."""
    private = digest(content_or_empty(workspace.git_dir / "info" / "attributes"))

    @cache
    def attributes(folder: str) -> str:
        own = content_or_empty(workspace.root / folder / ".gitattributes")
        return digest(own, attributes(folder.rpartition("/")[0]) if folder else private)

    def about(file: FileDiff) -> tuple[str, ...]:
        folder = file.path.rpartition("/")[0] if _is_inside(file.path) else ""
        return file.path, file.old_blob, file.new_blob, attributes(folder)

    return [digest(commit.sha, [about(file) for file in commit.files]) for commit in commits]


def _is_inside(path: str) -> bool:
    """A tracker's diff could name any path, and git refuses one that is outside the repository."""
    return not {"", ".."} & set(path.split("/"))


async def _read(git: Git, commits: Sequence[Commit]) -> list[list[FileKind]]:
    files = [file for commit in commits for file in commit.files]
    on_disk = [file for commit in commits if commit.sha == WORKTREE for file in commit.files]
    attributes, sides = await asyncio.gather(
        _attributes(git, {file.path for file in files if _is_inside(file.path)}),
        _sides(git, files),
    )
    for file in on_disk:
        sides[id(file), ADDED] = await asyncio.to_thread(_side_on_disk, git.root, file)

    harmless = [await removed_names.harmless(git, commit) for commit in commits]

    untested = await _before_any_tests(git, commits)

    def kind(file: FileDiff, names: dict[str, frozenset[str]], is_early: bool) -> FileKind:
        old, new = (
            sides.get((id(file), sign)) or read_side(file, sign, None) for sign in (REMOVED, ADDED)
        )
        found = kind_of(file, old, new, attributes.get(file.path))
        removals = names.get(file.path, frozenset())
        return replace(found, harmless_removals=removals, before_any_tests=is_early)

    pairs = zip(commits, harmless, strict=True)
    return await asyncio.to_thread(
        lambda: [[kind(f, names, c.sha in untested) for f in c.files] for c, names in pairs]
    )


async def _before_any_tests(git: Git, commits: Sequence[Commit]) -> set[str]:
    """The commits, which are oldest first, that were made while the project had no tests."""

    async def has_tests(revision: str) -> bool:
        names = (await git("ls-tree", "-r", "-z", "--name-only", revision)).split("\0")
        # Rust keeps its tests in its source files, so their names show nothing.
        return any(name.endswith(".rs") or is_test(name) for name in names)

    found, has_none_yet = set[str](), False
    for commit in commits:
        if commit.pull or commit.sha == WORKTREE or any(f.is_test() for f in commit.files):
            break
        if any(file.is_code() for file in commit.files):
            if not has_none_yet and await has_tests(commit.sha):
                break
            if not found and commits[1:]:  # one look at the checkout spares a look at each commit
                has_none_yet = not await has_tests("HEAD")
            found.add(commit.sha)
    return found


async def _attributes(git: Git, paths: Collection[str]) -> dict[str, bool]:
    """Whether each path is generated or vendored, for those of which the attributes say either."""
    asked = "".join(f"{path}\0" for path in paths)
    words = (await git("check-attr", "-z", "--stdin", *_ATTRIBUTES, stdin=asked)).split("\0")
    found: dict[str, bool] = {}
    for path, value in zip(words[:-1:3], words[2::3], strict=True):
        if value != "unspecified":
            found[path] = found.get(path, False) or value not in ("unset", "false")
    return found


async def _sides(git: Git, files: Sequence[FileDiff]) -> dict[tuple[int, str], Side]:
    """Read each side that the diff shows only in part, by the file's `id` and the side's sign."""
    wanted = defaultdict[str, list[tuple[FileDiff, str]]](list)
    for file in files:
        if file.old_blob and file.new_blob and not file.binary:
            wanted[file.new_blob].append((file, ADDED))
            if file.tally(REMOVED):
                wanted[file.old_blob].append((file, REMOVED))
    sides = {}
    async for blob, content in git.blobs(wanted):
        text = content.decode(errors="replace")
        for file, sign in wanted[blob]:
            sides[id(file), sign] = await asyncio.to_thread(read_side, file, sign, text)
    return sides


def _side_on_disk(root: Path, file: FileDiff) -> Side:
    text = content_or_empty(root / file.path).decode(errors="replace")
    return read_side(file, ADDED, text or None)
