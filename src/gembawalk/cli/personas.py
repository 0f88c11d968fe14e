"""Commands about the roster."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from gembawalk.cli import output, routing
from gembawalk.cli.command import PersonaId, Run, command
from gembawalk.cli.confirm import Confirm, settle
from gembawalk.domain import wire
from gembawalk.domain.base.text import count

app = typer.Typer()
persona = typer.Typer(help="List, write, pick and measure personas.", no_args_is_help=True)
app.add_typer(persona, name="persona")
persona.add_typer(routing.app)


@command(persona.command("list"))
async def listed(run: Run) -> None:
    """List the personas of this workspace."""
    personas = run.session.roster.personas
    data = [
        {
            "id": p.id,
            "name": p.name,
            "role": p.role,
            "variety": p.variety,
            "category": p.perspective.category,
        }
        for p in personas
    ]
    rows = (
        (p.id, p.purview.blocking_authority if p.purview else "-", p.description or p.role)
        for p in personas
    )
    run.show(data, output.table(rows))


@command(persona.command("show"))
async def show(run: Run, name: PersonaId) -> None:
    """Show a persona, with its layers merged."""
    found = run.session.roster.get(name)
    lens, purview, files = found.perspective, found.purview, run.session.roster.files[found.id]
    rows = [
        ("Persona", f"{found.name}, {found.role} ({found.id}, {found.variety})"),
        ("Voice", found.personality.description),
        ("Looks for", lens.statement),
        ("Speaks", f"{lens.volunteer_mode}, at the {lens.cost_tier} tier, under {lens.category}"),
        ("Triggers", ", ".join(lens.triggers)),
        ("Cues", ", ".join(lens.cues)),
        ("Skills", ", ".join(found.skills)),
        ("Purview", purview and f"{purview.domain}: {purview.blocking_authority}, {purview.when}"),
        *(
            ("Check", f"{c.name} on {', '.join(c.guards)}")
            for c in (purview.checks if purview else ())
        ),
        ("From", ", then ".join(files)),
    ]
    run.show(wire.plain(found) | {"files": files}, output.table(row for row in rows if row[1]))


@command(persona.command("check"), warn=False)
async def check(
    run: Run,
    files: Annotated[list[Path] | None, typer.Argument(help="More files to check on top.")] = None,
) -> None:
    """Check every persona file. Exits 1 if one cannot load."""
    from gembawalk.core.setup import persona_files

    roster = persona_files.checked(run.session, files or ())
    lines = [f"{'error' if each.broken else 'warning'}: {each}" for each in roster.problems]
    held = " Gated transitions are held until the errors are mended." if roster.broken else ""
    lines.append(f"{count(len(roster.personas), 'persona')} loaded.{held}")
    data = {"ok": not roster.broken, "problems": [*map(wire.plain, roster.problems)]}
    run.show(data, lines)
    for problem in roster.broken if run.as_json else ():
        output.say(f"error: {problem}")
    run.code = output.ERROR if roster.broken else output.DONE


@command(persona.command("new"))
async def new(
    run: Run,
    name: Annotated[str, typer.Argument(metavar="ID")],
    user: Annotated[bool, typer.Option("--user", help="For yourself, not the team.")] = False,
) -> None:
    """Write a persona file to start from."""
    from gembawalk.core.setup import persona_files

    path = persona_files.create(run.session, name, for_user=user)
    run.show({"id": path.stem, "path": str(path)}, [f"Wrote {path}"])


@command(persona.command("accept"))
async def accept(run: Run, confirm: Confirm = None) -> None:
    """Confirm a change to the persona files that weakens a gate."""
    from gembawalk.core.changes import transitions

    await settle(run, partial(transitions.accept_roster, run.session), confirm)


@command(persona.command("signals"))
async def signals(run: Run) -> None:
    """List the signals that triggers and checks can name."""
    from gembawalk.domain.signals import SIGNALS

    found = [SIGNALS[name] for name in sorted(SIGNALS)]
    data = [{"name": each.name, "about": each.about, "weight": each.weight} for each in found]
    run.show(data, output.table((each.name, each.about) for each in found))
