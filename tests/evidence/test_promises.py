"""A likely commit has to show the function that both its message and the ticket name."""

import pytest

from gembawalk.domain.evidence.inference.promises import promised_functions
from tests.support.project import bead, days_ago

PADDING = "".join(f"x{n} = {n}\n" for n in range(12))


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Fix quote() for spaces", {"quote"}),
        ("Fix splitShellWords on macOS", {"splitShellWords"}),
        ("Fix split_shell_words", {"split_shell_words"}),
        ("Fix the iPhone layout in user_menu", set()),
    ],
)
def test_what_counts_as_a_function(text, names):
    assert promised_functions(text, text) == names
    assert promised_functions(text, "Fix it") == set()


@pytest.mark.parametrize(
    ("code", "is_linked"),
    [(f"def split_shell_words():\n{PADDING}", True), (PADDING, False), ("x = 1\n" * 9, True)],
)
def test_a_diff_without_it_is_not_linked_unless_it_is_too_short_to_tell(project, code, is_linked):
    title = "Fix split_shell_words for quoted paths"
    project.commit(title, {"a.py": code})
    project.beads(bead("bd-1", title, status="closed", closed_at=days_ago(0)))
    assert bool(project.item("bd-1")["commits"]) == is_linked


def test_unchanged_lines_do_not_make_a_small_fix_long_enough_to_tell(project):
    title = "Fix split_shell_words for quoted paths"
    project.commit("Start", {"a.py": PADDING}, age=30)
    project.commit(title, {"a.py": PADDING.replace("= 5", "= 50").replace("= 6", "= 60")})
    project.beads(bead("bd-1", title, status="closed", closed_at=days_ago(0)))
    assert [each["subject"] for each in project.item("bd-1")["commits"]] == [title]
