"""Switch things on and off in a list. Each switch acts at once."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress

from gembawalk.domain.base.errors import GembaError
from gembawalk.tui.dialogs.picker import Option, Picker
from gembawalk.tui.rows import Row, Span


class Toggles(Picker[str]):
    WIDTH = 52
    LIST_ROWS = 16

    def __init__(
        self,
        title: str,
        word: Span,
        labels: Mapping[str, str],
        is_on: Callable[[str], bool],
        switch: Callable[[str, bool], None],
    ) -> None:
        super().__init__(title, [Option(name, label) for name, label in labels.items()])
        self._word, self._is_on, self._switch = word, is_on, switch

    def rows(self, width: int) -> Iterator[Row]:
        self.options = [
            o._replace(aside=[self._word] if self._is_on(o.value) else []) for o in self.options
        ]
        return super().rows(width)

    def keys(self) -> list[tuple[str, str]]:
        return [("Enter", "switch"), ("Space", "and stay"), ("Esc", "close")]

    async def press(self, key: str) -> bool:
        if key != "space":
            return await super().press(key)
        self._flip(self.options[self.at].value)
        return True

    def _flip(self, name: str) -> None:
        with suppress(GembaError):  # in a read-only walk, the list simply stays as it is
            self._switch(name, not self._is_on(name))

    async def chosen(self, value: str) -> None:
        self._flip(value)
        await self.finish(value)
