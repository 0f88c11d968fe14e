"""The reader gets an item ready behind the walk, and gives way to the walk's keys."""

from gembawalk.tui.reader.screen import ReaderScreen
from tests.reader.work import ITEM, begin, numbered, own
from tests.support.screen import walking


async def test_a_key_ends_the_reading_ahead_until_the_next_rest(project, monkeypatch):
    monkeypatch.setattr("gembawalk.tui.prefetch.DWELL_SECONDS", 3600)
    begin(project, {"stock.py": numbered()})
    own(project, {"stock.py": numbered(v7="v7 = None")})
    async with walking(project) as walk:
        await walk.until(lambda: walk.agenda.cursor == ITEM and walk.agenda.brief)
        await walk.press("D", "escape")
        reader = walk.app.get_screen("reader", ReaderScreen)
        ui = reader.prepare(walk.agenda.brief, [])
        await walk.until(lambda: not ui.loading and ui.read_ahead.idle)

        await walk.press("k")
        ui.read_ahead.wake()
        assert ui.read_ahead.idle

        reader.prepare(walk.agenda.brief, [])
        assert not ui.read_ahead.idle
