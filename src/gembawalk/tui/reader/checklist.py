"""The item's acceptance criteria: a short list beside the code, and a sheet with all that is known."""

from collections.abc import Iterator
from itertools import islice

from gembawalk.domain.base.secrets import hide_credentials
from gembawalk.domain.base.text import dollars
from gembawalk.domain.work.criteria import Criterion, Standing
from gembawalk.tui.keymap import Command, Keymap
from gembawalk.tui.reader.state import Reading
from gembawalk.tui.rows import BLANK, Row, Span, clip, paragraph, quoted, spread

_ROLES = {Standing.MET: "green", Standing.UNMET: "red", Standing.CANNOT_TELL: "yellow"}
_MAX_TEXT_LENGTH = 600
_ROWS_BESIDE = 2


def _entry(reading: Reading, criterion: Criterion, width: int, lead: Span) -> list[Row]:
    """The box is the operator's own tick. The mark after it is the model's."""
    ticked = criterion.text in reading.ticked
    head = [lead, Span("[x] ", "green") if ticked else Span("[ ] ", "muted")]
    if reading.checklist.is_judged:
        head.append(Span(f"{criterion.status.mark} ", _ROLES.get(criterion.status, "muted")))
    indent = sum(len(span.text) for span in head)
    text = hide_credentials(criterion.text)[:_MAX_TEXT_LENGTH]
    first, *rest = paragraph(text, max(8, width - indent), "muted" if ticked else "")
    return [[*head, *first], *([Span(" " * indent), *row] for row in rest)]


def beside(reading: Reading, keys: Keymap, width: int, height: int) -> list[Row]:
    """At most `height` rows, to go under the list of files."""
    criteria = reading.checklist.criteria
    if not criteria or height < 3:
        return []
    title = [Span(" Criteria", "heading"), Span(f" {len(criteria)}", "muted")]
    key = [Span(f"{keys.label(Command.READER_CRITERIA)} ", "key")]
    rows = [BLANK, spread(title, key, width, click=Command.READER_CRITERIA)]
    each = max(1, min(_ROWS_BESIDE, (height - len(rows)) // len(criteria)))
    for criterion in criteria[:height]:
        entry = _entry(reading, criterion, width - 1, Span(" "))
        last = [*entry[each - 1], Span("…", "muted")] if len(entry) > each else entry[-1]
        rows += [*entry[: min(each, len(entry)) - 1], clip(last, width)]
    return rows[:height]


def sheet_rows(reading: Reading, width: int, height: int, at: int) -> Iterator[Row]:
    """Start far enough down that the criterion at the cursor is in view."""
    checklist, margin = reading.checklist, Span(" " * 8)

    def block(number: int) -> list[Row]:
        criterion = checklist.criteria[number]
        rows = _entry(reading, criterion, width, Span("▌ " if number == at else "  ", "accent"))
        if criterion.status is not Standing.UNCHECKED:
            said = f"{criterion.status.replace('_', ' ').capitalize()}. {criterion.reason}"
            rows += paragraph(said, width, _ROLES[criterion.status], [margin])
        if criterion.quote:
            rows += ([margin, *row] for row in islice(quoted(criterion.quote, width - 8), 2))
            rows.append([margin, Span(criterion.where, "muted")])
        return rows + [BLANK] * checklist.is_judged

    if not checklist.criteria:
        return
    start = at = min(at, len(checklist.criteria) - 1)
    used = len(block(at))
    while start and (used := used + len(block(start - 1))) < height - 2:
        start -= 1
    if reading.criteria_status:
        yield from paragraph(reading.criteria_status, width, "yellow", [Span("  ")])
    elif checklist.is_judged:
        cost = f", {dollars(checklist.cost_usd)}" if checklist.cost_usd else ""
        yield [Span(f"  Judged from the diff by {checklist.origin}{cost}", "faded")]
    yield BLANK
    for number in range(start, len(checklist.criteria)):
        yield from block(number)
