"""Work out how items stand to each other, in time linear in items and links."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence

from gembawalk.domain.work.auth import auth_label
from gembawalk.domain.work.items import Item, Relations, Work

Edges = Mapping[str, Sequence[str]]


def relate(items: Iterable[Item]) -> list[Work]:
    """Every item with its relations. Links to deleted, missing or external items are ignored."""
    known = {item.id: item for item in items}
    refs = {name: item.ref for name, item in known.items()}
    children: dict[str, list[str]] = defaultdict(list)
    blocks: dict[str, list[str]] = defaultdict(list)
    blocked_by: dict[str, list[str]] = defaultdict(list)
    for item in known.values():
        for parent in item.parents:
            if parent in known and parent != item.id:
                children[parent].append(item.id)
        for blocker in item.blockers:
            if blocker in known and item.live and known[blocker].live:
                blocked_by[item.id].append(blocker)
                blocks[blocker].append(item.id)

    blocked = _inherit(blocked_by, children)
    auth = _inherit((name for name, item in known.items() if auth_label(item.labels)), children)
    cyclic = _nodes_in_cycles(blocked_by, blocks)

    def relations(item: Item) -> Relations:
        waiting_on = blocked.get(item.id, item.id) if item.live else item.id
        return Relations(
            parents=tuple(refs[p] for p in item.parents if p in known and p != item.id),
            children=tuple(refs[child] for child in children.get(item.id, ())),
            blockers=tuple(refs[blocker] for blocker in blocked_by.get(item.id, ())),
            cleared=tuple(refs[b] for b in item.blockers if b in known and not known[b].live),
            blocked_through=None if waiting_on == item.id else refs[waiting_on],
            blocks=tuple(refs[waiter] for waiter in blocks.get(item.id, ())),
            in_cycle=item.id in cyclic,
            auth_through=auth.get(item.id, ""),
        )

    return [Work(item, relations(item)) for item in known.values()]


def _inherit(origins: Iterable[str], children: Edges) -> dict[str, str]:
    """The origins and their descendants, each with the nearest origin above it."""
    nearest = {origin: origin for origin in sorted(origins)}
    queue = deque(nearest)
    while queue:
        parent = queue.popleft()
        for child in children.get(parent, ()):
            if child not in nearest:
                nearest[child] = nearest[parent]
                queue.append(child)
    return nearest


def _nodes_in_cycles(forward: Edges, backward: Edges) -> set[str]:
    """Nodes that can reach themselves (Kosaraju's strongly connected components)."""
    seen: set[str] = set()
    finished = [node for start in forward for node in postorder(start, forward, seen)]
    seen.clear()
    cyclic: set[str] = set()
    for start in reversed(finished):
        component = list(postorder(start, backward, seen))
        if len(component) > 1 or start in forward.get(start, ()):
            cyclic.update(component)
    return cyclic


def postorder(start: str, edges: Edges, seen: set[str]) -> Iterator[str]:
    """Yield all that `start` leads to and is not yet `seen`, each after what it leads to."""
    if start in seen:
        return
    seen.add(start)
    stack = [(start, iter(edges.get(start, ())))]
    while stack:
        following = next((node for node in stack[-1][1] if node not in seen), None)
        if following is None:
            yield stack.pop()[0]
        else:
            seen.add(following)
            stack.append((following, iter(edges.get(following, ()))))
