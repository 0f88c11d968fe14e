"""Work out from the commit graph which merge, or which branch, each commit came on.

A graph maps a commit to its parents. It holds only part of the history, and a commit that it lacks
is where a walk stops. Every function takes time linear in the graph.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence

Graph = Mapping[str, Sequence[str]]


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


def merge_of(origin: str) -> str:
    """The merge in a value of `came_on`, or nothing where that is a tip."""
    return origin.removeprefix("merge ") if origin.startswith("merge ") else ""
