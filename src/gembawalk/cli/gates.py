"""Commands about phases, modes and gates."""

import asyncio
from functools import partial
from typing import Annotated

import typer

from gembawalk.cli import output, shapes
from gembawalk.cli.command import ItemId, Json, Options, Run, command
from gembawalk.cli.confirm import CODES, Approve, Confirm, Consensus, Override, agrees, settle
from gembawalk.domain import wire
from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.base.text import count
from gembawalk.domain.gates.rule import Transition
from gembawalk.domain.personas.roster import Roster
from gembawalk.domain.work.paths import RECORD_FILE

app = typer.Typer()
phase, mode = typer.Typer(), typer.Typer()
gate = typer.Typer(help="Check a gate, for CI and git hooks.", no_args_is_help=True)
for name, group in (("phase", phase), ("mode", mode), ("gate", gate)):
    app.add_typer(group, name=name)


@command(mode.callback(invoke_without_command=True, help="Show the mode, or set it."))
@command(phase.callback(invoke_without_command=True, help="Show the phase, or set it."))
async def current(run: Run) -> None:
    now, how = await run.session.phase(), await run.session.mode()
    run.show({"phase": now, "mode": how}, [f"{now.upper()}, {how}"])


@command(phase.command("set"))
async def set_phase(
    run: Run,
    phase: str,
    confirm: Confirm = None,
    approve: Approve = None,
    override: Override = None,
    consensus: Consensus = False,
) -> None:
    """Move to ideation, design, building, validating, shipping or commercialization."""
    from gembawalk.core.changes import transitions

    attempt = partial(transitions.set_phase, run.session, phase)
    await settle(run, attempt, confirm, approve, override, consensus)


@command(mode.command("set"))
async def set_mode(
    run: Run, mode: str, confirm: Confirm = None, approve: Approve = None, override: Override = None
) -> None:
    """Change to managed, supervised or unsupervised. Gates hold in all three."""
    from gembawalk.core.changes import transitions

    await settle(run, partial(transitions.set_mode, run.session, mode), confirm, approve, override)


@command(app.command("purviews"))
async def purviews(run: Run) -> None:
    """Show who can block, and in which phases."""
    from gembawalk.core.gates import phases

    await run.sync()
    found = await phases.purviews(run.session)
    rows = [
        (
            *(
                each.persona.id,
                each.purview.blocking_authority,
                "ACTIVE" if each.active else "dormant",
            ),
            *(each.purview.domain, each.purview.when),
        )
        for each in found
    ]
    run.show([wire.purview(e.persona, e.purview, e.active) for e in found], output.table(rows))


@command(app.command("review"))
async def review(
    run: Run,
    name: ItemId,
    persona: Annotated[str, typer.Option(help="The purview that you reviewed it for.")],
    note: Annotated[str, typer.Option(help="What you looked at, and found.")],
    rotated: Annotated[
        bool, typer.Option("--rotated", help="The secrets in its diff have been replaced.")
    ] = False,
) -> None:
    """Record your review of an item's diff. It lapses when the diff changes."""
    from gembawalk.core.changes import items

    made = await items.review(run.session, name, persona, note, rotated=rotated)
    secrets = f", and {count(len(made.rotated), 'secret')} as rotated" if made.rotated else ""
    run.show(wire.plain(made), [f"Recorded a review of {made.item} for {made.persona}{secrets}."])


@gate.command("check")
def check(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[ID]", help="Check closing this.")] = None,
    to: Annotated[str | None, typer.Option(metavar="PHASE", help="Check moving there.")] = None,
    start: Annotated[bool, typer.Option("--start", help="Check starting ID instead.")] = False,
    phase: Annotated[str | None, typer.Option(metavar="CURRENT", help="Assume this phase.")] = None,
    from_ref: Annotated[
        str | None, typer.Option("--from", metavar="REF", help="Read roster and record from git.")
    ] = None,
    trust: Annotated[bool, typer.Option("--trust", help="Run the team's commands, once.")] = False,
    as_json: Json = False,
) -> None:
    """Exit 3 if a gate would hold. Nothing is changed, and no model is asked."""
    from gembawalk.core.changes import gate_check

    options: Options = context.obj

    def main() -> int:
        if (name is None) == (to is None):
            raise UsageError("give either an item's ID or --to PHASE")
        step = Transition(
            "phase" if name is None else "start" if start else "close", name or to or ""
        )
        asked = gate_check.check(options.folder, step, phase=phase, from_ref=from_ref, trust=trust)
        outcome = asyncio.run(asked)
        if as_json or options.as_json:
            output.show_json(wire.outcome(outcome))
        else:
            verdict = "Held." if outcome.violations else "Clear."
            output.show([*shapes.outcome_lines(outcome, Roster(())), verdict])
        return CODES[outcome.outcome]

    raise typer.Exit(output.guarded(main))


@command(app.command("share"))
async def share(
    run: Run,
    take: Annotated[bool, typer.Option("--take", help="Take over a teammate's record.")] = False,
    confirm: Confirm = None,
) -> None:
    """Write the phase, reviews and overrides to .gemba/record.toml, for CI and teammates."""
    from gembawalk.core.changes import transitions
    from gembawalk.core.gates import record

    if take:
        return await settle(run, partial(transitions.take_record, run.session), confirm)
    await run.sync()
    shared = await record.share(run.session)
    held = (
        f"{count(len(shared.reviews), 'review')}, {count(len(shared.overrides), 'override')}, "
        f"{count(len(shared.items), 'built-in item')}"
    )
    data = {"path": RECORD_FILE, "phase": shared.phase}
    return run.show(data, [f"Wrote {RECORD_FILE}: {shared.phase}, {held}. Commit it to share it."])


@command(app.command("trust"))
async def trust(
    run: Run, revoke: Annotated[bool, typer.Option("--revoke", help="Take it back.")] = False
) -> None:
    """Let this repository's check commands run, until its files change."""
    from gembawalk.core.gates import team_commands

    if revoke:
        await team_commands.revoke_trust(run.session)
        return run.show({"trusted": False}, ["This repository is no longer trusted."])
    request = await team_commands.trust_request(run.session)
    lines = [f"Runs: {each}" for each in request.commands]
    lines += [f"Follows Beads to: {request.redirect}"] if request.redirect else []
    if run.can_ask and lines:
        output.show(lines)
        lines = []
        if not agrees("Trust this repository?"):
            run.code = output.CONFIRM
            return None
    await team_commands.grant_trust(run.session, request)
    lines.append("Trusted, until its persona files, settings or Beads redirect change.")
    return run.show({"trusted": True, "commands": request.commands}, lines)
