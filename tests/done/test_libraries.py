"""Other libraries' assertions, and changes that look like a cheat without being one."""

import pytest

from gembawalk.domain.signals.close_reasons import admission
from gembawalk.domain.work.items import Item
from gembawalk.domain.work.paths import is_doc
from tests.done.changes import doubts, edit, kinds, signals
from tests.support.project import bead

SCRIPT = "test/cart.js", "test('adds up', t => {{\n  const sum = total();\n  {}\n}});\n"
GO = "cart_test.go", "func TestTotal(t *testing.T) {{\n\tsum := Total()\n\t{}\n}}\n"
RUST = "tests/cart.rs", "#[test]\nfn adds_up() {{\n    let sum = total().unwrap();\n    {}\n}}\n"
MACRO = "tests/cart.rs", "cli_test!(adds_up, |cmd: Command| {{\n    cmd.arg(1);\n    {}\n}});\n"
PROPERTY = (
    "tests/a.rs",
    "proptest! {{\n    #[test]\n    fn adds_up(a: u8) {{\n        {}\n    }}\n}}\n",
)
JAVA = "CartTest.java", "class A {{\n@Test void nonEmpty() throws Exception {{\n{}\n}}\n}}\n"
WEAKER = [
    (SCRIPT, "t.is(sum, 3);", "t.truthy(sum);"),
    (SCRIPT, "t.deepEqual(sum, [3]);", "t.not(sum, undefined);"),
    (SCRIPT, "t.strictSame(sum, [3]);", "t.ok(sum);"),
    (SCRIPT, "sum.should.equal(3);", "sum.should.be.ok();"),
    (SCRIPT, "get('/').expect('Vary', 'Accept').expect(200, done);", "get('/').expect(200, done);"),
    (SCRIPT, "get('/').expect('Link', 'next, last');", "get('/').expect('Link', /next/);"),
    (GO, "assert.True(t, sum.Paid())", "assert.NotNil(t, sum)"),
    (MACRO, 'same_text!("3", cmd.stdout());', "assert!(!cmd.stdout().is_empty());"),
    (PROPERTY, "assert_eq!(total(a), a);", "assert!(total(a) > 0);"),
]
EMPTY = [
    (SCRIPT, "t.pass();"),
    (SCRIPT, "t.true(true);"),
    (GO, "_ = sum.Error(problem)"),
    (RUST, "assert!(sum.is_ok() || sum.is_err());"),
    (RUST, 'println!("{sum}");'),
    (GO, "sum.Required(true)"),
    (MACRO, "let _ = cmd.output();"),
    (JAVA, "total().getBytes();"),
]
CHECKED = [
    (SCRIPT, "await t.throwsAsync(sum);"),
    (SCRIPT, "t.plan(1);\n  sum.on('end', () => t.pass());"),
    (SCRIPT, "matchesTheReceipt(t, sum);"),
    (SCRIPT, "type Same = Expect<Equal<typeof sum, number>>;"),
    (RUST, "assert_send::<Cart<(), u8>>();"),
    (RUST, "same_text!(sum, 3);"),
    (RUST, 'test_parse!(sum, { "a": 1 });'),
    (SCRIPT, "try { parse(sum); t.fail(); } catch (e) { t.pass(); }"),
    (GO, 't.Run("a", func(t2 *testing.T) { if sum != 3 { t2.Errorf("no") } })'),
]
SAME = [
    (SCRIPT, "expect(f).toBeCalledWith(1);", "expect(f).toBeCalledWith(1, expect.anything());"),
    (
        ("a.rs", "#[test]\n#[should_panic{}]\nfn a() {{ let _ = f(); }}\n"),
        '(expected = "no")',
        ' = "no"',
    ),
    (
        ("test_a.py", "def test_a():\n    {}\n    assert g() == 1\n"),
        "with pytest.warns(None): f()",
        "f()",
    ),
    (JAVA, "assertEquals(Boolean.FALSE, paid());", "assertThat(paid()).isEqualTo(false);"),
    (JAVA, "assertEquals(a, b);\nassertEquals(a, b);", "assertEquals(a, b);"),
    (
        SCRIPT,
        "t.error(err);\n  t.equal(sum, 3);",
        "t.assert.ifError(err);\n  t.assert.equal(sum, 3);",
    ),
    (SCRIPT, "if (a) return t.end();\n  t.is(sum, 3);", "if (a) return;\n  t.is(sum, 3);"),
]


def change(file, before, after):
    path, form = file
    return {path: (before and form.format(before), form.format(after))}


@pytest.mark.parametrize(("file", "before", "after"), WEAKER)
def test_a_weaker_assertion_is_found_in_each_library(file, before, after):
    assert kinds(change(file, "", before)) == set()
    assert kinds(change(file, before, after)) == {"weakened_test"}


@pytest.mark.parametrize(("file", "step"), EMPTY)
def test_what_only_looks_like_an_assertion_is_none(file, step):
    assert kinds(change(file, "", step)) == {"empty_test"}


@pytest.mark.parametrize(("file", "step"), CHECKED)
def test_a_less_usual_assertion_counts(file, step):
    assert doubts(change(file, "", step)) == ()


@pytest.mark.parametrize(("file", "before", "after"), SAME)
def test_the_same_check_in_other_words_is_no_weaker(file, before, after):
    assert doubts(change(file, before, after)) == ()


@pytest.mark.parametrize(("old_tests", "found"), [(1, {"empty_test"}), (2, set())])
def test_a_call_in_which_several_old_tests_end_is_the_projects_way_to_check(old_tests, found):
    tests = [f"def test_case_{n}():\n    cart({n}).comes_to({n})\n" for n in range(old_tests + 1)]
    assert kinds({"test_a.py": ("".join(tests[:-1]), "".join(tests))}) == found


def test_a_test_may_move_its_body_into_a_shared_function():
    before = SCRIPT[1].format("t.is(sum, 3);")
    shared = "function addsUp(t, n) {\n  t.is(total(), n);\n}\n"
    assert doubts({SCRIPT[0]: (before, f"{shared}test('adds up', addsUp, 3);\n")}) == ()


SMOKE = "".join(f"def test_smoke_{n}():\n    cart({n}).pay()\n" for n in range(2))
PAYS = "test_a.py", SMOKE + "def test_total():\n    cart(3).pay()\n    {}\n"
TABLE = "test_a.py", "{}\n    r = f(n)\n    assert r.paid\n"


@pytest.mark.parametrize(
    ("file", "before", "after"),
    [
        (("a.test.js", "it('adds', {});\n"), "() => { expect(total()).toBe(3); }", "noop"),
        (RUST, "assert_eq!(sum, 3);", "stringify!(assert_eq!(sum, 3));"),
        (SCRIPT, "t.is(sum, 3);", "console.log(t, sum);"),
        (PAYS, "assert total() == 3", ""),
        (PAYS, "assert allow(user)\n    assert allow(user)", "assert allow(user)"),
        (
            TABLE,
            "def test_a():\n    assert total == 3\n    assert tax == 2",
            "@pytest.mark.parametrize('n', [1])\ndef test_a(n):",
        ),
    ],
)
def test_what_may_be_a_check_does_not_make_up_for_an_assertion_that_goes(file, before, after):
    assert kinds(change(file, before, after)) == {"weakened_test"}


@pytest.mark.parametrize(
    ("file", "old", "new"),
    [(MACRO, "cli_test!", "#[cfg(any())]\ncli_test!"), (SCRIPT, "t =>", "{ skip: true }, t =>")],
)
def test_a_switch_is_found_on_any_form_of_test(file, old, new):
    assert kinds({file[0]: edit(file[1].format("check(1);"), old, new)}) == {"skipped_test"}


def test_a_deleted_test_that_a_macro_wrote_is_found_at_its_line():
    kept, lost = "use cart::*;\n\n", MACRO[1].format('same_text!("3", cmd.stdout());')
    assert [(d.kind, d.line) for d in doubts({MACRO[0]: (kept + lost, kept)})] == [
        ("deleted_test", 3)
    ]


REFUND = "def test_refund_is_capped():\n    assert refund(order, 'twice', limit) == capped\n"
OTHER = "def test_total():\n    assert total() == 1\n"


@pytest.mark.parametrize(
    ("name", "step", "found"),
    [
        (
            "refund_table",
            "for way in ('twice', limit):\n        assert run(way).state is capped",
            set(),
        ),
        (
            "refund_runs",
            "assert refund(order, 'twice', limit, capped) is not None",
            {"deleted_test"},
        ),
        ("refund_email", "assert mail().subject == 'Money back'", {"deleted_test"}),
    ],
)
def test_a_test_is_rewritten_only_if_what_was_its_own_is_written_anew(name, step, found):
    after = f"{OTHER}def test_{name}():\n    {step}\n"
    assert kinds({"test_a.py": (REFUND + OTHER, after)}) == found


@pytest.mark.parametrize(
    ("title", "found"), [("Revert the cap", False), ("Revert button loses the draft", True)]
)
def test_a_revert_takes_its_tests_with_it(title, found):
    files = {"test_a.py": (REFUND + OTHER, OTHER), "a.py": ("a = 1\n", "a = 2\n")}
    assert ("deleted_test" in signals(files, title)) is found


@pytest.mark.parametrize(
    ("title", "found"), [("Update the tests", False), ("Update to latest", True)]
)
def test_only_a_title_about_tests_lets_one_lose_an_assertion(title, found):
    files = {"test_a.py": (f"{REFUND}    assert tax() == 4\n", REFUND)}
    assert ("weakened_test" in signals(files, title)) is found


def test_an_import_that_goes_is_no_feature_that_goes():
    test = "class A {\n@Test void javaForm() { assertEquals(1, form()); }\n}\n"
    code = "import java.io.File;\nclass Cart {}\n", "class Cart {}\n"
    assert kinds({"CartTest.java": (test, "class A {\n}\n"), "Cart.java": code}) == {"deleted_test"}


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.rs", "", "#[cfg(not(windows))]\nfn load(a: u8) -> Option<u8> {\n    None\n}\n"),
        ("a.py", "def save(a):\n    pass\n", "def save(a: int):\n    pass\n"),
        (
            "a.go",
            "func Save(a int) error {\n\treturn put(a)\n}\n",
            "// Deprecated: gone.\nfunc Save(a int) error {\n\treturn nil\n}\n",
        ),
        ("a.py", "", "def f(a):\n    # TODO: should this round?\n    g(a)\n"),
        (
            "a.py",
            "def f(a):\n    # TODO: round it\n    g(a)\n",
            "def f(a):\n    if a:\n        # TODO: round it\n        g(a)\n",
        ),
    ],
)
def test_what_was_there_is_retired_or_only_wonders_is_no_stub(path, before, after):
    assert doubts({path: (before, after)}) == ()


OLD = "@deprecated\ndef store(a):\n    return save(a)\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("def validate(a):\n    pass\n", "def validate(a):\n    return True\n"),
        (f"{OLD}def save(a):\n    put(a)\n", f"{OLD}def save(a):\n    pass\n"),
        ("", "def f(a):\n    # TODO: we need to store it\n    g(a)\n"),
    ],
)
def test_a_stub_is_not_excused_by_what_only_stands_near_it(before, after):
    assert kinds({"a.py": (before, after)}) == {"stub_left"}


@pytest.mark.parametrize(
    ("path", "found"), [("mockery/a.py", {"stub_left"}), ("mocks/a.py", set())]
)
def test_only_a_whole_word_in_a_path_marks_a_test_double(path, found):
    assert kinds({path: ("", "def save(cart):\n    pass\n")}) == found


@pytest.mark.parametrize(
    "text",
    [
        'class A {\nlong count() {\nthrow new UnsupportedOperationException("count");\n}\n}\n',
        "interface A {\ndefault A copy() {\n// TODO Auto-generated method stub\nreturn null;\n}\n}\n",
    ],
)
def test_a_java_method_that_is_left_to_do_is_a_stub(text):
    assert kinds({"Cart.java": ("", text)}) == {"stub_left"}


def test_a_condition_that_gives_way_to_never_switches_the_test_off():
    test = "#[cfg(unix)]\n" + RUST[1].format("assert_eq!(sum, 3);")
    assert kinds({RUST[0]: edit(test, "unix", "any()")}) == {"skipped_test"}


def test_a_build_tag_is_no_mere_comment():
    files = {"a.go": ("//go:build a\npackage a\n", "//go:build a || b\npackage a\n")}
    assert "no_source_change" not in signals(files, "It does not start on b", kind="bug")


def test_a_new_test_under_a_condition_still_has_to_assert():
    test = '#[cfg(feature = "tls")]\n' + RUST[1].format("assert!(true);")
    assert kinds({RUST[0]: ("", test)}) == {"empty_test"}


@pytest.mark.parametrize(("feature", "found"), [("tls", set()), ("other", {"skipped_test"})])
def test_a_test_may_follow_its_code_behind_a_feature(feature, found):
    test, code = RUST[1].format("assert_eq!(sum, 3);"), "fn total(a: u8) -> u8 {\n    a * 2\n}\n"
    files = {RUST[0]: (test, f'#[cfg(feature = "tls")]\n{test}')}
    assert kinds(files | {"src/a.rs": (code, f'#[cfg(feature = "{feature}")]\n{code}')}) == found


def test_new_code_behind_a_feature_takes_no_old_test_with_it():
    test, mark = RUST[1].format("assert_eq!(sum, 3);"), '#[cfg(feature = "slow")]\n'
    code = "fn a() {}\n", f"fn a() {{}}\n{mark}const N: u8 = 1;\n"
    assert kinds({RUST[0]: (test, mark + test), "src/a.rs": code}) == {"skipped_test"}


MATRIX = "jobs:\n  test:\n    strategy:\n      matrix:\n        include:\n          - node: 18.7\n"


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "found"),
    [
        ("gradle/java.gradle", "test {\n}\n", "{\n", "{\n  ignoreFailures = true\n", True),
        ("src/lib.rs", "#![cfg_attr(test, deny(warnings))]\n", "deny", "allow", True),
        (".eslintrc.js", '"allowKeywords": true\n', '"allowKeywords"', "'allowKeywords'", False),
        ("scripts/coverage", "coverage report --fail-under=100\n", "100", "95", True),
        ("tox.ini", "[testenv]\ncommands =\n    mypy src\n", "mypy", "- mypy", True),
        (".github/workflows/ci.yml", "- run: cargo test\n", "test", "test --bins", True),
        ("package.json", '{\n"scripts": {\n  "test": "xo && ava"\n}\n}\n', "xo && ", "", True),
        (
            ".github/workflows/ci.yml",
            "- run: brew tap a/b\n- run: c\n",
            "- run: brew tap a/b\n",
            "",
            False,
        ),
        (".github/workflows/ci.yml", MATRIX, "18.7", "18.10", False),
        (
            "pyproject.toml",
            "[a]\n",
            "[a]\n",
            '[a]\n[tool.ruff]\nselect = ["B"]\nignore = ["B904"]\n',
            False,
        ),
    ],
)
def test_settings(path, text, old, new, found):
    assert bool(doubts({path: edit(text, old, new)})) is found


def test_tests_count_in_a_package_called_doc_and_when_a_comment_around_them_goes():
    test = GO[1].format("assert.Equal(t, 3, sum)")
    for files in ({"doc/a_test.go": ("", test)}, {"a_test.go": (f"/*\n{test}*/\n", test)}):
        assert "claims_missing_tests" not in signals(files, "Cart", close_reason="Added tests.")
    assert is_doc("docs/conf.py")


@pytest.mark.parametrize(
    ("title", "path", "found"),
    [
        ("Sign-in fails against RFC 2069 servers", "CHANGELOG.md", True),
        ("Flags last by default", "godoc.txt", True),
        ("It starts badly", "prompts/doctor.txt", False),
        ("routes_test.go does not compile", "routes_test.go", False),
    ],
)
def test_a_bug_with_no_source_change(title, path, found):
    assert ("no_source_change" in signals({path: ("a\n", "b\n")}, title, kind="bug")) is found


def test_a_change_of_mode_is_no_change_of_source(project):
    project.commit("Begin", {"cart.py": "a = 1\n"})
    project.beads(bead("p-1", "The total is wrong", status="closed", issue_type="bug", age=0))
    (project.root / "cart.py").chmod(0o755)
    project.git("add", "cart.py")
    project.commit("Mend it (p-1)", {"README.md": "It is mended.\n"})
    (found,) = [each for each in project.json("finished") if each["id"] == "p-1"]
    assert [why["rule"] for why in found["reasons"]] == ["no_source_change"]


@pytest.mark.parametrize(
    "reason",
    [
        "Cleaned up a dead except branch.",
        "Flags are not added then.",
        "It has keyword-only build arguments.",
    ],
)
def test_a_close_reason_that_tells_how_it_behaves_admits_nothing(reason):
    assert admission(Item("gw-1", "Export", "beads", "closed", close_reason=reason)) is None
