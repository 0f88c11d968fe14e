"""The trackers that are installed, and those of them that a workspace uses."""

import asyncio
from collections.abc import Callable

from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.items import BEADS, BUILTIN, GITHUB, UNTRACKED_SOURCES
from gembawalk.trackers import plugins
from gembawalk.trackers.beads.tracker import Beads
from gembawalk.trackers.builtin import Builtin
from gembawalk.trackers.github.detect import GitHubDetector
from gembawalk.trackers.guard import Broken, Guarded, blaming
from gembawalk.trackers.source import Source
from gembawalk.trackers.tracker import Context, Tracker

# These are not entry points, so that they work whatever state the packages' metadata is in.
_BUNDLED: dict[str, type[Tracker]] = {
    BUILTIN: Builtin,
    BEADS: Beads,
    GITHUB: GitHubDetector,  # type: ignore[type-abstract]
}


class Registry:
    """One session's trackers."""

    def __init__(self) -> None:
        self.classes = dict(_BUNDLED)
        self._declared: plugins.Declared | None = None
        self._opened: dict[str, Tracker | None] = {}

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*_BUNDLED, *(self._declared or ())]))

    def title(self, name: str) -> str:
        return (name in self.classes and self.classes[name].title) or name

    async def detect(self, workspace: Workspace, context: Callable[[str], Context]) -> list[Source]:
        """Return the trackers that the workspace uses, and a stand-in for each broken plug-in."""
        if self._declared is None:
            self._declared = await asyncio.to_thread(plugins.declared, workspace)
        found: list[Source | None] = [await self._open(context(name)) for name in _BUNDLED]
        for name, targets in self._declared.items():
            if name in _BUNDLED or name in UNTRACKED_SOURCES:
                cause = f"{', '.join(sorted(targets))} takes a name that is already taken"
                found.append(Broken(context(f"{name} plug-in").state, cause))
            else:
                found.append(await self._open_plugin(context(name), targets))
        return [source for source in found if source]

    async def _open(self, context: Context) -> Tracker | None:
        name = context.state.name
        if not self.classes[name].is_present(context):
            self._opened.pop(name, None)
        elif name not in self._opened:
            self._opened[name] = await self.classes[name].open(context)
        return self._opened.get(name)

    async def _open_plugin(self, context: Context, targets: set[str]) -> Source | None:
        name, workspace = context.state.name, context.workspace
        try:
            with blaming(name):
                if name not in self.classes:
                    self.classes[name] = await asyncio.to_thread(plugins.load, targets, workspace)
                tracker = await self._open(context)
                return None if tracker is None else Guarded(context, tracker)
        except GembaError as error:
            return Broken(context.state, str(error))
