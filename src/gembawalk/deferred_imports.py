"""Load a module of the core or the layers under it only when something in it is first used.

Most of them are imported whole, as in `from gembawalk.store import walks`, and one start uses few.
Importing a name out of a module still loads it at once. None of these modules may do anything as it
is imported that another relies on.
"""

from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

_LAYERS = ("core", "trackers", "store", "config")
_named: list[str] = []


class _Deferred(ModuleType):
    def __getattr__(self, name: str) -> Any:
        return getattr(import_module(self.__name__), name)


def _stand_in(package: str, name: str) -> ModuleType:
    if name.startswith("__"):
        raise AttributeError(name)
    _named.append(f"{package}.{name}")
    return _Deferred(_named[-1])


def switch_on() -> None:
    for layer in (import_module(f"gembawalk.{name}") for name in _LAYERS):
        found = Path(layer.__path__[0]).glob("*/__init__.py")
        inner = [f"{layer.__name__}.{each.parent.name}" for each in found]
        for package in (layer, *map(import_module, inner)):
            vars(package)["__getattr__"] = partial(_stand_in, package.__name__)


def load_the_rest() -> Iterator[ModuleType]:
    """Load all that has been put off, one module for each step."""
    while _named:
        yield import_module(_named.pop())
