"""Reading GitHub, through the real `gh`, from the stand-in."""

import math
import time

import pytest
from msgspec.structs import replace

from gembawalk.config import settings
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.items import PULL_REQUEST, Item
from gembawalk.trackers.github import mirror
from gembawalk.trackers.github.labels import Labels
from tests.support.github import (
    DROP,
    graphql_error,
)
from tests.support.github_adapter import cached, lasting, read
from tests.support.github_repository import Issue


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


@pytest.mark.without_gh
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
            ({"queued": True}, ("open", "in_merge_queue", "")),
        )
    }
    items = await read(github)
    assert {id: (i.status, i.review, i.checks) for id, i in items.items()} == expected
    assert {item.type for item in items.values()} == {PULL_REQUEST}
    assert await github.fetch("gh-3") == items["gh-3"]

    hub["gh-3"].checks = "FAILURE"  # which does not move its time of update
    assert (await read(github))["gh-3"].checks == "failing"


@pytest.mark.without_gh
def test_a_pull_request_leaves_the_agenda_when_it_is_queued(hub, project):
    waiting, queued = hub.pull(), hub.pull()
    project.json("items")
    queued.queued = True
    assert project.ids("agenda") == [waiting.id]


@pytest.mark.without_gh
async def test_a_large_backlog_is_paged_and_then_only_its_changes_are_read(hub, github, adapter):
    for _ in range(2500):
        hub.issue(labels=["bug", "P3"], comments=["Seen again"])
    first = await read(github)
    assert list(first) == [f"gh-{n}" for n in range(1, 2501)]
    assert sum("issues(first: 100, states: OPEN" in r.query for r in hub.requests) == 25

    hub.requests.clear()
    hub[7].touch(title="Renamed")
    hub[8].touch(state="CLOSED", closed=time.time())
    new, pull = hub.issue(age=0), hub.pull(age=0)
    second = await read(await adapter())
    changed = {id for id, item in second.items() if first.get(id) != item}
    assert changed == {"gh-7", "gh-8", new.id, pull.id}
    assert len(second) == 2502
    assert len(hub.requests) == 3
    assert not any("issues(first: 100, states" in request.query for request in hub.requests)


@pytest.mark.without_gh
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


@pytest.mark.without_gh
async def test_only_closed_items_are_bounded(hub, github, monkeypatch):
    monkeypatch.setattr(mirror, "MAX_CLOSED_ISSUES", 2)
    for age in (40, 10, 20):
        hub.issue(state="CLOSED", age=age)
    hub.issue(age=4000)
    assert list(await read(github)) == ["gh-2", "gh-3", "gh-4"]


@pytest.mark.without_gh
async def test_an_issue_reopened_during_the_first_read_is_not_lost(hub, github):
    issue = hub.issue(state="CLOSED")

    def reopen(request):
        if "states: CLOSED" in request.query:
            issue.touch(state="OPEN")

    hub.fail(DROP, when=reopen)
    assert (await read(github))[issue.id].live


@pytest.mark.without_gh
async def test_a_read_is_never_behind_a_fetch(hub, github):
    epic, child = hub.issue(), hub.issue()
    await read(github)
    child.parent = epic
    fetched = await github.fetch(child.id)
    assert fetched.parents == (epic.id,)
    assert (await read(github))[child.id] == fetched


@pytest.mark.without_gh
async def test_a_damaged_cache_is_rebuilt(hub, github, project, adapter):
    hub.issue()
    before = await read(github)
    for path in cached(project):
        assert path.parent.stat().st_mode & 0o077 == 0
        path.write_bytes(b'{"records": \xff')
    assert await read(await adapter()) == before


async def test_an_older_server_is_not_asked_for_what_it_lacks(hub, github):
    issue = hub.issue()
    pull = hub.pull()
    for name, kind in (("blockedBy", "Issue"), ("isInMergeQueue", "PullRequest")):
        error = graphql_error(f"Field '{name}' doesn't exist on type '{kind}'")
        hub.fail(error, when=lambda request, name=name: name in request.query, times=math.inf)
    assert list(await read(github)) == [issue.id, pull.id]
