"""The GitHub adapter, through the real `gh`, against the stand-in."""

import math
import os
import shutil
import time

import pytest
from msgspec.structs import replace

from gembawalk.config import settings
from gembawalk.config.workspace import discover
from gembawalk.core.backlog import sources
from gembawalk.domain.base import dates
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.actions import Action, Kind, inverse, took_effect
from gembawalk.domain.work.evidence import ADDED
from gembawalk.domain.work.items import PULL_REQUEST, STATUSES, Item
from gembawalk.trackers.github import api, diffs, mirror
from gembawalk.trackers.github.labels import Labels
from gembawalk.trackers.source import POLL, NotSetUpError
from gembawalk.trackers.tracker import Tracker
from tests.support.github import (
    DROP,
    HANG,
    Reply,
    graphql_error,
    rate_limit,
    refusal,
    secondary_rate_limit,
    serving,
)
from tests.support.github_repository import Issue

AWKWARD = "--help 'a' \"b\"\n@notes.txt {owner}/:repo $(true) `id` ; \\n \\u001b 100% ✓ 🐛\n-x"


def patch(*lines):
    head = "diff --git a/cart.py b/cart.py\n--- a/cart.py\n+++ b/cart.py\n"
    return f"{head}@@ -0,0 +1,{len(lines)} @@\n" + "".join(f"+{line}\n" for line in lines)


@pytest.fixture
def hub(monkeypatch, project):
    with serving(monkeypatch, project) as server:
        yield server


async def adapter(project):
    async with project.session() as session:
        return (await sources.present(session)).get("github")


@pytest.fixture
async def github(hub, project):
    return await adapter(project)


async def read(github):
    return {item.id: item for item in (await github.read()).items}


def lasting(item):
    """Without what no undo can put back."""
    return replace(item, updated_at=0, closed_at=0, comments=())


def added(evidence):
    return [line.text for _, line in evidence.lines(ADDED, lambda _: True)]


def cached(project):
    return {path: path.read_bytes() for path in discover(project.root).cache_dir.rglob("*.json")}


# Finding the repository


@pytest.mark.parametrize(
    ("url", "host"),
    [
        ("https://github.com/example/shop.git", "github.com"),
        ("https://lead:secret@GitHub.com/example/shop/", "github.com"),
        ("git@github.com:example/shop.git", "github.com"),
        ("ssh://git@ssh.github.com:443/example/shop", "github.com"),
        ("git@named.example:example/shop.git", "named.example"),
        ("https://listed.example/example/shop", "listed.example"),
        ("https://other.example/example/shop", None),
        ("https://github.com.other.example/example/shop", None),
        ("https://github.com@other.example/example/shop", None),
        ("https://github.com/example/..", None),
        ("https://github.com/example/{repo}", None),
        ("../example/shop", None),
    ],
)
async def test_only_the_users_own_hosts_count(project, isolated, monkeypatch, url, host):
    monkeypatch.setenv("GH_HOST", "named.example")
    (config := isolated / "config/gh").mkdir(parents=True)
    (config / "hosts.yml").write_text("listed.example:\n    users:\n        other.example:\n")
    project.git("remote", "add", "origin", url)
    found = await adapter(project)
    assert (found and (found.repo.host, str(found.repo))) == (host and (host, "example/shop"))


async def test_the_default_repository_comes_before_origin(project):
    assert await adapter(project) is None
    project.git("remote", "add", "main", "git@github.com:example/shop.git")
    project.git("remote", "add", "origin", "git@github.com:lead/shop.git")
    assert str((await adapter(project)).repo) == "lead/shop"
    for chosen, repo in (("base", "example/shop"), ("example/till", "example/till")):
        project.git("config", "remote.main.gh-resolved", chosen)
        assert str((await adapter(project)).repo) == repo
    project.settings("[github]\nenabled = false")
    assert await adapter(project) is None


async def test_detection_and_preview_ask_nothing(hub, github):
    item = Item("gh-1", "One", "github", labels=("P2", "blocked"), status="blocked")
    assert isinstance(github, Tracker)
    assert await github.stamp() == POLL
    assert github.unwritable() == ""
    for kind, value, words in (
        (Kind.PRIORITY, "1", "add the label P1, remove the label P2"),
        (Kind.PRIORITY, "2", "nothing: it is already so"),
        (Kind.STATUS, "cancelled", "remove the label blocked, close the issue as not planned"),
        (Kind.ASSIGN, "@lead", "set the assignees to lead"),
        (Kind.STATUS, "pinned", "nothing: GitHub has no status 'pinned'"),
    ):
        assert github.preview(Action(kind, item.id, value), item) == words
    assert not hub.requests


# Reading


def test_what_labels_mean():
    labels = Labels(settings.GitHub(True, {"Sev A": 0, "P1": 3}, {"Ouch": "bug"}))
    for priority, names in {
        0: ["P0", "priority/critical", "priority/critical-urgent", "urgent", "sev a"],
        1: ["priority: high", "High Priority", "🔥 prio-1", "P-high", "priority/important-soon"],
        2: ["p2p", "high", "P5", "priority: unknown", "priority/important-longterm"],
        3: ["priority::low", "P3: nice to have", "P1"],
        4: ["p4", "priority/backlog"],
    }.items():
        assert {name: labels.priority([name]) for name in names} == dict.fromkeys(names, priority)
    assert labels.priority(["P3", "P0"]) == 0
    for names, native, kind in (
        (["kind/bug", "enhancement"], "", "bug"),
        (["enhancement"], "", "feature"),
        (["ouch"], "", "bug"),
        (["bug"], "Feature", "feature"),
        (["Epic"], "Task", "epic"),
        (["type: spike"], "", "spike"),
        (["type: gate", "debug"], "Pull request", "task"),
    ):
        assert labels.type(names, native) == kind
    assert labels.status(["Status: In-Progress"]) == ("in_progress", 0)
    assert labels.status(["wip", "blocked", "deferred until 2030-13-45"]) == ("blocked", 0)
    assert labels.for_priority(1, []) == "priority: 1"


async def test_issues_are_read_whole(hub, github):
    epic, blocker = hub.issue(labels=["epic"]), hub.issue(state="CLOSED", reason="NOT_PLANNED")
    foreign = Issue(1, "Elsewhere", 1, 1, repository="till")
    talk = [f"Remark {n}" for n in range(170)]
    issue = hub.issue(
        "Totals are wrong",
        body="Off by one",
        type="Bug",
        labels=["priority: high", "in progress"],
        assignees=["second", "first"],
        comments=talk,
        parent=epic,
        blocked_by=[blocker, foreign],
    )
    issue.comments[0] = (None, talk[0], issue.created)
    stray = hub.issue(parent=foreign)
    items = await read(github)
    item = items[issue.id]
    assert replace(lasting(item), created_at=0) == Item(
        "gh-3",
        "Totals are wrong",
        "github",
        status="in_progress",
        type="bug",
        priority=1,
        labels=("in progress", "priority: high"),
        description="Off by one",
        assignee="first, second",
        parents=(epic.id,),
        blockers=(blocker.id,),
        url=issue.url,
    )
    assert [comment.text for comment in item.comments] == talk
    assert item.comments[0].author == "ghost"
    assert item.created_at == int(issue.created)
    assert items[epic.id].type == "epic"
    assert items[blocker.id].status == "cancelled"
    assert items[stray.id].parents == ()
    assert await github.fetch(issue.id) == item


async def test_review_and_check_states(hub, github):
    expected = {
        hub.pull(**fields).id: states
        for fields, states in (
            ({}, ("open", "waiting", "")),
            ({"draft": True, "checks": "PENDING"}, ("open", "draft", "pending")),
            ({"decision": "APPROVED", "checks": "SUCCESS"}, ("open", "approved", "passing")),
            ({"decision": "REVIEW_REQUIRED", "reviews": ["APPROVED"]}, ("open", "waiting", "")),
            ({"reviews": ["APPROVED", "CHANGES_REQUESTED"]}, ("open", "changes_requested", "")),
            ({"reviews": ["APPROVED"], "checks": "ERROR"}, ("open", "approved", "failing")),
            ({"state": "MERGED", "checks": "FAILURE"}, ("closed", "waiting", "failing")),
            ({"state": "CLOSED"}, ("cancelled", "waiting", "")),
        )
    }
    items = await read(github)
    assert {id: (i.status, i.review, i.checks) for id, i in items.items()} == expected
    assert {item.type for item in items.values()} == {PULL_REQUEST}
    assert await github.fetch("gh-3") == items["gh-3"]

    hub["gh-3"].checks = "FAILURE"  # which does not move its time of update
    assert (await read(github))["gh-3"].checks == "failing"


async def test_a_large_backlog_is_paged_and_then_only_its_changes_are_read(hub, github, project):
    for _ in range(2500):
        hub.issue(labels=["bug", "P3"], comments=["Seen again"])
    first = await read(github)
    assert list(first) == [f"gh-{n}" for n in range(1, 2501)]
    assert sum("issues(first: 100, states: OPEN" in r.query for r in hub.requests) == 25

    hub.requests.clear()
    hub[7].touch(title="Renamed")
    hub[8].touch(state="CLOSED", closed=time.time())
    new, pull = hub.issue(age=0), hub.pull(age=0)
    second = await read(await adapter(project))
    changed = {id for id, item in second.items() if first.get(id) != item}
    assert changed == {"gh-7", "gh-8", new.id, pull.id}
    assert len(second) == 2502
    assert len(hub.requests) == 3
    assert not any("issues(first: 100, states" in request.query for request in hub.requests)


async def test_what_is_deleted_disappears(hub, github, monkeypatch):
    kept, live, pull, done = hub.issue(), hub.issue(), hub.pull(), hub.issue(state="CLOSED")
    await read(github)
    hub.delete(pull)
    assert pull.id not in await read(github)
    hub.delete(live)
    new = hub.issue(age=0)  # so GitHub's count alone is as it was
    assert list(await read(github)) == [kept.id, done.id, new.id]
    hub.delete(done)
    monkeypatch.setattr(mirror, "REREAD_SECONDS", 0)
    assert list(await read(github)) == [kept.id, new.id]
    with pytest.raises(GembaError, match="has no gh-2; it may have been deleted"):
        await github.fetch(live.id)


async def test_only_closed_items_are_bounded(hub, github, monkeypatch):
    monkeypatch.setattr(mirror, "MAX_CLOSED_ISSUES", 2)
    for age in (40, 10, 20):
        hub.issue(state="CLOSED", age=age)
    hub.issue(age=4000)
    assert list(await read(github)) == ["gh-2", "gh-3", "gh-4"]


async def test_an_issue_reopened_during_the_first_read_is_not_lost(hub, github):
    issue = hub.issue(state="CLOSED")

    def reopen(request):
        if "states: CLOSED" in request.query:
            issue.touch(state="OPEN")

    hub.fail(DROP, when=reopen)
    assert (await read(github))[issue.id].live


async def test_a_read_is_never_behind_a_fetch(hub, github):
    epic, child = hub.issue(), hub.issue()
    await read(github)
    child.parent = epic
    fetched = await github.fetch(child.id)
    assert fetched.parents == (epic.id,)
    assert (await read(github))[child.id] == fetched


async def test_a_damaged_cache_is_rebuilt(hub, github, project):
    hub.issue()
    before = await read(github)
    for path in cached(project):
        assert path.parent.stat().st_mode & 0o077 == 0
        path.write_bytes(b'{"records": \xff')
    assert await read(await adapter(project)) == before


async def test_an_older_server_is_not_asked_for_what_it_lacks(hub, github):
    issue = hub.issue()
    error = graphql_error("Field 'blockedBy' doesn't exist on type 'Issue'")
    hub.fail(error, when=lambda request: "blockedBy" in request.query, times=math.inf)
    assert list(await read(github)) == [issue.id]


# Writing

DAY, LATER = "2090-03-01", "2090-04-01"
BUSY = {"labels": ["priority: high", "WIP", "area/cart"], "assignees": ["first", "second"]}
DEFERRED = {"labels": [f"deferred until {DAY}"]}
CHANGES = [
    *((BUSY, Kind.STATUS, status) for status in STATUSES),
    (BUSY, Kind.PRIORITY, "0"),
    (BUSY, Kind.PRIORITY, "2"),
    ({}, Kind.PRIORITY, "4"),
    ({"labels": ["P1", "P3"]}, Kind.PRIORITY, "3"),
    (BUSY, Kind.ASSIGN, "Lead"),
    (BUSY, Kind.ASSIGN, ""),
    ({}, Kind.ASSIGN, "lead"),
    (BUSY, Kind.LABEL, "auth"),
    (BUSY, Kind.UNLABEL, "area/cart"),
    (BUSY, Kind.CLOSE, "Shipped"),
    (BUSY, Kind.DEFER, DAY),
    ({}, Kind.STATUS, "in_progress"),
    (DEFERRED, Kind.DEFER, LATER),
    (DEFERRED, Kind.DEFER, ""),
    ({"labels": ["on hold"]}, Kind.DEFER, DAY),
    ({"state": "CLOSED", "labels": ["blocked"]}, Kind.STATUS, "open"),
    ({"state": "CLOSED"}, Kind.STATUS, "cancelled"),
    ({"state": "CLOSED", "reason": "DUPLICATE"}, Kind.STATUS, "in_progress"),
    ({"state": "CLOSED", "reason": "NOT_PLANNED"}, Kind.DEFER, DAY),
    ({"pull": True}, Kind.CLOSE, ""),
    ({"pull": True, "state": "CLOSED"}, Kind.STATUS, "blocked"),
]


@pytest.mark.parametrize(("seed", "kind", "value"), CHANGES)
async def test_an_action_takes_effect_may_be_repeated_and_is_undone(
    hub, github, project, seed, kind, value
):
    issue = hub.issue(**seed)
    action, before = Action(kind, issue.id, value), await github.fetch(issue.id)
    await github.apply(action, before)
    after = await github.fetch(issue.id)
    assert took_effect(action, before, after)
    assert kind is not Kind.STATUS or after.status == value
    if kind is Kind.DEFER and value:
        assert after.defer_until == dates.midnight(value)

    await github.apply(action, before)
    now = await github.fetch(issue.id)
    assert lasting(now) == lasting(after)
    assert now.comments == after.comments

    later = await adapter(project)
    for back in inverse(before, action):
        await later.apply(back, now)
        now = await later.fetch(issue.id)
    assert lasting(now) == lasting(before)
    assert issue.said == ([value] if kind is Kind.CLOSE and value else [])


@pytest.mark.parametrize("carried_out", [False, True])
@pytest.mark.parametrize("step", range(3))
async def test_a_close_that_is_cut_short_says_its_reason_once(hub, github, step, carried_out):
    issue = hub.issue(labels=["blocked"])
    action, before = Action(Kind.CLOSE, issue.id, "Not\r\nneeded "), await github.fetch(issue.id)
    hub.fail(DROP, when=lambda request: request.mutation, skip=step, carried_out=carried_out)
    with pytest.raises(GembaError):
        await github.apply(action, before)
    now = await github.fetch(issue.id)
    assert took_effect(action, before, now) == (step == 2 and carried_out)
    await github.apply(action, now)
    assert issue.state == "CLOSED"
    assert issue.labels == []
    assert issue.said == [action.value]


async def test_the_hooks_surround_a_mutation(hub, github):
    issue, seen = hub.issue(), []
    hub.before_mutation = hub.after_mutation = lambda request: seen.append(issue.said)
    await github.apply(Action(Kind.COMMENT, issue.id, "Once"), await github.fetch(issue.id))
    assert seen == [[], ["Once"]]


async def test_the_teams_labels_are_written_before_the_usual_ones(hub, project):
    project.settings('[github.priority_labels]\n"Drop-Everything" = 0')
    hub.label("priority/high")
    github, issue = await adapter(project), hub.issue(labels=["P3"])
    for level, old, new in (
        ("0", "P3", "Drop-Everything"),
        ("1", "Drop-Everything", "priority/high"),
    ):
        action, before = Action(Kind.PRIORITY, issue.id, level), await github.fetch(issue.id)
        assert github.preview(action, before) == f"add the label {new}, remove the label {old}"
        await github.apply(action, before)
        assert issue.labels == [new]


async def test_awkward_text_arrives_as_typed(hub, github):
    names = ["a/b c", "-x", "größe 🐛", "{owner}", ":repo", "50%?#&+", ".", ".."]
    issue = hub.issue(labels=["kept"])
    action, before = Action(Kind.COMMENT, issue.id, AWKWARD), await github.fetch(issue.id)
    await github.apply(action, before)
    for name in names:
        await github.apply(Action(Kind.LABEL, issue.id, name), before)
    assert issue.said == [AWKWARD]
    assert issue.labels == ["kept", *names]
    after = await github.fetch(issue.id)
    assert took_effect(action, before, after)
    for name in names:
        await github.apply(Action(Kind.UNLABEL, issue.id, name), after)
    assert issue.labels == ["kept"]


async def test_a_comment_that_gh_shows_differently_still_counts_as_posted(hub, github):
    issue = hub.issue()
    before = await github.fetch(issue.id)
    for _ in range(2):
        await github.apply(Action(Kind.CLOSE, issue.id, "Saw \x1b[31mred\x07"), before)
    assert issue.said == ["Saw \x1b[31mred\x07"]


async def test_filing_and_finding_it_again(hub, github):
    epic, started = hub.issue(labels=["enhancement"]), time.time()
    draft = Item("", "-t @x {repo}", "", type="feature", priority=1, description=AWKWARD)
    draft = replace(draft, labels=("auth",), parents=(epic.id,))
    hub.issue(draft.title, body=AWKWARD).touch()  # an old one with the same words
    assert await github.created(draft, started) is None
    hub.fail(DROP, when=lambda request: request.mutation, carried_out=True)
    with pytest.raises(GembaError):
        await github.create(draft)
    item = await github.fetch(await github.created(draft, started))
    assert item.id == "gh-3"
    assert item.title == draft.title
    assert item.description == AWKWARD
    assert item.type == "feature"
    assert item.priority == 1
    assert item.parents == (epic.id,)
    assert item.labels == ("auth", "enhancement", "P1")
    spike = await github.fetch(await github.create(Item("", "Try it", "", type="spike")))
    assert spike.id == "gh-4"
    assert spike.type == "spike"
    assert spike.labels == ("type: spike",)


async def test_what_github_cannot_do_is_refused_before_any_write(hub, github):
    merged = await github.fetch(hub.pull(state="MERGED", assignees=["first"]).id)
    for kind, value, cause in (
        (Kind.STATUS, "open", "is merged"),
        (Kind.ASSIGN, "stranger", "'stranger' cannot be assigned"),
        (Kind.PHASE, "design", "not something that is written"),
    ):
        with pytest.raises(GembaError, match=cause):
            await github.apply(Action(kind, merged.id, value), merged)
    for parent, cause in ((merged.id, "is a pull request"), ("bd-1", "not a GitHub issue")):
        with pytest.raises(GembaError, match=cause):
            await github.create(Item("", "Child", "", parents=(parent,)))
    assert not hub.mutations


async def test_a_refused_write_names_its_cause_and_loses_nothing(hub, github):
    issue = hub.issue(labels=["P0"])
    before = await github.fetch(issue.id)
    with pytest.raises(GembaError, match="HTTP 422: Validation Failed: name is too long"):
        await github.apply(Action(Kind.LABEL, issue.id, "x" * 51), before)
    for kind, value in ((Kind.PRIORITY, "3"), (Kind.UNLABEL, "P0")):
        hub.fail(refusal(404, "Not Found"))
        with pytest.raises(GembaError, match="HTTP 404"):
            await github.apply(Action(kind, issue.id, value), before)
    assert issue.labels == ["P0"]


# Evidence


async def test_a_diff_is_fetched_once_for_each_head(hub, github, project):
    issue = hub.issue()
    pull = hub.pull("Fix totals", diff=patch("total = 1"), closes=[issue])
    hub.pull(diff=patch("abandoned"), closes=[issue], state="CLOSED")
    items = await read(github)
    evidence = await github.evidence(items[pull.id])
    assert [(c.sha, c.subject) for c in evidence.commits] == [(pull.head, "Fix totals (#2)")]
    assert added(evidence) == ["total = 1"]
    assert evidence.incomplete_reason == ""
    hub.requests.clear()
    assert await (await adapter(project)).evidence(items[issue.id]) == evidence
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


# Failures

EMPTY = {"nodes": [], "pageInfo": {"hasNextPage": False, "endCursor": None}}
ENDLESS = {"nodes": [], "pageInfo": {"hasNextPage": True, "endCursor": None}}


async def test_a_failure_part_way_names_its_cause_and_leaves_the_cache(hub, github, project):
    issue, pull = hub.issue(), hub.pull()
    await read(github)
    kept = cached(project)
    issue.touch(title="Changed")
    pull.touch(title="Changed")
    for reply, cause in (
        (rate_limit(), "GitHub's rate limit is reached, until 20"),
        (graphql_error("API rate limit exceeded", "RATE_LIMITED"), "GitHub's rate limit"),
        (secondary_rate_limit(), "secondary rate limit"),
        (refusal(429, "Slow down", retry_after=5), "rate limit"),
        (refusal(403, "SAML enforcement\nis on"), "HTTP 403: SAML enforcement is on"),
        (Reply(502, b"<html>\nBad Gateway", {"Content-Type": "text/html"}), "HTTP 502$"),
        (graphql_error("Timed out", data={"repository": {"page": EMPTY}}), "answer: Timed out"),
        (Reply(200, b"<html>", {"Content-Type": "text/html"}), "cannot be read"),
        (Reply(200, b'{"data": {"repo', {"Content-Length": 999}), "cannot be read"),
        (Reply(200, b""), "cannot be read"),
        (Reply(200, []), "cannot be read"),
        (Reply(200, {"data": {"repository": None}}), "nothing on example/shop"),
        (Reply(200, {"data": {"repository": {}}}), "cannot be read"),
        (Reply(200, {"data": {"repository": {"page": EMPTY | {"nodes": [None]}}}}), "cannot be"),
        (Reply(200, {"data": {"repository": {"page": ENDLESS}}}), "pages do not follow"),
        (DROP, "could not reach github.localhost"),
    ):
        hub.fail(reply, skip=1)
        with pytest.raises(GembaError, match=cause) as failure:
            await (await adapter(project)).read()
        assert "\n" not in str(failure.value)
        assert not isinstance(failure.value, NotSetUpError)
        assert cached(project) == kept
    assert {item.title for item in (await read(github)).values()} == {"Changed"}


async def test_nothing_is_asked_while_a_rate_limit_lasts(hub, github):
    hub.fail(secondary_rate_limit(retry_after=0))
    hub.fail(rate_limit())
    for _ in range(3):
        with pytest.raises(GembaError, match="rate limit"):
            await github.read()
    assert len(hub.requests) == 2


async def test_a_silent_server_times_out(hub, github, monkeypatch):
    monkeypatch.setattr(api, "SECONDS", 0.5)
    hub.fail(HANG)
    with pytest.raises(GembaError, match=r"gh did not finish within 0\.5 s"):
        await github.read()


async def test_a_repository_that_is_gone_is_not_an_empty_one(hub, project):
    project.git("config", "remote.origin.gh-resolved", "example/gone")
    github = await adapter(project)
    for attempt in (github.read(), github.fetch("gh-1")):
        with pytest.raises(GembaError, match="Could not resolve to a Repository"):
            await attempt


async def test_gh_missing_or_logged_out_is_not_set_up(hub, github, monkeypatch, tmp_path):
    for token in ("expired", ""):
        monkeypatch.setenv("GH_TOKEN", token)
        with pytest.raises(NotSetUpError, match="gh auth login"):
            await github.read()
    monkeypatch.setenv("PATH", str(tmp_path))
    assert "gh is not installed" in github.unwritable()
    with pytest.raises(NotSetUpError, match="gh is not installed"):
        await github.read()


async def test_settings_for_a_terminal_do_not_disturb_it(hub, github, monkeypatch):
    for name in ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG"):
        monkeypatch.setenv(name, "1")
    issue = hub.issue()
    assert (await github.fetch(issue.id)).title == issue.title
