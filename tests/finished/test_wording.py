"""Finished work says each thing once, and marks what could mislead."""

import pytest

from gembawalk.domain.base.text import unwrapped
from gembawalk.domain.walk.walk import Choice, Verb
from gembawalk.domain.work.actions import Action, Kind
from tests.support.screen import walking

FULL = "The cart now rounds each line before it adds them up, as the tax office"


def test_a_commit_is_not_shared_with_its_own_epic(project, week):
    week.file("w-top", issue_type="epic")
    week.file("w-epic", issue_type="epic", parent="w-top")
    week.close("w-1", parent="w-epic")
    week.close("w-2")
    project.commit("Total it (w-1) (w-2) (w-epic) (w-top)", {"cart.py": "total = 1\n"})
    assert project.item("w-1")["commits"][0]["shared_with"] == ["w-2"]
    assert project.item("w-top")["commits"][0]["shared_with"] == ["w-2"]


async def test_the_list_marks_a_size_that_is_shared(project, week):
    week.close("w-1")
    week.close("w-2")
    project.commit("Total it (w-1) (w-2)", {"cart.py": "total = 1\n"})
    week.finish("w-3")
    async with walking(project) as walk:
        lines = [line for line in walk.text.splitlines() if "Item w-" in line]
        assert sorted(line.split("Item ")[1][:3] for line in lines if "=" in line) == ["w-1", "w-2"]


async def test_an_epic_is_no_heading_over_itself_alone(project, week):
    week.close("w-epic", "Checkout", issue_type="epic")
    week.close("w-1", parent="w-epic", ago=30)
    async with walking(project) as walk:
        assert walk.pane("item").count("Checkout") == 1
        assert "see its children" in walk.pane("item")


async def test_a_reason_that_the_sidebar_gives_is_not_given_again(project, week):
    week.finish("w-1", {"cart.py": "<<<<<<< ours\nx = 2\n=======\nx = 3\n>>>>>>> theirs\n"})
    (found,) = project.json("finished")
    async with walking(project) as walk:
        await walk.shows("<<<<<<<", "sidebar")
        assert "▲ " in walk.pane("item")
        assert found["reasons"][0]["text"][:24] not in walk.pane("item")


async def test_a_commit_with_no_item_lists_its_files(project):
    project.commit("Mend a typo", {"notes.txt": "typo\n"})
    async with walking(project) as walk:
        await walk.press("l", "enter")
        await walk.shows("notes.txt new", "item")


def test_work_whose_change_cannot_be_read_needs_a_look(project, week):
    week.finish("w-1")
    blob = project.git("rev-parse", "HEAD:w-1.py")
    project.git("rm", "-q", "w-1.py")
    project.commit("Take it out (w-1)")
    (project.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert week.reasons("w-1") == ["incomplete"]


@pytest.mark.parametrize(
    ("kind", "batch", "word"),
    [(Kind.CLOSE, 7, "closed"), (Kind.LABEL, 7, "changed"), (Kind.LABEL, 0, "modified")],
)
def test_a_decision_is_called_by_what_it_does(kind, batch, word):
    assert str(Choice("w-1", Verb.MODIFY, (Action(kind, "w-1", "done"),), batch=batch)) == word


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (f"{FULL}\nasks.\n\nNothing else.", f"{FULL} asks.\n\nNothing else."),
        (f"- {FULL}\n  asks\n- And more", f"- {FULL} asks\n- And more"),
        (f"{FULL}\n- One\nTwo", None),
        (f"{FULL}\nRefs: w-1", None),
        (f"```\n{FULL}\ntotal = 1\n```", None),
        (f"    {FULL}\n    total = 1", None),
    ],
)
def test_only_lines_that_were_broken_to_fit_are_joined(message, shown):
    assert unwrapped(message) == (shown or message)
