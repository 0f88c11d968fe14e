"""The agenda does not wait for a great deal of finished work to be sorted, and says so."""

import pytest

from gembawalk.core.finished import sorting
from gembawalk.core.finished.sorting import MAX_TO_WAIT_FOR
from tests.support.project import bead, days_ago
from tests.support.servers import Server

UNSORTED, LIMIT = "finished:unsorted", 4
CONFLICT = {"m.py": "<<<<<<< HEAD\na = 1\n=======\na = 2\n>>>>>>> topic\n"}


@pytest.fixture
def low_limit(monkeypatch):
    monkeypatch.setattr(sorting, "MAX_TO_WAIT_FOR", LIMIT)


def finished_entries(project, *flags):
    entries = project.json("agenda", *flags)
    return [each["id"] for each in entries if each["section"] == "finished"]


def close_many(week, number):
    for each in range(number):
        week.close(f"w-many{each}")


def test_at_the_limit_the_agenda_sorts(project, week, low_limit):
    week.finish("w-marks", CONFLICT)
    close_many(week, LIMIT - 2)
    assert finished_entries(project) == ["w-marks", "finished:no_work"]


def test_past_the_limit_one_entry_stands_for_it_until_it_is_sorted(project, week, low_limit):
    week.finish("w-marks", CONFLICT)
    close_many(week, LIMIT - 1)
    week.file("w-urgent", priority=0)
    assert finished_entries(project) == [UNSORTED]
    assert finished_entries(project, "--all") == [UNSORTED]
    assert "w-urgent" in project.ids("agenda")
    assert "gembawalk finished" in project.run("agenda").out
    assert "gembawalk finished" in project.item(UNSORTED)["description"]

    project.json("finished")
    assert finished_entries(project) == ["w-marks", "finished:no_work"]


def test_only_what_is_new_counts_towards_the_limit(project, week, low_limit):
    close_many(week, LIMIT + 1)
    project.json("finished")
    week.finish("w-marks", CONFLICT)
    assert finished_entries(project) == ["w-marks", "finished:no_work"]


def test_work_that_was_routine_is_not_shown_so_while_more_is_unsorted(project, week, low_limit):
    week.finish("w-plain")
    week.finish("w-auth", labels=["auth"])
    assert finished_entries(project) == ["w-auth", "finished:routine"]
    project.commit("Merge it (w-plain)", CONFLICT)
    close_many(week, LIMIT)
    assert finished_entries(project) == ["w-auth", UNSORTED]


def test_accepting_routine_work_sorts_it_first(project, week, low_limit):
    week.finish("w-plain")
    week.finish("w-marks", CONFLICT)
    close_many(week, LIMIT)
    assert finished_entries(project) == [UNSORTED]
    assert project.run("item", "accept", UNSORTED).code != 0
    assert week.accept("--routine") == ["w-plain"]


def test_a_walk_sorts_it(project, week, low_limit):
    close_many(week, LIMIT + 1)
    project.json("walk", "start")
    assert finished_entries(project) == ["finished:no_work"]


def test_the_agenda_over_http_does_not_wait_either(project):
    closed = {"status": "closed", "closed_at": days_ago(1)}
    project.beads(*(bead(f"w-{n}", **closed) for n in range(MAX_TO_WAIT_FOR + 1)))
    with Server(project) as server:
        (entry,) = [each for each in server.agent("GET", "agenda") if each["section"] == "finished"]
    assert entry["kind"] == "unsorted"
    assert "1,001 closed items and commits" in entry["title"]
