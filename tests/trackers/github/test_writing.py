"""Writing to GitHub, through the real `gh`, against the stand-in."""

import time

import pytest
from msgspec.structs import replace

from gembawalk.domain.base import dates
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.actions import Action, Kind, inverse, took_effect
from gembawalk.domain.work.items import STATUSES, Item
from tests.support.github import (
    DROP,
    refusal,
)
from tests.support.github_adapter import AWKWARD, lasting

DAY, LATER = "2090-03-01", "2090-04-01"
BUSY = {"labels": ["priority: high", "WIP", "area/cart"], "assignees": ["first", "second"]}
DEFERRED = {"labels": [f"deferred until {DAY}"]}
CHANGES = [
    *((BUSY, Kind.STATUS, status) for status in STATUSES),
    (BUSY, Kind.PRIORITY, "0"),
    (BUSY, Kind.PRIORITY, "2"),
    ({}, Kind.PRIORITY, "4"),
    ({"labels": ["P1", "P3"]}, Kind.PRIORITY, "3"),
    (BUSY, Kind.ASSIGN, "Lead"),
    (BUSY, Kind.ASSIGN, ""),
    ({}, Kind.ASSIGN, "lead"),
    (BUSY, Kind.LABEL, "auth"),
    (BUSY, Kind.UNLABEL, "area/cart"),
    (BUSY, Kind.CLOSE, "Shipped"),
    (BUSY, Kind.DEFER, DAY),
    ({}, Kind.STATUS, "in_progress"),
    (DEFERRED, Kind.DEFER, LATER),
    (DEFERRED, Kind.DEFER, ""),
    ({"labels": ["on hold"]}, Kind.DEFER, DAY),
    ({"state": "CLOSED", "labels": ["blocked"]}, Kind.STATUS, "open"),
    ({"state": "CLOSED"}, Kind.STATUS, "cancelled"),
    ({"state": "CLOSED", "reason": "DUPLICATE"}, Kind.STATUS, "in_progress"),
    ({"state": "CLOSED", "reason": "NOT_PLANNED"}, Kind.DEFER, DAY),
    ({"pull": True}, Kind.CLOSE, ""),
    ({"pull": True, "state": "CLOSED"}, Kind.STATUS, "blocked"),
]


@pytest.mark.parametrize(("seed", "kind", "value"), CHANGES)
@pytest.mark.without_gh
async def test_an_action_takes_effect_may_be_repeated_and_is_undone(
    hub, github, adapter, seed, kind, value
):
    issue = hub.issue(**seed)
    action, before = Action(kind, issue.id, value), await github.fetch(issue.id)
    await github.apply(action, before)
    after = await github.fetch(issue.id)
    assert took_effect(action, before, after)
    assert kind is not Kind.STATUS or after.status == value
    if kind is Kind.DEFER and value:
        assert after.defer_until == dates.midnight(value)

    await github.apply(action, before)
    now = await github.fetch(issue.id)
    assert lasting(now) == lasting(after)
    assert now.comments == after.comments

    later = await adapter()
    for back in inverse(before, action):
        await later.apply(back, now)
        now = await later.fetch(issue.id)
    assert lasting(now) == lasting(before)
    said = [text for text in issue.said if not text.startswith("Deferred ")]
    assert said == ([value] if kind is Kind.CLOSE and value else [])
    assert [name for name in hub.labels if "until" in name] == DEFERRED["labels"] * (
        seed is DEFERRED
    )


@pytest.mark.parametrize("carried_out", [False, True])
@pytest.mark.parametrize("step", range(2))
@pytest.mark.without_gh
async def test_a_deferral_that_is_cut_short_says_its_date_once(hub, github, step, carried_out):
    issue = hub.issue()
    action, before = Action(Kind.DEFER, issue.id, DAY), await github.fetch(issue.id)
    hub.fail(DROP, when=lambda request: request.mutation, skip=step, carried_out=carried_out)
    with pytest.raises(GembaError):
        await github.apply(action, before)
    if not took_effect(action, before, now := await github.fetch(issue.id)):
        await github.apply(action, now)
    assert issue.labels == ["deferred"]
    assert issue.said == [f"Deferred until {DAY}."]


@pytest.mark.without_gh
async def test_only_the_teams_last_word_dates_a_deferral(hub, github):
    issue = hub.issue()
    for day in (DAY, LATER, DAY):
        await github.apply(Action(Kind.DEFER, issue.id, day), await github.fetch(issue.id))
        assert (await github.fetch(issue.id)).defer_until == dates.midnight(day)
    for author, day in (("stranger", DAY), ("teammate", LATER)):
        hub.assignable.add("teammate")
        issue.comments.append((author, f"Deferred until {LATER}.", time.time()))
        assert (await github.fetch(issue.id)).defer_until == dates.midnight(day)
    await github.apply(Action(Kind.DEFER, issue.id), await github.fetch(issue.id))
    assert (await github.fetch(issue.id)).defer_until == 0
    assert hub.labels == ["deferred"]


@pytest.mark.parametrize("carried_out", [False, True])
@pytest.mark.parametrize("step", range(3))
@pytest.mark.without_gh
async def test_a_close_that_is_cut_short_says_its_reason_once(hub, github, step, carried_out):
    issue = hub.issue(labels=["blocked"])
    action, before = Action(Kind.CLOSE, issue.id, "Not\r\nneeded "), await github.fetch(issue.id)
    hub.fail(DROP, when=lambda request: request.mutation, skip=step, carried_out=carried_out)
    with pytest.raises(GembaError):
        await github.apply(action, before)
    now = await github.fetch(issue.id)
    assert took_effect(action, before, now) == (step == 2 and carried_out)
    await github.apply(action, now)
    assert issue.state == "CLOSED"
    assert issue.labels == []
    assert issue.said == [action.value]


async def test_the_hooks_surround_a_mutation(hub, github):
    issue, seen = hub.issue(), []
    hub.before_mutation = hub.after_mutation = lambda request: seen.append(issue.said)
    await github.apply(Action(Kind.COMMENT, issue.id, "Once"), await github.fetch(issue.id))
    assert seen == [[], ["Once"]]


@pytest.mark.without_gh
async def test_the_teams_labels_are_written_before_the_usual_ones(hub, project, adapter):
    project.settings('[github.priority_labels]\n"Drop-Everything" = 0')
    hub.label("priority/high")
    github, issue = await adapter(), hub.issue(labels=["P3"])
    for level, old, new in (
        ("0", "P3", "Drop-Everything"),
        ("1", "Drop-Everything", "priority/high"),
    ):
        action, before = Action(Kind.PRIORITY, issue.id, level), await github.fetch(issue.id)
        assert github.preview(action, before) == f"add the label {new}, remove the label {old}"
        await github.apply(action, before)
        assert issue.labels == [new]


async def test_awkward_text_arrives_as_typed(hub, github):
    names = ["a/b c", "-x", "größe 🐛", "{owner}", ":repo", "50%?#&+", ".", ".."]
    issue = hub.issue(labels=["kept"])
    action, before = Action(Kind.COMMENT, issue.id, AWKWARD), await github.fetch(issue.id)
    await github.apply(action, before)
    for name in names:
        await github.apply(Action(Kind.LABEL, issue.id, name), before)
    assert issue.said == [AWKWARD]
    assert issue.labels == ["kept", *names]
    after = await github.fetch(issue.id)
    assert took_effect(action, before, after)
    for name in names:
        await github.apply(Action(Kind.UNLABEL, issue.id, name), after)
    assert issue.labels == ["kept"]


async def test_a_comment_that_gh_shows_differently_still_counts_as_posted(hub, github):
    issue = hub.issue()
    before = await github.fetch(issue.id)
    for _ in range(2):
        await github.apply(Action(Kind.CLOSE, issue.id, "Saw \x1b[31mred\x07"), before)
    assert issue.said == ["Saw \x1b[31mred\x07"]


async def test_filing_and_finding_it_again(hub, github):
    epic, started = hub.issue(labels=["enhancement"]), time.time()
    draft = Item("", "-t @x {repo}", "", type="feature", priority=1, description=AWKWARD)
    draft = replace(draft, labels=("auth",), parents=(epic.id,))
    hub.issue(draft.title, body=AWKWARD).touch()  # an old one with the same words
    assert await github.created(draft, started) is None
    hub.fail(DROP, when=lambda request: request.mutation, carried_out=True)
    with pytest.raises(GembaError):
        await github.create(draft)
    item = await github.fetch(await github.created(draft, started))
    assert item.id == "gh-3"
    assert item.title == draft.title
    assert item.description == AWKWARD
    assert item.type == "feature"
    assert item.priority == 1
    assert item.parents == (epic.id,)
    assert item.labels == ("auth", "enhancement", "P1")
    spike = await github.fetch(await github.create(Item("", "Try it", "", type="spike")))
    assert spike.id == "gh-4"
    assert spike.type == "spike"
    assert spike.labels == ("type: spike",)


async def test_what_github_cannot_do_is_refused_before_any_write(hub, github):
    merged = await github.fetch(hub.pull(state="MERGED", assignees=["first"]).id)
    for kind, value, cause in (
        (Kind.STATUS, "open", "is merged"),
        (Kind.ASSIGN, "stranger", "'stranger' cannot be assigned"),
        (Kind.PHASE, "design", "not something that is written"),
    ):
        with pytest.raises(GembaError, match=cause):
            await github.apply(Action(kind, merged.id, value), merged)
    for parent, cause in ((merged.id, "is a pull request"), ("bd-1", "not a GitHub issue")):
        with pytest.raises(GembaError, match=cause):
            await github.create(Item("", "Child", "", parents=(parent,)))
    assert not hub.mutations


async def test_a_refused_write_names_its_cause_and_loses_nothing(hub, github):
    issue = hub.issue(labels=["P0"])
    before = await github.fetch(issue.id)
    with pytest.raises(GembaError, match="HTTP 422: Validation Failed: name is too long"):
        await github.apply(Action(Kind.LABEL, issue.id, "x" * 51), before)
    for kind, value in ((Kind.PRIORITY, "3"), (Kind.UNLABEL, "P0")):
        hub.fail(refusal(404, "Not Found"))
        with pytest.raises(GembaError, match="HTTP 404"):
            await github.apply(Action(kind, issue.id, value), before)
    assert issue.labels == ["P0"]
