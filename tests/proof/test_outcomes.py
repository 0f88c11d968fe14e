"""Each outcome of a proof, and what is taken out to reach it."""

import sys

import pytest

from tests.proof.shop import CATCHES_IT, FAULTY, FIXED, MISSES_IT, RUNNER

FILLER = "".join(f"spare_{number} = {number}\n" for number in range(10))


@pytest.mark.parametrize(
    ("test", "outcome", "versions"),
    [
        (CATCHES_IT, "proved", ["with", "without"]),
        (MISSES_IT, "passes_without", ["with", "without", "unloadable"]),
        ("assert 1 + 2 == 3\n", "not_loaded", ["with", "without", "unloadable"]),
        ("from cart import total\nassert total([1]) == 2\n", "fails", ["with"]),
    ],
)
def test_an_outcome_takes_only_the_runs_that_it_needs(cart, test, outcome, versions):
    cart.fix(test)
    proof = cart.prove()
    assert proof["outcome"] == outcome
    assert proof["tests"] == ["tests/test_cart.py"]
    assert [run["version"] for run in proof["runs"]] == versions


def test_tests_that_load_the_real_checkout_prove_nothing(cart):
    cart.fix(f"import sys\nsys.path.insert(0, {str(cart.project.root)!r})\n{CATCHES_IT}")
    assert cart.prove()["outcome"] == "not_loaded"


def test_a_helper_is_no_test_to_run(cart):
    cart.commit({"cart.py": FIXED, "tests/conftest.py": "ready = True\n"})
    assert cart.prove()["outcome"] == "no_tests"
    assert not cart.project.events("proof.started")


@pytest.mark.parametrize("command", ["no-such-runner {tests}", "kill -9 $$"])
def test_a_runner_that_cannot_run_is_an_error_and_not_a_failure(cart, command):
    cart.fix()
    cart.runs(command)
    assert cart.prove(code=1)["outcome"] == "error"


def test_a_failure_says_when_the_tests_failed_before_too(cart):
    cart.project.commit("A test", {"tests/test_cart.py": "import not_installed\n"})
    cart.fix(f"import not_installed\n{CATCHES_IT}")
    proof = cart.prove()
    assert proof["outcome"] == "fails"
    assert "failed before it too" in proof["caveats"][0]


def test_a_proof_by_a_missing_import_says_that_it_is_weak(cart):
    cart.commit({"tax.py": "RATE = 2\n", "tests/test_tax.py": "import tax\n"})
    proof = cart.prove()
    assert proof["outcome"] == "proved"
    assert "miss a name or a module" in proof["caveats"][0]


def test_others_changes_between_its_commits_stay(cart):
    cart.project.commit("Pad", {"cart.py": FAULTY + FILLER})
    cart.commit({"cart.py": FIXED + FILLER})
    cart.project.commit("Add a rate", {"cart.py": f"{FIXED}{FILLER}RATE = 2\n"})
    cart.commit({"tests/test_cart.py": "from cart import RATE\n"})
    assert cart.prove()["outcome"] == "passes_without"


def test_it_says_when_others_changes_could_not_be_kept(cart):
    cart.commit({"cart.py": FIXED})
    cart.project.commit("Round", {"cart.py": FIXED.replace("sum(prices)", "round(sum(prices))")})
    cart.commit({"tests/test_cart.py": CATCHES_IT})
    assert "Others' changes to cart.py" in cart.prove()["caveats"][0]


def test_later_work_on_the_main_line_is_not_in_the_copy(cart):
    cart.fix()
    cart.project.commit("Break it again", {"cart.py": "raise SystemExit(1)\n"})
    assert cart.prove()["outcome"] == "proved"


def test_commits_on_two_branches_are_put_together(cart):
    cart.project.git("switch", "-qc", "side")
    cart.commit({"tests/test_cart.py": CATCHES_IT})
    cart.project.git("switch", "-q", "main")
    cart.commit({"cart.py": FIXED})
    cart.project.git("merge", "-q", "--no-edit", "side")
    assert cart.prove()["outcome"] == "proved"


def test_a_rename_a_deletion_and_a_mode_are_taken_out(cart):
    root = cart.project.root
    cart.project.commit("More", {"old.py": FILLER, "run.sh": "true\n"})
    (root / "old.py").rename(root / "new.py")
    (root / "cart.py").unlink()
    (root / "run.sh").chmod(0o755)
    seen = "import os\nprint(sorted(set(os.listdir()) - {'.git', '.gemba', 'tests'}))\n"
    cart.commit({"tests/test_files.py": f"{seen}assert os.access('run.sh', os.X_OK)\n"})
    proof = cart.prove()
    assert proof["outcome"] == "proved"
    assert proof["runs"][1]["output"].startswith("['cart.py', 'old.py', 'run.sh']")


def test_a_file_that_one_run_leaves_does_not_fail_the_next(cart):
    cart.project.commit("Ignore it", {".gitignore": "*.db\n"})
    cart.fix(f"open('test.db', 'x')\n{MISSES_IT}")
    assert cart.prove()["outcome"] == "passes_without"


def test_a_manifest_stays_so_that_it_cannot_fail_the_tests(cart):
    test = f"open('package.json')\n{MISSES_IT}"
    cart.commit({"cart.py": FIXED, "package.json": "{}\n", "tests/test_cart.py": test})
    assert cart.prove()["taken_out"] == ["cart.py"]


def test_tests_inside_a_source_file_stay_when_its_change_is_taken_out(cart):
    code = "pub fn total() -> u8 {\n    %d\n}\n"
    tests = "\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() {}\n}\n"
    cart.runs("cat lib.rs; grep -q 3 lib.rs")
    cart.project.commit("Begin", {"lib.rs": code % 2})
    cart.commit({"lib.rs": code % 3 + tests})
    proof = cart.prove()
    assert proof["outcome"] == "proved"
    assert proof["runs"][1]["output"].split() == (code % 2 + tests).split()


def test_each_language_has_its_own_command(cart):
    cart.project.settings(f"[prove_command]\npython = '''{RUNNER}'''\njavascript = 'true'\n")
    cart.project.json("trust")
    others = {"web/cart.test.ts": "// one\n", "cart_test.go": "// two\n"}
    cart.commit({"cart.py": FIXED, "tests/test_cart.py": CATCHES_IT, **others})
    proof = cart.prove()
    assert proof["outcome"] == "proved"
    assert proof["tests"] == ["tests/test_cart.py", "web/cart.test.ts"]
    assert proof["caveats"] == ["No prove_command is set for cart_test.go."]


def test_a_shallow_clone_that_lacks_the_parent_is_an_error(cart, tmp_path):
    sha = cart.fix()
    clone = cart.project.clone(tmp_path / "clone", "--depth=1")
    clone.json("trust")
    assert "shallow" in clone.json("item", "prove", f"commit:{sha[:7]}", code=1)["text"]


@pytest.mark.parametrize(("lacking", "outcome"), [("video.bin", "proved"), ("tax.py", "error")])
def test_a_file_that_the_clone_lacks_is_left_out_unless_it_is_code(cart, lacking, outcome):
    cart.project.commit("Add it", {lacking: "large\n"}, age=50)
    cart.fix()
    blob = cart.project.git("rev-parse", f"HEAD:{lacking}")
    (cart.project.root / ".git" / "objects" / blob[:2] / blob[2:]).unlink()
    proof = cart.prove(code=int(outcome == "error"))
    assert proof["outcome"] == outcome
    assert f"lacks the content of {lacking}" in " ".join([proof["text"], *proof["caveats"]])


def suite(*bodies):
    head = "import unittest\nfrom cart import total\nclass Cart(unittest.TestCase):\n"
    return head + "".join(f"    def test_{n}(self): assert {b}\n" for n, b in enumerate(bodies))


@pytest.mark.parametrize(
    ("tests", "flags", "outcome"),
    [
        (["False", "total([1]) == 1"], "", "proved"),
        (["False", "total([]) == 0"], "", "fails"),
        (["False", "total([1]) == 1", "total([1]) == 2"], "", "fails"),
        (["total([1]) == 2", "total([1]) == 1"], "", "fails"),
        (["False", "total([1]) == 1"], "--failfast", "fails"),
    ],
    ids=["old", "nothing more", "a new one too", "one that it changed", "stopped early"],
)
def test_only_an_old_failure_in_an_untouched_test_is_passed_over(cart, tests, flags, outcome):
    cart.runs(f"{sys.executable} -S -m unittest {flags} {{tests}}")
    cart.project.commit("A broken test", {"tests/test_cart.py": suite("False")})
    cart.fix(suite(*tests))
    assert cart.prove()["outcome"] == outcome
