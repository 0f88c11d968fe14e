"""What model calls cost and how they feel, against a local server that answers in one second.

    uv run python -m tests.benchmarks.models [--backlog FILE] [--repository DIR]

Tokens are counted twice: as gembawalk bounds them, at three bytes each, and with the GPT-2
tokenizer if `tokenizers<1` is installed. Neither is Claude's own, which is not public.
"""

import argparse
import asyncio
import json
import os
import statistics
import tempfile
from pathlib import Path

from gembawalk.core.backlog import work
from gembawalk.core.notes import model_notes, perspectives
from gembawalk.core.sync import sync
from gembawalk.core.walk import agenda, briefs
from gembawalk.demo import sample_project
from gembawalk.domain.base.text import contains_quote
from gembawalk.domain.notes.choosing import signals_named
from gembawalk.domain.notes.note import Occasion
from gembawalk.domain.prompts import context
from gembawalk.domain.signals import examine
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import Evidence
from gembawalk.domain.work.items import GIT, Item
from gembawalk.llm.client import price
from gembawalk.llm.request import Usage
from gembawalk.trackers.git import patches
from gembawalk.trackers.git.commands import Git
from tests.benchmarks import workload
from tests.support.messages import MessagesServer
from tests.support.project import COMMAND, Project
from tests.support.terminal import Terminal

MOVES = 6


def counters():
    found = {"three bytes a token": context.tokens}
    try:
        from tokenizers import Tokenizer
    except ImportError:
        return found
    gpt2 = Tokenizer.from_pretrained("openai-community/gpt2")
    return found | {"GPT-2": lambda text: len(gpt2.encode(text).ids)}


def whole(request):
    return request.system + request.prompt + json.dumps(request.get("output_config", ""))


def cost(requests, count, reply=None):
    """With every reply as long as its cap allows, unless `reply` says how long."""
    return sum(
        price("anthropic", r["model"], Usage(count(whole(r)), reply or r["max_tokens"]))
        for r in requests
    )


async def hear_the_agenda(project):
    async with project.session() as session:
        await sync.sync(session)
        speaker_context, entries = (
            await perspectives.speaker_context(session),
            (await agenda.build(session)).entries,
        )

        async def get_notes(found):
            brief = await briefs.brief(session, found)
            await asyncio.gather(
                perspectives.get_notes(session, speaker_context, brief, Occasion.AGENDA),
                model_notes.framing(session, brief),
            )

        await asyncio.gather(
            *map(get_notes, (await work.get(session, [e.id for e in entries])).values())
        )
    return len(entries)


def next_item_is_ready(root):
    with Terminal([COMMAND], root) as terminal:
        terminal.wait_for("1 routine item")
        terminal.send("jj")  # past the question and the list, to the backlog
        ready = 0
        for _ in range(MOVES):
            terminal.drain(3)
            before = len(terminal.raw)
            terminal.send("j")
            terminal.drain(0.1)
            ready += (
                "Thoughts of the Project" in terminal.text
                and b"Asking" not in terminal.raw[before:]
            )
    return ready


async def pruning(project, repository):
    """Each commit stands for an item, with its message as the ticket."""
    async with project.session() as session:
        personas = [p for p in session.roster.personas if signals_named(p)]
    git = Git(repository)
    commits = await patches.read(git, (await git("rev-list", "--no-merges", "-60", "HEAD")).split())
    pointed = kept = 0
    ratios = []
    for commit in commits:
        body = await git("log", "-1", "--format=%b", commit.sha)
        case = Case(
            Item(commit.sha[:7], commit.subject, GIT, description=body),
            0,
            evidence=Evidence((commit,)),
        )
        lines = (line.sign + line.text for file in commit.files for line in file.lines)
        size, findings = context.tokens("\n".join([commit.subject, body, *lines])), examine(case)
        for persona in personas:
            own = [findings[name] for name in signals_named(persona) if name in findings]
            for name, budget in (
                ("note", 1000),
                ("consult", round(14_000 * 1.5 * persona.context.share)),
            ):
                text = context.build(case, persona.context, own, budget).text
                ratios.append((name, size, context.tokens(text)))
            text = context.build(case, persona.context, own, 1000).text
            pointed += len(own)
            kept += sum(contains_quote(text, found.quote) for found in own)
    for name in ("note", "consult"):
        full, sent = (sum(each[n] for each in ratios if each[0] == name) for n in (1, 2))
        median = statistics.median(1 - s / f for kind, f, s in ratios if kind == name)
        print(
            f"Context for a {name}, over {len(commits)} commits: "
            f"{1 - sent / full:.0%} smaller, {median:.0%} at the median"
        )
    print(
        f"Lines that the persona's signals point to, kept in a note's context: {kept} of {pointed}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--backlog", help="a Beads export to take the tickets' text from")
    parser.add_argument("--repository", type=Path, default=Path.cwd())
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, MessagesServer(delay=1.0) as server:
        scratch, count = Path(name), counters()
        os.environ |= {
            f"XDG_{kind}_HOME": str(scratch / kind) for kind in ("CONFIG", "CACHE", "DATA")
        }
        os.environ |= {
            "GEMBAWALK_MODELS": "on",
            "ANTHROPIC_BASE_URL": server.url,
            "ANTHROPIC_API_KEY": "x",
        }
        big = Project(workload.make(scratch / "big", 1000, 3000, options.backlog))
        print(
            f"Next item's framing and notes in its first frame: "
            f"{next_item_is_ready(sample_project(scratch / 'a', week=False))} of {MOVES}"
        )

        server.requests.clear()
        items, walk = asyncio.run(hear_the_agenda(big)), list(server.requests)
        server.requests.clear()
        Project(sample_project(scratch / "b", week=False)).run("item", "close", "gw-2")
        big.run(
            "item",
            "close",
            next(e["id"] for e in big.json("agenda") if big.item(e["id"])["commits"]),
        )
        demo_close, big_close = server.of("verdict")[:4], server.of("verdict")[4:]
        for label, counter in count.items():
            largest = max(walk, key=lambda request: counter(whole(request)))
            print(f"\nCounting {label}:")
            print(
                f"  Largest note request: {counter(whole(largest))} tokens, "
                f"at most ${cost([largest], counter):.5f}"
            )
            print(f"  {items} items, {len(walk)} calls: at most ${cost(walk, counter):.4f}")
            for what, calls in (
                ("the demo's auth item", demo_close),
                ("a large ticket", big_close),
            ):
                print(
                    f"  Closing {what}, {len(calls)} verdicts: ${cost(calls, counter, 500):.3f} "
                    f"with 500-token replies, at most ${cost(calls, counter):.3f}"
                )
        print()
        asyncio.run(pruning(big, options.repository))


if __name__ == "__main__":
    main()
