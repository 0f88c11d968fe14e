"""An item's acceptance criteria, and what a model made of each."""

import re
from enum import StrEnum

from msgspec import Struct

from gembawalk.domain.base.text import one_line
from gembawalk.domain.work.items import Item

MAX_CRITERIA = 30
"""A model is asked about this many. The rest stay unchecked."""
_MAX_TEXT_LENGTH = 50_000
_HEADING = re.compile(
    r"(?im)^[#*_ \t]*+(?:acceptance(?: criteria)?|AC|done when|definition of done"
    r"|(?:success|exit) criteria)[*_ \t]*+(?::[*_]*+|$)"
)
_NEXT_HEADING = re.compile(r"(?m)^(?:#+ |\*\*[^*\n]+\*\*:?$|[A-Z][\w /-]{2,30}:$)")
_BULLET = re.compile(r"\s*(?:[-*+•]|\(?\d{1,2}[.)])\s+(?:\[[ xX]\]\s*)?")


class Standing(StrEnum):
    MET = "met"
    UNMET = "unmet"
    CANNOT_TELL = "cannot_tell"
    UNCHECKED = "unchecked"

    @property
    def mark(self) -> str:
        return {"met": "✓", "unmet": "×", "cannot_tell": "?", "unchecked": "·"}[self]


class Criterion(Struct, frozen=True):
    text: str
    status: Standing = Standing.UNCHECKED
    reason: str = ""
    quote: str = ""
    """A changed line that the model pointed to, and that was found in the diff."""
    where: str = ""


class Checklist(Struct, frozen=True):
    item: str
    criteria: tuple[Criterion, ...]
    origin: str = "rules"
    """The model that judged the criteria, if one did."""
    cost_usd: float | None = None

    @property
    def is_judged(self) -> bool:
        return any(each.status is not Standing.UNCHECKED for each in self.criteria)


def unchecked(item: Item) -> Checklist:
    """Take the criteria from the item's own field, or else from that part of its description."""
    own, description = (
        text[:_MAX_TEXT_LENGTH].replace("\\n", "\n").replace("\r\n", "\n")
        for text in (item.acceptance, item.description)
    )
    if not own.strip() and (heading := _HEADING.search(description)):
        own = _NEXT_HEADING.split(description[heading.end() :], maxsplit=1)[0]
    return Checklist(item.id, tuple(map(Criterion, dict.fromkeys(_points(own)))))


def _points(text: str) -> list[str]:
    """Each entry of a list; where there is no list, each sentence or clause."""
    lines = re.sub(r"(?s)```.*?(?:```|$)", "", text).split("\n")
    if not any(map(_BULLET.match, lines)):
        first = "\n".join(lines).strip().partition("\n\n")[0]
        parts = re.split(r";\s+|\n|(?<=[a-z)`]\.) +(?=[A-Z])", first)
        return [one_line(part) for part in parts if re.search(r"\w", part)]
    points = list[str]()
    for line in lines:
        if bullet := _BULLET.match(line):
            points.append(line[bullet.end() :])
        elif points and line[:1].isspace():
            points[-1] += line
    return [one_line(point) for point in points if re.search(r"\w", point)]
