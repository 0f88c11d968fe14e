"""Find the branch commits that have reached the main line by a rebase, a cherry-pick or a squash."""

from collections.abc import Collection
from typing import NamedTuple

from gembawalk.domain.base.dates import DAY
from gembawalk.domain.evidence import graph, squashes
from gembawalk.domain.evidence.repeats import line_sum
from gembawalk.domain.evidence.squashes import Files
from gembawalk.store.database import AMONG, Database, dump, load
from gembawalk.trackers.git import changed_files
from gembawalk.trackers.git.commands import Git

_MAX_CANDIDATES = 5
_MAX_SQUASHES_OF_A_BRANCH = 5
_OPEN = "NOT on_main AND landed_as IS NULL"
# A rebase or a cherry-pick keeps the author's time and the message, also through a conflict.
_COPIED = f"""
UPDATE commits AS copied SET landed_as = (
    SELECT sha FROM commits INDEXED BY commits_by_paths
    WHERE on_main AND paths_key = copied.paths_key AND authored_at = copied.authored_at
        AND author = copied.author AND instr(message, copied.message) = 1)
WHERE {_OPEN} AND files != '{{}}'
"""
_CANDIDATES = f"""
SELECT key, sha, message, files FROM json_each(?) AS run JOIN commits ON commits.rowid IN (
    SELECT rowid FROM commits INDEXED BY commits_by_paths
    WHERE on_main AND paths_key = json_extract(run.value, '$[0]')
        AND authored_at >= json_extract(run.value, '$[1]')
    ORDER BY authored_at LIMIT {_MAX_CANDIDATES})
"""


class _Commit(NamedTuple):
    parents: list[str]
    authored_at: int
    subject: str
    files: Files


async def _off_main(db: Database) -> dict[str, _Commit]:
    """A commit that has landed counts as changing nothing."""
    files = "iif(landed_as IS NULL, files, NULL)"
    sql = f"SELECT sha, parents, authored_at, message, {files} FROM commits WHERE NOT on_main"
    return {
        sha: _Commit(parents.split(), at, message.partition("\n")[0], load(files or "{}", Files))
        for sha, parents, at, message, files in await db.rows(sql)
    }


async def update(db: Database, git: Git, tips: Collection[str]) -> None:
    """Set `landed_as` on each commit off the main line whose change is on it."""
    if (oldest := await db.value(f"SELECT min(authored_at) FROM commits WHERE {_OPEN}")) is None:
        return
    await changed_files.fill(db, git, "folder = '' AND (NOT on_main OR at >= ?)", oldest - DAY)
    await db.run(_COPIED)
    # A branch can go on after a squash, and be squashed again.
    for _ in range(_MAX_SQUASHES_OF_A_BRANCH):
        if not await _find_squashes(db, git, set(tips)):
            break


async def _find_squashes(db: Database, git: Git, tips: set[str]) -> bool:
    commits = await _off_main(db)
    parents = {sha: commit.parents for sha, commit in commits.items()}
    order = graph.oldest_first(parents, commits)
    files = {sha: commit.files for sha, commit in commits.items()}
    runs = {run.last: run for run in squashes.runs(parents, order, files)}
    # A squash has the time of the branch's first commit, or a later one.
    began: dict[str, float] = {}
    for sha in runs:
        began[sha] = min(
            [commits[sha].authored_at, *(began[p] for p in parents[sha] if p in began)]
        )
    asked = {sha: (squashes.paths_key(run.files), began[sha]) for sha, run in runs.items()}
    candidates = [
        (runs[last], sha, message, load(changed, Files))
        for last, sha, message, changed in await db.rows(_CANDIDATES, dump(asked))
    ]
    blobs = {
        blob
        for run, _, _, changed in candidates
        for blob in squashes.blobs_to_compare(run.files, changed)
    }
    sums = await _line_sums(db, git, blobs)
    exact: dict[str, str] = {}
    close: dict[str, str] = {}
    for run, sha, message, changed in candidates:
        share = squashes.share_alike(run.files, changed, sums)
        if share == 1:
            exact.setdefault(run.last, sha)
        elif run.last in tips and (share > 0.5 or _lists(message, commits[run.last].subject)):
            close.setdefault(run.last, sha)  # a conflict was settled on the way
    rows, found = [], exact or close
    for last in (sha for sha in order if sha in found):
        for sha in graph.oldest_first(parents, [last]):
            rows.append((found[last], sha))
            del parents[sha]
    async with db.transaction():
        await db.run_many(f"UPDATE commits SET landed_as = ? WHERE sha = ? AND {_OPEN}", rows)
    return bool(rows)


def _lists(message: str, subject: str) -> bool:
    """Whether a squash's message has the branch's last subject, as its title or in its list."""
    lines = (line.strip().removeprefix("* ").partition(" (#")[0] for line in message.split("\n"))
    return len(subject.split()) > 2 and subject in lines


async def _line_sums(db: Database, git: Git, blobs: set[str]) -> dict[str, int]:
    known = dict(await db.rows(f"SELECT * FROM line_sums WHERE blob {AMONG}", dump([*blobs])))
    read = git.blobs(blobs - known.keys())
    new = {blob: line_sum(content.splitlines()) async for blob, content in read}
    async with db.transaction():
        await db.insert("line_sums", [*new.items()])
    return known | new


async def unmerged_work(db: Database) -> dict[str, list[str]]:
    """The graph of the commits off the main line that hold, or follow, work that has not landed."""
    commits = await _off_main(db)
    parents = {sha: commit.parents for sha, commit in commits.items()}
    found: dict[str, list[str]] = {}
    for sha in graph.oldest_first(parents, commits):
        if commits[sha].files or any(parent in found for parent in parents[sha]):
            found[sha] = parents[sha]
    return found
