"""What is written when work is sent back, so that an agent can act on it alone."""

import re
from collections.abc import Sequence

from msgspec import Struct

from gembawalk.domain.base.errors import GembaError, UsageError
from gembawalk.domain.base.text import shorten
from gembawalk.domain.work.actions import Action, Kind, bounded
from gembawalk.domain.work.items import PULL_REQUEST, Item, LineComment

MAX_COMMENTS = 200


class Feedback(Struct, frozen=True):
    """Work that was sent back, and what has become of it."""

    item: str
    title: str
    at: float
    by: str
    note: str
    comments: tuple[LineComment, ...]
    state: str
    """`reopened` while it is being redone, `returned` once it waits again, then `accepted`."""
    follow_up: str | None = None
    """The item that was filed, where a commit with no item was sent back."""


def parse_comment(typed: str) -> LineComment:
    """Read `PATH:LINE=TEXT`, or `PATH:LINE-LINE=TEXT` for a range."""
    found = re.fullmatch(r"(?s)(.+?):(\d{1,9})(?:-(\d{1,9}))?=(.*)", typed)
    if not found or not found[4].strip():
        raise UsageError(f"'{typed}' is not PATH:LINE=TEXT, as in src/cart.py:12=Round this")
    path, line, end = found[1].removeprefix("./"), int(found[2]), int(found[3] or 0)
    return LineComment(path, line, found[4].strip(), 0 if end == line else end)


def message(note: str, comments: Sequence[LineComment]) -> str:
    """The note, then each place with its lines quoted as code, and the remark on it."""
    parts = [note]
    for each in comments:
        place = each.where + (" (a removed line)" if each.removed else "")
        quote = "\n".join(f"    {line}" for line in each.quote.split("\n"))
        parts += [place, quote if each.quote.strip() else "", each.text]
    return bounded("\n\n".join(filter(None, parts)), "the note with its comments")


def actions(item: Item, note: str, comments: Sequence[LineComment]) -> tuple[Action, ...]:
    """What sending `item` back writes."""
    if not note.strip() and not comments:
        raise UsageError("say what is wrong: sending back needs a note, or a comment on a line")
    if len(comments) > MAX_COMMENTS:
        raise UsageError(f"there are {len(comments):,} comments; the limit is {MAX_COMMENTS}")
    text = message(note, comments)
    if item.type == "commit":
        title = shorten(f"Rework {item.id.removeprefix('commit:')}: {item.title}", 200)
        return (Action(Kind.FOLLOW_UP, item.id, title, body=text),)
    if item.type == PULL_REQUEST:
        return (
            Action(Kind.REQUEST_CHANGES, item.id, note, comments=tuple(comments)).as_shown(item),
        )
    if not item.tracked:
        raise GembaError(f"{item.id} is not finished work, so it cannot be sent back")
    if item.live:
        status = item.status.replace("_", " ")
        raise GembaError(f"{item.id} is {status}, not closed, so it cannot be sent back")
    # The comment goes first, so that no agent can pick the item up without it.
    return Action(Kind.COMMENT, item.id, text), Action(Kind.STATUS, item.id, "open")
