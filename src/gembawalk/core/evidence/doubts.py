"""Find the doubts about an item's change. Each commit is parsed once, and the index keeps its facts."""

import asyncio
from collections.abc import Sequence

import msgspec
from msgspec.structs import replace

from gembawalk.core.session import Session
from gembawalk.core.sources import sources
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest
from gembawalk.domain.done.facts import Answer, Question
from gembawalk.domain.done.wanted import is_wanted
from gembawalk.domain.work.doubts import Doubts
from gembawalk.domain.work.evidence import Commit, Evidence, FileDiff
from gembawalk.store.database import AMONG, dump, load
from gembawalk.trackers.git.commands import Git

_LENGTH_FOR_A_HELPER = 500_000
"""Parsing this many characters on another core saves more than starting a process costs."""


async def with_doubts(session: Session, evidence: Evidence) -> Evidence:
    commits = evidence.own.commits
    if not any(is_wanted(file) for commit in commits for file in commit.files):
        return evidence
    try:
        return replace(evidence, doubts=await _doubts(session, commits))
    except GembaError as error:
        return replace(evidence, incomplete_reason=evidence.incomplete_reason or str(error))


async def read_ahead(session: Session, commits: Sequence[Commit]) -> None:
    """Parse many items' commits at once, which spares two runs of git for each item."""
    if wanted := [commit for commit in commits if any(map(is_wanted, commit.files))]:
        await _answer(session, wanted, only_facts=True)


def _key(commit: Commit) -> str:
    return digest(commit.sha, [(f.path, f.old_blob, f.new_blob, f.generated) for f in commit.files])


async def _doubts(session: Session, commits: Sequence[Commit]) -> Doubts:
    db, keys = (await session.index()).db, [*map(_key, commits)]
    if kept := await db.column("SELECT body FROM doubts WHERE key = ?", digest(keys)):
        return load(kept[0], Doubts)
    return await _answer(session, commits)


async def _answer(session: Session, commits: Sequence[Commit], only_facts: bool = False) -> Doubts:
    db, keys = (await session.index()).db, [*map(_key, commits)]
    known = dict(await db.rows(f"SELECT key, body FROM commit_facts WHERE key {AMONG}", dump(keys)))
    unread = [commit for commit, key in zip(commits, keys, strict=True) if key not in known]
    blobs = await _blobs(session, [f for c in unread for f in c.files if is_wanted(f)])
    question = Question(
        tuple(commits), tuple(known.get(key, "") for key in keys), blobs, only_facts
    )
    answer = await _work_out(session, question)
    # What could not be read whole may be there after the next fetch, so it is not kept.
    rows = [(key, body) for key, body in zip(keys, answer.facts, strict=True) if body]
    async with db.transaction():
        await db.insert("commit_facts", [row for row in rows if row[0] not in known])
        if len(rows) == len(keys) and not only_facts:
            await db.insert("doubts", [(digest(keys), dump(answer.doubts))])
    return answer.doubts


async def _blobs(session: Session, files: Sequence[FileDiff]) -> dict[str, str]:
    """One side of each file that the diff shows only in part: the new one, if git has it."""
    git, partial = Git(session.workspace.root), [f for f in files if f.old_blob and f.new_blob]
    found = {name: data async for name, data in git.blobs(f.new_blob for f in partial)}
    others = [file.old_blob for file in partial if file.new_blob not in found]
    found |= {name: data async for name, data in git.blobs(others)}
    return {name: data.decode(errors="replace") for name, data in found.items()}


def _length(question: Question) -> int:
    """About how many characters there are to parse."""
    unread = (c for c, facts in zip(question.commits, question.facts, strict=True) if not facts)
    lines = (line for c in unread for file in filter(is_wanted, c.files) for line in file.lines)
    return sum(map(len, question.blobs.values())) + sum(len(line.text) for line in lines)


async def _work_out(session: Session, question: Question) -> Answer:
    is_large = question.only_facts and _length(question) > _LENGTH_FOR_A_HELPER
    if session.caller.interactive or is_large:
        asked = await asyncio.to_thread(msgspec.msgpack.encode, question)
        said = await sources.run_helper(session, [], "core.evidence.doubts_helper", asked)
        return msgspec.msgpack.decode(said, type=Answer)

    from gembawalk.domain.done.doubts import answer

    return await asyncio.to_thread(answer, question)
