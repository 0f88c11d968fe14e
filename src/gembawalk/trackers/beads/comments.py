"""Comments for an export that only counts them, as that of older versions of `bd` does."""

import time
from contextlib import suppress

import msgspec
from msgspec.structs import replace

from gembawalk.config.files import private_folder, replace_file
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.dates import DAY
from gembawalk.domain.work.items import Comment, Item
from gembawalk.trackers.beads import bd, jsonl

_COMMENTS_OF_CLOSED_WORK = 30 * DAY
_Comments = dict[str, tuple[Comment, ...]]


async def with_comments(workspace: Workspace, backlog: jsonl.Backlog) -> list[Item]:
    """An item's comments are fetched when their count changes, and kept."""
    cache = private_folder(workspace.cache_dir) / "beads-comments.json"
    known: _Comments = {}
    with suppress(OSError, msgspec.MsgspecError):
        known = msgspec.json.decode(cache.read_bytes(), type=_Comments)
    recent = time.time() - _COMMENTS_OF_CLOSED_WORK
    counted = {
        item.id: count
        for item in backlog.items
        if (count := backlog.comment_counts[item.id]) and not item.comments
    }
    lacking = [
        item.id
        for item in backlog.items
        if item.id in counted
        and (item.live or item.updated_at > recent)
        and counted[item.id] != len(known.get(item.id, ()))
    ]
    try:
        for name in lacking:
            known[name] = await bd.comments(workspace.root, name)
    finally:
        if lacking:
            replace_file(cache, msgspec.json.encode(known))
    return [
        replace(item, comments=known.get(item.id, ())) if item.id in counted else item
        for item in backlog.items
    ]
