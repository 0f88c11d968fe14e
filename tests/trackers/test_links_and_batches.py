"""Links, titles and batches reach Beads and GitHub, through the real `bd` and `gh`."""

import json

import pytest

from gembawalk.core.backlog import work
from tests.support import github as hub_support
from tests.support.beads import in_front


@pytest.fixture(params=["beads", "github"])
def three(request, project, monkeypatch):
    titles = ("Tidy up", "First", "Second")
    project.confirmed("mode", "set", "supervised")
    if request.param == "beads":
        yield [request.getfixturevalue("bd")("create", title, "--silent") for title in titles]
    else:
        with hub_support.serving(monkeypatch, project) as hub:
            yield [hub.issue(title).id for title in titles]


async def test_each_action_lands_and_its_undo_restores_the_item(project, three):
    name, first, second = three

    async def stored():
        async with project.session() as session:
            it = (await work.find(session, name)).item
        return it.title, it.blockers, it.parents, it.live

    def change(*actions):
        project.json("item", "change", name, *(f"--action={action}" for action in actions))

    change(f"blocked-by {first}", f"parent {second}", "title --Tidy $(all)")
    linked = await stored()
    assert linked == ("--Tidy $(all)", (first,), (second,), True)
    change(f"unblock {first}", f"parent {first}", f"duplicate {second}")
    assert await stored() == ("--Tidy $(all)", (), (first,), False)
    project.json("walk", "undo")
    assert await stored() == linked
    project.json("walk", "undo")
    assert await stored() == ("Tidy up", (), (), True)


def test_a_batch_closes_blockers_first_and_reads_the_tracker_twice(
    project, bd, monkeypatch, tmp_path
):
    waiter, blocker, fails = (bd("create", f"Old {n}", "--silent") for n in range(3))
    bd("dep", "add", waiter, blocker)
    project.confirmed("mode", "set", "supervised")
    script = f"""echo "$1" >> {tmp_path}/calls
        case "$*" in *close*{fails}) echo "Error: no" >&2; exit 1;; esac; exec "$REAL" "$@" """
    in_front(monkeypatch, tmp_path / "bin", "bd", script)
    result = project.json("item", "change", fails, waiter, blocker, "--action=close", code=1)
    assert [each["outcome"] for each in result["items"]] == ["failed", "done", "done"]
    assert (tmp_path / "calls").read_text().split().count("export") == 2


def test_a_kill_in_the_middle_of_a_batch_loses_and_doubles_nothing(
    project, bd, monkeypatch, tmp_path
):
    names = [bd("create", f"Old {n}", "--silent") for n in range(3)]
    project.confirmed("mode", "set", "supervised")
    script = f""""$REAL" "$@"; code=$?
        case "$*" in *"comments add"*{names[1]}*) kill -9 $PPID;; esac; exit $code"""
    program = in_front(monkeypatch, tmp_path / "bin", "bd", script)
    killed = project.spawn("item", "change", *names, "--action", "comment Still wanted?")
    killed.communicate()
    assert killed.returncode == -9
    program.unlink()
    assert project.json("actions") == []
    assert [len(json.loads(bd("comments", name, "--json"))) for name in names] == [1, 1, 1]


@pytest.mark.parametrize("with_the_epic", [False, True])
def test_an_epic_that_beads_closes_with_its_last_child_is_reopened_by_the_undo(
    project, bd, with_the_epic
):
    epic = bd("create", "Old plan", "--type", "epic", "--silent")
    children = [bd("create", f"Old {n}", "--parent", epic, "--silent") for n in range(2)]
    project.confirmed("mode", "set", "supervised")
    project.json("item", "change", *children, *[epic] * with_the_epic, "--action=close Stale")
    assert project.ids("items") == []
    project.json("walk", "undo")
    assert sorted(project.ids("items")) == sorted([epic, *children])
