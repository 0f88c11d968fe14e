"""Commands about the workspace as a whole."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from gembawalk.cli import output
from gembawalk.cli.command import Offline, Run, command
from gembawalk.domain import wire
from gembawalk.domain.base.dates import minute

app = typer.Typer()


@app.command("demo")
def demo(
    context: typer.Context,
    keep: Annotated[
        Path | None,
        typer.Argument(metavar="[DIR]", help="Make it in this new folder."),
    ] = None,
    offline: Offline = False,
) -> None:
    """Walk a generated sample project."""
    from gembawalk.cli.app import walk_or_agenda
    from gembawalk.demo import sample_project

    def main() -> int:
        folder = sample_project(keep)
        code = walk_or_agenda(
            context.obj._replace(folder=folder, offline=offline or context.obj.offline)
        )
        output.say(f"To come back to the demo: gembawalk -C {shlex.quote(str(folder))}")
        return code

    raise typer.Exit(output.guarded(main))


@command(app.command("log"))
async def log(
    run: Run,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the last N.", metavar="N")] = None,
    kind: Annotated[str, typer.Option("--type", help="Only types that start with this.")] = "",
) -> None:
    """Show the audit log, oldest first."""
    from gembawalk.core.backlog import audit

    await run.sync()
    events = await audit.latest(run.session, limit, kind)
    rows = (
        ("!!" if e.override else "", minute(e.at), e.type, e.actor, e.data.get("item") or "", e)
        for e in events
    )
    lines = () if run.as_json else output.table(rows)
    run.show([*map(wire.plain, events)], lines, "Nothing has happened yet.")


@command(app.command("doctor"), warn=False)
async def doctor(
    run: Run,
    live: Annotated[bool, typer.Option("--live", help="Make one tiny call at each tier.")] = False,
) -> None:
    """Check the set-up. Exits 1 if something is broken."""
    from gembawalk.core.setup import doctor

    found = await doctor.examine(run.session)
    found += await doctor.call_each_tier(run.session) if live else []
    found.append(doctor.Diagnosis("python", "ok", sys.version.split()[0]))
    run.show([*map(wire.plain, found)], output.table((d.state, d.name, d.detail) for d in found))
    run.code = output.ERROR if any(each.state == "error" for each in found) else output.DONE


@command(app.command("backup"))
async def backup(
    run: Run, target: Annotated[Path | None, typer.Argument(help="A new file, or a folder.")] = None
) -> None:
    """Copy the workspace's state. To restore it, copy that file back."""
    from gembawalk.core.setup import backup

    path, state = await backup.backup(run.session, target), run.session.workspace.database
    run.show(
        {"path": str(path), "restore_to": str(state)},
        [f"Wrote {path}", f"To restore it, copy it to {state}"],
    )
