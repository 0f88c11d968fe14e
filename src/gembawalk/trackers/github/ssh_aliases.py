"""The real hosts behind SSH aliases. `ssh -G` reads the user's settings, and connects nowhere."""

import re
import time
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from gembawalk.domain.base.dates import DAY
from gembawalk.domain.base.errors import GembaError
from gembawalk.trackers import programs
from gembawalk.trackers.github.cache import Cache

_FILE = "aliases.json"
_SECONDS = 5


class _Resolved(Struct, frozen=True):
    host: str
    settings_changed_at: float
    at: float


async def real_hosts(aliases: set[str], cache_dir: Path) -> dict[str, str]:
    """Ask again when the settings change, and once a day for the files that they include."""
    if not aliases:
        return {}
    cache, now, changed_at = Cache(cache_dir, "ssh"), time.time(), 0.0
    with suppress(OSError):
        changed_at = (Path.home() / ".ssh/config").stat().st_mtime
    known = cache.load(_FILE, dict[str, _Resolved]) or {}
    for alias in aliases:
        old = known.get(alias)
        if not old or old.settings_changed_at != changed_at or not 0 <= now - old.at < DAY:
            # A failure must not make a tracker that was in use vanish.
            host = await _ask_ssh(alias) or (old.host if old else alias)
            known[alias] = _Resolved(host, changed_at, now)
            with suppress(GembaError):
                cache.save(_FILE, known)
    return {alias: known[alias].host for alias in aliases}


async def _ask_ssh(alias: str) -> str:
    try:
        result = await programs.run(["ssh", "-G", "--", alias], Path("/"), seconds=_SECONDS)
    except programs.ProgramError:
        return ""
    found = re.search(r"(?m)^hostname (\S+)$", result.text)
    return found[1].lower() if found else ""
