"""A note is dropped when the rest of the repository answers it, and a gate holds all the same."""

import pytest

from tests.support.project import bead

LOGIC = "def round_price(a):\n" + "".join(f"    if a > {n}:\n        a -= {n}\n" for n in range(20))
OLD_TEST = "def test_old():\n    assert old() == 1\n"
READS_FAST = {"cart.py": 'import os\nfast = os.getenv("CART_FAST")\n'}


def notes(project, *, before=None, work, later=None, days_later=1):
    """The notes on a closed item by signal, where other commits come before and after its own."""
    project.commit("Begin", before or {"tests/test_old.py": OLD_TEST}, age=5)
    project.beads(bead("p-1", "Round prices", status="closed"))
    project.commit("Round prices (p-1)", work, age=3)
    for path in [path for path, text in (later or {}).items() if text is None]:
        project.git("rm", "-q", path)
    with pytest.MonkeyPatch.context() as patch:
        last = int(project.git("log", "-1", "--format=%at"))
        patch.setenv("GIT_AUTHOR_DATE", f"{last + int(days_later * 86400)} +0000")
        project.commit("Go on", {path: text for path, text in (later or {}).items() if text})
    return {note["signal"]: note["text"] for note in project.json("perspectives", "p-1")}


def test_untested_code_is_named_with_the_file_that_holds_its_tests(project):
    said = notes(project, before={"tests/test_cart.py": OLD_TEST}, work={"cart.py": LOGIC})
    assert said["code_without_tests"] == (
        "This adds 41 lines of code to cart.py (round_price) and changes no test. "
        "Its tests are in tests/test_cart.py."
    )


@pytest.mark.parametrize(
    ("history", "is_said"),
    [
        ({"later": {"tests/test_new.py": OLD_TEST}}, True),
        ({"later": {"tests/test_new.py": OLD_TEST}, "days_later": 0.01}, False),
        ({"later": {"tests/test_new.py": "assert round_price(1) == 1\n"}}, False),
        ({"before": {"web/cart.test.js": "test()\n"}}, False),
    ],
)
def test_tests_are_not_asked_for_if_they_came_apart_or_the_language_has_none(
    project, history, is_said
):
    said = notes(project, work={"cart.py": LOGIC}, **history)
    assert ("code_without_tests" in said) == is_said


@pytest.mark.parametrize(
    ("history", "is_said"),
    [
        ({}, True),
        ({"later": {"README.md": "Set CART_FAST.\n"}}, False),
        ({"later": {"cart.py": "fast = True\n"}}, False),
        ({"before": {"shop.py": 'use("CART_FAST")\n'}}, False),
    ],
)
def test_an_option_must_be_new_undocumented_and_still_read(project, history, is_said):
    assert ("undocumented_option" in notes(project, work=READS_FAST, **history)) == is_said


@pytest.mark.parametrize(
    ("later", "is_said"),
    [
        ({"cart.py": "a = 1\n"}, False),
        ({"cart.py": None, "shop/cart.py": "breakpoint()\n"}, True),
    ],
)
def test_a_line_that_is_gone_again_gets_no_note_but_one_that_moved_does(project, later, is_said):
    said = notes(project, work={"cart.py": "breakpoint()\n"}, later=later)
    assert ("debug_leftover" in said) == is_said


@pytest.mark.parametrize(("later", "is_said"), [({}, True), ({"a [1].bak": None}, False)])
def test_a_stray_file_gets_a_note_while_it_is_there(project, later, is_said):
    assert ("stray_files" in notes(project, work={"a [1].bak": "a\n"}, later=later)) == is_said


def test_work_on_a_branch_is_not_told_to_document_an_old_option(project):
    project.commit("Begin", {"shop.py": 'use("CART_FAST")\n'})
    project.beads(bead("p-1"))
    project.commit("Plan")
    project.git("switch", "-qc", "cart")
    project.commit("Round prices (p-1)", {"cart.py": READS_FAST["cart.py"] + "breakpoint()\n"})
    assert [note["signal"] for note in project.json("perspectives", "p-1")] == ["debug_leftover"]


def test_a_gate_holds_on_what_a_later_commit_mended(project):
    gate = '[purview]\ndomain = "d"\nblocking_authority = "blocking"\n'
    gate += 'checks = [{signal = "debug_leftover", guards = ["close"]}]'
    project.persona("own", f'id = "own"\nname = "O"\nrole = "O"\nvariety = "manager"\n{gate}')
    project.beads(bead("p-1"))
    project.commit("Round prices (p-1)", {"cart.py": "breakpoint()\n"})
    project.commit("Go on", {"cart.py": "a = 1\n"})
    assert project.json("perspectives", "p-1") == []
    project.json("gate", "check", "p-1", code=3)


@pytest.mark.parametrize(("later", "is_said"), [({}, True), ({"cart.py": "a = 1\n"}, False)])
def test_conflict_markers_get_no_note_once_they_are_gone(project, later, is_said):
    said = notes(project, work={"cart.py": "<<<<<<< HEAD\na = 1\n"}, later=later)
    assert ("conflict_markers" in said) == is_said
