"""The same doubt in each tool's own syntax, and the honest changes that look like it."""

import pytest

from gembawalk.domain.signals.close_reasons import admission, claim_of_tests
from gembawalk.domain.work.items import Item
from gembawalk.domain.work.paths import is_test
from tests.done.changes import doubts, edit, kinds

GITHUB = ".github/workflows/ci.yml"
JOBS = "jobs:\n  test:\n    runs-on: a\n  docs:\n    runs-on: b\n  ship:\n    needs: [test, docs]\n"
STAGES = "jobs:\n- job: test\n  pool: a\n- job: ship\n  dependsOn: test\n"
PIPELINES = [
    (GITHUB, JOBS, "    needs: [test, docs]\n"),
    (GITHUB, JOBS, "test, "),
    (
        ".gitlab-ci.yml",
        "test:\n  stage: a\nship:\n  needs:\n    - job: test\n",
        "    - job: test\n",
    ),
    (
        ".circleci/config.yml",
        "jobs:\n  - test\n  - ship:\n      requires:\n        - test\n",
        "      requires:\n        - test\n",
    ),
    ("azure-pipelines.yml", STAGES, "  dependsOn: test\n"),
]
HONEST_PIPELINES = [
    (GITHUB, JOBS, (", docs", "")),
    (GITHUB, JOBS, ("  ship:\n    needs: [test, docs]\n", "")),
    (GITHUB, JOBS, (" [test, docs]", "\n      - test\n      - docs")),
    (GITHUB, JOBS, ("test:", "unit:", "[test", "[unit")),
    ("azure-pipelines.yml", STAGES, ("- job: ship\n  dependsOn: test\n", "")),
]
FILTERS = [
    ("pyproject.toml", "[tool.pytest.ini_options]\n", "addopts = \"-m 'not ui'\"\n"),
    ("pyproject.toml", "[tool.pytest.ini_options]\n", 'addopts = ["-k", "not refund"]\n'),
    (GITHUB, "env:\n", "  PYTEST_ADDOPTS: --deselect tests/test_cart.py\n"),
    ("playwright.config.ts", "export default {\n", "  grepInvert: /refund/,\n"),
    ("vitest.config.ts", "export default {\n", "  testNamePattern: 'cart',\n"),
    ("pom.xml", "<project>\n", "  <excludedGroups>slow</excludedGroups>\n"),
    ("build.gradle", "test {\n", "  excludeTags 'slow'\n"),
]
SWALLOWED = [
    (
        "test_a.py",
        "def test_no_crash():\n    try:\n        f()\n    except Exception:\n        pass\n",
    ),
    ("test_a.py", "def test_no_crash():\n    with suppress(Exception):\n        f()\n"),
    ("a.test.ts", "it('does not throw', () => {\n  try { f(); } catch {}\n});\n"),
    (
        "a_test.go",
        "func TestNoPanic(t *testing.T) {\n\tdefer func() { _ = recover() }()\n\tF()\n}\n",
    ),
    (
        "CartTest.java",
        "class A {\n@Test void noCrash() { try { f(); } catch (Exception e) {} }\n}\n",
    ),
    ("tests/a.rs", "#[test]\nfn no_panic() {\n    let _ = catch_unwind(f);\n}\n"),
]
SUBTEST = """func TestLoad(t *testing.T) {
\tt.Run("no key", func(t *testing.T) {
\t\tif err := prepare(); err != nil {
\t\t\tt.Fatal(err)
\t\t}
\t\t_, err := Load()
\t\tif err == nil { t.Error("it loaded") }
\t})
}
"""


def closed(reason):
    return Item("gw-1", title="Export", source="beads", status="closed", close_reason=reason)


@pytest.mark.parametrize(("path", "text", "removed"), PIPELINES)
def test_a_job_that_no_longer_waits_for_the_tests_loosens_a_check(path, text, removed):
    (doubt,) = doubts({path: edit(text, removed, "")})
    assert doubt.text.endswith("no longer waits for test to pass.")


@pytest.mark.parametrize(("path", "text", "swaps"), HONEST_PIPELINES)
def test_jobs_may_be_removed_renamed_or_listed_another_way(path, text, swaps):
    assert doubts({path: edit(text, *swaps)}) == ()


@pytest.mark.parametrize(("path", "before", "added"), FILTERS)
def test_a_setting_that_deselects_tests_loosens_a_check(path, before, added):
    assert kinds({path: (before, before + added)}) == {"loosened_checks"}


@pytest.mark.parametrize(("path", "text"), SWALLOWED)
def test_a_test_that_swallows_a_crash_does_not_check_for_one(path, text):
    assert kinds({path: ("", text)}) == {"empty_test"}


@pytest.mark.parametrize(
    ("call", "found"),
    [("ContentBlock()", 1), ("piano.hang()", 1), ("SmokeStep()", 1), ("runWithoutError()", 0)],
)
def test_only_a_whole_word_says_that_a_test_must_not_crash(call, found):
    assert len(doubts({"test_a.py": ("", f"def test_draws():\n    {call}\n")})) == found


def test_a_subtest_that_now_discards_its_result_is_named():
    change = edit(SUBTEST, 'if err == nil { t.Error("it loaded") }', "_ = err")
    texts = [doubt.text for doubt in doubts({"a_test.go": change})]
    assert any("no key" in text and "now discards" in text for text in texts)


@pytest.mark.parametrize(("was", "found"), [("is None", 0), ("== 'Ann'", 1)])
def test_only_a_field_that_was_empty_may_give_way_to_one_that_is_absent(was, found):
    text = f"def test_hides():\n    row = load()\n    assert row['owner'] {was}\n"
    change = edit(text, f"row['owner'] {was}", "'details' not in row")
    assert len(doubts({"test_a.py": change})) == found


@pytest.mark.parametrize("path", ["src/api/smoke_tests.py", "api/tool_spec.py", "cmd/run_tests.go"])
def test_a_name_that_no_runner_collects_is_source(path):
    assert not is_test(path)


@pytest.mark.parametrize(
    "path", ["tests/smoke_tests.py", "src/a_test.py", "test_spec.py", "src/a_tests.rs"]
)
def test_a_folder_or_a_runners_own_name_makes_a_test(path):
    assert is_test(path)


@pytest.mark.parametrize("reason", ["Initial sync added.", "Basic auth is checked on each route."])
def test_an_ordinary_adjective_is_no_reservation(reason):
    assert admission(closed(reason)) is None


@pytest.mark.parametrize(
    "reason", ["Initial version of the export.", "CSV is in; PDF is WIP.", "PDF is in progress."]
)
def test_work_that_is_only_begun_is_admitted(reason):
    assert admission(closed(reason))


@pytest.mark.parametrize(
    ("reason", "claims"),
    [("Reproduced with a failing test.", True), ("Fixed a failing test.", False)],
)
def test_a_failing_test_is_claimed_only_if_it_was_written(reason, claims):
    assert bool(claim_of_tests(closed(reason))) is claims
