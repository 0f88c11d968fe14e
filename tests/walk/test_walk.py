"""Decisions, their actions, undo and the summary, through the command line."""

import datetime
import re
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gembawalk.domain.base.dates import future_day, midnight
from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.work.actions import Kind, applied, inverse, make_action, took_effect
from gembawalk.domain.work.items import Item
from tests.support.project import bead


def modify(project, item, *actions):
    flags = [word for action in actions for word in ("--action", action)]
    return project.confirmed("walk", "decide", item, "modify", *flags)


def test_every_item_has_a_framing_and_ratify_carries_out_its_proposal(shop):
    assert all(shop.item(item)["framing"] for item in shop.ids("agenda"))
    shop.confirmed("walk", "decide", "gw-6", "ratify")
    assert shop.item("gw-6")["status"] == "closed"


def test_managed_mode_writes_nothing_before_the_confirmation(shop):
    first = shop.json("walk", "decide", "gw-6", "ratify", code=4)
    assert first["summary"] == [
        "Ratified: gw-6",
        'Close gw-6: "Every child is closed", in the built-in tracker',
    ]
    assert shop.item("gw-6")["status"] == "open"
    assert shop.json("walk", "list") == []


def test_supervised_mode_writes_on_the_decision(shop):
    shop.confirmed("mode", "set", "supervised")
    assert shop.json("walk", "decide", "gw-6", "ratify")["outcome"] == "done"


def test_undo_puts_everything_back_and_says_what_it_cannot(project):
    item = project.add("Tidy", "--label", "old")
    before = project.json("items")
    modify(
        project,
        item,
        "priority P0",
        "assign sam",
        "label new",
        "unlabel old",
        "comment -n 'hi'",
        "follow-up More",
        "status in_progress",
    )
    changed = project.item(item)
    assert changed["priority"] == 0
    assert changed["assignee"] == "sam"
    assert changed["labels"] == ["new"]
    assert [each["title"] for each in project.json("items")] == ["Tidy", "More"]
    undone = project.confirmed("walk", "undo")
    assert project.json("items") == before
    assert "Cannot be taken back: comment on it: \"-n 'hi'\"" in undone["summary"]
    assert "no decision to undo" in project.run("walk", "undo").err


def test_actions_on_a_beads_file_stay_pending_and_lead_the_next_agenda(project):
    project.beads(bead("b-1"), bead("b-2", priority=0))
    file = (project.root / ".beads/issues.jsonl").read_bytes()
    assert modify(project, "b-1", "priority 1")["writes"][0]["state"] == "pending"
    summary = (project.root / project.json("walk", "end")["summary_path"]).read_text()
    assert "1 action not yet in the tracker" in summary
    assert next((e["id"], e["kind"]) for e in project.json("agenda")) == ("b-1", "unapplied")
    assert (project.root / ".beads/issues.jsonl").read_bytes() == file


def test_undoing_a_pending_action_drops_it(project):
    project.beads(bead("b-1"))
    modify(project, "b-1", "priority 1")
    project.json("walk", "undo")
    assert project.json("walk", "show")["decisions"][0]["actions"][0]["state"] == "dropped"


def test_an_answer_resolves_an_escalation_and_undo_opens_it_again(shop):
    modify(shop, "gw-9", "answer Whole orders only")
    assert [(e["state"], e["answer"]) for e in shop.json("escalations", "--all")] == [
        ("resolved", "Whole orders only")
    ]
    shop.json("walk", "undo")
    assert shop.ids("escalations") == ["esc-1"]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        (["gw-404", "ratify"], "there is no item 'gw-404'"),
        (["gw-4", "approve"], "unknown decision"),
        (["gw-4", "modify"], "modify needs --action"),
        (["gw-4", "modify", "--action", "priority 9"], "not a priority"),
        (["gw-4", "modify", "--action", "close", "--action", "status open"], "only one new status"),
        (["gw-4", "defer", "--until", "2001-01-01"], "not in the future"),
        (["gw-4", "handoff", "--to", "nobody"], "unknown persona"),
        (["git:uncommitted", "modify", "--action", "close"], "no tracker to write to"),
    ],
)
def test_a_bad_decision_is_refused_and_nothing_is_kept(shop, words, complaint):
    result = shop.run("walk", "decide", *words)
    assert result.code in (1, 2)
    assert complaint in result.err
    assert shop.events("walk.") == []


def test_the_summary_has_the_decisions_and_never_overwrites(shop):
    shop.json(
        "walk",
        "decide",
        "gw-4",
        "reject",
        "--note",
        "Start with the stock check",
    )
    shop.confirmed("walk", "decide", "gw-6", "ratify")
    first = shop.json("walk", "end", "--label", "../New Year")["summary_path"]
    assert re.fullmatch(r"docs/walks/\d{4}-\d\d-\d\d-new-year.md", first)
    text = (shop.root / first).read_text()
    assert "Turned down: Keep it in the queue at P0\n  - Start with the stock check" in text
    assert 'Close it: "Every child is closed"' in text
    assert "Model cost: $0.00" in text
    shop.json("walk", "start")
    assert shop.json("walk", "end", "--label", "New Year")["summary_path"] != first
    assert (shop.root / first).read_text() == text


def test_a_walk_stays_open_if_its_summary_cannot_be_written(shop):
    shop.json("walk", "start")
    shop.write("docs", "a file, where the folder should be")
    assert "cannot write the summary" in shop.run("walk", "end").err
    assert shop.json("walk", "show")["state"] == "active"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("fri", "2027-01-08"),
        ("Monday", "2027-01-04"),
        ("2w", "2027-01-15"),
        ("tomorrow", "2027-01-02"),
        ("2027-03-01", "2027-03-01"),
    ],
)
def test_dates_typed_on_a_friday(typed, meant):
    assert future_day(typed, midnight("2027-01-01") + 3600) == meant


@given(st.text(max_size=12))
def test_any_text_is_a_future_day_or_is_refused(text):
    try:
        assert future_day(text, time.time()) > str(datetime.date.today())
    except UsageError as error:
        assert str(error)


_VALUES = {
    Kind.PRIORITY: ["0", "3"],
    Kind.STATUS: ["open", "in_progress", "cancelled"],
    Kind.ASSIGN: ["", "a"],
    Kind.LABEL: ["x", "y"],
    Kind.UNLABEL: ["x", "y"],
    Kind.CLOSE: ["", "why"],
    Kind.DEFER: ["2d", "9w"],
}


@given(
    st.lists(
        st.sampled_from([(kind, v) for kind, values in _VALUES.items() for v in values]), min_size=1
    )
)
def test_each_action_takes_effect_and_its_inverse_restores_the_item(steps):
    def fields(item):
        return item.status, item.priority, item.assignee, set(item.labels), item.defer_until

    item, now = Item("i", "", "builtin", labels=("x",)), midnight("2027-01-01")
    for kind, value in steps:
        action = make_action(kind, "i", value, now)
        restored = after = applied(item, action, "lead", now)
        assert took_effect(action, item, after)
        for back in inverse(item, action):
            restored = applied(restored, back, "lead", now)
        assert fields(restored) == fields(item)
        item = after


def test_undo_overwrites_nothing_that_came_later(project):
    item = project.add("Work")
    modify(project, item, "status in_progress", "priority 0")
    project.confirmed("item", "close", item)
    assert "Changed since, so it stays: start it" in project.confirmed("walk", "undo")["summary"]
    assert project.item(item)["status"] == "closed"
    assert project.item(item)["priority"] == 2
