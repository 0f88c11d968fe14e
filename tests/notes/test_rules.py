"""Rules as data: what they find, where their ids work, and what is refused."""

import re
import time

import pytest
import tomli_w
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from gembawalk.core.evidence import rule_matches
from gembawalk.domain.base import patterns
from gembawalk.domain.signals import examine
from gembawalk.domain.signals.rule_faults import faults
from gembawalk.domain.work.rule import Rule, by_id
from tests.notes.test_signals import BUILT_IN_RULES, diff, ticket
from tests.support.project import bead, days_ago

NO_PRINT = {
    "id": "no_print",
    "message": "Services log through the logger.",
    "paths": ["services/**"],
    "language": "python",
    "pattern": "print($$$)",
    "fires_on": ["print(order)"],
    "quiet_on": ["log.info(order)"],
}
SIGN_OFF = {
    "id": "needs_sign_off",
    "message": "This needs a person's review before it closes.",
    "labels": ["requires-human-review"],
    "unless_reviewed": True,
}
OLD = "def pay(order):\n    print(order)\n" + "    step()\n" * 9


def house(project, *rules, holds=None, name="house"):
    table = {"id": name, "name": "House", "role": "House", "variety": "manager", "rules": rules}
    if holds:
        checks = [{"signal": holds, "guards": ["close"]}]
        table["purview"] = {"domain": "house", "blocking_authority": "blocking", "checks": checks}
    project.persona(name, tomli_w.dumps(table))


def notes(project, item):
    found = project.json("perspectives", item)
    return [(note["signal"], note["where"]) for note in found if note["persona"] == "house"]


def fires(case, **keys):
    rules = by_id([Rule("own", "It fired.", **keys)])
    return examine(replace(case, rules=rules), ["own"]).get("own")


@pytest.fixture
def printing(project):
    """p-1 adds a call to print. p-2 adds only what looks like one, and one outside `services`."""
    project.beads(bead("p-1", status="in_progress"), bead("p-2", status="in_progress"))
    project.commit("Start", {"services/pay.py": OLD, "services/cart.py": OLD})
    project.commit("Pay (p-1)", {"services/pay.py": OLD + "    print(\n        total)\n"})
    quoted = OLD + '    # print(a)\n    help = """\n    print(a)\n    """\n'
    project.commit("Cart (p-2)", {"services/cart.py": quoted, "tools/a.py": "print(1)\n"})
    return project


@pytest.mark.parametrize("name", BUILT_IN_RULES)
def test_a_built_in_rule_is_sound_and_has_both_kinds_of_example(name):
    assert [fault for rule in BUILT_IN_RULES[name] for fault in faults(rule)] == []
    assert all(rule.quiet_on for rule in BUILT_IN_RULES[name])


def test_a_pattern_speaks_only_of_added_code_under_its_paths(printing):
    house(printing, NO_PRINT)
    assert notes(printing, "p-1") == [("no_print", "services/pay.py:12")]
    assert notes(printing, "p-2") == []
    assert "no_print" in [each["name"] for each in printing.json("persona", "signals")]


def test_a_go_call_is_found_inside_a_function(project):
    go = {"language": "go", "pattern": "fmt.Println($$$)", "fires_on": ["fmt.Println(a)"]}
    house(project, NO_PRINT | go)
    project.beads(bead("p-1"))
    source = "\ufeffpackage a\r\n\r\nfunc f() {\r\n\tfmt.Println(order)\r\n}\r\n"
    project.commit("Pay (p-1)", {"services/pay.go": source})
    assert notes(project, "p-1") == [("no_print", "services/pay.go:4")]


def test_a_rule_holds_a_gate_however_its_notes_are_silenced(printing):
    house(printing, holds="no_print", name="a-gate")
    house(printing, NO_PRINT)
    assert printing.json("mute", "--rule", "no_print")["muted_rules"] == ["no_print"]
    assert notes(printing, "p-1") == []
    assert "Services log through" in printing.run("item", "close", "p-1").out
    printing.json("item", "close", "p-1", code=3)
    printing.json("gate", "check", "p-2")


def test_an_edit_to_a_gates_rule_waits_to_be_confirmed(printing):
    house(printing, NO_PRINT, holds="no_print")
    printing.json("gate", "check", "p-1", code=3)
    house(printing, NO_PRINT | {"message": "Use the logger."}, holds="no_print")
    assert [each for each in printing.json("escalations") if each["kind"] == "roster"] == []
    house(printing, NO_PRINT | {"pattern": "echo($$$)", "fires_on": ["echo(a)"]}, holds="no_print")
    printing.json("gate", "check", "p-1", code=3)
    assert "house changes what the rule no_print finds" in printing.run("escalations").out
    printing.confirmed("persona", "accept")
    printing.json("gate", "check", "p-1")


def test_a_search_that_runs_out_of_time_holds_a_blocking_gate(printing, monkeypatch):
    house(printing, NO_PRINT, holds="no_print")
    with monkeypatch.context() as patch:
        patch.setattr(rule_matches, "MAX_SECONDS", 0.001)
        held = printing.run("gate", "check", "p-2")
    assert held.code == 3
    assert "in services/cart.py, the search failed" in held.out
    printing.json("gate", "check", "p-2")


def test_a_review_silences_a_rule_until_the_diff_changes(project):
    house(project, SIGN_OFF, holds="needs_sign_off")
    project.beads(bead("p-1", labels=["Requires-Human-Review"]))
    project.commit("Pay (p-1)", {"a.py": "a = 1\n"})
    assert "gembawalk review p-1 --persona house" in project.run("gate", "check", "p-1").out
    project.json("review", "p-1", "--persona", "house", "--note", "Read it.")
    project.json("gate", "check", "p-1")
    project.commit("More (p-1)", {"a.py": "a = 2\n"})
    project.json("gate", "check", "p-1", code=3)


def test_a_rule_is_tried_on_finished_work_and_then_asks_for_a_look(printing):
    closed = {"status": "closed", "closed_at": days_ago(0), "age": 0}
    printing.beads(bead("p-1", **closed), bead("p-2", **closed))

    def reasons():
        (found,) = [each for each in printing.json("finished") if each["id"] == "p-1"]
        return [why["rule"] for why in found["reasons"]]

    assert reasons() == []
    house(printing, NO_PRINT)
    assert reasons() == ["no_print"]
    printing.json("item", "accept", "p-1")
    trial = printing.json("rule", "try", "no_print")
    assert trial["looked_at"] == 3
    assert {each["where"] for each in trial["fired"] if each["item"] == "p-1"} == {
        "services/pay.py:12"
    }
    assert "p-2" not in [each["item"] for each in trial["fired"]]
    assert "did you mean 'no_print'?" in printing.run("rule", "try", "no_prnt").err


def test_a_team_adds_a_rule_to_a_persona_and_keeps_the_users(project, isolated):
    own = isolated / "config" / "gembawalk" / "personas" / "qa.toml"
    own.parent.mkdir(parents=True)
    own.write_text(tomli_w.dumps({"id": "qa", "rules": [SIGN_OFF, NO_PRINT]}))
    project.persona("qa", tomli_w.dumps({"id": "qa", "rules": [NO_PRINT | {"message": "Ours."}]}))
    rules = project.json("persona", "show", "qa")["rules"]
    assert [rule["message"] for rule in rules] == [SIGN_OFF["message"], "Ours."]


@pytest.mark.parametrize(
    ("keys", "files", "where"),
    [
        ({"added": "^old$"}, {"a.py": "+x\n+old\r"}, "a.py:2"),
        ({"added": "old"}, {"a.py": "-old\n old"}, None),
        ({"added": "old"}, {"a.py": "-old\n+  old"}, None),
        ({"added": r"a\s*b"}, {"a.py": "+a\n+b"}, None),
        ({"added": "old"}, {"a.py": "+" + "é" * 5000 + "old"}, "a.py:1"),
        ({"added": "old"}, {"vendor/a.py": "+old"}, None),
        ({"added": "old", "paths": ("vendor/",)}, {"vendor/a.py": "+old"}, "vendor/a.py:1"),
        ({"added": "old", "only_code": True}, {"a.py": "+é('old')  # old"}, None),
        ({"added": "old", "only_code": True}, {"a.py": "+é('old', old)"}, "a.py:1"),
        ({"added": "old", "unless_line": "ok"}, {"a.py": "+old # ok\n+old"}, "a.py:2"),
        ({"added": "old", "language": "typescript"}, {"a.py": "+old", "a.tsx": "+old"}, "a.tsx:1"),
        ({"removed": "check"}, {"a.py": "-check()"}, "a.py:1"),
        ({"removed": "check", "added": "skip"}, {"a.py": "-check()"}, None),
        ({"paths": ("api/",), "unless_paths": ("*.md",)}, {"api/a.py": "+a"}, "diff"),
        ({"paths": ("api/",), "unless_paths": ("*.md",)}, {"api/a.py": "+a", "b.md": "+a"}, None),
        ({"paths": ("api/",), "labels": ("area:*",)}, {"api/a.py": "+a"}, None),
        ({"files": "tests", "types": ("Task",)}, {"tests/a.py": "+a"}, "diff"),
    ],
)
def test_conditions(keys, files, where):
    found = fires(diff(files), **keys)
    assert (found and found.where) == where


def test_a_line_of_a_secret_file_is_not_quoted():
    assert fires(diff({".env": "+HOST=db.internal"}), added="HOST").quote == ".env"


def test_a_ticket_is_quoted_where_it_does_not_deny_the_words():
    case = ticket("There is no Backfill here. Ünï needs a backfill soon. Then rest.")
    assert fires(case, says="backfill").quote == "Ünï needs a backfill soon."


@settings(derandomize=True, max_examples=200)
@given(
    st.sampled_from(["a", "^a*$", "^", "b$", r"a\s?b", "[^a]", "é+a", "(a|b)b"]),
    st.lists(st.text("ab é", max_size=4), max_size=6),
)
def test_searching_lines_at_once_finds_what_searching_each_does(pattern, lines):
    expected = [index for index, line in enumerate(lines) if re.search(pattern, line)]
    assert list(patterns.matching_lines(pattern, lines)) == expected


def test_no_pattern_or_glob_can_stall():
    case = diff({"a" * 200: "\n".join(f"+{'a' * 300}!{n}" for n in range(2000))})
    started = time.process_time()
    assert fires(case, added="^(a+)+$") is None
    assert fires(case, paths=("*a" * 30 + "b",)) is None
    assert time.process_time() - started < 2


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"language": "pyton"}, "rules.no_print.language: unknown language 'pyton'; did you mean"),
        ({"language": ""}, "rules.no_print.language: is required"),
        ({"pattern": "a\nb"}, "rules.no_print.pattern: is not a valid ast-grep pattern"),
        ({"pattern": "print("}, "rules.no_print.fires_on: pattern does not match 'print(order)'"),
        ({"quiet_on": ["print()"]}, "rules.no_print.quiet_on: the rule fires on 'print()'"),
        ({"fires_on": []}, "rules.no_print.fires_on: a rule with a pattern needs an example"),
        ({"added": "print("}, "rules.no_print.added: is not a valid regular expression: missing )"),
        ({"added": "print(?!x)"}, "there is no look-around"),
        ({"added": ".{900}"}, "rules.no_print.added: would cost too much"),
        ({"added": "a" * 1001}, "rules.no_print.added: is longer than the limit"),
        ({"paths": ["a\\"]}, "rules.no_print.paths: "),
        ({"paths": "services"}, "rules.no_print.paths: 'services' will not do; write a list"),
        ({"path": ["a"]}, "rules.no_print.path: unknown key 'path'; did you mean 'paths'?"),
        ({"id": "risky_call"}, "rules.risky_call.id: is taken by a built-in signal"),
        ({"id": "needs_sign_off"}, "id: is taken by a rule of another"),
        ({"pattern": "", "paths": [], "language": ""}, "it would fire on everything"),
    ],
    ids=lambda value: next(iter(value)) if isinstance(value, dict) else "",
)
def test_a_fault_is_named_with_its_file_and_key(project, change, complaint):
    house(project, SIGN_OFF, name="another")
    house(project, NO_PRINT | change)
    checked = project.run("persona", "check")
    assert checked.code == 1
    assert checked.out.startswith("error: .gemba/personas/house.toml: rules.")
    assert complaint in checked.out


def test_finished_work_is_searched_by_one_run_of_the_parser(project, monkeypatch):
    house(project, NO_PRINT, holds="no_print")
    project.beads(*(bead(f"p-{n}", status="closed", closed_at=days_ago(0)) for n in range(3)))
    project.commit("Start")
    for n in range(3):
        project.commit(f"Print (p-{n})", {f"services/s{n}.py": f"print({n})\n"})
    parse, runs = rule_matches._parse, []
    monkeypatch.setattr(rule_matches, "_parse", lambda *a: runs.append(len(a[1])) or parse(*a))
    project.json("finished")
    assert runs == [3]
