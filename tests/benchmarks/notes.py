"""List the notes that the built-in personas give on real projects, and sample them for labelling.

    uv run python -m tests.benchmarks.notes FOLDER... [--days N] [--cache DIR] [--signal NAME]...
        [--sample FILE] [--size N] [--skip LABELS]... [--labels LABELS]

Every item of each tracker is read, open or closed, and so is each commit that belongs to no item.
Their notes are chosen as the walk chooses them. With `--days`, the project is also taken as it was on
that many past working days: open items on each of them, and finished work on the first that has it.
`--sample` writes 100 random notes with their tickets and diffs, and with no word of their rules.
`--labels` takes lines of `note<TAB>useful|noise|wrong`, and prints them by signal. No folder is changed.
"""

import argparse
import asyncio
import dataclasses
import random
import tempfile
from collections import Counter
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from gembawalk.config.workspace import discover
from gembawalk.core.backlog import queries, work
from gembawalk.core.evidence import hindsight, inference
from gembawalk.core.finished import assessing
from gembawalk.core.notes import perspectives
from gembawalk.core.session import Caller
from gembawalk.core.startup import open_session
from gembawalk.core.sync.sync import sync
from gembawalk.core.walk import agenda
from gembawalk.domain.base.dates import DAY, day
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import contains_quote, digest
from gembawalk.domain.notes import choosing
from gembawalk.domain.notes.note import Note, Occasion
from gembawalk.domain.signals import examine
from gembawalk.domain.work.case import Case
from tests.benchmarks.past_days import git, replay

SEED = 1
LABELS = ("useful", "noise", "wrong")
MAX_TICKET, MAX_FILES, LINES_AROUND = 2500, 25, 25


class Said(NamedTuple):
    note: Note
    case: Case
    project: str
    head: str

    @property
    def id(self):
        """The same note on the same item has one id, in any copy of the project."""
        return digest(self.note.item, self.note.signal)[:8]


async def read(folder, scratch, now, reviewed):
    """The notes on the open items and on the finished work that is not yet `reviewed`, by item."""
    places = {"state_dir": scratch, "cache_dir": scratch / "cache", "team_dir": scratch / "team"}
    scratch.mkdir(parents=True, exist_ok=True)
    workspace = dataclasses.replace(discover(folder), user_dir=None, **places)
    caller = Caller(offline=True, read_only=True)
    async with open_session(workspace, caller, lambda: now) as session:
        await sync(session)
        await inference.catch_up(session)
        works = [w for w in await queries.listed(session, closed_too=True) if w.item.tracked]
        works += [w for w in await assessing.finished_work(session, 0) if not w.item.tracked]
        cases = await work.cases(session, [w for w in works if w.item.id not in reviewed])
        findings = {c.item.id: await hindsight.reconsider(session, c, examine(c)) for c in cases}
        on_agenda = {entry.id for entry in (await agenda.build(session)).entries}
        live = [findings[c.item.id] for c in cases if c.item.live and c.item.id in on_agenda]
        context = await perspectives.speaker_context(session)
    context = replace(context, said_once=frozenset(choosing.common_signals(live)))
    reviewed |= {case.item.id for case in cases if case.item.finished}
    panels = ((c, choosing.choose(context, c, findings[c.item.id], Occasion.AGENDA)) for c in cases)
    place = folder.name, git(folder, "rev-parse", "--short", "HEAD")
    return {c.item.id: [Said(n, c, *place) for n in panel.notes(0, {})] for c, panel in panels}


def read_days(folder, cache, temporary, days):
    """Read each of the past days, and then the last commit. Finished work is read only once."""
    copy, reviewed = temporary / "past" / folder.name, set()
    for at in replay(folder, copy, days) if days else ():
        yield asyncio.run(read(copy, copy.with_name(f"{copy.name}.state"), at + DAY / 2, reviewed))
    last = int(git(folder, "log", "-1", "--format=%ct"))
    yield asyncio.run(read(folder, cache / folder.name, last + DAY / 2, reviewed))


def notes_and_items(readings, labelled):
    """Each note once, though several days show it, or a commit shows it and later its ticket."""
    notes, items = {}, set()
    for reading in readings:
        items |= reading.keys()
        for said in chain(*reading.values()):
            note = said.note
            key = (note.signal, note.where, note.evidence) if note.points_at_code else said.id
            if key not in notes or said.id in labelled:
                notes[key] = said
    return {said.id: said for said in notes.values()}, items


def ticket_lines(case):
    item, relations = case.item, case.relations
    state = f"P{item.priority} {item.type}, {item.status}, labels {list(item.labels)}"
    yield f"TICKET {item.id}: {state}" if item.tracked else f"NO TICKET, only {item.id}"
    yield item.prose[:MAX_TICKET] + (" [cut]" if len(item.prose) > MAX_TICKET else "")
    yield from (f"Comment: {each.text[:400]}" for each in item.comments[-3:])
    yield from [f"Close reason: {item.close_reason[:1500]}"] if item.close_reason else []
    for name in ("parents", "children", "blockers", "blocks"):
        yield from (f"{name}: {ref}" for ref in getattr(relations, name)[:5])
    yield from (f"same title: {ref}" for ref in case.same_title)


def diff_lines(case, note):
    path, _, number = note.where.rpartition(":")
    for commit in case.evidence.own.commits:
        yield f"COMMIT {commit.sha[:7]} {commit.subject} ({commit.how_linked or 'names the item'})"
        sizes = [f"{f.path} +{f.tally('+')} -{f.tally('-')}" for f in commit.files]
        yield f"  {len(sizes)} files: {'; '.join(sizes[:MAX_FILES])}"
        for file in (file for file in commit.files if file.path == path and not file.withheld):
            places = [i for i, n in enumerate(file.lines) if str(n.number) == number]
            at = max(
                places, key=lambda i: contains_quote(file.lines[i].text, note.evidence), default=0
            )
            yield f"  --- {path}, part of its diff"
            near = file.lines[max(0, at - LINES_AROUND) : at + LINES_AROUND]
            yield from (f"  {n.number:>4} {n.sign}{n.text[:160]}" for n in near)


def for_a_labeller(said):
    note = said.note
    lines = [
        f"======== NOTE {said.id}",
        f"IN {said.project}, as it stood at {said.head} on {day(said.case.now)}",
        f"SAYS: {note.text}",
        f"QUOTES ({note.where}): {note.evidence}",
    ]
    lines += [*ticket_lines(said.case), *diff_lines(said.case, note)]
    return redact("\n".join(lines), {commit.sha[:7] for commit in said.case.evidence.commits})


def read_labels(path):
    rows = (line.split("\t") for line in path.read_text().splitlines())
    return {row[0].strip(): row[1].strip() for row in rows if row[1:] and row[1].strip() in LABELS}


def print_table(notes, items, labels):
    counts = Counter(said.note.signal for said in notes)
    labelled = Counter((said.note.signal, labels.get(said.id)) for said in notes)
    print(f"{'signal':<26}{'notes':>6}", *(f"{label:>7}" for label in LABELS if labels))
    for signal, number in counts.most_common():
        print(f"{signal:<26}{number:>6}", *(f"{labelled[signal, n]:>7}" for n in LABELS if labels))
    totals = Counter(labels[said.id] for said in notes if said.id in labels)
    print(f"{'all':<26}{len(notes):>6}", *(f"{totals[label]:>7}" for label in LABELS if labels))
    print(f"{100 * len(notes) / len(items):.1f} notes for each 100 of {len(items)} items")


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--days", type=int, default=0, help="also take so many past working days")
    parser.add_argument("--cache", type=Path, help="keep what is read there, for the next run")
    parser.add_argument("--signal", action="append", default=[], help="print its notes in full")
    parser.add_argument("--sample", type=Path, help="write the notes to label there")
    parser.add_argument("--size", type=int, default=100, help="how many notes to sample")
    parser.add_argument(
        "--skip", type=Path, action="append", default=[], help="labels to leave out"
    )
    parser.add_argument("--labels", type=Path)
    options, notes, items = parser.parse_args(), {}, set()
    labelled = {id for path in options.skip for id in read_labels(path)}
    with tempfile.TemporaryDirectory() as temporary:
        cache = Path(options.cache or temporary).resolve()
        for folder in map(Path.resolve, options.folders):
            readings = read_days(folder, cache, Path(temporary), options.days)
            found, ids = notes_and_items(readings, labelled)
            fresh = len(found.keys() - labelled)
            print(
                f"{folder.name}: {len(found)} notes on {len(ids)} items, {fresh} fresh", flush=True
            )
            notes, items = found | notes, items | ids
    for said in (said for said in notes.values() if said.note.signal in options.signal):
        print(for_a_labeller(said))
    if options.sample:
        fresh = sorted(notes.keys() - labelled)
        drawn = random.Random(SEED).sample(fresh, min(options.size, len(fresh)))
        options.sample.write_text("".join(f"{for_a_labeller(notes[id])}\n\n" for id in drawn))
    print_table(list(notes.values()), items, read_labels(options.labels) if options.labels else {})


if __name__ == "__main__":
    main()
