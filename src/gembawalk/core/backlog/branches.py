"""Find the branches that nobody has touched for two weeks."""

from gembawalk.core.session import Session
from gembawalk.domain.walk.agenda import Reason
from gembawalk.domain.walk.branches import STALE_BRANCH_AFTER, stale_branches
from gembawalk.domain.work.items import Item
from gembawalk.trackers.git.repository import MERGED_BRANCHES


async def stale(session: Session) -> Item | None:
    """Return the item that stands for them all. A lone unmerged branch stands for itself."""
    index, now = await session.index(), session.now()
    names = await index.claiming(Reason.BRANCH, now)
    unmerged = [work.item for work in (await index.get(names)).values()]
    merged = {
        name: flag
        for name, flag, at in await MERGED_BRANCHES.get(index.db)
        if at + STALE_BRANCH_AFTER <= now
    }
    if not merged and len(unmerged) < 2:
        return next(iter(unmerged), None)
    return stale_branches(sorted(unmerged, key=lambda item: item.updated_at), merged)
