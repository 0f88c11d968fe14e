"""Inferring an item's commits from words and time."""

import random

import pytest
from msgspec.structs import replace

from gembawalk.domain.base.dates import DAY
from gembawalk.domain.evidence.inference import matching
from gembawalk.domain.evidence.inference.clues import Closing, CommitSummary
from gembawalk.domain.evidence.inference.similarity import Vocabulary
from gembawalk.domain.evidence.inference.terms import terms_of
from gembawalk.domain.evidence.inference.timeline import MAX_CANDIDATES, Span, closing_times
from gembawalk.domain.work.items import BEADS, Item

MINUTE, HOUR = 60, 3600
NOON = 20_000 * DAY + 12 * HOUR


def item(id, title, at=NOON, **fields):
    return Item(id, title, BEADS, **{"status": "closed", "closed_at": at, **fields})


def commit(sha, message, at=NOON - 2 * MINUTE, paths=("lib/main.py",), owners=()):
    return CommitSummary(sha, at, message, paths, owners)


def infer(*arguments, **options):
    return matching.infer(*arguments, **options).links


def pairs(*arguments, **options):
    return [(link.item, link.sha) for link in infer(*arguments, **options)]


RETRY = item("retry", "Retry a webhook that times out")
RETRY_WORK = commit("r1", "Retry webhooks")
OTHER_WORK = commit("o1", "Round invoice totals to cents", NOON - MINUTE)


def test_the_commit_with_the_same_words_wins_over_a_nearer_one():
    assert pairs([RETRY], [RETRY_WORK, OTHER_WORK]) == [("retry", "r1")]


@pytest.mark.parametrize(
    ("before", "timing"),
    [
        (2 * MINUTE, "came 2 minutes before the item was closed"),
        (10, "came less than a minute before the item was closed"),
        (-HOUR, "came 1 hour after the item was closed"),
    ],
)
def test_the_reason_gives_the_shared_words_and_the_time(before, timing):
    [link] = infer([RETRY], [replace(RETRY_WORK, authored_at=NOON - before)])
    assert link.reason == f'it shares the words "Retry" and "webhook", and {timing}'


@pytest.mark.parametrize(
    "neighbour",
    [
        OTHER_WORK,
        commit("one word", "Webhook"),
        commit("small words", "Fix the thing that is in there"),
        replace(RETRY_WORK, paths=()),
        replace(RETRY_WORK, authored_at=NOON - 5 * DAY),
        replace(RETRY_WORK, authored_at=NOON + 2 * DAY),
    ],
)
def test_an_item_does_not_borrow_a_commit(neighbour):
    assert pairs([RETRY], [neighbour]) == []


@pytest.mark.parametrize(
    "fields",
    [
        {"status": "open"},
        {"status": "cancelled"},
        {"closed_at": 0},
        {"close_reason": "Duplicate of shop-3"},
        {"close_reason": "Closed as won't fix"},
        {"close_reason": "not_planned"},
    ],
)
def test_an_item_that_was_not_finished_gets_nothing(fields):
    assert pairs([replace(RETRY, **fields)], [RETRY_WORK]) == []


def test_one_word_is_enough_where_it_is_the_whole_title_and_subject():
    assert pairs([item("a", "Add pagination")], [commit("c", "feat: pagination")]) == [("a", "c")]


def test_a_title_in_another_language_is_matched_by_the_names_in_its_description():
    ticket = item("a", "送料が負の値になる", description="ShippingRate.clampTotal を直す")
    assert pairs([ticket], [commit("c", "Clamp the ShippingRate total")]) == [("a", "c")]


def test_where_the_days_items_were_all_closed_late_a_far_commit_counts_as_a_near_one():
    vague = item("vague", "Warn about a stale session cache during the nightly export")
    plain = [item(f"i{n}", f"Port vendor{n} region{n}") for n in range(3)]

    def found(plain_work_at):
        work = [commit(f"c{n}", f"Port vendor{n} region{n}", plain_work_at) for n in range(3)]
        far = commit("far", "Log when the session cache is rebuilt", NOON - 20 * HOUR)
        return ("vague", "far") in pairs([vague, *plain], [far, *work])

    assert found(NOON - 20 * HOUR)
    assert not found(NOON)


def test_a_squash_that_brings_the_closing_days_later_is_found_and_its_neighbour_is_not():
    merged = NOON + 3 * DAY
    commits = [replace(RETRY_WORK, sha=sha, authored_at=merged) for sha in ("r1", "r2")]
    assert pairs([RETRY], commits, [Closing("retry", "r2", merged, NOON)]) == [("retry", "r2")]


def test_a_parent_gets_nothing():
    assert pairs([RETRY], [RETRY_WORK], parents={"retry"}) == []


def test_an_item_gets_each_commit_that_matches_as_well():
    assert pairs([RETRY], [RETRY_WORK, replace(RETRY_WORK, sha="r2")]) == [
        ("retry", "r1"),
        ("retry", "r2"),
    ]


def test_a_better_match_explains_the_shared_words_away():
    lookalike = item("chart", "Chart webhook retries on the dashboard by tenant")
    assert pairs([lookalike], [RETRY_WORK]) == [("chart", "r1")]
    better = item("retry", "Retry webhooks")
    assert ("chart", "r1") not in pairs([lookalike, better], [RETRY_WORK])


@pytest.mark.parametrize(
    ("title", "parent", "later", "shares"),
    [
        ("Chart webhook retries on the dashboard by tenant", "epic", MINUTE, True),
        ("Chart webhook retries on the dashboard by tenant", "another", MINUTE, False),
        ("Chart webhook retries on the dashboard by tenant", "epic", 6 * MINUTE, False),
        ("Round invoice totals", "epic", MINUTE, False),
    ],
)
def test_siblings_closed_together_share_a_commit_that_fits_each(title, parent, later, shares):
    best = item("retry", "Retry webhooks", NOON - later, parents=("epic",))
    other = item("other", title, parents=(parent,))
    assert (("other", "r1") in pairs([best, other], [RETRY_WORK])) is shares


def test_a_twin_ticket_does_not_take_a_commit_that_names_its_owner():
    named = replace(RETRY_WORK, owners=("retry",))
    assert pairs([RETRY, replace(RETRY, id="twin")], [named]) == [("retry", "r1")]


def test_one_commit_can_do_the_work_of_several_items():
    both = commit("both", "Retry webhooks that time out, and round invoice totals")
    rounding = item("round", "Round invoice totals")
    assert pairs([RETRY, rounding], [both]) == [("retry", "both"), ("round", "both")]


def test_a_commit_from_before_the_item_was_filed_counts_for_less():
    earlier = replace(RETRY_WORK, sha="r0", authored_at=NOON - 4 * MINUTE)
    filed_between = replace(RETRY, created_at=NOON - 3 * MINUTE)
    assert pairs([filed_between], [earlier, RETRY_WORK]) == [("retry", "r1")]


def test_paths_and_identifiers_count_as_words():
    ticket = item("cache", "SessionCache drops the refresh_token")
    work = commit("c1", "wip", paths=("auth/session_cache.py", "auth/refreshToken.ts"))
    assert pairs([ticket], [work, OTHER_WORK]) == [("cache", "c1")]


@pytest.mark.parametrize(
    ("title", "work", "other", "quoted"),
    [
        ("請求書の合計がずれる", "請求書の合計を丸める", "通知メールの件名を短くする", '"請求書"'),
        ("カートのクーポンが消える", "カートにクーポンを残す", "ログを静かにする", '"クーポン"'),
        ("修复发票金额错误", "发票金额四舍五入", "缩短通知邮件标题", '"发票金额"'),
        ("장바구니에서 쿠폰이 사라짐", "장바구니의 쿠폰을 유지", "알림 제목 줄이기", '"장바구니"'),
        (
            "送料の計算でShippingRateが負の値を返す",
            "Clamp ShippingRate",
            "Trim logs",
            "ShippingRate",
        ),
    ],
)
def test_east_asian_text_is_matched_and_quoted_whole(title, work, other, quoted):
    [link] = infer([item("a", title)], [commit("work", work), commit("other", other)])
    assert link.sha == "work"
    assert quoted in link.reason


def test_hashes_addresses_and_signatures_are_not_terms():
    text = "Retry 3fa9c01 #12 https://example.com/hook\nCo-authored-by: tester"
    assert terms_of(text) == terms_of("retry")


def test_numbers_are_kept_apart():
    assert len(terms_of("v1 v11 10 100")) == 4


def test_the_commit_that_closes_the_item_in_the_export_wins_a_tie():
    twin = replace(RETRY_WORK, sha="r2")
    [link] = infer([RETRY], [RETRY_WORK, twin], [Closing("retry", "r2", NOON, NOON)])
    assert link.sha == "r2"
    assert link.reason.endswith("and marks the item as closed in the tracker's file")


def test_a_commit_that_closes_many_items_at_once_wins_no_tie():
    twin = replace(RETRY_WORK, sha="r2")
    closing = Closing("retry", "r2", NOON, NOON, together=200)
    assert pairs([RETRY], [RETRY_WORK, twin], [closing]) == [("retry", "r1"), ("retry", "r2")]


def test_closing_an_item_in_the_export_is_not_enough_without_words():
    assert pairs([RETRY], [OTHER_WORK], [Closing("retry", "o1", NOON, NOON)]) == []


@pytest.mark.parametrize("closed_at", [0, NOON + 30 * DAY])
def test_the_export_gives_the_time_that_the_tracker_did_not_keep(closed_at):
    closing = Closing("retry", "bookkeeping", NOON, closed_at=0)
    assert pairs([replace(RETRY, closed_at=closed_at)], [RETRY_WORK], [closing]) == [
        ("retry", "r1")
    ]


def test_a_reopened_item_gets_the_work_of_both_closings():
    again = NOON + 10 * DAY
    rework = replace(RETRY_WORK, sha="r2", authored_at=again - MINUTE)
    closing = Closing("retry", "bookkeeping", NOON, NOON)
    first, second = infer([replace(RETRY, closed_at=again)], [RETRY_WORK, rework], [closing])
    assert first.reason.endswith("2 minutes before the item was first closed")
    assert second.reason.endswith("1 minute before the item was closed")


def test_an_item_that_was_done_on_two_branches_gets_the_work_of_both():
    later = NOON + 10 * DAY
    twin = replace(RETRY_WORK, sha="r2", authored_at=later - MINUTE)
    closings = [Closing("retry", "here", NOON, NOON), Closing("retry", "there", later, later)]
    assert pairs([RETRY], [RETRY_WORK, twin], closings) == [("retry", "r1"), ("retry", "r2")]


def made_up_history(seed, *, size, days, vocabulary):
    """Items, each with a commit that has some of its words. A few were reopened or are named."""
    chance = random.Random(seed)
    words = [f"word{n}" for n in range(vocabulary)]
    items, commits, closings = [], [], []
    for n in range(size):
        at, title = NOON + chance.uniform(0, days * DAY), chance.sample(words, 5)
        message = " ".join([*title[: chance.randint(2, 5)], *chance.sample(words, 2)])
        gap = chance.choice([MINUTE, HOUR, DAY]) * chance.uniform(-1, 2)
        owners = (f"i{n}",) if n % 9 == 0 else ()
        commits.append(commit(f"c{n}", message, at - gap, owners=owners))
        items.append(item(f"i{n}", " ".join(title), at + (7 * DAY if n % 10 == 0 else 0)))
        if n % 5 == 0:
            closings.append(Closing(f"i{n}", f"c{n}", at - gap, at))
    return items, commits, closings


@pytest.mark.parametrize("seed", range(3))
def test_a_window_gives_what_a_whole_run_gives(seed):
    items, commits, closings = made_up_history(seed, size=300, days=40, vocabulary=25)
    whole = infer(items, commits, closings)
    times = {i.id: closing_times(i, [c for c in closings if c.item == i.id]) for i in items}
    in_parts = []
    for day in range(-3, 43, 2):
        wanted = Span(NOON + day * DAY, NOON + (day + 2) * DAY)
        loaded = wanted.widened()
        shas = {c.sha for c in commits if wanted.holds(c.authored_at)}
        near_items = [i for i in items if any(map(loaded.holds, times[i.id]))]
        near_commits = [c for c in commits if loaded.holds(c.authored_at)]
        in_parts += [link for link in infer(near_items, near_commits, closings) if link.sha in shas]
    assert len(whole) > 100
    assert sorted(in_parts) == whole


def test_the_order_of_the_input_does_not_matter():
    history = made_up_history(0, size=200, days=3, vocabulary=25)
    assert infer(*map(reversed, history)) == infer(*history)


def test_a_crowded_day_costs_each_item_a_few_comparisons(monkeypatch):
    items = [item(f"i{n}", f"Port adapter vendor{n} region{n}") for n in range(300)]
    commits = [commit(f"c{n}", f"Port adapter vendor{n} region{n}", NOON - n) for n in range(900)]
    likeness, compared = Vocabulary.likeness, []
    monkeypatch.setattr(Vocabulary, "likeness", lambda *a: compared.append(1) or likeness(*a))
    assert pairs(items, commits) == sorted((f"i{n}", f"c{n}") for n in range(300))
    assert len(compared) <= len(items) * MAX_CANDIDATES


@pytest.mark.parametrize(
    ("reason", "subject", "is_linked"),
    [
        ("Already implemented in the sender", "Second batch", False),
        ("Already implemented in the sender", "Second batch, with webhooks", True),
        ("Implemented in the sender", "Second batch", True),
    ],
)
def test_a_ticket_that_was_done_before_is_not_the_work_of_a_batch_that_lists_it(
    reason, subject, is_linked
):
    listed = "".join(f"\n- {each}" for each in (RETRY.title, "a", "b", "c", "d"))
    found = pairs([replace(RETRY, close_reason=reason)], [commit("r1", f"{subject}\n{listed}")])
    assert bool(found) == is_linked
