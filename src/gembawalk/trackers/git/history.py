"""Keep the index's copy of the commit graph up to date, with the names that each commit carries."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from msgspec import Struct

from gembawalk.domain.base.text import digest
from gembawalk.domain.evidence import graph, messages
from gembawalk.domain.evidence.messages import Naming, Strength
from gembawalk.store.database import AMONG, Database, dump
from gembawalk.store.values import Value
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.git.refs import Refs

MAX_SUBMODULE_COMMITS = 2000
_MAX_TIPS_TO_WALK = 200
"""Git's time to walk from many tips grows with their square, so more are read a step at a time."""


_BEHIND = """
WITH RECURSIVE behind (sha) AS (
    SELECT ? UNION
    SELECT value FROM behind JOIN commits USING (sha),
        json_each('["' || replace(parents, ' ', '","') || '"]')
    WHERE NOT on_main)
SELECT sha FROM behind JOIN commits USING (sha) WHERE NOT on_main AND landed_as IS NULL
"""
# When a squashed branch is deleted, the squash keeps the names that its commits had.
_HAND_ON_NAMES = f"""
INSERT OR IGNORE INTO commit_names SELECT name, landed_as, strength, word
FROM commits JOIN commit_names USING (sha)
WHERE sha {AMONG} AND landed_as IS NOT NULL AND name NOT LIKE 'pr:%'
"""


class Seen(Struct, frozen=True):
    """The state of the repository that the index was last brought up to."""

    tips: str = ""
    """A digest of them, since there can be thousands."""
    main: list[str] = []
    shallow: str = ""
    submodules: dict[str, list[str]] = {}


SEEN = Value("history", Seen, Seen())


class _Logged(NamedTuple):
    """The first columns of the `commits` table."""

    sha: str
    parents: str
    at: int
    authored_at: int
    author: str
    message: str


async def _log(
    git: Git, include: Iterable[str], exclude: Iterable[str], *how: str
) -> list[_Logged]:
    """The commits, oldest first. `how` replaces the usual walk."""
    if not (revisions := list(include)):
        return []
    revisions += [f"^{sha}" for sha in exclude]
    words = ["log", "--stdin", "-z", "--format=%H%n%P%n%ct%n%at%n%an%n%B"]
    log = await git(*words, *(how or ["--reverse", "--topo-order"]), stdin="\n".join(revisions))
    records = (record.split("\n", 5) for record in log.split("\0") if record)
    return [
        _Logged(sha, parents, int(at or 0), int(authored_at or 0), author, message.strip())
        for sha, parents, at, authored_at, author, message in records
    ]


async def _off_main(db: Database) -> dict[str, list[str]]:
    """The graph of the commits that are not on the main line."""
    rows = await db.rows("SELECT sha, parents FROM commits WHERE NOT on_main ORDER BY rowid")
    return {sha: parents.split() for sha, parents in rows}


async def unmerged_behind(db: Database, tip: str) -> list[str]:
    """The commits of the branch that ends in `tip` which have not reached the main line."""
    return await db.column(_BEHIND, tip)


async def update(db: Database, git: Git, refs: Refs, main_refs: Collection[str]) -> None:
    """Read the commits that are new, and forget those that a rebase has left behind."""
    main = sorted({refs.tips[ref] for ref in main_refs})
    old, new = await SEEN.get(db), Seen(digest(refs.tips), main, refs.shallow, refs.submodules)
    if old == new:
        return
    left_main: list[str] = []
    if old.main and old.main != new.main:
        revisions = "\n".join([*old.main, *(f"^{sha}" for sha in new.main)])
        result = await git.result("rev-list", "--stdin", stdin=revisions)
        # A tip that git has pruned cannot be compared with, so everything is read again.
        old, left_main = (Seen(), []) if result.code else (old, result.text.split())
    afresh = not old.main or old.shallow != refs.shallow
    old = Seen() if afresh else old
    landed = await _log(git, new.main, old.main) if old.main != new.main else []
    others = await _unknown_commits(
        None if afresh else db, git, refs, new.main, {c.sha for c in landed}
    )
    made_on = await _made_on_merged_branches(git, refs, {c.sha for c in landed}, main_refs)
    submodules = {
        folder: await _log(
            Git(git.root / folder), tips, [], f"-{MAX_SUBMODULE_COMMITS}", "--reverse"
        )
        for folder, tips in refs.submodules.items()
        if tips != old.submodules.get(folder)
    }
    async with db.transaction():
        if await SEEN.get(db) == new:
            return  # another process was quicker
        if afresh:
            for table in ("commits", "commit_names", "patches", "inferred", "closings"):
                await db.run(f"DELETE FROM {table}")
        await _add(db, [*landed, *others])
        await _set_on_main(db, left_main, False)
        await _set_on_main(db, [commit.sha for commit in landed], True)
        await _add_names(db, made_on)
        await _name_landed(db, landed, new.main)
        await _name_by_branch(db, refs)
        await _name_reverts(db, [*landed, *others])
        for folder in {*submodules, *(old.submodules.keys() - refs.submodules.keys())}:
            await _replace_submodule(db, folder, submodules.get(folder, []))
        await SEEN.set(db, new)


async def _unknown_commits(
    db: Database | None, git: Git, refs: Refs, main: list[str], landed: set[str]
) -> list[_Logged]:
    """The commits off the main line that neither the index nor `landed` has."""
    found: dict[str, _Logged] = {}
    wanted = set(refs.tips.values())
    while wanted := {sha for sha in wanted if sha not in landed and sha not in found}:
        if db:
            wanted -= set(
                await db.column(f"SELECT sha FROM commits WHERE sha {AMONG}", dump([*wanted]))
            )
        if len(wanted) <= _MAX_TIPS_TO_WALK:
            return [*await _log(git, wanted, main), *reversed(found.values())]
        step = await _log(git, wanted, [], "--no-walk=unsorted")
        found |= {commit.sha: commit for commit in step}
        wanted = {parent for commit in step for parent in commit.parents.split()}
    return list(reversed(found.values()))


async def _made_on_merged_branches(
    git: Git, refs: Refs, landed: set[str], main_refs: Collection[str]
) -> dict[str, list[Naming]]:
    """A fast-forward leaves no merge, but the branch's reflog says which commits were made on it."""
    merged = [r for r, tip in refs.tips.items() if tip in landed and r.startswith("refs/heads/")]
    merged = [ref for ref in merged if "-" in ref and ref not in main_refs][:_MAX_TIPS_TO_WALK]
    log = await git.maybe("log", "-g", "--format=%H %gD %gs", *merged, "--") if merged else ""
    made = re.findall(r"(?m)^(\w+) (\S+)@\{\d+\} commit", log)
    return {sha: messages.branch_namings(ref) for sha, ref in made if sha in landed}


async def _add(db: Database, commits: Collection[_Logged], folder: str = "") -> None:
    columns = ", ".join(_Logged._fields)
    sql = f"INSERT OR IGNORE INTO commits ({columns}, folder, on_main) VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
    await db.run_many(sql, [(*commit, folder, bool(folder)) for commit in commits])
    names = {commit.sha: messages.namings(commit.message) for commit in commits}
    if folder:  # there, `#1` is one of the submodule's own issues
        own = ("gh-", "pr:")
        names = {
            sha: [n for n in each if not n.name.startswith(own)] for sha, each in names.items()
        }
    await _add_names(db, names)


async def _add_names(db: Database, names: Mapping[str, Iterable[Naming]]) -> None:
    rows = [(n.name, sha, int(n.strength), n.word) for sha, each in names.items() for n in each]
    await db.insert("commit_names", rows)


async def _set_on_main(db: Database, shas: list[str], on_main: bool) -> None:
    sql = f"UPDATE commits SET on_main = ?, landed_as = NULL WHERE sha {AMONG}"
    await db.run(sql, on_main, dump(shas))
    if not on_main:
        await db.run(f"UPDATE commits SET landed_as = NULL WHERE landed_as {AMONG}", dump(shas))


async def _forget(db: Database, shas: Iterable[str]) -> None:
    gone = dump([*shas])
    for table in ("commits", "commit_names", "patches", "inferred"):
        await db.run(f"DELETE FROM {table} WHERE sha {AMONG}", gone)


async def _name_landed(db: Database, landed: list[_Logged], main: list[str]) -> None:
    parents = {commit.sha: commit.parents.split() for commit in landed}
    origins = graph.came_on(parents, main)
    await _name_by_merge(db, origins)
    await _date_by_merge(db, landed, origins)
    # A branch that took in the main line and then became it has its work among the first parents.
    for merge in (c for c in landed if " " in c.parents and origins[c.sha] in main):
        if names := messages.foxtrot_namings(merge.message):
            shas = graph.made_before_merge(parents, origins, merge.sha)
            await _add_names(db, dict.fromkeys(shas, names))


async def _name_by_merge(db: Database, origins: Mapping[str, str]) -> None:
    merges = {sha: merge for sha, origin in origins.items() if (merge := graph.merge_of(origin))}
    sql = f"SELECT sha, message FROM commits WHERE sha {AMONG}"
    rows = await db.rows(sql, dump([*set(merges.values())]))
    names = {merge: messages.merge_namings(message) for merge, message in rows}
    # A line into which other named branches were merged holds everyone's work, not one item's.
    names |= {outer: [] for sha, outer in merges.items() if names.get(sha)}
    brought_in = {sha: names[merge] for sha, merge in merges.items()}
    await _add_names(db, brought_in | {merge: own for merge, own in names.items() if own})


async def _date_by_merge(db: Database, landed: list[_Logged], origins: Mapping[str, str]) -> None:
    """Old commits are news on the day that they are merged."""
    times, merged = {commit.sha: commit.at for commit in landed}, []
    for commit in reversed(landed):
        if merge := graph.merge_of(origins.get(commit.sha, "")):
            times[commit.sha] = max(commit.at, times[merge])
            merged.append((times[commit.sha], commit.sha))
    await db.run_many("UPDATE commits SET merged_at = ? WHERE sha = ?", merged)


async def _name_by_branch(db: Database, refs: Refs) -> None:
    """Forget the commits that no tip reaches, and name the rest after the branches they are on."""
    unmerged, tips = await _off_main(db), set(refs.tips.values())
    reached = graph.oldest_first(unmerged, sorted(tips))
    gone = unmerged.keys() - set(reached)
    await db.run(_HAND_ON_NAMES, dump([*gone]))
    await _forget(db, gone)
    sql = f"DELETE FROM commit_names WHERE strength = {Strength.BRANCH:d} AND sha {AMONG}"
    await db.run(sql, dump(reached))
    names: dict[str, set[Naming]] = defaultdict(set)
    for branch, tip in refs.branches():
        names[tip].update(messages.branch_namings(branch) if tip in unmerged else ())
    await _add_names(db, graph.names_from_tips(unmerged, reached, names))
    await _name_by_merge(db, graph.came_on(unmerged, [sha for sha in reached if sha in names]))


async def _name_reverts(db: Database, commits: Iterable[_Logged]) -> None:
    """A revert belongs to the items whose work it takes back."""
    sql = "INSERT OR IGNORE INTO commit_names SELECT name, ?, strength, word FROM commit_names"
    pairs = [(c.sha, old) for c in commits for old in messages.reverted_commits(c.message)]
    await db.run_many(f"{sql} WHERE sha = ? AND name NOT LIKE 'pr:%'", pairs)


async def _replace_submodule(db: Database, folder: str, commits: list[_Logged]) -> None:
    known = await db.column("SELECT sha FROM commits WHERE folder = ? AND folder != ''", folder)
    await _forget(db, set(known) - {commit.sha for commit in commits})
    await _add(db, commits, folder)
