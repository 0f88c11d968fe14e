"""Make changes until killed, again and again: `python -m tests.support.churn FOLDER KILLS`.

It prints a line for each change once the core has reported it done.
"""

import asyncio
import itertools
import os
import random
import signal
import sys
import time
from pathlib import Path

from gembawalk.core.changes import decisions, items, transitions
from gembawalk.core.gates import verdicts  # noqa: F401 - loaded before forking
from gembawalk.core.startup import open_session
from gembawalk.domain.walk.outcome import Answer
from gembawalk.domain.walk.walk import Choice, Verb
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.trackers.index import importer  # noqa: F401


async def through(change, reason):
    first = await change(Answer())
    override = reason if first.violations else None
    assert (await change(Answer(first.nonce, first.approvals, override))).outcome == "done"


async def churn(folder, life, rng, progress):
    async with open_session(folder) as session:
        for step in itertools.count():
            tag, kind = f"{life}.{step}", rng.choice(["decision", "override", "phase"])
            if kind == "phase":
                target = "design" if await session.phase() == "building" else "building"
                await through(lambda a, to=target: transitions.set_phase(session, to, a), tag)
            else:
                item, _ = await items.add(session, tag, labels=["auth"])
                actions = [
                    Action(Kind.COMMENT, item, tag),
                    Action(Kind.FOLLOW_UP, item, f"after {tag}"),
                ]
                actions += [Action(Kind.CLOSE, item)] if kind == "override" else []
                choice = Choice(item, Verb.MODIFY, tuple(actions), tag)
                await through(lambda a, choice=choice: decisions.decide(session, choice, a), tag)
            os.write(1, f"{kind} {tag}\n".encode())
            os.write(progress, b".")


def main(folder, kills):
    rng = random.Random(8)
    for life in range(kills):
        begun, beginning = os.pipe()
        if (child := os.fork()) == 0:
            asyncio.run(churn(folder, life, random.Random(life), beginning))
        os.close(beginning)
        # On any machine, every fourth life gets through a change first, and the others need not.
        if life % 4 == 0:
            os.read(begun, 1)
        time.sleep(rng.uniform(0, 0.15))
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL, "it ended by itself"
        os.close(begun)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
