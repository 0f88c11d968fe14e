"""The signal library: named, pure checks that serve as triggers, rule notes and gate checks.

One that is only a pattern is a rule, under `personas/rules/`. For any other, write a function
in one of these modules and decorate it with `signal`.
The modules are imported here because that is what registers their signals.
"""

from . import (  # noqa: F401
    backlog,
    code,
    done,
    interface,
    leftovers,
    loose_ends,
    omissions,
    options,
    project,
    proof,
    security,
    shipping,
    ticket,
)
from .examining import all_signals, examine, item_signals
from .registry import ITEM_SIGNALS, PROJECT_SIGNALS, SERIOUS, SIGNALS, Finding

__all__ = [
    "ITEM_SIGNALS",
    "PROJECT_SIGNALS",
    "SERIOUS",
    "SIGNALS",
    "Finding",
    "all_signals",
    "examine",
    "item_signals",
]
