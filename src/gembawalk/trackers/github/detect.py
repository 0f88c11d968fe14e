"""Whether a workspace has work on GitHub. Every start asks, so the adapter loads only if so."""

from typing import TYPE_CHECKING

from gembawalk.config.settings import Settings
from gembawalk.config.workspace import Workspace
from gembawalk.trackers.github import remote

if TYPE_CHECKING:
    from gembawalk.trackers.github.tracker import GitHub


async def detect(workspace: Workspace, settings: Settings) -> "GitHub | None":
    """The workspace's GitHub repository, if it has one. Nothing is asked of the network."""
    if not (settings.github.enabled and workspace.in_git):
        return None
    if not (repo := await remote.find(workspace.root)):
        return None
    from gembawalk.trackers.github.tracker import GitHub

    return GitHub(workspace, settings, repo)
