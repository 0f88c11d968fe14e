"""Put a project's accepted work through the close gate, to see how often it would be held.

    uv run python tests/benchmarks/gates.py FOLDER... [--signal NAME]... [--cache DIR]

Every closed item that has evidence is judged by the built-in personas, in the building and the
validating phase. Each objection is printed with its quote and the item's commits, to be read against
the diff. `--signal` also prints what a signal that guards no gate finds. No folder is changed.
"""

import argparse
import asyncio
import dataclasses
import tempfile
from collections import Counter
from contextlib import asynccontextmanager
from pathlib import Path

from gembawalk.config.workspace import discover
from gembawalk.core.backlog import work
from gembawalk.core.gates import judging
from gembawalk.core.session import Caller
from gembawalk.core.startup import open_session
from gembawalk.core.sync.sync import sync
from gembawalk.domain.gates.rule import Transition
from gembawalk.domain.signals import examine
from gembawalk.domain.work.phases import Phase
from gembawalk.store import values

PHASES = (Phase.BUILDING, Phase.VALIDATING)


async def closed_cases(session):
    for each in await (await session.index()).listed(closed_too=True):
        if each.item.tracked and not each.item.live:
            case = await work.case(session, each)
            if case.evidence.commits:
                yield case


async def judge(session, case):
    """Each check's objection to closing the item, and the checks whose objection holds it."""
    objections, holding = {}, set()
    for phase in PHASES:
        await values.PHASE.set(session.db, phase)
        closing = Transition("close", case.item.id)
        judged = await judging.judge(session, closing, judging.Effort.SIGNALS, case=case)
        objections |= {each.check: each for each in judged.objections}
        holding |= {each.check for each in judged.holds}
    return objections, holding


def show(kind, check, case, text, quote):
    commits = " ".join(commit.sha[:7] for commit in case.evidence.commits[-6:])
    print(f"{kind} {check} {case.item.id} [{commits}] {text}\n    > {quote}")


@asynccontextmanager
async def reading(folder, scratch, cache):
    """A session with the built-in personas, which keeps its state in `scratch`."""
    workspace = dataclasses.replace(
        discover(folder),
        state_dir=scratch,
        cache_dir=cache,
        team_dir=scratch / "team",
        user_dir=None,
    )
    async with open_session(workspace, Caller(offline=True, read_only=True)) as session:
        await sync(session)
        yield session


async def measure(folder, scratch, cache, signals):
    """Count the items, the held items, and each check's objections and holds."""
    counts = Counter()
    async with reading(folder, scratch, cache) as session:
        async for case in closed_cases(session):
            objections, holding = await judge(session, case)
            counts.update(items=1, held=bool(holding))
            for check, each in objections.items():
                counts.update({("fired", check): 1, ("held", check): check in holding})
                kind = "HOLD" if check in holding else "objection"
                show(kind, check, case, each.reason, each.evidence)
            for name, found in examine(case, set(signals) - objections.keys()).items():
                counts["fired", name] += 1
                show("note", name, case, f"{found.where}: {found.text}", found.quote)
    return counts


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--signal", action="append", default=[])
    parser.add_argument("--cache", type=Path, help="keep what is read there, for the next run")
    options, total = parser.parse_args(), Counter()
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as scratch:
            cache = (options.cache or Path(scratch)) / folder.name
            counts = asyncio.run(measure(folder.resolve(), Path(scratch), cache, options.signal))
        print(f"{folder.name}: {counts['held']} of {counts['items']} items held\n", flush=True)
        total += counts
    print(f"{'check':<24}{'fired':>6}{'held':>6}")
    for check in sorted({key[1] for key in total if isinstance(key, tuple)}):
        print(f"{check:<24}{total['fired', check]:>6}{total['held', check]:>6}")
    print(f"{total['held']} of {total['items']} items held")


if __name__ == "__main__":
    main()
