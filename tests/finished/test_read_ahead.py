"""Finished work is read in batches, on several cores, and that changes no group or reason."""

import pytest

from gembawalk.core.evidence import doubts
from gembawalk.core.finished import assessing
from gembawalk.core.sources import sources
from gembawalk.domain.base.errors import GembaError

STUB = "def save(order):\n    raise NotImplementedError('todo')\n"
TEST = "def test_total():\n    assert total([1, 2]) == 3\n"
SKIPPED = f"import pytest\n\n\n@pytest.mark.skip\n{TEST}"
PASSWORD = 'password = "q7Rv2LmZ9' + 'xKp4TnB8sWd"\n'


@pytest.fixture
def helpers(monkeypatch):
    """Each item is a batch that is large enough for a helper. This lists the helpers that ran."""
    monkeypatch.setattr(assessing, "_AT_FIRST", 1)
    monkeypatch.setattr(assessing, "_AT_ONCE", 1)
    monkeypatch.setattr(doubts, "_LENGTH_FOR_A_HELPER", 0)
    ran, run = [], sources.run_helper

    async def run_and_note(*arguments):
        said = await run(*arguments)
        ran.append(arguments[2])
        return said

    monkeypatch.setattr(sources, "run_helper", run_and_note)
    return ran


def finish_a_week(project, week):
    project.commit("Add a test", {"test_cart.py": TEST}, age=30)
    week.finish("w-plain")
    week.finish("w-stub", {"orders.py": STUB})
    week.finish("w-skip", {"test_cart.py": SKIPPED})
    week.finish("w-secret", {"settings.py": PASSWORD})


def gravest_reasons(project):
    found = project.json("finished")
    return {each["id"]: each["reasons"][0]["rule"] for each in found if each["reasons"]}


EXPECTED = {"w-stub": "stub_left", "w-skip": "skipped_test", "w-secret": "secret_in_diff"}


def test_what_helpers_parse_is_found(project, week, helpers):
    finish_a_week(project, week)
    assert gravest_reasons(project) == EXPECTED
    assert helpers == ["core.evidence.doubts_helper"] * 4


def test_a_commit_that_two_batches_share_is_parsed_once(project, week, helpers):
    week.close("w-one")
    week.close("w-two")
    project.commit("Save orders (w-one, w-two)", {"orders.py": STUB}, age=1)
    assert "stub_left" in gravest_reasons(project).values()
    assert len(helpers) == 1


def test_nothing_is_missed_when_the_helpers_fail(project, week, helpers, monkeypatch):
    async def fail(*_):
        raise GembaError("it ran out of memory")

    monkeypatch.setattr(sources, "run_helper", fail)
    finish_a_week(project, week)
    assert gravest_reasons(project) == EXPECTED
