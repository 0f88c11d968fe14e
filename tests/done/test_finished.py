"""Doubts about real commits put finished work in the `look` group, and become notes."""

import pytest

from gembawalk.core.backlog import work
from gembawalk.core.sync.sync import sync
from gembawalk.domain.signals import examine
from tests.done.changes import edit
from tests.done.samples import PYTHON, SUITES
from tests.finished.week import Week
from tests.notes.test_signals import closed

WEAKER = edit(SUITES[PYTHON], "== 5", "is not None")[1]


@pytest.fixture
def week(project):
    project.commit("Test the cart", {PYTHON: SUITES[PYTHON]}, age=61)
    return Week(project)


def test_a_weakened_test_is_a_reason_to_look(week):
    week.finish("gw-1", {PYTHON: WEAKER})
    (found,) = week.project.json("finished")
    assert found["reasons"] == [
        {
            "rule": "weakened_test",
            "text": "The test test_total is weaker: it used to require `cart.total() == 5`. "
            "(tests/test_cart.py:5: \u201cassert cart.total() is not None\u201d)",
        }
    ]


def test_it_is_a_note_from_qa_at_its_line(week):
    week.finish("gw-1", {PYTHON: WEAKER})
    assert f"{PYTHON}:5" in week.project.run("perspectives", "gw-1").out


def test_a_later_commit_of_the_item_can_mend_it(week):
    week.finish("gw-1", {PYTHON: WEAKER}, ago=2)
    assert week.groups() == {"gw-1": "look"}
    week.finish("gw-1", {PYTHON: SUITES[PYTHON]})
    assert week.groups() == {"gw-1": "routine"}


def test_a_parent_is_not_doubted_for_its_childs_work(week):
    week.close("gw-1", issue_type="epic")
    week.finish("gw-2", {PYTHON: WEAKER}, parent="gw-1")
    assert week.groups() == {"gw-1": "routine", "gw-2": "look"}


async def findings(project, name, **caller):
    async with project.session(**caller) as session:
        await sync(session)
        return examine(await work.case(session, await work.find(session, name)))


async def test_uncommitted_changes_are_parsed_too(week):
    week.project.write(PYTHON, WEAKER)
    assert "weakened_test" in await findings(week.project, "git:uncommitted")


@pytest.mark.parametrize("interactive", [True, False])
async def test_the_walk_never_parses_and_nobody_parses_twice(week, monkeypatch, interactive):
    week.finish("gw-1", {PYTHON: WEAKER})
    if not interactive:
        await findings(week.project, "gw-1")
    monkeypatch.delattr("gembawalk.domain.base.syntax.parse")
    assert "weakened_test" in await findings(week.project, "gw-1", interactive=interactive)


@pytest.mark.parametrize(
    ("reason", "signal"),
    [
        ("Fixed the rounding and added 3 regression tests.", "claims_missing_tests"),
        ("Implemented refunds with unit tests", "claims_missing_tests"),
        ("Done; covered by new integration tests.", "claims_missing_tests"),
        ("Fixed, and added TestCart_Empty.", "claims_missing_tests"),
        ("A stopgap. Links with a pipe will still break.", "admits_unfinished"),
        ("- [x] Refund\n- [ ] Log it", "admits_unfinished"),
        ("Fixed. All tests pass.", None),
        ("Verified with the existing tests.", None),
        ("Fixed, with no tests added.", None),
        ("Added a test script to the Makefile.", None),
        ("Refunds work. Partial refunds are not implemented yet.", "admits_unfinished"),
        ("The tax lookup is hard-coded for now.", "admits_unfinished"),
        ("Left the migration for a follow-up.", "admits_unfinished"),
        ("Two cases still fail on Windows.", "admits_unfinished"),
        ("Retries are not yet done, see t-9.", None),
        ("Removed the stub. Zero still falls through.", None),
        ("The flag was not yet wired, and now it is.", None),
        ("Won't do: it is not yet supported upstream.", None),
    ],
)
def test_what_a_close_reason_says(reason, signal):
    found = examine(closed(reason), ["claims_missing_tests", "admits_unfinished"])
    assert list(found) == ([signal] if signal else [])


@pytest.mark.parametrize(
    ("title", "files", "fires"),
    [
        ("Totals are wrong", {"a.py": "+# Fixed the total\n+"}, True),
        ("Totals are wrong", {"tests/test_a.py": "+assert a"}, True),
        ("Totals are wrong", {"plans/totals.md": "+Sum them."}, True),
        ("Totals are wrong", {"a.css": "+a { top: 0 }"}, False),
        ("Totals are wrong", {"a.py": "-    a()\n+a()"}, False),
        ("The agent rambles", {"agents/planner.md": "+Be brief."}, False),
        ("A flaky test", {"tests/test_a.py": "+assert a"}, False),
        ("The README is wrong", {"README.md": "+Run it."}, False),
    ],
)
def test_a_bug_whose_commits_change_no_source(title, files, fires):
    assert ("no_source_change" in examine(closed("", files, title=title, type="bug"))) == fires
