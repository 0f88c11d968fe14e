"""A tracker that cannot be read is never taken for a clear one: in CI, on a branch or with no cache."""

import os
import shutil

import pytest

from gembawalk.config.workspace import discover
from tests.support.github import REMOTE, refusal, serving
from tests.support.project import bead

SHIP = ("gate", "check", "--to", "shipping")
BUG = bead("bug-1", issue_type="bug", priority=0)


@pytest.fixture
def hub(monkeypatch, project):
    project.commit("Start")
    with serving(monkeypatch, project) as server:
        yield server


def reasons(project, *words):
    return " ".join(each["reason"] for each in project.json(*words, code=3)["violations"])


def left_out(project, *words):
    checks = project.json(*words)["checks"]
    return {each["title"]: each["detail"] for each in checks if each["check"] == "tracker"}


def share(project, *flags):
    shared = project.json("share", *flags)
    project.commit("Share the record")
    return shared["trackers"]


def delete_the_cache(project):
    shutil.rmtree(discover(project.root).cache_dir)


def test_a_tracker_that_the_record_names_holds_in_ci(project, hub, tmp_path, monkeypatch):
    project.beads(bead("a-1"))
    hub.issue()
    assert share(project) == ["beads", "github"]
    ci = project.clone(tmp_path / "ci")
    assert "names github, which is not set up here" in reasons(ci, *SHIP)
    ci.git("remote", "set-url", "origin", REMOTE)
    ci.json(*SHIP)
    delete_the_cache(ci)
    monkeypatch.setenv("GH_TOKEN", "")
    assert "gh is not logged in" in reasons(ci, *SHIP)
    assert share(ci) == ["beads", "github"]


def test_a_lone_github_remote_holds_until_it_is_switched_off(project, hub, monkeypatch):
    monkeypatch.setenv("GH_TOKEN", "")
    assert "the GitHub remote cannot be read: gh is not logged in" in reasons(project, *SHIP)
    project.commit("No issues", {".gemba/gembawalk.toml": "[github]\nenabled = false\n"})
    project.json(*SHIP)


@pytest.mark.parametrize("fault", ["not logged in", "HTTP 403"])
def test_beside_another_tracker_it_is_listed_as_not_checked(project, hub, monkeypatch, fault):
    project.beads(bead("a-1"))
    if fault == "HTTP 403":
        hub.fail(refusal(403, "No"))
    else:
        monkeypatch.setenv("GH_TOKEN", "")
    assert fault in left_out(project, *SHIP)["GitHub"]


def test_deleting_the_cache_does_not_forget_github(project, hub, monkeypatch):
    project.add("Another tracker is in use too")
    hub.issue(labels=["auth"])
    project.json("item", "close", "gh-1", code=3)
    monkeypatch.setenv("GH_TOKEN", "")
    delete_the_cache(project)
    assert "gh is not logged in" in reasons(project, *SHIP)
    assert [each["item"] for each in project.json("escalations")] == ["gh-1"]


def test_deleting_the_cache_does_not_make_an_emptied_export_clear(project):
    project.beads(BUG)
    project.json("phase", "set", "shipping", code=3)
    project.beads()
    delete_the_cache(project)
    assert "has become empty" in reasons(project, "phase", "set", "shipping")


def test_deleting_the_cache_does_not_make_an_old_export_current(project, bd):
    project.json("item", "add", "Data loss", "--type", "bug", "--priority", "0")
    project.beads(bead("a-1"))
    os.utime(project.root / ".beads/issues.jsonl", (1e9, 1e9))
    (project.root / ".beads/metadata.json").write_text("{}")
    for database in project.root.glob(".beads/*dolt"):
        shutil.rmtree(database)
    delete_the_cache(project)
    assert "older than what bd last showed" in reasons(project, *SHIP)


def test_a_tracker_leaves_the_record_only_on_purpose(project):
    project.beads(bead("a-1"))
    share(project)
    assert "still has items" in project.run("share", "--forget", "beads").err
    assert "names no tracker 'jira'" in project.run("share", "--forget", "jira").err
    shutil.rmtree(project.root / ".beads")
    assert share(project) == ["beads"]
    assert "share --forget beads" in reasons(project, *SHIP)
    assert share(project, "--forget", "beads") == []
    project.json(*SHIP)


def test_the_record_is_in_a_format_that_the_first_release_refuses(project):
    project.json("share")
    assert "\nformat = 2\n" in (project.root / ".gemba/record.toml").read_text()


@pytest.fixture
def branch(project):
    """Nothing is shared, so only the base's export says what is auth work."""
    project.beads(bead("e-1", labels=["auth"]), bead("a-1", parent="e-1"), BUG)
    project.commit("Start")
    project.git("switch", "-qc", "work")
    project.commit("Sign in (a-1)", {"login.py": "ok = 1\n"})
    return project


ELSEWHERE = {".beads/metadata.json": '{"jsonl_export": "mine.jsonl"}', ".beads/mine.jsonl": ""}
WEAKENINGS = {
    "relabelled": lambda p: p.beads(
        bead("e-1"), bead("a-1", parent="e-1"), BUG | {"priority": 3, "issue_type": "task"}
    ),
    "moved": lambda p: p.beads(bead("e-1"), bead("a-1"), BUG | {"status": "closed"}),
    "emptied": lambda p: p.beads(),
    "deleted": lambda p: shutil.rmtree(p.root / ".beads"),
    "pointed elsewhere": lambda p: p.commit("Point", ELSEWHERE),
}


@pytest.mark.parametrize("how", WEAKENINGS)
def test_a_branch_cannot_edit_the_backlog_out_of_its_way(branch, how):
    WEAKENINGS[how](branch)
    branch.commit("Tidy")
    assert "No review is recorded" in reasons(branch, "gate", "check", "a-1", "--from", "main")
    assert "bug-1" in reasons(branch, *SHIP, "--from", "main")


def test_a_branch_may_file_and_close_items(branch):
    closed = bead("a-3", parent="a-2", status="closed")
    branch.beads(bead("e-1", labels=["auth"]), bead("a-1", parent="e-1"), BUG, bead("a-2"), closed)
    branch.json("gate", "check", "a-2", "--from", "main", "--phase", "validating")


def test_ci_scans_a_commit_once(branch, monkeypatch):
    from gembawalk.trackers import secret_scanner

    branch.json("gate", "check", "a-1", "--from", "main", code=3)
    monkeypatch.delattr(secret_scanner, "run")
    branch.json("gate", "check", "a-1", "--from", "main", code=3)
