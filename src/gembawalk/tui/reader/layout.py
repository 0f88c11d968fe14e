"""The reader's whole screen: its bars, the list of files, and the code or a sheet."""

from collections.abc import Sequence
from itertools import islice, zip_longest

from gembawalk.domain.base.dates import ago
from gembawalk.domain.base.text import capital, count
from gembawalk.domain.reader.files import FileKind
from gembawalk.domain.work.evidence import Commit, Link
from gembawalk.domain.work.items import PULL_REQUEST
from gembawalk.tui.keymap import Command, Keymap
from gembawalk.tui.reader import checklist, file_list
from gembawalk.tui.reader.page import RemarkKind
from gembawalk.tui.reader.page_rows import PageRows
from gembawalk.tui.reader.state import Part, Reading, Sheet
from gembawalk.tui.rows import (
    BLANK,
    Row,
    Span,
    clip,
    hints,
    joined,
    paragraph,
    path_spans,
    spread,
    width_of,
)

BARS = 4
"""The rows that the code never has: the item, the scope, the file's name and the footer."""
_MAX_CAVEAT_ROWS = _MAX_MESSAGE_ROWS = 2


def draw(reading: Reading, keys: Keymap) -> list[Row]:
    width, height = reading.width, max(1, reading.height - BARS + 1)
    if reading.sheet:
        body = _sheet(reading.sheet, reading, height)
    elif reading.files:
        body = _files_and_code(reading, keys, height)
    else:
        said = "Reading the change…" if reading.scope not in reading.scopes else _nothing(reading)
        body = [BLANK, *paragraph(said, width, "muted", [Span("  ")])]
    rows = [_header(reading), _scope(reading, keys), *body, *[BLANK] * height]
    footer = _footer(reading, keys)
    return rows[: max(0, reading.height - len(footer))] + footer


def _nothing(reading: Reading) -> str:
    reason = reading.case.evidence.incomplete_reason
    return f"The change could not be read: {reason}." if reason else "No commit was found for it."


def _header(reading: Reading) -> Row:
    files, unsent = reading.files, len(reading.progress.unsent)
    read = sum(map(reading.is_read, files)) if reading.progress.files_read else 0
    tally = f"{read} of {len(files):,} read" if read else count(len(files), "file")
    written = [file for file in files if file.kind is not FileKind.GENERATED]
    right = joined(
        [Span(count(unsent, "comment") if unsent else "", "accent"), Span(tally, "muted")]
    )
    left = [Span(f" {reading.item.id} ", "bold accent"), Span(reading.item.title, "title")]
    right = [Span(" "), *right, *file_list.size_of(written), Span(" ")] if files else []
    return spread(left, right, reading.width, "bar")


def commit_spans(commit: Commit) -> list[Span]:
    sha = f"{commit.sha[:7]} " if commit.at and not commit.pull else ""
    return [Span(sha, "yellow"), Span(commit.subject)]


def how_linked(commit: Commit) -> Span:
    return Span(capital(commit.how_linked), "yellow" if commit.likely_because else "muted")


def _scope(reading: Reading, keys: Keymap) -> Row:
    commits, scope, now = reading.change.commits, reading.scope, reading.case.now
    other = keys[Command.READER_WHOLE]
    right: Row = BLANK
    if scope is Part.SINCE:
        when = ago(reading.progress.sent_back_at[-1], now)
        left = [Span("Changed since it was sent back", "bold cyan"), Span(f", {when}", "muted")]
        right = hints((other, "whole change"))
    elif isinstance(scope, int) or len(commits) == 1:
        commit = commits[scope if isinstance(scope, int) else 0]
        place = f"{scope + 1} of {len(commits)} " if isinstance(scope, int) else ""
        left = [Span(place, "bold cyan"), *commit_spans(commit)]
        by = Span(f"{commit.author}, {ago(commit.at, now)}" if commit.at else "", "muted")
        note = how_linked(commit) if commit.how_linked else by
        right = [Span(" "), *clip([note], reading.width // 2), Span(" ")]
    elif commits:
        tallies = [
            (sum(bool(each.likely_because) for each in commits), "likely", "yellow"),
            (sum(bool(each.shared_with) for each in commits), "shared", "muted"),
            (sum(each.link is Link.CHILD for each in commits), "from its children", "muted"),
        ]
        said = [Span(f"{number} {what}", role) for number, what, role in tallies if number]
        left = joined([Span(f"{len(commits)} commits together"), *said])
        right = hints((keys[Command.READER_NEXT_COMMIT], "one by one"))
    else:
        left = []
    if scope is Part.WHOLE and reading.scopes.get(Part.SINCE):
        right = hints((other, "since it was sent back"))
    return spread([Span(" "), *left], right, reading.width)


def _file_bar(reading: Reading) -> Row:
    page, width = reading.page, reading.code_width
    file = page.file
    state = "new" if file.created else "deleted" if file.deleted else ""
    lines = "all lines" if reading.context > len(file.lines) else ""
    facts = [
        Span(state, "muted"),
        Span(lines if reading.context > 50 and file.whole else "", "cyan"),
        Span("whitespace hidden" if reading.hide_whitespace else "", "cyan"),
        Span("✓ read" if reading.is_read(file) else "", "green"),
        Span(f"{reading.number + 1}/{len(reading.files)}", "muted"),
    ]
    right = [*file_list.size_of([file]), Span("  "), *joined(facts), Span(" ")]
    if width_of(right) > width // 2:
        right = [facts[-1], Span(" ")]
    name = path_spans(file.path, width - width_of(right) - 2, "title")
    was = [Span(f" ← {file.old_path}", "muted")] if file.old_path else []
    return spread([Span(" "), *name, *was], right, width, "bar")


def _caveats(reading: Reading) -> list[Row]:
    reason = reading.case.evidence.incomplete_reason
    said = f"{f'Incomplete: {reason}.' if reason else ''} {reading.page.file.caveat}".strip()
    rows = paragraph(said, reading.code_width, "yellow", [Span(" ")]) if said else iter(())
    return list(islice(rows, _MAX_CAVEAT_ROWS))


def code_height(reading: Reading) -> int:
    return max(1, reading.height - BARS - len(_caveats(reading)))


def _files_and_code(reading: Reading, keys: Keymap, height: int) -> list[Row]:
    page = reading.page
    rows = PageRows(reading, page, keys).shown(room := code_height(reading))
    if len(rows) < room - 1 and reading.number + 1 < len(reading.files):
        key = Span(f"{keys[Command.READER_NEXT_FILE]:>{page.code.digits + 1}}   ", "key")
        following = Span(reading.files[reading.number + 1].path, "faded", Command.READER_NEXT_FILE)
        rows += [BLANK, [key, following]]
    code = [_file_bar(reading), *_caveats(reading), *rows]
    if not (width := reading.list_width):
        return code
    least = min(height // 2, len(criteria) + 2) if (criteria := reading.checklist.criteria) else 0
    files = file_list.rows(reading, width - 1, height - least, reading.number, fold=True)
    files += checklist.beside(reading, keys, width - 1, height - len(files))
    files += [BLANK] * (height - len(files))
    rule = Span("│", "frame")
    return [
        [*left, Span(" " * (width - 1 - width_of(left))), rule, *right]
        for left, right in zip_longest(files, code, fillvalue=BLANK)
    ]


def _sheet(sheet: Sheet, reading: Reading, height: int) -> list[Row]:
    room = height - 1
    rows = list(islice(sheet.rows(reading.width, sheet.at), sheet.top + room + 1))
    sheet.top = max(0, min(sheet.top, len(rows) - room))
    more = [Span("↓ more ", "accent")] if len(rows) > sheet.top + room else []
    title = spread([Span(f" {sheet.title}", "title")], more, reading.width, "bar")
    return [title, *rows[sheet.top : sheet.top + room]]


def _offered(reading: Reading) -> Sequence[tuple[Command, str, int]]:
    """List the footer's hints. Where they do not all fit, the highest numbers go first."""
    if reading.sheet:
        choose = [(Command.CONFIRM, reading.sheet.verb, 0)] if reading.sheet.choose else []
        return [*choose, (Command.BACK, "back to the code", 0)]
    if reading.anchor is not None:
        return [(Command.READER_COMMENT, "comment on these lines", 0), (Command.BACK, "cancel", 0)]
    item, remarks = reading.item, reading.page.remarks_at(reading.page.at) if reading.files else []
    own = any(remark.kind is RemarkKind.UNSENT for remark in remarks)
    proposal = item.live_in_tracker and item.type != PULL_REQUEST
    return [
        (Command.READER_NEXT_FILE, "file", 2),
        (Command.READER_NEXT_HUNK, "hunk", 7),
        *([(Command.READER_NEXT_FINDING, "finding", 5)] if reading.remarks else []),
        *([(Command.READER_NEXT_MATCH, "match", 3)] if reading.search else []),
        (Command.READER_COMMENT, "edit" if own else "comment", 1),
        *([(Command.READER_REMOVE, "remove", 1)] if own else []),
        (Command.READER_MARK, "read", 4),
        (Command.READER_FILES, "files", 9 if reading.list_width else 6),
        (Command.READER_TICKET, "ticket", 8),
        *([(Command.READER_CRITERIA, "criteria", 5)] if reading.checklist.criteria else []),
        (Command.RATIFY, "ratify" if proposal else "accept", 1),
        (Command.REJECT, "reject" if proposal else "send back", 1),
        (Command.HELP, "help", 0),
        (Command.READER_CLOSE, "close", 3),
    ]


def _footer(reading: Reading, keys: Keymap) -> list[Row]:
    width, typing, (message, role) = reading.width, reading.typing, reading.message
    if message:
        rows = islice(paragraph(message, width, role, [Span(" ")]), _MAX_MESSAGE_ROWS)
        return [spread(row, [], width, "bar") for row in rows]
    if typing and typing.comment:
        said = hints(("Enter", "keep"), ("ctrl+j", "new line"), ("Esc", "cancel"))
        return [spread(said, [], width, "bar")]
    if typing:
        return [[Span(" Search: ", "key"), *typing.field.rows(width - 9, 1)[0]]]
    shown = [
        (rank, [span._replace(click=command) for span in hints((keys.label(command), does))])
        for command, does, rank in _offered(reading)
        if keys.label(command)
    ]
    while sum(width_of(spans) for _, spans in shown) > width:
        shown.remove(max(shown, key=lambda each: each[0]))
    return [spread([span for _, spans in shown for span in spans], [], width, "bar")]
