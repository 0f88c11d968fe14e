"""Each of these is a way in which unread work could pass for accepted."""

import pytest

from gembawalk.cli.command import AGENT_VARIABLE
from gembawalk.core.changes import accepting, decisions
from gembawalk.core.finished import queue
from gembawalk.core.sync.sync import sync
from gembawalk.domain.walk.outcome import Answer
from gembawalk.domain.walk.walk import Choice, Verb
from gembawalk.domain.work.actions import Action, Kind
from tests.support.project import days_ago
from tests.support.screen import walking


def test_a_new_commit_on_an_item_that_was_closed_long_ago_waits(week):
    week.finish("w-1", ago=40)
    assert week.groups() == {}
    week.project.commit("Mend it (w-1)", {"w-1.py": "name = 'mended'\n"})
    assert week.groups() == {"w-1": "routine"}


def test_a_commit_that_only_moves_lines_brings_an_item_back(week):
    week.finish("w-1", {"pay.py": "check()\npay()\n"})
    week.accept("w-1")
    week.project.commit("Reorder (w-1)", {"pay.py": "pay()\ncheck()\n"})
    assert "w-1" in week.groups()


def test_accepting_one_rename_does_not_accept_the_next(week):
    week.project.git("mv", "README.md", "one.md")
    week.project.commit("Rename it")
    week.accept("--routine")
    week.project.git("mv", "one.md", "two.md")
    sha = week.project.commit("Rename it again")
    assert [*week.groups()] == [f"commit:{sha[:7]}"]


def test_a_revert_of_the_last_commit_brings_an_item_back(week):
    week.finish("w-1")
    week.project.commit("Check it (w-1)", {"check.py": "check()\n"})
    week.accept("w-1")
    week.project.git("revert", "--no-edit", "HEAD")
    assert "w-1" in week.groups()


def test_work_waits_again_when_its_reopening_is_dropped(week):
    week.finish("w-1")
    week.project.confirmed("item", "send-back", "w-1", "--note", "No")
    assert week.groups() == {}
    week.project.json("actions", "drop", str(week.project.json("actions")[-1]["id"]))
    assert week.groups() == {"w-1": "look"}


def test_deferred_work_is_not_accepted_with_the_routine(week):
    week.finish("w-1")
    week.finish("w-2")
    week.project.json("walk", "decide", "w-1", "defer", "--until", "1w")
    assert week.accept("--routine") == ["w-2"]


async def test_a_commit_that_came_after_the_item_was_shown_is_not_accepted(week):
    week.finish("w-1", labels=["needs-review"])
    async with walking(week.project) as walk:
        walk.app.walk.ui.stop_watching()
        week.project.commit("More (w-1)", {"more.py": "more()\n"})
        week.groups()
        await walk.press("r")
        await walk.shows("has gained a commit since it was shown")
    assert "w-1" in week.groups()


def close_on_a_walk(project, item):
    project.confirmed("walk", "decide", item, "modify", "--action", "close Done")


def close_in_a_batch(project, item):
    project.confirmed("item", "change", item, "--action", "close Done")


@pytest.mark.parametrize("close", [close_on_a_walk, close_in_a_batch])
def test_what_the_operator_closed_returns_with_a_commit_that_is_dated_earlier(project, close):
    item = project.add("Total the cart")
    project.commit(f"Total it ({item})", {"cart.py": "total = 1\n"})
    close(project, item)
    project.commit(f"Note that it is done ({item})")
    assert project.ids("finished") == []
    project.commit(f"Round it ({item})", {"cart.py": "total = 2\n"}, age=1)
    assert project.ids("finished") == [item]


async def test_a_commit_that_came_after_the_item_was_shown_is_not_closed_with_it(project):
    item = project.add("Total the cart")
    shown = [project.commit(f"Total it ({item})", {"cart.py": "total = 1\n"})]
    project.commit(f"Round it ({item})", {"cart.py": "total = 2\n"})
    choice = Choice(item, Verb.MODIFY, (Action(Kind.CLOSE, item, "Done"),))
    async with project.session() as session:
        first = await decisions.decide(session, choice, Answer(), seen_commits=shown)
        await decisions.decide(session, choice, Answer(first.nonce), seen_commits=shown)
    assert project.ids("finished") == [item]


async def test_a_list_that_is_accepted_late_leaves_out_what_was_sorted_meanwhile(week):
    week.finish("w-1")
    async with week.project.session() as session:
        await sync(session)
        shown = await queue.listed(session)
        week.project.commit("More (w-1)", {"more.py": "more()\n"})
        week.groups()
        await accepting.accept(session, shown)
    assert "w-1" in week.groups()


@pytest.mark.parametrize(("deferred", "labels"), [("w-1", ["human"]), ("finished:routine", [])])
def test_deferred_work_comes_back_when_it_gains_a_commit(week, deferred, labels):
    week.finish("w-1", labels=labels)
    assert deferred in week.project.ids("agenda")
    week.project.json("walk", "decide", deferred, "defer", "--until", "3w")
    assert deferred not in week.project.ids("agenda")
    week.project.commit("More (w-1)", {"more.py": "more()\n"}, age=2)
    assert deferred in week.project.ids("agenda")


def test_a_deferred_list_comes_back_when_work_joins_it(week):
    week.finish("w-1")
    week.project.json("walk", "start")
    week.project.json("walk", "decide", "finished:routine", "defer", "--until", "3w")
    assert "finished:routine" not in week.project.ids("agenda")
    week.finish("w-2")
    assert "finished:routine" in week.project.ids("agenda")


def test_deferred_work_is_not_accepted_with_its_list(week):
    week.finish("w-1")
    week.finish("w-2")
    week.project.json("walk", "start")
    week.project.json("walk", "decide", "w-1", "defer", "--until", "1w")
    week.project.json("walk", "decide", "finished:routine", "ratify")
    assert [*week.groups()] == ["w-1"]


def test_work_that_arrives_late_waits_whatever_its_dates(week):
    week.file("w-1")
    week.project.commit("Export", age=30)
    assert week.groups() == {}
    sha = week.project.commit("Mend a typo", {"notes.txt": "typo\n"}, age=20)
    week.close("w-1", ago=15)
    assert week.groups().keys() == {"w-1", f"commit:{sha[:7]}"}


def test_a_second_closing_in_the_same_second_waits(week):
    week.finish("w-1")
    week.accept("w-1")
    closed = week.beads["w-1"]
    week.file("w-1", age=0.5)
    assert week.groups() == {}
    week.file(**closed | {"updated_at": days_ago(0)})
    assert "w-1" in week.groups()


def test_a_commit_that_was_sent_back_is_not_taken_for_accepted_after_a_rebase(project):
    project.commit("Start", {"README.md": "A shop\n"}, age=60)
    sha = project.commit("Mend a typo", {"notes.txt": "typo\n"}, age=1)
    project.confirmed("item", "send-back", f"commit:{sha[:7]}", "--note", "No")
    assert [each["state"] for each in project.json("briefing")["sent_back"]] == ["reopened"]
    project.git("commit", "-q", "--amend", "-m", "Mend the typo")
    assert [each["title"] for each in project.json("finished")] == ["Mend the typo"]


@pytest.mark.parametrize("subject", ["Check it", "Check it (w-1)"])
def test_a_change_that_is_applied_again_after_its_revert_waits(week, subject):
    week.finish("w-1")
    week.project.commit(subject, {"check.md": "Check\n"})
    week.project.git("revert", "--no-edit", "HEAD")
    week.accept(*week.groups())
    week.project.commit(f"{subject}, again", {"check.md": "Check\n"})
    assert len(week.groups()) == 1


@pytest.mark.parametrize(
    "words",
    [
        ["item", "accept", "--routine"],
        ["walk", "decide", "gw-1", "ratify"],
        ["item", "close", "gw-1", "--override", "Because"],
        ["review", "gw-1", "--persona", "security", "--note", "Read"],
    ],
)
def test_an_agents_shell_cannot_make_the_operators_moves(project, done, monkeypatch, words):
    monkeypatch.setenv(AGENT_VARIABLE, "1")
    assert "only the operator may" in project.run(*words).err
