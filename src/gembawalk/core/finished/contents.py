"""What a piece of finished work consists of now, to be compared with what the operator saw."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from msgspec.structs import replace

from gembawalk.core.evidence import links
from gembawalk.core.evidence.commits import with_work
from gembawalk.core.session import Session
from gembawalk.domain.evidence.repeats import change_ids
from gembawalk.domain.finished.queue import Seen
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import Item
from gembawalk.store.review import finished


async def outlines(session: Session, items: Iterable[Item]) -> dict[str, Seen]:
    """Each item's closing, its own commits and the heads of its pull requests. No diff is read."""
    by_id = {item.id: item for item in items}
    linked = [each for each in await links.of_items(session, by_id) if each.link]
    working = await with_work(session, {each.sha for each in linked}, "sha")
    commits: dict[str, set[str]] = defaultdict(set)
    for each in linked:
        commits[each.item] |= {each.sha} & working.keys()
    reopenings = await finished.reopenings(session.db)
    return {
        name: Seen(
            0.0 if item.type == "commit" else item.closed_at,
            tuple(sorted(commits[name] | {each.removesuffix("^!") for each in item.revisions})),
            reopenings=reopenings.get(name, 0),
        )
        for name, item in by_id.items()
    }


def with_changes(outline: Seen, case: Case) -> Seen:
    """A change that was only partly read cannot be recognised after a rebase."""
    own = case.evidence.own
    outline = replace(outline, set_aside=tuple(each.sha for each in own.claimed if each.set_aside))
    return outline if own.incomplete_reason else replace(outline, changes=change_ids(own.commits))


async def of_case(session: Session, case: Case) -> Seen:
    return with_changes((await outlines(session, [case.item]))[case.item.id], case)


def as_shown(now: Seen, case: Case, shown: Collection[str] | None) -> Seen:
    """Leave out what has come since a front end had the commits `shown` on its screen.

    It may know them as they are linked, or as they are read, where a squash stands for a branch.
    """
    read = {commit.sha for commit in case.evidence.own.commits}
    if shown is None or read <= {*shown} or {*now.commits} <= {*shown}:
        return now
    return replace(now, commits=tuple(sha for sha in now.commits if sha in shown), changes=())
