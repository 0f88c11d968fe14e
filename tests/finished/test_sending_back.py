"""Sending work back, and what becomes of it."""

import asyncio
import random
import time

import pytest

from gembawalk.core.writes import outbox
from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.finished.feedback import parse_comment
from gembawalk.domain.work.actions import Action, Kind
from tests.finished.week import CART, finish
from tests.trackers.test_writes import comments


@pytest.fixture(params=["built-in", "beads"])
def item(request, project):
    if request.param == "beads":
        request.getfixturevalue("bd")
    project.commit("Start", age=60)
    finish(project, name := project.add("Total the cart"))
    return name


def states(project):
    return [each["state"] for each in project.json("briefing")["sent_back"]]


def test_it_reopens_the_item_with_one_comment_that_stands_alone(project, item):
    remarks = ["--on", "cart.py:2=Round this", "--on", "cart.py:1-2=Name it"]
    project.confirmed("item", "send-back", item, "--note", "Cents are lost", *remarks)
    assert project.item(item)["status"] == "open"
    (comment,) = comments(project, item)
    assert comment.startswith("Cents are lost\n")
    assert "cart.py:2\n\n        price = sum(items)\n\nRound this" in comment
    assert "cart.py:1-2\n\n    def total(items):\n        price = sum(items)\n\nName it" in comment
    assert item not in project.ids("finished")


def test_work_that_comes_back_needs_a_look(project, done):
    project.confirmed("item", "send-back", done, "--note", "Cents are lost")
    assert states(project) == ["reopened"]
    finish(project, done, CART.replace("sum(items)", "round(sum(items), 2)"))
    (back,) = project.json("finished")
    assert back["group"] == "look"
    assert [reason["rule"] for reason in back["reasons"]] == ["sent_back"]
    assert states(project) == ["returned"]
    project.json("item", "accept", done)
    assert states(project) == ["accepted"]


def test_undo_closes_it_again_and_it_waits(project, done):
    project.confirmed("item", "send-back", done, "--note", "Cents are lost")
    project.confirmed("walk", "undo")
    assert project.item(done)["status"] == "closed"
    assert project.ids("finished") == [done]


def test_a_commit_with_no_item_gets_a_follow_up(project):
    sha = project.commit("Total the cart", {"cart.py": CART})[:7]
    project.confirmed("item", "send-back", f"commit:{sha}", "--on", "cart.py:2=Round this")
    (filed,) = project.json("items")
    assert filed["title"] == f"Rework {sha}: Total the cart"
    assert "Round this" in project.item(filed["id"])["description"]
    assert project.json("finished") == []
    finish(project, filed["id"], CART + "# Rounded\n")
    assert [each["reasons"][0]["rule"] for each in project.json("finished")] == ["sent_back"]


def test_work_that_returns_before_the_tracker_had_the_comment_is_not_held(week):
    week.finish("w-1")
    week.project.confirmed("item", "send-back", "w-1", "--note", "No")
    week.project.json("walk", "end")
    assert [each["kind"] for each in week.project.json("agenda")][:1] == ["unapplied"]
    week.close("w-1", ago=-1)
    assert [each["kind"] for each in week.project.json("agenda")][:1] == ["look"]


def test_a_reopening_that_waited_does_not_undo_a_later_closing(project, done):
    async def deliver_late():
        earlier = project.session(now=lambda: time.time() - 3600)
        async with earlier as session, session.write_transaction():
            await outbox.enqueue(session, [Action(Kind.STATUS, done, "open")], None)

    asyncio.run(deliver_late())
    (failed,) = project.json("actions")
    assert "closed again since" in failed["detail"]
    assert project.item(done)["status"] == "closed"
    assert project.json("actions", "retry", str(failed["id"]))["state"] == "applied"


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "needs a note"),
        (["--on", "cart.py=Round this"], "is not PATH:LINE=TEXT"),
        (["--on", "cart.py:9=Round this"], "cart.py:9 is not in"),
        (["--on", "till.py:1=Round this"], "till.py"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(project, done, flags, cause):
    assert cause in project.run("item", "send-back", done, *flags).err
    assert project.ids("finished") == [done]


def test_an_item_that_has_moved_on_is_refused(project, done):
    preview = project.json("item", "send-back", done, "--note", "No", code=4)
    project.confirmed("item", "start", done)
    late = project.run("item", "send-back", done, "--note", "No", "--confirm", preview["nonce"])
    assert "is in progress, not closed" in late.err


def test_any_place_and_remark_survive_being_typed():
    draw = random.Random(1)
    for _ in range(300):
        path = "a" + "".join(draw.choices("ab/.-_ é:", k=draw.randrange(8))) + "z"
        text = "t" + "".join(draw.choices("ab:1-= \n", k=draw.randrange(12))) + "t"
        read = parse_comment(f"{path}:{(line := draw.randrange(1, 999))}={text}")
        assert (read.path, read.line, read.text) == (path, line, text)
    with pytest.raises(UsageError):
        parse_comment("cart.py:2= ")
