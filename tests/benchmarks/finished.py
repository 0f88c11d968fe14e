"""How much of a project's busiest week needs a look.

    uv run python -m tests.benchmarks.finished FOLDER... [--cache DIR]

The busiest week is the seven days in which most items were closed. No folder is changed.
"""

import argparse
import asyncio
import tempfile
from bisect import bisect_left
from collections import Counter
from pathlib import Path

from gembawalk.core.backlog import queries, work
from gembawalk.core.finished import assessing
from gembawalk.domain.base.dates import DAY, day
from gembawalk.domain.finished.queue import Group
from tests.benchmarks.gates import reading


def busiest_week(works):
    closed = sorted((w for w in works if w.item.closed_at), key=lambda w: w.item.closed_at)
    times = [each.item.closed_at for each in closed]
    weeks = (closed[at : bisect_left(times, start + 7 * DAY)] for at, start in enumerate(times))
    return max(weeks, key=len)


async def measure(folder, scratch, cache):
    counts, reasons = Counter(), Counter()
    async with reading(folder, scratch, cache) as session:
        everything = await queries.listed(session, closed_too=True)
        week = busiest_week(each for each in everything if each.item.tracked and each.item.finished)
        week = list((await work.get(session, [each.item.id for each in week])).values())
        for each, case in zip(week, await work.cases(session, week), strict=True):
            found = await assessing.one(session, each, case)
            looks = found.group is Group.LOOK
            counts.update({"closed": 1, found.group.value: 1, "with work": bool(found.commits)})
            counts.update({"with work, to look at": looks and bool(found.commits)})
            reasons.update([found.reasons[0].rule] if looks else [])
    print(
        f"{folder.name}, from {day(min(w.item.closed_at for w in week))}: {dict(counts)}",
        flush=True,
    )
    return counts, reasons


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--cache", type=Path, help="keep what is read there, for the next run")
    options, total, gravest = parser.parse_args(), Counter(), Counter()
    for folder in options.folders:
        with tempfile.TemporaryDirectory() as scratch:
            cache = (options.cache or Path(scratch)) / folder.name
            counts, reasons = asyncio.run(measure(folder.resolve(), Path(scratch), cache))
        total, gravest = total + counts, gravest + reasons
    print(f"Together: {dict(total)}\nThe gravest reasons: {dict(gravest.most_common())}")
    print(
        f"{total['with work, to look at'] / total['with work']:.1%} of the items with work need a look"
    )


if __name__ == "__main__":
    main()
