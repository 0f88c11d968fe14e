"""The rest of the backlog: all the work that merely waits, as one entry on the agenda."""

from collections.abc import Iterable, Mapping, Sequence

from gembawalk.domain.base.markdown import plain
from gembawalk.domain.base.text import listing, shorten
from gembawalk.domain.walk.agenda import Claim, Entry, Reason
from gembawalk.domain.work.items import WALK, Item

REST = "backlog:rest"
SMALL_PROJECT = 25
"""Until a project has had more items than this, closed ones included, nothing is gathered."""
MAX_LISTED = 15
HEADINGS = {
    Reason.URGENT: "Urgent: P0 and P1",
    Reason.NEW: "New, and less urgent",
    Reason.BLOCKING: "Blocking other work",
    Reason.NEXT: "Next in line",
}
"""An item is counted and listed once, under the first of these that it fits."""
_TITLE = "The rest of the backlog"
_COUNTED = {Reason.URGENT: "urgent", Reason.NEW: "new", Reason.BLOCKING: "blocking"}
_MAX_NAMED, _AFTER_NEWS = 2, "; "


def rest_entry(left_out: Iterable[Claim]) -> Entry | None:
    """Its reason names the first of the P0 and P1 items that are new, and then counts."""
    claims = [claim for claim in left_out if claim.reason in HEADINGS]
    having = {reason: {c.item for c in claims if c.reason == reason} for reason in _COUNTED}
    counted, parts = set[str](), []
    for reason, words in _COUNTED.items():
        if names := having[reason] - counted:
            parts.append(f"{len(names):,} {words}")
            counted |= names
    said = ", ".join(parts) or "Nothing new or urgent"
    urgent = (claim for claim in claims if claim.reason == Reason.URGENT)
    if news := sorted((c.rank, c.item) for c in urgent if c.item in having[Reason.NEW]):
        levels = ", ".join(dict.fromkeys(f"P{rank.priority}" for rank, _ in news))
        said = f"New {levels}: {listing([n for _, n in news], _MAX_NAMED)}{_AFTER_NEWS}{said}"
    return Entry(REST, _TITLE, Reason.REST, said) if claims else None


def news_and_counts(entry: Entry) -> tuple[str, str]:
    """Split that entry's reason. The first part is empty if no urgent work is new."""
    news, _, counts = entry.reason.rpartition(_AFTER_NEWS)
    return news, counts


def rest_item(items: Mapping[Reason, Sequence[Item]], since: float) -> Item:
    """What was filed after `since` is new."""
    lines = []
    for reason, listed in items.items():
        lines += [f"## {HEADINGS[reason]}"] if listed else []
        lines += [
            f"- P{each.priority} `{each.id}` {plain(shorten(each.title, 100))}"
            + (" **(new)**" if reason is Reason.URGENT and each.created_at > since else "")
            for each in listed[:MAX_LISTED]
        ]
        lines += ["- and more"] if listed[MAX_LISTED:] else []
    return Item(
        REST, _TITLE, WALK, type="waiting work", description="\n".join(lines), created_at=since
    )
