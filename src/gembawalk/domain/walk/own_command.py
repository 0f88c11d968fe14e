"""A program that the operator has bound to a key."""

from typing import Annotated

from msgspec import Meta, Struct

from gembawalk.domain.base.text import shorten


class OwnCommand(Struct, frozen=True, forbid_unknown_fields=True):
    key: Annotated[str, Meta(min_length=1)]
    run: Annotated[str, Meta(min_length=1, pattern="^[^\0]*$")]
    name: str = ""

    @property
    def label(self) -> str:
        return self.name or f"`{shorten(self.run, 40)}`"
