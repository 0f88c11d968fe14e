"""A true finding that has little to do with its item gets no note."""

import pytest
from msgspec.structs import replace

from gembawalk.domain.notes.relevance import is_beside_the_point
from gembawalk.domain.signals import examine
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import Item
from tests.done.changes import edit, evidence_of
from tests.done.samples import PYTHON, SUITES, refund_test
from tests.notes.test_hindsight import notes

STUB = ("", "def pay(order):\n    raise NotImplementedError\n")
ONE_TEST_LESS = {PYTHON: edit(SUITES[PYTHON], refund_test(PYTHON), "")}
REWORK = {"rates.py": ("".join(f"R{n} = {n}\n" for n in range(120)), "R = 1\n")}
SMALL_CHANGE = {"rates.py": ("".join(f"R{n} = {n}\n" for n in range(12)), "R = 1\n")}
LAX = {"mypy.ini": edit("[mypy]\nstrict = true\n", "true", "false")}
SHARED = {"shared_with": ("c-2",)}


@pytest.mark.parametrize(
    ("signal", "change", "title", "commit", "expected"),
    [
        ("stub_left", {"card_pay.py": STUB}, "Add routes", {}, False),
        ("stub_left", {"card_pay.py": STUB}, "Add routes", SHARED, True),
        ("stub_left", {"card_pay.py": STUB}, "Add CardPay", SHARED, False),
        ("stub_left", {"card_pay.py": STUB}, "Begin", {"subject": "Initial commit"}, True),
        ("stub_left", {"experiments/pay.py": STUB}, "Try paying", {}, True),
        ("loosened_checks", LAX, "Review", {}, False),
        ("loosened_checks", LAX, "Review", {"likely_because": "closed with it"}, True),
        ("loosened_checks", LAX, "Silence the type warnings", {}, True),
        ("loosened_checks", LAX, "The cart shows a warning", {}, False),
        ("deleted_test", ONE_TEST_LESS, "One rate", {}, False),
        ("deleted_test", ONE_TEST_LESS | SMALL_CHANGE, "One rate", {}, True),
        ("deleted_test", ONE_TEST_LESS | REWORK, "One rate", {}, True),
        ("deleted_test", ONE_TEST_LESS | REWORK, "Fix the tests", {}, False),
    ],
)
def test_what_is_beside_the_point(signal, change, title, commit, expected):
    evidence = evidence_of(change)
    evidence = replace(evidence, commits=tuple(replace(c, **commit) for c in evidence.commits))
    case = Case(Item("c-1", title=title, source="beads", status="closed"), 0, evidence=evidence)
    assert is_beside_the_point(case, examine(case, [signal])[signal]) == expected


@pytest.mark.parametrize(
    ("line", "is_said"),
    [
        ('url = os.getenv("CART_URL")', True),
        ('wait = os.getenv("CART_IDLE_TTL_MS")', False),
        ('url = given or os.getenv("CART_URL")', False),
    ],
)
def test_fine_tuning_and_fallbacks_get_no_note(project, line, is_said):
    assert ("undocumented_option" in notes(project, work={"cart.py": f"{line}\n"})) == is_said


@pytest.mark.parametrize(("path", "is_said"), [("shop/keys.js", True), ("eval/keys.js", False)])
def test_a_value_among_fixtures_is_not_called_a_secret_in_a_note(project, path, is_said):
    work = {path: f"const apiKey = '{'q8Zr4' * 2}Lm1Xv7Tn3B';\n"}
    assert ("secret_in_diff" in notes(project, work=work)) == is_said
