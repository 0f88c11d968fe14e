"""Past walks: the list of them, and one walk's decisions."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from itertools import islice

from gembawalk.domain.base.dates import minute
from gembawalk.domain.base.text import capital, count
from gembawalk.domain.walk.walk import Walk
from gembawalk.tui.dialogs.picker import Option, Picker
from gembawalk.tui.rows import Row, Span, paragraph

_GLANCE = 5


class PastWalks(Picker[Walk]):
    LIST_ROWS = 8

    def __init__(self, load: Callable[[], Awaitable[Sequence[Walk]]]) -> None:
        super().__init__("Walks", search=self._matching, prompt="a date, a label, or an item")
        self._load, self._walks = load, list[Walk]()

    async def _matching(self, query: str) -> list[Option[Walk]]:
        self._walks = self._walks or list(reversed(await self._load()))

        def text(walk: Walk) -> str:
            decided = " ".join(f"{each.choice.item} {each.title}" for each in walk.standing)
            return f"{minute(walk.started_at)} {walk.label} {decided}".casefold()

        return [
            Option(
                walk,
                f"{walk.id}  {minute(walk.started_at)}  {walk.label}",
                [Span(count(len(walk.standing), "decision"), "muted")],
            )
            for walk in self._walks
            if all(word in text(walk) for word in query.casefold().split())
        ]

    def detail(self, value: Walk, width: int) -> Iterator[Row]:
        yield [Span(value.summary_path or "Still open.", "muted")]
        rows = ([Span(f"{each.choice} ", "accent"), Span(each.title)] for each in value.standing)
        yield from islice([*rows, *[()] * _GLANCE], _GLANCE)


class PastWalk(Picker[str]):
    """The result is an item to go to."""

    def __init__(self, walk: Walk) -> None:
        self._decisions = {each.choice.item: each for each in walk.standing}
        options = [
            Option(i, d.title, [Span(str(d.choice), "muted")]) for i, d in self._decisions.items()
        ]
        super().__init__(f"Walk {walk.id}, {minute(walk.started_at)}", options)

    def detail(self, value: str, width: int) -> Iterator[Row]:
        made = self._decisions[value]
        yield [Span(f"{value}, by {made.by}", "muted")]
        yield from paragraph(made.choice.note, width) if made.choice.note else ()
        for write in made.writes:
            yield from paragraph(capital(write.describe(value)), width)

    def keys(self) -> list[tuple[str, str]]:
        return [("↑↓", "move"), ("Enter", "go to the item"), ("Esc", "close")]
