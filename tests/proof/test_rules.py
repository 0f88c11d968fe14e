"""Which files are run and taken out, and how their paths reach the command."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gembawalk.domain.proof import commands, failures, files
from gembawalk.domain.proof.inline_tests import old_code_with_new_tests
from gembawalk.domain.work.evidence import FileDiff, FileKind, Line

CHANGED = (Line("+", 1, "a"),)


@pytest.mark.parametrize(
    "path",
    [
        "tests/test_utils.py",
        "tests/test_helpers.py",
        "cart/cart_test.go",
        "src/cart.spec.tsx",
        "src/test-utils.test.ts",
        "src/__tests__/cart.js",
        "tests/cart.rs",
        "spec/cart_spec.rb",
        "src/test/java/CartTest.java",
    ],
)
def test_a_test_is_run(path):
    assert files.is_runnable(path)


@pytest.mark.parametrize(
    "path",
    [
        "tests/conftest.py",
        "tests/shop.py",
        "tests/data/cart.json",
        "test/helpers/db.go",
        "cart/testdata/old_test.go",
        "src/__tests__/setup.ts",
        "src/__mocks__/fs.js",
        "src/test-utils.ts",
    ],
)
def test_what_supports_a_test_is_neither_run_nor_taken_out(path):
    assert not files.is_runnable(path)
    assert files.to_take_out([FileDiff(path, CHANGED)]) == []


def test_a_test_goes_by_its_last_name_and_a_move_is_no_change():
    history = [
        FileDiff("test_a.py", CHANGED),
        FileDiff("test_b.py", old_path="test_a.py"),
        FileDiff("test_moved.py", old_path="test_old.py"),
        FileDiff("test_gone.py", CHANGED),
        FileDiff("test_gone.py", CHANGED, deleted=True),
    ]
    assert files.changed_tests(history) == ["test_b.py"]


@pytest.mark.parametrize(
    ("line", "arguments"),
    [
        ("uv run pytest {tests}", ["test_a.py"]),
        ("npx vitest run {tests}", ["a.test.ts"]),
        ("go test {tests}", [".", "./cart"]),
        ("cargo test {tests}", []),
        ("./check {tests}", ["test_a.py", "a.test.ts", ".", "./cart"]),
    ],
)
def test_a_runner_gets_what_it_can_take(line, arguments):
    tests = [
        "test_a.py",
        "a.test.ts",
        "a_test.go",
        "cart/a_test.go",
        "cart/b_test.go",
        "tests/a.rs",
    ]
    (command,) = commands.for_tests(commands.by_language(line), tests)
    assert command.arguments == arguments


@pytest.mark.parametrize("line", ["t --only={tests}", 'sh -c "t {tests} -q"', "t {tests}x", "t '"])
def test_the_paths_cannot_be_put_inside_a_word(line):
    with pytest.raises(ValueError, match="prove_command"):
        commands.check(line)


@settings(max_examples=25)
@given(
    st.sampled_from(["{tests}", '"{tests}"', "'{tests}'"]),
    st.lists(st.text("a $`'\"\\;*\n(#", max_size=8).map("a{}.py".format), min_size=1, unique=True),
)
def test_any_path_arrives_as_it_is(placeholder, paths):
    commands.check(line := f"printf '%s\\0' {placeholder}")
    command = commands.TestCommand(line, tuple(paths))
    printed = subprocess.check_output(["sh", "-c", command.script, "sh", *command.arguments])
    assert printed.decode().split("\0")[:-1] == paths


def test_the_old_code_gets_the_new_tests_in_place_of_its_own():
    tests = "#[cfg(test)]\nmod tests {\n    fn %s() {}\n}\n"
    old, new = f"fn a() {{}}\n{tests % 'old'}fn b() {{}}", f"fn c() {{}}\n{tests % 'new'}"
    assert old_code_with_new_tests("a.rs", old, new) == "fn a() {}\nfn b() {}\n" + tests % "new"


@pytest.mark.parametrize(("path", "line"), [("a.py", ">>> total()"), ("a.rs", "/// total();")])
def test_an_example_in_documentation_is_not_run(path, line):
    file = FileDiff(path, (Line("+", 1, line),), kind=FileKind(added_tests=frozenset({1})))
    assert files.changed_tests([file]) == []


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ("FAILED tests/test_a.py::TestCart::test_sum[a::b] - assert 1 == 2", "test_sum"),
        ("ERROR tests/test_a.py", "tests/test_a.py"),
        ("FAIL: test_sum (tests.test_a.Cart.test_sum)\nFAILED (failures=1)", "test_sum"),
        (" FAIL  src/a.test.ts > cart > adds up", "adds up"),
        ("  ● cart › adds up", "adds up"),
        ("    --- FAIL: TestSum/empty (0.00s)", "TestSum"),
        ("test cart::tests::sums ... FAILED", "sums"),
    ],
)
def test_a_failure_is_known_by_its_tests_name(line, name):
    assert [*map(failures.own_name, failures.named_in(f"ok\n{line}\n{line}\n"))] == [name]
