"""`gate check` in CI and git hooks, and the record that carries gates to another clone."""

import os
import re
import subprocess
from pathlib import Path

import pytest

from tests.support.project import COMMAND, ROOT, bead


@pytest.fixture
def origin(project):
    project.beads(bead("a-1", labels=["auth"]), bead("bug-1", issue_type="bug", priority=1))
    project.commit("Sign in (a-1)", {"check.py": "ok = 1\n"})
    return project


def shared(project):
    project.json("share")
    project.commit("Share the record")
    return project


def test_it_exits_3_when_held_and_changes_nothing(origin):
    assert origin.json("gate", "check", "a-1", code=3)["outcome"] == "held"
    assert not (origin.root / ".git" / "gembawalk").exists()
    origin.add("Something of our own")
    before = (state := origin.root / ".git/gembawalk/state.db").read_bytes()
    origin.json("gate", "check", "--to", "shipping", code=3)
    origin.json("gate", "check", "--to", "commercialization", "--phase", "shipping")
    origin.json("gate", "check", "a-1", "--start")
    assert state.read_bytes() == before
    assert origin.run("gate", "check").code == 2


def test_what_was_cleared_locally_clears_in_a_fresh_clone(origin, tmp_path):
    origin.json("review", "a-1", "--persona", "security", "--note", "Read it")
    origin.confirmed("phase", "set", "shipping", override="Not in this release")
    origin.confirmed("phase", "set", "validating")
    clone = shared(origin).clone(tmp_path / "ci")
    clone.json("gate", "check", "a-1")
    clone.json("gate", "check", "--to", "shipping")
    clone.commit("More (a-1)", {"check.py": "ok = 2\n"})
    clone.json("gate", "check", "a-1", code=3)


def test_an_override_of_a_command_survives_committing_the_record(project, tmp_path):
    project.commit("Start", {".gemba/gembawalk.toml": 'test_command = "false"\n'})
    project.json("trust")
    project.confirmed("phase", "set", "shipping", override="Known failure")
    clone = shared(project).clone(tmp_path / "ci")
    clone.json("gate", "check", "--to", "shipping", "--phase", "building", code=3)
    clone.json("gate", "check", "--to", "shipping", "--phase", "building", "--trust")


def test_a_clone_knows_the_built_in_trackers_bugs(project, tmp_path):
    project.add("Data loss", "--type", "bug", "--priority", "0")
    shared(project).clone(tmp_path / "ci").json("gate", "check", "--to", "shipping", code=3)


def test_a_shallow_clone_fails_closed(origin, tmp_path):
    origin.json("review", "a-1", "--persona", "security", "--note", "Read it")
    clone = shared(origin).clone(tmp_path / "ci", "--depth=1")
    assert "shallow" in clone.run("gate", "check", "a-1").out


def test_a_teammate_takes_the_record_over_only_by_confirming(origin, tmp_path):
    origin.confirmed("phase", "set", "validating")
    clone = shared(origin).clone(tmp_path / "teammate")
    assert [each["kind"] for each in clone.json("escalations")] == ["shared_record"]
    assert clone.json("phase")["phase"] == "building"
    clone.confirmed("share", "--take")
    assert clone.json("phase")["phase"] == "validating"
    assert clone.json("escalations") == []


def test_sharing_keeps_what_a_teammate_shared(origin, tmp_path):
    origin.json("review", "a-1", "--persona", "security", "--note", "From the first clone")
    clone = shared(origin).clone(tmp_path / "teammate")
    clone.json("share")
    assert "From the first clone" in (clone.root / ".gemba/record.toml").read_text()


def test_the_documented_recipe_holds_a_pull_request_that_weakens_its_own_gate(origin, tmp_path):
    page = (ROOT / "docs" / "gates.md").read_text()
    recipe = re.search(r'(?m)^gembawalk gate check "\$ITEM".*', page)[0]

    def ci(clone):
        path = f"{Path(COMMAND).parent}{os.pathsep}{os.environ['PATH']}"
        env = os.environ | {"PATH": path, "BASE": "origin/main", "ITEM": "a-1"}
        return subprocess.run(["sh", "-c", recipe], cwd=clone.root, env=env).returncode

    clone = shared(origin).clone(tmp_path / "pull-request")
    clone.beads(bead("a-1"))
    clone.commit(
        "Tidy", {".gemba/personas/security.toml": 'id = "security"\n[purview]\nchecks = []\n'}
    )
    assert ci(clone) == 3
    origin.json("review", "a-1", "--persona", "security", "--note", "Read it")
    shared(origin)
    clone.git("fetch", "-q")
    assert ci(clone) == 0


def test_a_withdrawn_ruling_does_not_live_on_in_the_record(project, tmp_path):
    project.beads(bead("a-1"))
    project.json("item", "not-auth", "a-1", "--reason", "Only colours")
    shared(project).beads(bead("a-1", labels=["auth"], age=0))
    shared(project).clone(tmp_path / "ci").json("gate", "check", "a-1", code=3)


def test_sharing_never_replaces_a_teammates_phase_or_items(origin, tmp_path):
    origin.confirmed("phase", "set", "validating")
    origin.add("Theirs")
    clone = shared(origin).clone(tmp_path / "teammate")
    assert "take it over first" in clone.run("share").err
    clone.add("Ours")
    assert "has another gw-1" in clone.run("share").err
    assert clone.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("change", "event"),
    [
        (bead("a-2", status="in_progress", age=0), "item.moved"),
        (bead("a-2", status="closed", labels=["auth"], age=0), "purview.bypassed"),
        (bead("e-1", issue_type="epic", age=0), "epic.create"),
    ],
    ids=["started", "closed past a gate", "new epic"],
)
def test_what_a_clone_only_notices_in_the_tracker_does_not_drop_the_record(
    project, tmp_path, change, event
):
    reviewed = bead("a-1", labels=["auth"])
    project.beads(reviewed, bead("a-2"))
    project.commit("Sign in (a-1)", {"check.py": "ok = 1\n"})
    project.json("review", "a-1", "--persona", "security", "--note", "Read it")
    project.confirmed("phase", "set", "validating")
    clone = shared(project).clone(tmp_path / "ci")
    clone.json("escalations")
    clone.beads(reviewed, change)
    clone.json("escalations")
    assert clone.events(event)
    checked = clone.run("gate", "check", "a-1")
    assert "in the validating phase" in checked.out
    assert checked.code == 0
