"""Conversation, consults, ratings and the summary's narrative."""

import json
import os
import subprocess

import pytest

from gembawalk.domain.prompts import context
from gembawalk.llm import client
from gembawalk.tui import prefetch
from gembawalk.tui.keymap import Command
from tests.support.beads import free_port, wait_for_port
from tests.support.messages import Reply, agreeable
from tests.support.project import ROOT, needs
from tests.support.screen import walking

SECRET = "ghp_" + "Zq81" * 9


@pytest.fixture
def live(shop, model, monkeypatch):
    monkeypatch.setattr(prefetch, "DWELL_SECONDS", 0.05)
    shop.json("models", "on")
    return shop


def streamed(reply):
    return lambda request: reply if request.get("stream") else agreeable(request)


def proposing(*actions):
    wanted = [{"kind": kind, "value": value} for kind, value in actions]
    proposal = {"answer": "Do this.", "actions": wanted}
    return streamed(Reply(thinks=True, tool_calls=[("propose", proposal)]))


def looking(*calls):
    """Use the tools, then answer."""
    return lambda request: (
        Reply(tool_calls=list(calls)) if len(request["messages"]) == 1 else Reply("Seen it.")
    )


def results(model):
    return model.requests[-1]["messages"][-1]["content"]


def kept(project, item):
    return [(turn["kind"], turn["text"]) for turn in project.item(item)["conversation"]]


def test_a_proposal_from_the_conversation_changes_nothing_until_it_is_ratified(live, model):
    model.answer = proposing(("priority", "P1"), ("label", "search"))
    live.json("say", "gw-11", "Customers are leaving over this")
    assert model.requests[0]["model"] == "claude-sonnet-5-6"
    assert live.item("gw-11")["priority"] == 2
    live.confirmed("walk", "decide", "gw-11", "ratify")
    assert live.item("gw-11")["priority"] == 1
    assert live.item("gw-11")["labels"] == ["search"]


@pytest.mark.parametrize(
    "action", [("priority", "99"), ("delete", "everything"), ("answer", "no question")]
)
def test_a_proposal_that_will_not_do_is_dropped(live, model, action):
    model.answer = proposing(action)
    reply = live.json("say", "gw-11", "Well?")[0]
    assert reply["actions"] == []
    assert reply["text"].startswith("Do this.\n\n(Its proposal was dropped")


@pytest.mark.parametrize(
    ("before", "inside", "shown"),
    [
        ("", f"Rotate {SECRET} now.", "Rotate [redacted] now."),
        ("It is urgent.", None, "It is urgent."),
        ("It is urgent.", "It is urgent. Raise it.", "It is urgent. Raise it."),
        ("Yes.", "It is urgent.", "Yes.\n\nIt is urgent."),
    ],
)
def test_the_answer_survives_a_proposal_wherever_it_is_put(live, model, before, inside, shown):
    proposal = {"answer": inside, "actions": [{"kind": "priority", "value": "1"}]}
    model.answer = streamed(Reply(before, thinks=True, tool_calls=[("propose", proposal)]))
    reply = live.json("say", "gw-11", "Well?")[0]
    assert reply["text"] == shown
    assert len(reply["actions"]) == 1
    assert model.requests[0]["tools"][0]["input_schema"]["required"] == ["answer", "actions"]


def test_each_turn_of_a_consult_marks_its_end_for_the_cache_and_repeats_the_rest(live, model):
    def look_again(request):
        look = Reply(thinks=True, tool_calls=[("show_item", {"id": "gw-4"})])
        return Reply("Seen it.") if "tool_choice" in request else look

    model.answer = look_again
    live.json("consult", "qa", "Is it ready?", "--item", "gw-2")
    *looks, last = [request["messages"] for request in model.requests]
    assert len(looks) == 5
    for turns in looks:
        assert turns[-1]["content"][-1].pop("cache_control") == {"type": "ephemeral"}
        assert turns[1:] == last[1 : len(turns)]
    assert "cache_control" not in json.dumps([looks, last])
    assert len({request.system + request.prompt for request in model.requests}) == 1
    assert last[1]["content"][0] == {"type": "thinking", "thinking": "", "signature": "signed"}


def test_others_volunteer_on_a_turn_under_the_same_noise_controls(live, model):
    said = "We could change the cookie, and add a cache"
    assert [turn["persona"] for turn in live.json("say", "gw-6", said)] == [
        "project-manager",
        "optimizer",
        "security",
    ]
    live.json("mute", "security")
    model.requests.clear()
    live.json("say", "gw-6", said)
    assert "Security" not in [request.role for request in model.requests]


async def test_a_resumed_walk_carries_a_condensed_context(live, model):
    live.json("walk", "decide", "gw-12", "reject")
    live.json("say", "gw-6", "The start of it. " + "And more. " * 50 + "The end of it.")
    async with walking(live, offline=True) as walk:
        await walk.press("q")
        await walk.until(lambda: walk.app.return_value)
    live.json("walk", "start")
    live.json("say", "gw-6", "Where were we?")
    prompt = [request for request in model.requests if request.get("stream")][-1].prompt
    assert ("The start of it." in prompt) is True
    assert ("The end of it." in prompt) is False
    assert "gw-12, Let customers close their account: rejected" in prompt
    assert len(live.json("walk", "show")["transcript"]) == 4


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Reply(status=529), "overloaded"),
        (Reply("Half an ans", breaks_with="error"), "broke off in mid-answer"),
        (Reply("Half an ans", breaks_with="end"), "ended early"),
        (Reply("Half an ans", breaks_with="hang"), "no answer within 1 s"),
        (Reply("Half an ans", stop_reason="max_tokens"), "cut off"),
        (Reply("Half an ans", stop_reason="refusal"), "declined"),
        (Reply(raw=b"<html>"), "did not answer as a Messages API does"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_stream_is_one_line_and_no_part_of_it_is_kept(
    live, model, monkeypatch, reply, cause
):
    monkeypatch.setattr(client, "SILENCE_SECONDS", 1 if reply.breaks_with == "hang" else 30)
    model.answer = streamed(reply)
    result = live.run("consult", "qa", "Is it ready?", "--item", "gw-2")
    assert result.code == 1, result.err
    assert result.err.count("\n") == 1, result.err
    assert (cause in result.err) is True, result.err
    assert kept(live, "gw-2") == [("operator", "To QA: Is it ready?")]


def test_a_consult_uses_the_personas_model_and_skill(live, model):
    answer = live.json(
        "consult", "architect", "Is this sound?", "--item", "gw-2", "--skill", "design_review"
    )
    assert answer["persona"] == "architect"
    assert answer["origin"] == "claude-opus-5-6"
    assert (answer["cost_usd"] > 0) is True
    assert "the simplest alternative" in model.requests[0].system
    live.persona("qa", 'id = "qa"\n[model]\nmodel = "claude-sonnet-4-6"\nmax_tokens = 900\n')
    live.json("consult", "qa", "And you?")
    assert model.requests[1]["model"] == "claude-sonnet-4-6"
    assert model.requests[1]["max_tokens"] == 900
    assert "unknown skill of QA" in live.run("consult", "qa", "?", "--skill", "design_review").err


def test_with_no_model_a_consult_gives_rule_findings_and_says_so(shop):
    answer = shop.json("consult", "qa", "Is it ready?", "--item", "gw-2")
    assert answer["origin"] == "rules"
    assert ("changes no test" in answer["text"]) is True


def test_a_hand_off_keeps_the_answer_on_the_item(live):
    live.json("walk", "decide", "gw-4", "handoff", "--to", "debugger")
    assert kept(live, "gw-4")[-1] == ("consult", "An answer, in several words.")


def test_the_tools_show_the_real_work(live, model):
    sha = live.item("gw-2")["commits"][0]["sha"]
    model.answer = looking(
        ("read_file", {"path": "shop/tokens.py", "from_line": 6}),
        ("search", {"text": "warehouse ="}),
        ("show_commit", {"commit": sha[:8]}),
        ("show_item", {"id": "gw-4"}),
    )
    assert live.json("consult", "reviewer", "Look")["text"] == "Seen it."
    expected = (
        "6 class TokenReused",
        "shop/checkout.py:5: WAREHOUSE",
        "token_urlsafe",
        "Three wholesale",
    )
    assert [
        text in result["content"] for text, result in zip(expected, results(model), strict=True)
    ] == [True] * 4


def test_the_tools_reach_nothing_but_tracked_files_in_the_workspace(live, model, tmp_path):
    (outside := tmp_path / "outside.txt").write_text("canary outside")
    live.write(".gitignore", ".env\n")
    live.write(".env", "canary ignored")
    for name, target in (("out", outside), ("hidden", ".env"), ("config", ".git/config")):
        (live.root / name).symlink_to(target)
    live.commit(
        "Links",
        {
            "key.pem": "canary secret",
            ".beads/issues.jsonl": '{"_type": "memory", "v": "canary"}',
            "t.py": f"found = '{SECRET}'",
        },
    )
    live.write("untracked.txt", "canary untracked")
    live.write("shop/tokens.py", "canary stashed")
    live.git("stash", "-q")
    paths = [
        "out",
        "hidden",
        "config",
        ".env",
        "key.pem",
        "untracked.txt",
        "../outside.txt",
        str(outside),
        ".beads/issues.jsonl",
    ]
    refused = [("read_file", {"path": path}) for path in paths]
    refused += [
        ("show_commit", {"commit": ref}) for ref in (live.git("rev-parse", "stash"), "--output=x")
    ]
    refused += [("read_file", {"path": 7}), ("write_file", {})]
    for number in range(0, len(refused), 5):
        model.answer = looking(*refused[number : number + 5])
        live.json("consult", "security", f"Round {number}")
        assert {result["is_error"] for result in results(model)} == {True}
    model.answer = looking(
        ("search", {"text": "canar"}),
        ("read_file", {"path": "t.py"}),
        ("show_commit", {"commit": live.git("rev-parse", "HEAD")}),
    )
    live.json("consult", "security", "Last round")
    assert not [body for body in model.bodies if "canary" in body or SECRET in body]


def test_a_consult_is_bounded_in_turns_and_in_cost(live, model):
    model.answer = lambda _: Reply(tool_calls=[("search", {"text": "def"})])
    assert "still looking after 6 turns" in live.run("consult", "debugger", "Why?").err
    assert len(model.requests) == 6
    assert model.requests[-1]["tool_choice"] == {"type": "none"}
    model.requests.clear()
    model.tokens = lambda *_: (1000, 5000)
    live.settings("[budgets]\nconsult = 0.3\n")
    assert "for one consult does not cover" in live.run("consult", "debugger", "Why else?").err
    assert len(model.requests) == 2


def test_explain_shows_what_would_be_sent_and_sends_nothing(live, model):
    files = {"shop/a.py": "x = 1\n", "tests/test_a.py": "assert x\n", "prod.env": "A=b\n"}
    live.commit("More (gw-2)", files)
    words = ["consult", "reviewer", "Is this fine?", "--item", "gw-2"]
    explained = live.json(*words, "--explain")
    assert model.requests == []
    assert {(each["part"], each["why"]) for each in explained["dropped"]} >= {
        ("tests/test_a.py", "tests are pruned"),
        ("prod.env", "a secret file"),
    }
    assert explained["allowance"] == {
        "context": 8400,
        "answer": 12600,
        "adjustments": {"multi_file": 0.5},
    }
    assert 0 < explained["first_call_usd"] < explained["ceiling_usd"] == 1
    live.json(*words)
    assert model.requests[0].prompt == explained["sent"]
    assert (
        live.json("consult", "documenter", "Why?", "--explain")["allowance"]["context"]
        == 14_000 * 0.8 * 0.2
    )


def test_a_note_request_is_small_however_large_the_item(live, model):
    item = live.add(
        "Add a backfill", "--label", "auth", "--description", "Long ticket. 로그인 " * 9000
    )
    live.commit(
        f"Big ({item})",
        {"big.py": "".join(f"value_{n} = {n}\n" for n in range(5000)) + "breakpoint()\n"},
    )
    live.json("perspectives", item)
    for request in model.requests:
        assert (
            context.tokens(request.system + request.prompt + json.dumps(request["output_config"]))
            <= 1500
        )
    assert (
        "breakpoint()"
        in next(each for each in model.requests if each.role == "Code Reviewer").prompt
    )


def test_near_duplicates_are_shown_once(live, model):
    texts = {
        "QA": "No test covers a reused refresh token.",
        "Architect": "A reused refresh token has no test covering it.",
    }
    model.answer = lambda r: Reply(
        {"note": texts.get(r.role, "Who reviewed this?"), "quote": r.quotable}
    )
    assert [note["persona"] for note in live.json("perspectives", "gw-2")] == ["security", "qa"]


def test_noise_stays_gone_and_useful_notes_win_the_capped_places(shop):
    shop.json("rate", "gw-2", "security", "noise")
    assert [note["persona"] for note in shop.json("perspectives", "gw-2")] == ["qa", "architect"]
    shop.json("item", "close", "gw-2", code=3)
    shop.json("rate", "gw-2", "architect", "useful")
    shop.json("cap", "1")
    assert [note["persona"] for note in shop.json("perspectives", "gw-2")] == ["architect"]
    shop.json("rate", "gw-2", "security", "clear")
    assert [note["persona"] for note in shop.json("perspectives", "gw-2")] == ["security"]


async def test_a_persona_that_is_mostly_noise_drops_to_on_demand_and_can_come_back(project):
    # No one rule is marked often enough to go quiet by itself.
    rules = "".join(
        f'[[rules]]\nid = "{name}"\nmessage = "Look."\nlabels = ["{name}"]\n' for name in "abc"
    )
    project.persona("documentarian", f'id = "documentarian"\n{rules}')
    items = [project.add(f"Plan {n}", "--label", label) for n, label in enumerate("aabbc")]
    # Another persona's note keeps the sidebar open.
    project.persona("security", 'id = "security"\n[perspective]\ntriggers = ["unlabelled_auth"]\n')
    items.append(project.add("Sign in", "--description", "See /Users/me/plan.md"))
    for n in range(14):
        project.add(f"Other {n}", "--type", "chore")
    dropped = [
        project.json("rate", item, "documentarian", "noise")["on_demand"] for item in items[:5]
    ]
    assert dropped == [False] * 4 + [True]
    async with walking(project) as walk:
        await walk.go_to(items[5])
        assert ("on demand: Documentarian" in walk.pane("sidebar")) is True
        assert ("one person's machine" in walk.pane("sidebar")) is False
        await walk.click("Documentarian")
        await walk.shows("one person's machine", "sidebar")
        await walk.press("N")
    assert project.json("cap")["on_demand"] == []


@pytest.mark.parametrize(
    ("story", "told"), [("The epic gw-6 was turned down.", True), ("We decided 417 things.", False)]
)
def test_the_narrative_may_give_no_figure_of_its_own(live, model, story, told):
    model.answer = lambda _: Reply({"narrative": story})
    live.json("walk", "decide", "gw-6", "reject")
    summary = (live.root / live.json("walk", "end")["summary_path"]).read_text()
    assert (story in summary) == told
    assert ("Written by the Documentarian" in summary) == told


def test_doctor_live_calls_each_tier_once_and_sends_nothing_of_the_workspace(shop, model):
    model.answer = lambda request: Reply(status=404) if "opus" in request["model"] else Reply("ok")
    tiers = {each["name"]: each["state"] for each in shop.json("doctor", "--live", code=1)}
    assert [tiers[name] for name in ("haiku", "sonnet", "opus")] == ["ok", "ok", "error"]
    assert len(model.bodies) == 3
    assert ("shop" in "".join(model.bodies)) is False


async def test_the_next_item_is_prepared_and_coming_back_costs_nothing(live, model):
    live.json("item", "accept", "--routine")
    calls = []
    for _ in range(2):
        async with walking(live) as walk:
            await walk.until(
                lambda: (
                    {"gw-9", "gw-4"} <= walk.notes.framings.keys() and not walk.notes.awaiting_model
                )
            )
            calls.append(len(model.requests))
            await walk.app.walk.run_command(Command.DOWN)
            assert "Thoughts of the Debugger" in walk.pane("sidebar")
            await walk.app.walk.run_command(Command.UP)
    assert calls[0] == calls[1] > 0


async def test_holding_a_key_down_calls_nobody(live, model, monkeypatch):
    live.json("item", "accept", "--routine")
    monkeypatch.setattr(prefetch, "DWELL_SECONDS", 600)  # however long the walk takes to open
    async with walking(live) as walk:
        monkeypatch.setattr(prefetch, "DWELL_SECONDS", 1.5)
        for _ in range(9):
            await walk.app.walk.run_command(Command.DOWN)
        await walk.until(lambda: walk.notes.framings)
    assert not [r for r in model.requests if any(f"\ngw-{n}:" in r.prompt for n in (2, 4, 8, 10))]


async def test_an_answer_streams_in_and_can_be_cancelled_or_ratified(live, model):
    model.answer = streamed(Reply("The first words", breaks_with="hang"))
    async with walking(live) as walk:
        await walk.go_to("gw-11")
        await walk.press("s", *"Why?", "enter")
        await walk.shows("The first words …", "item")
        await walk.press("escape")
        await walk.until(lambda: not walk.notes.streams)
        assert kept(live, "gw-11") == [("operator", "Why?")]
        model.answer = proposing(("priority", "1"))
        await walk.press("s", *"So?", "enter")
        await walk.shows("Proposed: Set it to P1", "item")
        model.answer = agreeable
        await walk.press("c", *"growth", "enter", "enter")
        await walk.shows("An answer, in several words.", "item")
        await walk.press("r", "enter")
    assert live.item("gw-11")["priority"] == 1


def test_against_an_independent_server(shop, monkeypatch, isolated):
    """llama-server speaks the protocol, and its tiny model gives the unusable answers."""
    weights = ROOT / ".tools" / "smol.gguf"
    server, port = needs("llama-server"), free_port()
    if not weights.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the model has not been downloaded")
    options = [
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--offline",
        "--no-ui",
        "-c",
        "4096",
        "-np",
        "1",
    ]
    (own := isolated / "config" / "gembawalk").mkdir(parents=True)
    (own / "gembawalk.toml").write_text('[tiers]\nhaiku = "smol"\nsonnet = "smol"\nopus = "smol"\n')
    monkeypatch.setenv("ANTHROPIC_BASE_URL", f"http://127.0.0.1:{port}")
    monkeypatch.setattr(
        "gembawalk.core.models.gateway.DEADLINES", dict.fromkeys(("haiku", "sonnet", "opus"), 240)
    )
    shop.persona(
        "optimizer", 'id = "optimizer"\n[perspective]\ntriggers = ["speed_without_target"]\n'
    )
    monkeypatch.setattr(client, "SILENCE_SECONDS", 240)
    monkeypatch.setattr("gembawalk.core.models.gateway.ROOM_TO_THINK", 200)  # it may ramble
    shop.persona("qa", 'id = "qa"\n[model]\nmax_tokens = 40\n')
    shop.json("models", "on")
    shop.json("cap", "1")
    shop.json("walk", "start")
    command = [server, "-m", weights, *options, "--api-key", "test"]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as process:
        try:
            wait_for_port(port)
            next(line for line in process.stderr if "listening on" in line)
            monkeypatch.setenv("ANTHROPIC_API_KEY", "wrong")
            assert "the API key was refused" in shop.run("perspectives", "gw-11").err
            monkeypatch.setenv("ANTHROPIC_API_KEY", "test")
            notes = shop.run("perspectives", "gw-11", "--json")
            assert notes.code == 0
            assert [note["persona"] for note in notes.json] == ["optimizer"]
            answer = shop.run("consult", "qa", "Say hello.", "--json")
            assert answer.json["origin"] == "smol" if answer.code == 0 else "cut off" in answer.err
        finally:
            process.kill()
    assert (
        "tokens, price unknown"
        in (shop.root / shop.json("walk", "end", "--offline")["summary_path"]).read_text()
    )
