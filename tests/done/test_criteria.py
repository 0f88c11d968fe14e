"""Acceptance criteria: as a checklist, and as a model judges them."""

import pytest

from gembawalk.domain.prompts import criteria as rules
from gembawalk.domain.work.criteria import unchecked
from gembawalk.domain.work.items import Item
from tests.finished.week import Week
from tests.reader.work import begin, own, reading
from tests.support.messages import Reply, agreeable

CRITERIA = "- The total is never negative\n- Refunds are logged"
CART = "def total(prices):\n    # Refunds are logged.\n    return max(0, sum(prices))\n"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"acceptance": "1. One\r\n2. Two\r\n   and more"}, ["One", "Two and more"]),
        ({"acceptance": "- One\\n- Two"}, ["One", "Two"]),
        (
            {"acceptance": "One works; two works. Three works."},
            ["One works", "two works.", "Three works."],
        ),
        ({"description": "- No\n## Acceptance Criteria\n\n- [x] One\n\n## Notes\n- No"}, ["One"]),
        ({"description": "Why.\n\n**Done when:** it loads.\n\nMore."}, ["it loads."]),
        ({"description": "Acceptance is low.\n- No"}, []),
    ],
)
def test_criteria_are_found_however_they_are_written(fields, expected):
    found = unchecked(Item("t-1", "A", "beads", **fields))
    assert [each.text for each in found.criteria] == expected


def answers(*rows):
    listed = [
        {"number": number, "status": status, "quote": quote, "reason": "As I read it."}
        for number, (status, quote) in enumerate(rows, 1)
    ]
    return lambda asked: (
        Reply({"criteria": listed}) if "criteria" in asked.fields else agreeable(asked)
    )


@pytest.fixture
def week(project):
    week = Week(project)
    week.finish("gw-1", {"cart.py": CART}, acceptance_criteria=CRITERIA)
    return week


@pytest.fixture
def judge(model, monkeypatch):
    monkeypatch.setenv("GEMBAWALK_MODELS", "on")
    model.answer = answers(("met", "+3     return max(0, sum(prices))"), ("unmet", ""))
    return model


def checked(week):
    return week.project.json("item", "criteria", "gw-1")["criteria"]


def test_without_consent_they_are_a_checklist_and_nothing_is_sent(week, model):
    assert "[ ] Refunds are logged" in week.project.run("item", "criteria", "gw-1").out
    assert model.requests == []


def test_a_criterion_is_met_at_the_line_that_was_quoted(week, judge):
    first = checked(week)[0]
    assert (first["status"], first["where"]) == ("met", "cart.py:3")


@pytest.mark.parametrize(
    "quote", ["", "(", "log.info(refund)", "Refunds are logged", "def total(prices):\nlog(refund)"]
)
def test_a_quote_that_is_not_changed_code_meets_nothing(week, judge, quote):
    judge.answer = answers(("met", quote), ("met", quote))
    assert {each["status"] for each in checked(week)} == {"cannot_tell"}


def test_a_criterion_that_the_model_leaves_out_is_not_met(week, judge):
    judge.answer = answers(("met", "max(0, sum(prices))"))
    assert checked(week)[1]["status"] == "cannot_tell"


def test_what_was_not_all_sent_cannot_be_unmet(week, judge, monkeypatch):
    week.finish("gw-1", {"b.py": "a = 1\n" * 200}, acceptance_criteria=CRITERIA)
    monkeypatch.setattr(rules, "MATERIAL_TOKENS", 300)
    assert checked(week)[1]["status"] == "cannot_tell"


def test_an_unmet_criterion_is_a_reason_to_look(week, judge):
    assert week.groups() == {"gw-1": "routine"}
    week.groups("--criteria")
    assert week.reasons("gw-1") == ["unmet_criterion"]


def test_the_result_is_kept(week, judge):
    assert checked(week) == checked(week)
    assert len(judge.requests) == 1


@pytest.mark.parametrize(
    ("files", "criteria"), [({"log.py": "log(1)\n"}, CRITERIA), ({}, "- Other")]
)
def test_the_result_lapses_with_the_change_or_the_criteria(week, judge, files, criteria):
    checked(week)
    week.finish("gw-1", files or {"cart.py": CART}, acceptance_criteria=criteria)
    assert week.groups() == {"gw-1": "routine"}


def test_a_broken_answer_is_an_error_and_is_not_kept(week, judge):
    judge.answer = lambda _: Reply("All met!")
    assert "not in the form" in week.project.run("item", "criteria", "gw-1").err
    assert week.groups() == {"gw-1": "routine"}


def test_checking_them_all_says_that_it_needs_a_model(week):
    assert "needs a model" in week.project.run("finished", "--criteria").err


@pytest.fixture
def work(project):
    begin(project, {"a.py": "a = 1\n"}, acceptance_criteria=CRITERIA)
    own(project, {"cart.py": CART})
    return project


async def test_in_the_reader_they_stand_beside_the_diff_and_can_be_ticked(work):
    async with reading(work) as walk:
        await walk.press("T", "down", "enter", "escape")
        await walk.shows("[x] Refunds are logged")
        assert "max(0, sum(prices))" in walk.text


async def test_the_checklist_asks_the_model(work, judge):
    async with reading(work) as walk:
        await walk.press("T")
        await walk.shows("× Refunds are logged")
        assert "cart.py:3" in walk.text
