"""The signal library: named, pure checks that serve as triggers, rule notes and gate checks.

To add one, write a function in one of these modules and decorate it with `signal`.
The modules are imported here because that is what registers their signals.
"""

from . import backlog, code, done, interface, project, proof, security, ticket  # noqa: F401
from .registry import ITEM_SIGNALS, PROJECT_SIGNALS, SERIOUS, SIGNALS, Finding, examine

__all__ = ["ITEM_SIGNALS", "PROJECT_SIGNALS", "SERIOUS", "SIGNALS", "Finding", "examine"]
