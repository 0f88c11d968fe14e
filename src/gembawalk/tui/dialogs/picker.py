"""Choose one from a list, which typing can narrow."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from gembawalk.domain.base.errors import GembaError
from gembawalk.tui.dialogs.dialog import Dialog
from gembawalk.tui.rows import BLANK, Row, Span, spread

T = TypeVar("T")
_STEPS = {
    "down": 1,
    "j": 1,
    "tab": 1,
    "ctrl+n": 1,
    "up": -1,
    "k": -1,
    "shift+tab": -1,
    "ctrl+p": -1,
}


class Option(NamedTuple, Generic[T]):
    value: T
    label: str
    aside: Row = BLANK


def choice_row(label: Row, aside: Row, width: int, *, here: bool, click: str) -> Row:
    edge = Span("▌" if here else " ", "accent")
    return spread([edge, *label], [*aside, Span(" ")], width, "selected" if here else "", click)


class Picker(Dialog[T]):
    LIST_ROWS = 14

    def __init__(
        self,
        title: str,
        options: Sequence[Option[T]] = (),
        *,
        prompt: str | None = None,
        search: Callable[[str], Awaitable[Sequence[Option[T]]]] | None = None,
        detail: Callable[[T, int], Iterable[Row]] | None = None,
    ) -> None:
        super().__init__(title, prompt)
        self._all, self._search, self._detail = options, search, detail
        self.options, self.at, self._first = options, 0, 0
        self._query: str | None = None if search else ""
        self._empty = "Searching…" if search else "Nothing here."

    def on_mount(self) -> None:
        self.edited()

    def edited(self) -> None:
        self.start(self._narrow, "narrow")

    async def _narrow(self) -> None:
        if (query := self.field.value) == self._query:
            return
        words = query.casefold().split()
        self._empty = "Nothing matches."
        try:
            found = await self._search(query) if self._search else None
        except GembaError as error:
            found, self._empty = [], str(error)
        if found is None:
            found = [
                o for o in self._all if all(w in f"{o.label} {o.value}".casefold() for w in words)
            ]
            found.sort(key=lambda option: -sum(w in option.label.casefold().split() for w in words))
        self.options, self.at, self._query = found, 0, query
        self.redraw()

    def detail(self, value: T, width: int) -> Iterable[Row]:
        return self._detail(value, width) if self._detail else ()

    def rows(self, width: int) -> Iterator[Row]:
        most = max(1, min(self.LIST_ROWS, self.app.size.height - 4))
        self._first = max(min(self._first, self.at), self.at - most + 1)
        shown = list(enumerate(self.options))[self._first : self._first + most]
        for n, option in shown:
            label = [Span(f" {option.label}", "title" if n == self.at else "")]
            yield choice_row(label, option.aside, width, here=n == self.at, click=f"press #{n}")
        yield from [[Span(f"  {self._empty}", "faded")]] if not shown else ()
        # The box keeps its size while the list narrows, so that the line being typed stays put.
        steady = most if self._search else min(most, len(self._all))
        yield from [BLANK] * (steady - max(1, len(shown)) if self.typing else 0)
        if self.options and (detail := list(self.detail(self.options[self.at].value, width))):
            yield from ([Span("─" * width, "frame")], *detail)

    def keys(self) -> list[tuple[str, str]]:
        return [("↑↓", "move"), ("Enter", "choose"), ("Esc", "close")]

    async def press(self, key: str) -> bool:
        if key in _STEPS or key == "enter":
            await self._narrow()
        if key in _STEPS:
            self.at = (self.at + _STEPS[key]) % max(1, len(self.options))
        elif key == "enter" or (key[1:].isdigit() and key[0] == "#"):
            self.at = int(key[1:]) if key != "enter" else self.at
            if self.at < len(self.options):
                await self.chosen(self.options[self.at].value)
        else:
            return await super().press(key)
        return True

    async def chosen(self, value: T) -> None:
        await self.finish(value)
