"""A program that the operator has bound to a key."""

from typing import Annotated

from msgspec import Meta, Struct

from gembawalk.domain.base.text import clean, one_line, shorten
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import Item

_MAX_VALUE_LENGTH = 30_000
"""In characters. Linux takes 128 KiB in one variable."""


class OwnCommand(Struct, frozen=True, forbid_unknown_fields=True):
    key: Annotated[str, Meta(min_length=1)]
    run: Annotated[str, Meta(min_length=1, pattern="^[^\0]*$")]
    name: str = ""

    @property
    def label(self) -> str:
        return self.name or f"`{shorten(self.run, 40)}`"


def item_variables(case: Case | None) -> dict[str, str]:
    """The environment that tells the operator's program of an item. With none, each value is empty."""
    item = case.item if case else Item("", "", "", status="")
    commits = case.evidence.commits if case else ()
    values = {
        "ITEM": one_line(item.id),
        "TITLE": one_line(item.title),
        "STATUS": one_line(item.status),
        "URL": one_line(item.url),
        "DESCRIPTION": clean(item.description),
        "COMMITS": " ".join(commit.sha for commit in commits if commit.at),
    }
    return {f"GEMBAWALK_{name}": value[:_MAX_VALUE_LENGTH] for name, value in values.items()}
