import os
import sqlite3
from contextlib import suppress
from functools import partial

import aiosqlite
import pytest
from hypothesis import HealthCheck, settings

from gembawalk.demo import sample_project
from tests.support import secrets
from tests.support.beads import BeadsServer
from tests.support.project import Project, needs

settings.register_profile(
    "quick", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

_OUTSIDE = (
    "ANTHROPIC_",
    "CLAUDE",
    "GEMBAWALK_",
    "GH_",
    "GITHUB_",
    "BEADS_",
    "GIT_DIR",
    "GIT_INDEX",
    "SSH_",
)
_OUTSIDE += ("AWS_", "BOTO_", "GOOGLE_", "CLOUD_ML_", "CLOUDSDK_", "AZURE_")
_TERMINAL = ("NO_COLOR", "COLUMNS", "LINES")


@pytest.fixture(scope="session")
def vendor_rules(pytestconfig):
    return secrets.compiled_rules(pytestconfig)


_SLOW = (
    "gates/test_invariants.py",
    "hook/test_claude_code.py",
    "notes/test_models.py",
    "notes/test_talk.py",
    "proof/",
    "reader/test_terminal.py",
    "routing/test_hooks.py",
    "routing/test_install.py",
    "secrets/test_no_secret_leaves.py",
    "servers/",
    "test_docs.py",
    "trackers/",
    "tui/test_monkey.py",
    "tui/test_terminal.py",
    "workspace/test_faults.py",
    "workspace/test_released_formats.py",
)
"""Most of these tests start servers or many processes."""


def pytest_itemcollected(item):
    if item.nodeid.removeprefix("tests/").startswith(_SLOW):
        item.add_marker(pytest.mark.slow)


def pytest_xdist_auto_num_workers():
    """Many tests wait for another process, so one more worker than cores keeps them all busy."""
    return os.cpu_count() + 1


class Unsynced(sqlite3.Connection):
    """No test cuts the power, so none in this process needs to wait for the disk."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        with suppress(sqlite3.DatabaseError):  # the product has to find any damage itself
            self.execute("PRAGMA synchronous = OFF")


@pytest.fixture(scope="session")
def trained_routers(tmp_path_factory):
    return tmp_path_factory.mktemp("routing")


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch, vendor_rules, trained_routers):
    """No test sees the settings, credentials or caches of whoever runs it."""
    home = tmp_path_factory.mktemp("home")
    (home / "cache/gembawalk").mkdir(0o700, parents=True)
    (home / "cache/gembawalk/vendor-rules").symlink_to(vendor_rules)
    (home / "cache/gembawalk/routing").symlink_to(trained_routers)
    monkeypatch.setattr(aiosqlite, "connect", partial(aiosqlite.connect, factory=Unsynced))
    for name in [name for name in os.environ if name.startswith(_OUTSIDE) or name in _TERMINAL]:
        monkeypatch.delenv(name)
    for name, value in {
        "HOME": home,
        "XDG_CONFIG_HOME": home / "config",
        "XDG_CACHE_HOME": home / "cache",
        "XDG_DATA_HOME": home / "data",
        "GEMBAWALK_ACTOR": "lead",
        "GIT_CONFIG_NOSYSTEM": "1",
        "GIT_AUTHOR_NAME": "tester",
        "GIT_AUTHOR_EMAIL": "tester@example.com",
        "GIT_COMMITTER_NAME": "tester",
        "GIT_COMMITTER_EMAIL": "tester@example.com",
        "TERM": "xterm-256color",
        "COLORTERM": "truecolor",
    }.items():
        monkeypatch.setenv(name, str(value))
    return home


@pytest.fixture
def project(tmp_path):
    """An empty git repository."""
    return Project(tmp_path / "project").init()


@pytest.fixture
def model(monkeypatch):
    """A local Messages server, with credentials for it in the environment. Models are still off."""
    from tests.support.messages import MessagesServer

    with MessagesServer() as server:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", server.url)
        monkeypatch.setenv("ANTHROPIC_API_KEY", "test-key")
        yield server


@pytest.fixture
def shop(tmp_path):
    """The demo project, without its week of finished work."""
    needs("git")
    return Project(sample_project(tmp_path / "shop", week=False))


@pytest.fixture(scope="session")
def beads_server(tmp_path_factory):
    server = BeadsServer(tmp_path_factory.mktemp("beads"))
    yield server
    server.close()


@pytest.fixture
def bd(beads_server, project, monkeypatch):
    return beads_server.track(project, monkeypatch)
