"""The `persona` commands that pick, switch and measure the lead persona."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from msgspec.structs import replace

from gembawalk.cli import output
from gembawalk.cli.command import Invocation, PersonaId, command
from gembawalk.core.routing import lead_persona, lead_status, overlays
from gembawalk.domain import wire
from gembawalk.domain.base.errors import GembaError, UsageError, choice
from gembawalk.domain.routing.leads import AGENT_VARIABLE, NO_PERSONA, agent_session, overlay
from gembawalk.domain.routing.router import Task

app = typer.Typer()

Agent = Annotated[
    str,
    typer.Option(
        "--session",
        metavar="ID",
        envvar=AGENT_VARIABLE,
        help="A Claude Code session, not the walk.",
    ),
]


def _read_lines(path: Path) -> list[str]:
    """Only a line feed ends a line, so that each answer stays beside its text."""
    data = sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes()
    text = data.decode("utf-8-sig", errors="replace")
    return [line.rstrip("\r") for line in text.removesuffix("\n").split("\n")] if text else []


@command(app.command("detect"))
async def detect(
    cli: Invocation,
    text: Annotated[str | None, typer.Argument(help="A task's title, or a prompt.")] = None,
    lines: Annotated[
        Path | None, typer.Option(metavar="FILE", help="One task to a line; - is standard input.")
    ] = None,
    kind: Annotated[str, typer.Option("--type", help="The task's type, such as bug.")] = "",
    label: Annotated[list[str] | None, typer.Option(help="A label. Repeat it.")] = None,
    path: Annotated[list[str] | None, typer.Option(help="A changed file. Repeat it.")] = None,
    error: Annotated[str, typer.Option(metavar="TEXT", help="Error output.")] = "",
    repo: Annotated[
        bool, typer.Option("--repo", help="Also weigh recent files, the branch and conflicts.")
    ] = False,
    agent: Agent = "",
) -> None:
    """Say which persona fits a task, and why."""
    if (text is None) == (lines is None):
        raise UsageError("give either a task's text or --lines FILE")
    session = cli.session
    texts = _read_lines(lines) if lines else [(text or "").encode(errors="replace").decode()]
    task = Task("", kind, tuple(label or ()), tuple(path or ()), error_output=error)
    if repo:
        from gembawalk.core.routing import repo_context

        task = await repo_context.add(session, task)
    if lines:
        router = await lead_persona.router(session)
        found = [router.detect(replace(task, text=each)) for each in texts]
    else:
        found = [await lead_persona.detect(session, replace(task, text=texts[0]))]
        await lead_status.remember_task(session, agent_session(agent), texts[0], found[0])
    data = [wire.as_dict(each, without="between") for each in found]
    reasons = texts if lines else [found[0].why]
    rows = (
        (each.persona or NO_PERSONA, f"{each.confidence:.2f}" if each.persona else "", reason)
        for each, reason in zip(found, reasons, strict=True)
    )
    cli.show_table(data if lines else data[0], rows)


async def _show_status(cli: Invocation, agent: str, details: list[str] | None = None) -> None:
    now = await lead_status.status(cli.session, agent_session(agent))
    data = wire.as_dict(now.lead) | {"auto": not now.lead.manual, "seat": now.session_key}
    data |= {"task": now.task, "history": now.history, "agents": now.agents}
    cli.show(data, now.lines() if details is None else [now.lines()[0], *details])


@command(app.command("switch"))
async def switch(
    cli: Invocation,
    name: PersonaId,
    item: Annotated[str, typer.Option(metavar="ID", help="The item that it is about.")] = "",
    task: Annotated[str, typer.Option(metavar="TEXT", help="The task that it is about.")] = "",
    agent: Agent = "",
) -> None:
    """Choose the lead persona, or none, until auto is turned on again."""
    if item and task:
        raise UsageError("give either --item or --task, not both")
    if item:
        await cli.sync()
    about = await lead_status.switch(cli.session, agent_session(agent), name, item, task)
    await _show_status(cli, agent, [f"Remembered for tasks like: {about}"] if about else [])


@command(app.command("auto"))
async def auto(
    cli: Invocation, setting: Annotated[str, typer.Argument(metavar="on|off")], agent: Agent = ""
) -> None:
    """Let detection pick the lead, or keep the present one."""
    on = choice("setting", setting, ("on", "off")) == "on"
    await lead_status.set_auto(cli.session, on, session_key=agent_session(agent))
    await _show_status(cli, agent, [])


@command(app.command("status"))
async def status(cli: Invocation, agent: Agent = "") -> None:
    """Show who leads, why, and the history of switches."""
    await _show_status(cli, agent)


@command(app.command("corrections"))
async def corrections(
    cli: Invocation,
    forget: Annotated[
        str | None, typer.Option(metavar="TEXT", help="Forget those whose task holds this text.")
    ] = None,
) -> None:
    """List the choices that detection has learnt from, or forget some."""
    if forget is None:
        found, heading = await lead_persona.corrections(cli.session), []
    else:
        found, heading = await lead_persona.forget(cli.session, forget), ["Forgotten:"]
    data = [{"task": task, "persona": persona} for task, persona in found]
    lines = output.table((persona or NO_PERSONA, task) for task, persona in found)
    cli.show(data, heading + lines, "No choice has been remembered.")


@command(app.command("prompt"))
async def prompt(
    cli: Invocation,
    name: Annotated[str, typer.Argument(metavar="[PERSONA]", help="By default, the lead.")] = "",
    agent: Agent = "",
) -> None:
    """Print a persona's overlay: behaviours, focus, style and recommended tools."""
    session = cli.session
    wanted = name or (await lead_status.status(session, agent_session(agent))).lead.persona
    if not wanted:
        output.say("No persona leads now. Name one, or run gembawalk persona switch.")
        cli.show({"persona": None, "text": ""}, [])
        return
    persona = session.roster.get(wanted)
    text = overlays.for_agent(session, wanted)[0] if agent else overlay(persona)
    if not text:
        raise GembaError(f"{persona.id} came with this repository; run gembawalk trust first")
    cli.show({"persona": persona.id, "text": text}, text.splitlines())


@command(app.command("report"))
async def report(
    cli: Invocation,
    period: Annotated[str, typer.Option("--range", metavar="day|week|month")] = "week",
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
) -> None:
    """Show each persona's use, cost and usefulness, as observed here."""
    from gembawalk.core.routing import reports
    from gembawalk.domain.routing import report_words

    if markdown and cli.as_json:
        raise UsageError("give either --markdown or --json, not both")
    await cli.sync()
    figures = await reports.personas(cli.session, period)
    lines = []
    for title, sentences, table in report_words.sections(figures):
        lines += ["", title, *(f"  {line}" for line in [*sentences, *output.table(table)])]
    shown = report_words.markdown(figures) if markdown else lines[1:]
    cli.show(report_words.as_json(figures), shown)
