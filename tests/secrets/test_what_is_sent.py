"""What a model gets of hashes, secret files and text that is cut short."""

import random

import pytest

from gembawalk.domain.base.secrets import REDACTED
from gembawalk.domain.personas.persona import Overlay
from gembawalk.domain.prompts import context
from gembawalk.domain.signals import examine
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, KEPT, REMOVED, Commit, Evidence, FileDiff, Line
from gembawalk.domain.work.items import Item
from tests.support import secrets
from tests.support.messages import Reply
from tests.support.project import bead
from tests.support.secrets import SHORT_SECRET, WEAK_PASSWORD, leaks

STRANGE_HASH = secrets.draw(random.Random(1), secrets.HEX, 40)
SETTINGS = "".join(f"HOST_{n}=ledger\n" for n in range(9)) + "UNLOCK=plainwords\n"


def consult(project, model, *calls):
    """All that is sent in a consult about sh-1 that makes these tool calls."""
    model.answer = lambda r: Reply("Done.") if r["messages"][1:] else Reply(tool_calls=list(calls))
    project.json("models", "on")
    project.json("consult", "qa", "Is it ready?", "--item", "sh-1")
    return model.requests[-1]


def results(request):
    return [each["content"] for each in request["messages"][-1]["content"]]


def test_known_hashes_and_ids_reach_the_model_and_a_strange_hash_does_not(project, model):
    commit, other = project.commit("Start", {"a.py": "answer = 42\n"}), "sh-x7kq2zp9xw4l"
    named = f"{commit}, {commit[:16]}, {other}"
    project.beads(bead("sh-1", description=f"{named}, {STRANGE_HASH}"), bead(other))
    request = consult(project, model, ("show_commit", {"commit": commit}))
    assert f"{named}, {REDACTED}" in request.prompt
    assert results(request)[0].startswith(commit)
    assert "answer = 42" in results(request)[0]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (".env", ".env.example"),
        (".env", "old/settings.txt"),
        (".env-prod", "deleted"),
        ("local.cfg", "deleted"),
        ("local_settings.py", "untracked"),
    ],
)
def test_the_old_values_of_a_secret_file_are_never_sent(project, model, old, new):
    project.beads(bead("sh-1"))
    project.commit("Start", {old: SETTINGS})
    if new == "untracked":
        project.git("rm", "-q", "--cached", old)
        project.write(".gitignore", old)
    else:
        (project.root / old).unlink()
        if new != "deleted":
            project.write(new, SETTINGS.replace("HOST_8", "PORT"))
    commit = project.commit("sh-1: tidy up", {"a.py": "answer = 42\n"})
    calls = [("show_commit", {"commit": commit}), ("read_file", {"path": new})]
    request = consult(project, model, *calls, ("search", {"text": "unlock"}))
    assert "answer = 42" in request.prompt
    assert "plainwords" not in "".join(model.bodies)


def test_a_search_sees_what_marks_a_secret_and_confirms_no_guess(project, model):
    project.beads(bead("sh-1"))
    project.commit("Start", {"pod.yaml": f"- name: DB_PASSWORD\n  value: {WEAK_PASSWORD}\n"})
    request = consult(project, model, ("search", {"text": "value"}), ("search", {"text": "hunter"}))
    assert results(request) == [f"pod.yaml:2:   value: {REDACTED}", "Nothing was found."]


def sent(item, *lines):
    commit = Commit("c0ffee", "", 0, item.title, (FileDiff("pod.yaml", lines),))
    return context.build(Case(item, 0, evidence=Evidence((commit,))), Overlay(), [], 5000).text


def test_wherever_a_text_is_cut_no_part_of_a_secret_is_left():
    for length in range(60, 620, 3):
        text = "/" * length + SHORT_SECRET
        whole = sent(Item("sh-1", text, "beads", description=text), Line(ADDED, 1, text))
        assert not leaks(SHORT_SECRET, whole, 4)


@pytest.mark.parametrize("before", range(6, 9))
def test_a_name_marks_the_old_and_the_new_value_wherever_a_diff_is_split(before):
    lines = [Line(ADDED, n, "kind: Pod") for n in range(before)]
    lines.append(Line(KEPT, 20, "- name: DB_PASSWORD"))
    lines += [Line(sign, 21, f"  value: {WEAK_PASSWORD}") for sign in (REMOVED, ADDED)]
    assert sent(Item("sh-1", "Rotate", "beads"), *lines).count(f"value: {REDACTED}") == 2


@pytest.mark.parametrize(
    ("quote", "kept"), [(f"use {REDACTED}", True), (f"use {STRANGE_HASH}", False)]
)
def test_a_quote_is_checked_against_the_text_as_it_was_sent(project, model, quote, kept):
    project.beads(bead("sh-1", "Rotate the login token", description=f"We use {STRANGE_HASH} now."))
    model.answer = lambda _: Reply({"note": "Look at this.", "quote": quote})
    project.json("models", "on")
    assert ("Look at this." in project.run("perspectives", "sh-1").out) is kept


def test_a_secret_in_a_ticket_is_quoted_by_its_own_line():
    text = f"Since {STRANGE_HASH} it fails.\nSet password = '{SHORT_SECRET}' to see."
    found = examine(Case(Item("sh-1", "Fails", "beads", description=text), 0))
    assert found["secret_in_ticket"].quote == f"Set password = '{REDACTED}' to see."
