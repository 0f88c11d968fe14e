"""Newer versions of `bd` refuse to close or reassign someone else's item without `--force`."""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from gembawalk.config import beads
from gembawalk.config.files import content_or_empty, private_folder, replace_file
from gembawalk.config.workspace import Workspace
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.items import Item
from gembawalk.trackers.beads import bd
from gembawalk.trackers.git.commands import Git

_FIRST_VERSION_TO_REFUSE = (1, 2)


def is_refusal(error: GembaError) -> bool:
    """Whether bd refused because of who has the item, and not for a blocker or another cause."""
    return "--force" in str(error) and bool(re.search("assignee|assigned|held by", str(error)))


class Claims:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._actor: str | None = None
        """Who bd acts as. It is None while bd is not known to refuse anyone."""

    def _program(self) -> str:
        """Fingerprint the installed bd. A shim stays the same, but bd notes its own version."""
        path = Path(shutil.which("bd") or os.devnull)
        noted = beads.folders(self._workspace)[0] / ".local_version"
        return digest(bytes(path), path.stat().st_mtime_ns, content_or_empty(noted))

    async def learn(self, *, was_refused: bool = False) -> None:
        """Find out whether this bd refuses. It is asked for its version once, and that is kept."""
        root, program = self._workspace.root, self._program()
        cache = private_folder(self._workspace.cache_dir) / "bd-refuses"
        kept_for, _, refuses = content_or_empty(cache).decode(errors="replace").partition(" ")
        if was_refused or kept_for != program:
            newer = was_refused or await bd.version(root) >= _FIRST_VERSION_TO_REFUSE
            refuses = "yes" if newer else "no"
            with suppress(OSError):
                replace_file(cache, f"{program} {refuses}".encode())
        if refuses != "yes":
            self._actor = None
        elif self._actor is None:
            actor = os.getenv("BEADS_ACTOR") or os.getenv("BD_ACTOR") or ""
            with suppress(GembaError):
                actor = actor or await Git(root).maybe("config", "user.name")
            self._actor = actor or os.getenv("USER", "")

    def waiver(self, action: Action, item: Item) -> str:
        if self._actor is None or item.assignee in ("", self._actor):
            return ""
        if bd.arguments(action)[0] == "close":
            waived = "its checks for the assignee, open blockers, open children, pins and gates"
        elif action.kind is Kind.ASSIGN and action.value != item.assignee:
            waived = "its check for the assignee"
        else:
            return ""
        return (
            f"{item.id} is assigned to {item.assignee}. If bd refuses for that reason, "
            f"--force is added, which waives {waived}"
        )
