"""Which ids a commit message claims, which it only mentions, and what a ticket cites."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gembawalk.domain.evidence import graph
from gembawalk.domain.evidence.ids import named_ids, url_names
from gembawalk.domain.evidence.messages import Strength, branch_namings, merge_namings, namings
from gembawalk.domain.evidence.tickets import names_of
from gembawalk.domain.work.items import Item


def strength(message, name="gw-1"):
    return next((each.strength for each in namings(message) if each.name == name), None)


CLAIMS = [
    "gw-1: Add the form",
    "[GW-1] Add the form",
    "feat(gw-1): add the form",
    "Add the form (gw-2, gw-1)",
    "Add the form for gw-1",
    "Start gw-1 with the form",
    "feat: close gw-1 with a new form",
    "chore: close idle web-sockets (gw-1)",
    "chore(beads): add a pre-commit hook (gw-1)",
    "chore: close gw-2\n\nFixes gw-1",
    "Move the form to its own page (gw-1)",
    "Add 2 new issues\n\n- gw-2: the sign-up form\n\nCloses gw-1",
    "Add 2 new issues (gw-1)",
    "gw-1-login: add the form",
    "Add the form (gw-1_login)",
    "gw-1の不具合を修正",
    "修复gw-1登录问题",
    "gw-1을 수정",
    "フォームを追加\uff08\uff47\uff57\uff0d\uff11\uff09",
    "Add the form\n\nCloses gw-1.",
    "Add the form\r\n\r\nFixes: gw-2, gw-3 and gw-1\r\n",
    "Add the form\n\nIt is done. Part of epic gw-1, phase 2.",
    "Add the form\n\nBead: gw-1",
    "Add the form\n\nRefs: gw-1",
    "Add the form\n\ngw-1",
    "Two forms\n\n- gw-1: the login form\n- gw-2: the sign-up form",
    "Two forms (#7)\n\n* Add the login form (gw-1)\n\n* Add the other (gw-2)",
    "Two forms\n\n- The login form (gw-1)\n- The other (gw-2)",
    "Two forms (gw-2)\n\n* Add the login form (gw-1)",
    "Two forms\n\nFiled:\n- gw-2\n\nThe rest is done.\nCloses gw-1",
    "Add the form\n\nIt has two fields\n(gw-1)",
    "Add the form\n\nThis is the fix for\ngw-1",
    "Add the form\n\nShow who it was sent to\nCloses-bug: gw-1",
    "Two forms\n\ngw-2: show who it was sent to\ngw-1: add the form",
    "Add the form\n\nIt is part of\ngw-1, the login.",
    "Refuse old tokens\n\nAlso closes gw-1 by refusing one that has already expired.",
    "Refuse old tokens (gw-1)\n\ngw-1 closed: one that has already expired is refused.",
    "Close gw-1 and sweep expired sessions every hour",
    "Close gw-1 and bundle the fonts",
    "Two things\n\n- Refuse old tokens (gw-1) when they come in twice",
    "Fix gw-1 (duplicate of gw-9)",
    "Never retry twice (gw-1)",
    "Don't crash [gw-1]",
    "Two forms\n\nCloses gw-2,\n  gw-1",
    "Mend the upload\n\nCloses gw-1: it failed if the file was already there.",
    "Two forms\n\nAlso closes gw-1. The other was already there.",
]
MENTIONS = [
    "Add the form\n\nIts styling is left to\ngw-1.",
    "Add the form\r\n\r\nIt takes the same shape as\r\ngw-1.",
    "Add the form (follow-up to gw-1)",
    "Mend a regression from gw-1",
    "Add the form, blocked by gw-2 and gw-1",
    "chore: claim gw-1",
    "Start gw-1",
    "chore: close gw-1",
    "Add the form\n\nAlso close gw-2 and gw-1, which were already\nmended.",
    "Turn on the forms (gw-2)\n\nBoth are ready:\n- the login form (gw-1)",
    "chore(beads): close gw-2, gw-1 and bundle other changes",
    "chore: close gw-1, and format\n\n- Close gw-1 (delivered)",
    "chore(beads): plan the forms\n\n- The login form (gw-1)",
    "docs: move gw-1 to the finished list",
    "fix: remove closed gw-1 from the roadmap",
    "Add 2 new issues\n\n- gw-1: the login form\n- gw-2: the sign-up form",
    "Add the form\n\n- gw-1, gw-2: found already fixed",
    "Add the form\n\nRelated: gw-1",
    "Add the form\n\nBlocked-by: gw-1",
    "Add the form\n\nParent: gw-1",
    "Add the form\n\nFiled gw-2, gw-1 for the rest.",
    "Add the form\n\nThe migration (gw-1) ran out of retries.",
    "Add the form\n\nThis does not fix gw-1.",
    "Add the form\n\nIt was fixed in gw-1 before.",
    "Add the form\n\nThe alert came as part of gw-1, which is new.",
    "Add the form\n\nFollow-ups:\n\n- gw-1: the sign-up form",
    "Add the form\n\n## Out of scope\n- the sign-up form (gw-1)",
    "フォームを追加\n\n関連: gw-1",
    "Add the form\n\nThis enables:\n- gw-1: the sign-up form",
    "Add the form\n\n**Unblocks**\n- gw-1: the sign-up form",
    "Triage\n\n- Seed 2 hardening beads:\n  gw-2: the login form\n  gw-1: the sign-up form",
    "Add 16 new beads (gw-1..16)",
    "docs: close gw-1 and bundle the workspace's changes",
    "Add the form\n\nIt is shared with the later check\n(gw-1), which reads it.",
    "Add the form\n\n- A helper, so that the verifier\n  (gw-1) gives the same result.",
    "Set priorities\n\n- Forms (P0): gw-2, gw-3,\n  gw-1, gw-4",
    "Plan\n\nNew review and docs tickets:\n- gw-1: review the form",
    "Add the form (gw-2, gw-1)\n\n- gw-1 closed: the leak was\n  already mended",
    "Add the form (gw-2, gw-1)\n\nAlso re-close gw-1 (the index), which is already\ndone.",
    "Add the form\n\nAlso closes gw-1 (duplicate of gw-2).",
    "Update the report\n\nAll five tickets closed (gw-2, gw-1).",
    "Add the form\n\nThe old one is gone (by way of\ngw-1) - so this is short.",
]


@pytest.mark.parametrize("message", CLAIMS)
def test_a_message_claims_its_item(message):
    assert strength(message) >= Strength.SUBJECT


@pytest.mark.parametrize("message", MENTIONS)
def test_a_message_that_only_refers_to_an_item_mentions_it(message):
    assert strength(message) is Strength.MENTION


@pytest.mark.parametrize(
    "message",
    ["Not xgw-1", "Not gw-12 or gw-1.2", "Use the gw-1-style", "See https://example.com/gw-1/a"],
)
def test_part_of_another_word_is_no_id(message):
    assert strength(message) is None


@pytest.mark.parametrize(
    ("text", "ours"),
    [
        ("#12", True),
        ("(#12)", True),
        ("GH-12", True),
        ("PR#12", True),
        ("修复#12的问题", True),
        ("#11/#12", True),
        ("Example/Shop#12", True),
        ("example#12", True),
        ("https://github.com/example/shop/issues/12", True),
        ("<https://www.github.com/example/shop/pull/12/files#diff-3>", True),
        ("https://github.com/example/shop/issues/12#issuecomment-5", True),
        ("other/shop#12", False),
        ("example/shop-web#12", False),
        ("other#12", False),
        ("https://github.com/other/shop/issues/12", False),
        ("https://gitlab.com/example/shop/issues/12", False),
        ("https://example.com/page#12", False),
        ("https://example.com/page/#12", False),
        ("&#12;", False),
        ("#12a", False),
        ("#123", False),
    ],
)
def test_every_form_of_this_repositorys_issue_is_read_and_no_other(text, ours):
    names = {"gh-12", *url_names("https://github.com/example/shop/issues/12")}
    assert bool(named_ids(f"Fixes {text}") & names) is ours


@pytest.mark.parametrize("branch", ["gw-1", "gw-1-login", "ann/GW-1_login", "fix-gw-1-now"])
def test_a_branch_is_named_for_an_item(branch):
    assert "gw-1" in {each.name for each in branch_namings(branch)}


@pytest.mark.parametrize(
    ("message", "gives_its_name"),
    [
        ("Merge branch 'gw-1-login'", True),
        ("Merge branch 'gw-1' into main", True),
        ("merge: gw-1", True),
        ("Merge pull request #3 from ann/gw-1-login", True),
        ("Merge pull request #3 from ann/main\n\nAdd the form (gw-1)", True),
        ("Merge branch 'main' into gw-1-login", False),
        ("Merge main and settle the form (gw-1)", False),
        ("Merge branch 'other' into gw-1", False),
    ],
)
def test_a_merge_names_what_it_brings_in(message, gives_its_name):
    assert ("gw-1" in {each.name for each in merge_namings(message)}) is gives_its_name


@pytest.mark.parametrize(
    ("fields", "cited"),
    [
        ({"close_reason": "Done in abc1234."}, {"commit:abc1234"}),
        ({"close_reason": "abc1234def, PR 7"}, {"commit:abc1234", "pr:7"}),
        ({"close_reason": "https://github.com/a/b/pull/7"}, {"pr:7"}),
        ({"close_reason": "gw-2: abc1234. gw-1: def5678."}, {"commit:def5678"}),
        ({"close_reason": "Won't do, the review (abc1234) was wrong"}, set()),
        ({"close_reason": "Duplicate of #7"}, set()),
        ({"close_reason": "Deferred, since #7 has no hook for it"}, set()),
        ({"close_reason": "Deferred loading is in #7"}, {"pr:7"}),
        ({"close_reason": "It works. See #7. The form is from #6."}, {"pr:7"}),
        ({"close_reason": "Form in #7. Its tests landed in #8."}, {"pr:7", "pr:8"}),
        ({"close_reason": "Deployed as staging-abc1234"}, set()),
        ({"close_reason": "Landed in #6 (gw-2), #7 (gw-1), #8 (z7.3), #9 (z7.4)"}, {"pr:7"}),
        ({"close_reason": "Covered by the tests in PR #6 (gw-2)"}, {"pr:6"}),
        ({"close_reason": "Landed in #6 (v1.2) and #7 (read-only mode)"}, {"pr:6", "pr:7"}),
        ({"description": "See alert #20", "close_reason": "Dismissed #20 and #23"}, set()),
        ({"description": "See alert #20", "close_reason": "Merged as #23"}, {"pr:23"}),
        ({"notes": "Fixed in abc1234"}, {"commit:abc1234"}),
        ({"notes": "The bug was introduced in commit abc1234"}, set()),
        ({"notes": "Measured at abc1234"}, set()),
        ({"description": "Fixed in abc1234"}, set()),
    ],
)
def test_a_ticket_cites_its_work_and_not_what_it_only_discusses(fields, cited):
    names = {each.name for each in names_of(Item("gw-1", "A form", "beads", **fields))}
    assert names - {"gw-1"} == cited


@given(st.text("gw-1#/.:( )\n修x", max_size=60))
def test_any_message_is_read_and_gives_each_name_once(message):
    names = [each.name for each in namings(message)]
    assert len(names) == len(set(names))


@st.composite
def graphs(draw):
    size = draw(st.integers(1, 12))
    older = [
        st.lists(st.integers(0, n - 1).map(str), max_size=2, unique=True) for n in range(1, size)
    ]
    return {"0": [], **{str(n): draw(parents) for n, parents in enumerate(older, 1)}}


@given(graphs())
def test_every_commit_that_a_tip_reaches_has_one_origin_and_follows_its_parents(commits):
    tip = str(len(commits) - 1)
    order = graph.oldest_first(commits, [tip])
    assert graph.came_on(commits, [tip]).keys() == set(order)
    assert all(order.index(p) < order.index(sha) for sha in order for p in commits[sha])


def test_an_id_that_is_given_as_an_example_is_only_mentioned():
    message = "Rework the hooks (#4)\n\n- Replace the id examples (gw-1, gw-2) with a pattern"
    assert not [each for each in namings(message) if each.strength and each.name.startswith("gw")]


@pytest.mark.parametrize(
    ("what", "parents", "cites"),
    [("Epic 3", (), True), ("Epic 3", ("gw-0",), False), ("Epic list page", ("gw-0",), True)],
)
def test_an_epics_close_reason_cites_nothing_for_its_child(what, parents, cites):
    reason = f"{what} shipped in PRs #10 and #11. All children are closed."
    item = Item("gw-1", "Docs", "beads", status="closed", close_reason=reason, parents=parents)
    assert ("pr:10" in {each.name for each in names_of(item)}) == cites
