"""A cache of every source's items, related and ranked ahead of time so that a start is quick."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from gembawalk.config.files import private_folder
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.walk.agenda import USEFUL_LENGTH, Claim, Rank, Reason
from gembawalk.domain.work.duplicates import title_key
from gembawalk.domain.work.items import PULL_REQUEST, Item, Ref, Work
from gembawalk.store.database import AMONG, dump
from gembawalk.store.values import Value
from gembawalk.trackers.index.cache_database import CacheDatabase
from gembawalk.trackers.source import SourceState

# The number goes up whenever the tables, or the rules whose results they hold, change.
_FILE = "index-11.db"
_RANK = ", ".join(f'"{name}"' for name in Rank._fields)
_SCHEMA = f"""
CREATE TABLE settings (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE sources (name TEXT PRIMARY KEY, body TEXT NOT NULL);
CREATE TABLE items (
    id TEXT PRIMARY KEY, lower_id TEXT, source TEXT, tracked INTEGER, stage TEXT, type TEXT,
    priority INTEGER, labelled INTEGER, parents TEXT,
    created_at REAL, moved_at REAL, updated_at REAL, ref TEXT,
    title_key TEXT, content TEXT, version TEXT, generation INTEGER);
CREATE INDEX items_by_lower_id ON items (lower_id);
CREATE INDEX items_by_title ON items (title_key) WHERE title_key IS NOT NULL;
CREATE INDEX items_underway ON items (id) WHERE tracked AND stage = 'underway';
CREATE INDEX critical_bugs ON items (id) WHERE type = 'bug' AND priority <= 1 AND stage != 'done';
CREATE INDEX items_by_source ON items (source);
CREATE INDEX items_by_generation ON items (generation, tracked);
CREATE TABLE bodies (id TEXT PRIMARY KEY, work TEXT);
CREATE TABLE links (item TEXT, target TEXT, PRIMARY KEY (item, target)) WITHOUT ROWID;
CREATE INDEX links_by_target ON links (target);
CREATE TABLE claims (
    item TEXT, reason INTEGER, starts REAL, news REAL, {_RANK}, PRIMARY KEY (item, reason)
) WITHOUT ROWID;
CREATE INDEX claims_by_news ON claims (reason, news, {_RANK}, starts);
CREATE TABLE item_names (
    name TEXT, item TEXT, link TEXT, detail TEXT, not_before REAL, not_after REAL,
    PRIMARY KEY (name, item, detail, not_before)) WITHOUT ROWID;
CREATE INDEX item_names_by_item ON item_names (item);
CREATE TABLE project_names (name TEXT PRIMARY KEY);
CREATE TABLE commits (
    sha TEXT PRIMARY KEY, parents TEXT, at INTEGER, authored_at INTEGER, author TEXT, message TEXT,
    folder TEXT, on_main INTEGER, landed_as TEXT, files TEXT, paths_key TEXT, is_new DEFAULT 1,
    merged_at INTEGER DEFAULT 0);
CREATE INDEX new_commits ON commits (authored_at) WHERE is_new;
CREATE INDEX commits_by_authors_time ON commits (authored_at);
CREATE INDEX commits_by_time ON commits (at);
CREATE INDEX commits_off_main ON commits (sha) WHERE NOT on_main;
CREATE INDEX commits_by_landing ON commits (landed_as) WHERE landed_as IS NOT NULL;
CREATE INDEX commits_by_paths ON commits (paths_key, authored_at) WHERE on_main AND paths_key IS NOT NULL;
CREATE TABLE commit_names (
    name TEXT, sha TEXT, strength INTEGER, word TEXT, PRIMARY KEY (name, sha, strength)
) WITHOUT ROWID;
CREATE INDEX commit_names_by_sha ON commit_names (sha);
CREATE TABLE inferred (item TEXT, sha TEXT, reason TEXT, PRIMARY KEY (item, sha)) WITHOUT ROWID;
CREATE INDEX inferred_by_sha ON inferred (sha);
CREATE TABLE stale_days (mark INTEGER PRIMARY KEY AUTOINCREMENT, day INTEGER UNIQUE);
CREATE TABLE closings (
    item TEXT, sha TEXT, authored_at REAL, closed_at REAL, together INTEGER, PRIMARY KEY (item, sha)
) WITHOUT ROWID;
CREATE TABLE finished (id TEXT PRIMARY KEY, key TEXT, waits INTEGER, grouped TEXT, body TEXT);
CREATE TABLE scans (key TEXT PRIMARY KEY, failure TEXT, secrets TEXT) WITHOUT ROWID;
CREATE TABLE shown_secrets (fingerprint TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE fingerprints (version TEXT PRIMARY KEY, by_place TEXT, by_context TEXT) WITHOUT ROWID;
CREATE TABLE line_sums (blob TEXT PRIMARY KEY, sum INTEGER) WITHOUT ROWID;
CREATE TABLE commit_facts (key TEXT PRIMARY KEY, body TEXT);
CREATE TABLE doubts (key TEXT PRIMARY KEY, body TEXT);
CREATE TABLE file_kinds (key TEXT PRIMARY KEY, body TEXT);
CREATE TABLE rule_matches (key TEXT PRIMARY KEY, body TEXT) WITHOUT ROWID;
CREATE TABLE diff_words (sha TEXT PRIMARY KEY, body TEXT);
CREATE TABLE patches (sha TEXT PRIMARY KEY, body TEXT)
"""
INFERRED_UP_TO = Value[dict[int, int]]("inferred_up_to", dict[int, int], {})
_DAYS_AROUND_A_CLOSING = 5
"""An item's inferred commits were made on days that begin within this many of a closing."""
_LAST_GENERATION = Value("last_generation", int, 0)
_IDENTITY = Value("identity", str, "")


class StageChange(NamedTuple):
    """An item's stage, as of one change to the index."""

    id: str
    source: str
    stage: str
    type: str
    labelled: bool
    """The item, or an ancestor of it, has an auth label."""
    parents: str
    created_at: float
    moved_at: float
    updated_at: float
    generation: int


def path_in(folder: Path) -> Path:
    return folder / _FILE


class Index:
    def __init__(self, db: CacheDatabase) -> None:
        self.db = db

    @classmethod
    async def open(cls, folder: Path) -> "Index":
        try:
            path = path_in(private_folder(folder))
        except OSError as error:
            raise GembaError(f"cannot keep its cache in {folder}: {error.strerror}") from None
        db = await CacheDatabase.at(path, _SCHEMA)
        for outdated in {*folder.glob("index-*.db")} - {path}:
            outdated.unlink(missing_ok=True)
        return cls(db)

    async def identity(self) -> str:
        """A random name for this index, which changes when it is deleted and built again."""
        if not (known := await _IDENTITY.get(self.db)):
            async with self.db.transaction():
                known = await _IDENTITY.get(self.db) or os.urandom(8).hex()
                await _IDENTITY.set(self.db, known)
        return known

    async def sources(self) -> dict[str, SourceState]:
        states = await self.db.structs(SourceState, "SELECT body FROM sources ORDER BY name")
        return {state.name: state for state in states}

    async def get(self, ids: Iterable[str]) -> dict[str, Work]:
        sql = f"SELECT work FROM bodies WHERE id {AMONG}"
        return {work.item.id: work for work in await self.db.structs(Work, sql, dump([*ids]))}

    async def spelling(self, typed: str) -> str | None:
        """The id of the item that `typed` names, whatever its letter case."""
        sql = "SELECT id FROM items WHERE lower_id = ? ORDER BY id = ? DESC"
        found: str | None = await self.db.value(sql, typed.lower(), typed)
        return found

    async def abbreviated(self, typed: str, source: str) -> list[str]:
        """The ids that `typed` is short for. As in `bd`, the prefix and the end may be left out."""
        prefix, _, rest = typed.lower().rpartition("-")
        sql = "SELECT id FROM items WHERE source = ? AND instr(lower_id, ?) ORDER BY id"
        found: list[str] = await self.db.column(sql, source, rest) if rest else []
        split = {name: name.lower().rpartition("-") for name in found}
        ends = {name: end for name, (start, _, end) in split.items() if prefix in ("", start)}
        whole = [name for name, end in ends.items() if end == rest]
        return whole or [name for name, end in ends.items() if rest in end]

    async def has_work(self) -> bool:
        return bool(await self.db.value("SELECT 1 FROM items WHERE tracked LIMIT 1"))

    async def listed(self, *, closed_too: bool) -> list[Work]:
        return await self.db.structs(
            Work,
            "SELECT work FROM items JOIN bodies USING (id) WHERE tracked AND (? OR stage != 'done')"
            " ORDER BY priority, created_at, id",
            closed_too,
        )

    async def live_ids(self) -> list[str]:
        sql = "SELECT id FROM items WHERE tracked AND stage != 'done'"
        return await self.db.column(f"{sql} ORDER BY priority, created_at, id")

    async def underway(self) -> list[str]:
        return await self.db.column(
            "SELECT id FROM items WHERE tracked AND stage = 'underway' ORDER BY id"
        )

    async def critical_bugs(self) -> list[Ref]:
        sql = "SELECT ref FROM items WHERE type = 'bug' AND priority <= 1 AND stage != 'done'"
        return await self.db.structs(Ref, sql + " ORDER BY priority, id")

    async def same_title(self, item: Item) -> list[Ref]:
        """Other live items with the same title."""
        sql = "SELECT ref FROM items WHERE title_key = ? AND id != ? LIMIT 5"
        return await self.db.structs(Ref, sql, title_key(item), item.id)

    async def with_titles(self, keys: Collection[str]) -> dict[str, list[Work]]:
        """The live items that share each of these keys, for those that several have."""
        shared = (
            f"SELECT title_key FROM items WHERE title_key {AMONG} GROUP BY 1 HAVING count(*) > 1"
        )
        sql = f"SELECT work FROM items JOIN bodies USING (id) WHERE title_key IN ({shared})"
        found: dict[str, list[Work]] = {}
        for work in await self.db.structs(Work, sql, dump([*keys])):
            found.setdefault(title_key(work.item) or "", []).append(work)
        return found

    async def worth_a_look(self, now: float, most: int) -> list[str]:
        """The items that a rule may propose something for, going by the tickets alone."""
        shared = (
            "SELECT title_key FROM items WHERE title_key IS NOT NULL GROUP BY 1 HAVING count(*) > 1"
        )
        twins = await self.db.column(
            f"SELECT id FROM items WHERE title_key IN ({shared}) LIMIT ?", most
        )
        sql = """SELECT item FROM (
            SELECT item, row_number() OVER (PARTITION BY "group", priority ORDER BY blocked, time) AS n
            FROM claims WHERE reason = ? AND starts <= ?) ORDER BY n LIMIT ?"""
        return twins + await self.db.column(sql, Reason.PROPOSAL.value, now, most)

    async def claiming(self, reason: Reason, now: float) -> list[str]:
        sql = "SELECT item FROM claims WHERE reason = ? AND starts <= ?"
        return await self.db.column(sql, reason.value, now)

    async def live_count(self, among: Iterable[str] | None = None) -> int:
        sql = "SELECT count(*) FROM items WHERE tracked AND stage != 'done'"
        if among is None:
            return int(await self.db.value(sql))
        return int(await self.db.value(f"{sql} AND id {AMONG}", dump([*among])))

    async def named(self, lower_ids: Collection[str], most: int | None = 20) -> list[Item]:
        sql = f"SELECT work FROM items JOIN bodies USING (id) WHERE lower_id {AMONG} AND tracked"
        sql += " ORDER BY id LIMIT ?"
        works = await self.db.structs(Work, sql, dump([*lower_ids]), most or -1)
        return [work.item for work in works]

    async def tickets(self, ids: Collection[str]) -> set[str]:
        """Those of `ids` that exist, and are not pull requests."""
        sql = f"SELECT id FROM items WHERE id {AMONG} AND type != ?"
        return set(await self.db.column(sql, dump([*ids]), PULL_REQUEST)) if ids else set()

    async def versions(self, ids: Iterable[str]) -> dict[str, str]:
        return dict(
            await self.db.rows(f"SELECT id, version FROM items WHERE id {AMONG}", dump([*ids]))
        )

    async def claims(self, now: float, since: float, spare: int) -> list[Claim]:
        """The claims that hold now, with enough of those next in line to skip `spare` of them."""
        select = f"SELECT item, reason, {_RANK} FROM claims WHERE"
        apart = (Reason.NEXT, Reason.PROPOSAL, Reason.BRANCH)
        reasons = dump([reason.value for reason in Reason if reason not in apart])
        rows = await self.db.rows(
            f"{select} reason {AMONG} AND news > ? AND starts <= ?", reasons, since, now
        )
        rows += await self.db.rows(
            f"{select} reason = ? AND news = 9e999 AND starts <= ? ORDER BY {_RANK} LIMIT ?",
            Reason.NEXT.value,
            now,
            2 * USEFUL_LENGTH + spare,
        )
        return [Claim(item, reason, Rank(*rank)) for item, reason, *rank in rows]

    async def changed_since(self, generation: int) -> list[str]:
        sql = "SELECT id FROM items WHERE generation > ? AND tracked"
        return await self.db.column(sql, generation)

    async def tracked_count(self) -> int:
        return int(await self.db.value("SELECT count(*) FROM items WHERE tracked"))

    async def inference_is_due(self, since: float = 0) -> bool:
        """Whether a commit from `since` on, or an item, has changed since inference took it in."""
        news = "SELECT 1 FROM commits INDEXED BY new_commits WHERE is_new AND authored_at >= ?"
        news += " UNION ALL SELECT 1 FROM items WHERE generation > ? AND tracked LIMIT 1"
        return bool(await self.db.value(news, since, await self.inferred_up_to(since)))

    async def stale_days(self, since: float, items: Collection[str] = ()) -> dict[int, int]:
        """The days whose links are out of date, or only those around the closings and links of `items`.

        Each has a mark, which is new whenever the day goes out of date again.
        """
        near = f"""AND EXISTS (SELECT 1 FROM (
            SELECT moved_at AS at FROM items WHERE id {AMONG} AND stage = 'done'
            UNION SELECT authored_at FROM inferred JOIN commits USING (sha) WHERE item {AMONG}
            UNION SELECT value FROM closings, json_each(json_array(authored_at, closed_at))
            WHERE item {AMONG}) WHERE abs(at / 86400.0 - day) <= {_DAYS_AROUND_A_CLOSING})"""
        sql = f"SELECT day, mark FROM stale_days WHERE day >= ? {near if items else ''}"
        ids = [dump([*items])] * 3 if items else []
        return dict(await self.db.rows(sql, since // 86400, *ids))

    async def inferred_up_to(self, since: float) -> int:
        """The last generation of items that inference has taken in, from `since` on."""
        runs = await INFERRED_UP_TO.get(self.db)
        return max((generation for start, generation in runs.items() if start <= since), default=0)

    async def generation(self) -> int:
        return int(await self.db.value("SELECT max(generation) FROM items") or 0)

    async def last_generation(self) -> int:
        return max(await self.generation(), await _LAST_GENERATION.get(self.db))

    async def next_generation(self) -> int:
        """A number is never used twice, even when all the items that had it are gone."""
        number = await self.last_generation() + 1
        await _LAST_GENERATION.set(self.db, number)
        return number

    async def stage_changes(self, after: int) -> list[StageChange]:
        sql = f"SELECT {', '.join(StageChange._fields)} FROM items WHERE generation > ? AND tracked"
        return [StageChange(*row) for row in await self.db.rows(sql, after)]
