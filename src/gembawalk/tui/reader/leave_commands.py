"""Keys that lead out of the reader: to the walk, to a decision, to an editor or to a browser."""

import asyncio

from gembawalk.core.reader import programs
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import one_line
from gembawalk.tui.keymap import Command
from gembawalk.tui.reader.context import Context, handlers
from gembawalk.tui.suspend import edit_at_line


@handlers.on(Command.READER_CLOSE)
def close(ui: Context) -> None:
    if ui.reading.sheet:
        ui.reading.sheet = None
    elif ui.exits:
        ui.exits.closed(ui.reading.progress.unsent)
        ui.leave()
        ui.host.app.pop_screen()


@handlers.on(Command.BACK)
def back(ui: Context) -> None:
    reading = ui.reading
    if reading.sheet or (reading.anchor is None and not reading.search):
        close(ui)
    elif reading.anchor is not None:
        reading.anchor = None
    else:
        reading.search = None


@handlers.on(Command.RATIFY, True)
@handlers.on(Command.REJECT, False)
async def decide(ui: Context, accepted: bool) -> None:
    ui.session.must_be_writable()
    if exits := ui.exits:
        ui.reading.sheet = ui.reading.anchor = None
        close(ui)
        await asyncio.sleep(0)  # a comment that was just kept gets to the database first
        await (exits.accept if accepted else exits.send_back)(ui.reading.progress.unsent)


@handlers.on(Command.READER_EDIT)
async def edit(ui: Context) -> None:
    page, app, root = ui.page, ui.host.app, ui.session.workspace.root
    lines, at = page.file.lines, max(0, page.line)
    # A removed line is not in the file, so the nearest line that is stands for it.
    near = (line for line in [*lines[at:], *reversed(lines[:at])] if line.new)
    number, text = next(((line.new, line.text) for line in near), (1, ""))
    await edit_at_line(app, root, page.file.path, number, text)


@handlers.on(Command.READER_ADDRESS)
def open_address(ui: Context) -> None:
    if not (url := one_line(ui.reading.item.url)):
        raise GembaError("this item has no address")

    async def open_or_copy() -> None:
        if await asyncio.to_thread(programs.open_in_browser, url):
            ui.reading.tell(f"Opened {url}")
        else:
            ui.host.app.copy_to_clipboard(url)
            ui.reading.tell(f"Copied {url}")
        ui.redraw()

    ui.host.spawn(open_or_copy())
