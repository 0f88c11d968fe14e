"""Combine the commits that change each file into one change, as a squash of them would."""

import asyncio
from collections.abc import Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from gembawalk.domain.evidence import net_change
from gembawalk.domain.evidence.net_change import Step
from gembawalk.domain.evidence.patch import parse_patch
from gembawalk.domain.work.evidence import Commit, FileDiff, Line
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.git.patches import PATCH_OPTIONS
from gembawalk.trackers.programs import ProgramError

Versions = tuple[bytes, bytes]
"""A file's content before a change, and after it."""

# A user's own choice of algorithm must not give their clone another fingerprint.
_DIFF = ["diff", "--no-index", *PATCH_OPTIONS, "--no-renames", "--text", "--inter-hunk-context=0"]
_DIFF += ["--diff-algorithm=myers", "--indent-heuristic"]


async def fingerprints(git: Git, commits: Sequence[Commit]) -> tuple[str, str]:
    """Return the two of `net_change.fingerprints`."""
    histories = net_change.file_histories(commits)
    texts = (file for history in histories for file in history if not file.binary)
    wanted = (blob for file in texts for blob in (file.old_blob, file.new_blob) if blob)
    blobs = {"": b""} | {name: content async for name, content in git.blobs(wanted)}
    with TemporaryDirectory(prefix="gembawalk-") as folder:
        scratch = Git(Path(folder))
        combined = [await _combined(scratch, history, blobs) for history in histories]
        lines = await _diffs(scratch, [each for some in combined for each in some or ()])

    def steps(history: list[FileDiff], versions: list[Versions] | None) -> list[Step]:
        if versions is None:
            return _as_committed(history)
        return [Step(lines.get(each, ()), each[0].decode(errors="replace")) for each in versions]

    files = [(each, steps(each, some)) for each, some in zip(histories, combined, strict=True)]
    return await asyncio.to_thread(net_change.fingerprints, files)


def _as_committed(history: Sequence[FileDiff]) -> list[Step]:
    if not any(file.binary for file in history):
        return [Step(file.lines) for file in history]
    blobs: list[tuple[str, str]] = []
    for file in (file for file in history if file.old_blob or file.new_blob):
        follows = blobs and blobs[-1][1] == file.old_blob
        blobs.append((blobs.pop()[0] if follows else file.old_blob, file.new_blob))
    return [Step((), "", pair) for pair in blobs if pair[0] != pair[1]]


async def _combined(
    scratch: Git, history: Sequence[FileDiff], blobs: Mapping[str, bytes]
) -> list[Versions] | None:
    """Return as few changes as will do, or None if the file is binary or git lacks its content."""
    changes: list[Versions] = []
    for file in history:
        if file.binary or file.old_blob not in blobs or file.new_blob not in blobs:
            return None
        if file.old_blob or file.new_blob:
            old, new = blobs[file.old_blob], blobs[file.new_blob]
            start = await _without(scratch, changes[-1], old) if changes else None
            if start is None:
                changes.append((old, new))
            else:
                changes[-1] = (start, new)
        elif file.lines:
            return None
    return changes


async def _without(scratch: Git, change: Versions, later: bytes) -> bytes | None:
    """Take `change` out of a later version, which may have others' work too. None if it cannot be."""
    before, after = change
    if later == after:
        return before
    start = await _merged(scratch, later, after, before)
    # Putting it back must give the later version, or that never had the change.
    had_it = start is not None and await _merged(scratch, start, before, after) == later
    return start if had_it else None


async def _merged(scratch: Git, ours: bytes, base: bytes, theirs: bytes) -> bytes | None:
    files = {"ours": ours, "base": base, "theirs": theirs}
    await asyncio.to_thread(_write, scratch.root, files)
    result = await scratch.result("merge-file", "-p", "-q", *files)
    return None if result.code else result.out


async def _diffs(scratch: Git, changes: Sequence[Versions]) -> dict[Versions, tuple[Line, ...]]:
    """One run of git compares them all."""
    if not changes:
        return {}
    for side, folder in enumerate(("old", "new")):
        files = {str(number): change[side] for number, change in enumerate(changes)}
        await asyncio.to_thread(_write, scratch.root / folder, files)
    result = await scratch.result(*_DIFF, "old", "new")
    if result.code > 1 or (result.code and not result.out):
        raise ProgramError(f"git diff failed: {result.complaint}")
    found = await asyncio.to_thread(parse_patch, result.text)
    return {changes[int(file.path.rpartition("/")[2])]: file.lines for file in found}


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content)
