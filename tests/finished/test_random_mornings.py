"""Random mornings, played beside a plain record of which commits the operator has seen."""

import random
import time
from collections import defaultdict
from typing import NamedTuple

import pytest
from msgspec.structs import replace

from gembawalk.core.backlog import work
from gembawalk.core.changes import accepting, decisions, sending_back
from gembawalk.core.finished import queue
from gembawalk.core.sync.sync import sync
from gembawalk.core.walk import agenda, walks
from gembawalk.domain.base.dates import DAY, day
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.finished.queue import Group
from gembawalk.domain.walk.outcome import Answer
from gembawalk.domain.walk.walk import Choice, Verb
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.store import items

DAYS_OFF = (0, 0, 0, -0.01, 0.01, 3, 40)
"""How many days behind ours another machine's clock is."""


class Said(NamedTuple):
    verb: str
    item: str
    commits: frozenset
    closings: int
    walk: int


class Mornings:
    def __init__(self, project, session, draw, names):
        self.project, self.session, self.draw, self.names = project, session, draw, names
        self.commits, self.closings = defaultdict(set), defaultdict(int)
        self.said, self.walk = [], 0

    async def is_closed(self, name):
        return (await work.find(self.session, name)).item.finished

    async def move(self, name, **fields):
        item = await items.get(self.session.db, name)
        await items.save(self.session.db, replace(item, updated_at=self.session.now(), **fields))

    async def close(self, name):
        at = (self.session.now() - self.draw.choice(DAYS_OFF) * DAY) // 1
        await self.move(name, status="closed", closed_at=at)
        self.closings[name] += 1

    async def reopen(self, name):
        await self.move(name, status="open", closed_at=0.0)

    async def commit(self, name):
        files = {f"{name}-{len(self.commits[name])}.md": "Done\n"}
        age = self.draw.choice(DAYS_OFF)
        self.commits[name].add(self.project.commit(f"Write it ({name})", files, age=age))

    async def say(self, verb, name, attempt):
        try:
            if (first := await attempt(Answer())).outcome == "confirm":
                first = await attempt(Answer(first.nonce))
        except GembaError as error:
            assert "is already" in str(error) or "no decision" in str(error)
            return False
        assert first.outcome == "done"
        self.closings[name] += verb == "close"
        self.note(verb, name)
        return True

    def note(self, verb, name):
        commits = frozenset(self.commits[name])
        self.said.append(Said(verb, name, commits, self.closings[name], self.walk))

    async def accept(self, name):
        for accepted in await accepting.accept_named(self.session, [name]):
            self.note("accept", accepted)

    async def send_back(self, name):
        await self.say(
            "back", name, lambda a: sending_back.send_back(self.session, name, "No", [], a)
        )

    async def defer(self, name):
        choice = Choice(name, Verb.DEFER, until=day(self.session.now() + 7 * DAY))
        await self.say("defer", name, lambda a: decisions.decide(self.session, choice, a))

    async def close_on_the_walk(self, name):
        choice = Choice(name, Verb.MODIFY, (Action(Kind.CLOSE, name, "Done"),))
        await self.say("close", name, lambda a: decisions.decide(self.session, choice, a))

    async def undo(self, name):
        was_closed = await self.is_closed(name)
        if await self.say("undo", name, lambda a: decisions.undo(self.session, a, name)):
            self.said.pop()
            del self.said[max(n for n, each in enumerate(self.said) if each.item == name)]
            self.closings[name] += await self.is_closed(name) and not was_closed

    async def end_the_walk(self, name):
        await walks.end(self.session)
        self.project.git("clean", "-fdq", "docs")
        self.walk += 1

    def stands(self, name, *verbs):
        """Whether the last thing that was said with one of `verbs` is about the item as it is."""
        last = next((s for s in reversed(self.said) if s.item == name and s.verb in verbs), None)
        now = (self.commits[name], self.closings[name])
        return last is not None and (last.commits, last.closings) == now

    async def step(self):
        name = self.draw.choice(self.names)
        if await self.is_closed(name):
            moves = [self.reopen, self.accept, self.accept, self.send_back, self.defer, self.defer]
        else:
            moves = [self.close, self.close, self.close_on_the_walk, self.close_on_the_walk]
        move = self.draw.choice([*moves, self.commit, self.commit, self.undo, self.end_the_walk])
        await move(name)
        return f"{move.__name__} {name}"

    async def check(self, story):
        await sync(self.session)
        walk = await walks.start(self.session)
        waiting = {each.id: each for each in await queue.listed(self.session)}
        closed = [name for name in self.names if await self.is_closed(name)]
        unread = {name for name in closed if not self.stands(name, "accept", "close", "back")}
        assert waiting.keys() == unread, story
        undecided = {entry.id for entry in walk.entries} - walk.settled.keys()
        listed = await agenda.not_put_off(self.session)
        for name, found in waiting.items():
            assert {*found.seen.commits} == self.commits[name], story
            entry = name if found.group is Group.LOOK else found.group.entry_id
            assert (name in listed and entry in undecided) or self.stands(name, "defer"), story


@pytest.mark.parametrize("seed", range(3))
async def test_all_that_the_operator_has_not_seen_accepted_waits_or_was_deferred(project, seed):
    project.commit("Start", {"README.md": "A shop\n"}, age=60)
    names = [project.add(title) for title in ("Total the cart", "Print a receipt")]
    # The whole story falls in one second of our own clock.
    second, ticks = time.time() // 1, iter(range(1, 1_000_000))
    async with project.session(now=lambda: second + next(ticks) / 1e6) as session:
        mornings, story = Mornings(project, session, random.Random(seed), names), []
        await mornings.check(story)
        for _ in range(35):
            story.append(await mornings.step())
            await mornings.check(story)
