"""Find the live items that have a proposal, and those that each saved query matches."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from gembawalk.core.evidence import inference, links
from gembawalk.core.evidence.commits import with_work
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.base.text import digest
from gembawalk.domain.evidence.ids import named_ids
from gembawalk.domain.evidence.messages import Strength
from gembawalk.domain.walk.landed import Resemblance, WorkCommit, resemblances
from gembawalk.domain.walk.proposals import Facts, Proposal, propose
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.duplicates import original_of, title_key
from gembawalk.domain.work.evidence import Link
from gembawalk.domain.work.items import GIT, Ref, Work
from gembawalk.store import item_stages
from gembawalk.store.database import AMONG, dump
from gembawalk.store.review import kept_links
from gembawalk.store.values import Value

_MAX_LOOKED_AT = 200
"""An agenda has few places, so this many of each kind of candidate are enough to fill it."""
_TEXT_READ, _MAX_ALIKE = 20_000, 3
_CLAIMING = (Link.NAMED, Link.BRANCH, Link.MANUAL)
_MAX_TITLES, _MAX_SUBJECTS = 500, 2000
"""The latest titles, of live items and of closed ones, are compared with the latest subjects."""
_WITH_COMMITS = f"""
SELECT id FROM items WHERE tracked AND stage != 'done' AND (id {AMONG} OR EXISTS (
    SELECT 1 FROM item_names AS i JOIN commit_names AS n USING (name)
    WHERE i.item = items.id AND n.strength > {Strength.MENTION.value}))
ORDER BY priority, updated_at DESC LIMIT ?
"""
_Resembling = dict[str, list[Resemblance]]
_Commits = dict[str, list[WorkCommit]]


class Triage(Struct, frozen=True):
    """This is kept in the index, so that a start can build an agenda without working it out."""

    made_from: str = ""
    reasons: dict[str, str] = {}
    """Each item that has a proposal, most urgent first, with what the agenda says of it."""
    saved: dict[str, list[str]] = {}
    warnings: tuple[str, ...] = ()
    live: int = 0
    ever: int = 0
    """How many items the trackers have, closed ones included."""
    alike: _Resembling = {}
    compared: str = ""
    """What `alike` was made from. A decision on an item leaves this as it is."""


_KEPT = Value("triage", Triage, Triage())


async def _resembling(session: Session) -> _Resembling:
    """For live items, the latest commits on the main line whose subjects resemble their titles."""
    db = (await session.index()).db
    sql = "SELECT ref FROM items WHERE tracked AND (stage = 'done') = ?"
    sql += " ORDER BY updated_at DESC LIMIT ?"
    refs = [ref for done in (0, 1) for ref in await db.structs(Ref, sql, done, _MAX_TITLES)]
    sql = """SELECT sha, substr(message, 1, instr(message || char(10), char(10)))
        FROM commits WHERE on_main ORDER BY at DESC LIMIT ?"""
    subjects = [(sha, subject) for sha, subject in await db.rows(sql, _MAX_SUBJECTS)]
    live, pairs = (
        {r.id for r in refs if r.live},
        resemblances({r.id: r.title for r in refs}, subjects),
    )
    found: _Resembling = defaultdict(list)
    for each in await asyncio.to_thread(lambda: [pair for pair in pairs if pair.item in live]):
        found[each.item] += [each] if each.close or len(found[each.item]) < _MAX_ALIKE else []
    return dict(found)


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
    live, ever = await index.live_count(), await index.tracked_count()
    compared = digest(git and git.stamp, ever)
    alike = old.alike if old.compared == compared else await _resembling(session)
    names += [name for name, found in alike.items() if any(each.close for each in found)]
    works = sorted((await index.get(names)).values(), key=lambda work: work.item.priority)
    reasons = {name: each.reason for name, each in (await proposals(session, works, alike)).items()}
    saved, warnings = {}, []
    for name, text in session.settings.queries.items():
        from gembawalk.core.backlog import queries

        try:
            saved[name] = [row.id for row in (await queries.rows(session, text))[:most]]
        except UsageError as error:
            warnings.append(f"the saved query '{name}' is left out: {error}")
    made = Triage(made_from, reasons, saved, tuple(warnings), live, ever, alike, compared)
    await _KEPT.set(index.db, made)
    return made


async def proposals(
    session: Session, works: Sequence[Work], resembling: _Resembling | None = None
) -> dict[str, Proposal]:
    """Return what the rules propose, for those of `works` that they propose something for."""
    if not (works := [work for work in works if work.item.live_in_tracker]):
        return {}
    index, ids = await session.index(), [work.item.id for work in works]
    resembling = (await kept(session)).alike if resembling is None else resembling
    commits, alike = await _commits(session, works, resembling)
    auth = await item_stages.auth_marks(session.db, ids)
    twins = await index.with_titles({key for work in works if (key := title_key(work.item))})
    names = await asyncio.to_thread(
        lambda: {work.item.id: named_ids(work.item.prose[:_TEXT_READ]) for work in works}
    )
    named = {it.id.lower(): it for it in await index.named(set().union(*names.values()), None)}

    def by_rule(work: Work) -> Proposal | None:
        item = work.item
        others = tuple(named[name] for name in sorted(names[item.id] & named.keys()))
        is_auth = (
            bool(work.relations.auth_through) if item.id not in auth else auth[item.id] is None
        )
        case = Case(
            item,
            session.now(),
            work.relations,
            mentioned=others,
            auth=is_auth,
            not_auth=auth.get(item.id) is not None,
        )
        original = original_of(work, twins.get(title_key(item) or "", ()))
        return propose(Facts(case, tuple(commits[item.id]), original, tuple(alike[item.id])))

    return await asyncio.to_thread(lambda: {w.item.id: made for w in works if (made := by_rule(w))})


async def _commits(
    session: Session, works: Sequence[Work], resembling: _Resembling
) -> tuple[_Commits, _Commits]:
    """Return each item's own commits, and those that may be, oldest first and with no bookkeeping."""
    filed = {work.item.id: work.item.created_at for work in works}
    linked = await links.of_items(session, filed)
    own = {(each.item, each.sha): each.link for each in linked if each.link}
    alike = {(each.item, each.sha): False for each in linked if not each.link}
    alike |= {(name, e.sha): e.close for name in filed for e in resembling.get(name, ())}
    unlinked = {(k.item, k.sha) for k in await kept_links.of_items(session.db, filed) if not k.link}
    alike = {key: close for key, close in alike.items() if key not in own and key not in unlinked}
    taken = await links.owners(session, {sha for (_, sha), close in alike.items() if close})
    shas = [*await with_work(session, {sha for _, sha in (*own, *alike)}, "sha")]
    sql = f"SELECT sha, message, max(at, merged_at), on_main FROM commits WHERE sha {AMONG}"
    rows = await (await session.index()).db.rows(sql, dump(shas))
    commits = {sha: WorkCommit(sha, text, at, bool(on_main)) for sha, text, at, on_main in rows}
    sure, maybe = defaultdict(list), defaultdict(list)
    for key in sorted(
        (k for k in (*own, *alike) if k[1] in commits), key=lambda k: commits[k[1]].at
    ):
        name, commit = key[0], commits[key[1]]
        if key in own:
            sure[name].append(commit._replace(names_it=own[key] in _CLAIMING))
        elif commit.on_main and commit.at > filed[name]:
            maybe[name].append(commit._replace(matches_it=alike[key] and commit.sha not in taken))
    return sure, maybe
