"""The six rules that gates promise, over random rosters, phases, modes, filters and transitions.

Each machine drives the real core, with real persona files and SQLite, and checks one rule.
"""

import asyncio
import shutil
import tempfile
from contextlib import AsyncExitStack
from pathlib import Path

import pytest
import tomli_w
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    rule,
    run_state_machine_as_test,
)

from gembawalk.core.backlog import audit
from gembawalk.core.changes import items, transitions
from gembawalk.core.gates import judging, roster
from gembawalk.core.notes import noise
from gembawalk.core.startup import open_session
from gembawalk.core.sync.sync import sync
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.gates.rule import Transition
from gembawalk.domain.walk.outcome import Answer
from gembawalk.domain.work.phases import PHASES, Mode

PHASE = st.sampled_from([phase.value for phase in PHASES])
AUTHORITY = st.sampled_from(["blocking", "strong", "advisory"])
VOICE = st.fixed_dictionaries(
    {
        "description": st.text(min_size=1, max_size=20),
        "examples": st.lists(st.text(max_size=9), max_size=2),
    }
)
PURVIEW = st.fixed_dictionaries(
    {
        "active_phases": st.lists(PHASE, min_size=1, max_size=2) | st.just([]),
        "blocking_authority": AUTHORITY,
    }
)
ITEMS = {"gw-1": ["auth"], "gw-2": [], "gw-3": ["author-tools"]}
TRANSITION = st.builds(Transition, st.just("phase"), PHASE) | st.builds(
    Transition, st.sampled_from(["start", "close"]), st.sampled_from(sorted(ITEMS))
)
# Both checks always find something here: every item is a bare P1 bug, and none is ever closed.
CHECKS = [
    {"signal": "no_description", "guards": ["start", "close"]},
    {"signal": "open_critical_bugs", "guards": ["phase"]},
]


class Workspace(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.loop, self.stack = (
            Path(tempfile.mkdtemp()),
            asyncio.Runner(),
            AsyncExitStack(),
        )
        self.do, self.files, self.phase, self.moves = self.loop.run, {}, "building", 0

    def teardown(self):
        self.do(self.stack.aclose())
        self.loop.close()
        shutil.rmtree(self.folder)

    def write(self, name, /, **fields):
        self.files[name] = {"id": name, **self.files.get(name, {}), **fields}
        (self.folder / ".gemba/personas" / f"{name}.toml").write_text(
            tomli_w.dumps(self.files[name])
        )

    @initialize(purviews=st.lists(PURVIEW, min_size=2, max_size=5))
    def begin(self, purviews):
        (self.folder / ".gemba/personas").mkdir(parents=True)
        lens = {"triggers": ["no_description"], "volunteer_mode": "always"}
        self.purviews = {f"p{n}": purview for n, purview in enumerate(purviews)}
        for name, purview in self.purviews.items():
            gate = {"domain": name, "checks": CHECKS, **purview}
            self.write(
                name, name=name, role=name, variety="manager", purview=gate, perspective=lens
            )
        self.write("talker", name="T", role="Talker", perspective=lens)
        self.session = self.do(self.stack.enter_async_context(open_session(self.folder)))
        for title, labels in ITEMS.items():
            self.do(items.add(self.session, title, kind="bug", priority="1", labels=labels))

    def judge(self, transition, effort=judging.Effort.SIGNALS):
        self.do(sync(self.session))
        return self.do(judging.judge(self.session, transition, effort))

    def result(self, transition):
        judged = self.judge(transition)
        return judged.reviewers, judged.objections, judged.holds

    def push_through(self, change, *arguments):
        """Give a change all that it asks for. Returns the answer that was accepted, if it asked."""
        first = self.do(change(self.session, *arguments, Answer()))
        if first.outcome == "done":
            return None
        answer = Answer(first.nonce, first.approvals, "Accepted" if first.violations else None)
        assert self.do(change(self.session, *arguments, answer)).outcome == "done"
        return answer

    @rule(target_phase=PHASE)
    def move(self, target_phase):
        self.answer = self.push_through(transitions.set_phase, target_phase)
        self.moves += target_phase != self.phase
        self.phase = target_phase

    @rule(mode=st.sampled_from(Mode))
    def set_mode(self, mode):
        self.push_through(transitions.set_mode, mode)

    @rule(
        name=st.sampled_from(["p0", "security", "qa", "talker"]),
        on=st.booleans(),
        cap=st.integers(0, 4),
    )
    def set_filter(self, name, on, cap):
        self.do(noise.mute(self.session, name, on))
        self.do(noise.hide(self.session, self.session.roster.get(name).perspective.category, on))
        self.do(noise.cap(self.session, cap))


def check(machine):
    run_state_machine_as_test(
        machine, settings=settings(max_examples=12, stateful_step_count=12, phases=[Phase.generate])
    )


def test_personality_changes_no_gate_result_and_no_byte_of_a_verdict_request(model, monkeypatch):
    monkeypatch.setenv("GEMBAWALK_MODELS", "on")

    class Machine(Workspace):
        def requests(self, transition):
            """What is sent when nothing is remembered."""
            for table in ("verdicts", "replies"):
                self.do(self.session.db.run(f"DELETE FROM {table}"))
            model.bodies.clear()
            self.judge(transition, judging.Effort.FRESH)
            return sorted(model.bodies)

        @rule(
            name=st.sampled_from(["p0", "security", "qa", "architect"]),
            voice=VOICE,
            transition=TRANSITION,
        )
        def revoice(self, name, voice, transition):
            before = self.result(transition), self.requests(transition)
            self.write(name, personality=voice, name=f"Voice {len(voice['description'])}")
            assert (self.result(transition), self.requests(transition)) == before
            sent.extend(before[1])

    sent = []
    check(Machine)
    assert sent


def test_a_perspective_never_blocks_and_no_noise_control_changes_a_gate_result():
    class Machine(Workspace):
        @rule(transition=TRANSITION, cap=st.integers(0, 3), on=st.booleans())
        def silence(self, transition, cap, on):
            before = reviewers, objections, _ = self.result(transition)
            assert "talker" not in [*reviewers, *(each.persona for each in objections)]
            for name in {*reviewers, "talker"}:
                self.set_filter(name, on, cap)
            assert self.result(transition) == before

    check(Machine)


def test_a_dormant_purview_never_holds_and_an_active_blocking_one_always_does():
    class Machine(Workspace):
        @invariant()
        def every_transition(self):
            self.do(self.session.db.run("DELETE FROM overrides"))
            for phase in PHASES:
                self.ask(Transition("phase", phase))
            for kind in ("start", "close"):
                self.ask(Transition(kind, "gw-2"))

        def ask(self, transition):
            here = there = PHASES.index(self.phase)
            if transition.kind == "phase":
                there = PHASES.index(transition.subject)
            gated = transition.kind != "phase" or there > here
            holding = {each.persona for each in self.judge(transition).holds}
            for name, purview in self.purviews.items():
                phases = purview["active_phases"] or PHASES
                active = gated and any(phase in phases for phase in PHASES[here : there + 1])
                if not active or purview["blocking_authority"] == "advisory":
                    assert name not in holding
                elif purview["blocking_authority"] == "blocking":
                    assert name in holding

    check(Machine)


def test_every_phase_change_has_one_event_and_each_nonce_works_once():
    class Machine(Workspace):
        @rule(target_phase=PHASE)
        def there_back_and_replay(self, target_phase):
            start = self.phase
            self.move(target_phase)
            spent = self.answer
            self.move(start)
            if spent:
                with pytest.raises(GembaError, match="already been used"):
                    self.do(transitions.set_phase(self.session, target_phase, spent))
            log = self.do(audit.latest(self.session, None, "phase."))
            assert len(log) == self.moves
            assert ["building", *(e.data["to"] for e in log)] == [
                *(e.data["from"] for e in log),
                self.phase,
            ]

    check(Machine)


def test_a_nonce_works_once_when_processes_race_for_it(project):
    project.confirmed("mode", "set", "supervised")
    project.json("share")
    # Taking a record over alters nothing that was shown, so there only the nonce stops the others.
    for words, event in (
        (["share", "--take"], "record.taken_over"),
        (["phase", "set", "design"], "phase."),
    ):
        nonce = project.json(*words, code=4)["nonce"]
        racers = [project.spawn(*words, "--confirm", nonce) for _ in range(5)]
        assert sorted(racer.wait() for racer in racers) == [0, 1, 1, 1, 1]
        assert len(project.events(event)) == 1


def test_the_project_manager_has_no_purview_and_no_coach_is_blocking():
    class Machine(Workspace):
        @rule(
            name=st.sampled_from(["project-manager", "architect", "qa", "p0"]),
            variety=st.sampled_from(["coach", "manager"]),
            authority=AUTHORITY,
        )
        def edit(self, name, variety, authority):
            old = self.files.get(name, {})
            purview = {"domain": "d", **old.get("purview", {}), "blocking_authority": authority}
            self.write(name, variety=variety, purview=purview)
            self.do(sync(self.session))
            forbidden = name == "project-manager" or (variety, authority) == ("coach", "blocking")
            assert any(name in problem.file for problem in self.session.roster.broken) == forbidden
            for persona in (
                *self.session.roster.personas,
                *self.do(roster.gatekeepers(self.session)),
            ):
                if persona.purview:
                    assert persona.id != "project-manager"
                    assert (persona.variety, persona.purview.blocking_authority) != (
                        "coach",
                        "blocking",
                    )

    check(Machine)


def test_security_and_no_other_purview_wakes_by_label_in_every_phase():
    class Machine(Workspace):
        @rule(kind=st.sampled_from(["start", "close"]))
        def compare(self, kind):
            auth, plain, author = (
                set(self.judge(Transition(kind, item)).reviewers) for item in ITEMS
            )
            assert auth - plain == {"security"}
            assert author == plain

        @rule()
        def try_to_wake_another(self):
            purview = self.files["p0"]["purview"]
            self.write("p0", purview=purview | {"wakes_on_auth_label": True})
            self.compare("close")
            assert "only the auth domain" in str(self.session.roster.broken[0])
            self.write("p0", purview=purview)
            self.do(sync(self.session))

    check(Machine)
