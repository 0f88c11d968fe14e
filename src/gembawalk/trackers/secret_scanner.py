"""Scan commits for secrets, and keep what was found in the index."""

import asyncio
from collections.abc import Sequence
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.evidence.secrets import secrets_added
from gembawalk.domain.work.evidence import Commit, FileDiff
from gembawalk.store.database import Database, dump
from gembawalk.trackers.git import patches
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.vendor_secrets import users_scanner

_COMMITS_AT_ONCE = 50
_SAMPLE_BYTES = 8000


class Job(Struct, frozen=True):
    commits: dict[str, str] = {}
    """The commits to read from git, each with the folder of its submodule, if it is in one."""
    diffs: dict[str, Commit] = {}
    """Diffs that git does not have, such as a pull request's, by the key to keep them under."""


async def run(db: Database, git: Git, job: Job) -> None:
    """Each part's results are kept as it ends, so an interrupted scan is not begun again."""
    by_folder = sorted(job.commits, key=job.commits.__getitem__)
    for folder, group in groupby(by_folder, job.commits.__getitem__):
        shas = list(group)
        for start in range(0, len(shas), _COMMITS_AT_ONCE):
            await _scan_commits(db, git, shas[start : start + _COMMITS_AT_ONCE], folder)
    await _save(db, [await _scan(git, key, diff) for key, diff in job.diffs.items()])


async def note_failure(db: Database, keys: Sequence[str], cause: str) -> None:
    """Say why these were not scanned, unless they were."""
    rows = [(key, cause) for key in keys]
    sql = (
        "INSERT INTO scans VALUES (?, ?, '[]') ON CONFLICT DO UPDATE SET failure = excluded.failure"
    )
    async with db.transaction():
        await db.run_many(f"{sql} WHERE failure != ''", rows)


async def _scan_commits(db: Database, git: Git, shas: Sequence[str], folder: str) -> None:
    read = {sha: each for sha, each in (await patches.kept(db, shas)).items() if each.files}
    try:
        if unread := [sha for sha in shas if sha not in read]:
            read |= {each.sha: each for each in await patches.as_git_shows(git, unread, folder)}
    except GembaError as error:
        if len(shas) == 1:
            return await note_failure(db, shas, str(error))
        # One commit that is too large, or damaged, must not keep the others from being scanned.
        await _scan_commits(db, git, shas[: len(shas) // 2], folder)
        return await _scan_commits(db, git, shas[len(shas) // 2 :], folder)
    inner = Git(git.root / folder)
    rows = [await _scan(inner, sha, read[sha]) if sha in read else (sha, "", "[]") for sha in shas]
    return await _save(db, rows)


async def _save(db: Database, rows: Sequence[tuple[str, str, str]]) -> None:
    async with db.transaction():
        await db.insert("scans", rows)


async def _scan(git: Git, key: str, commit: Commit) -> tuple[str, str, str]:
    """Return the commit's row: its key, why a part of it was not scanned, and its secrets."""
    files, failure = [], ""
    for file in commit.files:
        try:
            files.append(await _as_text(git, file) if patches.may_be_text(file) else file)
        except GembaError as error:
            failure = f"{file.path} cannot be read ({error})"
    commit = replace(commit, files=tuple(files))
    return key, failure, dump(await asyncio.to_thread(secrets_added, commit, users_scanner().scan))


async def _as_text(git: Git, file: FileDiff) -> FileDiff:
    """Give a file that git calls binary its lines, if it is text after all."""

    async def content(blob: str) -> bytes:
        return (await git.checked("cat-file", "blob", blob)).out if blob else b""

    if not _is_text(new := await content(file.new_blob)):
        return replace(file, lines=())
    if len(new) > patches.MAX_DIFF_BYTES:
        raise GembaError(f"it is over the limit of {patches.MAX_DIFF_BYTES >> 20} MB")
    lines = await asyncio.to_thread(patches.text_lines, await content(file.old_blob), new)
    return replace(file, lines=lines)


def _is_text(content: bytes) -> bool:
    """Text has few control characters, in UTF-8 and in UTF-16's Latin range. Programs have many."""
    sample = content[:_SAMPLE_BYTES].replace(b"\0", b"")
    return sum(byte < 9 for byte in sample) * 100 <= len(sample)
