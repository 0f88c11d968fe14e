"""The JSON fields that have been released. Others may be added, but none of these may go."""

import pytest

from gembawalk.api import answers, app, bodies  # noqa: F401 (importing `app` documents the routes)
from gembawalk.api.errors import Problem
from gembawalk.domain import wire
from gembawalk.domain.notes.note import Note, Occasion
from gembawalk.domain.personas import roster
from gembawalk.domain.walk.outcome import Outcome
from tests.support.servers import Server

ITEM = "id title status type priority labels source assignee blocked"
OUTCOME = """outcome summary nonce reviewers violations objections overridden approvals wakes sleeps
    opinions writes notes waivers remarks"""
WALK = "id label state started_at ended_at cursor more summary_path narrative narrated_by items decided"

# By their names in /openapi.json. The command line and MCP answer with the same shapes.
SERVED = {
    "Action": "kind item value",
    "Brief": f"""{ITEM} version description auth comments commits framing proposal changes
        conversation decisions""",
    "Check": "name guards",
    "Comment": "author text at",
    "Commit": "sha subject",
    "Decided": f"{OUTCOME} reply failure",
    "Decision": "id item title kind note until persona at by undone actions",
    "Detection": "persona confidence ranking why between",
    "Entry": "id title reason kind",
    "Escalation": """id kind item text at by fix urgency state answer answered_by options actions
        count from_agent option""",
    "Filter": "muted hidden_categories cap on_demand",
    "Item": ITEM,
    "ItemNotes": "item notes held_back failure",
    "Note": "persona item text evidence where trigger at origin cost_usd signal",
    "Objection": "id persona authority transition check reason evidence fix item incomplete",
    "Opinion": "persona acceptable reason",
    "Outcome": OUTCOME,
    "PhaseEntry": "phase purpose current",
    "Problem": "error",
    "Purview": "persona domain authority active_phases active wakes_on_auth_label checks",
    "Review": "item persona note by at diff rotated",
    "Standing": "phase mode",
    "Transition": "kind subject",
    "Turn": "persona item walk at kind speaker text origin cost_usd evidence actions",
    "Walk": f"{WALK} agenda decisions transcript",
    "WalkHead": WALK,
    "Write": "id kind item value state detail",
}

# The structs that only the command line prints, by command and by the path to the struct.
PRINTED = {
    "log": {"": "id at type actor data"},
    "doctor": {"": "name state detail"},
    "models": {"": "on asked credentials endpoint"},
    "consult qa Why? --explain": {
        "": "model allowance system sent dropped tools first_call_usd ceiling_usd",
        "allowance": "context answer adjustments",
    },
    "persona status": {"": "persona manual why auto seat task history agents"},
    "persona check": {"": "ok problems", "problems": "file message broken"},
    "persona show security": {
        "": """id name role variety description icon color aliases system_prompt skills personality
            perspective purview context routing model budget_policy files""",
        "personality": "id description examples",
        "perspective": "statement category triggers cues volunteer_mode cost_tier welcome narrates",
        "purview": "domain active_phases blocking_authority wakes_on_auth_label checks",
        "purview checks": "guards signal command timeout fix",
        "context": """behaviours focus style tools keywords priority exclude prune share simple
            complex multi_file""",
        "routing": "enabled keywords examples types labels paths branches states",
        "model": "vendor model max_tokens temperature",
        "budget_policy": "max_per_invocation_dollars max_per_day_dollars",
    },
    "persona report": {
        "": """range since until total commits walk_rating walks_rated personas with_persona
            without_persona agreement tasks recommendations""",
        "total": "calls failed_calls tokens tokens_pruned cost_usd notes useful accepted",
        "total useful": "part whole rate",
        "personas": """persona tasks finished median_seconds switches reopened signals usage rating
            trend best worst""",
        "with_persona": "finished median_seconds median_tokens",
        "agreement": "confirmed unchallenged overruled share changes",
        "tasks": "item title kind persona state seconds switches reopened signals usage",
    },
}


def first(value):
    return value[0] if isinstance(value, list) else value


def test_every_released_field_is_served_and_described(project):
    with Server(project) as server:
        schemas = server.agent("GET", "/openapi.json")["components"]["schemas"]
    for name, fields in SERVED.items():
        assert set(fields.split()) - set(schemas[name]["required"]) == set(), name


def test_every_released_field_is_printed(project):
    project.persona("qa", 'id = "qa"\nunheard_of = 1\n')
    item = project.add("Fix the crash on empty input")
    project.confirmed("item", "start", item)
    for command, structs in PRINTED.items():
        printed = project.run(*command.split(), "--json").json
        for path, fields in structs.items():
            struct = first(printed)
            for key in path.split():
                struct = first(struct[key])
            assert set(fields.split()) - set(struct) == set(), (command, path)


def test_an_instant_is_iso_text_or_null_at_any_depth():
    notes = [Note("qa", "x-1", "", "", "", Occasion.ASKED, at) for at in (86_400.5, 0.0)]
    printed = wire.to_json({"result": Outcome("done", notes=tuple(notes))})
    assert [note["at"] for note in printed["result"]["notes"]] == ["1970-01-02T00:00:00Z", None]


def test_two_answers_cannot_share_a_name_in_the_schema():
    answers.documented("A refusal.", Problem)
    with pytest.raises(TypeError, match="two answers are called Problem"):
        answers.documented("A faulty file.", roster.Problem)


def test_no_request_body_takes_an_answers_name_in_the_schema():
    structs = {name for name, schema in answers.COMPONENTS.items() if "properties" in schema}
    assert structs >= set(SERVED)
    requests = {name for name, kind in vars(bodies).items() if isinstance(kind, type(bodies.Body))}
    assert structs & requests == set()
