"""Find the lines that two versions share, in a time that grows with their length and no faster."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence

Pair = tuple[int, int]
_MAX_DEPTH = 12


def matching(old: Sequence[str], new: Sequence[str], depth: int = 0) -> list[Pair]:
    """Pair the places of equal lines, in order. This is the patience method, as git has it."""
    shorter = min(len(old), len(new))
    head = next((n for n in range(shorter) if old[n] != new[n]), shorter)
    tail = next((n for n in range(shorter - head) if old[-1 - n] != new[-1 - n]), shorter - head)
    old_end, new_end = len(old) - tail, len(new) - tail
    pairs = [(n, n) for n in range(head)]
    anchors = _anchors(old[head:old_end], new[head:new_end]) if depth < _MAX_DEPTH else []
    if anchors:
        i = j = head
        for next_i, next_j in [*((head + a, head + b) for a, b in anchors), (old_end, new_end)]:
            if next_i > i and next_j > j:
                between = matching(old[i:next_i], new[j:next_j], depth + 1)
                pairs += [(i + a, j + b) for a, b in between]
            pairs.append((next_i, next_j))
            i, j = next_i + 1, next_j + 1
        pairs.pop()
    return pairs + [(old_end + n, new_end + n) for n in range(tail)]


def _anchors(old: Sequence[str], new: Sequence[str]) -> list[Pair]:
    """Pair the lines that each version has once or, if there are none, each repeat in its turn."""
    if not (shared := set(old).intersection(new)):
        return []
    counts = Counter(old) + Counter(new)
    wanted = {line for line in shared if counts[line] == 2} or shared
    places: dict[str, list[int]] = {}
    for j in reversed(range(len(new))):
        if new[j] in wanted:
            places.setdefault(new[j], []).append(j)
    return _longest_in_order([(i, places[n].pop()) for i, n in enumerate(old) if places.get(n)])


def _longest_in_order(pairs: list[Pair]) -> list[Pair]:
    ends: list[int] = []
    last_of_length: list[int] = []
    before: list[int] = []
    for number, (_, j) in enumerate(pairs):
        length = bisect_left(ends, j)
        before.append(last_of_length[length - 1] if length else -1)
        ends[length : length + 1] = [j]
        last_of_length[length : length + 1] = [number]
    chain, number = [], last_of_length[-1]
    while number >= 0:
        chain.append(pairs[number])
        number = before[number]
    return chain[::-1]
