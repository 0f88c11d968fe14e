"""What happens when GitHub, or `gh`, fails."""

import pytest

from gembawalk.domain.base.errors import GembaError
from gembawalk.trackers.github import api
from gembawalk.trackers.source import NotSetUpError
from tests.support.github import (
    DROP,
    HANG,
    Reply,
    graphql_error,
    rate_limit,
    refusal,
    secondary_rate_limit,
)
from tests.support.github_adapter import adapter, cached, read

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
