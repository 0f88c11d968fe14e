"""Gather the briefing from the index as it stands."""

from collections import Counter
from collections.abc import Iterable

from gembawalk.core.backlog import waiting
from gembawalk.core.evidence import links
from gembawalk.core.evidence.commits import with_work
from gembawalk.core.finished import queue
from gembawalk.core.session import Session
from gembawalk.domain.base.dates import DAY, day, midnight, span
from gembawalk.domain.base.text import listing
from gembawalk.domain.finished.briefing import CHART_DAYS, Briefing, Day, NewItem, Stuck, Tally
from gembawalk.domain.signals.backlog import STALE_AFTER
from gembawalk.domain.walk.agenda import FIRST_LOOK_BACK
from gembawalk.domain.work.items import PULL_REQUEST, Stage, Work
from gembawalk.store import walks

_TICKETS = f"FROM items WHERE tracked AND type != '{PULL_REQUEST}'"


async def build(session: Session) -> Briefing:
    """Call `sync` and `sorting.catch_up` first to have the latest."""
    index, now = await session.index(), session.now()
    last_walk = await walks.last_began_at(session.db)
    # Trackers and git give whole seconds, so the second in which that walk began is counted again.
    since = (last_walk or now - FIRST_LOOK_BACK) // 1
    first_day = midnight(day(now - (CHART_DAYS - 1) * DAY))
    start = min(since, first_day)
    closed = dict(
        await index.db.rows(
            f"SELECT id, moved_at {_TICKETS} AND stage = 'done' AND moved_at >= ?", start
        )
    )
    filed = dict(
        await index.db.rows(f"SELECT id, created_at {_TICKETS} AND created_at >= ?", start)
    )
    closed_on, filed_on = (Counter(map(day, times.values())) for times in (closed, filed))
    dates = [day(first_day + (number + 0.5) * DAY) for number in range(CHART_DAYS)]
    closed, filed = ({n: at for n, at in times.items() if at >= since} for times in (closed, filed))

    sql = "SELECT sha FROM commits WHERE on_main AND folder = '' AND max(at, merged_at) >= ?"
    authors = await with_work(session, await index.db.column(sql, since), "author")
    owners = await links.owners(session, authors)
    works = await index.get({*closed, *filed, *(names[0] for names in owners.values())})
    by_epic: dict[str, Tally] = {}
    by_author: dict[str, Tally] = {}

    def epic(name: str) -> Tally:
        parent = next(iter(works[name].relations.parents), None) if name in works else None
        key, title = (parent.id, parent.title) if parent else ("", "In no epic")
        return by_epic.setdefault(key, Tally(key, title))

    def author(name: str) -> Tally:
        return by_author.setdefault(name.casefold(), Tally(name))

    committers = {name: authors[sha] for sha in authors for name in owners.get(sha, ())}
    for name in closed.keys() & works.keys():
        epic(name).closed += 1
        # An assignee and a committer spell the same person in two ways, so the commits decide.
        if who := committers.get(name) or works[name].item.assignee:
            author(who).closed += 1
    for name in filed:
        epic(name).filed += 1
    for sha, who in authors.items():
        author(who).commits += 1
        epic(owners.get(sha, [""])[0]).commits += 1
    live = (works[name].item for name in filed if name in works and works[name].item.live)
    new = sorted(live, key=lambda item: (item.priority, item.created_at, item.id))
    sent_back = await queue.feedback(session)
    return Briefing(
        since,
        now,
        first=last_walk is None,
        closed=len(closed),
        filed=len(filed),
        commits=len(authors),
        waiting=await waiting.sizes(session),
        by_epic=_busiest_first(by_epic.values()),
        by_author=_busiest_first(by_author.values()),
        days=[Day(date, closed_on[date], filed_on[date]) for date in dates],
        stuck=await _stuck(session),
        sent_back=[each for each in sent_back if each.state != "accepted" or each.at >= start],
        new=[NewItem(item.id, item.title, item.priority) for item in new],
        urgent=await index.db.value(
            f"SELECT count(*) {_TICKETS} AND stage != 'done' AND priority < 2"
        ),
    )


def _busiest_first(tallies: Iterable[Tally]) -> list[Tally]:
    return sorted(
        tallies,
        key=lambda each: (not each.name, -each.closed, -each.commits, -each.filed, each.name),
    )


async def _stuck(session: Session) -> list[Stuck]:
    """Work in progress that has stopped or is blocked, and P0 work that is blocked."""
    index, now = await session.index(), session.now()
    sql = f"SELECT id {_TICKETS} AND (stage = 'underway' OR (priority = 0 AND stage != 'done'))"
    works = await index.get(await index.db.column(sql))
    last_commit = await links.last_worked_on(session, works)

    def why(work: Work) -> str:
        item, relations = work.item, work.relations
        if relations.blocked:
            blockers = relations.blockers or filter(None, [relations.blocked_through])
            return f"blocked by {listing([ref.id for ref in blockers], 2)}"
        moved = max(item.touched_at, last_commit.get(item.id, 0))
        stopped = item.stage is Stage.UNDERWAY and moved and now - moved >= STALE_AFTER
        # A parent moves through its children.
        return (
            f"in progress, and quiet for {span(now - moved)}"
            if stopped and not relations.children
            else ""
        )

    ordered = sorted(works.values(), key=lambda work: (work.item.priority, work.item.touched_at))
    return [Stuck(each.item.id, each.item.title, text) for each in ordered if (text := why(each))]
