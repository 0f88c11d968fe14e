"""The key that proves an item on the walk."""

from tests.proof.shop import MISSES_IT, RUNNER
from tests.support.screen import walking


async def test_the_walk_goes_on_while_it_runs_and_the_result_shows_on_the_item(cart, tmp_path):
    other, go = cart.project.add("Another", "--priority", "0"), tmp_path / "go"
    cart.runs(f"until [ -e {go} ]; do sleep 0.05; done; {RUNNER}")
    cart.fix(MISSES_IT)
    cart.project.confirmed("item", "close", cart.item)
    async with walking(cart.project) as walker:
        await walker.go_to(cart.item)
        await walker.press("T")
        await walker.shows("Running the tests with the change…", "item")
        await walker.go_to(other)
        await walker.shows("proving", "footer")
        go.touch()
        await walker.shows(f"{cart.item}: its tests pass without it.", "status")
        await walker.shows("Its tests do not prove", "agenda")
        await walker.go_to(cart.item)
        await walker.shows("so they do not test it", "item")
        assert walker.pane("item").count("so they do not test it") == 1
        await walker.press("T")
        await walker.shows("Without the change: passed")


async def test_the_key_stops_a_run_and_so_does_quitting(cart, scratch):
    cart.runs("sleep 600")
    cart.fix()
    async with walking(cart.project) as walker:
        await walker.go_to(cart.item)
        await walker.press("T")
        await walker.shows("Running the tests", "item")
        await walker.press("T")
        await walker.until(lambda: not walker.board.proofs.running)
        assert not list(scratch.iterdir())
        await walker.press("T")
        await walker.shows("Running the tests", "item")
        await walker.press("q")
        await walker.until(lambda: not list(scratch.iterdir()))
    assert cart.kept is None


async def test_code_off_the_main_line_needs_a_yes_and_not_an_enter(cart):
    cart.project.git("switch", "-qc", "side")
    cart.fix()
    async with walking(cart.project) as walker:
        await walker.go_to(cart.item)
        await walker.press("T")
        await walker.shows("not on the main line, by tester")
        await walker.press("enter", "T")
        await walker.shows("Run this code?")
        assert not cart.project.events("proof.started")
        await walker.press("y")
        await walker.shows("Proved by its tests", "item")
