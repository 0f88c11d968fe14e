"""Finding a workspace's GitHub repository."""

import pytest

from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.items import Item
from gembawalk.trackers.source import POLL
from gembawalk.trackers.tracker import Tracker
from tests.support.beads import in_front
from tests.support.github_repository import HOST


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
async def test_only_the_users_own_hosts_count(project, adapter, isolated, monkeypatch, url, host):
    monkeypatch.setenv("GH_HOST", "named.example")
    (config := isolated / "config/gh").mkdir(parents=True)
    (config / "hosts.yml").write_text("listed.example:\n    users:\n        other.example:\n")
    project.git("remote", "add", "origin", url)
    found = await adapter()
    assert (found and (found.repo.host, str(found.repo))) == (host and (host, "example/shop"))


async def test_the_default_repository_comes_before_origin(project, adapter):
    assert await adapter() is None
    project.git("remote", "add", "main", "git@github.com:example/shop.git")
    project.git("remote", "add", "origin", "git@github.com:lead/shop.git")
    assert str((await adapter()).repo) == "lead/shop"
    for chosen, repo in (("base", "example/shop"), ("example/till", "example/till")):
        project.git("config", "remote.main.gh-resolved", chosen)
        assert str((await adapter()).repo) == repo
    project.settings("[github]\nenabled = false")
    assert await adapter() is None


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


async def test_a_new_workspace_prefers_remotes_as_gh_does(project, adapter):
    for name in ("another", "origin", "github", "upstream"):
        project.git("remote", "add", name, f"git@github.com:{name}/shop.git")
        assert str((await adapter()).repo) == f"{name}/shop"


@pytest.mark.parametrize("noted", [True, False], ids=["now", "as released"])
@pytest.mark.without_gh
async def test_a_workspace_in_use_moves_only_when_told_to(hub, project, adapter, noted):
    hub.issue()
    project.json("items")
    if not noted:
        async with project.session() as session:
            await session.db.run("DELETE FROM settings WHERE key = 'github_remote'")
    project.git("remote", "add", "upstream", f"https://{HOST}/parent/shop.git")
    result = project.run("items")
    assert "gh-1" in result.out
    assert "example/shop is read, as before, though gh would take parent/shop" in result.err
    project.git("remote", "rename", "origin", "fork")
    assert str((await adapter()).repo) == "example/shop"
    project.git("config", "remote.upstream.gh-resolved", "base")
    assert str((await adapter()).repo) == "parent/shop"


@pytest.mark.without_gh
async def test_a_fork_that_had_no_items_gives_way_to_its_parent(hub, project, adapter):
    project.json("items")
    project.git("remote", "add", "upstream", f"https://{HOST}/parent/shop.git")
    assert str((await adapter()).repo) == "parent/shop"


@pytest.fixture
def config(isolated, tmp_path, monkeypatch):
    """The user's SSH settings. The real ssh takes the home folder from the user database."""
    (config := isolated / ".ssh/config").parent.mkdir()
    in_front(monkeypatch, tmp_path, "ssh", f'echo >>"$0.calls"; exec "$REAL" -F "{config}" "$@"')
    return config


@pytest.mark.without_gh
def test_a_bug_behind_an_ssh_alias_holds_shipping(hub, project, config):
    hub.issue("Crash on save", labels=["bug", "P0"])
    config.write_text(f"Host work\n  HostName {HOST}\n")
    project.git("remote", "set-url", "origin", "git@work:example/shop.git")
    assert "bug is open: gh-1" in project.run("gate", "check", "--to", "shipping").out


@pytest.mark.parametrize("url", ["git@Work:example/shop.git", "ssh://git@Work/example/shop"])
async def test_an_ssh_alias_is_resolved_once(project, adapter, config, tmp_path, url):
    project.git("remote", "add", "origin", url)
    config.write_text("Host Work\n  HostName other.example\n")
    assert await adapter() is None
    config.write_text("Host Work\n  HostName ssh.github.com\n")
    for _ in range(2):
        assert (await adapter()).repo.host == "github.com"
    assert (tmp_path / "ssh.calls").read_text() == "\n" * 2
    config.write_text("Not a setting\n")
    assert (await adapter()).repo.host == "github.com"
