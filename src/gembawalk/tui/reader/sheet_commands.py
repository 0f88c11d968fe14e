"""Keys that put something else in the code's place: the files, the commits, the ticket, the keys."""

from collections.abc import Iterator
from itertools import zip_longest

from gembawalk.core.finished import criteria
from gembawalk.core.models import consent
from gembawalk.domain.base.dates import ago
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.secrets import hide_credentials
from gembawalk.tui.keymap import Command
from gembawalk.tui.reader import checklist, file_list, layout
from gembawalk.tui.reader.context import Context, handlers
from gembawalk.tui.reader.page_rows import remark_rows
from gembawalk.tui.reader.state import Sheet
from gembawalk.tui.rows import BLANK, Row, Span, paragraph, spread

_MAX_TEXT_WIDTH = 100
_ASKING = "Asking the model…"
_MARGIN = Span("  ")
HELP: dict[str, list[tuple[str, list[Command]]]] = {
    "Move": [
        ("Down, up", [Command.DOWN, Command.UP]),
        ("A page on, back", [Command.PAGE_DOWN, Command.PAGE_UP]),
        ("Top, bottom", [Command.FIRST, Command.LAST]),
        ("Next, previous file", [Command.READER_NEXT_FILE, Command.READER_PREVIOUS_FILE]),
        ("Next, previous hunk", [Command.READER_NEXT_HUNK, Command.READER_PREVIOUS_HUNK]),
        ("Next, previous finding", [Command.READER_NEXT_FINDING, Command.READER_PREVIOUS_FINDING]),
        ("Next, previous commit", [Command.READER_NEXT_COMMIT, Command.READER_PREVIOUS_COMMIT]),
        ("Search", [Command.SEARCH]),
        ("Next, previous match", [Command.READER_NEXT_MATCH, Command.READER_PREVIOUS_MATCH]),
        ("The other side", [Command.READER_OTHER_SIDE]),
    ],
    "Leave": [
        ("Accept", [Command.RATIFY]),
        ("Send back, with the comments", [Command.REJECT]),
        ("Your editor, at this line", [Command.READER_EDIT]),
        ("Open or copy the address", [Command.READER_ADDRESS]),
        ("Close the reader", [Command.READER_CLOSE, Command.BACK]),
    ],
    "Review": [
        ("Comment, or edit yours", [Command.READER_COMMENT]),
        ("Select lines to comment on", [Command.READER_RANGE]),
        ("Remove yours, bring it back", [Command.READER_REMOVE, Command.UNDO]),
        ("Mark the file as read", [Command.READER_MARK]),
    ],
    "Show": [
        ("The ticket and its criteria", [Command.READER_TICKET]),
        ("The criteria, as a checklist", [Command.READER_CRITERIA]),
        ("The list of files", [Command.READER_FILES]),
        ("The list of commits", [Command.READER_COMMITS]),
        ("The whole change, or the new", [Command.READER_WHOLE]),
        ("More, less context", [Command.READER_MORE, Command.READER_LESS]),
        ("Side by side, or not", [Command.READER_SPLIT]),
        ("Hide or show whitespace", [Command.READER_WHITESPACE]),
        ("Unfold a file or a remark", [Command.CONFIRM]),
    ],
}


def _toggle(ui: Context, sheet: Sheet) -> None:
    shown = ui.reading.sheet
    ui.reading.sheet = None if shown and shown.title == sheet.title else sheet


@handlers.on(Command.READER_FILES)
def show_files(ui: Context) -> None:
    reading, _ = ui.reading, ui.page

    def rows(width: int, at: int) -> list[Row]:
        height = max(1, reading.height - layout.BARS)
        return file_list.rows(reading, min(width, _MAX_TEXT_WIDTH), height, at, fold=False)

    _toggle(ui, Sheet("Files", rows, reading.go_to_file, len(reading.files), reading.number))


@handlers.on(Command.READER_COMMITS)
def show_commits(ui: Context) -> None:
    reading, commits, _ = ui.reading, ui.reading.change.commits, ui.page

    def rows(width: int, at: int) -> Iterator[Row]:
        fitting = max(1, (reading.height - layout.BARS) // 4)
        for number in range(at - at % fitting, len(commits)):
            commit, here = commits[number], number == at
            left = [Span("▌ " if here else "  ", "accent"), *layout.commit_spans(commit)]
            by = f" {commit.author}, {ago(commit.at, reading.case.now)} " if commit.at else ""
            yield spread(left, [Span(by, "muted")], width, "selected" if here else "")
            if (how := layout.how_linked(commit)).text:
                yield from paragraph(how.text, width, how.role, [Span(" " * 10)])

    def choose(number: int) -> None:
        reading.sheet = None
        if len(commits) > 1:
            ui.show(number)

    at = reading.scope if isinstance(reading.scope, int) else 0
    _toggle(ui, Sheet("Commits", rows, choose, len(commits), at))


@handlers.on(Command.READER_TICKET)
def show_ticket(ui: Context) -> None:
    item = ui.reading.item
    texts = {
        "Acceptance criteria": item.acceptance,
        "Description": item.description,
        "Closed as": item.close_reason,
        "Notes": item.notes,
    }

    def rows(width: int, _: int) -> Iterator[Row]:
        width = min(width - 4, _MAX_TEXT_WIDTH)
        yield from paragraph(item.title, width, "title", [_MARGIN])
        for name, text in texts.items():
            if text:
                yield from (BLANK, [_MARGIN, Span(name, "heading")])
                lines = ui.host.markdown(hide_credentials(text), width)
                yield from ([_MARGIN, *row] for row in lines)
        if not any(texts.values()):
            yield from (BLANK, [_MARGIN, Span("It says no more than that.", "faded")])

    _toggle(ui, Sheet("Ticket", rows))


@handlers.on(Command.READER_CRITERIA)
def show_criteria(ui: Context) -> None:
    reading = ui.reading
    if not (listed := reading.checklist.criteria):
        raise GembaError("it states no acceptance criteria")

    def rows(width: int, at: int) -> Iterator[Row]:
        width, height = min(width - 2, _MAX_TEXT_WIDTH), reading.height - layout.BARS
        return checklist.sheet_rows(reading, width, height, at)

    def tick(number: int) -> None:
        reading.ticked ^= {listed[number].text}
        reading.sheet = sheet

    _toggle(ui, sheet := Sheet("Criteria", rows, tick, len(listed), verb="tick"))
    if reading.sheet and not reading.checklist.is_judged and reading.criteria_status != _ASKING:
        ui.host.spawn(_ask_model(ui))


async def _ask_model(ui: Context) -> None:
    reading = ui.reading
    if ui.session.caller.read_only or not await consent.usable(ui.session):
        return
    reading.criteria_status = _ASKING
    ui.redraw()
    try:
        reading.checklist = await criteria.check(ui.session, reading.case)
        reading.criteria_status = ""
    except GembaError as error:
        reading.criteria_status = f"Not checked: {error}."
    ui.redraw()


@handlers.on(Command.HELP)
def show_help(ui: Context) -> None:
    def group(name: str) -> Iterator[Row]:
        yield [_MARGIN, Span(name, "title")]
        for does, commands in HELP[name]:
            if keys := " ".join(filter(None, map(ui.keys.label, commands))):
                yield [_MARGIN, Span(f"{keys:<7} ", "key"), Span(does)]
        yield BLANK

    def rows(width: int, _: int) -> Iterator[Row]:
        left, right = [*group("Move"), *group("Leave")], [*group("Review"), *group("Show")]
        if width < 78:
            yield from left + right
            return
        for one, other in zip_longest(left, right, fillvalue=BLANK):
            yield [*spread(one, [], min(width // 2, 46)), *other]

    _toggle(ui, Sheet("Keys", rows))


@handlers.on(Command.CONFIRM)
def confirm(ui: Context) -> None:
    """Choose from a list, unfold a generated file, or show the remarks on a line in full."""
    reading = ui.reading
    if sheet := reading.sheet:
        reading.sheet = None
        if sheet.choose:
            sheet.choose(sheet.at)
    elif ui.page.layout.folded:
        reading.unfolded.add(ui.page.file.path)
    elif remarks := ui.page.remarks_at(ui.page.at):

        def rows(width: int, _: int) -> Iterator[Row]:
            for remark in remarks:
                full = remark_rows(remark, min(width - 4, _MAX_TEXT_WIDTH))
                yield from ([_MARGIN, *row] for row in [*full, BLANK])

        reading.sheet = Sheet(f"On {remarks[0].comment.where}", rows)
