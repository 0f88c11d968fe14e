"""Switch things on and off in a list. Each switch acts at once."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress

from gembawalk.domain.base.errors import GembaError
from gembawalk.tui.dialogs.picker import Option, Picker
from gembawalk.tui.rows import Row, Span


class Toggles(Picker[str]):
    WIDTH = 52
    MAX_LIST_ROWS = 16
    KEYS = (("Enter", "switch"), ("Space", "and stay"), ("Esc", "close"))

    def __init__(
        self,
        title: str,
        word: str,
        labels: Mapping[str, str],
        switched_on: Callable[[], Collection[str]],
        switch: Callable[[str, bool], None],
    ) -> None:
        super().__init__(title, [Option(name, label) for name, label in labels.items()])
        self._word, self._switched_on, self._switch = Span(word, "yellow"), switched_on, switch

    def rows(self, width: int) -> Iterator[Row]:
        on = self._switched_on()
        self.options = [o._replace(aside=[self._word] if o.value in on else []) for o in self._all]
        return super().rows(width)

    async def press(self, key: str) -> bool:
        if key != "space":
            return await super().press(key)
        self._flip(self.options[self.at].value)
        return True

    def _flip(self, name: str) -> None:
        with suppress(GembaError):  # in a read-only walk, the list simply stays as it is
            self._switch(name, name not in self._switched_on())

    async def finish(self, result: str) -> None:
        self._flip(result)
        await super().finish(result)
