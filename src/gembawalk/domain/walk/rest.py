"""The rest of the backlog: all the work that merely waits, as one entry on the agenda."""

from collections.abc import Iterable, Mapping, Sequence

from gembawalk.domain.base.markdown import plain
from gembawalk.domain.base.text import shorten
from gembawalk.domain.walk.agenda import Claim, Entry, Reason
from gembawalk.domain.work.items import WALK, Item

REST = "backlog:rest"
SMALL_PROJECT = 25
"""Until a project has had more items than this, closed ones included, nothing is gathered."""
MAX_LISTED = 15
HEADINGS = {
    Reason.NEW: "Just filed",
    Reason.URGENT: "P0 and P1",
    Reason.BLOCKING: "Holding up other work",
    Reason.NEXT: "Next in line",
}
_TITLE = "The rest of the backlog"
_COUNTED = {Reason.NEW: "new", Reason.URGENT: "urgent", Reason.BLOCKING: "blocking"}


def rest_entry(left_out: Iterable[Claim]) -> Entry | None:
    """Each item is counted once, under the first heading that it fits."""
    claims = [claim for claim in left_out if claim.reason in HEADINGS]
    counted, parts = set[str](), []
    for reason, words in _COUNTED.items():
        if names := {claim.item for claim in claims if claim.reason == reason} - counted:
            parts.append(f"{len(names):,} {words}")
            counted |= names
    said = ", ".join(parts) or "Nothing new or urgent"
    return Entry(REST, _TITLE, Reason.REST, said) if claims else None


def rest_item(items: Mapping[Reason, Sequence[Item]], since: float) -> Item:
    """What was filed after `since` is new."""
    lines = []
    for reason, listed in items.items():
        lines += [f"## {HEADINGS[reason]}"] if listed else []
        lines += [
            f"- P{each.priority} `{each.id}` {plain(shorten(each.title, 100))}"
            for each in listed[:MAX_LISTED]
        ]
        lines += ["- and more"] if listed[MAX_LISTED:] else []
    return Item(
        REST, _TITLE, WALK, type="waiting work", description="\n".join(lines), created_at=since
    )
