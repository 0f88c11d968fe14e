"""Seeded random keys, clicks, pastes, resizes and raw bytes, in bursts, on every screen.

To search further: MONKEY_SEEDS=100-120 MONKEY_BURSTS=200 pytest tests/tui/test_monkey.py
"""

import asyncio
import os
import random

import pytest
from textual import events
from textual.geometry import Size

from gembawalk.demo import sample_project
from gembawalk.tui.canvas import Canvas
from gembawalk.tui.input_guard import ForgivingParser
from gembawalk.tui.keymap import Command
from gembawalk.tui.reader.field import Field
from gembawalk.tui.rows import cells
from tests.support.project import COMMAND, Project, bead
from tests.support.screen import walking
from tests.support.terminal import Terminal

FIRST, LAST = map(int, os.environ.get("MONKEY_SEEDS", "1-1").split("-"))
BURSTS = int(os.environ.get("MONKEY_BURSTS", "40"))
ESCAPE = "\x1b[27u"
LETTERS = sorted({key for each in Command for key in each.default_keys if len(key) == 1} - {"q"})
NAMED = [*"\r\r\r\t \x7f\x10\x12", ESCAPE, *(f"\x1b[{end}" for end in [*"ABCDHFZ", "5~", "6~"])]
NOISE = [b"\xff", b"\xe9", b"\xf0\x9f", b"\0", b"\x1b[99999999u", b"\x1b[55296u", b"\x1b[1;1:3u"]
NOISE += [b"\x1b[97;;55296u", b"\x1b[<0;9999;9999M", b"\x1b[M\xff\xff\xff", b"\x1b[O", b"\x1b[I"]
TEXTS = ["[bold]", "日本語", "e\u0301\u200d", "status:", "gw-2", "-", "\x1b[31m\n\t", "x" * 300]
SIZES = [(120, 40), (80, 24), (200, 50), (50, 12), (12, 5), (1, 1)]
PLACES = {
    "a list": ("l", lambda walker: walker.board.open_list),
    "the walk": ("j", lambda walker: walker.app.screen is walker.app.walk),
    "the briefing": ("B", lambda walker: "Briefing" in type(walker.app.screen).__name__),
    "the reader": ("/gw-2\rD", lambda walker: "Reader" in type(walker.app.screen).__name__),
}


def click(x, y, button=0):
    return f"\x1b[<{button};{x + 1};{y + 1}M\x1b[<{button};{x + 1};{y + 1}m"


def targets(app):
    """Each place on the top screen that has a click of its own."""
    for canvas in app.screen.query(Canvas):
        for y, row in enumerate(canvas.rows, canvas.region.y):
            x = canvas.region.x
            for span in row:
                yield from [(x, y)] if span.click else []
                x += cells(span.text)


def gesture(rng, app):
    anywhere = rng.randrange(app.size.width), rng.randrange(app.size.height)
    place = rng.choice([*targets(app)] or [anywhere])
    choices = [
        (9, rng.choice(LETTERS)),
        (6, rng.choice(NAMED)),
        (4, click(*place) * rng.choice([1, 1, 2, 3])),
        (1, click(*place) + rng.choice(NAMED)),
        (1, click(*anywhere, button=rng.choice([0, 1, 2, 32, 64, 65]))),
        (1, rng.choice(["{}", "\x1b[200~{}\x1b[201~"]).format(rng.choice(TEXTS[:-1]))),
        (0.2, f"\x1b[200~{TEXTS[-1]}\x1b[201~"),
        (1, rng.choice([*NOISE, rng.randbytes(3)]).decode(errors="replace")),
    ]
    weights, gestures = zip(*choices, strict=True)
    return rng.choices(gestures, weights)[0]


def has_ended(app):
    return app.return_code is not None


async def send(walker, parser, text):
    """The bytes go through the terminal's own parser, and arrive together."""
    app, read = walker.app, []
    for message in parser.feed(text):
        app._driver.process_message(message)
    await asyncio.sleep(0.01)
    app.call_later(read.append, True)
    async with asyncio.timeout(60):
        while not (read or has_ended(app)):
            await asyncio.sleep(0.005)


def resize(app, size):
    app._driver._size = size
    app.post_message(events.Resize(Size(*size), Size(*size)))


@pytest.fixture
def demo(tmp_path):
    return Project(sample_project(tmp_path / "shop"))


@pytest.mark.parametrize("seed", range(FIRST, LAST + 1))
async def test_no_input_crashes_the_walk(demo, monkeypatch, seed):
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("VISUAL", "true")
    rng = random.Random(seed)
    for name, (keys, is_there) in PLACES.items():
        async with walking(demo) as walker:  # it raises whatever ended the application
            app, parser = walker.app, ForgivingParser()
            await send(walker, parser, ESCAPE + keys)  # a draft may have opened its dialog
            await walker.until(lambda: is_there(walker))  # noqa: B023
            for _ in range(BURSTS):
                if has_ended(app):
                    break
                if rng.random() < 0.1:
                    resize(app, rng.choice(SIZES))
                back = ESCAPE * 3 + keys if rng.random() < 0.2 and not is_there(walker) else ""
                burst = back + "".join(gesture(rng, app) for _ in range(rng.randint(1, 4)))
                print(name, app.size, type(app.screen).__name__, repr(burst))
                await send(walker, parser, burst)
        if app._exception:  # this one came from work that outlived the screen
            raise getattr(app._exception, "error", app._exception)


@pytest.mark.parametrize("second", [click, lambda x, y: "\r"], ids=["click", "enter"])
async def test_a_click_on_a_picker_and_what_comes_with_it_choose_once(project, second):
    project.beads(bead("a-1", priority=1))
    async with walking(project) as walker:
        await walker.press(":", *"theme")
        await walker.shows("Next theme")
        before, place = walker.app.appearance.palette.name, next(targets(walker.app))
        await send(walker, ForgivingParser(), click(*place) + second(*place))
        await walker.until(lambda: walker.app.screen is walker.app.walk)
        assert (before, walker.app.appearance.palette.name) == ("dark", "light")


@pytest.mark.parametrize("width", [-8, 0, 1])
def test_the_reader_s_field_shows_its_caret_on_the_narrowest_terminal(width):
    (row,) = Field("abc").rows(width, 1)
    assert any("reverse" in span.role for span in row)


def test_bytes_that_make_no_sense_leave_a_real_terminal_s_walk_running(project):
    project.beads(bead("a-1", priority=1))
    with Terminal([COMMAND], project.root) as terminal:
        terminal.wait_for("Proposed")
        terminal.send("a", then="topic")
        os.write(terminal.fd, b"".join(NOISE[:6]) + b"\x1b[48;0;0;0;0t" + click(1, 1).encode())
        terminal.send("Still here\r", then="Still here")
        terminal.send("q")
        assert terminal.exit_code() == 0
    assert any("Still here" in entry["title"] for entry in project.json("agenda"))
