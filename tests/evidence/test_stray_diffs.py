"""A commit that claims an item, with a diff that is about something else, is a mention."""

import pytest

from tests.support.project import Project, bead, days_ago

TITLE = "Retry failed webhook deliveries with backoff"
WORK = {"hook_sender.py": "def retry_failed(webhook, deliveries, backoff):\n    pass\n"}
STRAY = {"theme.css": "a { color: navy }\n"}
SUBJECT = "Retry failed deliveries (bd-1)"


def worked(project, second=STRAY, *, first=WORK, subject=SUBJECT, title=TITLE, **ticket):
    project.beads(bead("bd-1", title, **{"status": "closed", "closed_at": days_ago(0), **ticket}))
    project.commit("Start", age=30)
    project.commit("Back off (bd-1)", first)
    return project.commit(subject, second)


def linked(project):
    return len(project.item("bd-1")["commits"])


def test_it_is_a_mention_that_says_why_and_waits_by_itself(project):
    sha = worked(project)
    reason = "its diff has next to none of the ticket's words"
    assert project.item("bd-1")["mentions"] == [{"sha": sha, "subject": SUBJECT, "reason": reason}]
    assert f"not its work: {reason}" in project.run("item", "show", "bd-1").out
    assert sorted(project.ids("finished")) == ["bd-1", f"commit:{sha[:7]}"]


KEPT = {
    "has the title's words": {"second": {"a.css": "/* a failed webhook */\n"}},
    "has the description's": {"description": "The theme needs a navy color."},
    "changes the same file": {"first": WORK | {"a.py": "x = 1\n"}, "second": {"a.py": "x = 2\n"}},
    "uses that file": {"second": {"main.py": "import hook_sender\n"}},
    "tests that file": {
        "first": {"sender.py": WORK["hook_sender.py"]},
        "second": {"tests/test_it.py": "import sender\n"},
    },
    "its subject ties the two": {
        "subject": "Add an attempts column for webhooks (bd-1)",
        "second": {"0007.sql": "ALTER TABLE outbox ADD COLUMN attempts int;\n"},
    },
    "only a changelog has the words": {"first": {"CHANGELOG.md": TITLE, "a.py": "x = 1\n"}},
    "a label asks for a person": {"labels": ["requires-sign-off"]},
    "answers a review": {"subject": "Address review comments (bd-1)"},
    "is a revert": {"subject": 'Revert "Darken" (bd-1)'},
    "is large": {"second": {f"{n}.css": "a {}\n" for n in range(11)}},
    "is the only code": {
        "first": {"tests/test_b.py": f"# {TITLE}\n"},
        "second": {"a.py": "x = 1\n"},
    },
    "no other diff has the words": {"first": {"b.py": "y = 2\n"}},
    "the title is short": {"title": "Retry webhook"},
    "the title is in another language": {"title": "配信に失敗した通知を間隔をあけて再送する"},
    "an epic": {"issue_type": "epic"},
    "auth work": {"labels": ["auth"]},
    "still open": {"status": "open", "closed_at": None},
}


@pytest.mark.parametrize("case", KEPT)
def test_any_doubt_keeps_it(project, case):
    worked(project, **KEPT[case])
    assert linked(project) == 2


def test_a_commit_that_is_not_on_the_main_line_stays_since_it_would_wait_nowhere(project):
    worked(project, {"hook_sender.py": WORK["hook_sender.py"] * 2})
    project.git("switch", "-q", "-c", "later")
    project.commit(SUBJECT, STRAY)
    project.git("switch", "-q", "main")
    assert linked(project) == 3


def test_auth_work_keeps_it_once_the_label_is_gone(project):
    worked(project, labels=["auth"])
    project.json("finished")
    project.beads(bead("bd-1", TITLE, status="closed", closed_at=days_ago(0), age=0))
    assert linked(project) == 2


def test_a_submodules_commit_stays_since_it_would_wait_nowhere(project, tmp_path):
    library = Project(tmp_path / "library").init()
    library.commit(SUBJECT, STRAY)
    library.commit("Tidy (bd-1)", {".gitignore": "build/\n"})
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.root), "lib")
    worked(project, {"hook_sender.py": WORK["hook_sender.py"] * 2})
    assert linked(project) == 4


def test_it_still_waits_if_it_rejoins_an_item_that_was_accepted_without_it(project):
    sha = worked(project, closed_at=(at := days_ago(0)))
    project.json("item", "accept", "bd-1")
    project.beads(bead("bd-1", "Retry", status="closed", closed_at=at, age=0))
    assert linked(project) == 2
    assert project.ids("finished") == [f"commit:{sha[:7]}"]


def test_its_item_is_sorted_again_when_it_rejoins(project):
    first = WORK | {"util.py": "a = 1\n"}
    sha = worked(project, {"util.py": "a = 1\nbreakpoint()\n"}, first=first)
    closed = bead("bd-1", TITLE, status="closed", closed_at=days_ago(0))
    project.beads(closed, bead("bd-2", notes=f"Done in commit {sha[:9]}", age=0))
    assert [each["commits"] for each in project.json("finished")] == [1]
    project.beads(closed, bead("bd-2", age=0))
    assert [(each["commits"], each["group"]) for each in project.json("finished")] == [(2, "look")]


def test_work_that_was_sent_back_keeps_its_answer_whatever_the_words(project):
    worked(project, {"hook_sender.py": WORK["hook_sender.py"] * 2})
    project.confirmed("item", "send-back", "bd-1", "--note", "Mend the colour too")
    project.commit("Mend the colour (bd-1)", STRAY)
    project.beads(bead("bd-1", TITLE, status="closed", closed_at=days_ago(-0.001), age=-0.001))
    shown = project.item("bd-1")
    assert (shown["status"], len(shown["commits"])) == ("closed", 3)
