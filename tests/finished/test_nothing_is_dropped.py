"""Each of these is a way in which unread work could pass for accepted."""

import pytest

from gembawalk.cli.command import AGENT_VARIABLE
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
