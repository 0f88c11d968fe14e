"""Commands that set gembawalk up in other tools."""

from typing import TYPE_CHECKING, Annotated

import typer

from gembawalk.cli import output
from gembawalk.cli.command import Run, command
from gembawalk.domain.base.events import EventType

if TYPE_CHECKING:
    from gembawalk.core.install.file_edits import Plan

app = typer.Typer()
install = typer.Typer(help="Set gembawalk up in Claude Code or git.", no_args_is_help=True)
app.add_typer(install, name="install")

DryRun = Annotated[bool, typer.Option("--dry-run", help="Only show what would change.")]
Uninstall = Annotated[bool, typer.Option("--uninstall", help="Take it out again.")]
Yes = Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")]


async def _carry_out(
    run: Run, plan: "Plan", event: EventType, dry: bool, remove: bool, yes: bool
) -> None:
    from gembawalk.cli.confirm import agrees
    from gembawalk.core.install import file_edits

    changes = []
    for step in plan.changes:
        if isinstance(step, file_edits.Move):
            changes.append(("move", step.path, [f"to {step.to}"]))
        elif not step.quiet:
            changes.append((step.action, step.path, step.diff()))
    if not run.as_json:
        for action, path, diff in changes:
            output.show([f"{action.capitalize()} {path}", *(f"    {line}" for line in diff)])
    for note in plan.notes:
        output.say(f"note: {note}")
    apply = bool(changes) and not dry and (yes or not run.can_ask or agrees("Go ahead?"))
    if apply:
        await file_edits.apply(run.session, plan, event)
    if changes:
        ending = ("Uninstalled." if remove else "Installed.") if apply else "Nothing was changed."
    else:
        ending = "It is not installed." if remove else "It is already installed."
    listed = [{"action": action, "path": str(path), "diff": diff} for action, path, diff in changes]
    run.show({"applied": apply, "changes": listed}, [ending])


@command(install.command("claude-code"))
async def claude_code(
    run: Run, dry_run: DryRun = False, uninstall: Uninstall = False, yes: Yes = False
) -> None:
    """Add the prompt hook, the /persona-* commands and the MCP server to this project."""
    from gembawalk.core.install.claude_code import plan

    planned = await plan(run.session, remove=uninstall)
    event = EventType.CLAUDE_CODE_UNINSTALLED if uninstall else EventType.CLAUDE_CODE_INSTALLED
    await _carry_out(run, planned, event, dry_run, uninstall, yes)


@command(install.command("git-hook"))
async def git_hook(
    run: Run, dry_run: DryRun = False, uninstall: Uninstall = False, yes: Yes = False
) -> None:
    """Add a post-commit hook that records each commit and suggests a persona."""
    from gembawalk.core.install.git_hook import plan

    planned = await plan(run.session, remove=uninstall)
    event = EventType.GIT_HOOK_UNINSTALLED if uninstall else EventType.GIT_HOOK_INSTALLED
    await _carry_out(run, planned, event, dry_run, uninstall, yes)
