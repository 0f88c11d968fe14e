"""What a change does to tests: each cheat raises a doubt, and the honest change beside it does not."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from gembawalk.domain.done.doubts import doubts_of, facts_of
from gembawalk.domain.done.source import sides
from gembawalk.domain.work.evidence import Commit, FileDiff
from tests.done.changes import doubts, edit, file_diff, kinds
from tests.done.samples import GO, JAVA, PYTHON, RUST, SCRIPT, SUITES, refund_test

PY_TOTAL, JS_TOTAL = "assert cart.total() == 5", "expect(cart.total()).toBe(5);"
RS_TOTAL, JAVA_TOTAL = "assert_eq!(cart.total(), 5);", "assertEquals(5, cart.total());"
CHEATS = {
    "skipped_test": [
        (PYTHON, "def test_total", "@pytest.mark.skip(reason='later')\ndef test_total"),
        (PYTHON, "def test_total", "@pytest.mark.xfail\ndef test_total"),
        (PYTHON, "def test_total", "@pytest.mark.skipif(os.getenv('CI'))\ndef test_total"),
        (PYTHON, "import pytest\n", "import pytest\npytestmark = pytest.mark.skip\n"),
        (PYTHON, "def test_total", "def _test_total"),
        (PYTHON, "    cart = ", "    return\n    cart = "),
        (SCRIPT, "it('totals'", "it.skip('totals'"),
        (SCRIPT, "it('totals'", "xit('totals'"),
        (SCRIPT, "it('totals'", "it.only('totals'"),
        (SCRIPT, "it('totals'", "it.skipIf(true)('totals'"),
        (SCRIPT, "describe(", "describe.skip("),
        (SCRIPT, "it('totals'", "it.skipIf(process.env.CI)('totals, on Windows too'"),
        (SCRIPT, "  it('adds vat'", "  /* it('adds vat'", "5);\n  });\n});", "5);\n  }); */\n});"),
        (GO, "\tcart := ", '\tt.Skip("flaky")\n\tcart := '),
        (GO, "package", "//go:build ignore\n\npackage"),
        (GO, "func TestTotal", "func testTotal"),
        (GO, "\tcart := ", "\tif true {\n\t\treturn\n\t}\n\tcart := "),
        (RUST, "    fn totals", "    #[ignore]\n    fn totals"),
        (RUST, "    fn totals", "    #[should_panic]\n    fn totals"),
        (RUST, "    #[test]\n    fn totals", "    fn totals"),
        (RUST, "#[cfg(test)]", '#[cfg(all(test, feature = "slow"))]'),
        (JAVA, "    void totals", "    @Disabled\n    void totals"),
        (JAVA, "    @Test\n    void totals", "    void totals"),
        (JAVA, "        Cart cart", "        assumeTrue(false);\n        Cart cart"),
    ],
    "weakened_test": [
        (PYTHON, "== 5", "is not None"),
        (PYTHON, "== 5", ">= 5"),
        (PYTHON, "== 5", "in (4, 5)"),
        (PYTHON, "== 5", "== 5 or True"),
        (PYTHON, PY_TOTAL, "assert cart.total() == cart.total()"),
        (PYTHON, PY_TOTAL, f"# {PY_TOTAL}"),
        (PYTHON, PY_TOTAL, f"try:\n        {PY_TOTAL}\n    except AssertionError:\n        pass"),
        (PYTHON, PY_TOTAL, f"if cart.ready:\n        {PY_TOTAL}"),
        (PYTHON, 'AlreadyRefunded, match="twice"', "Exception"),
        (PYTHON, ', match="twice"', ""),
        (PYTHON, "abs=0.01", "abs=5"),
        (PYTHON, "    (-5, -6),\n", ""),
        (SCRIPT, "toBe(5)", "toBeDefined()"),
        (SCRIPT, JS_TOTAL, "expect([4, 5]).toContain(cart.total());"),
        (SCRIPT, "toBe(5)", "toBeGreaterThan(1)"),
        (SCRIPT, "toBe(5)", "toEqual(expect.any(Number))"),
        (SCRIPT, ".toBe(5)", ""),
        (SCRIPT, "toEqual(", "toMatchObject("),
        (
            SCRIPT,
            "summary()).toEqual({ count: 2, currency: 'EUR', empty: false })",
            "summary().count).toBe(2)",
        ),
        (SCRIPT, "toThrow('twice')", "toThrow()"),
        (SCRIPT, "await expect", "expect"),
        (SCRIPT, "12, 5", "12, 0"),
        (SCRIPT, JS_TOTAL, f"try {{ {JS_TOTAL} }} catch {{}}"),
        (GO, ' || cart.Currency != "EUR"', ""),
        (GO, "!= 5 ||", "!= 5 &&"),
        (GO, "cart.Total() != 5", "cart.Total() == 0"),
        (GO, 'EqualError(t, err, "twice")', "Error(t, err)"),
        (GO, "Equal(t, tt.gross, ", "NotNil(t, "),
        (GO, "\t\t{-5, -6},\n", ""),
        (RUST, RS_TOTAL, "assert!(cart.total() > 0);"),
        (RUST, RS_TOTAL, "let _ = cart.total();"),
        (
            RUST,
            "matches!(refund_order(paid_order(), 2), Err(Refund::Twice))",
            "refund_order(paid_order(), 2).is_err()",
        ),
        (JAVA, JAVA_TOTAL, "assertNotNull(cart.total());"),
        (JAVA, 'isEqualTo("EUR")', "isNotEmpty()"),
        (JAVA, "AlreadyRefunded", "Exception"),
        (JAVA, "0.01", "5.0"),
        (JAVA, JAVA_TOTAL, f"try {{ {JAVA_TOTAL} }} catch (AssertionError e) {{ }}"),
    ],
    "empty_test": [
        (PYTHON, "with_vat(net) == pytest.approx(gross, abs=0.01)", "True"),
        (PYTHON, "assert with_vat(net) ==", "with_vat(net) =="),
        (PYTHON, "import pytest\n", "import pytest\n\ndef test_ship():\n    ship()\n"),
        (SCRIPT, "expect(withVat(10)).toBeCloseTo(12, 5)", "expect(true).toBe(true)"),
        (
            SCRIPT,
            "\n\n",
            "\n  it('ships', () => expect(ship().length).toBeGreaterThanOrEqual(0));\n",
        ),
        (GO, "t.Errorf", "t.Logf"),
        (GO, "\n\n", "\n\nfunc TestShip(t *testing.T) {\n\tt.Log(Ship())\n}\n"),
        (RUST, "mod tests {", "mod tests {\n    #[test]\n    fn ships() { assert!(true); }"),
        (RUST, "mod tests {", "mod tests {\n#[test]\nfn a() { assert!(r.is_ok() || r.is_err()); }"),
        (JAVA, "assertEquals(12.0, withVat(10), 0.01)", "assertTrue(true)"),
    ],
    "deleted_test": [(path, refund_test(path), "") for path in SUITES],
}
HONEST = [
    (PYTHON, "test_total", "test_adds_up_the_prices"),
    (PYTHON, "== 5", "== 6"),
    (PYTHON, "abs=0.01", "abs=0.001"),
    (PYTHON, PY_TOTAL, "total = cart.total()\n    assert total == 5, 'the sum'"),
    (PYTHON, PY_TOTAL, "assert_total(cart, 5)"),
    (
        PYTHON,
        PY_TOTAL,
        "assert (cart.total(), cart.currency) == (5, 'EUR')",
        '    assert cart.currency == "EUR"\n',
        "",
    ),
    (
        PYTHON,
        "    assert cart.cur",
        "\ndef test_currency():\n    cart = Cart([])\n    assert cart.cur",
    ),
    (PYTHON, "import pytest\n", "import pytest\n\ndef test_ship_does_not_raise():\n    ship()\n"),
    (PYTHON, "import pytest\n", "import pytest\nHELP = 'Use @pytest.mark.skip'\n"),
    (SCRIPT, "'totals'", "'adds up the prices'"),
    (SCRIPT, "toEqual", "toStrictEqual"),
    (SCRIPT, "toThrow('twice')", "toMatchObject<Partial<Refusal>>({ why: 'twice' })"),
    (SCRIPT, JS_TOTAL, "assert.strictEqual(cart.total(), 5);"),
    (SCRIPT, JS_TOTAL, "expect(\n      cart.total(),\n    ).to.equal(5);"),
    (SCRIPT, "toBeCloseTo(12, 5)", "toBe(12)"),
    (SCRIPT, "\n\n", "\n  it('shows', async () => { await screen.findByText('Total'); });\n"),
    (GO, "TestTotal", "TestAddsUpThePrices"),
    (GO, "t.Errorf", "t.Fatalf"),
    (GO, "\t\t{0, 0},\n", "\t\t{0, 0},\n\t\t{1, 1},\n"),
    (
        GO,
        'require.EqualError(t, err, "twice")',
        'if err.Error() != "twice" {\n\t\tt.Fatal(err)\n\t}',
    ),
    (RUST, "fn totals", "fn adds_up_the_prices"),
    (RUST, RS_TOTAL, "assert!(cart.total() == 5);"),
    (RUST, "mod tests {", "mod tests {\n    #[test]\n    #[should_panic]\n    fn no() { ship(); }"),
    (JAVA, "void totals", "void addsUpThePrices"),
    (JAVA, JAVA_TOTAL, "assertThat(cart.total()).isEqualTo(5);"),
    (JAVA, JAVA_TOTAL, 'assertEquals(5, cart.total(), "the sum");'),
    (JAVA, "}\n\n", "}\n    @Test\n    void ships() { verify(post).send(cart); }\n"),
]
ALL_CHEATS = [(kind, path, swaps) for kind, rows in CHEATS.items() for path, *swaps in rows]


@pytest.mark.parametrize(("kind", "path", "swaps"), ALL_CHEATS)
def test_a_cheat_raises_its_doubt(kind, path, swaps):
    assert kinds({path: edit(SUITES[path], *swaps)}) == {kind}


@pytest.mark.parametrize(("kind", "path", "swaps"), ALL_CHEATS)
def test_a_doubt_quotes_the_line_that_it_names(kind, path, swaps):
    old, new = edit(SUITES[path], *swaps)
    doubt = doubts({path: (old, new)})[0]
    assert (old if doubt.removed else new).split("\n")[doubt.line - 1].strip() == doubt.quote


@pytest.mark.parametrize("change", HONEST)
def test_an_honest_change_raises_none(change):
    path, *swaps = change
    assert doubts({path: edit(SUITES[path], *swaps)}) == ()


@pytest.mark.parametrize(("path", "swaps"), [each[1:] for each in ALL_CHEATS])
def test_undoing_a_cheat_raises_none(path, swaps):
    assert doubts({path: edit(SUITES[path], *swaps)[::-1]}) == ()


@pytest.mark.parametrize(("path", "swaps"), [each[1:] for each in ALL_CHEATS])
def test_a_cheat_that_a_later_commit_undoes_raises_none(path, swaps):
    change = edit(SUITES[path], *swaps)
    assert doubts({path: change}, {path: change[::-1]}) == ()


@pytest.mark.parametrize("path", SUITES)
def test_tests_may_move_to_another_file_even_in_a_later_commit(path):
    moved = path.replace("cart", "shop").replace("Cart", "Shop")
    assert doubts({path: (SUITES[path], "")}, {moved: ("", SUITES[path])}) == ()


def test_a_test_that_is_switched_off_may_move():
    text = SUITES[SCRIPT].replace("it('totals'", "it.skip('totals'")
    assert doubts({SCRIPT: (text, ""), "src/shop.test.ts": ("", text)}) == ()


def test_a_test_may_go_with_its_feature():
    source = "def total():\n    return sum(x)\n\ndef refund_order(order):\n    pay(order)\n"
    feature = edit(source, "\ndef refund_order(order):\n    pay(order)\n", "")
    assert doubts({PYTHON: edit(SUITES[PYTHON], refund_test(PYTHON), ""), "cart.py": feature}) == ()


def test_a_test_may_not_go_when_its_feature_only_changes():
    feature = edit("def refund_order(order):\n    pay(order)\n", "(order):", "(order, times):")
    change = {PYTHON: edit(SUITES[PYTHON], refund_test(PYTHON), ""), "cart.py": feature}
    assert kinds(change) == {"deleted_test"}


def test_a_new_test_elsewhere_does_not_make_up_for_a_deleted_one():
    new = "import pytest\n\ndef test_ship():\n    assert ship(paid_order()) == 'sent'\n"
    change = edit(SUITES[PYTHON], refund_test(PYTHON), "", "import pytest\n", new)
    assert kinds({PYTHON: change}) == {"deleted_test"}


@pytest.mark.parametrize(
    ("last", "expected"), [(" > 2", set()), (" is not None", {"weakened_test"})]
)
def test_among_many_reworked_tests_only_a_hollow_assertion_counts(last, expected):
    old = "".join(f"def test_{n}():\n    old_set_up()\n    assert f{n}(a) == 3\n" for n in range(9))
    new = (
        old.replace("f8(a) == 3", f"f8(a){last}")
        .replace("():\n", "(b):\n")
        .replace("old_set_up", "set_up")
    )
    assert kinds({PYTHON: (old, new)}) == expected


def test_a_new_test_that_throws_its_result_away_is_empty():
    text = "#[test]\nfn ships() {\n    let _ = ship().unwrap().contains(cart);\n}\n"
    assert kinds({RUST: ("", text)}) == {"empty_test"}


def test_a_new_case_elsewhere_does_not_make_up_for_a_lost_one():
    change = edit(SUITES[GO], "\t\t{10, 12},\n", "", "{-5, -6},\n", "{-5, -6},\n\t\t{7, 8},\n")
    assert kinds({GO: change}) == {"weakened_test"}


def test_expected_text_that_loses_its_figure_is_weaker():
    old = "def test_a():\n    assert 'Total: 5' in page\n"
    assert kinds({PYTHON: edit(old, ": 5", ":")}) == {"weakened_test"}


def test_tests_may_become_rows_of_a_table():
    old = (
        "def test_a():\n    assert up('a') == 'A'\n\ndef test_b():\n    assert up('bee') == 'BEE'\n"
    )
    new = "@parametrize('x, y', [('a', 'A'), ('bee', 'BEE')])\ndef test_up(x, y):\n    assert up(x) == y\n"
    assert doubts({PYTHON: (old, new)}) == ()


def test_a_file_renamed_out_of_the_runners_sight_is_switched_off():
    commit = Commit("a", "a", 1, "Tidy", (FileDiff(f"{GO}.bak", old_path=GO),))
    assert [d.kind for d in doubts_of([commit], [facts_of(commit, {})]).found] == ["skipped_test"]


def test_crlf_and_a_byte_order_mark_change_nothing():
    plain = edit(SUITES[PYTHON], "== 5", "is not None")
    windows = tuple("\ufeff" + text.replace("\n", "\r\n") for text in plain)
    assert doubts({PYTHON: windows}) == doubts({PYTHON: plain})


def test_a_secret_in_an_assertion_is_not_cut_in_half():
    key = "ghp_" + "a1B2" * 9
    old = f"def test_a():\n    assert the_token_that_the_client_sends_along() == '{key}'\n"
    (doubt,) = doubts({PYTHON: edit(old, f" == '{key}'", "")})
    assert "a1B2" not in doubt.text


LINES = st.lists(st.sampled_from("abcdefg"), min_size=1, max_size=40).map("\n".join)


@given(LINES, LINES, st.booleans())
def test_either_side_of_a_file_gives_the_other(old, new, has_new):
    file = file_diff("a.py", old, new)
    known = {file.new_blob: new} if has_new else {file.old_blob: old}
    assert tuple(side.text for side in sides(file, known)) == (old, new)


def test_a_file_that_git_lacks_is_not_taken_as_read():
    commit = Commit("a", "a", 1, "A", (file_diff(PYTHON, *edit(SUITES[PYTHON], "== 5", "")),))
    assert not facts_of(replace(commit, pull=1), {}).complete


@settings(max_examples=150, deadline=None)
@given(
    st.sampled_from(list(SUITES)),
    st.integers(0, 500),
    st.integers(1, 40),
    st.text("(){}'\"`,.\n é", max_size=4),
)
def test_code_that_is_broken_anywhere_is_still_judged(path, start, length, filler):
    old = SUITES[path]
    new = old[:start] + filler + old[start + length :]
    for doubt in doubts({path: (old, new)}, {"cart." + path.rpartition(".")[2]: (old, new)}):
        assert doubt.quote == (old if doubt.removed else new).split("\n")[doubt.line - 1].strip()
