"""The HTTP routes, on a real server."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from gembawalk.domain.work.phases import Phase
from tests.support.servers import Server


@pytest.fixture
def server(project):
    with Server(project) as running:
        yield running


def test_reading_gives_what_the_command_line_prints(shop):
    offered = shop.json("perspectives", "gw-4")
    with Server(shop) as server:
        read = server.agent
        assert [each["phase"] for each in read("GET", "phases")] == [*Phase]
        assert read("GET", "project/phase") == shop.json("phase")
        for name in ("purviews", "items", "agenda", "escalations"):
            assert read("GET", name) == shop.json(name)
        assert read("GET", "items/GW-4").items() >= shop.item("gw-4").items()
        recent = read("GET", "perspectives:recent?item=gw-4")
        assert offered
        assert [note["text"] for note in recent] == [n["text"] for n in offered[::-1]]
        assert read("GET", "perspectives:recent?limit=1") == recent[:1]
        assert "no item 'gw-0'" in read("GET", "items/gw-0", status=404)["error"]


def test_a_phase_change_is_previewed_approved_and_confirmed_once(project, server):
    patch, body = server.operator, {"phase": "validating"}
    first = patch.send("PATCH", "project/phase", body)
    preview, nonce = first.json, first.headers["X-GEMBA-Confirm"]
    assert first.status == 428
    assert preview == project.json("phase", "set", "validating", code=4) | {"nonce": nonce}

    refusal = patch("PATCH", "project/phase", body, nonce=nonce, status=409)
    assert "approval is missing" in refusal["error"]
    refusal = patch("PATCH", "project/phase", {"phase": "design"}, nonce=nonce, status=409)
    assert "something else" in refusal["error"]
    body["approve"] = preview["approvals"]
    assert patch("PATCH", "project/phase", body, nonce=nonce)["outcome"] == "done"
    assert (
        "already been used"
        in patch("PATCH", "project/phase", body, nonce=nonce, status=409)["error"]
    )
    assert project.json("phase")["phase"] == "validating"


def test_a_phase_change_needs_its_nonce_even_when_unsupervised(project, server):
    project.confirmed("mode", "set", "unsupervised")
    first = server.operator("PATCH", "project/phase", {"phase": "design"}, status=428)
    assert project.json("phase")["phase"] == "building"
    server.operator("PATCH", "project/phase", {"phase": "design"}, nonce=first["nonce"])
    assert project.json("phase")["phase"] == "design"


def test_a_held_item_closes_by_an_override_or_after_a_review(project, server):
    operator = server.operator
    one, other = (project.add(title, "--label", "auth") for title in ("Sign in", "Sign out"))
    operator("PATCH", "perspectives/filter", {"mute": ["security"]})
    held = operator("POST", f"items/{one}/close", status=409)
    assert [each["id"] for each in operator("GET", "violations")] == [held["violations"][0]["id"]]
    violation = f"escalations/{held['violations'][0]['id']}/answer"
    assert "cannot clear" in operator("POST", violation, {"text": "Fine"}, status=409)["error"]
    assert (
        operator("POST", f"items/{one}/close", nonce=held["nonce"], status=409)["outcome"] == "held"
    )
    operator("POST", f"items/{one}/close", {"override": "Hotfix"}, nonce=held["nonce"])
    assert project.events("purview.overridden")[0]["data"]["justification"] == "Hotfix"

    operator("POST", f"items/{other}/reviews", {"persona": "security", "note": "Read it"})
    for move in ("start", "close"):
        nonce = operator("POST", f"items/{other}/{move}", status=428)["nonce"]
        operator("POST", f"items/{other}/{move}", nonce=nonce)
    assert project.json("items") == operator("GET", "violations") == []


def test_a_whole_walk(project, server):
    operator = server.operator
    a, b, c = (project.add(title) for title in ("One", "Two", "Three"))
    assert "no walk 1" in operator("GET", "walks/1", status=404)["error"]
    assert operator("POST", "walks")["state"] == "active"
    assert {each["id"] for each in operator("GET", "walks/1/agenda")} == {a, b, c}
    assert operator("POST", "walks/1/turns", {"item": a, "text": "Why?"})[0]["kind"] == "reply"
    assert (
        operator("POST", "walks/1/consults", {"persona": "qa", "question": "Ok?"})["persona"]
        == "qa"
    )

    modify = {"item": a, "kind": "modify", "actions": [{"kind": "priority", "value": "0"}]}
    stale = operator("POST", "walks/1/decisions", modify | {"seen": "older"}, status=409)
    assert "changed since" in stale["error"]
    nonce = operator("POST", "walks/1/decisions", modify, status=428)["nonce"]
    assert (
        operator("POST", "walks/1/decisions", modify, nonce=nonce)["writes"][0]["state"]
        == "applied"
    )
    handed = operator(
        "POST", "walks/1/decisions", {"item": b, "kind": "handoff", "persona": "reviewer"}
    )
    assert handed["reply"]["persona"] == "code-reviewer"
    slip = operator(
        "POST", "walks/1/decisions", {"item": c, "kind": "reject", "until": "2w"}, status=422
    )
    assert "until" in slip["error"]

    assert operator("POST", "walks/1/pause")["state"] == "paused"
    assert operator("POST", "walks/1/resume")["state"] == "active"
    ended = operator("POST", "walks/1/end", {"label": "Friday"})
    assert ended == project.json("walk", "show")
    assert "One" in (project.root / ended["summary_path"]).read_text()
    operator("POST", "walks")
    assert "has ended" in operator("POST", "walks/1/end", status=409)["error"]
    assert [each["state"] for each in operator("GET", "walks")] == ["ended", "active"]


def test_a_filter_change_is_whole_or_nothing(project, server):
    change = {"mute": ["reviewer"], "hide": ["docs"], "cap": 1}
    assert server.operator("PATCH", "perspectives/filter", change) == project.json("cap")
    half = {"unmute": ["reviewer"], "hide": ["dogs"]}
    assert "'docs'" in server.operator("PATCH", "perspectives/filter", half, status=422)["error"]
    kept = server.agent("GET", "perspectives/filter")
    assert kept["muted"] == ["code-reviewer"]
    assert kept["hidden_categories"] == ["docs"]
    assert kept["cap"] == 1


def test_an_asker_waits_for_the_answer_but_only_so_long(server):
    asked = server.agent("POST", "escalations", {"text": "Which?", "options": ["A", "B"]})
    path = f"escalations/{asked['id']}"
    assert server.agent("GET", f"{path}?wait=0.2")["state"] == "open"
    server.agent("GET", f"{path}?wait=51", status=422)
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(server.agent, "GET", f"{path}?wait=50")
        server.operator("POST", f"{path}/answer", {"text": "2"})
        assert waiting.result()["answer"] == "B"


def test_bad_input_is_refused_with_its_cause(server):
    for body, cause in [
        (b"{", "JSON"),
        (b'{"text": "\\ud800"}', "body.text"),
        (b'{"text": "a", "\\ud800": 1}', "body"),
        ({"text": "a\0"}, "NUL"),
        ({"text": "a", "urgency": "hihg"}, "did you mean 'high'"),
        ({"text": "a", "option": ["b"]}, "body.option"),
        ({"text": "a", "options": [" "]}, "an option cannot be blank"),
    ]:
        assert cause in server.agent("POST", "escalations", body, status=422)["error"]
    plain = server.agent.send("POST", "escalations", {"text": "a"}, {"Content-Type": "text/plain"})
    assert "Content-Type" in plain.json["error"]
    assert server.agent("GET", "escalations") == []
