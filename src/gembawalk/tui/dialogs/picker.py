"""Choose one from a list, which typing can narrow."""

from collections.abc import Awaitable, Callable, Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import fold
from gembawalk.tui.dialogs.dialog import Dialog
from gembawalk.tui.handlers import Click, ClickCommand
from gembawalk.tui.keymap import Command
from gembawalk.tui.rows import BLANK, OnClick, Row, Span, spread, wrap

T = TypeVar("T")
_CHOOSE = ClickCommand[int]()
_DOWN, _UP = ("down", "j", "tab", "ctrl+n"), ("up", "k", "shift+tab", "ctrl+p")


class Option(NamedTuple, Generic[T]):
    value: T
    label: str
    aside: Row = BLANK


def matches(query: str, *texts: object) -> bool:
    searched = fold(" ".join(map(str, texts)))
    return all(word in searched for word in fold(query).split())


def choice_row(label: Row, aside: Row, width: int, *, here: bool, click: OnClick) -> Row:
    edge = Span("▌" if here else " ", "accent")
    return spread([edge, *label], [*aside, Span(" ")], width, "selected" if here else "", click)


class Picker(Dialog[T]):
    MAX_LIST_ROWS = 14
    KEYS = (("↑↓", "move"), ("Enter", "choose"), ("Esc", "close"))

    def __init__(
        self,
        title: str,
        options: Sequence[Option[T]] = (),
        *,
        prompt: str | None = None,
        search: Callable[[str], Awaitable[Sequence[Option[T]]]] | None = None,
        about: Callable[[T], Span] | None = None,
    ) -> None:
        super().__init__(title, prompt)
        self._all, self._search, self._about = options, search, about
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
            found = [option for option in self._all if matches(query, option.label, option.value)]
            found.sort(key=lambda option: -sum(w in option.label.casefold().split() for w in words))
        self.options, self.at, self._query = found, 0, query
        self.redraw()

    def detail(self, value: T, width: int) -> Iterable[Row]:
        return wrap([self._about(value)], width) if self._about else ()

    def rows(self, width: int) -> Iterator[Row]:
        most = max(1, min(self.MAX_LIST_ROWS, self.app.size.height - 4))
        self._first = max(min(self._first, self.at), self.at - most + 1)
        shown = list(enumerate(self.options))[self._first : self._first + most]
        for n, option in shown:
            label = [Span(f" {option.label}", "title" if n == self.at else "")]
            yield choice_row(label, option.aside, width, here=n == self.at, click=_CHOOSE(n))
        yield from [[Span(f"  {self._empty}", "faded")]] if not shown else ()
        # The box keeps its size while the list narrows, so that the line being typed stays put.
        steady = most if self._search else min(most, len(self._all))
        yield from [BLANK] * (steady - max(1, len(shown)) if self.typing else 0)
        if self.options and (detail := list(self.detail(self.options[self.at].value, width))):
            yield from ([Span("─" * width, "frame")], *detail)

    async def press(self, key: str) -> bool:
        if key not in (*_DOWN, *_UP, "enter"):
            return await super().press(key)
        await self._narrow()
        if key == "enter":
            await self._choose(self.at)
        else:
            self.at = (self.at + (1 if key in _DOWN else -1)) % max(1, len(self.options))
        return True

    async def run_command(self, command: Command | Click) -> None:
        if isinstance(command, Click) and command.command is _CHOOSE:
            await self._choose(command.argument)
        await super().run_command(command)

    async def _choose(self, number: int) -> None:
        self.at = number
        if number < len(self.options):
            await self.finish(self.options[number].value)
