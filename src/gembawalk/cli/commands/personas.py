"""Commands about the roster."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer
from msgspec import to_builtins

from gembawalk.cli import output
from gembawalk.cli.command import Invocation, PersonaId, command, group
from gembawalk.cli.commands import persona_sharing, routing
from gembawalk.cli.confirm import settle
from gembawalk.core.setup import persona_files
from gembawalk.domain.base.text import count
from gembawalk.domain.signals import all_signals

app = typer.Typer()
persona = group(app, "persona", "List, write, share, pick and measure personas.")
persona.add_typer(persona_sharing.app)
persona.add_typer(routing.app)


@command(persona.command("list"))
async def listed(cli: Invocation) -> None:
    """List the personas of this workspace."""
    data, rows = [], []
    for each in cli.session.roster.personas:
        fields = {"id": each.id, "name": each.name, "role": each.role, "variety": each.variety}
        data.append(fields | {"category": each.perspective.category})
        authority = each.purview.blocking_authority if each.purview else "-"
        rows.append((each.id, authority, each.description or each.role))
    cli.show_table(data, rows)


@command(persona.command("show"))
async def show(cli: Invocation, name: PersonaId) -> None:
    """Show a persona, with its layers merged."""
    found = cli.session.roster.get(name)
    lens, purview, files = found.perspective, found.purview, cli.session.roster.files[found.id]
    rows = [
        ("Persona", f"{found.name}, {found.role} ({found.id}, {found.variety})"),
        ("Voice", found.personality.description),
        ("Looks for", lens.statement),
        ("Speaks", f"{lens.volunteer_mode}, at the {lens.cost_tier} tier, under {lens.category}"),
        ("Triggers", ", ".join(lens.triggers)),
        ("Cues", ", ".join(lens.cues)),
        ("Skills", ", ".join(found.skills)),
        ("Purview", purview and f"{purview.domain}: {purview.blocking_authority}, {purview.when}"),
    ]
    checks = purview.checks if purview else ()
    rows += [("Rule", f"{rule.id}: {rule.message}") for rule in found.rules]
    rows += [("Check", f"{check.name} on {', '.join(check.guards)}") for check in checks]
    rows.append(("From", ", then ".join(files)))
    # The JSON has the fields of a persona file, so its checks are whole, unlike those of `purviews`.
    cli.show_table(to_builtins(found) | {"files": files}, [row for row in rows if row[1]])


@command(persona.command("check"), warn=False)
async def check(
    cli: Invocation,
    files: Annotated[list[Path] | None, typer.Argument(help="More files to check on top.")] = None,
) -> None:
    """Check every persona file, and run its rules' examples. Exits 1 if one cannot load."""
    roster = persona_files.checked(cli.session, files or ())
    lines = [f"{'error' if each.broken else 'warning'}: {each}" for each in roster.problems]
    held = " Gated transitions are held until the errors are mended." if roster.broken else ""
    lines.append(f"{count(len(roster.personas), 'persona')} loaded.{held}")
    cli.show({"ok": not roster.broken, "problems": roster.problems}, lines)
    for problem in roster.broken if cli.as_json else ():
        output.say(f"error: {problem}")
    cli.exit_code = output.ERROR if roster.broken else output.DONE


@command(persona.command("new"))
async def new(
    cli: Invocation,
    name: Annotated[str, typer.Argument(metavar="ID")],
    user: Annotated[bool, typer.Option("--user", help="For yourself, not the team.")] = False,
) -> None:
    """Write a persona file to start from."""
    path = persona_files.create(cli.session, name, for_user=user)
    cli.show({"id": path.stem, "path": str(path)}, [f"Wrote {path}"])


@command(persona.command("accept"), ["confirm"])
async def accept(cli: Invocation) -> None:
    """Confirm a change to the persona files that weakens a gate."""
    from gembawalk.core.changes import transitions

    await settle(cli, partial(transitions.accept_roster, cli.session))


@command(persona.command("signals"))
async def signals(cli: Invocation) -> None:
    """List the signals and rules that triggers and checks can name."""
    found = [each for _, each in sorted(all_signals(cli.session.roster.rules).items())]
    data = [{"name": each.name, "about": each.about, "weight": each.weight} for each in found]
    cli.show_table(data, [(each.name, each.about) for each in found])
