"""Find the live items that have a proposal, and those that each saved query matches."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec import Struct

from gembawalk.core.evidence import inference, links
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.base.text import digest
from gembawalk.domain.evidence.ids import named_ids
from gembawalk.domain.evidence.messages import Strength
from gembawalk.domain.walk.proposals import Facts, Proposal, WorkCommit, propose
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.duplicates import original_of, title_key
from gembawalk.domain.work.evidence import Link
from gembawalk.domain.work.items import GIT, Work
from gembawalk.store import item_stages
from gembawalk.store.database import AMONG, dump
from gembawalk.store.review import kept_links
from gembawalk.store.values import Value

_MAX_LOOKED_AT = 200
"""An agenda has few places, so this many of each kind of candidate are enough to fill it."""
_TEXT_READ = 20_000
_CLAIMING = (Link.NAMED, Link.BRANCH, Link.MANUAL)
_WITH_COMMITS = f"""
SELECT id FROM items WHERE tracked AND stage != 'done' AND (id {AMONG} OR EXISTS (
    SELECT 1 FROM item_names AS i JOIN commit_names AS n USING (name)
    WHERE i.item = items.id AND n.strength > {Strength.MENTION.value}))
ORDER BY priority, updated_at DESC LIMIT ?
"""


class Triage(Struct, frozen=True):
    """This is kept in the index, so that a start can build an agenda without working it out."""

    made_from: str = ""
    reasons: dict[str, str] = {}
    """Each item that has a proposal, most urgent first, with what the agenda says of it."""
    saved: dict[str, list[str]] = {}
    warnings: tuple[str, ...] = ()
    live: int = 0


_KEPT = Value("triage", Triage, Triage())


async def kept(session: Session) -> Triage:
    return await _KEPT.get((await session.index()).db)


async def latest(session: Session, decided: int) -> Triage:
    """`decided` is how many items may have to be skipped, having been decided on."""
    index, most = await session.index(), _MAX_LOOKED_AT * (1 + (decided + 100) // _MAX_LOOKED_AT)
    git = (await index.sources()).get(GIT)
    state = await index.last_generation(), git and git.stamp, await inference.stamp(session)
    made_from = digest(state, session.settings.queries, most, session.now() // 3600)
    if (old := await kept(session)).made_from == made_from:
        return old
    by_hand = dump(
        [k.item for k in await kept_links.everything(session.db) if k.link is Link.MANUAL]
    )
    names = await index.worth_a_look(session.now(), most)
    names += await index.db.column(_WITH_COMMITS, by_hand, most)
    works = sorted((await index.get(names)).values(), key=lambda work: work.item.priority)
    reasons = {name: each.reason for name, each in (await proposals(session, works)).items()}
    saved, warnings = {}, []
    for name, text in session.settings.queries.items():
        from gembawalk.core.backlog import queries

        try:
            saved[name] = [row.id for row in (await queries.rows(session, text))[:most]]
        except UsageError as error:
            warnings.append(f"the saved query '{name}' is left out: {error}")
    made = Triage(made_from, reasons, saved, tuple(warnings), await index.live_count())
    await _KEPT.set(index.db, made)
    return made


async def proposals(session: Session, works: Sequence[Work]) -> dict[str, Proposal]:
    """Return what the rules propose, for those of `works` that they propose something for."""
    if not (works := [work for work in works if work.item.live_in_tracker]):
        return {}
    index, ids = await session.index(), [work.item.id for work in works]
    commits, auth = await _commits(session, ids), await item_stages.auth_marks(session.db, ids)
    twins = await index.with_titles({key for work in works if (key := title_key(work.item))})
    names = await asyncio.to_thread(
        lambda: {work.item.id: named_ids(work.item.prose[:_TEXT_READ]) for work in works}
    )
    named = {it.id.lower(): it for it in await index.named(set().union(*names.values()), None)}

    def by_rule(work: Work) -> Proposal | None:
        item = work.item
        others = tuple(named[name] for name in sorted(names[item.id] & named.keys()))
        is_auth = auth.get(item.id, "") is None
        case = Case(item, session.now(), work.relations, mentioned=others, auth=is_auth)
        original = original_of(work, twins.get(title_key(item) or "", ()))
        return propose(Facts(case, tuple(commits[item.id]), original))

    return await asyncio.to_thread(lambda: {w.item.id: made for w in works if (made := by_rule(w))})


async def _commits(session: Session, items: Collection[str]) -> dict[str, list[WorkCommit]]:
    """Return each item's own commits, oldest first, leaving out mere bookkeeping."""
    db = (await session.index()).db
    linked = [each for each in await links.of_items(session, items) if each.link]
    shas = [*await links.with_work(session, {each.sha for each in linked}, "sha")]
    sql = f"SELECT sha, message, max(at, merged_at), on_main FROM commits WHERE sha {AMONG}"
    rows = {sha: rest for sha, *rest in await db.rows(sql, dump(shas))}
    sql = f"""SELECT i.item, n.sha FROM item_names AS i JOIN commit_names AS n USING (name)
        WHERE i.item {AMONG} AND n.strength = {Strength.CLOSES.value}"""
    closing = set(await db.rows(sql, dump([*items])))
    found: dict[str, list[WorkCommit]] = defaultdict(list)
    for each in sorted((e for e in linked if e.sha in rows), key=lambda e: rows[e.sha][1]):
        (message, at, on_main), closes = rows[each.sha], (each.item, each.sha) in closing
        subject, claims = message.partition("\n")[0], each.link in _CLAIMING
        found[each.item].append(WorkCommit(each.sha, subject, at, bool(on_main), claims, closes))
    return found
