"""The commits that finished items have set aside. Each waits by itself, whatever its age."""

from collections import defaultdict
from collections.abc import Collection

from gembawalk.core.evidence import links
from gembawalk.core.evidence.commits import on_main_line
from gembawalk.core.session import Session
from gembawalk.store.review import finished


async def by_item(
    session: Session, items: Collection[str], leaving_out: Collection[str] = ()
) -> dict[str, set[str]]:
    """What each item sets aside now, apart from the commits in `leaving_out`."""
    linked = [each for each in await links.of_items(session, items) if each.sha not in leaving_out]
    found: dict[str, set[str]] = defaultdict(set)
    for item, sha in await links.set_aside(session, linked):
        found[item].add(sha)
    return found


async def waiting(session: Session, items: Collection[str], recent: Collection[str]) -> set[str]:
    """Those that no other item has. The `recent` commits have been given to their owners already.

    What was set aside when an item was decided on has not been seen, even if it is the item's again.
    """
    verdicts = await finished.latest(session.db)
    seen = {item: each.seen for item in items if (each := verdicts.get(item)) and each.seen}
    aside = await by_item(session, [item for item in items if item not in seen], recent)
    aside |= {item: {*each.set_aside} for item, each in seen.items()}
    landed = await on_main_line(session, set[str]().union(*aside.values()))
    owners = await links.owners(session, landed) if landed else {}
    return {
        sha for item in aside for sha in aside[item] & landed if {*owners.get(sha, ())} <= {item}
    }
