"""A commit that an item has set aside waits by itself, until it is accepted or linked by hand."""

import pytest

from tests.support.project import bead, days_ago

TIDYING = {".gitattributes": "bin/* eol=lf\n"}


def tidied(project, age=None):
    project.beads(bead("bd-1", "Retry a webhook", status="closed", closed_at=days_ago(0)))
    project.commit("Start", age=40)
    sha = project.commit("Tidy (bd-1)", TIDYING, age=age)
    project.commit("Retry (bd-1)", {"retry.py": "TRIES = 3\n"})
    return f"commit:{sha[:7]}"


@pytest.mark.parametrize("age", [None, 20])
def test_it_waits_whatever_its_age_and_after_its_item_is_accepted(project, age):
    stray = tidied(project, age)
    assert sorted(project.ids("finished")) == ["bd-1", stray]
    project.json("item", "accept", "bd-1")
    assert project.ids("finished") == [stray]
    project.json("item", "accept", stray)
    assert project.ids("finished") == []


def test_it_does_not_wait_if_its_item_is_too_old_to_wait(project):
    project.beads(bead("bd-1", "Retry a webhook", status="closed", closed_at=days_ago(19)))
    project.commit("Tidy (bd-1)", TIDYING, age=21)
    project.commit("Retry (bd-1)", {"retry.py": "TRIES = 3\n"}, age=20)
    assert project.ids("finished") == []


@pytest.mark.parametrize("age", [None, 20])
def test_linked_by_hand_it_counts_towards_its_item_at_once(project, age):
    stray = tidied(project, age)
    assert [each["files"] for each in project.json("finished")] == [1, 1]
    project.json("item", "link", "bd-1", stray.removeprefix("commit:"))
    assert [(each["id"], each["files"]) for each in project.json("finished")] == [("bd-1", 2)]
