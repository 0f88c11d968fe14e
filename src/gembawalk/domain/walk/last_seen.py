"""What has changed on an item since the operator last saw it."""

from msgspec import Struct

from gembawalk.domain.base.text import count, digest, listing
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import Item


class LastSeen(Struct, frozen=True):
    """As much of an item as it takes to tell later what is new."""

    fields: dict[str, str]
    labels: tuple[str, ...]
    text: str
    comments: int
    commits: tuple[str, ...] = ()
    updated_at: float = 0.0


def of_item(item: Item, commits: tuple[str, ...] = ()) -> LastSeen:
    fields = {"status": item.status, "priority": f"P{item.priority}", "assignee": item.assignee}
    fields |= {"review": item.review, "checks": item.checks}
    text = digest(item.prose.split())
    return LastSeen(fields, item.labels, text, len(item.comments), commits, item.updated_at)


def of_case(case: Case) -> LastSeen:
    return of_item(case.item, tuple(commit.sha for commit in case.evidence.commits))


def changes(then: LastSeen, now: LastSeen) -> tuple[str, ...]:
    if now.updated_at < then.updated_at:
        return ()  # our own write has been seen, and the index has yet to catch up with it
    found = [
        f"{name} {then.fields.get(name) or 'none'} → {value or 'none'}"
        for name, value in now.fields.items()
        if value != then.fields.get(name, "")
    ]
    labels = [f"+{label}" for label in now.labels if label not in then.labels]
    labels += [f"−{label}" for label in then.labels if label not in now.labels]
    comments, commits = now.comments - then.comments, len(set(now.commits) - set(then.commits))
    found += [f"labels {listing(labels)}"] if labels else []
    found += ["text edited"] if now.text != then.text else []
    found += [count(comments, "new comment")] if comments > 0 else []
    found += [count(commits, "new commit")] if commits else []
    return tuple(found)
