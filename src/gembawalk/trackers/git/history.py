"""Which commits name which items, and their diffs. Each commit is read from git once."""

from collections.abc import Iterable, Sequence

from gembawalk.domain.work.evidence import Commit, Evidence, named_ids
from gembawalk.domain.work.items import GIT, Item
from gembawalk.store.database import AMONG, Database, dump
from gembawalk.store.values import Value
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.programs import ProgramError

MAX_COMMITS = 500
WORKTREE = "worktree"
_TIPS = Value[list[str]]("tips", list[str], [])
_IGNORED = Value[tuple[str, ...]]("ignored", tuple[str, ...], ())
_SHALLOW = Value("shallow", bool, False)


def _range(include: Iterable[str], exclude: Iterable[str]) -> str:
    return "".join([*(f"{sha}\n" for sha in include), *(f"^{sha}\n" for sha in exclude)])


class History:
    def __init__(self, db: Database, git: Git) -> None:
        self._db, self._git = db, git

    async def update(self, tips: Iterable[str]) -> None:
        """Read the commits that are new, and forget those that a rebase has left behind."""
        db, git, new = self._db, self._git, sorted(set(tips))
        old, ignored = await _TIPS.get(db), tuple(await git.ignored())
        if ignored != await _IGNORED.get(db):
            await _IGNORED.set(db, ignored)
        shallow = await git.maybe("rev-parse", "--is-shallow-repository") == "true"
        deepened = await _SHALLOW.get(db)
        if new == old and not deepened:
            return
        lost = await git.result("rev-list", "--stdin", stdin=_range(old, new)) if old else None
        # An old tip that git has pruned cannot be compared with, so everything is read again.
        known = old if lost and not lost.code and not deepened else []
        words = ["log", "--stdin", "--no-merges", "--reverse", "--topo-order", "-z"]
        log = new and await git(*words, "--format=%H %ct %B", stdin=_range(new, known))
        records = (record.split(" ", 2) for record in (log or "").split("\0") if record)
        mentions = [(name, sha, int(at)) for sha, at, text in records for name in named_ids(text)]
        async with db.transaction():
            if lost and known:
                sql = f"DELETE FROM mentions WHERE sha {AMONG}"
                await db.run(sql, dump(lost.text.split()))
            else:
                await db.run("DELETE FROM mentions")
                await db.run("DELETE FROM patches")
            await db.run_many("INSERT OR IGNORE INTO mentions VALUES (?, ?, ?)", mentions)
            await _TIPS.set(db, new)
            await _SHALLOW.set(db, shallow)

    async def last_named(self, items: Iterable[str]) -> dict[str, float]:
        """When a commit last named each of the items that any commit names."""
        sql = "SELECT value, max(at) FROM json_each(?) JOIN mentions ON name = lower(value) GROUP BY 1"
        return dict(await self._db.rows(sql, dump([*items])))

    async def evidence(self, item: Item) -> Evidence:
        try:
            if item.revisions[:1] == (WORKTREE,):
                files = await self._git.uncommitted()
                return Evidence((Commit(WORKTREE, "", 0, item.title, files),) if files else ())
            shas = await self._shas(item)
            commits = await self._commits(shas[-MAX_COMMITS:])
        except ProgramError as error:
            return Evidence(incomplete_reason=str(error))
        incomplete_reason = (
            "this clone is shallow, so commits may be missing"
            if await _SHALLOW.get(self._db)
            else ""
        )
        if len(shas) > MAX_COMMITS:
            incomplete_reason = (
                f"only the last {MAX_COMMITS} of its {len(shas):,} commits were read"
            )
        return Evidence(tuple(commits), incomplete_reason)

    async def ignored(self) -> tuple[str, ...]:
        return await _IGNORED.get(self._db)

    async def _shas(self, item: Item) -> list[str]:
        if item.source == GIT:
            return (
                await self._git("rev-list", "--no-merges", "--reverse", *item.revisions)
            ).split()
        sql = "SELECT sha FROM mentions WHERE name = ? ORDER BY at, rowid"
        return await self._db.column(sql, item.id.lower())

    async def _commits(self, shas: Sequence[str]) -> list[Commit]:
        if not shas:
            return []
        sql = f"SELECT body FROM patches WHERE sha {AMONG}"
        known = {commit.sha: commit for commit in await self._db.structs(Commit, sql, dump(shas))}
        if missing := [sha for sha in shas if sha not in known]:
            known |= {sha: Commit(sha, "", 0, "") for sha in missing}
            known |= {commit.sha: commit for commit in await self._git.commits(missing)}
            async with self._db.transaction():
                rows = [(sha, dump(known[sha])) for sha in missing]
                await self._db.run_many("INSERT OR REPLACE INTO patches VALUES (?, ?)", rows)
        # A cherry-pick, or a rebased branch beside its old remote, is one change and not two.
        distinct: dict[tuple[str, str], Commit] = {}
        for commit in (known[sha] for sha in shas if known[sha].files):
            distinct.setdefault((commit.subject, Evidence((commit,)).fingerprint), commit)
        return list(distinct.values())
