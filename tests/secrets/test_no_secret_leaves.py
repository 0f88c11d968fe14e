"""Generated secrets, in every syntax and through every front end, reach nothing that leaves."""

import json
import random
from itertools import cycle

import pytest
from textual.events import Paste

from gembawalk.core.models import gateway
from gembawalk.store.database import Database
from gembawalk.store.state import StateDatabase
from tests.support import secrets
from tests.support.messages import Reply, agreeable
from tests.support.project import bead
from tests.support.screen import walking
from tests.support.secrets import leaks, written
from tests.support.servers import Server, call, mcp_client

TEMPLATES = [template for _, template in secrets.SYNTAXES] + secrets.BARE_PLACES


class Story:
    """A project full of secrets. Each is new, so that a leak names the place that it came from."""

    def __init__(self, project, model, seed):
        self.project, self.model, self.rng = project, model, random.Random(seed)
        self.templates = cycle(self.rng.sample(TEMPLATES, len(TEMPLATES)))
        self.places, self.for_tracker = {}, set()

    def secret(self, place):
        vendors = [*secrets.vendor_tokens(self.rng).values()]
        made = self.rng.choice([secrets.random_secret(self.rng), self.rng.choice(vendors)])
        self.places[made[-20:]] = place  # a vendor's prefix is no secret
        return made

    def text(self, place):
        return f"About {place}: {written(next(self.templates), self.secret(place))}"

    def line(self, place):
        return " ".join(self.text(place).split())

    def tracker_text(self, place):
        """The operator means this to arrive as typed, so the state may hold it."""
        self.for_tracker.add(place)
        return self.line(place)

    def set_up(self):
        project, line = self.project, self.line
        ticket = "\n\n".join(self.text("a ticket") for _ in TEMPLATES)
        comments = [{"author": "dev", "text": self.text("a comment")} for _ in range(5)]
        fields = {"description": ticket, "notes": self.text("notes"), "comments": comments}
        project.beads(
            bead("sh-1", line("a title"), status="in_progress", labels=["auth"], **fields),
            bead("sh-2", line("a child's title"), parent="sh-1", priority=0, issue_type="bug"),
        )
        files = {}
        for path, template in secrets.SYNTAXES:
            files[path] = files.get(path, "") + written(template, self.secret(path)) + "\n"
        self.commit = project.commit(f"sh-1: {line('a subject')}\n\n{self.text('a body')}", files)
        self.item = project.add(
            self.tracker_text("a new title"),
            *["--description", self.tracker_text("a description")],
            *["--label", "auth", "--tracker", "builtin"],
        )
        project.json("models", "on")
        self.model.answer = self.answer

    def answer(self, request):
        """A consulted persona uses every tool before it answers."""
        tools = {tool["name"] for tool in request.get("tools", ())}
        if "search" in tools and len(request["messages"]) == 1:
            calls = [
                ("show_commit", {"commit": self.commit}),
                ("show_item", {"id": "sh-1"}),
                ("read_file", {"path": "settings.py"}),
                ("read_file", {"path": "pod.yaml"}),
                ("search", {"text": "e"}),
            ]
            return Reply(tool_calls=calls)
        return (
            Reply({"narrative": "It went well."})
            if "narrative" in request.fields
            else agreeable(request)
        )

    def state(self):
        return (self.project.root / ".git/gembawalk/state.db").read_text("latin-1")

    def outputs(self):
        project = self.project
        project.json("share")
        summaries = [path.name + path.read_text() for path in project.root.glob("docs/walks/*")]
        return {
            "requests": "\n".join(
                json.dumps(each, ensure_ascii=False) for each in self.model.requests
            ),
            "log": project.run("log", "--json").out,
            "summary": "".join(summaries).replace("\\", ""),
            "record": (project.root / ".gemba/record.toml").read_text(),
            "state": self.state(),
        }

    def leaked(self):
        """Each output that holds twelve characters in a row of a secret, with where that was."""
        outputs = self.outputs()
        assert all(outputs.values())
        return {
            (output, place)
            for output, text in outputs.items()
            for secret, place in self.places.items()
            if leaks(secret, text, 12) and not (output == "state" and place in self.for_tracker)
        }


async def on_the_command_line(story):
    project, text, line, item = story.project, story.text, story.line, story.item
    project.json("escalate", text("a question"), "--item", "sh-1", "--option", line("an option"))
    project.json("say", "sh-1", text("a turn"))
    project.json("answer", "esc-1", text("an answer"))
    project.json("consult", "security", text("a consult"), "--item", "sh-1")
    project.json("perspectives", "sh-1")
    project.json("walk", "topic", story.secret("a bare topic"))
    project.json("persona", "switch", "qa", "--task", text("a task"))
    project.json("review", "sh-1", "--persona", "security", "--note", text("a review"))
    project.confirmed("walk", "decide", "sh-2", "reject", "--note", text("a note"))
    comment = f"comment {story.tracker_text('a new comment')}"
    closing = ["--action", comment, "--action", f"close {story.tracker_text('a reason')}"]
    project.confirmed("walk", "decide", item, "modify", *closing, override=text("an override"))
    project.json("item", "not-auth", item, "--reason", story.secret("a bare ruling"))
    project.json("walk", "end", "--label", line("a label"))


async def over_http(story):
    text, line = story.text, story.line
    with Server(story.project) as server:
        agent, operator = server.agent, server.operator
        asker = story.secret("an asker")[-40:]
        question = {"text": text("a question"), "options": [line("an option")], "asker": asker}
        agent("POST", "escalations", question | {"item": "sh-1"})
        actions = [{"kind": "comment", "value": text("a proposed comment")}]
        proposal = {"text": text("a proposal"), "item": "sh-2", "actions": actions}
        agent("POST", "proposals", proposal)
        operator("POST", "walks")
        operator("POST", "walks/1/turns", {"item": "sh-1", "text": text("a turn")})
        operator("POST", "escalations/esc-1/answer", {"text": text("an answer")})
        operator("POST", "walks/1/consults", {"persona": "qa", "question": text("a consult")})
        operator("POST", "items/sh-1/reviews", {"persona": "security", "note": text("a review")})
        operator(
            "POST", "walks/1/decisions", {"item": "sh-2", "kind": "reject", "note": text("a note")}
        )
        closing = f"items/{story.item}/close"
        reason = {"reason": story.tracker_text("a reason")}
        held = operator("POST", closing, reason, status=409)
        operator("POST", closing, reason | {"override": text("an override")}, nonce=held["nonce"])
        operator("POST", "walks/1/end", {"label": story.secret("a label")})


async def over_mcp(story):
    text = story.text
    story.project.write("main.go", text("uncommitted work"))
    async with mcp_client(story.project) as client:
        question = {"text": text("a question"), "options": [story.line("an option")]}
        await call(client, "escalate", **question, asker=story.secret("an asker")[-40:])
        actions = [{"kind": "follow-up", "value": story.line("a proposed title")}]
        await call(client, "propose", text=text("a proposal"), item=story.item, actions=actions)
        await call(client, "detect_persona", text=text("a task"))
        await call(client, "get_perspectives", item="sh-1")
        await call(client, "get_perspectives")
    story.project.confirmed("walk", "decide", story.item, "ratify")
    story.project.json("walk", "end")


async def in_the_walk(story):
    async with walking(story.project) as walk:

        async def paste(place):
            walk.app.post_message(Paste(story.line(place)))
            await walk.pilot.pause()

        await walk.go_to("sh-1")
        await walk.press("s")
        await paste("a turn")
        await walk.press("enter")
        await walk.shows("An answer, in several words.")
        await walk.press("a")
        await paste("a topic")
        await walk.press("enter")
        await walk.shows("About a topic", "item")
        await walk.press("x", "a")
        await paste("a draft")
        await walk.until(lambda: "About a draft" in story.state())
    story.project.json("walk", "end")


FRONT_ENDS = [on_the_command_line, over_http, over_mcp, in_the_walk]


async def leaked(project, model, front_end, seed):
    story = Story(project, model, seed)
    story.set_up()
    await front_end(story)
    return story.leaked()


@pytest.mark.parametrize(("seed", "front_end"), list(enumerate(FRONT_ENDS)))
async def test_no_secret_is_sent_logged_summed_up_shared_or_stored(project, model, front_end, seed):
    assert await leaked(project, model, front_end, seed) == set()


async def test_without_the_door_they_are_found_in_the_log_and_the_state(
    project, model, monkeypatch
):
    monkeypatch.setattr(StateDatabase, "_prepared", Database._prepared)
    monkeypatch.setattr(gateway, "redact", lambda text, keep: text)
    found = await leaked(project, model, on_the_command_line, 0)
    assert found >= {("log", "a review"), ("state", "a bare topic"), ("requests", "a turn")}
