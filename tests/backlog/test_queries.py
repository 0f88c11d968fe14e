"""One query syntax, on the command line, over HTTP and for agents."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gembawalk.core.backlog import queries
from gembawalk.core.sources import sources
from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.query.catalog import Catalog
from gembawalk.domain.query.completion import complete
from gembawalk.domain.query.syntax import parse
from gembawalk.domain.work.items import Item, Work
from gembawalk.domain.work.relations import relate
from gembawalk.tui.state import search
from tests.support.project import bead
from tests.support.servers import Server, call, mcp_client

NOW, DAY = time.time(), 86_400


def item(name, title="", *, age=1, **fields):
    at = NOW - age * DAY
    return Item(name, title or "Something", "beads", created_at=at, updated_at=at, **fields)


def catalog_of(*items):
    catalog = Catalog("Lead")
    catalog.add(relate(items))
    return catalog


SHOP = catalog_of(
    item("shop-e", "Checkout", type="epic", priority=1),
    item("shop-1", "Crash on pay", type="bug", priority=0, parents=("shop-e",), labels=("UI",)),
    item("shop-2", "Old slice", status="closed", parents=("shop-e",), age=200),
    item("shop-3", "Tidy", parents=("shop-2",), age=100, labels=("keep", "good first issue")),
    item("shop-4", "Refunds", status="in_progress", assignee="lead, @Ana", priority=3, age=95),
    item("shop-5", blockers=("shop-4",), priority=4, description="Возврат: Änderung der Straße 🙂"),
    item("shop-6", "İzmir cafe\u0301", status="deferred", notes="fails with --force on pay day"),
)
SAVED = {"Stale": "quiet:>90d -label:keep", "loop": "saved:loop"}


def found(query, catalog=SHOP):
    return "".join(row.id[-1] for row in catalog.find(parse(query, SAVED), NOW))


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("", "1e3645"),
        ("status:open type:bug,task priority:>=2", "35"),
        ("STATUS:In-Progress", "4"),
        ("status:closed", "2"),
        ("-status:open", "64"),
        ("is:done", "2"),
        ("-is:live", "2"),
        ("priority:<P1,4", "15"),
        ("quiet:>90d", "34"),
        ("quiet:>90d -label:keep", "4"),
        ("quiet:<1w priority:2", "6"),
        ("age:>14w", "3"),
        ("label:ui", "1"),
        ('label:"good first issue",ui', "13"),
        ("-label:none", "13"),
        ("epic:SHOP-E", "13"),
        ("epic:e", "13"),
        ("epic:none", "e645"),
        ("assignee:ana", "4"),
        ("-assignee:none", "4"),
        ("assignee:me", "4"),
        ("is:blocked", "5"),
        ("is:ready", "1e3"),
        ("saved:stale", "4"),
        ("-saved:stale priority:>2", "5"),
        ("pay", "16"),
        ("pay -crash", "6"),
        ("tidy,refunds", "34"),
        ('"pay day"', "6"),
        ('"day pay"', ""),
        ("--force", "6"),
        ("100%", ""),
    ],
)
def test_a_query_finds_what_its_terms_say(query, expected):
    assert found(query) == expected


@pytest.mark.parametrize("word", ["Возврат", "возврат", "änderung", "Straße", "STRASSE", "🙂"])
def test_letter_case_does_not_matter_in_any_script(word):
    assert found(word) == "5"


def test_dotted_and_composed_letters_match_their_plain_spelling():
    assert found("izmir café") == "6"


@pytest.mark.parametrize(
    ("query", "said"),
    [
        ("type:bug stauts:open", "in 'stauts:open': unknown field 'stauts'; did you mean 'status'"),
        ("status:opne", "unknown status 'opne'; did you mean 'open'"),
        ("-type:bgu", "unknown type 'bgu'"),
        ("priority:9", "'9' is not a priority"),
        ("quiet:>90", "'>90' is not a length of time"),
        ("is:stuck", "unknown state 'stuck'"),
        ("label:", "label needs a value"),
        ("epic:shop-9", "there is no item 'shop-9'"),
        ("saved:stael", "did you mean 'stale'"),
        ("saved:loop", "names itself"),
        ("x" * 2001, "the limit is 2,000"),
        (" ".join(map(str, range(51))), "at most 50"),
    ],
)
def test_a_wrong_term_is_refused_by_name(query, said):
    with pytest.raises(UsageError) as refusal:
        found(query)
    assert said in str(refusal.value)


@pytest.mark.parametrize(
    ("typed", "first"),
    [
        ("pay -la", "pay -label:"),
        ("type:b", "type:bug"),
        ("label:ui,go", 'label:ui,"good first issue"'),
        ("epic:check", "epic:shop-e"),
        ("saved:s", "saved:Stale"),
        ("type:bug", None),
        ("refund", None),
    ],
)
def test_fields_and_values_are_completed(typed, first):
    assert next((each.query for each in complete(typed, SHOP, SAVED)), None) == first


PIECES = ["status:", "label:", "epic:", "quiet:", "-", ",", '"', " ", ">", "2d", "open", "ß", "pay"]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=7).map("".join))
def test_any_text_is_either_a_query_or_refused(text):
    complete(text, SHOP, SAVED)
    try:
        assert set(found(text)) <= set("e123456")
    except UsageError as refusal:
        assert str(refusal).startswith(("in '", "the query"))


@settings(max_examples=50)
@given(st.lists(st.text("abß ", max_size=8), max_size=8), st.text("abßs", min_size=1, max_size=4))
def test_typing_a_word_letter_by_letter_finds_what_holds_it(texts, word):
    catalog = catalog_of(*(item(str(n), "-", description=text) for n, text in enumerate(texts)))
    for length in range(1, len(word) + 1):
        typed = word[:length].casefold()
        holding = [str(n) for n, text in enumerate(texts) if typed in text.casefold()]
        assert found(word[:length], catalog) == "".join(holding)


def test_a_commit_ends_an_items_quiet(project):
    project.beads(bead("t-1", age=100), bead("t-2", age=100))
    project.commit("Add the backlog", age=99)
    project.commit("Make a start (t-2)", {"a.py": "x = 1\n"}, age=3)
    assert project.ids("items", "--query", "quiet:>90d") == ["t-1"]


def test_the_command_refuses_a_wrong_term_as_a_usage_error(project):
    result = project.run("items", "--query", "colour:red")
    assert result.code == 2
    assert "colour:red" in result.err


async def test_a_session_sees_items_change_come_and_go(project):
    async with project.session() as session:

        async def bugs(*records):
            project.beads(*records)
            await sources.refresh(session)
            return [row.id for row in await queries.rows(session, "type:bug")]

        one, two = bead("t-1"), bead("t-2", issue_type="bug")
        assert await bugs(one) == []
        assert await bugs(one, two) == ["t-2"]
        project.beads(one)
        await sources.refresh(session)
        assert await bugs(one | {"issue_type": "bug"}) == ["t-1"]


def test_the_whole_agenda_reaches_every_live_item(project):
    live = [bead(f"t-{n}", priority=3) for n in range(40)] + [bead("t-pinned", status="pinned")]
    project.beads(*live, bead("t-done", status="closed"))
    project.commit("Add the backlog", age=30)
    assert sorted(project.ids("agenda", "--all")) == sorted(each["id"] for each in live)


async def test_both_servers_take_the_same_query(project):
    project.beads(bead("t-1"), bead("t-2", issue_type="bug"), bead("t-3", issue_type="bug"))
    bugs = project.json("items", "--query", "type:bug")
    with Server(project) as server:
        assert server.agent("GET", "items?query=type:bug") == bugs
        assert "colour:red" in server.agent("GET", "items?query=colour:red", status=422)["error"]
    async with mcp_client(project) as client:
        first = await call(client, "find_items", query="type:bug", limit=1)
    assert first == {"total": 2, "items": bugs[:1]}


def test_any_page_of_the_results_is_that_part_of_the_whole_list():
    matches = SHOP.find(parse("i"), NOW, closed_too=True)
    whole = list(matches)
    assert len(matches) == len(whole) == 5
    for start in range(8):
        assert matches.page(start, 3) == whole[start : start + 3]
    assert list(matches.without(whole[2])) == whole[:2] + whole[3:]


def test_half_a_word_on_a_large_backlog_is_read_in_full_once_typing_stops(monkeypatch):
    monkeypatch.setattr(search, "_LARGE", 1)
    catalog, state = Catalog(), search.SearchState([], {}, time.time)
    catalog.add(
        [Work(Item("a-1", "QA plan", "beads")), Work(Item("a-2", "Ship", "beads", notes="Ask QA"))]
    )
    state.set_catalog(catalog, knows_commits=True)
    state.set_text("qa", typing=True)
    assert [row.id for row in state.matches] == ["a-1"]
    state.set_text("qa")
    assert [row.id for row in state.matches] == ["a-1", "a-2"]
