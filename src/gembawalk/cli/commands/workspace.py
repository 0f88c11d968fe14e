"""Commands about the workspace as a whole."""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from gembawalk.cli import output
from gembawalk.cli.command import Invocation, Offline, command
from gembawalk.core.backlog import audit
from gembawalk.core.setup import backup
from gembawalk.domain.base.dates import minute

app = typer.Typer()


@app.command("demo")
def demo(
    context: typer.Context,
    keep: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="Make it in this new folder.")
    ] = None,
    offline: Offline = False,
) -> None:
    """Walk a generated sample project."""
    from gembawalk.cli.app import walk_or_agenda
    from gembawalk.demo import sample_project

    def main() -> int:
        folder = sample_project(keep)
        options = context.obj._replace(folder=folder, offline=offline or context.obj.offline)
        code = walk_or_agenda(options)
        output.say(f"To come back to the demo: gembawalk -C {shlex.quote(str(folder))}")
        return code

    raise typer.Exit(output.guarded(main))


@command(app.command("log"))
async def log(
    cli: Invocation,
    limit: Annotated[int | None, typer.Option(min=1, help="Only the last N.", metavar="N")] = None,
    kind: Annotated[str, typer.Option("--type", help="Only types that start with this.")] = "",
) -> None:
    """Show the audit log, oldest first."""
    await cli.sync()
    events = await audit.latest(cli.session, limit, kind)
    rows = (
        ("!!" if e.override else "", minute(e.at), e.type, e.actor, e.data.get("item") or "", e)
        for e in events
    )
    cli.show_table(events, rows, "Nothing has happened yet.")


@command(app.command("doctor"), warn=False)
async def doctor(
    cli: Invocation,
    live: Annotated[bool, typer.Option("--live", help="Make one tiny call at each tier.")] = False,
) -> None:
    """Check the set-up. Exits 1 if something is broken."""
    from gembawalk.core.setup import doctor
    from gembawalk.tui.keymap import Keymap

    found, settings = await doctor.examine(cli.session), cli.session.settings
    faults = Keymap(settings.keys, settings.commands).warnings
    found += [doctor.Diagnosis("keys", "warning", fault) for fault in faults]
    found += await doctor.call_each_tier(cli.session) if live else []
    found.append(doctor.Diagnosis("python", "ok", sys.version.split()[0]))
    cli.show_table(found, [(each.state, each.name, each.detail) for each in found])
    cli.exit_code = output.ERROR if any(each.state == "error" for each in found) else output.DONE


@command(app.command("backup"))
async def back_up(
    cli: Invocation,
    target: Annotated[Path | None, typer.Argument(help="A new file, or a folder.")] = None,
) -> None:
    """Copy the workspace's state. To restore it, copy that file back."""
    path, state = await backup.backup(cli.session, target), cli.session.workspace.database
    lines = [f"Wrote {path}", f"To restore it, copy it to {state}"]
    cli.show({"path": str(path), "restore_to": str(state)}, lines)
