"""Which commit closed which item, as the history of the Beads export tells it."""

import asyncio
import codecs
from collections.abc import Iterable, Iterator

import msgspec

from gembawalk.domain.base.dates import instant
from gembawalk.domain.evidence.inference.clues import Closing
from gembawalk.domain.work.items import Stage, stage_of
from gembawalk.trackers.git.commands import Git

MAX_BATCH_BYTES = 64 << 20
"""Commits are compared in batches whose copies of the export, before and after, add up to this."""

_LOG = [
    "log",
    "--stdin",
    "--no-walk=unsorted",
    "--no-merges",
    "--full-history",
    "--root",
    "--no-renames",
]
_LINES = ["-U0", "--text", "--no-color", "--no-ext-diff", "--no-textconv", "--format=%x00%H %at"]


class _Record(msgspec.Struct):
    id: str
    status: str
    closed_at: str | None = None


async def read_closings(git: Git, export: str, shas: Iterable[str]) -> list[Closing]:
    """The closings in these commits. `export` is the file's path in the repository.

    An item that was reopened, or whose closing was cherry-picked, has several.
    """
    only_export = ("--", f":(literal){export}")
    raw = ["--raw", "--no-abbrev", "--format=%x00%H"]
    listing = await git(*_LOG, *raw, *only_export, stdin="\n".join(shas))
    closings: list[Closing] = []
    for batch in _batches(await _sizes(git, listing)):
        patches = await git.checked(*_LOG, *_LINES, *only_export, stdin="\n".join(batch))
        closings += await asyncio.to_thread(_parse, patches.out)
    return closings


async def _sizes(git: Git, listing: str) -> dict[str, int]:
    """The bytes that each commit makes git compare. One whose export git lacks is left out."""
    entries = (entry.split() for entry in listing.split("\0"))
    blobs = {
        words[0]: [blob for blob in words[3:5] if blob.strip("0")] for words in entries if words[1:]
    }
    found = await git(
        "cat-file",
        "--batch-check=%(objectname) %(objectsize)",
        stdin="".join(f"{blob}\n" for pair in blobs.values() for blob in pair),
    )
    size = {blob: int(n) for blob, n in map(str.split, found.splitlines()) if n.isdigit()}
    return {
        sha: sum(size[blob] for blob in pair)
        for sha, pair in blobs.items()
        if all(blob in size for blob in pair)
    }


def _batches(sizes: dict[str, int]) -> Iterator[list[str]]:
    batch: list[str] = []
    total = 0
    for sha, size in sizes.items():
        if batch and total + size > MAX_BATCH_BYTES:
            yield batch
            batch, total = [], 0
        batch.append(sha)
        total += size
    if batch:
        yield batch


def _parse(patches: bytes) -> list[Closing]:
    """An item is closed by a commit that adds a line with it closed, and removes none."""
    closings = []
    for patch in patches.split(b"\n\0"):
        header, *lines = patch.lstrip(b"\0").split(b"\n")
        added, removed = _closed(lines, b"+"), _closed(lines, b"-")
        if closed := sorted(added.keys() - removed.keys()):
            sha, at = header.decode().split()
            closings += [
                Closing(item, sha, float(at), instant(added[item].closed_at), len(closed))
                for item in closed
            ]
    return closings


def _closed(lines: list[bytes], sign: bytes) -> dict[str, _Record]:
    """The closed items on the added, or the removed, lines. Torn lines and markers are skipped."""
    closed = {}
    for line in lines:
        if line.startswith(sign):
            try:
                record = msgspec.json.decode(line[1:].removeprefix(codecs.BOM_UTF8), type=_Record)
            except (msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
                continue
            if stage_of(record.status.strip().lower()) is Stage.DONE:
                closed[record.id] = record
    return closed
