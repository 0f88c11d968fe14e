"""What reaches the agenda, in what order, and what stays away."""

import time
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gembawalk.core.changes import decisions
from gembawalk.core.sync import sync
from gembawalk.core.walk import agenda, walks
from gembawalk.domain.base.dates import DAY, iso
from gembawalk.domain.walk.agenda import ALWAYS_SHOWN, Claim, Rank, Reason, choose_entries
from gembawalk.domain.walk.outcome import Answer
from gembawalk.domain.walk.walk import Choice, Verb
from gembawalk.domain.work.items import Item
from gembawalk.domain.work.relations import relate
from tests.support.project import bead, days_ago


def test_each_reason_in_its_order(project):
    project.commit("Start", {"a.py": "a = 1\n"}, age=60)
    project.git("switch", "-q", "-c", "old-idea")
    project.commit("Try it", {"b.py": "b = 1\n"}, age=40)
    project.git("switch", "-q", "main")
    project.write("a.py", "a = 2\n")
    project.beads(
        bead("new-1", age=1),
        bead("done-1", age=1, status="closed", closed_at=days_ago(1)),
        bead("old-1", status="closed", closed_at=days_ago(30)),
        bead("epic-1", issue_type="epic"),
        bead("epic-1.1", status="closed", parent="epic-1"),
        bead("stale-1", status="in_progress"),
        bead("blocker-1"),
        bead("waiter-1", blocked_by=["blocker-1"]),
        bead("p1-1", priority=1),
        bead("p0-1", priority=0, issue_type="bug"),
        bead("due-1", status="deferred", defer_until=days_ago(2)),
        bead("later-1", priority=0, status="deferred", defer_until=days_ago(-9)),
    )
    project.json("walk", "topic", "Hiring")
    project.json("escalate", "Which database?")
    entries = project.json("agenda")
    assert [entry["id"] for entry in entries] == [
        "esc-1",
        "finished:no_work",
        "due-1",
        "p0-1",
        "p1-1",
        "blocker-1",
        "stale-1",
        "epic-1",
        "new-1",
        "branch:old-idea",
        "git:uncommitted",
        "topic-1",
    ]
    reasons = {entry["id"]: entry["reason"] for entry in entries}
    assert reasons["stale-1"] == "In progress but quiet for 30 days"
    assert reasons["p0-1"] == "Open P0 bug"


def test_no_reason_crowds_out_the_rest(project):
    urgent = [bead(f"u-{n}", priority=1) for n in range(69)]
    project.beads(*urgent, *(bead(f"s-{n}", status="in_progress") for n in range(3)))
    result = project.run("agenda", "--json")
    assert Counter(entry["kind"] for entry in result.json) == {"urgent": 22, "stale": 3}
    assert "47 more" in result.err
    assert len(project.json("agenda", "--all")) == 72


def test_a_backlog_untouched_for_months_still_has_an_agenda(project):
    project.beads(*(bead(f"b-{n}", age=300, priority=4 - n % 3) for n in range(40)))
    entries = project.json("agenda")
    assert [entry["reason"] for entry in entries] == ["Untouched for 9 months"] * 25


def test_a_repository_with_no_tracker_has_its_commits(project):
    sha = project.commit("Add the parser", {"parser.py": "x = 1\n"}, age=3)
    assert project.ids("agenda") == ["finished:routine"]
    assert project.ids("finished") == [f"commit:{sha[:7]}"]


def test_a_recent_commit_keeps_work_from_being_stale(project):
    project.beads(bead("w-1", status="in_progress"), bead("w-2", status="in_progress"))
    project.commit("Only the tracker (w-2)")
    project.commit("Progress (w-1)", {"a.py": "a = 1\n"})
    kinds = {entry["id"]: entry["kind"] for entry in project.json("agenda")}
    assert kinds["w-1"] == "next"
    assert kinds["w-2"] == "stale"


def test_a_decided_item_stays_away_until_it_changes(project):
    project.beads(first := bead("p-1", priority=1), second := bead("p-2", priority=1))
    for item in ("p-1", "p-2"):
        project.json("walk", "decide", item, "reject")
    project.json("walk", "end")
    project.beads(first | {"updated_at": days_ago(0)}, second)
    assert project.ids("agenda") == []
    project.beads(first | {"title": "Now with more"}, second)
    assert project.ids("agenda") == ["p-1"]
    project.commit("Begin (p-2)", {"a.py": "a = 1\n"}, age=-0.001)
    assert project.ids("agenda") == ["p-1", "p-2"]


def test_the_walks_own_writes_are_no_change(project):
    item = project.add("Urgent", "--priority", "0")
    project.confirmed(
        "walk", "decide", item, "modify", "--action", "priority 1", "--action", "comment Soon"
    )
    assert project.ids("agenda") == []
    project.json("walk", "end")
    assert project.ids("agenda") == []


async def test_a_deferral_returns_on_its_day(project):
    item = project.add("Later", "--priority", "1")
    until = project.confirmed("walk", "decide", item, "defer", "--until", "3d")["writes"][0][
        "value"
    ]
    project.json("walk", "end")
    for days, expected in ((1, []), (4, [f"Deferred until {until}, open P1 task"])):
        async with project.session(now=lambda days=days: time.time() + days * DAY) as session:
            await sync.sync(session)
            assert [entry.reason for entry in (await agenda.build(session)).entries] == expected


_CLAIMS = st.lists(
    st.builds(
        Claim,
        st.sampled_from("abcdefghijklmnop"),
        st.sampled_from([r for r in Reason if r <= Reason.NEXT or r is Reason.PROPOSAL]),
        st.builds(Rank, st.integers(0, 9)),
    )
)


@given(_CLAIMS, st.integers(1, 12))
def test_sharing_out_keeps_its_promises(claims, size):
    chosen = choose_entries(claims, size)
    must = {claim.item for claim in claims if claim.reason in ALWAYS_SHOWN}
    with_a_reason = {claim.item for claim in claims if claim.reason is not Reason.NEXT}
    assert must <= chosen.keys()
    assert min(size, len(with_a_reason)) <= len(chosen) <= max(size, len(must))
    firsts = [reasons[0].place[1] for reasons in chosen.values()]
    assert firsts == sorted(firsts)


@given(st.dictionaries(st.sampled_from("abcdef"), st.sets(st.sampled_from("abcdefx"), max_size=3)))
def test_an_item_is_in_a_cycle_exactly_when_it_can_reach_itself(waits):
    def reachable(start):
        found = set(waits[start])
        for _ in waits:
            found |= {far for near in found for far in waits.get(near, ())}
        return found

    works = relate(Item(name, name, "beads", blockers=tuple(on)) for name, on in waits.items())
    assert {w.item.id for w in works if w.relations.in_cycle} == {
        n for n in waits if n in reachable(n)
    }


def test_a_very_deep_backlog_is_no_trouble():
    chain = [
        Item(f"i{n}", "", "beads", parents=(f"i{n - 1}",), blockers=(f"i{n + 1}",))
        for n in range(1, 5000)
    ]
    works = relate([Item("i0", "", "beads", labels=("auth",)), *chain])
    assert works[-1].relations.auth_through == "i0"


@pytest.mark.parametrize("behind", [0.9, 60])
async def test_what_is_filed_during_a_walk_joins_it_though_the_trackers_clock_is_behind(
    project, behind
):
    first, began = bead("gw-1", priority=0), int(time.time()) + 0.9
    project.beads(first)
    async with project.session(now=lambda: began) as session:
        await sync.sync(session)
        await decisions.decide(session, Choice("gw-1", Verb.REJECT), Answer())
        filed = iso(began - behind)
        project.beads(first, bead("gw-2", created_at=filed, updated_at=filed))
        await sync.sync(session)
        assert "gw-2" in [entry.id for entry in (await walks.catch_up(session)).entries]


def test_what_came_up_during_a_walk_is_on_the_next(project):
    project.beads(bead("b-1"))
    project.json("walk", "start")
    project.beads(bead("b-1", status="closed", closed_at=days_ago(-0.00002)))
    project.json("walk", "end")
    assert [entry["kind"] for entry in project.json("agenda")] == ["no_work"]


def test_uncommitted_work_comes_back_when_it_changes(project):
    project.write("a.py", "one")
    project.json("walk", "decide", "git:uncommitted", "reject")
    project.json("walk", "end")
    assert project.ids("agenda") == []
    project.write("a.py", "three")
    assert project.ids("agenda") == ["git:uncommitted"]


def test_a_date_at_the_end_of_time_is_no_trouble(project):
    project.beads(bead("b-1", status="deferred", defer_until="9999-12-31T23:59:59-12:00"))
    assert project.item("b-1")["framing"].startswith("This is deferred until 9892")
