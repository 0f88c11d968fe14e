"""What is true but not worth a note, and the controls that silence one rule."""

import pytest
from msgspec.structs import replace

from gembawalk.domain.signals import examine
from gembawalk.domain.work.releases import ReleaseNotes
from tests.notes.test_signals import UNDERWAY, creating, diff, naming, ref, ticket
from tests.support.project import bead
from tests.support.screen import walking

LOGIC = "\n".join(f"+if a > {n}:\n+    step_{n}()" for n in range(20))
SMALL = LOGIC[: LOGIC.index("\n+if a > 6")]
CARELESS = "try:\n    save()\nexcept Exception:\n    pass"
ITS_TESTS = replace(ref(), title="Add tests for the cart")
NOTE, MINOR, NOTHING = "note", "minor", "nothing"


def added(text):
    return "\n".join(f"+{line}" for line in text.split("\n"))


def migration(name, text):
    return diff({f"migrations/{name}": added(text)})


def package(section, line, **fields):
    return diff({"package.json": f'   "{section}": {{\n+    {line}'}, **fields)


def removal(changelogs, **fields):
    case = diff({"a.py": "-def pay():"}, **fields)
    return replace(
        case, evidence=replace(case.evidence, release_notes=ReleaseNotes(files=changelogs))
    )


CASES = {
    "removed_public_api": [
        (removal(("NEWS",)), NOTE),
        (removal(("NEWS",), title="Remove the old way to pay"), MINOR),
        (removal(()), MINOR),
    ],
    "code_without_tests": [
        (diff({"a.py": LOGIC}), NOTE),
        (diff({"scripts/a.py": LOGIC}), MINOR),
        (diff({"Cart.tsx": LOGIC}), MINOR),
        (diff({"a.go": "+if err != nil {\n+    return err"}, type="bug"), MINOR),
        (diff({"a.py": LOGIC}, title="Extract the cart"), MINOR),
        (diff({"a.py": LOGIC}, title="Satisfy mypy in the cart"), MINOR),
        (diff({"a.py": LOGIC}, title="Pass the clock through the cart"), MINOR),
        (diff({"a.py": LOGIC}, title="New layout for the cart"), MINOR),
        (diff({"a.py": LOGIC}, title="Split the cart", acceptance="Add unit tests."), MINOR),
        (diff({"a.py": LOGIC.replace("+", "-").replace("a >", "b >") + "\n" + LOGIC}), MINOR),
        (diff({"a.py": LOGIC[: LOGIC.index("\n+if a > 8")]}), MINOR),
        (diff({"a.py": SMALL}, type="bug"), NOTE),
        (diff({"a.py": "+if a:\n+    b()"}, type="bug"), MINOR),
        (diff({"a.py": LOGIC}, case={"auth": True}, links={"children": (ITS_TESTS,)}), MINOR),
        (diff({"a.py": "+a = 2"}, type="bug"), MINOR),
        (diff({"a.py": SMALL}, title="fix: round down", source="git"), NOTE),
        (diff({"a.py": SMALL}, title="feat: round down", source="git"), MINOR),
        (diff({"a.js": LOGIC.replace("step", "document.step")}), MINOR),
        (diff({"a.py": LOGIC}, title="Optimize the cart"), MINOR),
        (diff({"a.py": "+a = 2"}, type="bug", acceptance="Add a regression test."), NOTE),
    ],
    "destructive_migration": [
        (migration("1.py", "def upgrade():\n    op.drop_table('a')\ndef downgrade():"), NOTE),
        (migration("1.py", "def upgrade():\ndef downgrade():\n    op.drop_table('a')"), NOTHING),
        (migration("1.sql", "-- +goose Up\nSELECT 1;\n-- +goose Down\nDROP TABLE a;"), NOTHING),
        (migration("1.ts", "downSql: [\n],\nupSql: ['DROP TABLE a;'],"), NOTE),
        (migration("1.js", "exports.down = (db) => {\n  db.raw('DROP TABLE a')"), NOTHING),
        (migration("1.sql", "-- never DROP TABLE a"), NOTHING),
        (migration("1.sql", "DROP TABLE a;\nALTER TABLE b RENAME TO a;"), NOTHING),
        (migration("1_downloads.sql", "DROP TABLE downloads;"), NOTE),
    ],
    "new_dependency": [
        (package("dependencies", '"leaflet": "^1.0.0"'), NOTE),
        (package("dependencies", '"leaflet": "^1.0.0"', description="Use Leaflet."), MINOR),
        (package("devDependencies", '"leaflet": "^1.0.0"'), MINOR),
        (package("overrides", '"leaflet": "^1.0.0"'), NOTHING),
        (package("plugin", '"minGatewayVersion": "2.0"'), NOTHING),
        (diff({"go.mod": "+\texample.com/maps v1.2.0"}), NOTE),
        (diff({"go.mod": "+\texample.com/maps v1.2.0 // indirect"}), NOTHING),
        (diff({"go.mod": " module example.com/a\n+\texample.com/a/sdk v1.2.0"}), NOTHING),
        (diff({"Cargo.toml": '+cart = { version = "1.0", path = "../cart" }'}), NOTHING),
    ],
    "undocumented_option": [
        (diff({"a.py": '+os.getenv("FAST")'}), NOTE),
        (diff({"a.ts": "+go(process.env['FAST'])"}), NOTE),
        (diff({"a.py": '+os.getenv("CART_DEBUG")'}), MINOR),
        (diff({"a.py": '+os.getenv("CART_THEME", "dark")'}), MINOR),
        (diff({"a.ts": "+go(process.env.CART_THEME || 'dark')"}), MINOR),
        (diff({"a.py": '+os.getenv("CART_THEME", "")'}), NOTE),
        (diff({"a.py": '+os.getenv("CART_URL", "http://localhost")'}), NOTE),
        (diff({"a.py": '+os.environ["FAST"] = "1"'}), NOTHING),
        (diff({"a.py": '+print(os.getenv("FAST"))'}), NOTHING),
        (diff({"a.ts": "-go(process.env['FAST'])\n+go(process.env.FAST)"}), NOTHING),
        (diff({"a.py": '+os.getenv("FAST")', ".env.example": "+FAST="}), NOTHING),
    ],
    "beyond_its_title": [
        (diff({"a.py": SMALL}, "docs(cart): explain rounding", source="git"), NOTE),
        (diff({"a.py": SMALL}, "test: rounding", title="Add tests for rounding"), NOTE),
        (diff({"a.py": SMALL}, "test: rounding", title="Round prices"), MINOR),
        (diff({"a.py": SMALL}, "Add tests and fix the rounding"), NOTHING),
        (diff({"scripts/a.py": SMALL}, "docs: explain rounding"), NOTHING),
    ],
    "stray_files": [
        (creating("web/node_modules/a/index.js"), NOTE),
        (creating("tests/fixtures/a.orig"), NOTHING),
        (diff({"a.py.orig": "+a"}), NOTHING),
    ],
    "reverted": [
        (diff({"a.py": "+a"}, 'Revert "Cache"', title="Cache prices"), NOTE),
        (diff({"a.py": "+a"}, 'Revert "Cache"', title='Revert "Cache"'), MINOR),
    ],
    "no_description": [
        (ticket(priority=1, title="Better search"), NOTE),
        (ticket(priority=1, title="Sort the orders page by date, with the newest first"), MINOR),
        (ticket(priority=1, links={"parents": (ref(),)}), MINOR),
        (ticket(priority=1, **UNDERWAY), MINOR),
    ],
    "open_children": [
        (ticket(type="epic", status="closed", links={"children": (ref("deferred"),)}), NOTE),
        (ticket(type="epic", links={"children": (ref(),)}), MINOR),
        (ticket(status="closed", links={"children": (ref(),)}), MINOR),
    ],
    "started_while_blocked": [
        (ticket(**UNDERWAY, priority=1, links={"blockers": (ref(),)}), NOTE),
        (ticket(**UNDERWAY, priority=2, links={"blockers": (ref(),)}), MINOR),
        (ticket(**UNDERWAY, links={"blockers": (ref("in_progress"),)}), MINOR),
    ],
    "unlinked_dependency": [
        (naming("**Depends on:** t-7, t-8 and t-2"), NOTE),
        (naming("Depends on t-7. Related: t-2"), NOTHING),
    ],
    "swallowed_error": [
        (diff({"a.py": added(CARELESS.replace("save()", "body = reply.json()"))}), MINOR),
        (diff({"a.py": added(CARELESS), "b.py": added(CARELESS).replace("+", "-")}), MINOR),
        (diff({"a.py": added(CARELESS)}), NOTE),
        (diff({"a.py": added("finally:\n  try:\n    a()\n  except Exception:\n    pass")}), MINOR),
    ],
    "query_in_loop": [
        (diff({"a.py": added("for a in b:\n    await db.execute(a)")}), NOTE),
        (diff({"a.py": added("for a in b:\n    db.execute(a)")}), MINOR),
    ],
    "no_acceptance_criteria": [
        (ticket("Make it nice.", type="feature"), NOTE),
        (ticket("Rename the column."), MINOR),
        (ticket("Say what is wanted. " * 9, type="feature"), MINOR),
    ],
    "auth_awaits_review": [
        (diff({"a.py": "+a"}, case={"auth": True}), NOTE),
        (diff({"a.md": "+a"}, case={"auth": True}), MINOR),
        (diff({"a.py": "+a"}, case={"auth": True}, links={"auth_through": "t-epic"}), MINOR),
    ],
    "bug_without_repro": [
        (ticket("Some people cannot pay.", type="bug"), NOTE),
        (ticket("pay_order ignores the error.", type="bug"), MINOR),
    ],
    "priority_inversion": [
        (ticket(priority=1, links={"blockers": (ref(priority=3),)}), NOTE),
        (ticket(priority=1, links={"blockers": (ref(priority=2),)}), MINOR),
    ],
}


@pytest.mark.parametrize(
    ("name", "case", "expected"), [(name, *each) for name in CASES for each in CASES[name]]
)
def test_what_is_worth_a_note(name, case, expected):
    found = examine(case, [name]).get(name)
    assert (NOTHING if not found else MINOR if found.minor else NOTE) == expected


def signals(project, item):
    return [note["signal"] for note in project.json("perspectives", item)]


@pytest.mark.parametrize(("first", "is_said"), [("README.md", False), ("tests/test_b.py", True)])
def test_a_project_with_no_tests_yet_is_not_asked_for_one(project, first, is_said):
    project.commit("Begin", {first: "pass\n"})
    project.beads(bead("p-1", status="closed"))
    project.commit("Add steps (p-1)", {"a.py": LOGIC.replace("+", "")})
    assert ("code_without_tests" in signals(project, "p-1")) == is_said


def test_a_minor_finding_is_said_by_a_persona_that_wants_it_and_holds_a_gate(project):
    project.beads(bead("p-1", description="Rename the column."))
    assert signals(project, "p-1") == []
    lens = '[perspective]\ntriggers = ["no_acceptance_criteria"]\n'
    gate = '[purview]\ndomain = "d"\nblocking_authority = "blocking"\n'
    gate += 'checks = [{signal = "no_acceptance_criteria", guards = ["close"]}]'
    project.persona("own", f'id = "own"\nname = "O"\nrole = "O"\nvariety = "manager"\n{lens}{gate}')
    assert signals(project, "p-1") == ["no_acceptance_criteria"]
    project.json("gate", "check", "p-1", code=3)


@pytest.fixture
def plans(project):
    """The Documentarian has one note on each of five items, and another on the sixth."""
    local = [bead(f"p-{n}", description=f"See /Users/me/plan{n}.md", priority=3) for n in range(5)]
    others = [bead(f"q-{n}", issue_type="chore") for n in range(12)]
    project.beads(*local, bead("p-5", description="Depends on q-1."), *others)
    return project


async def test_a_rule_that_keeps_being_noise_goes_quiet_and_leaves_its_persona(plans):
    rated = [plans.json("rate", f"p-{n}", "documentarian", "noise") for n in range(3)]
    assert [each["quiet_rule"] for each in rated] == [None, None, "local_reference"]
    assert signals(plans, "p-3") == []
    assert signals(plans, "p-5") == ["unlinked_dependency"]
    assert "gone quiet, as mostly noise: local_reference" in plans.run("cap").out
    async with walking(plans) as walk:
        await walk.go_to("p-5")
        await walk.shows("gone quiet: local_reference", "sidebar")
        await walk.click("local_reference")
        await walk.go_to("p-3")
        await walk.shows("one person's machine", "sidebar")
        await walk.press("N")
    assert signals(plans, "p-4") == ["local_reference"]


async def test_a_key_mutes_the_notes_rule_and_the_list_of_mutes_brings_it_back(plans):
    async with walking(plans) as walk:
        await walk.go_to("p-1")
        await walk.shows("one person's machine", "sidebar")
        await walk.press("Q")
        await walk.shows("The rule local_reference is muted")
    assert signals(plans, "p-2") == []
    async with walking(plans) as walk:
        await walk.press("M", "enter")
    assert signals(plans, "p-2") == ["local_reference"]


def test_a_secret_never_goes_quiet_by_itself(project):
    key = "AKIA" + "Q7ZX" * 4
    project.beads(*(bead(f"p-{n}", description=f"Use {key}") for n in range(4)))
    for n in range(3):
        project.json("rate", f"p-{n}", "security", "noise")
    assert signals(project, "p-3") == ["secret_in_ticket"]


def test_only_a_rule_that_exists_can_be_muted(project):
    assert "did you mean 'todo_added'?" in project.run("mute", "--rule", "todo_add").err
    assert project.run("mute", "--rule", "--category", "docs").code == 2
