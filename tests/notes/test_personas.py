"""Persona files: loading, layering and what is refused."""

import pytest

from gembawalk.domain.signals import all_signals
from tests.support.project import DATA

BUILT_IN = {
    "architect": ("strong", ["ideation", "design", "building"]),
    "ux-expert": ("strong", ["design", "building"]),
    "code-reviewer": ("strong", ["building"]),
    "qa": ("blocking", ["validating", "shipping"]),
    "security": ("blocking", []),
    "deployment-engineer": ("blocking", ["shipping"]),
    "documentarian": (
        "advisory",
        ["ideation", "design", "building", "validating", "shipping", "commercialization"],
    ),
    "technical-writer": ("advisory", ["building", "shipping"]),
}
HEAD = 'id = "steward"\nname = "Steward"\nrole = "Data Steward"\n'


def test_twelve_personas_load_cleanly_with_their_purviews(project):
    assert set(project.ids("persona", "list")) == {
        *BUILT_IN,
        "project-manager",
        "onboarder",
        "debugger",
        "optimizer",
    }
    assert project.json("persona", "check") == {"ok": True, "problems": []}
    assert {
        p["persona"]: (p["authority"], p["active_phases"]) for p in project.json("purviews")
    } == BUILT_IN


async def test_every_built_in_trigger_is_a_real_signal(project):
    async with project.session() as session:
        for persona in session.roster.personas:
            assert set(persona.perspective.triggers) <= all_signals(session.roster.rules).keys()


def test_aliases_work_in_any_letter_case(project):
    assert project.json("persona", "show", "Reviewer")["id"] == "code-reviewer"
    assert project.json("mute", "documenter")["muted"] == ["documentarian"]


def test_layers_merge_field_by_field(project, isolated):
    own = isolated / "config" / "gembawalk" / "personas" / "qa.toml"
    own.parent.mkdir(parents=True)
    own.write_text('id = "qa"\nname = "Mine"\n[personality]\ndescription = "My voice."\n')
    project.persona("qa", 'id = "qa"\nname = "Ours"\n')
    qa = project.json("persona", "show", "qa")
    assert qa["name"] == "Ours"
    assert qa["personality"]["description"] == "My voice."
    assert qa["role"] == "QA"
    assert qa["personality"]["examples"]
    assert qa["purview"]["checks"]


def test_skills_may_be_a_table_and_a_temperature_is_accepted(project):
    text = (
        '[skills]\nopt_in = ["design_review"]\n[model]\nvendor = "anthropic"\ntemperature = 0.2\n'
    )
    project.persona("steward", HEAD + text)
    assert project.json("persona", "check")["problems"] == []
    assert project.json("persona", "show", "steward")["skills"] == ["design_review"]


def test_gembas_own_file_shape_loads(project):
    project.persona("warden", (DATA / "release-warden.toml").read_text())
    checked = project.run("persona", "check")
    assert checked.code == 0
    assert "there is no 'a_skill_that_gembawalk_lacks'" in checked.out
    assert "release_plan" not in checked.out
    (warden,) = [p for p in project.json("purviews") if p["persona"] == "release-warden"]
    assert warden["authority"] == "advisory"
    assert len(warden["active_phases"]) == 6
    assert warden["active"] is True


def test_a_file_as_people_save_it_is_the_same_persona(project):
    clean = HEAD + 'variety = "manager"\n[purview]\ndomain = "data"\nactive_phases = ["design"]\n'
    project.persona("steward", clean)
    expected = project.json("persona", "show", "steward")
    odd = (
        clean.replace("design", "Design")
        .replace("manager", "MANAGER")
        .replace("[purview]", "\n[Purview]")
    )
    project.persona("steward", "\ufeff" + odd.replace("\n", "\r\n"))
    assert project.json("persona", "show", "steward") == expected


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('id = "steward"\nname = "S"\n', "role: is required"),
        (HEAD + "[purview\n", "is not valid TOML"),
        (
            HEAD + '[purview]\ndomain = "d"\nblocking_authority = "blocking"',
            "a coach cannot be blocking",
        ),
        ('id = "project-manager"\n[purview]\ndomain = "all"', "a Project Manager coordinates"),
        (HEAD + '[purview]\ndomain = "d"\nwakes_on_auth_label = true', "only the auth domain"),
        (HEAD + '[purview]\ndomain = "d"\nactive_phase = []', "did you mean 'active_phases'?"),
        (HEAD + '[perview]\ndomain = "d"', "did you mean [purview]?"),
        (HEAD + 'blocking_authority = "strong"', "belongs under [purview]"),
        (HEAD + '[purview]\ndomain = "d"\nactive_phases = ["testing"]', "'testing' will not do"),
        (
            HEAD + '[purview]\ndomain = "d"\nchecks = [{signal = "stael", guards = ["close"]}]',
            "'stale'",
        ),
        (
            HEAD + '[purview]\ndomain = "d"\nchecks = [{signal = "stale", guards = ["clsoe"]}]',
            "'close'",
        ),
        (
            HEAD + '[purview]\ndomain = "d"\nchecks = [{guards = ["close"]}]',
            "a signal or a command",
        ),
        (HEAD + "[perspective]\ntriggers = 3", "write a list"),
        (HEAD + "x = " + "[" * 5000, "is not valid TOML"),
        (HEAD + "#" * (2 << 20), "larger than the limit"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_broken_file_is_named_with_its_fault_and_the_rest_goes_on(project, text, complaint):
    project.persona("broken", text)
    checked = project.run("persona", "check")
    assert checked.code == 1
    assert "error: .gemba/personas/broken.toml: " in checked.out
    assert complaint in checked.out
    assert len(project.json("persona", "list")) == 12


def test_another_unknown_key_is_only_a_warning(project):
    project.persona("steward", HEAD + 'descripton = "x"\n')
    (problem,) = project.json("persona", "check")["problems"]
    assert problem["message"] == "descripton: is not used; did you mean 'description'?"


def test_a_new_persona_loads_and_is_never_overwritten(project):
    project.json("persona", "new", "data-steward")
    assert project.json("persona", "check")["problems"] == []
    assert project.json("persona", "show", "data-steward")["role"] == "Data Steward"
    assert "already exists" in project.run("persona", "new", "data-steward").err
    assert project.run("persona", "new", "../escape").code == 2
