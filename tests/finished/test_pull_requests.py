"""Reviewing a pull request from the reader, through the real `gh`."""

import pytest

from tests.reader.work import settled
from tests.support.github import serving
from tests.support.github_repository import PullCommit, Thread
from tests.support.screen import walking
from tests.trackers.github.test_reviews import DIFF, HUNK, submitted


@pytest.fixture
def pull(monkeypatch, project):
    with serving(monkeypatch, project) as hub:
        yield hub.pull(diff=DIFF, commits=[PullCommit("a" * 40, "Sum it", DIFF)])


def remarks(project):
    project.json("items")
    return [(each["line"], each["text"]) for each in project.item("gh-1")["line_comments"]]


async def comment_on_the_sum(walk):
    await walk.press("D")
    await settled(walk)
    await walk.press("/", *"a = 1", "enter", "c", *"Name it", "enter")


@pytest.mark.parametrize(
    ("keys", "review"),
    [(["x", *"No", "enter"], ("CHANGES_REQUESTED", "No")), (["r"], ("APPROVED", ""))],
)
async def test_a_review_takes_the_comments_and_is_previewed(project, pull, keys, review):
    async with walking(project) as walk:
        await comment_on_the_sum(walk)
        await walk.press(*keys)
        await walk.shows("with 1 line comment", "item")
        assert submitted(pull) == []
        await walk.press("enter")
    assert remarks(project) == [(5, "Name it")]
    assert submitted(pull) == [review]


async def test_a_reviewers_comment_shows_at_its_line_and_the_address_is_copied(
    project, pull, monkeypatch
):
    monkeypatch.setenv("SSH_CONNECTION", "127.0.0.1 50000 127.0.0.1 22")
    pull.threads = [Thread("cart.py", 7, ["[b]Odd[/b]"], hunk=HUNK)]
    async with walking(project) as walk:
        await walk.press("D")
        await settled(walk)
        rows = walk.text.split("\n")
        line = next(at for at, row in enumerate(rows) if "return a" in row)
        assert "[b]Odd[/b]" in "".join(rows[line + 1 : line + 3])
        await walk.press("o")
        await walk.until(lambda: walk.app.clipboard.endswith("/pull/1"))
