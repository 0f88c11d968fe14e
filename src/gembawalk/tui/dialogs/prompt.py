"""Ask for one line of text."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.base.text import capital
from gembawalk.tui.dialogs.dialog import Dialog
from gembawalk.tui.rows import Row, paragraph, paragraphs

T = TypeVar("T")


class Prompt(Dialog[T]):
    """`parse` raises UsageError for text that will not do. The text then stays, to be mended."""

    KEYS = (("Enter", "confirm"), ("Esc", "cancel"))

    def __init__(
        self,
        title: str,
        parse: Callable[[str], T],
        *,
        placeholder: str = "",
        about: str = "",
        text: str = "",
        effect: Callable[[T], str] | None = None,
    ) -> None:
        super().__init__(title, placeholder)
        self._parse, self._about, self._effect = parse, about, effect
        self.resume(text, ())
        self._refused: str | None = None

    def rows(self, width: int) -> Iterator[Row]:
        if self._about:
            yield from paragraphs(self._about, width, "muted")
        try:
            result = self._parse(self.field.value)
        except UsageError as error:
            refused = self._refused == self.field.value
            if refused or self._effect:
                yield from paragraph(capital(str(error)), width, "red" if refused else "muted")
        else:
            yield from paragraph(self._effect(result), width) if self._effect else ()

    async def press(self, key: str) -> bool:
        if key != "enter":
            return await super().press(key)
        try:
            result = self._parse(self.field.value)
        except UsageError:
            self._refused = self.field.value
        else:
            await self.finish(result)
        return True
