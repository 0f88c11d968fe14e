"""Moves made in a tracker are noticed whatever the clocks say, and --read-only notices nothing."""

import time

import pytest

from gembawalk.core.changes import secrets, transitions
from gembawalk.core.sync.sync import sync
from gembawalk.domain.base.dates import DAY
from gembawalk.domain.walk.outcome import Answer
from tests.gates.test_secrets import leak
from tests.support.project import bead

MINUTE = 60 / DAY


def auth(status, minutes_ago):
    return bead("a-1", labels=["auth"], status=status, age=minutes_ago * MINUTE)


def bypasses(project):
    project.json("escalations")
    return len(project.events("purview.bypassed"))


@pytest.mark.parametrize("minutes_ago", [-2, 2], ids=["fast", "slow"])
@pytest.mark.parametrize("seen_open", [True, False], ids=["seen open", "never seen"])
def test_a_clock_that_is_off_hides_no_bypass(project, seen_open, minutes_ago):
    project.beads(bead("old-1"), *[auth("open", 0)] * seen_open)
    project.json("items")
    project.beads(bead("old-1"), auth("closed", minutes_ago))
    assert bypasses(project) == 1


def test_a_date_in_the_far_future_hides_no_later_bypass(project):
    project.beads(auth("open", -500_000))
    project.json("items")
    project.beads(auth("closed", -1))
    assert bypasses(project) == 1


def test_history_from_before_the_first_run_is_no_bypass(project):
    project.beads(auth("closed", -2), bead("a-2", labels=["auth"], status="closed", age=MINUTE))
    assert bypasses(project) == 0


def test_an_older_copy_of_the_tracker_is_no_second_bypass(project):
    closed = auth("closed", 2)
    for record in (auth("open", 3), closed, auth("open", 1), closed):
        project.beads(record)
        project.json("items")
    assert bypasses(project) == 1


@pytest.mark.parametrize("seconds", [-120, 120])
async def test_an_override_from_another_clock_is_in_the_summary(project, seconds):
    project.add("Data loss", "--type", "bug", "--priority", "0")
    project.json("walk", "start")
    async with project.session(now=lambda: time.time() + seconds) as session:
        held = await transitions.set_phase(session, "shipping", Answer())
        await transitions.set_phase(
            session, "shipping", Answer(held.nonce, held.approvals, "Later")
        )
    summary = project.root / project.json("walk", "end")["summary_path"]
    assert "**OVERRIDE** of qa" in summary.read_text()


async def test_a_dismissal_from_a_fast_clock_can_be_taken_back_at_once(project):
    leak(project, "Call it")
    (secret,) = project.json("secrets")["secrets"]
    async with project.session(now=lambda: time.time() + 120) as session:
        await sync(session)
        await secrets.rule_on(session, [secret["id"]], "dismissed", "A fixture")
    project.json("secrets", "reopen", secret["id"], "--reason", "It is live")
    assert project.json("secrets")["secrets"] == [secret]


def test_read_only_logs_nothing_and_leaves_it_all_for_the_next_run(project):
    urgent = bead("bug-1", issue_type="bug", priority=0)
    project.beads(auth("open", 5), urgent)
    project.json("items")
    project.beads(auth("closed", 0), urgent, bead("e-1", issue_type="epic", age=0))
    project.persona("security", 'id = "security"\n[purview]\nchecks = []\n')
    before = project.json("--read-only", "log")
    assert project.json("--read-only", "perspectives", "bug-1") != []
    for words in (["agenda"], ["item", "show", "a-1"], ["purviews"], ["finished"], ["briefing"]):
        project.json("--read-only", *words)
    assert project.json("--read-only", "log") == before
    project.json("perspectives", "bug-1")
    logged = {each["type"] for each in project.events()}
    assert logged >= {"perspective.offered", "purview.bypassed", "epic.create", "roster.changed"}


def test_read_only_still_sees_that_auth_work_wakes_security(project):
    project.beads(auth("in_progress", 5))
    active = [p["persona"] for p in project.json("--read-only", "purviews") if p["active"]]
    assert "security" in active
