"""Reading a pull request's reviews, and submitting one."""

import signal

import msgspec
import pytest
from msgspec.structs import replace

from gembawalk.domain.base.errors import GembaError, UsageError
from gembawalk.domain.prompts.prompts import Propose, Proposed
from gembawalk.domain.walk.escalations import parse_proposal
from gembawalk.domain.work.actions import REVIEWS, Action, Kind, applied, took_effect
from gembawalk.domain.work.items import PULL_REQUEST, Item, LineComment, Work
from gembawalk.llm.request import tool
from tests.support.github import DROP, Reply, refusal
from tests.support.github_adapter import AWKWARD, read
from tests.support.github_repository import VIEWER, PullCommit, Review, Thread
from tests.support.screen import walking

HUNK = "@@ -4,3 +4,4 @@\n def total():\n-    return 0\n-    # later\n"
HUNK += "+    a = 1\n+    b = 2\n+    return a\n"
DIFF = f"diff --git a/cart.py b/cart.py\n--- a/cart.py\n+++ b/cart.py\n{HUNK}"
DIFF += "@@ -20,1 +21,2 @@\n x = 1\n+y = 2\n"
REMARKS = (
    LineComment("cart.py", 5, "Name it"),
    LineComment("cart.py", 6, "Add them", end_line=7),
    LineComment("cart.py", 5, "Why remove this?", end_line=6, removed=True),
)


def places(item):
    return tuple(replace(each, author="", at=0.0) for each in item.line_comments)


def submitted(pull):
    return [(review.state, review.body) for review in pull.all_reviews]


async def submit(github, pull, kind=Kind.REQUEST_CHANGES, note="Not yet", remarks=REMARKS, head=""):
    """Submit a review, and see that the check which follows a write finds it."""
    action, before = (
        Action(kind, pull.id, note, comments=remarks, head=head),
        await github.fetch(pull.id),
    )
    await github.apply(action, before)
    after = await github.fetch(pull.id)
    assert took_effect(action, before, after)
    assert not took_effect(action, after, after)
    return after


async def test_review_bodies_are_comments_in_their_order(hub, github):
    pull = hub.pull(comments=["Ready"])
    pull.all_reviews = [
        Review("CHANGES_REQUESTED", "Too slow", at=pull.created - 9),
        Review("COMMENTED", ""),
        Review("COMMENTED", "Better"),
        Review("DISMISSED", "Fine"),
        Review("APPROVED"),
        Review("PENDING", "A draft", VIEWER),
    ]
    item = (await read(github))[pull.id]
    assert [(comment.author, comment.text) for comment in item.comments] == [
        ("reviewer", "Changes requested.\n\nToo slow"),
        ("reporter", "Ready"),
        ("reviewer", "Better"),
        ("reviewer", "Dismissed review.\n\nFine"),
        ("reviewer", "Approved."),
    ]


async def test_inline_comments_keep_their_lines_and_their_code(hub, github):
    threads = [
        Thread("cart.py", 7, ["Moved", "A reply"], start=6, hunk=HUNK, moved=10),
        Thread("cart.py", 7, ["Outdated"], hunk=HUNK, moved=None),
        Thread("cart.py", 6, ["Removed"], start=5, side="LEFT", hunk=HUNK.partition("\n+ ")[0]),
        Thread("cart.py", None, ["The whole file"]),
        Thread("cart.py", 7, ["A draft"], state="PENDING"),
    ]
    pull = hub.pull(threads=threads)
    item = (await read(github))[pull.id]
    assert places(item) == (
        LineComment("cart.py", 16, "Moved", 17, quote="    b = 2\n    return a"),
        LineComment("cart.py", 16, "A reply", 17, quote="    b = 2\n    return a"),
        LineComment("cart.py", 7, "Outdated", quote="    return a"),
        LineComment("cart.py", 5, "Removed", 6, removed=True, quote="    return 0\n    # later"),
        LineComment("cart.py", 0, "The whole file"),
    )
    assert await github.fetch(pull.id) == item


@pytest.mark.without_gh
async def test_a_long_discussion_is_read_whole(hub, github):
    texts = [f"Remark {n}" for n in range(130)]
    threads = [Thread("a.py", 1, texts), *(Thread("b.py", 1, [text]) for text in texts)]
    pull = hub.pull(threads=threads, all_reviews=[Review("COMMENTED", text) for text in texts])
    item = await github.fetch(pull.id)
    assert [comment.text for comment in item.comments] == texts
    assert [comment.text for comment in item.line_comments] == texts * 2


@pytest.mark.without_gh
async def test_the_threads_of_many_pull_requests_share_a_request(hub, github):
    for n in range(40):
        hub.pull(threads=[Thread("a.py", 1, ["Why?"]) for _ in range(n % 5)])
    items = await read(github)
    assert [len(item.line_comments) for item in items.values()] == [n % 5 for n in range(40)]
    assert sum("diffHunk" in request.query for request in hub.requests) == 1


def test_whose_pull_request_it_is_leaves_its_version_alone():
    item = Item("gh-1", "One", "github")
    assert Work(replace(item, own=True)).version == Work(item).version


@pytest.mark.parametrize("state", ["OPEN", "MERGED"])
@pytest.mark.parametrize(
    ("kind", "verdict"), [*zip(REVIEWS, ["APPROVED", "CHANGES_REQUESTED"], strict=True)]
)
async def test_a_review_arrives_with_its_inline_comments(hub, github, kind, verdict, state):
    pull = hub.pull(diff=DIFF, state=state)
    after = await submit(github, pull, kind, AWKWARD)
    assert pull.all_reviews == [Review(verdict, AWKWARD, VIEWER, pull.all_reviews[0].at, pull.head)]
    assert places(after) == REMARKS
    assert after.review == verdict.lower()


async def test_remarks_alone_can_request_changes(hub, github):
    remarks = (LineComment("cart.py", 5, AWKWARD),)
    assert places(await submit(github, hub.pull(diff=DIFF), note="", remarks=remarks)) == remarks


async def test_on_ones_own_pull_request_it_is_a_commenting_review(hub, github):
    pull = hub.pull(diff=DIFF, author=VIEWER)
    after = await submit(github, pull)
    assert submitted(pull) == [("COMMENTED", "Changes requested.\n\nNot yet")]
    assert places(after) == REMARKS
    assert len(hub.mutations) == 1
    assert github.preview(Action(Kind.APPROVE, pull.id), after) == (
        f'submit a review of {pull.head[:7]} that only comments, and starts "Approved.", '
        "as the pull request is your own"
    )


async def test_a_server_that_takes_no_verdict_after_a_merge_gets_a_comment(hub, github):
    pull = hub.pull(diff=DIFF, state="MERGED")
    said = {"message": "Validation Failed", "errors": ["Can only approve open pull requests"]}
    hub.fail(Reply(422, said), when=lambda request: request.mutation)
    assert places(await submit(github, pull, Kind.APPROVE, "")) == REMARKS
    assert submitted(pull) == [("COMMENTED", "Approved.")]


@pytest.mark.parametrize(
    "stray",
    [
        LineComment("cart.py", 12, "Stray", quote="z = `3`"),
        LineComment("cart.py", 7, "Stray", end_line=22, quote="z = `3`"),
        LineComment("cart.py", 7, "Stray", removed=True, quote="z = `3`"),
        LineComment("till.py", 5, "Stray", quote="z = `3`"),
    ],
)
@pytest.mark.without_gh
async def test_only_a_remark_outside_the_diff_goes_in_the_body(hub, github, stray):
    pull = hub.pull(diff=DIFF)
    assert places(await submit(github, pull, remarks=(*REMARKS, stray))) == REMARKS
    [(_, body)] = submitted(pull)
    assert body.startswith(f"Not yet\n\nOn these lines:\n\n    {stray.where}")
    assert body.endswith("\n    z = `3`\n\nStray")


async def test_remarks_that_github_will_not_place_all_go_in_the_body(hub, github):
    pull = hub.pull(diff=None)
    assert places(await submit(github, pull)) == ()
    [(state, body)] = submitted(pull)
    assert state == "CHANGES_REQUESTED"
    assert all(remark.text in body for remark in REMARKS)


async def test_a_commit_that_was_pushed_away_loses_no_remark(hub, github):
    pull = hub.pull(diff=DIFF)
    await submit(github, pull, head="a" * 40)
    [(state, body)] = submitted(pull)
    assert state == "COMMENTED"
    assert all(remark.text in body for remark in REMARKS)


async def test_any_other_refusal_names_its_cause(hub, github):
    pull = hub.pull(diff=DIFF)
    pending = refusal(422, "User can only have one pending review per pull request")
    hub.fail(pending, when=lambda request: request.mutation, times=9)
    with pytest.raises(GembaError, match="one pending review"):
        await submit(github, pull)
    assert len(hub.mutations) == 2


@pytest.mark.without_gh
async def test_only_our_own_whole_review_counts_as_arrived(hub, github):
    pull = hub.pull(diff=DIFF)
    before, action = await github.fetch(pull.id), Action(Kind.APPROVE, pull.id)
    pull.all_reviews += [Review("APPROVED"), Review("COMMENTED", "Mended", VIEWER)]
    assert not took_effect(action, before, await github.fetch(pull.id))
    pull.all_reviews += [Review("DISMISSED", "", VIEWER)]
    after = await github.fetch(pull.id)
    assert took_effect(action, before, after)
    action = replace(action, comments=REMARKS)
    assert not took_effect(action, before, after)
    assert took_effect(action, before, applied(before, action, "lead", 1))


# From a decision to GitHub


@pytest.fixture
def pull(hub, project, monkeypatch):
    hub.spare_gh(monkeypatch, only_queries=True)
    project.confirmed("mode", "set", "supervised")
    return hub.pull(diff=DIFF, commits=[PullCommit("a" * 40, "Sum it", DIFF)])


def deciding(action):
    return ["walk", "decide", "gh-1", "modify", "--action", action]


def test_an_approval_is_applied_and_cannot_be_undone(project, pull):
    assert [write["state"] for write in project.json(*deciding("approve"))["writes"]] == ["applied"]
    assert "Cannot be taken back: approve it" in project.run("walk", "undo").out
    assert submitted(pull) == [("APPROVED", "")]


@pytest.mark.without_gh
def test_a_review_needs_a_pull_request_and_a_request_needs_a_note(hub, project):
    hub.issue()
    assert "it is not a pull request" in project.run(*deciding("approve")).err
    assert "what to change" in project.run(*deciding("request-changes")).err


@pytest.mark.parametrize("author", ["reporter", VIEWER])
@pytest.mark.parametrize("moment", ["before_mutation", "after_mutation"])
def test_a_crash_around_the_request_leaves_one_review(hub, project, pull, moment, author):
    pull.author = author
    project.item(pull.id)  # so that the process which is killed starts from a warm cache

    def kill(request):
        setattr(hub, moment, lambda request: None)
        process.kill()
        return DROP

    setattr(hub, moment, kill)
    process = project.spawn(*deciding("request-changes Not yet"))
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    project.json("items")
    assert project.json("actions") == []
    assert len(pull.all_reviews) == 1


@pytest.mark.parametrize(
    ("action", "commits"), [("request-changes No", ["a" * 40]), ("approve", [])]
)
@pytest.mark.without_gh
def test_a_review_that_waited_never_covers_a_later_commit(hub, project, pull, action, commits):
    hub.fail(DROP, when=lambda request: request.mutation)
    project.run(*deciding(action))
    pull.touch(commits=[*pull.commits, PullCommit("b" * 40, "More", "")], mails="")
    [failed] = project.json("actions")
    project.run("actions", "retry", str(failed["id"]))
    assert [review.commit for review in pull.all_reviews] == commits
    assert ["has new commits" in each["detail"] for each in project.json("actions")] == [True] * (
        not commits
    )


@pytest.mark.without_gh
async def test_modify_offers_one_verdict_on_a_pull_request(project, pull):
    async with walking(project) as walk:
        await walk.shows("waits for a review")
        await walk.press("m")
        await walk.shows("r request-changes")
        await walk.press("r", *"No", "enter", "v", "enter", "enter")
    project.json("items")
    assert submitted(pull) == [("APPROVED", "")]


@pytest.mark.parametrize("kind", REVIEWS)
def test_no_agent_or_model_can_propose_a_review(kind):
    with pytest.raises(UsageError, match=kind):
        parse_proposal([(kind, "Fine")], Item("gh-1", "One", "github", type=PULL_REQUEST), 0)
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert({"kind": kind.value, "value": "Fine"}, Proposed)
    assert kind not in str(tool("propose", Propose))
