"""A review or an override lapses when the code changes, and survives what changes nothing."""

import random

import pytest

from gembawalk.domain.evidence.patch import parse_patch
from gembawalk.domain.work.evidence import Commit
from gembawalk.trackers.git import net_change, patches
from gembawalk.trackers.git.commands import Git
from tests.support.project import bead

BODY = "    log()\n    step()\n    return None\n"
BASE = "import os\n" + "".join(f"\n\ndef {name}():\n{BODY}" for name in ("read", "write", "drop"))


def checked(function, before="    step()\n", line="    check()\n", text=BASE):
    """The file, with `line` put before a line of that function."""
    start = text.index(before, text.index(f"def {function}"))
    return text[:start] + line + text[start:]


@pytest.fixture
def branch(project):
    project.beads(bead("a-1", labels=["auth"]))
    project.commit("Start", {"app.py": BASE})
    project.git("checkout", "-qb", "work")
    return project


def review(project):
    return project.json("review", "a-1", "--persona", "security", "--note", "Read it")


def override(project):
    project.confirmed("item", "close", "a-1", override="Urgent")


def is_clear(project):
    return project.run("gate", "check", "a-1", "--json").json["outcome"] == "done"


def on_main(project, text):
    project.git("checkout", "-q", "main")
    project.commit("Unrelated", {"app.py": text})
    project.git("checkout", "-q", "work")


def squash(project):
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--squash", "work")
    project.commit("Check it all (a-1)")
    project.git("branch", "-qD", "work")


@pytest.mark.parametrize("excuse", [review, override])
@pytest.mark.parametrize("amend", [True, False], ids=["amended", "in a new commit"])
@pytest.mark.parametrize(
    "moved",
    [checked("write", before="    return"), checked("drop")],
    ids=["past the next line", "to a place that looks the same"],
)
def test_it_lapses_when_a_line_only_moves(branch, excuse, amend, moved):
    branch.commit("Check (a-1)", {"app.py": checked("write")})
    excuse(branch)
    assert is_clear(branch)
    if amend:
        branch.git("reset", "-q", "HEAD~")
    branch.commit("Check (a-1)", {"app.py": moved})
    assert not is_clear(branch)


def test_it_lapses_when_the_same_line_is_added_again(branch):
    branch.commit("Check (a-1)", {"app.py": checked("write")})
    review(branch)
    branch.commit("Again (a-1)", {"app.py": checked("drop", text=checked("write"))})
    assert not is_clear(branch)


def test_it_lapses_when_another_branch_has_another_version(branch):
    branch.git("checkout", "-qb", "other")
    branch.commit("Check (a-1)", {"app.py": checked("write")})
    review(branch)
    branch.git("checkout", "-q", "work")
    branch.commit("Skip (a-1)", {"app.py": checked("read", line="    skip()\n")}, age=1)
    assert not is_clear(branch)


@pytest.mark.parametrize("excuse", [review, override])
@pytest.mark.parametrize("merge_main", [False, True], ids=["straight", "main merged in between"])
def test_it_survives_a_squash(branch, excuse, merge_main):
    branch.commit(
        "Try (a-1)", {"app.py": checked("write", line="    chek()\n"), "old.py": "a = 1\n"}
    )
    if merge_main:
        on_main(branch, BASE.replace("os", "sys"))
        branch.git("merge", "-q", "main", "-m", "Catch up")
    branch.git("mv", "old.py", "new.py")
    branch.commit(
        "Mend (a-1)", {"app.py": (branch.root / "app.py").read_text().replace("chek", "check")}
    )
    excuse(branch)
    squash(branch)
    assert is_clear(branch)


@pytest.mark.parametrize(
    "unrelated",
    [
        BASE.replace("import os\n", f"import os\n\n\ndef first():\n{BODY}"),
        BASE.replace("None\n\n\ndef write", "1\n\n\ndef write"),
        BASE.replace("None\n\n\ndef drop", "2\n\n\ndef drop"),
    ],
    ids=["a like function above", "the function before", "two lines below"],
)
def test_it_survives_a_rebase_over_other_changes_to_the_file(branch, unrelated):
    branch.commit("Check (a-1)", {"app.py": checked("write")})
    review(branch)
    on_main(branch, unrelated)
    branch.git("rebase", "-q", "main")
    assert is_clear(branch)


@pytest.mark.parametrize("seed", range(8))
async def test_any_commits_have_the_fingerprints_of_their_squash(project, seed):
    rng, git = random.Random(seed), Git(project.root)
    lines = [rng.choice(["}", "", "  go()", f"def f{n}"]) for n in range(40)]
    start, shas = project.commit("Start", {"f": "\n".join(lines)}), []
    for number in range(4):
        lines.insert(rng.randrange(39), lines.pop(rng.randrange(39)))
        lines[rng.randrange(39)] = f"  edit({number})"
        shas.append(project.commit("Edit", {"f": "\n".join(lines)}))
    apart = await net_change.fingerprints(git, await patches.read(git, shas))
    project.git("reset", "-q", "--soft", start)
    squashed = await patches.read(git, [project.commit("All")])
    assert await net_change.fingerprints(git, squashed) == apart


async def test_a_diff_whose_files_are_not_here_matches_a_clone_that_has_them(branch, tmp_path):
    branch.commit("Check (a-1)", {"app.py": checked("write")})
    pull = [
        Commit("0" * 40, "", 0, "", parse_patch(await Git(branch.root)("diff", "main")), pull=1)
    ]
    elsewhere = Git(type(branch)(tmp_path / "empty").init().root)
    stored, _ = await net_change.fingerprints(elsewhere, pull)
    assert stored in await net_change.fingerprints(Git(branch.root), pull)


def test_the_stored_fingerprint_never_changes(branch):
    branch.commit("Check (a-1)", {"app.py": checked("write"), "new.py": "a = 1\n", "b.bin": b"\0"})
    assert review(branch)["diff"] == "cda1c0e041dbbc545f6a"
