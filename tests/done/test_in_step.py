"""A test that moves in step with its code raises no doubt. The same edit without that reason does."""

import pytest

from tests.done.changes import doubts, edit, kinds, signals
from tests.done.samples import JAVA, PYTHON, SCRIPT

OTHER_CODE = {"cart.py": ("RATE = 1\n", "RATE = 2\n")}


def python_test(*lines, name="test_cart"):
    return f"def {name}():\n" + "".join(f"    {line}\n" for line in lines)


def asserting(before, after):
    return {PYTHON: tuple(python_test(f"assert {each}") for each in (before, after))}


@pytest.mark.parametrize(
    ("before", "otherwise", "looser"),
    [
        ("len(rows) == 0", "len(rows) > 0", "len(rows) < 9"),
        ("'edge: thin solid red' in css", "'edge:' not in css", "css != ''"),
        ("state == 'sent'", "state != 'sent'", "state != 'lost'"),
        ("elapsed < 10", "elapsed < 25", "elapsed < 900"),
    ],
)
def test_another_expectation_is_not_a_looser_one(before, otherwise, looser):
    assert doubts(asserting(before, otherwise)) == ()
    assert kinds(asserting(before, looser)) == {"weakened_test"}


def test_expected_text_may_follow_the_line_that_made_it():
    code = {"cart.py": edit("SAYS = 'No such item'\n", "item'", "item: ' + where()")}
    change = asserting("says == 'No such item'", "says.startswith('No such item')")
    assert doubts(change | code) == ()
    assert kinds(change | OTHER_CODE) == {"weakened_test"}
    assert kinds(asserting("says == 'No such item'", "says") | code) == {"weakened_test"}


def test_a_call_may_move_to_another_test_with_another_result():
    old = python_test("assert find('a') == 1", "assert find('B') is None")
    kept = python_test("assert find('a') == 1")
    moved, other = (python_test(f"assert find('{n}') == 2", name="test_case") for n in "BC")
    assert doubts({PYTHON: (old, kept + moved)}) == ()
    assert kinds({PYTHON: (old, kept + other)}) == {"weakened_test"}


def test_a_flag_set_in_a_catch_may_become_an_assertion_that_it_throws():
    check = 'assertEquals("no", e.getMessage());'
    bodies = (
        f"try {{ pay(); }} catch (Refusal e) {{ threw = true;\n{check} }}\nassertTrue(threw);",
        f"Refusal e = assertThrows(Refusal.class, () -> pay());\n{check}",
    )
    texts = (f"class CartTest {{\n@Test void pays() {{\n{body}\n}}\n}}\n" for body in bodies)
    assert doubts({JAVA: tuple(texts)}) == ()


KEPT = python_test("assert total(cart) == 5")


def test_a_test_may_go_with_what_it_is_named_after_but_not_with_a_comment():
    change = {PYTHON: (KEPT + python_test("assert '3s' in show(1)", name="test_shows_age"), KEPT)}
    code, comment = ("shows = 1\nb = shows\n", "b = 1\n"), ("# It shows it.\nb = 1\n", "b = 1\n")
    assert doubts(change | {"cart.py": code}) == ()
    assert kinds(change | {"cart.py": comment}) == {"deleted_test"}


def test_a_test_that_was_switched_off_may_go():
    off = "@pytest.mark.skip\n" + python_test("assert ship() == 1", name="test_ship")
    assert doubts({PYTHON: (KEPT + off, KEPT)}) == ()


def test_a_title_lets_an_assertion_go_only_if_the_code_loses_the_same_thing():
    lines = "row.folded = 1", "assert row.size == 1"
    change = {PYTHON: (python_test(*lines, "assert box.folded == 1"), python_test(*lines))}
    code = {"cart.py": edit("box.folded = 0\nrow.size = 1\n", "box.folded = 0\n", "")}
    assert "weakened_test" not in signals(change | code, "Remove folded boxes")
    assert "weakened_test" in signals(change | OTHER_CODE, "Remove folded boxes")


def test_a_new_test_with_the_same_set_up_does_not_take_an_old_ones_place():
    set_up = "store = Store(open_till(), clock)", "store.begin(order, customer)"
    old = python_test(*set_up, "assert store.lanes() == 1", name="test_counts_lanes")
    new = python_test(*set_up, "assert store.chips() == 1", name="test_keeps_chips")
    assert kinds({PYTHON: (old, new)}) == {"deleted_test"}


def test_a_test_that_is_hidden_by_its_name_is_found_though_its_body_changes():
    assert kinds({PYTHON: edit(KEPT, "test_", "_test_", "5", "6")}) == {"skipped_test"}


def test_a_comment_does_not_hide_an_early_return():
    old = "it('a', () => {\n  const b = f()\n  expect(b).toBe(1)\n})\n"
    assert kinds({SCRIPT: edit(old, "{\n", "{\n  return // later\n")}) == {"skipped_test"}


def test_a_function_that_only_logs_that_it_is_not_written_is_a_stub():
    text = "function hide(row) {\n  console.warn('hide: not implemented', row);\n}\n"
    assert kinds({"src/rows.js": ("", text)}) == {"stub_left"}


def test_a_folder_that_only_mentions_tests_holds_none():
    change = {"cmd/make-test-data/main.go": ("", "package main\n")}
    assert "claims_missing_tests" in signals(change, "Make data", close_reason="Added unit tests.")


def test_a_feature_that_writes_something_needs_source():
    change = {"CHANGES.md": ("", "Pages can be streamed.\n")}
    assert "no_source_change" in signals(change, "Write pages to a stream", "feature")


@pytest.mark.parametrize(
    ("path", "line", "about_it"),
    [
        ("go.mod", "require example.com/chroma v2", "Chroma drops the last line"),
        ("package.json", '"left-pad": "2"', "The build fails"),
        ("skills/review/SKILL.md", "Be brief.", "The skill rambles"),
        (".github/workflows/ci.yml", "timeout-minutes: 9", "CI hangs"),
    ],
)
def test_a_file_beside_the_code_is_source_only_for_a_ticket_about_it(path, line, about_it):
    change = {path: ("a\n", f"a\n{line}\n")}
    assert "no_source_change" in signals(change, "Unread counts are wrong", "bug")
    assert "no_source_change" not in signals(change, about_it, "bug")


def test_the_settings_of_a_test_runner_hold_no_tests():
    change = {"vitest.config.ts": ("a\n", "b\n")}
    assert "claims_missing_tests" in signals(change, "Export", close_reason="Added unit tests.")


def test_a_ticket_to_rewrite_a_test_lets_it_go_only_if_a_new_one_comes():
    kept = python_test("assert size() == 1", name="test_size")
    gone = {PYTHON: (kept + python_test("assert heap() < 9", name="test_memory"), kept)}
    new = {"tests/test_memo.py": ("", python_test("memo.clear()", "assert memo.keys == []"))}
    assert "deleted_test" not in signals(gone | new, "Rewrite the leak test")
    assert "deleted_test" in signals(gone, "Rewrite the leak test")
    assert "deleted_test" in signals(gone | new, "Clear the memo")


def test_a_function_that_the_ticket_retires_may_lose_its_body():
    change = {
        "cart.py": ("def save_cart(a):\n    store(a)\n", "def save_cart(a):\n    return True\n")
    }
    assert "stub_left" not in signals(change, "Deprecate save_cart")
    assert "stub_left" in signals(change, "Deprecate load_cart")


def test_a_test_that_ends_up_checking_more_may_lose_an_assertion():
    kept, lost = "assert cart.size == 1", "assert tax.rate == 9"
    gained = "assert order.paid == 2", "assert mail.sent == 3"
    before = python_test(lost, kept)
    assert kinds({PYTHON: (before, python_test(kept, *gained))}) == set()
    assert kinds({PYTHON: (before, python_test(kept, gained[0]))}) == {"weakened_test"}


def test_a_ticket_to_update_the_tests_lets_an_assertion_go_but_not_be_hollowed():
    kept = "assert cart.size == 1"
    before = python_test(kept, "assert tax.rate == 9")
    cut, hollow = ({PYTHON: (before, python_test(kept, *n))} for n in ([], ["assert True"]))
    assert "weakened_test" not in signals(cut, "Update the cart tests")
    assert "weakened_test" in signals(cut, "Mend the cart")
    assert "weakened_test" in signals(hollow, "Update the cart tests")


def test_a_second_way_to_pass_makes_an_assertion_weaker():
    before, after = (python_test(f"assert cart.paid{more}") for more in ("", " or cart.kind != 1"))
    assert kinds({PYTHON: (before, after)}) == {"weakened_test"}


def test_a_test_may_be_split_in_two():
    first, second = 'assert "a" in page', "assert box.size == 1"
    split = python_test(first) + python_test(second, name="test_box")
    assert kinds({PYTHON: (python_test(first, second), split)}) == set()


def test_a_value_that_is_read_again_after_a_step_may_have_changed():
    lines = 'before = app._shown["a"]', "press(1)", 'assert app._shown["a"] == before'
    assert kinds({PYTHON: ("", python_test(*lines))}) == set()


def test_a_script_of_tests_that_goes_is_no_loosened_setting():
    script = "#!/bin/sh\nnpm run lint\n"
    assert kinds({"tests/lint-tests.sh": (script, "")}) == set()
    assert kinds({"ci/lint.sh": (script, "#!/bin/sh\n")}) == {"loosened_checks"}
