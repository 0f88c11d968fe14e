"""History as it really is: squashes, rebases, reverts, merges, worktrees and odd repositories."""

import os
import re
import subprocess

import pytest

from gembawalk.core.backlog import work
from gembawalk.core.sync.sync import sync
from gembawalk.trackers.git import history
from tests.evidence.test_links import subjects
from tests.support.project import Project, bead

LINES = "".join(f"line {n}\n" for n in range(30))


@pytest.fixture
def repo(project):
    project.beads(bead("bd-1", age=90), bead("bd-2", age=90))
    project.commit("Start", {"long.txt": LINES}, age=60)
    return project


def branches(project):
    """The unmerged branches that the agenda names, whether as an entry or in one for several."""
    return re.findall(r"branch:[\w/.-]*\w", project.run("agenda", "--all").out)


async def evidence(project, item):
    async with project.session() as session:
        await sync(session)
        return (await work.case(session, await work.find(session, item))).evidence


def old_branch(repo, name="topic", mark=""):
    repo.git("switch", "-q", "-c", name)
    repo.commit(f"Part one{mark}", {"a.txt": "a\n", "scratch.txt": "x\n"}, age=40)
    repo.git("rm", "-q", "scratch.txt")
    repo.commit(f"Part two{mark}", {"long.txt": LINES + "the end\n"}, age=40)
    repo.git("switch", "-q", "main")


def squash(repo, message="The feature"):
    repo.git("merge", "-q", "--squash", "topic")
    return repo.commit(message)


@pytest.mark.parametrize("main_moved", [False, True])
def test_a_squashed_branch_is_merged(repo, main_moved):
    old_branch(repo)
    assert branches(repo) == ["branch:topic"]
    if main_moved:
        repo.commit("Meanwhile", {"long.txt": "the start\n" + LINES})
    squash(repo)
    assert branches(repo) == []


def test_a_branch_that_went_on_after_its_squash_shows_only_the_rest(repo):
    old_branch(repo)
    squash(repo)
    repo.git("switch", "-q", "topic")
    repo.commit("Part three", {"a.txt": "a\nb\n"}, age=30)
    assert subjects(repo, "branch:topic") == ["Part three"]


def test_other_work_on_the_same_files_does_not_merge_a_branch(repo):
    old_branch(repo)
    repo.commit("Something else", {"a.txt": "other\n", "long.txt": LINES + "another end\n"})
    assert branches(repo) == ["branch:topic"]


def test_a_branch_is_merged_only_once_all_its_commits_are_picked(repo):
    repo.git("switch", "-q", "-c", "topic")
    first = repo.commit("One", {"a.txt": "a\n"}, age=40)
    second = repo.commit("Two", {"b.txt": "b\n"}, age=40)
    repo.git("switch", "-q", "main")
    repo.git("cherry-pick", second)
    assert subjects(repo, "branch:topic") == ["One"]
    repo.git("cherry-pick", first)
    assert branches(repo) == []


async def test_a_branch_beside_its_squash_counts_once_and_is_still_scanned(repo):
    old_branch(repo, mark=" (bd-1)")
    squash(repo)
    found = await evidence(repo, "bd-1")
    assert [commit.subject for commit in found.commits] == ["The feature"]
    assert "scratch.txt" in [file.path for commit in found.replaced for file in commit.files]


def test_of_a_squash_of_several_items_each_has_its_own_commits(repo):
    repo.git("switch", "-q", "-c", "topic")
    repo.commit("One (bd-1)", {"a.txt": "a\n"})
    repo.commit("Two (bd-2)", {"b.txt": "b\n"})
    repo.git("switch", "-q", "main")
    squash(repo, "Both\n\n* One (bd-1)\n* Two (bd-2)")
    assert subjects(repo, "bd-1") == ["One (bd-1)"]


def test_a_cherry_pick_counts_once_whatever_its_message(repo):
    sha = repo.commit("Mend it (bd-1)", {"a.txt": "a\n"})
    repo.git("switch", "-q", "-c", "release", "HEAD~1")
    repo.git("cherry-pick", "-n", sha)
    repo.commit("Backport (bd-1)", {})
    assert subjects(repo, "bd-1") == ["Mend it (bd-1)"]


def test_a_change_that_is_reverted_and_applied_again_is_there(repo):
    sha = repo.commit("Add it\n\nCloses bd-1", {"a.txt": "a\n"})
    repo.git("revert", "--no-edit", sha)
    repo.git("cherry-pick", sha)
    assert subjects(repo, "bd-1") == ["Add it", 'Revert "Add it"', "Add it"]


async def test_what_a_merge_adds_beyond_its_parents_is_a_change(repo):
    repo.git("switch", "-q", "-c", "topic")
    repo.commit("Ours", {"conf.ini": "a=2\n", "ours.txt": "x\n"})
    repo.git("switch", "-q", "main")
    repo.commit("Theirs", {"conf.ini": "a=3\n", "theirs.txt": "x\n"})
    subprocess.run(["git", "merge", "topic"], cwd=repo.root, capture_output=True)
    repo.commit("Merge main and settle it (bd-1)", {"conf.ini": "a=2\nextra=1\n"})
    (file,) = (await evidence(repo, "bd-1")).files
    assert file.path == "conf.ini"
    assert [(n.sign, n.number, n.text) for n in file.lines if n.sign in "+-"] == [
        ("+", 2, "extra=1")
    ]


@pytest.mark.parametrize("main", ["main", "trunk", "production"])
def test_the_main_line_is_not_whatever_is_checked_out(tmp_path, main):
    project = Project(tmp_path / "other")
    project.git("init", "-q", "-b", main)
    project.commit("Start", {"a.txt": "a\n"}, age=60)
    project.git("switch", "-q", "-c", "topic")
    unmerged = project.commit("Aside", {"b.txt": "b\n"}, age=40)
    project.git("switch", "-q", main)
    merged = project.commit("Onward", {"c.txt": "c\n"}, age=30)
    project.git("switch", "-q", "topic")
    finished = project.ids("finished", "--since", "9w")
    assert branches(project) == ["branch:topic"]
    assert f"commit:{merged[:7]}" in finished
    assert f"commit:{unmerged[:7]}" not in finished


def test_the_main_line_can_be_set_and_a_wrong_one_is_named(repo):
    old_branch(repo, "live")
    repo.settings('main_branch = "live"')
    assert branches(repo) == []
    repo.settings('main_branch = "lve"')
    assert "main_branch is set to 'lve'" in repo.run("agenda").err


def test_commits_in_a_detached_worktree_are_found(repo, tmp_path):
    assert subjects(repo, "bd-1") == []
    repo.git("worktree", "add", "-q", "--detach", str(tmp_path / "agent"))
    Project(tmp_path / "agent").commit("Elsewhere (bd-1)", {"a.txt": "a\n"})
    assert subjects(repo, "bd-1") == ["Elsewhere (bd-1)"]


async def test_commits_in_a_submodule_are_found_under_its_folder(repo, tmp_path):
    library = Project(tmp_path / "library").init()
    library.commit("Start", {"lib.py": "x = 1\n"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", str(library.root), "lib")
    repo.commit("Add the library")
    assert subjects(repo, "bd-1") == []
    Project(repo.root / "lib").commit("Inside (bd-1)", {"lib.py": "x = 2\n"})
    assert (await evidence(repo, "bd-1")).paths == ["lib/lib.py"]


async def test_a_clone_stops_being_shallow_once_it_is_deepened(repo, tmp_path):
    repo.commit("Deep (bd-1)", {"a.txt": "a\n"})
    repo.commit("Shallow", {"b.txt": "b\n"})
    clone = repo.clone(tmp_path / "clone", "--depth=1")
    assert "shallow" in (await evidence(clone, "bd-1")).incomplete_reason
    clone.git("fetch", "-q", "--unshallow")
    found = await evidence(clone, "bd-1")
    assert found.incomplete_reason == ""
    assert found.paths == ["a.txt"]


async def test_quoted_and_non_utf8_paths_keep_their_names(repo):
    names = ['say "hi".py', "tab\there.py", "back\\slash.py", os.fsdecode(b"caf\xe9.py")]
    repo.commit("Odd (bd-1)", dict.fromkeys(names, "x = 1\n"))
    repo.git("mv", names[0], 'now "é".py')
    repo.commit("Moved (bd-1)")
    found = await evidence(repo, "bd-1")
    assert set(found.paths) == {*names[:3], "caf\\xe9.py", 'now "é".py'}
    assert found.files[-1].old_path == names[0]


@pytest.mark.parametrize("encoding", ["UTF-16", "Shift_JIS"])
def test_the_users_log_encoding_changes_nothing(repo, encoding):
    repo.commit("修正 (bd-1)", {"a.txt": "a\n"})
    repo.git("config", "i18n.logOutputEncoding", encoding)
    assert subjects(repo, "bd-1") == ["修正 (bd-1)"]


def test_a_bare_repository_is_read(repo, tmp_path):
    old_branch(repo)
    bare = repo.clone(tmp_path / "bare.git", "--bare")
    bare.add("Built in")
    assert branches(bare) == ["branch:topic"]
    assert subjects(bare, "branch:topic") == ["Part one", "Part two"]
    assert bare.run("doctor").code == 0
    bare.json("gate", "check", "--to", "shipping")


def test_beads_hooks_are_work_and_its_data_is_not(repo):
    files = {".beads/hooks/pre-commit": "exit 0\n", ".beads/backup/labels.jsonl": "{}\n"}
    repo.commit("Only data (bd-2)", {".beads/interactions.jsonl": "{}\n"})
    repo.commit("A hook (bd-1)", files)
    assert subjects(repo, "bd-1") == ["A hook (bd-1)"]
    assert subjects(repo, "bd-2") == []


def test_many_branches_are_read_a_step_at_a_time_with_the_same_result(repo, monkeypatch):
    monkeypatch.setattr(history, "_MAX_TIPS_TO_WALK", 1)
    for name in ("one", "two", "bd-1"):
        repo.git("switch", "-q", "-c", name, "main")
        for step in range(2):
            repo.commit(f"{name} {step}", {f"{name}.txt": f"{step}\n"}, age=40 - step)
    assert sorted(branches(repo)) == ["branch:bd-1", "branch:one", "branch:two"]
    assert subjects(repo, "bd-1") == ["bd-1 0", "bd-1 1"]
