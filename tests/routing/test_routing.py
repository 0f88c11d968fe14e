import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gembawalk.config import personas, routing
from gembawalk.config.settings import Settings
from gembawalk.config.workspace import Workspace
from gembawalk.domain.routing import classifier
from gembawalk.domain.routing.router import Task

STEWARD = """
id = "data-steward"
name = "Ledger"
role = "Data Steward"

[routing]
"""
VAGUE = "Look at the orders page"


def workspace_in(root):
    folders = (root / name for name in ("state", "cache", ".gemba", "user", ".git"))
    return Workspace(root, False, *folders)


def roster_of(workspace):
    return personas.load(workspace, Settings())


def router_of(workspace, corrections=()):
    return routing.load(workspace, roster_of(workspace), corrections)


def write(folder, name, text):
    (path := folder / "personas" / name).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def pick(router, text, **facts):
    return router.detect(Task(text, **facts)).persona


@pytest.fixture(scope="module")
def built_in(tmp_path_factory):
    return workspace_in(tmp_path_factory.mktemp("built-in").resolve())


@pytest.fixture(scope="module")
def router(built_in):
    return router_of(built_in)


@pytest.fixture
def workspace(tmp_path, built_in, router):
    """A fresh workspace whose cache already holds the built-in model."""
    fresh = workspace_in(tmp_path.resolve())
    shutil.copytree(built_in.cache_dir, fresh.cache_dir)
    return fresh


@pytest.mark.parametrize(
    ("text", "persona"),
    [
        ("Decide how greenhouses share one controller", "architect"),
        ("[RFC] Ownership of irrigation schedules", "architect"),
        ("Sprinkler doesn't stop when it rains", "debugger"),
        ("fix(valves): reopen after a power cut", "debugger"),
        ("Cache returns yesterday's forecast", "debugger"),
        ("Remove unused helpers from the pump driver", "code-reviewer"),
        ("Could you please review the valve changes?", "code-reviewer"),
        ("Describe frost mode in GROWING.md", "documentarian"),
        ("Fix a typo in the planting guide", "documentarian"),
        ("Cache the forecast between runs", "optimizer"),
        ("Moisture chart is slow with a year of readings", "optimizer"),
        ("Encrypt the gate codes", "security"),
        ("Add unit tests for frost mode", "qa"),
        ("Make the valve list usable with a screen reader", "ux-expert"),
        ("Deploy the hub to production", "deployment-engineer"),
        ("Add a watering calendar", None),
        ("Show the owner's name on the user profile", None),
    ],
)
def test_a_title_goes_to_the_persona_that_fits(router, text, persona):
    assert pick(router, text) == persona


def test_the_reason_quotes_the_words_that_decided(router):
    found = router.detect(Task("Pump controller segfaults at midnight"))
    assert "segfaults" in found.why
    assert found.confidence > 0.5
    assert not found.close


def test_personas_without_routing_are_not_ranked(router):
    ranking = router.detect(Task(VAGUE)).ranking
    assert "debugger" in ranking
    assert "project-manager" not in ranking


@pytest.mark.parametrize(
    ("facts", "persona", "reason"),
    [
        ({"type": "Bug"}, "debugger", "type is Bug"),
        ({"labels": ("ui", "kind/Performance")}, "optimizer", "labelled kind/Performance"),
        ({"paths": ("docs/frost.md",)}, "documentarian", "docs/frost.md changed"),
        ({"branch": "hotfix/valves"}, "debugger", "branch is hotfix/valves"),
        ({"merge_conflict": True}, "code-reviewer", "merge has conflicts"),
        ({"error_output": "KeyError: 'zone'"}, "debugger", "error output"),
    ],
)
def test_a_fact_decides_where_the_text_says_nothing(router, facts, persona, reason):
    found = router.detect(Task("", **facts))
    assert found.persona == persona
    assert reason in found.why


def test_a_branch_does_not_outweigh_clear_words(router):
    assert pick(router, "Document frost mode in the README", branch="fix/frost") == "documentarian"


def test_a_close_call_names_its_contenders(router):
    found = router.detect(Task("", labels=("perf", "docs")))
    assert found.close
    assert set(found.between) == {"optimizer", "documentarian"}
    assert found.confidence <= 0.5


def test_keywords_alone_make_a_team_persona_routable(workspace):
    write(workspace.team_dir, "steward.toml", STEWARD + 'keywords = ["retention policy", "GDPR"]')
    router = router_of(workspace)
    found = router.detect(Task("Add retention policies for sensor readings"))
    assert found.persona == "data-steward"
    assert "retention policy" in found.why
    assert pick(router, "Add a watering calendar") is None
    assert pick(router, "Fix the crash on start") == "debugger"


def test_examples_alone_make_a_team_persona_routable(workspace):
    examples = [
        "Anonymise customer records in the warehouse",
        "Purge personal data after two years",
        "Track lineage of warehouse tables",
    ]
    write(workspace.team_dir, "steward.toml", STEWARD + f"examples = {examples}")
    router = router_of(workspace)
    assert pick(router, "Anonymize personal data in exports") == "data-steward"
    assert pick(router, "Add a watering calendar") is None


def test_a_new_persona_is_routable_by_its_label(workspace):
    write(workspace.team_dir, "botanist.toml", personas.template("botanist"))
    assert not roster_of(workspace).problems
    assert pick(router_of(workspace), VAGUE, labels=("botanist",)) == "botanist"


def test_the_workspace_overrides_the_user_and_keeps_what_is_built_in(workspace):
    write(workspace.user_dir, "d.toml", 'id = "debugger"\nrouting.keywords = ["gremlin"]')
    assert pick(router_of(workspace), "Add a gremlin") == "debugger"
    write(workspace.team_dir, "d.toml", 'id = "debugger"\nrouting.keywords = ["wobble"]')
    router = router_of(workspace)
    assert pick(router, "Add a gremlin") is None
    assert pick(router, "Add a wobble") == "debugger"
    assert pick(router, "Fix the crash on start") == "debugger"


def test_a_persona_can_be_taken_out_of_routing(workspace):
    write(workspace.team_dir, "qa.toml", 'id = "qa"\nrouting.enabled = false')
    router = router_of(workspace, [("Add unit tests", "qa")])
    assert "qa" not in router.detect(Task("Add unit tests", labels=("qa",))).ranking


def test_a_routing_file_adds_to_the_built_in_one(workspace, router):
    assert pick(router, "Greenhouse almanac") is None
    write(workspace.team_dir, "routing/documenter.toml", 'terms = "almanac, field notes"')
    taught = router_of(workspace)
    assert pick(taught, "Greenhouse almanac") == "documentarian"
    assert pick(taught, "Update the README") == "documentarian"


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("debugger", "terms = [", "not valid TOML"),
        ("debugger", "terms = 3", "write a list"),
        ("debugger", 'exampels = ["x"]', "examples"),
        ("debuger", 'terms = "x"', "debugger"),
    ],
)
def test_a_faulty_routing_file_is_reported_and_left_out(workspace, name, text, message):
    write(workspace.team_dir, f"routing/{name}.toml", text)
    [problem] = routing.problems(workspace, roster_of(workspace))
    assert message in problem.message
    assert not problem.broken
    assert pick(router_of(workspace), "Fix the crash on start") == "debugger"


def test_the_built_in_routing_files_are_sound(built_in):
    assert routing.problems(built_in, roster_of(built_in)) == []


def test_a_misspelt_routing_key_gets_a_warning(workspace):
    write(workspace.team_dir, "steward.toml", STEWARD + 'keyword = ["GDPR"]')
    [problem] = roster_of(workspace).problems
    assert "did you mean 'keywords'" in problem.message


def test_a_correction_carries_over_to_similar_text_only(built_in, router):
    similar = "Recalibrate the soil probes in the north field"
    assert pick(router, similar) != "qa"
    corrected = router_of(built_in, [("Recalibrate soil probes after winter", "qa")])
    found = corrected.detect(Task(similar))
    assert found.persona == "qa"
    assert "after winter" in found.why
    other = Task("Add a watering calendar")
    assert corrected.detect(other) == router.detect(other)


def test_the_latest_correction_wins_even_against_clear_signs(built_in):
    text = "Fix the crash on start"
    router = router_of(built_in, [(text, "qa"), (text, "architect")])
    assert pick(router, text, type="bug", labels=("bug",)) == "architect"
    assert (
        pick(router_of(built_in, [(text, "qa"), (text, "architect"), (text, None)]), text) is None
    )


def test_a_correction_may_name_any_persona_that_is_still_there(built_in):
    router = router_of(built_in, [(VAGUE, "technical-writer"), (VAGUE, "departed")])
    assert pick(router, VAGUE) == "technical-writer"


def test_the_model_is_trained_once(workspace, router, monkeypatch):
    monkeypatch.delattr(classifier, "train")
    assert router_of(workspace).detect(Task(VAGUE)) == router.detect(Task(VAGUE))


def test_a_damaged_or_unwritable_cache_gives_the_same_answers(workspace, router, tmp_path):
    own = replace(workspace, cache_dir=tmp_path / "cache" / "workspace")
    router_of(own)
    (cache,) = (tmp_path / "cache" / "routing").iterdir()
    cache.write_bytes(cache.read_bytes()[:999])
    for where in (own, replace(workspace, cache_dir=cache / "under-a-file")):
        assert router_of(where).detect(Task(VAGUE)) == router.detect(Task(VAGUE))


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n\t",
        "?!… 🙂",
        "\x00\x1b[31m\ud800",
        "로그인 버튼이 작동하지 않습니다",
        "修复 bug",
        "Страница настроек зависает",
        "Corregir el error al guardar los cambios del usuario",
        "Die Anmeldung schlägt nach dem Update fehl",
        "Ajouter une page pour les factures des clients",
        "x" * 1_000_000,
        "fix the crash " * 100_000,
        "[" * 100_000,
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_odd_text_gives_nobody_or_little_confidence(router, text):
    assert router.detect(Task(text)).confidence < 0.5


_PIECES = ["fix", "docs:", "[Bug]", "slow", "not", "the", "a.md", "(", "-", "42", "can't", "design"]
_TEXTS = st.text() | st.lists(st.sampled_from(_PIECES) | st.text(max_size=4)).map(" ".join)
_LISTS = st.lists(_TEXTS, max_size=3).map(tuple)


@given(st.builds(Task, _TEXTS, _TEXTS, _LISTS, _LISTS, _TEXTS, st.booleans(), _TEXTS), _TEXTS)
def test_any_task_gets_a_well_formed_answer(built_in, router, task, corrected):
    found = router_of(built_in, [(corrected, "qa")]).detect(task)
    assert sorted(found.ranking) == sorted(router.routable)
    assert found.persona in (None, found.ranking[0])
    assert 0 <= found.confidence <= 1
    assert found.why
    assert "\x1b" not in found.why
    assert not found.close or found.between[0] == found.persona


def test_a_correction_yields_to_wording_that_points_to_other_work(built_in):
    corrected = router_of(built_in, [("Rework the cart page", "optimizer")])
    assert pick(corrected, "Rework the cart page again") == "optimizer"
    assert pick(corrected, "Fix the crash on the cart page") == "debugger"
    corrected = router_of(built_in, [("Fix the crash in the payment form", "security")])
    assert pick(corrected, "Fix the hang in the payment form") == "security"
