"""The actions that have yet to reach their tracker: retry one, or drop it."""

from collections.abc import Iterator, Sequence

from gembawalk.domain.base.text import capital
from gembawalk.domain.walk.walk import Write, WriteState
from gembawalk.tui.dialogs.picker import Option, Picker
from gembawalk.tui.rows import Row, Span, paragraph


class Writes(Picker[tuple[Write, bool]]):
    """The result is an action, and whether to retry it."""

    MAX_LIST_ROWS = 10

    def __init__(self, writes: Sequence[Write]) -> None:
        options = []
        for write in writes:
            state = Span(write.state, "red" if write.state is WriteState.FAILED else "yellow")
            options.append(Option((write, True), capital(write.action.describe()), [state]))
        super().__init__("Actions not yet in the tracker", options)

    def detail(self, value: tuple[Write, bool], width: int) -> Iterator[Row]:
        return paragraph(capital(value[0].detail or "it is being written") + ".", width, "muted")

    def keys(self) -> list[tuple[str, str]]:
        acting = [("Enter", "retry"), ("d", "drop")] if self.options else []
        return [*acting, ("Esc", "close")]

    async def press(self, key: str) -> bool:
        if key != "d" or not self.options:
            return await super().press(key)
        await self.finish((self.options[self.at].value[0], False))
        return True
