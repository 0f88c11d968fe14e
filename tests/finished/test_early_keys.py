"""Keys that come before finished work has been read, and work that comes in after a key."""

import asyncio
from contextlib import asynccontextmanager

import pytest

from gembawalk.core.finished import sorting
from gembawalk.tui.app import GembaApp
from gembawalk.tui.keymap import Command
from gembawalk.tui.loader.first_board import first_board
from gembawalk.tui.loader.workspace import Loader
from gembawalk.tui.state import view
from tests.support.screen import Walker, walking


@asynccontextmanager
async def held_up(project, monkeypatch, owner, name):
    """Start the walk with that function waiting, and give the event that lets it go on."""
    go_on, real = asyncio.Event(), getattr(owner, name)

    async def later(*arguments, **options):
        await go_on.wait()
        return await real(*arguments, **options)

    monkeypatch.setattr(owner, name, later)
    async with project.session() as session:
        board = await first_board(session)
        async with GembaApp(board).run_test(size=(120, 40)) as pilot:
            yield Walker(pilot, board), go_on


@pytest.mark.parametrize("first_run", [True, False])
async def test_keys_that_outrun_the_reading_say_so_and_accept_nothing(week, monkeypatch, first_run):
    week.finish("w-1")
    if not first_run:
        week.project.json("walk", "start")
    async with held_up(week.project, monkeypatch, Loader, "start") as (walk, go_on):
        for key in ("l", "r", "r"):
            await walk.press(key)
        assert "was still being read, so nothing was done" in walk.pane("status")
        go_on.set()
        await walk.settle()
    assert "w-1" in week.groups()


async def test_a_key_that_was_typed_before_a_line_came_in_does_not_accept_it(week):
    week.finish("w-1")
    async with walking(week.project) as walk:
        await walk.press("l")
        await walk.app.walk.ui.run(Command.RATIFY, "r", walk.board.open_list.grew_at - 0.1)
        assert "This list was still being read" in walk.pane("status")
        assert "w-1" in week.groups()
        await walk.press("r")
    assert not week.groups()


async def test_a_key_for_a_list_that_is_not_there_yet_decides_nothing_else(week, monkeypatch):
    monkeypatch.setattr(view, "UNSEEN_SECONDS", 3600)
    week.finish("w-1")
    week.file("w-open")
    async with held_up(week.project, monkeypatch, sorting, "catch_up") as (walk, _):
        await walk.until(lambda: walk.agenda.brief)
        await walk.press("l", "r")
        assert walk.agenda.decided == 0


async def test_finished_work_that_comes_in_above_the_cursor_is_announced(week, monkeypatch):
    for name in ("w-1", "w-2"):
        week.finish(name)
        week.file(f"{name}-open")
    async with held_up(week.project, monkeypatch, sorting, "catch_up") as (walk, go_on):
        await walk.until(lambda: not walk.agenda.reading)
        await walk.press("j")
        go_on.set()
        await walk.shows("2 finished items have come in above. g go there", "status")
        await walk.press("k")
        assert "come in above" in walk.pane("status")
        await walk.press("g")
        assert walk.board.list_in_view
        assert "come in above" not in walk.pane("status")
