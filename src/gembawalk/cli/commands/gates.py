"""Commands about phases, modes and gates."""

import asyncio
from functools import partial
from typing import Annotated

import typer
from msgspec.structs import asdict

from gembawalk.cli import formatting, output
from gembawalk.cli.command import (
    GATED,
    Invocation,
    ItemId,
    Json,
    Options,
    command,
    group,
    in_agents_shell,
)
from gembawalk.cli.confirm import EXIT_CODES, agrees, settle
from gembawalk.domain import wire
from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.base.text import count, listing
from gembawalk.domain.gates.rule import Transition
from gembawalk.domain.personas.roster import Roster
from gembawalk.domain.work.paths import RECORD_FILE

app = typer.Typer()
phase, mode = group(app, "phase"), group(app, "mode")
gate = group(app, "gate", "Check a gate, for CI and git hooks.")


@command(mode.callback(invoke_without_command=True, help="Show the mode, or set it."))
@command(phase.callback(invoke_without_command=True, help="Show the phase, or set it."))
async def current(cli: Invocation) -> None:
    now = wire.Standing(await cli.session.phase(), await cli.session.mode())
    cli.show(now, [f"{now.phase.upper()}, {now.mode}"])


@command(phase.command("set"), GATED)
async def set_phase(cli: Invocation, phase: str) -> None:
    """Move to ideation, design, building, validating, shipping or commercialization."""
    from gembawalk.core.changes import transitions

    await settle(cli, partial(transitions.set_phase, cli.session, phase))


@command(mode.command("set"), ["confirm", "approve", "override"])
async def set_mode(cli: Invocation, mode: str) -> None:
    """Change to managed, supervised or unsupervised. Gates hold in all three."""
    from gembawalk.core.changes import transitions

    await settle(cli, partial(transitions.set_mode, cli.session, mode))


@command(app.command("purviews"))
async def purviews(cli: Invocation) -> None:
    """Show who can block, and in which phases."""
    from gembawalk.core.gates import phases

    await cli.sync()
    found = [wire.PurviewEntry(**asdict(each)) for each in await phases.purviews(cli.session)]
    rows = []
    for each in found:
        purview, state = each.purview, "ACTIVE" if each.active else "dormant"
        authority = purview.blocking_authority
        rows.append((each.persona.id, authority, state, purview.domain, purview.when))
    cli.show_table(found, rows)


@command(app.command("review"))
async def review(
    cli: Invocation,
    name: ItemId,
    persona: Annotated[str, typer.Option(help="The purview that you reviewed it for.")],
    note: Annotated[str, typer.Option(help="What you looked at, and found.")],
    rotated: Annotated[
        bool, typer.Option("--rotated", help="The secrets that you were shown are replaced.")
    ] = False,
) -> None:
    """Record your review of an item's diff. It lapses when the diff changes."""
    from gembawalk.core.changes import items, secrets

    made = await items.review(cli.session, name, persona, note, rotated=rotated)
    also = f", and {count(len(made.rotated), 'secret')} as rotated" if made.rotated else ""
    cli.show(made, [f"Recorded a review of {made.item} for {made.persona}{also}."])
    if rotated and (left := (await secrets.listed(cli.session, made.item)).secrets):
        output.say(f"You had not been shown {count(len(left), 'secret')}, so --rotated left out:")
        for secret in left:
            output.say(f"  {secret.in_full}")
        output.say("Rotate what is listed, and run this again.")


@gate.command("check")
def check(
    context: typer.Context,
    name: Annotated[str | None, typer.Argument(metavar="[ID]", help="Check closing this.")] = None,
    to: Annotated[str | None, typer.Option(metavar="PHASE", help="Check moving there.")] = None,
    start: Annotated[bool, typer.Option("--start", help="Check starting ID instead.")] = False,
    phase: Annotated[str | None, typer.Option(metavar="CURRENT", help="Assume this phase.")] = None,
    from_ref: Annotated[
        str | None, typer.Option("--from", metavar="REF", help="Take the gate's rules from git.")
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
        step = Transition("phase", to or "")
        if name is not None:
            step = Transition("start" if start else "close", name)
        asked = gate_check.check(
            options.folder,
            step,
            phase=phase,
            from_ref=from_ref,
            trust=trust,
            is_agent=in_agents_shell(),
            uncommitted=in_agents_shell(),
            on_progress=output.progress,
        )
        outcome = asyncio.run(asked)
        for line in outcome.remarks:
            output.say(line)
        if as_json or options.as_json:
            output.show_json(wire.as_dict(outcome))
        else:
            verdict = "Held." if outcome.violations else "Clear."
            output.show([*formatting.outcome_lines(outcome, Roster(())), verdict])
        return EXIT_CODES[outcome.outcome]

    raise typer.Exit(output.guarded(main))


@command(app.command("share"), ["confirm"])
async def share(
    cli: Invocation,
    take: Annotated[bool, typer.Option("--take", help="Take over a teammate's record.")] = False,
    forget: Annotated[
        list[str] | None,
        typer.Option(metavar="TRACKER", help="Stop naming a tracker that is no longer used."),
    ] = None,
) -> None:
    """Write the phase, reviews and overrides to .gemba/record.toml, for CI and teammates."""
    from gembawalk.core.changes import transitions
    from gembawalk.core.gates import record

    if take and forget:
        raise UsageError("give either --take or --forget")
    if take:
        await settle(cli, partial(transitions.take_record, cli.session))
        return
    await cli.sync()
    shared = await record.share(cli.session, forget or ())
    contents = (
        f"{count(len(shared.reviews), 'review')}, {count(len(shared.overrides), 'override')}, "
        + (f"{count(len(shared.secrets), 'secret ruling')}, " if shared.secrets else "")
        + f"{count(len(shared.items), 'built-in item')}"
    )
    contents += f", and names {listing(shared.trackers)} as in use" if shared.trackers else ""
    data = {"path": RECORD_FILE, "phase": shared.phase, "trackers": shared.trackers}
    cli.show(data, [f"Wrote {RECORD_FILE}: {shared.phase}, {contents}. Commit it to share it."])


@command(app.command("trust"))
async def trust(
    cli: Invocation, revoke: Annotated[bool, typer.Option("--revoke", help="Take it back.")] = False
) -> None:
    """Let this repository's check commands run, until its files change."""
    from gembawalk.core.gates import team_commands

    if revoke:
        await team_commands.revoke_trust(cli.session)
        return cli.show({"trusted": False}, ["This repository is no longer trusted."])
    request = await team_commands.trust_request(cli.session)
    lines = [f"Runs: {each}" for each in request.commands]
    lines += [f"Follows Beads to: {request.redirect}"] if request.redirect else []
    if cli.can_ask and lines:
        output.show(lines)
        lines = []
        if not agrees("Trust this repository?"):
            cli.exit_code = output.CONFIRM
            return None
    await team_commands.grant_trust(cli.session, request)
    lines.append("Trusted, until its persona files, settings, Beads hooks or redirect change.")
    return cli.show({"trusted": True, "commands": request.commands}, lines)
