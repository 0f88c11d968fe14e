"""Server-sent events, and the feed behind them."""

import asyncio
import signal
from itertools import islice

import pytest

from gembawalk.core.agents import event_feed
from gembawalk.domain.base.events import EventType
from tests.support.project import bead
from tests.support.servers import Server


def up_to(stream, last):
    for event in stream:
        yield event
        if event["id"] == last["id"]:
            return


async def log_many(project, count, text=""):
    async with project.session() as session, session.db.transaction():
        for _ in range(count):
            await session.log(EventType.WALK_TOPIC_ADDED, text=text)


def test_every_event_of_other_processes_arrives_in_order(shop):
    start = shop.events()[-1]["id"]
    with Server(shop) as server:
        stream = server.agent.follow()
        shop.json("walk", "start")
        shop.json("perspectives", "gw-4")
        shop.json("walk", "decide", "gw-4", "reject")
        shop.confirmed("phase", "set", "shipping", override="A drill")
        for step in ("pause", "resume", "end"):
            server.operator("POST", f"walks/1/{step}")
        logged = [event for event in shop.events() if event["id"] > start]
        assert list(up_to(stream, logged[-1])) == logged
    assert {event["type"] for event in logged} >= {
        "phase.transitioned",
        "purview.activated",
        "purview.deactivated",
        "perspective.offered",
        "purview.violation_raised",
        "purview.violation_resolved",
        "walk.started",
        "walk.decided",
        "walk.paused",
        "walk.resumed",
        "walk.ended",
    }


def test_a_reader_resumes_where_it_left_off_across_a_restart(project):
    with Server(project) as server:
        stream = server.agent.follow()
        writers = [project.spawn("escalate", f"Question {n}") for n in range(4)]
        seen = list(islice(stream, 2))
        assert [writer.wait() for writer in writers] == [0] * 4
    project.json("escalate", "While it was down")
    with Server(project) as server:
        stream = server.agent.follow("?after=0", {"Last-Event-ID": str(seen[-1]["id"])})
        project.json("escalate", "Live again")
        assert [*seen, *islice(stream, 4)] == project.events()
        assert next(server.agent.follow("?after=0")) == seen[0]
        for last, status in (("99", 409), ("soon", 422)):
            assert (
                server.agent.send("GET", "events", None, {"Last-Event-ID": last}).status == status
            )


def test_a_change_made_straight_in_the_tracker_reaches_a_reader(project):
    project.beads(bead("x-1", labels=["auth"]))
    project.json("items")
    with Server(project) as server:
        stream = server.agent.follow()
        project.beads(bead("x-1", labels=["auth"], status="closed", age=0))
        assert next(e for e in stream if e["type"] == "purview.bypassed")["data"]["item"] == "x-1"


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
async def test_a_stalled_reader_delays_neither_another_nor_the_shutdown(project, stop):
    with Server(project) as server:
        asked = server.agent("POST", "escalations", {"text": "Well?"})
        stalled, keen = server.agent.open("GET", "events"), server.agent.follow()
        await log_many(project, 400, "far more than a socket holds " * 1000)
        assert len(list(islice(keen, 400))) == 400
        waiting = asyncio.get_running_loop().run_in_executor(
            None, server.agent, "GET", f"escalations/{asked['id']}?wait=50"
        )
        await asyncio.sleep(0.5)
        server.process.send_signal(stop)
        assert list(keen) == []
        assert (await waiting)["state"] == "open"
        assert server.process.wait(30) == 0
        stalled.close()
    assert server.errors == ""


async def test_a_locked_database_is_waited_for(project):
    await log_many(project, 1)
    async with project.session() as session, project.session() as other:
        await other.db.run("BEGIN EXCLUSIVE")
        position = asyncio.create_task(event_feed.Feed(session, bytes).position(None))
        await asyncio.wait([position], timeout=0.1)
        await other.log(EventType.WALK_TOPIC_ADDED)
        await other.db.run("COMMIT")
        assert await position == 2


async def test_a_reader_that_falls_behind_what_is_kept_misses_nothing(project, monkeypatch):
    monkeypatch.setattr(event_feed, "MAX_KEPT", 10)
    monkeypatch.setattr(event_feed, "PAGE_SIZE", 4)

    async def take(reader, count):
        ids = []
        while len(ids) < count:
            ids += map(int, (await anext(reader)).split())
        return ids

    async with project.session() as session:
        events = event_feed.Feed(session, lambda event: b"%d " % event.id)
        polling = asyncio.create_task(events.run())
        keen, slow = events.read(0), events.read(0)
        await log_many(project, 1)
        assert await take(keen, 1) == await take(slow, 1) == [1]
        await log_many(project, 99)
        assert await take(keen, 99) == [*range(2, 101)]
        assert len(events._kept) == 10
        assert await take(slow, 99) == [*range(2, 101)]
        events.close()
        assert [run async for run in keen] == [run async for run in slow] == []
        polling.cancel()
