"""List the notes that the built-in personas give on real projects, and sample them for labelling.

    uv run python -m tests.benchmarks.notes FOLDER... [--cache DIR] [--signal NAME]...
        [--sample FILE] [--skip LABELS] [--labels LABELS]

Every item of each tracker is read, open or closed, and so is each commit that belongs to no item.
Their notes are chosen as the walk chooses them.
`--sample` writes 100 random notes with their tickets and diffs, and with no word of their rules.
`--labels` takes lines of `note<TAB>useful|noise|wrong`, and prints them by signal. No folder is changed.
"""

import argparse
import asyncio
import dataclasses
import random
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from gembawalk.config.workspace import discover
from gembawalk.core.backlog import queries, work
from gembawalk.core.evidence import inference
from gembawalk.core.finished import assessing
from gembawalk.core.notes import perspectives
from gembawalk.core.session import Caller
from gembawalk.core.startup import open_session
from gembawalk.core.sync.sync import sync
from gembawalk.core.walk import agenda
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import contains_quote, digest
from gembawalk.domain.notes import choosing
from gembawalk.domain.notes.note import Note, Occasion
from gembawalk.domain.signals import examine
from gembawalk.domain.work.case import Case

SAMPLE_SIZE, SEED = 100, 1
LABELS = ("useful", "noise", "wrong")
MAX_TICKET, MAX_FILES, LINES_AROUND = 2500, 25, 25


class Said(NamedTuple):
    note: Note
    case: Case

    @property
    def id(self):
        """The same note on the same item has one id, in any copy of the project."""
        return digest(self.note.item, self.note.signal)[:8]


async def read(folder, scratch):
    """The project's notes, and the ids of its items."""
    places = {"state_dir": scratch, "cache_dir": scratch / "cache", "team_dir": scratch / "team"}
    workspace = dataclasses.replace(discover(folder), user_dir=None, **places)
    async with open_session(workspace, Caller(offline=True, read_only=True)) as session:
        await sync(session)
        await inference.catch_up(session)
        works = [w for w in await queries.listed(session, closed_too=True) if w.item.tracked]
        finished = await assessing.finished_work(session, 0)
        cases = await work.cases(session, works + [w for w in finished if not w.item.tracked])
        findings = {case.item.id: examine(case) for case in cases}
        on_agenda = {entry.id for entry in (await agenda.build(session)).entries}
        live = [findings[c.item.id] for c in cases if c.item.live and c.item.id in on_agenda]
        context = await perspectives.speaker_context(session)
    context = replace(context, said_once=frozenset(choosing.common_signals(live)))
    panels = ((c, choosing.choose(context, c, findings[c.item.id], Occasion.AGENDA)) for c in cases)
    return [Said(note, case) for case, panel in panels for note in panel.notes(0, {})], set(
        findings
    )


def ticket_lines(case):
    item, relations = case.item, case.relations
    yield f"TICKET {item.id}: P{item.priority} {item.type}, {item.status}, labels {list(item.labels)}"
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
    parser.add_argument("--cache", type=Path, help="keep what is read there, for the next run")
    parser.add_argument("--signal", action="append", default=[], help="print its notes in full")
    parser.add_argument("--sample", type=Path, help="write the notes to label there")
    parser.add_argument("--skip", type=Path, help="leave these labelled notes out of the sample")
    parser.add_argument("--labels", type=Path)
    options, notes, items = parser.parse_args(), {}, set()
    with tempfile.TemporaryDirectory() as temporary:
        for folder in map(Path.resolve, options.folders):
            (scratch := Path(options.cache or temporary, folder.name)).mkdir(
                parents=True, exist_ok=True
            )
            found, ids = asyncio.run(read(folder, scratch.resolve()))
            print(f"{folder.name}: {len(found)} notes on {len(ids)} items", flush=True)
            notes, items = {said.id: said for said in found} | notes, items | ids
    for said in (said for said in notes.values() if said.note.signal in options.signal):
        print(for_a_labeller(said))
    if options.sample:
        fresh = sorted(notes.keys() - (read_labels(options.skip) if options.skip else {}).keys())
        drawn = random.Random(SEED).sample(fresh, min(SAMPLE_SIZE, len(fresh)))
        options.sample.write_text("".join(f"{for_a_labeller(notes[id])}\n\n" for id in drawn))
    print_table(list(notes.values()), items, read_labels(options.labels) if options.labels else {})


if __name__ == "__main__":
    main()
