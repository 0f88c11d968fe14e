"""Items that are closed together, by a commit whose message names none of them."""

import pytest

from tests.support.project import bead, days_ago

TITLES = {
    "bd-1": "Folder watcher service",
    "bd-2": "Invoice footer translation",
    "bd-3": "Webhook retry queue",
    "bd-4": "Thumbnail cache eviction",
    "bd-5": "Calendar export format",
    "bd-6": "Tests for the webhook retry queue",
}
FILES = {
    "app/one.py": "class FolderWatcherService:\n    pass\n",
    "app/two.py": "def footer_translation(invoice):\n    return invoice\n",
    "app/three.py": "retry_queue = []  # for each webhook\n",
    "docs/plan.md": "Next: thumbnail cache eviction, and the calendar export format.\n",
}


@pytest.mark.parametrize("in_the_export", [True, False])
def test_each_item_gets_the_commit_only_if_its_code_speaks_of_the_item(project, in_the_export):
    project.beads(*(bead(id, title) for id, title in TITLES.items()))
    project.commit("Start", {"README.md": "A shop\n"})
    project.git("commit", "-q", "--amend", "--no-edit", "--date=2.days.ago")
    now = days_ago(0)
    closed = [bead(id, title, status="closed", closed_at=now) for id, title in TITLES.items()]
    if in_the_export:
        project.beads(*closed)
    project.commit("First version", FILES)
    project.beads(*closed)
    found = {id: project.item(id)["commits"] for id in TITLES}
    assert [id for id in TITLES if found[id]] == ["bd-1", "bd-2", "bd-3"]
    assert 'it adds the words "Folder", "service" and "watcher"' in found["bd-1"][0]["reason"]


def test_a_small_commit_that_is_one_items_work_is_not_searched_for_anothers(project):
    titles = {"bd-1": "Review the sales adapter tests", "bd-2": "Review the sales adapter"}
    project.beads(*(bead(id, title) for id, title in titles.items()))
    project.commit("Start")
    now = days_ago(0)
    project.beads(*(bead(id, text, status="closed", closed_at=now) for id, text in titles.items()))
    project.commit("Done (bd-1)", {"notes.py": "# A review of the sales adapter and its tests\n"})
    assert project.item("bd-2")["commits"] == []


@pytest.mark.parametrize(("name", "is_linked"), [("smoke", False), ("checkout_smoke", True)])
def test_the_word_test_and_one_more_are_not_enough(project, name, is_linked):
    project.beads(bead("bd-1", "Checkout smoke test"))
    project.commit("Start")
    project.beads(bead("bd-1", "Checkout smoke test", status="closed", closed_at=days_ago(0)))
    project.commit("First version", {"all.py": f"def test_{name}():\n    pass\n"})
    assert bool(project.item("bd-1")["commits"]) == is_linked
