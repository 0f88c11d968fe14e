"""A pull request's diff and its commits, as evidence."""

import os
import random
import shutil
import string

import pytest

from gembawalk.domain.work.evidence import Evidence
from gembawalk.trackers.github import diffs
from tests.support.github import (
    DROP,
    refusal,
)
from tests.support.github_adapter import added, cached, patch, read


async def test_a_diff_is_fetched_once_for_each_head(hub, github, adapter):
    issue = hub.issue()
    pull = hub.pull("Fix totals", diff=patch("total = 1"), closes=[issue])
    hub.pull(diff=patch("abandoned"), closes=[issue], state="CLOSED")
    items = await read(github)
    evidence = await github.evidence(items[pull.id])
    assert [(c.sha, c.subject) for c in evidence.commits] == [(pull.head, "Fix totals (#2)")]
    assert added(evidence) == ["total = 1"]
    assert evidence.incomplete_reason == ""
    hub.requests.clear()
    assert await (await adapter()).evidence(items[issue.id]) == evidence
    assert not hub.requests

    pull.touch(diff=patch("red = '\x1b[31m'", "caf\udce9"))
    await github.fetch(pull.id)
    assert (await read(github))[issue.id].revisions == (f"pr:2:{pull.head}",)
    hub.pull(diff=patch("more"), closes=[issue], state="MERGED", age=0)
    evidence = await github.evidence((await read(github))[issue.id])
    assert added(evidence) == ["red = '\x1b[31m'", "caf�", "more"]
    assert evidence.incomplete_reason == ""


async def test_a_diff_that_cannot_be_had_is_a_gap(hub, github, monkeypatch):
    monkeypatch.setattr(diffs, "MAX_DIFF_BYTES", 1 << 20)
    huge, long = hub.pull(diff=None), hub.pull(diff=patch("x" * (1 << 20)))
    moved, odd, fine = (
        hub.pull(diff=patch("old")),
        hub.pull(diff="<html>"),
        hub.pull(diff=patch("a")),
    )
    items = await read(github)
    moved.touch(diff=patch("new"))
    hub.fail(refusal(502, "Bad Gateway"), when=lambda request: request.path == "pulls/5")
    for pull, cause in (
        (huge, "exceeded the maximum"),
        (long, "limit of 1 MB"),
        (moved, "has changed"),
        (odd, "not a diff"),
        (fine, "HTTP 502"),
    ):
        evidence = await github.evidence(items[pull.id])
        assert cause in evidence.incomplete_reason
        assert not evidence.commits
    assert added(await github.evidence(items[fine.id])) == ["a"]


@pytest.mark.without_gh
async def test_old_diffs_make_room_for_new_ones(hub, github, project, monkeypatch):
    monkeypatch.setattr(diffs, "MAX_CACHE_BYTES", 1500)
    for _ in range(2):
        await github.evidence(await github.fetch(hub.pull(diff=patch("x" * 1000)).id))
    assert [path.name[:6] for path in cached(project) if "diff" in path.name] == ["diff-2"]


async def test_an_older_gh_is_not_given_a_flag_that_it_lacks(hub, github, tmp_path, monkeypatch):
    (older := tmp_path / "gh").write_text(
        '#!/bin/sh\ncase "$*" in *--allow-escape-sequences*)\n'
        'echo "unknown flag: --allow-escape-sequences" >&2; exit 1;; esac\n'
        f'exec "{shutil.which("gh")}" "$@"\n'
    )
    older.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    assert added(await github.evidence(await github.fetch(hub.pull(diff=patch("a")).id))) == ["a"]


TOKEN = "ghp_" + "".join(random.Random(1).choices(string.ascii_letters + string.digits, k=36))


@pytest.fixture
def branch(project):
    """Three commits that name gh-1. The first adds a secret, and the second takes it out."""
    project.commit("Start", {"cart.py": "total = 0\n"})
    project.git("switch", "-qc", "work")
    project.commit("Call the till, fixes #1", {"till.py": f'key = "{TOKEN}"\n'})
    project.commit("Read the key, fixes #1", {"till.py": "key = read()\n"})
    project.commit("Sum it, fixes #1", {"cart.py": "total = 1\n", "logo.png": b"\0\1"})
    project.git("switch", "-q", "main")
    project.commit("Add notes", {"notes.txt": "Later\n"})
    return "work"


def own_lines(evidence):
    return [added(Evidence((commit,))) for commit in evidence.replaced]


OWN_LINES = [[f'key = "{TOKEN}"'], ["key = read()"], ["total = 1"]]


@pytest.mark.parametrize("how", ["open", "merged", "squashed", "rebased", "not fetched"])
@pytest.mark.without_gh
def test_an_issue_shows_its_pull_request_once_and_a_removed_secret_is_found(
    hub, project, branch, how
):
    issue = hub.issue(state="CLOSED", age=0)
    state = "OPEN" if how == "open" else "MERGED"
    pull = hub.pull_from(project, branch, "Fix totals", closes=[issue], state=state)
    if how == "merged":
        project.git("merge", "--no-ff", "-m", "Merge pull request #2 from example/work", branch)
    elif how == "squashed":
        project.git("merge", "--squash", branch)
        project.commit("Fix totals (#2)")
    elif how == "rebased":
        project.git("cherry-pick", f"main..{branch}")
    if how != "open":
        project.git("branch", "-D", branch)
    shown = project.item(issue.id)
    assert [(each["sha"], each["link"]) for each in shown["commits"]] == [(pull.head, "cited")]
    (waiting,) = [each for each in project.json("finished") if each["id"] == issue.id]
    assert "secret_in_diff" in [reason["rule"] for reason in waiting["reasons"]]


async def test_all_commits_come_in_one_request_and_only_once(hub, github, project, adapter, branch):
    item = await github.fetch(hub.pull_from(project, branch).id)
    hub.requests.clear()
    evidence = await github.evidence(item)
    assert added(evidence) == ["total = 1", "key = read()"]
    assert own_lines(evidence) == OWN_LINES
    assert evidence.replaced[0].subject == "Call the till, fixes #1"
    assert evidence.incomplete_reason == ""
    assert await (await adapter()).evidence(item) == evidence
    assert [request.path for request in hub.requests] == ["pulls/1", "graphql", "pulls/1"]


async def test_a_lone_commit_needs_no_request_of_its_own(hub, github):
    item = await github.fetch(hub.pull(diff=patch("a")).id)
    hub.requests.clear()
    await github.evidence(item)
    assert len(hub.requests) == 2


async def test_quoted_patches_merges_and_empty_commits_add_no_lines(hub, github, project, branch):
    project.git("switch", "-q", branch)
    quoted = project.git("format-patch", "--stdout", "-1", "HEAD~2")
    project.commit(f"Quote a patch\n\n{quoted}", {"more.py": "more = 1\n"})
    project.git("merge", "-m", "Catch up", "main")
    project.commit("Run the checks again")
    evidence = await github.evidence(await github.fetch(hub.pull_from(project, branch).id))
    assert own_lines(evidence) == [*OWN_LINES, ["more = 1"], [], []]
    assert evidence.incomplete_reason == ""


async def test_commits_too_large_together_are_fetched_one_by_one(hub, github, project, branch):
    pull = hub.pull_from(project, branch)
    pull.mails = None
    item = await github.fetch(pull.id)
    hub.fail(DROP, when=lambda request: request.path.startswith("commits/"), skip=1)
    cut_short = await github.evidence(item)
    assert "some commits of #1 are missing" in cut_short.incomplete_reason
    assert own_lines(cut_short) == OWN_LINES[:1]
    evidence = await github.evidence(item)
    assert own_lines(evidence) == OWN_LINES
    assert evidence.incomplete_reason == ""


@pytest.mark.parametrize("cause", ["lists only 2", "taking too long", "exceeded the maximum"])
@pytest.mark.without_gh
async def test_commits_past_a_limit_are_a_gap(hub, github, project, branch, monkeypatch, cause):
    pull = hub.pull_from(project, branch)
    pull.mails = None
    if cause == "lists only 2":
        hub.most_commits = 2
    elif cause == "taking too long":
        pull.commits[2].diff = None
    else:
        monkeypatch.setattr(diffs, "MAX_SINGLE_COMMITS", 2)
    item = await github.fetch(pull.id)
    evidence = await github.evidence(item)
    assert cause in evidence.incomplete_reason
    assert added(evidence) == ["total = 1", "key = read()"]
    assert own_lines(evidence) == OWN_LINES[:2]
    hub.requests.clear()
    assert await github.evidence(item) == evidence
    assert not hub.requests
