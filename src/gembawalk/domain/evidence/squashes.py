"""Tell whether a branch's commits have reached the main line as another commit, by a squash."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from gembawalk.domain.base.text import digest
from gembawalk.domain.evidence.graph import Graph

Files = dict[str, tuple[str, str]]
"""What a commit changes: for each path, the blob before and the blob after, or nothing for none."""

MAX_FILES = 2000


class Run(NamedTuple):
    """A branch's commits up to `last`, from where it forked or from where it was last squashed."""

    last: str
    files: Files


def paths_key(paths: Iterable[str]) -> str:
    return digest(sorted(paths))


def runs(graph: Graph, order: Iterable[str], files: Mapping[str, Files]) -> Iterator[Run]:
    """For each commit in `order`, oldest first, the net change of the run that ends in it."""
    net: dict[str, Files] = {}
    for sha in order:
        before = net.get(graph[sha][0], {}) if graph[sha] else {}
        if len(before) > MAX_FILES:
            net[sha] = before
            continue
        both = before | {
            path: (before[path][0] if path in before else old, new)
            for path, (old, new) in files.get(sha, {}).items()
        }
        net[sha] = {path: blobs for path, blobs in both.items() if blobs[0] != blobs[1]}
        if net[sha]:
            yield Run(sha, net[sha])


def blobs_to_compare(run: Files, squash: Files) -> Iterator[str]:
    """Where the main line changed a file meanwhile, only the lines tell whether the change is there."""
    for path, blobs in run.items():
        if blobs[1] != squash[path][1]:
            yield from filter(None, (*blobs, *squash[path]))


def share_alike(run: Files, squash: Files, line_sums: Mapping[str, int]) -> float:
    """The share of the files to which both make the same change. They have the same paths."""

    def change(blobs: tuple[str, str]) -> int | None:
        if any(blob and blob not in line_sums for blob in blobs):
            return None
        return line_sums.get(blobs[1], 0) - line_sums.get(blobs[0], 0)

    def alike(ours: tuple[str, str], theirs: tuple[str, str]) -> bool:
        return ours[1] == theirs[1] or (bool(change(ours)) and change(ours) == change(theirs))

    return sum(alike(blobs, squash[path]) for path, blobs in run.items()) / len(run)
