"""An export is as old as its data, and whatever relies on an old one says so."""

import os
import time

import pytest

from gembawalk.core.agents import serving
from gembawalk.core.agents.access import Access, Role
from gembawalk.domain.base.dates import DAY
from tests.support.project import Project, bead, days_ago
from tests.support.screen import walking

NOTE = (
    "note: beads is read from an export whose data is {} days old; "
    "any later change in the tracker is not seen"
)


@pytest.fixture
def old(project):
    """The newest record is 50 days old, and the export was committed 40 days ago."""
    project.beads(bead("b-1", age=50))
    project.commit("Export", age=40)
    project.commit("Later work", {"app.py": "pass\n"})
    return project


def said(project):
    return project.run("items").err.strip()


@pytest.mark.parametrize(
    "command",
    [
        "items",
        "agenda",
        "item show b-1",
        "item close b-1",
        "walk decide b-1 reject",
        "gate check b-1",
        "gate check --to shipping --json",
        "phase set shipping",
    ],
)
def test_a_command_gives_the_age_of_an_old_export_once(old, command):
    assert old.run(*command.split()).err.splitlines() == [NOTE.format(40)]


def test_a_clone_does_not_make_it_new(old, tmp_path):
    assert "data as of 40 days ago" in old.clone(tmp_path / "clone").run("doctor").out


def test_a_shallow_clone_goes_by_the_records(old, tmp_path):
    assert said(old.clone(tmp_path / "clone", "--depth=1")) == NOTE.format(50)


def test_a_rebase_does_not_make_it_new(project):
    project.beads(bead("b-1", age=50))
    project.git("add", "-A")
    project.git("commit", "-m", "Export", f"--date={days_ago(40)}")
    assert said(project) == NOTE.format(40)


def test_a_comment_counts_and_a_date_in_the_future_does_not(project):
    comment = {"text": "Still so", "created_at": days_ago(10)}
    project.beads(bead("b-1", age=50, comments=[comment]), bead("b-2", age=-900))
    project.commit("Export", age=40)
    assert said(project) == NOTE.format(10)


def test_a_quiet_backlog_that_was_just_exported_says_nothing(old):
    old.beads(bead("b-1", age=60))
    assert said(old) == ""


def test_outside_git_the_files_own_time_counts(tmp_path):
    project = Project(tmp_path / "plain")
    project.beads(bead("b-1", age=50))
    os.utime(project.root / ".beads/issues.jsonl", (0, time.time() - 20 * DAY))
    assert said(project) == NOTE.format(20)


def test_age_alone_holds_no_gate(old):
    assert old.json("gate", "check", "b-1")["outcome"] == "done"


async def test_an_agents_gate_check_gives_the_age(old):
    async with old.session() as session:
        outcome = await serving.check_gate(Access(session, Role.AGENT), "b-1", None, False)
    assert outcome.remarks == (NOTE.format(40),)


async def test_the_header_keeps_up_as_days_pass(project):
    project.beads(bead("b-1"))
    passed = 0
    async with walking(project, now=lambda: time.time() + passed) as walk:
        assert walk.board.overview.sources == "beads file"
        passed = 9 * DAY
        await walk.press("ctrl+r")
        await walk.shows("beads file, 9 days old")
