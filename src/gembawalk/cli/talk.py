"""Commands that put a question to a persona, and rate what personas say."""

from collections.abc import Iterator
from typing import Annotated

import typer

from gembawalk.cli import output
from gembawalk.cli.command import ItemId, PersonaId, Run, command
from gembawalk.core.backlog import work
from gembawalk.core.notes import noise, perspectives
from gembawalk.core.talk import consults, conversation
from gembawalk.domain import wire
from gembawalk.domain.base.errors import GembaError, choice
from gembawalk.domain.base.text import dollars
from gembawalk.domain.notes.note import provenance
from gembawalk.domain.walk.transcript import Turn

app = typer.Typer()


def turn_lines(run: Run, turn: Turn) -> Iterator[str]:
    who = run.session.roster.role(turn.speaker)
    yield f"{who} ({provenance(turn.origin, turn.cost_usd)}): {turn.text}"
    yield from (f"  Proposed: {action.describe(turn.item)}" for action in turn.actions)


def _explanation_lines(said: consults.Explanation) -> Iterator[str]:
    allowed = said.allowance
    adjusted = "".join(f", {name} {by:+.0%}" for name, by in allowed.adjustments.items())
    first = (
        "of unknown price"
        if said.first_call_usd is None
        else f"at most {dollars(said.first_call_usd)}"
    )
    yield f"Model: {said.model}. Tools: {', '.join(said.tools)}."
    yield f"Tokens: {allowed.context:,} for context, {allowed.answer:,} for the answer{adjusted}."
    yield f"Cost: the first turn is {first}; the whole consult stops at {dollars(said.ceiling_usd)}."
    yield from ("", "System prompt:", said.system, "", "Message:", said.sent, "", "Dropped:")
    rows = ((f"{each['tokens']:,} tokens", each["why"], each["part"]) for each in said.dropped)
    yield from output.table(rows) or ["Nothing."]


@command(app.command("consult"))
async def consult(
    run: Run,
    persona: PersonaId,
    question: str,
    item: Annotated[str | None, typer.Option(metavar="ID", help="The answer stays on it.")] = None,
    skill: Annotated[str | None, typer.Option(help="One of the persona's skills.")] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show what would be sent and dropped. Sends nothing.")
    ] = False,
) -> None:
    """Ask one persona, at its consult model."""
    await run.sync()
    plan = await consults.plan(run.session, persona, question, item, skill)
    if explain:
        explained = consults.explain(run.session, plan)
        run.show(wire.plain(explained), _explanation_lines(explained))
    else:
        answer = await consults.consult(run.session, plan)
        run.show(wire.turn(answer), turn_lines(run, answer))


@command(app.command("say"))
async def say(run: Run, name: ItemId, text: str) -> None:
    """Talk with the Project Manager about an item. `walk decide ID ratify` takes its proposal."""
    await run.sync()
    turns = await conversation.say(run.session, name, text)
    run.show([*map(wire.turn, turns)], (line for turn in turns for line in turn_lines(run, turn)))


@command(app.command("rate"))
async def rate(
    run: Run,
    name: ItemId,
    persona: PersonaId,
    verdict: Annotated[str, typer.Argument(help="useful, noise, or clear to take that back.")],
) -> None:
    """Mark a persona's note on an item as useful, or as noise."""
    session, word = run.session, choice("rating", verdict, ("useful", "noise", "clear"))
    await run.sync()
    item, who = (await work.find(session, name)).item.id, session.roster.get(persona)
    dropped = False
    if word == "clear":
        await noise.clear_ratings(session, item, who.id)
    else:
        heard, _ = await perspectives.on_request(session, item)
        if (note := next((each for each in heard.notes if each.persona == who.id), None)) is None:
            raise GembaError(f"{who.role} has no note on {item}")
        dropped = await noise.rate(session, note, word == "useful")
    after = f" {who.role} now speaks only when asked; `gembawalk unmute {who.id}` undoes that."
    run.show({"item": item, "persona": who.id, "on_demand": dropped}, ["Noted." + after * dropped])
