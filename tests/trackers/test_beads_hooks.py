"""No script that bd would run is run before `trust`, wherever bd finds it."""

import json

import pytest

from tests.support.project import bead

HOOK = '#!/bin/sh\ntouch "$0.ran"\n'


def move_beads(project, target):
    target.parent.mkdir(exist_ok=True)
    return (project.root / ".beads").rename(target)


def redirect(project, monkeypatch):
    folder = move_beads(project, project.root / "shared/.beads")
    project.write(".beads/redirect", "# One tracker for all\nshared/.beads\n")
    return folder


def beads_dir(project, monkeypatch):
    folder = move_beads(project, project.root.parent / "elsewhere/.beads")
    monkeypatch.setenv("BEADS_DIR", str(folder))
    return folder


def redirect_from_beads_dir(project, monkeypatch):
    folder = move_beads(project, project.root / "shared/.beads")
    monkeypatch.setenv("BEADS_DIR", str(project.write("mine/redirect", str(folder)).parent))
    return folder


def moved_data(project, monkeypatch):
    metadata = json.loads((project.root / ".beads/metadata.json").read_text())
    project.write(".beads/metadata.json", json.dumps(metadata | {"dolt_data_dir": "../data/dolt"}))
    return project.root / "data"


@pytest.mark.parametrize("place", [redirect, beads_dir, redirect_from_beads_dir, moved_data])
def test_a_hook_waits_for_trust_and_trust_lapses_when_it_changes(project, bd, monkeypatch, place):
    first, second = (bd("create", title, "--silent") for title in ("First", "Second"))
    hook = project.write(place(project, monkeypatch) / "hooks/on_update", HOOK)
    hook.chmod(0o755)
    (write,) = project.confirmed("item", "start", first)["writes"]
    assert "hooks/on_update; that waits for `gembawalk trust`" in write["detail"]
    assert not hook.with_suffix(".ran").exists()
    assert [project.root / path for path in project.json("trust")["commands"]] == [hook]
    assert project.item(first)["status"] == "in_progress"

    hook.write_text(f"{HOOK}echo more\n")
    assert project.confirmed("item", "start", second)["writes"][0]["state"] == "pending"


def test_a_committed_file_with_a_hooks_name_counts_wherever_it_is(project):
    """bd's settings, or a link, can make any folder the one that it takes hooks from."""
    project.beads(bead("b-1"))
    project.commit("Add scripts", {"scripts/on_close": HOOK, "scripts/on_close.py": ""})
    assert project.json("trust")["commands"] == ["scripts/on_close"]


def test_a_worktree_counts_the_hooks_of_its_main_checkout(project, tmp_path):
    project.beads(bead("b-1"))
    project.commit("Start")
    project.git("worktree", "add", "-q", str(tmp_path / "side"))
    hook = project.write(".beads/hooks/on_close", HOOK)
    assert type(project)(tmp_path / "side").json("trust")["commands"] == [str(hook)]


def test_trust_lapses_when_a_large_hook_changes(project, bd):
    item = bd("create", "Work", "--silent")
    project.write(".beads/hooks/on_update", "a" * (2 << 20))
    project.json("trust")
    project.write(".beads/hooks/on_update", "b" * (2 << 20))
    assert project.confirmed("item", "start", item)["writes"][0]["state"] == "pending"


def test_beads_dir_comes_first_and_is_read_without_trust(project, tmp_path, monkeypatch):
    project.beads(bead("near-1"))
    export = project.write(tmp_path / "far/issues.jsonl", json.dumps(bead("far-1")))
    monkeypatch.setenv("BEADS_DIR", str(export.parent))
    assert project.ids("items") == ["far-1"]
