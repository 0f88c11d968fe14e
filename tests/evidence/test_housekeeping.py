"""A commit that names an item and only tidies up is a mention, and is still read somewhere."""

import pytest

from gembawalk.core.backlog import work
from gembawalk.core.sync import sync
from gembawalk.domain.evidence.housekeeping import is_housekeeping
from gembawalk.domain.work.evidence import Commit, FileDiff, Line
from tests.support.project import bead, days_ago

OLD, NEW = "a" * 64, "b" * 64
TIDYING = {".gitattributes": "bin/* eol=lf\n"}


def change(path, *lines):
    file = FileDiff(path, tuple(Line(text[0], n, text[1:]) for n, text in enumerate(lines)))
    return Commit("abc", "", 0, "", (file,))


@pytest.mark.parametrize(
    "commit",
    [
        change(".gitignore", "+build/"),
        change("cspell.json", '+  "numkeys",'),
        change(".ci/sums.json", f'-  "a.txt": "{OLD}",', f'+  "a.txt": "{NEW}",'),
        change("a.json", '-  "madeAt": "2026-01-01T09:00Z"', '+  "madeAt": "2026-02-01T10:00Z"'),
        change("README.md", "-|a|b|", "-|-|-|", "+| a | b |", "+| --- | --- |"),
        change("compose.yml", '-  image: "redis"', "+  image: 'redis'"),
    ],
)
def test_lists_checksums_times_and_layout_are_housekeeping(commit):
    assert is_housekeeping(commit)


@pytest.mark.parametrize(
    "commit",
    [
        change(".gitignore", "+<<<<<<< HEAD"),
        change(".gitattributes", "+src/** linguist-generated"),
        change("auth/common-passwords.txt", "-hunter2"),
        change("pins.json", f'-  "rev": "{OLD}"', f'+  "rev": "{NEW}"'),
        change("users.json", f'+  "admin": "{NEW}",'),
        change("grant.json", '-  "expires": "2026-02-01T10:00:00Z",'),
        change("jobs.json", '-  "run": "rm -r /tmp/x"', '+  "run": "rm -r / tmp/x"'),
        change("jobs.yml", "-  run: rm -r /tmp/x", "+  run: rm -r / tmp/x"),
        change("pay.py", "-    pay()", "+pay()"),
        change("README.md", "+Run it as root."),
        change("package.json", f'+  "a": "{NEW}",'),
        change("tests/sums.json", f'+  "a": "{NEW}",'),
        change(".github/workflows/ci.yml", '-  run: "make"', "+  run: make"),
        change("eslint.config.mjs", "+  ignores: ['src'],"),
        change("cors.json", '-  "allow": []', '+  "allow": ["*"]'),
        change("acl.json", '-  "root",', '   ], "allow": [', '+  "root",'),
        change("compose.yml", "-    privileged: true", "+  privileged: true"),
        change("images.json", f'-  "app": "app@sha256:{OLD}"', f'+  "app": "app@sha256:{NEW}"'),
    ],
)
def test_what_changes_behaviour_is_not(commit):
    assert not is_housekeeping(commit)


@pytest.fixture
def worked(project):
    project.beads(bead("bd-1", "Retry a webhook", status="closed", closed_at=days_ago(0)))
    project.commit("Start")
    project.commit("Retry (bd-1)", {"retry.py": "TRIES = 3\n"})
    return project


def subjects(project, kind):
    return [each["subject"] for each in project.item("bd-1")[kind]]


async def case(project):
    async with project.session() as session:
        await sync.sync(session)
        return await work.with_net_change(
            session, await work.case(session, await work.find(session, "bd-1"))
        )


def test_it_is_a_mention_and_waits_by_itself_until_it_is_linked_by_hand(worked):
    sha = worked.commit("Tidy (bd-1)", TIDYING)
    assert subjects(worked, "commits") == ["Retry (bd-1)"]
    assert subjects(worked, "mentions") == ["Tidy (bd-1)"]
    assert f"commit:{sha[:7]}" in worked.run("finished", "--json").out
    worked.json("item", "link", "bd-1", sha)
    assert subjects(worked, "commits") == ["Retry (bd-1)", "Tidy (bd-1)"]
    assert f"commit:{sha[:7]}" not in worked.run("finished", "--json").out


@pytest.mark.parametrize(
    ("title", "more", "is_work"),
    [
        ("Retry a webhook", {}, False),
        ("Cut the release", {}, True),
        ("Retry a webhook", {"retry.py": "TRIES = 4\n"}, True),
    ],
)
def test_a_release_that_only_tells_of_the_work_is_not_that_work(worked, title, more, is_work):
    worked.beads(bead("bd-1", title, status="closed", closed_at=days_ago(0)))
    worked.commit("Package it", {"package.json": '{\n  "version": "1.0.0"\n}\n'})
    release = {"package.json": '{\n  "version": "1.1.0"\n}\n', "CHANGELOG.md": "Retries.\n"}
    worked.commit("Release v1.1.0 (bd-1)", release | more)
    assert ("Release v1.1.0 (bd-1)" in subjects(worked, "commits")) == is_work


def test_a_merge_that_only_tidies_waits_too(worked):
    worked.git("switch", "-q", "-c", "topic")
    worked.commit("More (bd-1)", {"more.py": "x = 1\n"})
    worked.git("switch", "-q", "main")
    worked.git("merge", "-q", "--no-ff", "--no-commit", "topic")
    sha = worked.commit("Merge (bd-1)", TIDYING)
    assert subjects(worked, "mentions") == ["Merge (bd-1)"]
    assert f"commit:{sha[:7]}" in worked.run("finished", "--json").out


def test_an_item_keeps_it_until_it_is_closed_so_that_its_gate_sees_it(worked):
    worked.beads(bead("bd-1", "Retry a webhook"))
    worked.commit("Tidy (bd-1)", TIDYING)
    assert subjects(worked, "commits") == ["Retry (bd-1)", "Tidy (bd-1)"]


def test_it_is_the_work_of_an_item_that_has_no_other(project):
    project.beads(bead("bd-1"))
    project.commit("Tidy (bd-1)", TIDYING)
    assert subjects(project, "commits") == ["Tidy (bd-1)"]


def test_it_is_the_work_of_an_item_whose_title_names_the_file(worked):
    worked.beads(bead("bd-1", "Retry a webhook, and add .gitattributes"))
    worked.commit("Tidy (bd-1)", TIDYING)
    assert subjects(worked, "commits") == ["Retry (bd-1)", "Tidy (bd-1)"]


def test_it_does_not_hide_work_that_names_nothing(project):
    project.commit("Retry a webhook", {"retry.py": "TRIES = 3\n"})
    project.commit("Tidy (bd-1)", TIDYING)
    project.beads(bead("bd-1", "Retry a webhook", status="closed", closed_at=days_ago(0)))
    assert subjects(project, "commits") == ["Retry a webhook"]


async def test_a_secret_in_it_is_still_the_items(worked):
    token = "ghp_" + "wK3d9Zq7LmB2xV8nR5tY1cH6jF4sA0eGuP7o"
    sha = worked.commit("Tidy (bd-1)", {".gitignore": f"# {token}\n"})
    assert [secret.sha for secret in (await case(worked)).scan.secrets] == [sha]


async def test_a_review_still_covers_it_once_it_is_squashed_with_the_work(worked):
    worked.commit("Tidy (bd-1)", TIDYING)
    before = await case(worked)
    worked.git("reset", "-q", "--soft", "HEAD~2")
    worked.commit("Both (bd-1)")
    assert (await case(worked)).net_change == before.net_change
