"""A repository with one item, and that item's change as the reader has it."""

from contextlib import asynccontextmanager

from gembawalk.core.backlog import work
from gembawalk.core.reader.changes import Change
from gembawalk.core.sync.sync import sync
from tests.support.project import bead
from tests.support.screen import walking

ITEM = "shop-1"


def numbered(count=40, **changed):
    """Lines `v1 = 1` and so on. A keyword such as `v7="x"` gives the text of that line."""
    lines = (changed.get(f"v{n}", f"v{n} = {n}") for n in range(1, count + 1))
    return "".join(f"{line}\n" for line in lines if line is not None)


def begin(project, files, **fields):
    project.beads(bead(ITEM, "Count stock", status="in_progress", priority=0, age=0, **fields))
    return project.commit("Start", files, age=20)


def own(project, files=None, subject="Count"):
    return project.commit(f"{subject} ({ITEM})", files)


async def case_of(session, item=ITEM):
    await sync(session)
    return await work.case(session, (await work.get(session, [item]))[item])


async def change_of(session, item=ITEM):
    change = Change(session, await case_of(session, item))
    await change.whole()
    return change


def changed(file):
    return [(line.sign, line.number, line.text) for line in file.lines if line.sign in "+-"]


@asynccontextmanager
async def reading(project, size=(120, 40), **options):
    """The walk, with the reader open on the item."""
    async with walking(project, size, **options) as walk:
        await walk.until(lambda: walk.agenda.cursor == ITEM and walk.agenda.brief)
        await walk.press("D")
        await settled(walk)
        yield walk


async def settled(walk):
    ui = walk.app.screen.ui
    await walk.until(lambda: not ui.loading and ui.read_ahead.idle)


def cursor_row(walk):
    code = walk.app.screen.ui.reading.list_width
    return next(row[code:] for row in walk.text.split("\n") if row[code:].startswith("▌"))
