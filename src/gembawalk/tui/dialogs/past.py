"""Past walks: the list of them, and one walk's decisions."""

from collections.abc import Awaitable, Callable, Iterator, Sequence

from gembawalk.domain.base.dates import minute
from gembawalk.domain.base.text import capital, count
from gembawalk.domain.walk.walk import Decision, Walk
from gembawalk.tui.dialogs.picker import Option, Picker, matches
from gembawalk.tui.rows import BLANK, Row, Span, paragraph

_DETAIL_ROWS = 5


class PastWalks(Picker[Walk]):
    MAX_LIST_ROWS = 8

    def __init__(self, load: Callable[[], Awaitable[Sequence[Walk]]]) -> None:
        super().__init__("Walks", search=self._matching, prompt="a date, a label, or an item")
        self._load, self._walks = load, list[Walk]()

    async def _matching(self, query: str) -> list[Option[Walk]]:
        self._walks = self._walks or list(reversed(await self._load()))
        options = []
        for walk in self._walks:
            name = f"{minute(walk.started_at)}  {walk.label}"
            if matches(query, name, *(f"{d.choice.item} {d.title}" for d in walk.standing)):
                decisions = Span(count(len(walk.standing), "decision"), "muted")
                options.append(Option(walk, f"{walk.id}  {name}", [decisions]))
        return options

    def detail(self, value: Walk, width: int) -> Iterator[Row]:
        yield [Span(value.summary_path or "Still open.", "muted")]
        for made in (shown := value.standing[:_DETAIL_ROWS]):
            yield [Span(f"{made.choice} ", "accent"), Span(made.title)]
        yield from [BLANK] * (_DETAIL_ROWS - len(shown))


class PastWalk(Picker[Decision]):
    KEYS = (("↑↓", "move"), ("Enter", "go to the item"), ("Esc", "close"))

    def __init__(self, walk: Walk) -> None:
        latest = {made.choice.item: made for made in walk.standing}.values()
        options = [Option(made, made.title, [Span(str(made.choice), "muted")]) for made in latest]
        super().__init__(f"Walk {walk.id}, {minute(walk.started_at)}", options)

    def detail(self, value: Decision, width: int) -> Iterator[Row]:
        yield [Span(f"{value.choice.item}, by {value.by}", "muted")]
        yield from paragraph(value.choice.note, width) if value.choice.note else ()
        for write in value.writes:
            yield from paragraph(capital(write.describe(value.choice.item)), width)
