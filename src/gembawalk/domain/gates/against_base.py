"""A backlog that is kept in git, as a gate sees it when the branch is not trusted."""

from collections.abc import Sequence

from msgspec.structs import replace

from gembawalk.domain.work.auth import names_auth
from gembawalk.domain.work.items import Item


def strictest(base: Sequence[Item], branch: Sequence[Item]) -> list[Item]:
    """A branch may add and close items. It may not take away whatever would hold a gate."""
    items = {item.id: item for item in branch}
    for old in base:
        items[old.id] = _stricter(old, items.get(old.id, old))
    return list(items.values())


def _stricter(old: Item, new: Item) -> Item:
    labels = [label for label in old.labels if names_auth(label) and label not in new.labels]
    parents = [parent for parent in old.parents if parent not in new.parents]
    new = replace(new, labels=(*new.labels, *labels), parents=(*new.parents, *parents))
    if not new.tracked:
        new = replace(new, type=old.type)
    if old.live and old.type == "bug" and old.priority <= 1:
        priority = min(old.priority, new.priority)
        new = replace(new, type=old.type, priority=priority, status=old.status)
        return replace(new, category=old.category)
    return new
