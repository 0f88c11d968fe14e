"""Read diffs from git. Each commit's is read once, and kept in the index."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from functools import lru_cache

from msgspec.structs import replace

from gembawalk.domain.base.secrets import find_secrets
from gembawalk.domain.evidence.patch import parse_patch
from gembawalk.domain.work.evidence import ADDED, KEPT, Commit, FileDiff, Line
from gembawalk.domain.work.paths import is_media
from gembawalk.store.database import AMONG, Database, dump, load
from gembawalk.trackers.git.commands import WORK_ONLY, Git
from gembawalk.trackers.programs import ProgramError

MAX_DIFF_BYTES = 32 << 20
_DIFFS_AT_ONCE = 25

PATCH_OPTIONS = ["-p", "-M", "-U3", "--no-color", "--no-ext-diff", "--no-textconv", "--full-index"]
PATCH_OPTIONS += ["--src-prefix=a/", "--dst-prefix=b/", "--submodule=short"]


async def as_git_shows(git: Git, shas: Sequence[str], folder: str = "") -> list[Commit]:
    """Those of the commits that change anything besides bookkeeping, each with its diff.

    `folder` is the submodule that they are in, ending in a slash.
    """
    git, mark = Git(git.root / folder), os.urandom(8).hex()
    log = ["log", "--no-walk=unsorted", "--stdin", "--root", "--full-history", "--sparse", "--cc"]
    log += [*PATCH_OPTIONS, f"--format={mark}%H%n%an%n%ct%n%s", *WORK_ONLY]
    shown = await git(*log, stdin="\n".join(shas), limit=MAX_DIFF_BYTES)

    def parse() -> list[Commit]:
        records = (f"{each}\n".split("\n", 4) for each in shown.replace("\0", "").split(mark)[1:])
        return [
            Commit(sha, author, float(at), subject, parse_patch(patch, folder))
            for sha, author, at, subject, patch in records
        ]

    return [commit for commit in await asyncio.to_thread(parse) if commit.files]


async def read(git: Git, shas: Sequence[str], folder: str = "") -> list[Commit]:
    """As `as_git_shows`, with the lines of binary files that stored fingerprints were made from."""
    inner = Git(git.root / folder)
    return [
        replace(commit, files=tuple([await _with_secrets(inner, file) for file in commit.files]))
        for commit in await as_git_shows(git, shas, folder)
    ]


def may_be_text(file: FileDiff) -> bool:
    """UTF-16, or an attribute, makes git call a text file binary. It can still hold a secret."""
    return file.binary and not file.deleted and not is_media(file.path)


def text_lines(old: bytes, new: bytes) -> tuple[Line, ...]:
    """Every line of `new`, marked as added unless `old` has it too."""
    before, after = (
        content.replace(b"\0", b"").decode(errors="replace").splitlines() for content in (old, new)
    )
    kept = set(before)
    return tuple(Line(KEPT if text in kept else ADDED, n, text) for n, text in enumerate(after, 1))


async def _with_secrets(git: Git, file: FileDiff) -> FileDiff:
    if not may_be_text(file):
        return file
    wanted = filter(None, (file.old_blob, file.new_blob))
    blobs = {name: content async for name, content in git.blobs(wanted)}

    def added_secrets() -> tuple[Line, ...]:
        lines = text_lines(blobs.get(file.old_blob, b""), blobs.get(file.new_blob, b""))
        return tuple(line for line in lines if line.sign == ADDED and find_secrets(line.text))

    return replace(file, lines=await asyncio.to_thread(added_secrets))


@lru_cache(4)
def _loaded(body: str) -> Commit:
    """Dozens of items can share one huge squash, and they then share one copy of it."""
    return load(body, Commit)


async def kept(db: Database, shas: Sequence[str]) -> dict[str, Commit]:
    """Those of the commits whose diffs have been read before."""
    bodies = await db.column(f"SELECT body FROM patches WHERE sha {AMONG}", dump(shas))
    loaded = await asyncio.to_thread(lambda: [*map(_loaded, bodies)]) if bodies else []
    return {commit.sha: commit for commit in loaded}


async def cached(db: Database, git: Git, shas: Sequence[str]) -> list[Commit]:
    """As `read`, for commits that the index knows, in whichever submodule, and in their order."""
    known = await kept(db, shas)
    if missing := [sha for sha in shas if sha not in known]:
        known |= {sha: Commit(sha, "", 0, "") for sha in missing}
        sql = f"SELECT folder, group_concat(sha) FROM commits WHERE sha {AMONG} GROUP BY folder"
        for folder, some in await db.rows(sql, dump(missing)):
            known |= {commit.sha: commit for commit in await read(git, some.split(","), folder)}
        rows = await asyncio.to_thread(lambda: [(sha, dump(known[sha])) for sha in missing])
        async with db.transaction():
            await db.insert("patches", rows)
    return [known[sha] for sha in shas if known[sha].files]


async def readable(db: Database, git: Git, shas: Sequence[str]) -> AsyncIterator[Commit]:
    """As `cached`, a few at a time and in no set order, passing over any that is too large."""
    batches = [shas[at : at + _DIFFS_AT_ONCE] for at in range(0, len(shas), _DIFFS_AT_ONCE)]
    for batch in batches:
        try:
            for commit in await cached(db, git, batch):
                yield commit
        except ProgramError:
            batches += [[sha] for sha in batch] if batch[1:] else []


async def uncommitted(git: Git) -> tuple[FileDiff, ...]:
    against = "HEAD" if await git.maybe("rev-parse", "-q", "--verify", "HEAD") else "--cached"
    patch = await git("diff", *PATCH_OPTIONS, against, *WORK_ONLY, limit=MAX_DIFF_BYTES)
    return await asyncio.to_thread(parse_patch, patch)
