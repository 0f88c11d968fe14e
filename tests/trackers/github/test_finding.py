"""Finding a workspace's GitHub repository."""

import pytest

from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.items import Item
from gembawalk.trackers.source import POLL
from gembawalk.trackers.tracker import Tracker
from tests.support.github_adapter import adapter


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
