"""Reading which commit closed which item from the history of a Beads export."""

import json

import pytest

from gembawalk.domain.base.dates import instant
from gembawalk.domain.evidence.inference.clues import Closing
from gembawalk.trackers.beads import closings
from gembawalk.trackers.beads.closings import read_closings
from gembawalk.trackers.git.commands import Git

EXPORT = ".beads/issues.jsonl"


def line(id, status="closed", **fields):
    return json.dumps({"id": id, "status": status, **fields})


def export(project, *lines):
    return project.commit("Sync", {EXPORT: "".join(f"{each}\n" for each in lines)})


async def found(project, revisions="HEAD"):
    shas = project.git("rev-list", revisions).split()
    read = await read_closings(Git(project.root), EXPORT, shas)
    return {(closing.item, closing.sha) for closing in read}


async def test_a_closing_has_its_commit_its_times_and_its_company(project):
    stamp = "2026-03-01T10:00:00Z"
    export(project, line("a", "open"), line("b", "open"), line("c", "open"))
    sha = export(project, line("a", closed_at=stamp), line("b"), line("c", "in_progress"))
    at = float(project.git("log", "-1", "--format=%at"))
    assert await read_closings(Git(project.root), EXPORT, [sha]) == [
        Closing("a", sha, at, instant(stamp), together=2),
        Closing("b", sha, at, 0, together=2),
    ]


async def test_rewriting_every_line_closes_nothing_again(project):
    first = export(project, line("a"), line("b"), line("c", "open"))
    second = export(project, line("c", v=2), line("b", v=2), line("a", v=2))
    assert await found(project) == {("a", first), ("b", first), ("c", second)}


async def test_a_reopened_item_has_each_closing(project):
    first = export(project, line("a"))
    export(project, line("a", "open"))
    second = export(project, line("a"))
    assert await found(project) == {("a", first), ("a", second)}


async def test_only_the_range_is_read(project):
    old = export(project, line("a"))
    new = export(project, line("a"), line("b"))
    assert await found(project, f"{old}..{new}") == {("b", new)}


async def test_a_closing_on_a_branch_is_not_the_merges(project):
    export(project, line("a", "open"))
    project.git("switch", "-qc", "topic")
    sha = export(project, line("a"))
    project.git("switch", "-q", "main")
    project.git("merge", "-q", "--no-ff", "-m", "Merge", "topic")
    assert await found(project) == {("a", sha)}


@pytest.mark.parametrize(
    "junk",
    [
        b"<<<<<<< HEAD\n=======\n>>>>>>> topic",
        b'{"id": "torn", "status": "closed", "tit',
        b'{"id": "\xff", "status": "closed"}',
        b'{"id": 7, "status": null}\n[1]',
        b"\0\0\0",
        b'{"x": ' + b"[" * 100_000,
    ],
    ids=["markers", "torn", "not UTF-8", "wrong types", "NUL", "deep"],
)
async def test_unreadable_lines_are_skipped(project, junk):
    sha = project.commit("Sync", {EXPORT: junk + b"\n" + line("a").encode()})
    assert await found(project) == {("a", sha)}


async def test_an_export_marked_as_binary_is_read(project):
    project.write(".gitattributes", "*.jsonl binary\n")
    sha = export(project, "\ufeff" + line("a") + "\r")
    assert await found(project) == {("a", sha)}


async def test_a_copy_of_the_export_that_git_lacks_is_passed_over(project):
    export(project, line("a", "open"))
    blob = project.git("rev-parse", f"HEAD:{EXPORT}")
    export(project, line("a"))
    sha = export(project, line("a"), line("b"))
    (project.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    assert await found(project) == {("b", sha)}


async def test_small_batches_give_the_same_closings(project, monkeypatch):
    monkeypatch.setattr(closings, "MAX_BATCH_BYTES", 150)
    shas = [export(project, *(line(f"i{n}") for n in range(last + 1))) for last in range(5)]
    assert await found(project) == {(f"i{n}", sha) for n, sha in enumerate(shas)}
