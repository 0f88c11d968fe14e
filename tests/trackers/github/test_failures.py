"""What happens when GitHub, or `gh`, fails."""

import asyncio
import math
import re

import pytest

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.trackers.github import api, mirror
from gembawalk.trackers.source import NotSetUpError
from tests.support.github import (
    DROP,
    HANG,
    REMOTE,
    Reply,
    graphql_error,
    rate_limit,
    refusal,
    secondary_rate_limit,
)
from tests.support.github_adapter import cached, read
from tests.support.github_repository import Thread
from tests.support.project import Project

EMPTY = {"nodes": [], "pageInfo": {"hasNextPage": False, "endCursor": None}}
ENDLESS = {"nodes": [], "pageInfo": {"hasNextPage": True, "endCursor": None}}


async def test_a_failure_part_way_names_its_cause_and_leaves_the_cache(
    hub, github, project, adapter
):
    issue, pull = hub.issue(), hub.pull()
    await read(github)
    kept = cached(project)
    issue.touch(title="Changed")
    pull.touch(title="Changed")
    for reply, cause in (
        (refusal(403, "SAML enforcement\nis on"), "HTTP 403: SAML enforcement is on"),
        (Reply(503, b"<html>\nBad Gateway", {"Content-Type": "text/html"}), "HTTP 503$"),
        (graphql_error("It broke", data={"repository": {"page": EMPTY}}), "answer: It broke"),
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
            await (await adapter()).read()
        assert "\n" not in str(failure.value)
        assert not isinstance(failure.value, NotSetUpError)
        assert cached(project) == kept
    assert {item.title for item in (await read(github)).values()} == {"Changed"}


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (rate_limit(3000), "GitHub's rate limit is reached, until 20"),
        (graphql_error("API rate limit exceeded", "RATE_LIMITED"), "GitHub's rate limit"),
        (secondary_rate_limit(), "secondary rate limit"),
        (refusal(429, "Slow down", retry_after=600), "rate limit"),
    ],
)
async def test_a_rate_limit_pauses_other_processes_too(hub, github, tmp_path, reply, cause):
    hub.fail(reply)
    with pytest.raises(GembaError, match=cause):
        await github.read()
    other = Project(tmp_path / "other").init()
    other.git("remote", "add", "origin", REMOTE)
    assert cause in "".join(other.spawn("items").communicate())
    assert len(hub.requests) == 1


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


async def test_a_repository_that_is_gone_is_not_an_empty_one(hub, project, adapter):
    project.git("config", "remote.origin.gh-resolved", "example/gone")
    github = await adapter()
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


def test_someone_who_has_never_logged_in_can_walk_and_cannot_ship(project, hub, monkeypatch):
    monkeypatch.delenv("GH_TOKEN")
    result = project.run("agenda")
    assert result.code == 0
    assert "github is not read" in result.err
    project.json("phase", "set", "shipping", code=3)


async def test_settings_for_a_terminal_do_not_disturb_it(hub, github, monkeypatch):
    for name in ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG"):
        monkeypatch.setenv(name, "1")
    issue = hub.issue()
    assert (await github.fetch(issue.id)).title == issue.title


def asks_for_more_than(most, connection):
    def check(request):
        sizes = re.findall(rf"page: {connection}\(first: (\d+)", request.query)
        return sum(map(int, sizes)) > most

    return check


def without_gh(*values):
    return pytest.param(*values, marks=pytest.mark.without_gh)


@pytest.mark.parametrize(
    "timeout",
    [
        without_gh(Reply(502, b"<html>", {"Content-Type": "text/html"})),
        without_gh(refusal(504, "We couldn't respond to your request in time.")),
        graphql_error("Something went wrong. This may be the result of a timeout."),
        without_gh(graphql_error("Too much for one query.", "RESOURCE_LIMITS_EXCEEDED")),
    ],
)
async def test_a_timeout_shrinks_the_page_and_the_size_is_remembered(
    hub, github, adapter, monkeypatch, timeout
):
    for _ in range(60):
        hub.issue()
    too_many = asks_for_more_than(25, "issues")
    hub.fail(timeout, when=too_many, times=math.inf)
    assert len(await read(github)) == 60
    hub.requests.clear()
    monkeypatch.setattr(mirror, "REREAD_SECONDS", 0)
    assert len(await read(await adapter())) == 60
    assert not any(map(too_many, hub.requests))


@pytest.mark.without_gh
async def test_a_timeout_shrinks_a_batch_of_threads(hub, github):
    for _ in range(3):
        hub.pull(threads=[Thread("a.py", n, ["Why?"]) for n in range(1, 31)])
    hub.fail(refusal(502, "Late"), when=asks_for_more_than(25, "reviewThreads"), times=math.inf)
    assert [len(item.line_comments) for item in (await read(github)).values()] == [30] * 3


async def test_a_page_of_one_that_times_out_is_a_failure(hub, github):
    hub.fail(refusal(502, "Late"), times=math.inf)
    with pytest.raises(GembaError, match="HTTP 502"):
        await github.read()
    assert len(hub.requests) == 4


def lists_open_issues(request):
    return re.search(r"page: issues\(first: \d+, states: OPEN", request.query)


def shipping(project):
    return project.run("gate", "check", "--to", "shipping")


@pytest.mark.without_gh
def test_a_first_read_that_is_cut_short_is_shown_holds_gates_and_goes_on(hub, project):
    project.commit("Start", {"README.md": "Shop\n"})
    for _ in range(150):
        hub.issue()
    hub.fail(DROP, when=lists_open_issues, skip=1, times=2)
    assert len(project.json("items")) == 100
    held = shipping(project)
    assert held.code == 3
    assert "GitHub is read only in part so far" in held.out
    hub[1].touch(title="Renamed")
    hub.requests.clear()
    assert shipping(project).code == 0
    assert len([*filter(lists_open_issues, hub.requests)]) == 1
    titles = {item["id"]: item["title"] for item in project.json("items")}
    assert len(titles) == 150
    assert titles["gh-1"] == "Renamed"


async def test_a_first_read_that_is_stopped_goes_on_from_its_last_save(hub, github, monkeypatch):
    monkeypatch.setattr(mirror, "SAVE_SECONDS", 0)
    for _ in range(150):
        hub.issue()
    hub.fail(HANG, when=lists_open_issues, skip=1)
    reading = asyncio.create_task(github.read())
    while hub.failures[0].times and not reading.done():
        await asyncio.sleep(0.01)
    reading.cancel()
    await asyncio.wait([reading])
    assert len(await read(github)) == 150
    assert len([*filter(lists_open_issues, hub.requests)]) == 3


@pytest.mark.without_gh
def test_half_a_read_never_replaces_a_whole_one(hub, project):
    for _ in range(150):
        hub.issue()
    project.json("items")
    for path in cached(project):
        path.unlink()
    hub.fail(DROP, when=lists_open_issues, skip=1)
    assert len(project.json("items", code=1)) == 150


@pytest.mark.parametrize(
    ("forbidden", "kept", "lack", "partial", "stale"),
    [
        ("statusCheckRollup", [1, 2, 3], "checks", False, False),
        ("pullRequests", [1, 2], "some pull requests", True, False),
        ((3, "headRefOid"), [1, 2], "some pull requests", True, False),
        ("closedByPullRequestsReferences", [1, 2, 3], "links between items", True, False),
        ("pullRequest", [1, 2, 3], "reviews", True, False),
        ((1, "labels"), [1, 2, 3], "labels", True, True),
        ((1, "comments"), [2, 3], "some issues", True, True),
        ("issues", [3], "some issues", True, True),
    ],
)
@pytest.mark.without_gh
async def test_a_partial_answer_is_kept_and_says_what_it_lacks(
    hub, github, monkeypatch, forbidden, kept, lack, partial, stale
):
    hub.issue()
    hub.issue()
    hub.pull(threads=[Thread("a.py", 1, ["Why?"])])
    hub.forbidden = {forbidden}
    for reading in (await github.read(), await github.read()):
        assert [item.id for item in reading.items] == [f"gh-{n}" for n in kept]
        said = reading.stale_reason if stale else reading.warning
        assert said == f"GitHub did not give {lack}: Resource not accessible by token"
        assert reading.partial_read == partial
        assert bool(reading.stale_reason) == stale
    hub.forbidden = set()
    monkeypatch.setattr(mirror, "RETRY_GAPS_SECONDS", 0)
    reading = await github.read()
    assert len(reading.items) == 3
    assert reading.warning + reading.stale_reason == ""


@pytest.mark.without_gh
async def test_what_is_withheld_later_stays_and_nothing_readable_is_an_error(
    hub, github, monkeypatch
):
    issue, hub.forbidden = hub.issue(), {"issues"}
    monkeypatch.setattr(mirror, "RETRY_GAPS_SECONDS", 0)
    monkeypatch.setattr(mirror, "REREAD_SECONDS", 0)
    with pytest.raises(GembaError, match="did not give some issues"):
        await github.read()
    hub.forbidden = set()
    await github.read()
    hub.forbidden = {"issues"}
    assert list(await read(github)) == [issue.id]


@pytest.mark.without_gh
async def test_an_issue_whose_pull_requests_are_withheld_has_incomplete_evidence(hub, github):
    issue = hub.issue()
    hub.pull(closes=[issue])
    hub.forbidden = {"headRefOid"}
    evidence = await github.evidence((await read(github))[issue.id])
    assert evidence.incomplete_reason == "GitHub did not give its pull requests"


async def test_a_write_needs_only_the_fields_that_it_is_checked_by(hub, github):
    pull, hub.forbidden = hub.pull(), {"statusCheckRollup"}
    await github.apply(Action(Kind.LABEL, pull.id, "auth"), await github.fetch(pull.id))
    assert pull.labels == ["auth"]
    hub.forbidden = {"labels"}
    with pytest.raises(GembaError, match="did not give labels"):
        await github.fetch(pull.id)
