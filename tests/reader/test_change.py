"""An item's commits, combined into one change."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gembawalk.domain.reader.combining import by_file, combined
from gembawalk.domain.reader.matching import matching
from gembawalk.domain.reader.words import differing
from tests.reader.work import begin, case_of, change_of, changed, numbered, own

LINES = st.lists(st.sampled_from("abcdefg"), max_size=30)


@given(LINES, LINES)
def test_matched_lines_are_equal(old, new):
    assert all(old[i] == new[j] for i, j in matching(old, new))


@given(LINES, LINES)
def test_matched_lines_are_in_order_on_both_sides(old, new):
    for side in zip(*matching(old, new), strict=True):
        assert list(side) == sorted(set(side))


@given(LINES)
def test_a_version_matches_itself_whole(lines):
    assert len(matching(lines, lines)) == len(lines)


def test_only_the_words_that_differ_are_marked():
    assert differing("total = price * count", "total = cost * count") == ([(8, 13)], [(8, 12)])


def test_lines_that_are_not_alike_have_no_words_marked():
    assert differing("import os", "return total + 1") == ([], [])


async def whole_file(project, path="a.py"):
    async with project.session() as session:
        return (await change_of(session)).files[path]


@pytest.fixture
def interrupted(project):
    """Somebody else changes the file, right beside the item's lines, between its two commits."""
    begin(project, {"a.py": numbered()})
    own(project, {"a.py": numbered(v10="mine = 1")})
    theirs = {"v1": "new = 0\nv1 = 1", "v11": "theirs = 1", "v20": None, "v21": None}
    project.commit("Other work", {"a.py": numbered(v10="mine = 1", **theirs)})
    own(project, {"a.py": numbered(v10="mine = 1", v30="mine = 2", **theirs)})
    return project


async def test_other_work_in_between_is_not_the_items(interrupted):
    assert [(sign, text) for sign, _, text in changed(await whole_file(interrupted))] == [
        ("-", "v10 = 10"),
        ("+", "mine = 1"),
        ("-", "v30 = 30"),
        ("+", "mine = 2"),
    ]


async def test_numbers_are_those_of_the_last_version(interrupted):
    shown = [(n.new, n.text) for n in (await whole_file(interrupted)).lines if n.sign != "-"]
    assert shown == list(enumerate((interrupted.root / "a.py").read_text().splitlines(), 1))


async def test_without_blobs_the_commits_follow_one_another(interrupted):
    async with interrupted.session() as session:
        file = combined(by_file((await case_of(session)).evidence.files)["a.py"], {})
    assert [text for sign, _, text in changed(file) if sign == "+"] == ["mine = 1", "mine = 2"]
    assert "2 commits follow one another" in file.caveat


async def test_a_line_that_is_changed_and_changed_back_is_no_change(project):
    begin(project, {"a.py": numbered()})
    own(project, {"a.py": numbered(v5="debug()", v20="x = 1")})
    own(project, {"a.py": numbered(v20="x = 2")})
    assert changed(await whole_file(project)) == [("-", 20, "v20 = 20"), ("+", 20, "x = 2")]


async def test_it_says_when_other_work_replaced_the_items_lines(project):
    begin(project, {"a.py": numbered()})
    own(project, {"a.py": numbered(v5="mine()")})
    project.commit("Other work", {"a.py": numbered(v5="theirs()")})
    own(project, {"a.py": numbered(v5="theirs()", v30="more()")})
    assert "replaced 1 line" in (await whole_file(project)).caveat


async def test_a_file_is_followed_through_its_renaming(project):
    begin(project, {"old.py": numbered()})
    own(project, {"old.py": numbered(v2="first()")})
    project.git("mv", "old.py", "a.py")
    own(project)
    own(project, {"a.py": numbered(v2="first()", v39="second()")})
    file = await whole_file(project)
    assert (file.old_path, file.size) == ("old.py", (2, 2))


async def test_uncommitted_work_has_its_whole_file(project):
    begin(project, {"a.py": numbered()})
    project.write("a.py", numbered(v7="one()\ntwo()"))
    async with project.session() as session:
        file = (await change_of(session, "git:uncommitted")).files["a.py"]
    assert [line.new for line in file.lines if line.new] == list(range(1, 42))


async def test_windows_line_ends_and_a_missing_last_one_still_give_the_whole_file(project):
    begin(project, {"a.py": numbered().replace("\n", "\r\n").rstrip()})
    own(project, {"a.py": numbered(v40="end()").replace("\n", "\r\n").rstrip()})
    assert len((await whole_file(project)).lines) == 41


async def test_source_comes_before_tests_docs_and_generated_files(project):
    begin(project, {})
    paths = ["src/z.py", "a.toml", "tests/test_a.py", "README.md", "a.lock"]
    own(project, dict.fromkeys(paths, "x = 1\n"))
    async with project.session() as session:
        assert list((await change_of(session)).files) == paths


async def test_a_secret_file_stays_hidden_after_it_is_renamed(project):
    begin(project, {".env": numbered()})
    project.git("mv", ".env", "a.py")
    own(project, {"a.py": numbered(v1="changed = 1")})
    assert (await whole_file(project)).lines == []


async def test_whitespace_can_be_left_out(project):
    begin(project, {"a.py": numbered()})
    own(project, {"a.py": numbered(v3="if ok:\n    v3 = 3", v4="    v4  =  4")})
    assert changed((await whole_file(project)).without_whitespace) == [("+", 3, "if ok:")]
