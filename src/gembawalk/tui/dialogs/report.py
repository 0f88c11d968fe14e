"""The persona report, as charts."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import zip_longest
from typing import NamedTuple

from gembawalk.core.routing import reports
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import dollars, sparkline
from gembawalk.domain.routing import report_words as words
from gembawalk.domain.routing.report import MIN_OBSERVATIONS, RANGES, Figures
from gembawalk.tui.dialogs.dialog import PRESS, Dialog
from gembawalk.tui.rows import BLANK, Row, Span, joined, paragraph, spread, wrap

_NAME, _GAP, _WIDE = 20, 3, 96
_KEYS = {name[0]: name for name in RANGES}
_STEPS = {"left": -1, "h": -1, "shift+tab": -1, "right": 1, "l": 1, "tab": 1}


class Bar(NamedTuple):
    name: Span
    share: float | None
    """Its share of the full length, or None where there is too little data to draw."""
    label: str


def _chart(title: str, bars: Sequence[Bar], width: int, otherwise: str) -> list[Row]:
    label = max((len(bar.label) for bar in bars), default=0)
    full = max(1, width - _NAME - label - 1)
    rows: list[Row] = [[Span(title, "heading")]]
    for name, share, said in bars:
        length = max(1, round(share * full)) if share else 0
        drawn = [Span("━" * length, name.role), Span("─" * (full - length), "frame")]
        drawn = [Span("too few"[:full].ljust(full), "faded")] if share is None else drawn
        rows.append([*spread([name], [], _NAME), *drawn, Span(f" {said.rjust(label)}", "muted")])
    return rows if bars else [*rows, [Span(otherwise, "faded")]]


def _scaled(values: Sequence[tuple[Span, float | None, str]]) -> list[Bar]:
    """Scale the bars to the largest. Unknown values come last, and only beside a known one."""
    most = max((value or 0 for _, value, _ in values), default=0) or 1
    known = [Bar(name, value / most, said) for name, value, said in values if value is not None]
    return known and [*known, *(Bar(name, None, "") for name, value, _ in values if value is None)]


def _beside(left: Sequence[Row], right: Sequence[Row], column: int) -> Iterator[Row]:
    for one, other in zip_longest(left, right, fillvalue=BLANK):
        yield [*spread(one, [], column), Span(" " * _GAP), *other]


class Report(Dialog[None]):
    WIDTH = 112
    KEYS = (*_KEYS.items(), ("j k", "scroll"), ("Esc", "close"))

    def __init__(self, session: Session) -> None:
        super().__init__("Persona report")
        self._session, self._range = session, "week"
        self._figures: Figures | None = None
        self._failure = ""

    def on_mount(self) -> None:
        self._show(self._range)

    def _show(self, period: str) -> None:
        self._range, self.body.top = period, 0
        self.start(partial(self._load, period), "report")

    async def _load(self, period: str) -> None:
        try:
            self._figures, self._failure = await reports.personas(self._session, period), ""
        except GembaError as error:
            self._figures, self._failure = None, str(error)
        self.redraw()

    async def press(self, key: str) -> bool:
        names = [*RANGES]
        if key in _STEPS:
            self._show(names[(names.index(self._range) + _STEPS[key]) % len(names)])
        elif key in _KEYS:
            self._show(_KEYS[key])
        else:
            return await super().press(key)
        return True

    def _persona_span(self, persona: str) -> Span:
        found = self._session.roster.find(persona)
        return Span(found.role, found.color) if found else Span(persona, "muted")

    def rows(self, width: int) -> Iterator[Row]:
        tabs = [
            Span(name.capitalize(), "tab" if name == self._range else "muted", PRESS(key))
            for key, name in _KEYS.items()
        ]
        figures = self._figures
        # The last figures stay up while the next are read, so that the frame does not jump.
        stale = not self._failure and (figures is None or figures.range != self._range)
        said = "reading…" if stale else f"the last {RANGES[self._range].words}"
        yield spread(joined(tabs, "   "), [Span(said, "faded")], width)
        if self._failure:
            yield from (BLANK, *paragraph(self._failure, width, "red"))
        elif figures and figures.empty:
            yield from (BLANK, *paragraph(words.NOTHING, width, "muted"), BLANK)
        elif figures:
            yield from wrap(joined(Span(part) for part in words.totals(figures)), width)
            column = (width - _GAP) // 2 if width >= _WIDE else width
            charts = self._charts(figures, column)
            for left, right in zip(charts[::2], charts[1::2], strict=True):
                yield BLANK
                stacked = [*left, BLANK, *right]
                yield from _beside(left, right, column) if column < width else stacked
            yield from self._findings(figures, width)

    def _charts(self, figures: Figures, width: int) -> list[list[Row]]:
        named = [(self._persona_span(each.persona), each) for each in figures.personas]
        active = [(name, each) for name, each in named if any(each.trend)]
        use = [
            (n, sum(p.trend), f"{p.tasks} · {p.usage.notes} · {p.usage.calls}") for n, p in active
        ]
        own = [(name, each.usage) for name, each in named]
        cost = [(n, u.cost_usd, dollars(u.cost_usd)) for n, u in own if u.calls]
        useful = [Bar(n, u.useful.rate, words.share(u.useful)) for n, u in own if u.useful.whole]
        trend: list[Row] = [[Span("Trend", "heading"), Span("  oldest to newest", "faded")]]
        for name, each in active:
            times = max(1, min(4, (width - _NAME) // len(each.trend)))
            marks = sparkline(each.trend)
            line = "".join((mark * max(1, times - 1)).ljust(times) for mark in marks)
            enough = sum(each.trend) >= MIN_OBSERVATIONS
            drawn = Span(line, name.role) if enough else Span("too few", "faded")
            trend.append([*spread([name], [], _NAME), drawn])
        sides = [
            (Span("With a persona", "accent"), figures.with_persona),
            (Span("Without", "muted"), figures.without_persona),
        ]
        times_taken = [(n, s.median_seconds, words.time(s.median_seconds)) for n, s in sides]
        tokens = [(n, s.median_tokens, f"{s.median_tokens or 0:,.0f}") for n, s in sides]
        return [
            _chart("Use: tasks · notes · calls", _scaled(use), width, "No persona has worked."),
            trend,
            _chart("Cost", _scaled(cost), width, "No model was called."),
            _chart("Notes found useful", useful, width, "No note was rated."),
            _chart("Median time to finish", _scaled(times_taken), width, "Too little data."),
            _chart("Median tokens for a task", _scaled(tokens), width, "Too little data."),
        ]

    def _findings(self, figures: Figures, width: int) -> Iterator[Row]:
        yield from (BLANK, [Span("Best and worst", "heading")])
        judged = [(p.persona, said) for p in figures.personas if (said := words.skills(p))]
        for persona, said in judged:
            yield from wrap([Span(said)], width, spread([self._persona_span(persona)], [], _NAME))
        if not judged:
            yield [Span("Too little data.", "faded")]
        yield from (BLANK, [Span("Detection and you", "heading")])
        for line in words.agreement(figures):
            yield from paragraph(line, width)
        yield from (BLANK, [Span("Recommendations", "heading")])
        advice = words.recommendations(figures)
        for line in advice:
            yield from paragraph(line, width, prefix=[Span("› ", "accent")])
        if not advice:
            yield [Span("None follows from these figures.", "faded")]
