"""Find items by a query whose results follow each key, tick some, and decide on them together."""

import asyncio
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from itertools import islice

from gembawalk.core.backlog import queries, work
from gembawalk.domain.base.dates import span
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import capital, count, shorten
from gembawalk.domain.query import catalog
from gembawalk.domain.query.completion import without_last_term
from gembawalk.domain.walk.walk import Write
from gembawalk.domain.work.items import Work
from gembawalk.tui.dialogs.dialog import Dialog
from gembawalk.tui.dialogs.picker import choice_row
from gembawalk.tui.handlers import Click, ClickCommand
from gembawalk.tui.keymap import CHANGE_COMMANDS, Command
from gembawalk.tui.rows import (
    BLANK,
    Row,
    Span,
    cells,
    clip,
    joined,
    paragraph,
    priority_span,
    spread,
)
from gembawalk.tui.state.board import Board
from gembawalk.tui.state.order import short_ids
from gembawalk.tui.state.search import HEADINGS, Line, SearchState

_OPEN, _TICK, _COMPLETE = ClickCommand[int](), ClickCommand[int](), ClickCommand[str]()
_ACTS = (*CHANGE_COMMANDS, Command.MODIFY, Command.DEFER, Command.UNDO)
_STEPS = {Command.DOWN: 1, Command.UP: -1, Command.LAST: 10**9, Command.FIRST: -(10**9)}
_PAGES = {Command.PAGE_DOWN: 1, Command.PAGE_UP: -1}
_WHILE_TYPING = {"down": 1, "ctrl+n": 1, "up": -1, "ctrl+p": -1, "shift+tab": -1}
_POLL_SECONDS = 1.0
_MAX_ID_CELLS, _MIN_WIDTH_FOR_TYPES, _MIN_WIDTH_FOR_FACTS, _MIN_HEIGHT_FOR_TEXT = 14, 90, 60, 30

Act = Callable[[Command, str, SearchState], Awaitable[None]]
"""It is given a command that changes items, and the key that gave it."""


class Search(Dialog[str]):
    """Its result is the item to open. It stays on screen while the ticked items are changed."""

    WIDTH = 116

    def __init__(self, board: Board, act: Act) -> None:
        hint = "Words, or such as type:bug quiet:>90d -label:keep"
        super().__init__("Search", hint)
        self.typing, briefing = True, board.finished.briefing
        self._board, self._session, self._act = board, board.session, act
        self.state = SearchState(
            board.agenda.listed,
            board.session.settings.queries,
            board.session.now,
            briefing.since if briefing and briefing.new else None,
        )
        self._keys = board.keys.bindings(
            (*_ACTS, *_STEPS, *_PAGES, Command.SEARCH, Command.TICK, Command.TICK_ALL)
        )
        self._first, self._detail_of = 0, ""
        self._detail: Work | None = None

    def on_mount(self) -> None:
        self._board.view.show_message_in_dialog()
        self.start(self._keep_up, "load")

    async def _keep_up(self) -> None:
        try:
            await self._load(with_commits=False)
            while True:
                await self._load(with_commits=True)
                for _ in self.state.catalog.prepare() if self.state.catalog else ():
                    await asyncio.sleep(0)
                await asyncio.sleep(_POLL_SECONDS)
        except GembaError as error:
            self._board.view.tell(capital(str(error)), "red")
            self.redraw()

    async def _load(self, *, with_commits: bool) -> None:
        found = await queries.catalog(self._session, with_commits=with_commits)
        if self.state.set_catalog(found, knows_commits=with_commits or self.state.knows_commits):
            self._detail_of = ""
            self.redraw()

    def edited(self) -> None:
        self.state.set_text(self.field.value, typing=self.typing)

    def on_screen_resume(self) -> None:
        self.redraw()

    def redraw(self) -> None:
        if self.app.screen is not self:
            return  # the dialog above it keeps the draft, and the keys
        if (line := self.state.line) and line.id != self._detail_of:
            self._detail_of = line.id
            self.start(self._read_detail, "detail")
        super().redraw()

    async def _read_detail(self) -> None:
        name = self._detail_of
        self._detail = (await work.get(self._session, [name])).get(name)
        self.redraw()

    @property
    def _text_rows(self) -> int:
        return 3 if self.app.size.height >= _MIN_HEIGHT_FOR_TEXT else 1

    @property
    def _room(self) -> int:
        margin = 4 if self.app.size.height >= _MIN_HEIGHT_FOR_TEXT else 0
        return max(1, self.app.size.height - margin - 7 - self._text_rows)

    @property
    def _page(self) -> int:
        return max(1, self._room - len(HEADINGS) * self.state.has_headings)

    def rows(self, width: int) -> Iterator[Row]:
        state, page = self.state, self._page
        yield from () if self.typing else [[Span(state.text or "All the live work", "title")]]
        yield from (help_rows := self._help(width)[:page])
        self._first = max(0, min(self._first, state.at, state.size - page), state.at - page + 1)
        shown = state.page(self._first, page)
        names = short_ids([line.id for line in shown])
        ids = [
            names.get(line.id, line.id) if isinstance(line, catalog.Row) else "" for line in shown
        ]
        id_cells = min(_MAX_ID_CELLS, max(map(cells, ids), default=0))
        pending = {write.action.item: write for write in self._board.overview.writes}
        listed: list[Row] = []
        above = ""
        for number, (line, name) in enumerate(zip(shown, ids, strict=True), self._first):
            if (heading := state.heading(line)) != above and page < self._room:
                listed.append([Span(above := heading, "heading")])
            listed.append(
                self._line(line, number, f"{name:<{id_cells}} ", pending.get(line.id), width)
            )
        empty = "Nothing matches." if state.catalog else "Reading the backlog…"
        yield from listed or [[Span("" if state.refusal else f"  {empty}", "faded")]]
        yield from [BLANK] * (self._room - max(1, len(listed)) - len(help_rows[1:]))

    def _help(self, width: int) -> list[Row]:
        """Offer what the last word could become, or say what is wrong with the query."""
        state = self.state
        if not (self.typing and state.completions):
            refusal = [*paragraph(capital(state.refusal), width, "red")] or [BLANK]
            return refusal[:1] if state.size else refusal
        spans = []
        for number, each in enumerate(state.completions):
            role = "heading" if number == 0 and self._completes else "muted"
            about = f" {shorten(each.about, 28)}" if each.about else ""
            spans += [
                Span(each.word, role, _COMPLETE(each.query)),
                Span(f"{about}  ", "faint-text"),
            ]
        return [clip(spans, width)]

    def _line(self, line: Line, number: int, name: str, write: Write | None, width: int) -> Row:
        state, here = self.state, number == self.state.at
        if not isinstance(line, catalog.Row):
            label = [Span(f"{' ' * (7 + len(name))}{line.title}", "title" if here else "")]
            aside = [Span(shorten(line.id, 24), "muted")]
            return choice_row(label, aside, width, here=here, click=_OPEN(number))
        box = ("[✓] ", "green") if line.id in state.ticks else ("[ ] ", "faint-text")
        mark = priority_span(line.priority) if line.live else Span("✓ ", "green")
        label = [Span(*box, _TICK(number)), mark, Span(f" {name}", "faint-text")]
        label.append(Span(line.title, "title" if here else "" if line.live else "muted"))
        facts = self._aside(line, write, width)
        return choice_row(label, facts, width, here=here, click=_OPEN(number))

    def _aside(self, line: catalog.Row, write: Write | None, width: int) -> Row:
        """`write` is the last action on the item that is not in its tracker."""
        if result := self.state.results.get(line.id):
            return [Span(result.words, "hold")]
        if write:
            return [Span(f"{write.state}: {write.action.kind}", "yellow")]
        if width < _MIN_WIDTH_FOR_FACTS:
            return BLANK
        status = "" if line.status == "open" else line.status.replace("_", " ")
        kind = f"  {line.type[:8]:<8}" if width >= _MIN_WIDTH_FOR_TYPES else ""
        quiet = span(self._session.now() - line.active_at) if line.active_at else ""
        return [Span(status, "cyan"), Span(kind, "muted"), Span(f" {quiet:>10}", "faint-text")]

    def pinned(self, width: int) -> Sequence[Row]:
        state, (message, role) = self.state, self._board.view.message
        closed = state.size - len(state.matches)
        tally = [
            Span(f"{len(state.ticks):,} ticked" if state.ticks else "", "bold green"),
            Span(
                count(len(state.matches), "match", "matches") if not state.refusal else "", "muted"
            ),
            Span(f"{closed:,} more" if closed > 0 and not state.refusal else "", "faint-text"),
            Span("reading the commits…" if state.needs_commits else "", "yellow"),
        ]
        right = (
            [Span(" "), *joined(tally), Span(" ─", "frame")]
            if state.catalog and any(each.text for each in tally)
            else []
        )
        rule = spread([], right, width)
        rule[0] = Span("─" * len(rule[0].text), "frame")
        about = paragraph(message, width, role) if message else self._about(width)
        rows = list(islice(about, 1 + self._text_rows))
        return [rule, *rows, *[BLANK] * (1 + self._text_rows - len(rows))]

    def _about(self, width: int) -> Iterator[Row]:
        found, line = self._detail, self.state.line
        if line and (result := self.state.results.get(line.id)):
            yield from paragraph(str(result), width, "red")
        elif found and line and found.item.id == line.id:
            it, relations = found.item, found.relations
            facts = [
                Span(it.id, "accent"),
                Span(it.type, "muted"),
                Span(it.assignee, "muted"),
                Span("blocked" if relations.blocked else "", "yellow"),
                Span(f"blocks {len(relations.blocks)}" if relations.blocks else "", "yellow"),
                Span(" ".join(it.labels[:6]), "violet"),
                *(Span(f"in {parent.title}", "muted") for parent in relations.parents[:1]),
            ]
            yield clip(joined(facts), width)
            text = redact((it.description or it.notes)[:4000], self._session.known)
            text = re.sub(r"(?m)^#+ |\*\*(?=\w)|(?<=[\w:.])\*\*", "", text)  # Markdown's marks
            yield from paragraph(shorten(text, (width - 8) * self._text_rows), width, "quote")

    @property
    def _completes(self) -> bool:
        state = self.state
        return bool(state.completions) and without_last_term(state.text) != state.text

    def keys(self) -> Sequence[tuple[str, str]]:
        if self.typing and not (self.state.size or self._completes):
            return (("Ctrl+U", "clear"), ("Esc", "close"))
        if self.typing:
            tab = "complete" if self._completes else "tick and change"
            return (("Tab", tab), ("↓", "list"), ("Enter", "open"), ("Esc", "close"))
        offered = {
            Command.TICK: "tick",
            Command.TICK_ALL: "all",
            Command.CLOSE: "close",
            Command.PRIORITY: "priority",
            Command.ASSIGN: "assign",
            Command.LABEL: "label",
            Command.MODIFY: "more",
        }
        if self.app.size.width >= self.WIDTH:
            offered |= {Command.DEFER: "defer", Command.UNDO: "undo", Command.SEARCH: "query"}
        keys = [(self._board.keys.span(each), does) for each, does in offered.items()]
        return [*keys, *([("Esc", "leave")] if self.app.size.width >= self.WIDTH else ())]

    async def press(self, key: str) -> bool:
        if self.typing and key not in (*_WHILE_TYPING, "tab", "enter", "escape", "ctrl+c"):
            return False
        self._board.view.tell("")
        if key in ("escape", "ctrl+c") or (key == "q" and key not in self._keys):
            self.close()
            return True
        try:
            await self._catch_up(with_commits=key == "enter" or not self.typing)
            await self._press(key)
        except GembaError as error:
            self._board.view.tell(capital(str(error)), "red")
        return True

    async def _catch_up(self, *, with_commits: bool) -> None:
        """A key that was typed ahead acts on the results of all that was typed before it."""
        self.state.set_text(self.field.value)
        if self.state.catalog is None:
            await self._load(with_commits=False)
        if with_commits and self.state.needs_commits:
            await self._load(with_commits=True)

    async def _press(self, key: str) -> None:
        state, command = self.state, self._keys.get(key)
        if key == "enter":
            await self._open(state.at)
        elif self.typing and key == "tab" and self._completes:
            self._take(state.completions[0].query)
        elif self.typing:
            state.go_to(state.at + _WHILE_TYPING.get(key, 0))
            self.typing = bool(state.refusal) or not state.size
        elif command is Command.SEARCH or key in ("tab", "backspace"):
            self.typing = True
        elif command in _STEPS or command in _PAGES:
            state.go_to(state.at + (_STEPS.get(command) or _PAGES[command] * self._page))
        elif command is Command.TICK:
            state.tick()
            state.go_to(state.at + 1)
        elif command is Command.TICK_ALL:
            state.tick_all()
        elif command:
            await self._act(command, key, state)

    def _take(self, query: str) -> None:
        self.field.value = query if query.endswith(":") else f"{query} "
        self.field.cursor_position = len(self.field.value)
        self.edited()

    async def _open(self, number: int) -> None:
        self.state.go_to(number)
        if (line := self.state.line) and (
            not self.state.refusal or not isinstance(line, catalog.Row)
        ):
            await self.finish(line.id)

    async def run_command(self, command: Command | Click) -> None:
        if isinstance(command, Click) and command.command is _OPEN:
            await self._open(command.argument)
        elif isinstance(command, Click) and command.command is _TICK:
            self.state.go_to(command.argument)
            self.state.tick()
            self.state.set_text(self.field.value)
            self.typing = False
        elif isinstance(command, Click) and command.command is _COMPLETE:
            self._take(command.argument)
        await super().run_command(command)
