"""What waits to be accepted, and what became of the work that was sent back."""

from gembawalk.core.backlog import waiting, work
from gembawalk.core.evidence import inference
from gembawalk.core.finished import contents, sorting
from gembawalk.core.session import Session
from gembawalk.domain.base.text import count
from gembawalk.domain.finished.feedback import Feedback
from gembawalk.domain.finished.queue import Finished, Group, Verdict
from gembawalk.domain.work.actions import Kind
from gembawalk.domain.work.items import Item
from gembawalk.store import walks
from gembawalk.store.review import finished


async def listed(session: Session, since: float | None = None) -> list[Finished]:
    """All that waits or, with `since`, what was finished from then on. Call `sync` first."""
    await sorting.catch_up(session)
    if since is None:
        return await waiting.listed(session)

    from gembawalk.core.finished import assessing

    await inference.catch_up(session, since)
    return await assessing.since(session, since)


async def unaccepted(session: Session) -> str:
    """A sentence on how much finished work nobody has accepted, or nothing if there is none."""
    sizes = await waiting.sizes(session)
    if not (total := sum(sizes.values())):
        return ""
    looks = sizes[Group.LOOK]
    needs = f", of which {count(looks, 'needs', 'need')} a look" if looks else ""
    return f"Nobody has accepted {count(total, 'finished item')}{needs}"


async def is_judged(session: Session, item: Item, verdict: Verdict | None) -> bool:
    """Whether `item` still has the closing and the commits that `verdict` was given on."""
    return bool(verdict and verdict.covers((await contents.outlines(session, [item]))[item.id]))


async def feedback(session: Session, item: str | None = None) -> list[Feedback]:
    """The last sending back of each item, or of one, newest first."""
    numbers = await finished.sent_back(session.db)
    numbers = {name: number for name, number in numbers.items() if item in (None, name)}
    verdicts, found = await finished.latest(session.db) if numbers else {}, []
    for name, number in sorted(numbers.items(), key=lambda pair: -pair[1]):
        made = next(
            each for each in await walks.decisions_on(session.db, name) if each.id == number
        )
        filed = (
            w.detail for w in made.writes if w.action.kind is Kind.FOLLOW_UP and not w.outstanding
        )
        redone_in = next(filed, "") or name
        now, verdict = (
            (await work.get(session, [redone_in])).get(redone_in),
            verdicts.get(redone_in),
        )
        if verdict and verdict.decision > number and not verdict.sent_back:
            state = "accepted"
        elif now and now.item.finished and not await is_judged(session, now.item, verdict):
            state = "returned"
        else:
            state = "reopened"
        choice, follow_up = made.choice, None if redone_in == name else redone_in
        found.append(
            Feedback(
                name, made.title, made.at, made.by, choice.note, choice.comments, state, follow_up
            )
        )
    return found
