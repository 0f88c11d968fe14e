"""Commands that set gembawalk up in other tools."""

from typing import Annotated

import typer

from gembawalk.cli import output
from gembawalk.cli.command import Invocation, command, group
from gembawalk.cli.confirm import agrees
from gembawalk.core.install import claude_code, file_edits, git_hook
from gembawalk.core.routing import lead_persona
from gembawalk.domain.base.events import EventType

app = typer.Typer()
install = group(app, "install", "Set gembawalk up in Claude Code or git.")

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")]
Uninstall = Annotated[bool, typer.Option("--uninstall", help="Take it out again.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


async def _preview_and_apply(
    cli: Invocation, plan: file_edits.Plan, event: EventType, dry: bool, remove: bool, yes: bool
) -> None:
    changes = []
    for step in plan.changes:
        if isinstance(step, file_edits.Move):
            changes.append(("move", step.path, [f"to {step.to}"]))
        elif not step.quiet:
            changes.append((step.action, step.path, step.diff()))
    if not cli.as_json:
        for action, path, diff in changes:
            output.show([f"{action.capitalize()} {path}", *(f"    {line}" for line in diff)])
    for note in plan.notes:
        output.say(f"note: {note}")
    apply = bool(changes) and not dry and (yes or not cli.can_ask or agrees("Go ahead?"))
    if apply:
        await file_edits.apply(cli.session, plan, event)
        if not remove:  # the router is trained now, so that the first hook need not wait for it
            await lead_persona.router(cli.session)
    if changes:
        ending = ("Uninstalled." if remove else "Installed.") if apply else "Nothing was changed."
    else:
        ending = "It is not installed." if remove else "It is already installed."
    listed = [{"action": action, "path": str(path), "diff": diff} for action, path, diff in changes]
    cli.show({"applied": apply, "changes": listed}, [ending])


@command(install.command("claude-code"))
async def install_claude_code(
    cli: Invocation, dry_run: DryRun = False, uninstall: Uninstall = False, yes: Yes = False
) -> None:
    """Add the gate and prompt hooks, the /persona-* commands and the MCP server."""
    plan = await claude_code.plan(cli.session, remove=uninstall)
    event = EventType.CLAUDE_CODE_UNINSTALLED if uninstall else EventType.CLAUDE_CODE_INSTALLED
    await _preview_and_apply(cli, plan, event, dry_run, uninstall, yes)


@command(install.command("git-hook"))
async def install_git_hook(
    cli: Invocation, dry_run: DryRun = False, uninstall: Uninstall = False, yes: Yes = False
) -> None:
    """Add a post-commit hook that records each commit and suggests a persona."""
    plan = await git_hook.plan(cli.session, remove=uninstall)
    event = EventType.GIT_HOOK_UNINSTALLED if uninstall else EventType.GIT_HOOK_INSTALLED
    await _preview_and_apply(cli, plan, event, dry_run, uninstall, yes)
