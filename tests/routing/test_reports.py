"""Metrics as they are observed, and the report on the command line and on the screen."""

import time

import pytest

from gembawalk.core.routing import hooks, metrics, reports
from gembawalk.core.sync import sync
from gembawalk.domain.base.dates import DAY
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.notes.note import Note, Occasion
from gembawalk.store import calls, ratings
from tests.support.agent import BUG, PLAIN, SLOW
from tests.support.project import bead
from tests.support.screen import walking

HOUR = 3600


def report(project, *words):
    found = project.json("persona", "report", *words)
    return found, {each["persona"]: each for each in found["personas"]}


async def worked(project):
    """Three bugs of 1, 2 and 3 hours, and three features of 5, from three days ago on."""
    clock = [time.time() - 3 * DAY]
    titles = {f"a-{n}": BUG if n < 4 else PLAIN for n in range(1, 7)}
    statuses = dict.fromkeys(titles, "open")
    async with project.session(now=lambda: clock[0]) as session:

        async def move(item, status):
            statuses[item] = status
            project.beads(*(bead(i, titles[i], age=0, status=s) for i, s in statuses.items()))
            await sync.sync(session)
            await metrics.observe(session)

        await move("a-1", "open")
        for item, hours in zip(titles, (1, 2, 3, 5, 5, 5), strict=True):
            await move(item, "in_progress")
            if titles[item] == BUG:
                project.commit(f"Mend it ({item})", {f"src/{item}.py": "breakpoint()\n"})
                charge = calls.Charge(clock[0], None, "qa", "note", "walk", "m", 9, True, item, 50)
                await calls.settle(
                    session.db, await calls.reserve(session.db, charge), 0.01, 90, 10
                )
                note = Note("qa", item, "", "", "", Occasion.EPIC, clock[0], signal="stale")
                await ratings.save(session.db, note, False, clock[0])
            clock[0] += hours * HOUR
            await move(item, "closed")
        await calls.reserve(session.db, charge)  # still in flight
        await move("a-1", "open")


def test_with_nothing_observed_it_says_so(project):
    assert "Nothing was observed" in project.run("persona", "report").out
    assert report(project)[0]["agreement"]["share"]["rate"] is None
    assert "day, week, month" in project.run("persona", "report", "--range", "year").err


async def test_items_are_timed_from_start_to_close_under_their_persona(project):
    await worked(project)
    found, by = report(project)
    debugger = by["debugger"]
    assert debugger["finished"] == 3
    assert debugger["median_seconds"] == 2 * HOUR
    assert debugger["reopened"] == 1
    assert debugger["signals"]["debug_leftover"] == 3
    assert debugger["worst"]["share"] == {"part": 0, "whole": 3, "rate": 0}
    assert found["with_persona"] == {"finished": 3, "median_seconds": 7200, "median_tokens": 100}
    assert found["without_persona"] == {
        "finished": 3,
        "median_seconds": 18000,
        "median_tokens": None,
    }
    usage = by["qa"]["usage"]
    assert usage["calls"] == 3
    assert usage["tokens"] == 300
    assert usage["tokens_pruned"] == 150
    assert usage["cost_usd"] == pytest.approx(0.03)
    assert found["tasks"][-1]["signals"] is None
    assert any("qa" in line and "0/3" in line for line in found["recommendations"])
    assert report(project)[0]["tasks"] == found["tasks"]
    assert not report(project, "--range", "day")[1]


def test_one_task_gives_counts_but_no_median_and_a_switch_moves_its_credit(project):
    item = project.add("Fix the crash | <b>*now*</b>")
    project.confirmed("item", "start", item)
    assert report(project)[1]["debugger"]["tasks"] == 1
    project.json("persona", "switch", "qa", "--item", item)
    project.confirmed("item", "close", item)
    found, by = report(project)
    assert by["qa"]["finished"] == 1
    assert by["qa"]["switches"] == 1
    assert by["qa"]["median_seconds"] is None
    assert found["tasks"][0]["switches"] == 1
    assert found["agreement"]["changes"] == [["debugger", "qa", 1]]
    assert found["agreement"]["share"] == {"part": 0, "whole": 1, "rate": None}
    assert r"\| \<b\>\*now\*" in project.run("persona", "report", "--markdown").out


async def test_proposals_and_walk_ratings_go_to_the_lead_of_the_decided_item(project):
    project.beads(bead("a-1", BUG, priority=0), bead("a-2", SLOW, priority=0))
    project.confirmed("walk", "decide", "a-1", "ratify")
    project.confirmed("walk", "decide", "a-2", "reject")
    async with project.session() as session:
        for walk, rating in ((1, 0), (1, 6), (2, 3)):
            with pytest.raises(GembaError):
                await metrics.rate_walk(session, walk, rating)
        await metrics.rate_walk(session, 1, 2)
        await metrics.rate_walk(session, 1, 4)
    found, by = report(project)
    assert found["walk_rating"] == 4
    assert found["walks_rated"] == 1
    assert by["debugger"]["usage"]["accepted"] == {"part": 1, "whole": 1, "rate": None}
    assert by["optimizer"]["usage"]["accepted"] == {"part": 0, "whole": 1, "rate": None}


async def test_an_agent_s_task_left_overnight_is_dropped_and_not_timed(project):
    clock = [time.time() - DAY]
    async with project.session(now=lambda: clock[0]) as session:
        for text, hours in ((BUG, 1), (PLAIN, 12), (SLOW, 0)):
            turn = await hooks.on_prompt(session, "agent:one", text)
            await hooks.record_prompt(session, "agent:one", turn.state)
            clock[0] += hours * HOUR
        tasks = (await reports.personas(session, "week")).tasks
    assert [(t.persona, t.state, t.seconds) for t in tasks] == [
        ("debugger", "dropped", None),
        ("optimizer", "open", None),
    ]


@pytest.mark.parametrize("size", [(120, 40), (80, 24)])
async def test_the_dialog_draws_charts_and_changes_range(project, size):
    await worked(project)
    async with walking(project, size) as walker:
        await walker.press("S")
        await walker.shows("━━")
        assert "Debugger" in walker.text
        await walker.press(*["pagedown"] * 4)
        await walker.shows("Narrow or mute qa")
        await walker.press("d")
        await walker.shows("the last 24 hours")
        assert "━━" not in walker.text
        await walker.click("Month")
        await walker.shows("the last 30 days")
        await walker.press("escape")
        assert "Persona report" not in walker.text
