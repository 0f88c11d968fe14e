"""Find a workspace's GitHub repository. Every start asks, so the adapter loads only if there is one."""

from gembawalk.trackers.github import remote
from gembawalk.trackers.tracker import Context, Tracker


class GitHubDetector(Tracker):
    """Stands for the GitHub class until it is needed, and is never itself instantiated."""

    title = "GitHub"

    @classmethod
    def is_present(cls, context: Context) -> bool:
        return context.settings.github.enabled and context.workspace.in_git

    @classmethod
    async def open(cls, context: Context) -> Tracker | None:
        if not (choice := await remote.find(context.workspace, context.db)):
            return None
        from gembawalk.trackers.github.tracker import GitHub

        return GitHub(context, choice)
