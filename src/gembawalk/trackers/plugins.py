"""Find the tracker classes that installed packages declare, and import them."""

import site
import sys
import time
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from importlib.util import find_spec
from operator import attrgetter
from pathlib import Path

from gembawalk.config.files import cached
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest
from gembawalk.trackers.tracker import Tracker

GROUP = "gembawalk.trackers"
_INSTALL_SECONDS = 10
Declared = dict[str, set[str]]
"""Each entry point's name, with every `module:Class` that claims it."""


def declared(workspace: Workspace) -> Declared:
    """Return the entry points. They are looked for again only when a folder of packages changes."""
    times: dict[Path, float] = {}
    # Unless it was started with -P, Python puts the script's folder or the current one first.
    for folder in map(Path, sys.path if sys.flags.safe_path else sys.path[1:]):
        with suppress(OSError):
            if _is_installed(folder, workspace):
                times[folder] = folder.stat().st_mtime
    # An installer may still be filling a folder that has only just changed.
    installing = any(0 <= time.time() - at < _INSTALL_SECONDS for at in times.values())
    key = digest([(bytes(folder), at) for folder, at in times.items()], installing)
    return cached(workspace.cache_dir / "plugins.msgpack", key, Declared, lambda: _scan(times))


def _is_installed(path: Path, workspace: Workspace) -> bool:
    """Inside the workspace, only this Python's own site-packages count, as in a `.venv`."""
    own = [*site.getsitepackages(), site.getusersitepackages()]
    return not workspace.holds(path) or any(path.is_relative_to(folder) for folder in own)


def _scan(folders: Iterable[Path]) -> Declared:
    from importlib.metadata import distributions

    found: Declared = {}
    for package in distributions(path=[str(folder) for folder in folders]):
        try:
            if GROUP in (package.read_text("entry_points.txt") or ""):
                for entry in package.entry_points.select(group=GROUP):
                    found.setdefault(entry.name.lower(), set()).add(f"{entry.module}:{entry.attr}")
        except (OSError, ValueError, TypeError, AttributeError, AssertionError):
            found.setdefault(str(package.name), set())
    return found


def load(targets: set[str], workspace: Workspace) -> type[Tracker]:
    """Import the class behind a name. Of two that claim it, neither is trusted with its items."""
    if not targets:
        raise GembaError("its package's entry_points.txt cannot be read")
    if len(targets) > 1:
        raise GembaError(f"{' and '.join(sorted(targets))} take the same name; uninstall one")
    (target,) = targets
    module, _, attribute = target.partition(":")
    spec = find_spec(module.partition(".")[0])
    places = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    if not all(_is_installed(Path(place), workspace) for place in places):
        raise GembaError(f"{target} would be loaded from the workspace's own files")
    found = attrgetter(attribute)(import_module(module))
    if not (isinstance(found, type) and issubclass(found, Tracker)):
        raise GembaError(f"{target} is not a subclass of {Tracker.__module__}.Tracker")
    return found
