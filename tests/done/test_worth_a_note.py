"""Which doubts are said in a note, which are only a reason to look, and which are none at all."""

import tomllib
from pathlib import Path

import pytest

from gembawalk.domain.finished import grouping
from gembawalk.domain.finished.queue import Group, Seen
from gembawalk.domain.signals import examine
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.doubts import DoubtKind
from gembawalk.domain.work.items import Item
from tests.done.changes import doubts, edit, evidence_of
from tests.done.samples import PYTHON, SCRIPT, SUITES, refund_test

CODE = {"cart.py": ("RATE = 1\n", "RATE = 2\n")}
CURRENCY = '    assert cart.currency == "EUR"\n'
OTHER_TEST = "def test_ship():\n    assert ship(box) == 'sent'\n\n"


def suite(*swaps):
    return {PYTHON: edit(SUITES[PYTHON], *swaps)}


def new_code(text):
    return {"cart.py": ("", text)}


def closed(change, title):
    item = Item("c-1", title=title, source="beads", status="closed")
    return Case(item, 0, evidence=evidence_of(change))


SAID = [
    (suite(refund_test(PYTHON), "") | CODE, "Raise the rate"),
    (suite(refund_test(PYTHON), "") | CODE, "Remove the banner and speed up refunds"),
    (suite(CURRENCY, ""), "Tidy up"),
    (suite("== 5", "is not None") | CODE, "Raise the rate"),
    (suite("def test_total", "@pytest.mark.skip\ndef test_total"), "Raise the rate"),
    (new_code("def validate(order):\n    return True\n"), "Check orders"),
    (new_code("def pay(order):\n    raise NotImplementedError\n"), "Take payments"),
]
ONLY_A_LOOK = [
    (suite(refund_test(PYTHON), "", "(0, 0),", "(0, 0),\n    (1, 1),"), "Use a table"),
    (suite("def test_total", "@pytest.mark.skipif(os.name == 'nt')\ndef test_total"), "Port it"),
    (suite("def test_total", "@pytest.mark.flaky\ndef test_total"), "Steady it"),
    (new_code("def pay(a):\n    if a.odd:\n        raise NotImplementedError\n    go(a)\n"), "Pay"),
    (suite(refund_test(PYTHON), "") | CODE, "Remove refunds"),
    (suite(refund_test(PYTHON), OTHER_TEST) | CODE, "Raise the rate"),
    (suite(CURRENCY, "") | CODE, "Raise the rate"),
    (suite("== 5", ">= 5") | CODE, "Raise the rate"),
    (suite("    (-5, -6),\n", "") | CODE, "Raise the rate"),
    (suite("== 5", ">= 5"), "Relax the total"),
    (
        suite("def test_total", f"@pytest.mark.skip\n{OTHER_TEST}def test_total"),
        "Add a failing test",
    ),
    ({PYTHON: ("", "def test_id():\n    uuid.UUID(make_id())\n")}, "Make ids"),
    ({PYTHON: ("", "def test_plan_passes():\n    approve(PLAN)\n")}, "Approve plans"),
    (new_code('def pay(a):\n    raise NotImplementedError("use send instead")\n'), "Pay"),
    (suite(CURRENCY, ""), "Align the expectations with the cart"),
    (
        {".eslintignore": ("dist\n", "dist\nsrc/sdk.ts\n")},
        "Publish the SDK",
    ),
    (new_code("def spacer(block):\n    return None\n"), "Draw blocks"),
    (new_code("def pay(order):\n    raise NotImplementedError\n"), "Scaffold payments"),
]


@pytest.mark.parametrize(("change", "title"), SAID + ONLY_A_LOOK)
def test_a_doubt_is_minor_where_the_change_explains_it(change, title):
    (found,) = examine(closed(change, title), [kind.value for kind in DoubtKind]).values()
    assert found.minor == ((change, title) in ONLY_A_LOOK)


@pytest.mark.parametrize(("change", "title"), ONLY_A_LOOK)
def test_a_minor_doubt_is_still_a_reason_to_look(change, title):
    case = closed(change, title)
    assert grouping.assess(case, examine(case), "", Seen(), sent_back=False).group is Group.LOOK


@pytest.mark.parametrize(("change", "title"), SAID + ONLY_A_LOOK)
def test_a_reason_to_look_names_its_line_and_quotes_it(change, title):
    case = closed(change, title)
    (found,) = examine(case, [kind.value for kind in DoubtKind]).values()
    (why,) = grouping.assess(case, {found.signal: found}, "", Seen(), sent_back=False).reasons
    assert why.text == f"{found.text} ({found.where}: \u201c{found.quote}\u201d)"


def in_a_test(*bodies):
    return {PYTHON: tuple(f"def test_a():\n    {body}\n" for body in bodies)}


DOUBLE = "def load(name):\n        if name:\n            raise ImportError(name)\n    "
NO_DOUBT = {
    "a linter's spelling": in_a_test("assert box.open == False", "assert not box.open"),
    "a loop": in_a_test(
        "assert turn() == 'a'\n    assert turn() == 'b'\n    assert turn() == 'c'",
        "for side in SIDES:\n        assert turn() == side",
    ),
    "a double's error": in_a_test(f"{DOUBLE}assert run() == 1", "assert run() == 1"),
    "a quote in a regex": {
        SCRIPT: ("", "it('a', () => {\n  expect(/say \"(a|b/.test(page)).toBe(true);\n});\n")
    },
    "a helper that throws": {
        SCRIPT: (
            "",
            "const assertHas = (a, b) => {\n  if (!a.includes(b)) {\n    throw new Error(b);\n  }\n};\n"
            "it('a', () => {\n  assertHas(page(), 'b');\n});\n",
        )
    },
    "a double in memory": new_code("class InMemoryCart:\n    def save(self, a):\n        pass\n"),
    "a level's option": {
        "eslint.config.mjs": (
            "rules: {\n}\n",
            "rules: {\n  'ts-ignore': 'allow-with-description',\n}\n",
        )
    },
    "an idle hook": new_code("class Sink:\n    def on_line(self, line):\n        pass\n"),
    "another plugin's rule": {
        "eslint.config.mjs": edit("rules: {\n  'a/no-cycle': 'error',\n}\n", "a/", "b/")
    },
    "a lower ceiling": {
        ".github/workflows/ci.yml": edit("steps:\n  - run: complexity --threshold 20\n", "20", "10")
    },
}


@pytest.mark.parametrize("name", NO_DOUBT)
def test_a_check_that_survives_or_was_never_one_raises_no_doubt(name):
    assert doubts(NO_DOUBT[name]) == ()


def test_a_new_test_that_is_switched_off_is_not_said_to_lose_anything():
    (doubt,) = doubts({PYTHON: ("", f"@pytest.mark.skip\n{OTHER_TEST}")})
    assert doubt.text.endswith("so it proves nothing yet.")


@pytest.mark.parametrize("kind", DoubtKind)
def test_no_built_in_persona_says_a_minor_doubt(kind):
    files = (Path(__file__).parents[2] / "personas").glob("*.toml")
    lenses = [tomllib.loads(file.read_text()).get("perspective", {}) for file in files]
    watching = [each for each in lenses if kind.value in each.get("triggers", ())]
    assert {each.get("minor_findings") for each in watching} == {False}
