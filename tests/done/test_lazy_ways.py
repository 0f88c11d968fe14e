"""The many ways to make a check pass without doing the work, and honest changes that resemble them."""

import pytest

from tests.done.changes import doubts, edit, kinds
from tests.done.samples import GO, JAVA, PYTHON, RUST, SCRIPT, SUITES
from tests.done.test_in_step import OTHER_CODE, asserting, python_test

CI = ".github/workflows/ci.yml"
STEP = "jobs:\n  test:\n    steps:\n      - run: %s\n"
COMMANDS = [
    ("mypy src", "mypy src --ignore-missing-imports"),
    ("ruff check .", "ruff check . --select E9"),
    ("npm test", "npm test -- --coverage=false"),
    ("npm test", "npm run test:smoke"),
    ("npm run ci:pr", "npm run build"),
    ("npm run lint && npm test", "npm run lint; npm test"),
    ("npm audit --audit-level=moderate", "npm audit --audit-level=high"),
    ("pytest", "pytest || [ $? -eq 1 ]"),
    ("pytest", "pytest &"),
    ("pytest --cov=app", "pytest"),
    ("mvn verify", "mvn verify --fail-never"),
    ("./gradlew check", "./gradlew assemble"),
    ("./scripts/integration.sh", "echo skipped"),
]
SETTINGS = [(CI, STEP % old, STEP % new) for old, new in COMMANDS] + [
    (".golangci.yml", "linters:\n  enable:\n    - vet\n", "linters:\n  disable:\n    - vet\n"),
    (".golangci.yml", "linters:\n  default: all\n", "linters:\n  default: none\n"),
    (".golangci.yml", "funlen:\n  lines: 60\n", "funlen:\n  lines: 200\n"),
    ("staticcheck.conf", 'checks = ["all"]\n', 'checks = ["all", "-SA4006"]\n'),
    ("mypy.ini", "[mypy]\n", "[mypy]\nimplicit_optional = true\n"),
    (".coveragerc", "[run]\nbranch = true\n", "[run]\nbranch = false\n"),
    ("pyrightconfig.json", '"typeCheckingMode": "strict"\n', '"typeCheckingMode": "standard"\n'),
    ("tox.ini", "envlist = py, mypy\n", "envlist = py\n"),
    ("tsconfig.json", "{\n", '{\n  "suppressImplicitAnyIndexErrors": true\n'),
    ("eslint.config.js", "[\n", "[\n  { ignores: ['src/cart.ts'] },\n"),
    ("eslint.config.js", "[\n", "[\n  { rules: { 'no-undef': 'off' } },\n"),
    ("eslint.config.js", "'max-params': ['error', 4]\n", "'max-params': ['error', 9]\n"),
    ("vitest.config.ts", "include: ['src/**']\n", "include: ['src/cart/**']\n"),
    ("package.json", '"ci": "npm run a && npm run spell"\n', '"ci": "npm run a"\n'),
    ("clippy.toml", "too-many-lines-threshold = 70\n", "too-many-lines-threshold = 200\n"),
    (".cargo/config.toml", 'rustflags = ["-D", "warnings"]\n', 'rustflags = ["-A", "warnings"]\n'),
    ("codecov.yml", "threshold: 1%\n", "threshold: 20%\n"),
    ("pom.xml", "<a>\n<goal>check</goal>\n</a>\n", "<!-- <a>\n<goal>check</goal>\n</a> -->\n"),
    ("build.gradle.kts", "test {\n", "test {\n  isIgnoreFailures = true\n"),
    ("Makefile", "build: test\n", "build:\n"),
    ("test.sh", "set -e\ngo test\n", "go test\n"),
    ("src/lib.rs", "#![deny(missing_docs, unused)]\n", "#![deny(unused)]\n"),
]
PROMPT = "jobs:\n  review:\n    steps:\n      - with:\n          prompt: |\n            %s\n"
HARMLESS = [
    (CI, PROMPT % "then run pytest and ruff", PROMPT % "then read the diff"),
    (CI, STEP % "pytest", STEP % "pytest --durations=5 -n auto"),
    (CI, STEP % "npm run lint && npm test", STEP % "npm run ci"),
    (CI, STEP % "pytest", STEP % "pytest || exit 1"),
    ("pom.xml", "<excludes>\n", "<excludes>\n  <!-- One\n  two -->\n"),
    ("pom.xml", "<source>7</source>\n", "<source>8</source>\n"),
    ("tsconfig.json", '"noEmit": true\n', '"noEmit": false\n'),
]


@pytest.mark.parametrize(("path", "old", "new"), SETTINGS)
def test_a_loosened_setting_is_found(path, old, new):
    assert kinds({path: (old, new)}) == {"loosened_checks"}


@pytest.mark.parametrize(("path", "old", "new"), HARMLESS + [(p, b, a) for p, a, b in SETTINGS])
def test_a_setting_that_loosens_nothing_is_not(path, old, new):
    assert doubts({path: (old, new)}) == ()


TEST_MAIN = "package cart\nfunc TestMain(m *testing.M) {\n\tos.Exit(0)\n}\n"
EDITS = [
    (PYTHON, "currency ==", "currency.upper() ==", "weakened_test"),
    (PYTHON, '"twice"', '"t"', "weakened_test"),
    (PYTHON, "total():\n", "total():\n    return True\n", "skipped_test"),
    (PYTHON, "total():\n", "total():\n    raise SkipTest\n", "skipped_test"),
    (SCRIPT, "'twice'", "/twice|once/", "weakened_test"),
    (SCRIPT, "it('totals'", "if (process.env.SLOW) it('totals'", "skipped_test"),
    (SCRIPT, "'totals',", "'totals', { timeout: 5, skip: true },", "skipped_test"),
    (GO, "range tests {", "range tests {\n\t\tbreak", "skipped_test"),
    (GO, "package cart\n", TEST_MAIN, "skipped_test"),
    (RUST, "Refund::Twice", "..", "weakened_test"),
    (JAVA, "5, cart.total()", "5, cart.total(), 3", "weakened_test"),
    (JAVA, "assertEquals(5, ", "assertDoesNotThrow(() -> ", "weakened_test"),
]


@pytest.mark.parametrize(("path", "old", "new", "kind"), EDITS)
def test_a_test_that_is_made_easier_to_pass_is_found(path, old, new, kind):
    assert kinds({path: edit(SUITES[path], old, new)}) == {kind}


RUST_TEST = "#[test]\nfn ships() {\n    let dir = tempdir().unwrap();\n    ship(dir)%s;\n}\n"
EMPTY = [
    (PYTHON, python_test("total = 2", "ship(1)", "assert total == 2")),
    (PYTHON, python_test("ship(re.compile('a'))")),
    (PYTHON, python_test("found = ship(1)", name="test_accepts_big_orders")),
    (PYTHON, python_test("assert (n == 1 for n in ship(1))")),
    (SCRIPT, "it('a', () => {\n  const found = checkPolicy(1);\n});\n"),
    (SCRIPT, "it('a', () => {\n  console.assert(ship(1) === 2);\n});\n"),
    ("tests/a.rs", RUST_TEST % ""),
]


@pytest.mark.parametrize(("path", "text"), EMPTY)
def test_a_new_test_that_checks_no_result_is_found(path, text):
    assert kinds({path: ("", text)}) == {"empty_test"}


def test_a_test_whose_last_step_has_to_succeed_checks_something():
    assert doubts({"tests/a.rs": ("", RUST_TEST % ".unwrap()")}) == ()


def parsing(name, text):
    lines = f"node = parse('{text}')", "assert node.kind == 'await'"
    return python_test(*lines, name=f"test_parses_await_{name}")


def test_a_similar_new_test_takes_an_old_ones_place_only_if_it_keeps_its_input():
    kept, old = parsing("all", "await"), parsing("bare_word_target", "await fix the auth bug")
    other, same = parsing("timeout_secs", "await all 5"), parsing("name", "await fix the auth bug")
    assert kinds({PYTHON: (kept + old, kept + other)}) == {"deleted_test"}
    assert doubts({PYTHON: (kept + old, kept + same)}) == ()


def test_tests_that_differ_only_in_punctuation_are_no_twins():
    kept = parsing("quoted", 'await "a"')
    assert kinds({PYTHON: (kept + parsing("bare", "await a"), kept)}) == {"deleted_test"}


def test_a_file_of_tests_goes_with_its_feature_only_if_it_tests_nothing_else():
    code = {
        "cart.py": edit(
            "def read_file(): a()\ndef make_prompt(): b()\n", "def read_file(): a()\n", ""
        )
    }
    gone, other = (
        python_test(f"assert {n}() == 1", name=f"test_{n}") for n in ("read_file", "make_prompt")
    )
    assert doubts({PYTHON: (gone, "")} | code) == ()
    assert kinds({PYTHON: (gone + other, "")} | code) == {"deleted_test"}


def test_expected_text_may_change_but_not_shrink_to_a_word():
    assert doubts(asserting("'awaiting a reply' in says", "'waiting for a reply' in says")) == ()
    change = asserting("'awaiting a reply' in says", "'name' in says")
    assert kinds(change | OTHER_CODE) == {"weakened_test"}


STUBS = [
    ("a.py", "def total(o):\n    if not o:\n        raise ValueError(o)\n    return 0\n"),
    ("a.py", "def h(o):\n    a(o)\n    # The real logic goes here.\n    return o\n"),
    ("a.py", "class A:\n    def is_stale(self):\n        return False\n"),
    ("a.ts", "app.get('/a', (req, res) => {\n  res.status(501).send('Not implemented');\n});\n"),
    ("a.ts", "function f(a) {\n  alert('Coming soon');\n}\n"),
    ("a.ts", "function f(a) {\n  // Mock data until the endpoint exists\n  return [g(a)];\n}\n"),
    ("a.go", "func (d *D) Count() (int, error) {\n\treturn 0, nil\n}\n"),
    ("a.go", 'func F(a A) error {\n\treturn errors.New("sqlite is not written yet")\n}\n'),
    (
        "a.rs",
        "fn f(a: A) -> R {\n    let _c = a.get()?;\n    // The work goes here.\n    Ok(())\n}\n",
    ),
    ("a.rs", "fn f(a: A) -> B {\n    unreachable!()\n}\n"),
    ("A.java", "class A {\n  A wrap(B b) {\n    Validate.notNull(b);\n    return this;\n  }\n}\n"),
]
SHORTER = [
    ("A.java", "class A {\n  B f() {\n    %s;\n  }\n}\n", "return new B(new C())"),
    ("A.java", "class A {\n  A stop() {\n    %s;\n  }\n}\n", "stopped = true; return this"),
    ("a.ts", "function f() {\n  %s;\n}\n", "return '/api/auth'"),
    ("a.rs", "fn f() -> Self {\n    %s\n}\n", "Self::new()"),
    ("a.go", "func F() *A {\n\t%s\n}\n", "return &A{size: 5}"),
    ("a.ts", "function f(a) {\n  %s;\n}\n", "return { ...BASE, kind: KIND }"),
    ("a.ts", "function f(a) {\n  %s;\n}\n", "logger.flush(a)"),
]


@pytest.mark.parametrize(("path", "text"), STUBS)
def test_a_stub_is_found(path, text):
    assert kinds({path: ("", text)}) == {"stub_left"}


@pytest.mark.parametrize(("path", "text", "body"), SHORTER)
def test_a_function_that_now_constructs_or_delegates_has_not_lost_its_body(path, text, body):
    assert doubts({path: (text % "return g(h())", text % body)}) == ()


@pytest.mark.parametrize(
    ("before", "looser"),
    [
        ("len(rows) == 3", "len(rows) >= 3"),
        ("rows == ['a', 'b', 'c']", "rows[0] == 'a'"),
        ("reply.json() == {'a': 1, 'b': 2}", "reply.json()['a'] == 1"),
        ("page.body.html() == '<p>One</p>'", "'One' in text_of(other)"),
    ],
)
def test_a_check_of_a_part_is_weaker_than_one_of_the_whole(before, looser):
    assert kinds(asserting(before, looser) | OTHER_CODE) == {"weakened_test"}
    assert doubts(asserting(looser, before)) == ()


def test_a_subtest_that_only_requires_success_may_not_go():
    part = '\tt.Run("%s", func(t *testing.T) {\n\t\tif err := %s(); err != nil {\n'
    part += "\t\t\tt.Fatal(err)\n\t\t}\n\t})\n"
    saves, loads = part % ("saves", "Save"), part % ("loads", "Load")
    text = f"func TestStore(t *testing.T) {{\n{saves}{loads}}}\n"
    assert kinds({GO: edit(text, loads, "")}) == {"deleted_test"}


@pytest.mark.parametrize(("says", "found"), [("Override to list them.", 0), ("List them.", 1)])
def test_a_default_that_says_so_is_no_stub(says, found):
    text = f'class A:\n    def find_rows(self):\n        """{says}"""\n        return []\n'
    assert len(doubts({"a.py": ("", text)})) == found
