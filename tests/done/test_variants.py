"""Less obvious forms of each kind of doubt, and what a doubt's sentence may claim."""

import pytest

from tests.done.changes import doubts, edit, kinds
from tests.done.samples import GO, JAVA, PYTHON, RUST, SCRIPT, SUITES
from tests.done.test_stubs_and_settings import CI, FILES

SILENT_STUBS = [
    ("a.py", "def score(doc):\n    found = []\n    return found\n", "returns the same value"),
    ("a.py", "def clean(text):\n    return text\n", "returns its argument"),
    ("a.py", "def ok(t):\n    if not t:\n        return True\n    return True\n", "same value"),
    ("a.py", "def stats(db):\n    return Stats(total=0)\n", "returns the same value"),
    (
        "a.py",
        "def save(a):\n    try:\n        w(a)\n    except Exception:\n        pass\n",
        "drops it",
    ),
    ("a.ts", "export const isValid = (t: string) => true;\n", "returns the same value"),
    ("a.ts", "function verify(_t) {\n  return { ok: true } as Result;\n}\n", "same value"),
    ("a.go", "func (c *C) purge() {\n\tc.mu.Lock()\n\tdefer c.mu.Unlock()\n}\n", "does nothing"),
    ("a.go", 'func Get(id int) (*A, error) {\n\treturn nil, errors.New("no")\n}\n', "always fails"),
    ("a.rs", "fn load(p: &Path) -> Result<C> {\n    Ok(C::default())\n}\n", "same value"),
    ("A.java", 'class A {\n  void save(X x) {\n    LOG.debug("{}", x);\n  }\n}\n', "to the log"),
]
WORK = [
    ("a.py", "def save(a):\n    _ = write(a)\n"),
    ("a.go", "func Load(id int) *A {\n\treturn Find(id)\n}\n"),
    ("a.ts", "function run(job) {\n  return job();\n}\n"),
    ("a.js", "function f(a) {\n  g(a, [\n    'b(); // TODO: implement',\n  ]);\n}\n"),
]
EDITS = [
    (PYTHON, "    (0, 0),", "    # (0, 0),", "weakened_test"),
    (PYTHON, "cart.total() == 5", "(cart.total() == 5, 'sum')", "weakened_test"),
    (PYTHON, "AlreadyRefunded,", "Exception,", "weakened_test"),
    (PYTHON, '"twice"', '".*"', "weakened_test"),
    (PYTHON, "abs=", "rel=", "weakened_test"),
    (
        PYTHON,
        "assert cart.total() == 5",
        "n = cart.total()\n    assert cart.total() == n",
        "weakened_test",
    ),
    (RUST, "Refund::Twice", "_", "weakened_test"),
    (GO, "range tests", "range tests[:2]", "weakened_test"),
    (GO, "\tcart :=", '\tt.Run("b", func(t *testing.T) { t.Log(F()) })\n\tcart :=', "empty_test"),
    (SCRIPT, "\n\n", "\n  // it('ships', () => {\n  // });\n", "skipped_test"),
    (JAVA, "void totals", "private void totals", "skipped_test"),
    (CI, "pytest", "echo pytest", "loosened_checks"),
    (CI, "Test\n", "Test\n      if: github.ref == 'none'\n", "loosened_checks"),
    ("package.json", "eslint . ", "eslint src/a ", "loosened_checks"),
    (
        "pom.xml",
        "<project>",
        "<project>\n  <breakBuildOnDrift>false</breakBuildOnDrift>",
        "loosened_checks",
    ),
    ("build.gradle", "{", '{\n    exclude "**/CartTest*"', "loosened_checks"),
    (CI, "pytest\n", "pytest\n    - name: Never add || true to pytest || true\n", None),
    ("vitest.config.ts", "'dist',", "'dist',\n      '*.local.{ts,js}',", None),
    (SCRIPT, "toBe(5)", "toBe(true)", None),
    (PYTHON, '== "EUR"', '== "E"', None),
]


@pytest.mark.parametrize(("path", "text", "says"), SILENT_STUBS)
def test_a_stub_that_does_not_say_so_is_described_by_what_it_does(path, text, says):
    (doubt,) = doubts({path: ("", text)})
    assert doubt.text.endswith(f"{says}.")


@pytest.mark.parametrize(("path", "text"), WORK)
def test_a_short_function_that_works_is_no_stub(path, text):
    assert doubts({path: ("", text)}) == ()


def test_a_stub_is_named_after_the_nearest_function():
    text = (
        "function outer(a) {\n  function inner() {\n    throw Error('TODO');\n  }\n  a(inner);\n}\n"
    )
    assert [doubt.text.split()[0] for doubt in doubts({"a.js": ("", text)})] == ["inner"]


@pytest.mark.parametrize(("path", "old", "new", "kind"), EDITS)
def test_what_an_edit_raises(path, old, new, kind):
    assert kinds({path: edit((SUITES | FILES)[path], old, new)}) == ({kind} if kind else set())


def test_a_table_outside_its_test_can_lose_a_case():
    text = 'CASES = [\n    ("a", 1),\n    ("b", 2),\n]\n'
    assert kinds({PYTHON: edit(text, '    ("b", 2),\n', "")}) == {"weakened_test"}


@pytest.mark.parametrize(("before", "found"), [("[project]\n", 0), ("[tool.mypy.a]\n", 12)])
def test_a_long_new_section_loosens_nothing_if_its_tool_is_new(before, found):
    codes = "".join(f'  "code{number}",\n' for number in range(12))
    after = f"{before}[tool.mypy]\ndisable_error_code = [\n{codes}]\n"
    assert len(doubts({"pyproject.toml": (before, after)})) == found
