"""What a model's name says about it, however a provider spells that name."""

import re

_CLAUDE = re.compile(r"claude-([a-z]+)-(\d{1,2})(?!\d)(?:-(\d{1,2})(?!\d))?")
_LAST_THAT_CAN_STOP_THINKING = {"haiku": (5, 5), "sonnet": (5, 0), "opus": (4, 8)}


def plain(model: str) -> str:
    """Return the name without a provider's region, vendor, date or revision."""
    return found[0] if (found := _CLAUDE.search(model)) else model


def can_stop_thinking(model: str) -> bool:
    """Newer models refuse a request not to think, so one that is not known is never asked."""
    if not (found := _CLAUDE.search(model)):
        return False
    family, major, minor = found.groups("0")
    return (int(major), int(minor)) <= _LAST_THAT_CAN_STOP_THINKING.get(family, (0, 0))
