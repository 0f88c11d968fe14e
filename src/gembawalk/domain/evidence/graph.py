"""Work out from the commit graph which merge, or which branch, each commit came on.

A graph maps a commit to its parents. It holds only part of the history, and a commit that it lacks
is where a walk stops. Every function takes time linear in the graph.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from typing import TypeVar

Graph = Mapping[str, Sequence[str]]
Name = TypeVar("Name")


def oldest_first(graph: Graph, tips: Iterable[str]) -> list[str]:
    """The commits that `tips` reach, each after its parents."""
    order: dict[str, None] = {}
    entered: set[str] = set()
    stack = [tip for tip in tips if tip in graph]
    while stack:
        if (sha := stack[-1]) in entered:
            order[stack.pop()] = None
        else:
            entered.add(sha)
            stack += [p for p in reversed(graph[sha]) if p in graph and p not in entered]
    return list(order)


def _first_parents(graph: Graph, sha: str, taken: Mapping[str, str]) -> Iterator[str]:
    while sha in graph and sha not in taken:
        yield sha
        sha = graph[sha][0] if graph[sha] else ""


def came_on(graph: Graph, tips: Iterable[str]) -> dict[str, str]:
    """For each commit, the tip whose first parents it is among, or else the merge that brought it.

    An earlier tip keeps what it shares with a later one, and the innermost merge counts.
    """
    origins: dict[str, str] = {}
    for tip in tips:
        stack = [(tip, tip)]
        while stack:
            head, origin = stack.pop()
            chain = list(_first_parents(graph, head, origins))
            origins |= dict.fromkeys(chain, origin)
            # Newest first, so that the oldest merge is the first to be taken off the stack.
            stack += [(side, f"merge {sha}") for sha in chain for side in graph[sha][1:]]
    return origins


def made_before_merge(graph: Graph, origins: Mapping[str, str], merge: str) -> Iterator[str]:
    """The commits under a merge on its own side, back to the fork or to an earlier merge."""
    sha, fork = graph[merge][:2]
    while merge_of(origins.get(fork, "")) == merge:
        fork = graph[fork][0] if graph[fork] else ""
    while sha != fork and len(graph.get(sha, ())) == 1:
        yield sha
        sha = graph[sha][0]


def names_from_tips(
    graph: Graph, order: Sequence[str], tips: Mapping[str, Set[Name]]
) -> dict[str, Set[Name]]:
    """For each commit, the names of the nearest tip that has it among its first parents.

    Below a fork, a commit has only the names on which both sides agree, since the graph does not
    tell which was there first. `order` is oldest first.
    """
    names = {sha: tips[sha] for sha in order if sha in tips}
    for sha in reversed(order):
        parent = graph[sha][0] if graph[sha] else ""
        if sha in names and parent in graph and parent not in tips:
            names[parent] = names[parent] & names[sha] if parent in names else names[sha]
    return names


def merge_of(origin: str) -> str:
    """The merge in a value of `came_on`, or nothing where that is a tip."""
    return origin.removeprefix("merge ") if origin.startswith("merge ") else ""
