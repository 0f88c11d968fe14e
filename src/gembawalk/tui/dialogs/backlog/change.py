"""The one preview of a change to many items, with the line for its value."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from gembawalk.core.backlog import queries
from gembawalk.core.changes import item_links
from gembawalk.core.session import Session
from gembawalk.core.writes import outbox
from gembawalk.domain.base.errors import GembaError, UsageError
from gembawalk.domain.base.text import capital, count, fold
from gembawalk.domain.query.syntax import Field
from gembawalk.domain.work.actions import LINKS, Action, Kind, is_already_so, make_action
from gembawalk.domain.work.items import Item, Work
from gembawalk.tui.dialogs.dialog import Dialog
from gembawalk.tui.dialogs.modify import editor
from gembawalk.tui.rows import BLANK, Row, Span, clip, paragraph, priority_span
from gembawalk.tui.state.order import short_ids

_KNOWN_FROM = {Kind.ASSIGN: Field.ASSIGNEE, Kind.LABEL: Field.LABEL, Kind.UNLABEL: Field.LABEL}
_BULLET = [Span("• ", "yellow")]
_MAX_OFFERED = 10


class Confirmed(NamedTuple):
    action: Action
    waivers: Sequence[str]


def item_rows(items: Sequence[Item], width: int) -> list[Row]:
    names = short_ids([item.id for item in items])
    size = max((len(names.get(item.id, item.id)) for item in items), default=0)

    def row(item: Item) -> Row:
        name = Span(f" {names.get(item.id, item.id):<{size}} ", "faint-text")
        return clip([Span("  "), priority_span(item.priority), name, Span(item.title)], width)

    return [*map(row, items)]


class Change(Dialog[Confirmed]):
    WIDTH = 92

    def __init__(self, session: Session, kind: Kind, works: Sequence[Work], text: str = "") -> None:
        self._works, items = works, [each.item for each in works]
        what = items[0].id if len(items) == 1 else count(len(items), "item")
        hint = "A label to add, or -label to take one off" if kind is Kind.LABEL else ""
        super().__init__(f"{editor(kind).title}: {what}", hint or editor(kind).hint)
        self._session, self._kind, self._items = session, kind, items
        self._known: list[str] = []
        self._refused: str | None = None
        self._bad_target: dict[str, str] = {}
        """Why the id that is typed cannot be linked to, once that is known."""
        self._listed: dict[tuple[int, tuple[str, ...]], list[Row]] = {}
        self.resume(text, ())

    def on_mount(self) -> None:
        if self._kind in _KNOWN_FROM:
            self.start(self._learn_values, "values")

    async def _learn_values(self) -> None:
        self._known = (await queries.catalog(self._session)).spellings(_KNOWN_FROM[self._kind])
        self.redraw()

    def edited(self) -> None:
        if self._kind in LINKS and self._kind is not Kind.UNBLOCK:
            self.start(self._look_up_target, "target")

    async def _look_up_target(self) -> None:
        """Of several items, one that would make a cycle is refused later, and the rest go ahead."""
        if typed := self.field.value.strip():
            first, *others = self._items
            try:
                if others:
                    await item_links.target_of(self._session, first, typed)
                else:
                    await item_links.checked(self._session, [Action(self._kind, first.id, typed)])
            except GembaError as error:
                self._bad_target = {typed: str(error)}
                self.redraw()

    def _typed(self) -> tuple[Kind, str]:
        text = self.field.value
        takes_off = self._kind is Kind.LABEL and text.startswith("-")
        return (Kind.UNLABEL, text[1:]) if takes_off else (self._kind, text)

    def _offered(self) -> list[str]:
        typed = fold(self._typed()[1])
        return [each for each in self._known if fold(each).startswith(typed)][:_MAX_OFFERED]

    def _plan(self) -> tuple[Confirmed, list[Item]]:
        """Return the change, and the items that it would make a difference to."""
        kind, text = self._typed()
        if why := self._bad_target.get(text.strip()):
            raise UsageError(why)
        action = make_action(kind, "", text, self._session.now())
        items = {item.id: item for item in self._items if not is_already_so(action, item)}
        if not items:
            raise UsageError("that is already so")
        waivers = outbox.waivers(self._session, [replace(action, item=n) for n in items], items)
        return Confirmed(action, [*waivers.values()]), [*items.values()]

    def rows(self, width: int) -> Iterator[Row]:
        if self._kind in _KNOWN_FROM:
            spans = (
                Span(f"{v}  ", "muted" if n else "heading") for n, v in enumerate(self._offered())
            )
            yield clip([*spans], width)
        try:
            change, items = self._plan()
        except UsageError as error:
            items, role = [*self._items], "red" if self._refused == self.field.value else "muted"
            yield from paragraph(capital(str(error)), width, role)
        else:
            yield from self._preview(change, items, width)
        if self._items[1:]:
            key = width, tuple(item.id for item in items)
            self._listed = {key: self._listed.get(key) or item_rows(items, width)}
            yield from (BLANK, *self._listed[key])

    def _preview(self, change: Confirmed, items: Sequence[Item], width: int) -> Iterator[Row]:
        yield [Span("Will be written", "bold yellow")]
        firsts = {item.source: item for item in reversed(items)}
        for item in firsts.values():
            action = replace(change.action, item=item.id)
            yield from paragraph(outbox.preview(self._session, action, item), width, "", _BULLET)
        if others := len(items) - len(firsts):
            same = f"The same for {count(others, 'more item')}. Each passes its own gate."
            yield from paragraph(same, width, "", _BULLET)
        if skipped := len(self._items) - len(items):
            yield from paragraph(
                f"Nothing for {skipped:,} that are already so.", width, "muted", _BULLET
            )
        refused = outbox.why_some_fail(self._session, change.action, self._works)
        for warning in filter(None, (*change.waivers, refused)):
            yield from paragraph(warning, width, "yellow", _BULLET)
        actions = [replace(change.action, item=item.id) for item in firsts.values()]
        if why := outbox.why_it_waits(self._session, actions, {i.id: i for i in firsts.values()}):
            yield from paragraph(why, width, "yellow", [Span("  ")])

    def keys(self) -> Sequence[tuple[str, str]]:
        tab = [("Tab", "complete")] if self._offered() else []
        scroll = [("↑↓", "scroll")] if len(self._rows) > self.app.size.height - 3 else []
        return [("Enter", "confirm"), *tab, *scroll, ("Esc", "cancel")]

    async def press(self, key: str) -> bool:
        if key == "tab" and (offered := self._offered()):
            self.field.value = self.field.value.removesuffix(self._typed()[1]) + offered[0]
            self.field.cursor_position = len(self.field.value)
        elif key != "enter":
            return key == "tab" or await super().press(key)
        else:
            try:
                change, _ = self._plan()
            except UsageError:
                self._refused = self.field.value
            else:
                await self.finish(change)
        return True


class Confirm(Dialog[bool]):
    """Lines that wait for a yes."""

    WIDTH = 92
    KEYS = (("Enter", "confirm"), ("↑↓", "scroll"), ("Esc", "cancel"))

    def __init__(self, title: str, lines: Sequence[str]) -> None:
        super().__init__(title)
        self._lines = lines
        self._wrapped: dict[int, list[Row]] = {}

    def rows(self, width: int) -> list[Row]:
        if width not in self._wrapped:
            rows = (row for line in self._lines for row in paragraph(line, width, "", _BULLET))
            self._wrapped = {width: [[Span("Will be written", "bold yellow")], *rows]}
        return self._wrapped[width]

    async def press(self, key: str) -> bool:
        if key != "enter":
            return await super().press(key)
        await self.finish(True)
        return True
