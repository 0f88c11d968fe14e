"""Commands that bring personas in from elsewhere, and write them out for Claude Code."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from gembawalk.cli import output
from gembawalk.cli.command import Invocation, command
from gembawalk.cli.confirm import agrees
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.text import count, one_line

if TYPE_CHECKING:
    from gembawalk.core.install.add_personas import Addition

app = typer.Typer()


def _preview(addition: "Addition") -> Iterator[str]:
    yield f"From {addition.source}" + (f", at {addition.commit}" if addition.commit else "")
    for title, entries, otherwise in (
        ("Writes", addition.files, ""),
        ("Adds or changes the personas", addition.personas, ""),
        ("Rules", addition.rules, ""),
        ("At a gate", addition.holds, "No persona gains a say at a gate."),
        ("Runs, once you have run gembawalk trust", addition.runs, "It runs no command."),
        ("Weakens a gate, once you have run gembawalk persona accept", addition.weakens, ""),
        ("Warnings", addition.warnings, ""),
    ):
        yield from [f"{title}:"] if entries else filter(None, [otherwise])
        yield from (f"    {one_line(entry.replace(chr(10), ' ⏎ '))}" for entry in entries)


@command(app.command("add"), ["confirm"])
async def add(
    cli: Invocation,
    where: Annotated[str, typer.Argument(metavar="PATH_OR_GIT_URL")],
    ref: Annotated[str | None, typer.Option(help="The commit, tag or branch to take.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask first.")] = False,
) -> None:
    """Add personas, rules and skills from a folder or a git URL, after showing what they can do."""
    from gembawalk.core.install import add_personas, persona_source

    source = await persona_source.read(where, ref)
    addition = await add_personas.add(cli.session, source, cli.answer.nonce)
    if not cli.as_json and addition.files:
        output.show(_preview(addition))
    if addition.nonce and (yes or (cli.can_ask and agrees("Add them?"))):
        addition = await add_personas.add(cli.session, source, addition.nonce)
    if addition.outcome == "confirm":
        cli.exit_code = output.CONFIRM
        again = f" Within ten minutes, run this again with: --confirm {addition.nonce}"
        return cli.show(addition, ["Nothing was changed." + ("" if cli.can_ask else again)])
    wrote = f"Wrote {count(len(addition.files), 'file')}. Commit them to share them."
    return cli.show(addition, [wrote if addition.files else "They are already there."])


@command(app.command("export"))
async def export(
    cli: Invocation,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[PERSONA]...", help="By default, all of them.")
    ] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only list the files.")] = False,
) -> None:
    """Write personas as Claude Code subagents, in .claude/agents."""
    from gembawalk.core.install import file_edits, subagents

    plan, root = subagents.plan(cli.session, names or ()), cli.session.workspace.root
    edits = [each for each in plan.changes if isinstance(each, file_edits.Edit)]
    if edits and not dry_run:
        await file_edits.apply(cli.session, plan, EventType.PERSONAS_EXPORTED)
    files = [str(edit.path.relative_to(root)) for edit in edits if edit.after]
    removed = [str(edit.path.relative_to(root)) for edit in edits if not edit.after]
    wrote, gone = ("Would write", "Would remove") if dry_run else ("Wrote", "Removed")
    lines = [*(f"{wrote} {name}" for name in files), *(f"{gone} {name}" for name in removed)]
    cli.show({"files": files, "removed": removed}, lines, "They are up to date.")
    for note in plan.notes:
        output.say(f"note: {note}")
