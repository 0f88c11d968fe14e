"""Ask the index which commits belong to which items, by the names that both carry."""

from collections.abc import Iterable
from typing import NamedTuple

from gembawalk.domain.evidence.ids import SHORT_HASH
from gembawalk.domain.evidence.messages import Strength
from gembawalk.domain.work.evidence import Link
from gembawalk.store.database import AMONG, Database, dump

_MENTION, _BRANCH, _SUBJECT, _CLOSES = map(int, Strength)

_BY_NAME = f"""
SELECT i.item, c.sha, c.landed_as, '', CASE
    WHEN i.link = '{Link.CITED}' THEN i.link
    WHEN n.strength = {_BRANCH} THEN '{Link.BRANCH}'
    WHEN n.strength > {_MENTION} THEN i.link END
FROM {{tables}} WHERE {{wanted}} AND n.name = i.name AND c.sha = n.sha
    -- An id that is also a word, or the project's name, counts only after "closes" and the like.
    AND (n.strength = {_CLOSES} OR (
        max(c.at, c.merged_at) BETWEEN i.not_before AND i.not_after AND i.name NOT IN project_names))
    AND (i.detail = '' OR i.detail IN project_names)
    -- `gw-1-login` names gw-1, unless an item has the longer id.
    AND (n.word = '' OR NOT EXISTS (
        SELECT 1 FROM item_names AS longer WHERE longer.name > n.name AND longer.name <= n.word
            AND substr(n.word || '-', 1, length(longer.name) + 1)
                IN (longer.name || '-', longer.name || '_')))
    -- What a commit says of itself counts for more than the branch that it came on.
    AND (n.strength != {_BRANCH} OR NOT EXISTS (
        SELECT 1 FROM commit_names AS said CROSS JOIN item_names AS other ON other.name = said.name
        WHERE said.sha = c.sha AND said.strength >= {_SUBJECT} AND other.link = '{Link.NAMED}'))
"""
_BY_HASH = f"""
SELECT i.item, c.sha, c.landed_as, '', i.link FROM {{tables}} WHERE {{wanted}}
    AND i.name = 'commit:' || substr(c.sha, 1, {SHORT_HASH}) AND i.detail != ''
    AND c.sha BETWEEN i.detail AND i.detail || 'g' AND c.at >= i.not_before
"""
_INFERRED = f"""
SELECT i.item, c.sha, c.landed_as, i.reason, '{Link.INFERRED}' FROM {{tables}}
WHERE {{wanted}} AND c.sha = i.sha
"""
_NAMES, _COMMIT_NAMES, _COMMITS = "item_names AS i", "commit_names AS n", "commits AS c"
_QUERIES = {
    _BY_NAME: [_NAMES, _COMMIT_NAMES, _COMMITS],
    _BY_HASH: [_NAMES, _COMMITS],
    _INFERRED: ["inferred AS i", _COMMITS],
}


class Found(NamedTuple):
    item: str
    sha: str
    landed_as: str | None
    """The commit on the main line that has the same change, if this one is only on a branch."""
    reason: str
    link: Link | None
    """None for a mention."""


async def _find(db: Database, wanted: str, values: list[str], *, from_items: bool) -> list[Found]:
    """SQLite joins the tables of a CROSS JOIN in the order given, so each starts from the known."""
    sql = " UNION ALL ".join(
        query.format(tables=" CROSS JOIN ".join(tables[:: 1 if from_items else -1]), wanted=wanted)
        for query, tables in _QUERIES.items()
    )
    rows = await db.rows(sql, dump(values)) if values else []
    return [
        Found(item, sha, landed, why, link and Link(link)) for item, sha, landed, why, link in rows
    ]


async def of_items(db: Database, items: Iterable[str]) -> list[Found]:
    return await _find(db, f"i.item {AMONG.replace('?', '?1')}", [*items], from_items=True)


async def of_commits(db: Database, shas: Iterable[str]) -> list[Found]:
    """The links to these commits, and to the branch commits that landed as them."""
    among = AMONG.replace("?", "?1")
    return await _find(db, f"(c.sha {among} OR c.landed_as {among})", [*shas], from_items=False)
