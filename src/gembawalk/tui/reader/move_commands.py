"""Keys that move about the change, and that alter how it is shown."""

import re
from collections.abc import Callable, Iterable

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.reader.files import CONTEXT_LINES
from gembawalk.tui.keymap import Command
from gembawalk.tui.reader import layout
from gembawalk.tui.reader.context import Context, handlers
from gembawalk.tui.reader.field import Field
from gembawalk.tui.reader.file_list import PICK_FILE
from gembawalk.tui.reader.page import Page
from gembawalk.tui.reader.page_rows import PICK_LINE, PageRows
from gembawalk.tui.reader.state import Part, Typing

FAR = 10**9
_CONTEXTS = (CONTEXT_LINES, 10, 30, FAR)


@handlers.on(Command.DOWN, 1)
@handlers.on(Command.UP, -1)
@handlers.on(Command.LAST, FAR)
@handlers.on(Command.FIRST, -FAR)
def step(ui: Context, by: int) -> None:
    (ui.reading.sheet or ui.page).move(by)


@handlers.on(Command.PAGE_DOWN, 1)
@handlers.on(Command.PAGE_UP, -1)
def turn(ui: Context, direction: int) -> None:
    """Past the end of a file comes the next, so that one key reads the whole change."""
    reading = ui.reading
    if reading.sheet:
        reading.sheet.move(direction * max(1, reading.height - layout.BARS - 2))
        return
    heights = PageRows(reading, ui.page, ui.keys).height
    if not ui.page.turn(direction, layout.code_height(reading), heights) and reading.anchor is None:
        step_file(ui, direction)


@handlers.on(Command.READER_NEXT_FILE, 1)
@handlers.on(Command.READER_PREVIOUS_FILE, -1)
def step_file(ui: Context, by: int) -> None:
    reading = ui.reading
    if 0 <= reading.number + by < len(reading.files):
        reading.go_to_file(reading.number + by)
    else:
        reading.tell(f"This is the {'last' if by > 0 else 'first'} file.")


handlers.on_click(PICK_FILE)(lambda ui, number: ui.reading.go_to_file(number))
handlers.on_click(PICK_LINE)(lambda ui, line: ui.page.go_to(line))


def _seek(
    ui: Context,
    direction: int,
    lines_of: Callable[[Page], Iterable[int]],
    worth_a_look: Callable[[int], object] = lambda _: True,
    also: Callable[[Page, int], object] = lambda page, line: True,
) -> bool:
    """Go to the next of the lines that `lines_of` gives, through the files and round the end."""
    reading, here = ui.reading, ui.page
    total = len(reading.files)
    for turn in range(total + 1):
        if not worth_a_look(number := (reading.number + turn * direction) % total):
            continue
        page = reading.page_of(number)
        for line in sorted(lines_of(page), reverse=direction < 0):
            if (turn or (page.step_of(line) - here.at) * direction > 0) and also(page, line):
                if not 0 <= reading.number + turn * direction < total:
                    reading.tell(f"Back at the {'start' if direction > 0 else 'end'}.")
                if turn:
                    reading.go_to_file(number)
                page.go_to(line)
                return True
    return False


@handlers.on(Command.READER_NEXT_HUNK, 1)
@handlers.on(Command.READER_PREVIOUS_HUNK, -1)
def step_hunk(ui: Context, direction: int) -> None:
    if not _seek(ui, direction, Page.change_starts):
        ui.reading.tell("No changed line is shown.")


@handlers.on(Command.READER_NEXT_FINDING, 1)
@handlers.on(Command.READER_PREVIOUS_FINDING, -1)
def step_finding(ui: Context, direction: int) -> None:
    if not _seek(ui, direction, lambda page: page.remarks, ui.reading.remarks_on):
        ui.reading.tell("No note or comment is on these lines.")


@handlers.on(Command.SEARCH)
def begin_search(ui: Context) -> None:
    ui.reading.typing = Typing(Field())


def search_for(ui: Context, text: str) -> None:
    """Capitals count only if there is one among the letters typed."""
    flags = re.IGNORECASE if text == text.lower() else 0
    ui.reading.search = re.compile(re.escape(text), flags) if text else None
    if text:
        step_match(ui, 1)


@handlers.on(Command.READER_NEXT_MATCH, 1)
@handlers.on(Command.READER_PREVIOUS_MATCH, -1)
def step_match(ui: Context, direction: int) -> None:
    if not (pattern := ui.reading.search):
        raise GembaError(f"nothing has been searched for; {ui.keys[Command.SEARCH]} searches")

    def is_shown(page: Page, line: int) -> object:
        return pattern.search(page.code.text(line))  # a hidden credential is not to be found

    if not _seek(ui, direction, lambda page: page.matches(pattern), also=is_shown):
        ui.reading.tell("That is in none of the lines that are shown.", "yellow")


@handlers.on(Command.READER_NEXT_COMMIT, 1)
@handlers.on(Command.READER_PREVIOUS_COMMIT, -1)
def step_commit(ui: Context, by: int) -> None:
    """The whole change comes before the first commit, and again after the last."""
    scope, total = ui.reading.scope, len(ui.reading.change.commits)
    if total < 2:
        ui.reading.tell("It has no other commit.")
        return
    number = ((scope if isinstance(scope, int) else total) + by) % (total + 1)
    ui.show(Part.WHOLE if number == total else number)


@handlers.on(Command.READER_WHOLE)
def show_whole(ui: Context) -> None:
    reading = ui.reading
    if reading.scope is not Part.WHOLE:
        ui.show(Part.WHOLE)
    elif reading.scopes.get(Part.SINCE):
        ui.show(Part.SINCE)
    else:
        reading.tell("This is the whole change.")


@handlers.on(Command.READER_MORE, 1)
@handlers.on(Command.READER_LESS, -1)
def change_context(ui: Context, by: int) -> None:
    reading = ui.reading
    if by > 0 and not ui.page.file.whole:
        raise GembaError("the rest of this file is not at hand, so there is no more to show")
    place = max(0, min(_CONTEXTS.index(reading.context) + by, len(_CONTEXTS) - 1))
    reading.context = lines = _CONTEXTS[place]
    reading.tell("Whole files." if lines == FAR else f"{lines} lines around each change.")


@handlers.on(Command.READER_WHITESPACE)
def toggle_whitespace(ui: Context) -> None:
    ui.reading.hide_whitespace, ui.reading.anchor = not ui.reading.hide_whitespace, None


@handlers.on(Command.READER_SPLIT)
def toggle_split(ui: Context) -> None:
    ui.reading.split = not ui.page.layout.split


@handlers.on(Command.READER_OTHER_SIDE)
def other_side(ui: Context) -> None:
    ui.page.on_old_side = ui.page.layout.split and not ui.page.on_old_side
