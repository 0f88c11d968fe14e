"""Which commits are an item's evidence."""

import pytest

from gembawalk.core.backlog import work
from gembawalk.core.sync import sync
from tests.support.project import bead


def subjects(project, item):
    return [commit["subject"] for commit in project.item(item)["commits"]]


@pytest.fixture
def tracked(project):
    project.beads(bead("bd-a1"), bead("bd-a1.2"), bead("bd-a12"))
    project.commit("Start (bd-a1)")
    return project


def test_ids_match_whole_wherever_they_stand(tracked):
    for n, message in enumerate(
        ["bd-a1: lead", "Tail (bd-a1.2)", "Body\n\nCloses BD-A12.", "Not xbd-a1 or bd-a1-b"]
    ):
        tracked.commit(message, {f"{n}.py": "x = 1\n"})
    assert [subjects(tracked, item) for item in ("bd-a1", "bd-a1.2", "bd-a12")] == [
        ["bd-a1: lead"], ["Tail (bd-a1.2)"], ["Body"],
    ]  # fmt: skip


def test_merges_and_tracker_only_commits_are_no_evidence(tracked):
    tracked.git("switch", "-q", "-c", "topic")
    tracked.commit("Work (bd-a1)", {"a.py": "a = 1\n"})
    tracked.git("switch", "-q", "main")
    tracked.git("merge", "-q", "--no-ff", "-m", "Merge bd-a1", "topic")
    assert subjects(tracked, "bd-a1") == ["Work (bd-a1)"]
    assert "No evidence" in tracked.run("item", "show", "bd-a12").out


def test_new_commits_are_added_and_rewritten_ones_forgotten(tracked):
    tracked.commit("First (bd-a1)", {"a.py": "a = 1\n"})
    assert subjects(tracked, "bd-a1") == ["First (bd-a1)"]
    tracked.commit("Second (bd-a1)", {"a.py": "a = 2\n"})
    assert subjects(tracked, "bd-a1") == ["First (bd-a1)", "Second (bd-a1)"]
    tracked.git("commit", "-q", "--amend", "-m", "Second (bd-a12)")
    tracked.git("reflog", "expire", "--expire=now", "--all")
    tracked.git("gc", "-q", "--prune=now")
    assert subjects(tracked, "bd-a1") == ["First (bd-a1)"]


async def test_a_diff_keeps_odd_paths_and_line_numbers(tracked):
    tracked.commit("Base", {"my dir/é b.py": "one\ntwo\nthree\n"})
    tracked.commit("Edit (bd-a1)", {"my dir/é b.py": "one\n-- two\r\nthree\n", "logo.bin": b"\0\1"})
    async with tracked.session() as session:
        await sync.sync(session)
        evidence = await work.evidence(session, (await work.find(session, "bd-a1")).item)
    assert evidence.paths == ["logo.bin", "my dir/é b.py"]
    changed = [(n.sign, n.number, n.text) for n in evidence.files[1].lines if n.sign in "+-"]
    assert changed == [("-", 2, "two"), ("+", 2, "-- two")]
