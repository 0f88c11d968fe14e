"""Stubs in new code, and checks that are loosened."""

import pytest

from tests.done.changes import doubts, edit, kinds

STUBS = [
    ("a.py", "def refund(order):\n    raise NotImplementedError\n"),
    ("a.py", 'def refund(order):\n    """Pay it back."""\n    pass\n'),
    ("a.py", "class A:\n    def refund(self):\n        return []  # placeholder\n"),
    ("a.py", "def refund(order):\n    # TODO: implement partial refunds\n    a()\n    b(order)\n"),
    ("a.ts", "export function refund() {\n  throw new Error('Not implemented');\n}\n"),
    ("a.ts", "export const refund = async (order: Order) => {\n  return { ok: true };\n};\n"),
    ("a.js", "function refund(o) {\n  if (o.paid) {\n    // TODO\n  }\n  save(o);\n}\n"),
    ("a.go", 'package a\nfunc Refund() error {\n\tpanic("not implemented")\n}\n'),
    ("a.go", "package a\nfunc (s *S) Refund() (int, error) {\n\t// for now\n\treturn 0, nil\n}\n"),
    ("a.js", "function validate(order) {\n  console.debug(order);\n}\n"),
    ("a.py", "def clean(keep):\n    # Simplified.\n    return {'kept': keep, 'removed': 0}\n"),
    ("a.rs", "fn refund() -> u32 {\n    todo!()\n}\n"),
    ("a.rs", "fn refund(order: &Order) -> Result<()> {\n    Ok(())\n}\n"),
    (
        "A.java",
        "class A {\n  int refund() {\n    throw new UnsupportedOperationException();\n  }\n}\n",
    ),
    ("A.java", "class A {\n  List<X> refunds(Order order) {\n    return List.of();\n  }\n}\n"),
]
NOT_STUBS = [
    (
        "a.py",
        "class A(ABC):\n    @abstractmethod\n    def refund(self):\n        raise NotImplementedError\n",
    ),
    ("a.py", "class A(Protocol):\n    def refund(self, order):\n        ...\n"),
    (
        "a.py",
        "class A:\n    def f(self):\n        raise NotImplementedError\nclass B(A):\n    x = 1\n",
    ),
    ("a.py", "def name(order):\n    return f'order {order}'\n"),
    ("a.ts", "function f(s) {\n  if (s === 'open') return 'todo';\n  return g(s);\n}\n"),
    ("a.py", "def version():\n    return 3\n"),
    ("a.py", "def f(a):\n    # Some raise NotImplementedError here.\n    return g(a)\n"),
    ("a.ts", "function key(a: string) {\n  return `k:${a}`;\n}\n"),
    ("a.ts", "class A {\n  constructor(private a: B) {}\n}\n"),
    ("a.go", "package a\nfunc (s *S) Close() error {\n\treturn nil\n}\n"),
    ("a.rs", "impl Drop for A {\n    fn is_open(&self) -> bool {\n        true\n    }\n}\n"),
    ("A.java", "class A {\n  @Override\n  void on(Event e) {\n  }\n}\n"),
    ("tests/fakes.py", "def refund(order):\n    raise NotImplementedError\n"),
]
REAL = "def refund(order):\n    charge = find(order)\n    return pay(charge)\n"


@pytest.mark.parametrize(("path", "text"), STUBS)
def test_a_stub_is_found(path, text):
    assert kinds({path: ("", text)}) == {"stub_left"}


@pytest.mark.parametrize(("path", "text"), NOT_STUBS)
def test_a_function_that_is_meant_to_do_little_is_no_stub(path, text):
    assert doubts({path: ("", text)}) == ()


@pytest.mark.parametrize(
    "new", ["def refund(order):\n    return True\n", REAL.replace(":", ":\n    return")]
)
def test_a_function_that_stops_doing_its_work_is_a_stub(new):
    assert kinds({"a.py": (REAL, new)}) == {"stub_left"}


@pytest.mark.parametrize("stub", [text for path, text in STUBS[:2]])
def test_a_stub_that_a_later_commit_fills_in_is_none(stub):
    assert doubts({"a.py": ("", stub)}, {"a.py": (stub, REAL)}) == ()


def test_an_old_stub_may_move():
    assert doubts({"a.py": (STUBS[0][1], ""), "b.py": ("", STUBS[0][1])}) == ()


CI = ".github/workflows/ci.yml"
FILES = {
    CI: "jobs:\n  build:\n    steps:\n    - name: Lint\n      run: cargo clippy -- -D warnings\n"
    "    - name: Test\n      run: go test -race ./...\n    - run: pytest\n",
    "pyproject.toml": '[tool.ruff.lint]\nselect = ["E", "F", "B"]\nignore = [\n  "E501",\n]\n\n'
    "[tool.mypy]\nstrict = true\n\n[tool.coverage.report]\nfail_under = 90\n\n"
    '[tool.pytest.ini_options]\naddopts = "-q"\n\n[project]\nversion = "2.0"\n',
    "tsconfig.json": '{\n  "compilerOptions": {\n    "strict": true,\n'
    '    "noUnusedLocals": true\n  }\n}\n',
    "package.json": '{\n  "scripts": {\n    "test": "jest",\n'
    '    "lint": "eslint . --max-warnings 0"\n  },\n'
    '  "devDependencies": {\n    "mocha": "1"\n  }\n}\n',
    "vitest.config.ts": "export default {\n  coverage: {\n    exclude: [\n      'dist',\n    ],\n"
    "    thresholds: { lines: 90, branches: 80 },\n  },\n};\n",
    "eslint.config.js": "export default {\n  rules: {\n    'no-undef': 'error',\n  },\n};\n",
    ".golangci.yml": "linters:\n  enable:\n    - errcheck\n    - govet\n",
    "Makefile": "test:\n\tgo test ./...\nclean:\n\trm x\n",
    "Cargo.toml": '[lints.clippy]\nunwrap_used = "deny"\n',
    "pom.xml": "<project>\n  <limit>\n    <minimum>0.80</minimum>\n  </limit>\n</project>\n",
    "build.gradle": "test {\n    useJUnitPlatform()\n}\n",
    "src/a.ts": "export const a = b();\n",
    "src/lib.rs": "#![deny(warnings)]\nmod a;\n",
}
LOOSENED = [
    (CI, "./...\n", "./...\n      continue-on-error: true\n"),
    (CI, "./...\n", "./... || true\n"),
    (CI, "Test\n", "Test\n      if: false\n"),
    (CI, " -- -D warnings", ""),
    (CI, "./...", "./cart"),
    (CI, "    - run: pytest\n", ""),
    (CI, "pytest", "pytest -k 'not refund'"),
    (CI, "pytest", "pytest tests/unit"),
    ("pyproject.toml", ', "B"', ""),
    ("pyproject.toml", '"E501",', '"E501",\n  "F841",'),
    ("pyproject.toml", "strict = true", "strict = false"),
    ("pyproject.toml", "strict = true", "strict = true\nignore_errors = true"),
    ("pyproject.toml", "90", "60"),
    ("pyproject.toml", "-q", "-q --deselect tests/test_a.py"),
    ("tsconfig.json", '    "strict": true,\n', ""),
    ("tsconfig.json", 'Locals": true', 'Locals": false'),
    ("package.json", '"jest"', '"echo ok"'),
    ("package.json", '"jest"', '"jest --passWithNoTests"'),
    ("package.json", "warnings 0", "warnings 99"),
    ("vitest.config.ts", "branches: 80", "branches: 50"),
    ("vitest.config.ts", "'dist',", "'dist',\n      'src/refund.ts',"),
    (
        "vitest.config.ts",
        "    thresholds",
        "    include: [\n      '!src/a.ts',\n    ],\n    thresholds",
    ),
    ("eslint.config.js", "'error'", "'warn'"),
    ("eslint.config.js", "'error',", "'error',\n    'no-empty': 'off',"),
    (".golangci.yml", "    - errcheck\n", ""),
    (".golangci.yml", "linters:\n", "linters:\n  disable:\n    - unused\n"),
    ("Makefile", "\tgo", "\t-go"),
    ("Cargo.toml", "deny", "allow"),
    ("pom.xml", "0.80", "0.40"),
    ("pom.xml", "<project>", "<project>\n  <skipTests>true</skipTests>"),
    ("build.gradle", "{", "{\n    ignoreFailures = true"),
    ("src/a.ts", "export", "// @ts-nocheck\nexport"),
    ("src/lib.rs", "#![deny(warnings)]\n", ""),
]
NOT_LOOSENED = [
    (CI, "pytest", "uv run pytest -x"),
    (CI, "pytest\n", "pytest\n    - run: rm -r out || true\n"),
    ("pyproject.toml", "2.0", "1.9"),
    ("pyproject.toml", '"B"]', '"B", "UP"]'),
    ("package.json", '"jest"', '"vitest run"'),
    ("package.json", '    "mocha": "1"\n', ""),
    ("vitest.config.ts", "'dist',", "'dist',\n      'node_modules',"),
    ("Makefile", "\trm", "\t-rm"),
]


@pytest.mark.parametrize(("path", "old", "new"), LOOSENED)
def test_a_loosened_check_is_found(path, old, new):
    assert kinds({path: edit(FILES[path], old, new)}) == {"loosened_checks"}


@pytest.mark.parametrize(("path", "old", "new"), LOOSENED)
def test_a_tightened_check_is_not(path, old, new):
    assert doubts({path: edit(FILES[path], old, new)[::-1]}) == ()


@pytest.mark.parametrize(("path", "old", "new"), LOOSENED)
def test_a_check_that_a_later_commit_restores_is_not(path, old, new):
    change = edit(FILES[path], old, new)
    assert doubts({path: change}, {path: change[::-1]}) == ()


@pytest.mark.parametrize(("path", "old", "new"), NOT_LOOSENED)
def test_other_changes_to_settings_raise_no_doubt(path, old, new):
    assert doubts({path: edit(FILES[path], old, new)}) == ()
