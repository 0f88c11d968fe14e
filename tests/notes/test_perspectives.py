"""Who speaks: triggers, volunteer modes and the noise controls."""

import pytest

from gembawalk.core.backlog import work
from gembawalk.core.notes import perspectives
from gembawalk.core.sync import sync
from gembawalk.core.walk import briefs
from gembawalk.domain.notes.note import Occasion
from tests.support.project import bead


def speakers(project, item):
    return [note["persona"] for note in project.json("perspectives", item)]


def steward(project, trigger, mode="on_trigger"):
    lens = f'statement = "data"\ntriggers = ["{trigger}"]\nvolunteer_mode = "{mode}"'
    project.persona(
        "steward", f'id = "steward"\nname = "S"\nrole = "Steward"\n[perspective]\n{lens}\n'
    )


@pytest.fixture
def core_change(project):
    project.beads(bead("c-1", "Split the session store", priority=3, labels=["Area:Core"]))
    project.commit("Split it (c-1)", {"internal/core/store.go": "type Store struct {}\n"})
    return project


@pytest.mark.parametrize(
    ("trigger", "evidence"),
    [
        ("area:core", "Area:Core"),
        ("area:*", "Area:Core"),
        ("edges internal/core/*", "internal/core/store.go"),
        ("path:*.go", "internal/core/store.go"),
        ("Session Store", "Split the session store"),
        ("area:api", None),
        ("sess", None),
        ("path:cmd/*", None),
    ],
)
def test_triggers(core_change, trigger, evidence):
    steward(core_change, trigger)
    notes = [
        note for note in core_change.json("perspectives", "c-1") if note["persona"] == "steward"
    ]
    assert [note["evidence"] for note in notes] == ([evidence] if evidence else [])


def test_a_finding_is_said_once_and_goes_to_another_when_its_persona_is_muted(core_change):
    steward(core_change, "new type introduced")
    core_change.persona("architect", 'id = "architect"\n[perspective]\ntriggers = ["new_type"]\n')
    assert speakers(core_change, "c-1") == ["architect"]
    core_change.json("mute", "architect")
    (note,) = core_change.json("perspectives", "c-1")
    assert note["persona"] == "steward"
    assert note["origin"] == "rules"
    assert note["cost_usd"] == 0
    assert note["evidence"] == "type Store struct {}"


@pytest.mark.parametrize(
    ("mode", "unasked", "asked"),
    [
        ("never", False, False),
        ("on_demand", False, True),
        ("on_trigger", True, True),
        ("always", True, True),
    ],
)
async def test_volunteer_modes(core_change, mode, unasked, asked):
    steward(core_change, "area:core", mode)
    async with core_change.session() as session:
        await sync.sync(session)
        brief = await briefs.brief(session, await work.find(session, "c-1"))
        speaker_context = await perspectives.speaker_context(session)
    panels = (
        brief.panel(speaker_context, occasion) for occasion in (Occasion.AGENDA, Occasion.ASKED)
    )
    assert ["steward" in [s.persona.id for s in panel.speakers] for panel in panels] == [
        unasked,
        asked,
    ]


def test_always_with_nothing_to_say_by_rule_says_nothing(core_change):
    steward(core_change, "area:api", "always")
    assert "steward" not in speakers(core_change, "c-1")


def test_mute_category_and_cap_persist(shop):
    assert speakers(shop, "gw-2") == ["security", "qa", "architect"]
    shop.json("cap", "1")
    capped = shop.run("perspectives", "gw-2", "--json")
    assert [note["persona"] for note in capped.json] == ["security"]
    assert capped.err == "2 more held back by the cap.\n"
    shop.json("mute", "security")
    assert shop.json("mute", "--category", "testing") == {
        "muted": ["security"],
        "hidden_categories": ["testing"],
        "cap": 1,
        "on_demand": [],
        "muted_rules": [],
        "quiet_rules": [],
    }
    assert speakers(shop, "gw-2") == ["architect"]
    shop.json("unmute", "security")
    assert speakers(shop, "gw-2") == ["security"]


def test_bad_noise_controls_are_refused(project):
    assert "did you mean 'security'?" in project.run("mute", "securty").err
    assert project.run("cap", "99").code == 2
    assert project.json("cap")["cap"] == 3


def test_a_note_that_fits_much_of_the_agenda_is_said_once(project):
    project.beads(*(bead(f"v-{n}", priority=1) for n in range(6)))
    result = project.run("perspectives", "v-1", "--json")
    assert result.json == []
    assert result.err.count("6 of 6 items: urgent, with no description") == 1


def test_a_note_is_logged_the_first_time_only(shop):
    for _ in range(2):
        shop.json("perspectives", "gw-2")
    assert len(shop.events("perspective.offered")) == 3


def test_security_proposes_the_label_where_there_is_none(shop):
    assert shop.item("gw-8")["proposal"] == [{"kind": "label", "item": "gw-8", "value": "auth"}]
