"""A commit that came with an item's work, and has nothing in common with it, is a mention."""

import pytest

from gembawalk.domain.evidence.unrelated import Claimed, unrelated
from gembawalk.domain.work.evidence import Link
from gembawalk.domain.work.items import Item
from tests.support.project import bead, days_ago

TITLE, DESCRIPTION = "Retry a webhook", "A failed delivery is lost, and the customer never hears."
ITEM = Item("bd-1", TITLE, "beads", description=DESCRIPTION)
WORK = Claimed("work", Link.NAMED, "Retry three times (bd-1)", ("retry.py",), is_shared=False)


def other(message, link=Link.BRANCH, path="theme.css", *, is_shared=False):
    return Claimed("other", link, message, (path,), is_shared)


@pytest.mark.parametrize(
    "commit",
    [
        other("Darken the sidebar"),
        other("Darken the sidebar", Link.CITED, is_shared=True),
        other("Darken the sidebar, and close bd-1", Link.NAMED),
        other("Darken the sidebar (bd-2, bd-1)", Link.NAMED, is_shared=True),
    ],
)
def test_a_loosely_tied_commit_on_another_subject_is_unrelated(commit):
    assert unrelated(
        ITEM,
        (
            WORK,
            commit,
        ),
    ) == {"other"}


@pytest.mark.parametrize(
    "commit",
    [
        other("Darken the sidebar (bd-1)", Link.NAMED),
        other("Darken the sidebar\n\nCloses bd-1", Link.NAMED),
        other("Darken the sidebar", Link.CITED),
        other("wip"),
        other("Darken the sidebar", path="retry.py"),
        other("Darken the sidebar", path="webhook.css"),
        other("fix(webhook): darken the sidebar"),
        other("Tell the customer of a failed call"),
    ],
)
def test_a_plain_claim_or_anything_in_common_keeps_it(commit):
    assert (
        unrelated(
            ITEM,
            (
                WORK,
                commit,
            ),
        )
        == set()
    )


def test_an_item_never_loses_its_only_work():
    assert unrelated(ITEM, (other("Darken the sidebar"),)) == set()


def test_an_item_never_loses_its_only_code():
    docs = WORK._replace(paths=("README.md",))
    assert unrelated(ITEM, (docs, other("Use exponential backoff", path="sender.py"))) == set()


def test_a_branch_on_which_no_commit_names_the_item_is_kept_whole():
    assert unrelated(ITEM, (WORK._replace(link=Link.BRANCH), other("Darken the sidebar"))) == set()


def test_a_terse_ticket_keeps_all_its_commits():
    assert (
        unrelated(
            Item("bd-1", TITLE, "beads"),
            (
                WORK,
                other("Darken the sidebar"),
            ),
        )
        == set()
    )


def worked_on_a_branch(project, stray_files, *, merged=True, **ticket):
    project.beads(bead("bd-1", TITLE, description=DESCRIPTION, **ticket))
    project.commit("Start")
    project.git("switch", "-q", "-c", "bd-1-retry")
    project.commit("Retry three times (bd-1)", {"retry.py": "TRIES = 3\n"})
    stray = project.commit("Darken the sidebar", stray_files)
    project.git("switch", "-q", "main")
    if merged:
        project.git("merge", "-q", "--no-ff", "bd-1-retry")
    return stray


CLOSED = {"status": "closed", "closed_at": days_ago(0)}


def test_it_is_a_mention_and_waits_by_itself(project):
    stray = worked_on_a_branch(project, {"theme.css": "a {}\n"}, **CLOSED)
    shown = project.item("bd-1")
    assert [each["subject"] for each in shown["commits"]] == ["Retry three times (bd-1)"]
    assert [each["sha"] for each in shown["mentions"]] == [stray]
    assert f"commit:{stray[:7]}" in project.run("finished", "--json").out


@pytest.mark.parametrize("how", [{}, CLOSED | {"merged": False}, CLOSED | {"labels": ["auth"]}])
def test_an_item_that_is_live_unmerged_or_auth_work_keeps_it(project, how):
    worked_on_a_branch(project, {"theme.css": "a {}\n"}, **how)
    assert len(project.item("bd-1")["commits"]) == 2


def test_one_that_was_accepted_with_its_item_does_not_come_back(project):
    worked_on_a_branch(project, {"theme.css": "a {}\n"}, **CLOSED, labels=["needs-review"])
    project.json("item", "accept", "bd-1")
    project.beads(bead("bd-1", TITLE, description=DESCRIPTION, **CLOSED))
    assert len(project.item("bd-1")["commits"]) == 1
    assert "Darken the sidebar" not in [each["title"] for each in project.json("finished")]


def test_a_gate_still_sees_it(project):
    project.write(
        ".gemba/personas/steward.toml",
        """
        id = "steward"
        name = "Keeper"
        role = "Steward"
        variety = "manager"
        [purview]
        domain = "looks"
        blocking_authority = "blocking"
        checks = [{ signal = "no_black", guards = ["close"] }]
        [[rules]]
        id = "no_black"
        message = "Nothing is pure black."
        added = "#000"
        fires_on = ["#000"]
        """,
    )
    worked_on_a_branch(project, {"theme.css": "a { color: #000 }\n"}, **CLOSED)
    assert len(project.item("bd-1")["commits"]) == 1
    assert "Nothing is pure black" in project.run("gate", "check", "bd-1").out
