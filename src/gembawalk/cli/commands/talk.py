"""Commands that put a question to a persona, and rate what personas say."""

from collections.abc import Iterator
from typing import Annotated

import typer

from gembawalk.cli import formatting, output
from gembawalk.cli.command import Invocation, ItemId, PersonaId, command
from gembawalk.core.backlog import work
from gembawalk.core.notes import noise, perspectives
from gembawalk.core.talk import consults, conversation
from gembawalk.domain.base.errors import GembaError, choice
from gembawalk.domain.base.text import dollars

app = typer.Typer()


def _explanation_lines(plan: consults.Explanation) -> Iterator[str]:
    allowed = plan.allowance
    adjusted = "".join(f", {name} {by:+.0%}" for name, by in allowed.adjustments.items())
    first_usd = plan.first_call_usd
    first = "of unknown price" if first_usd is None else f"at most {dollars(first_usd)}"
    yield f"Model: {plan.model}. Tools: {', '.join(plan.tools)}."
    yield f"Tokens: {allowed.context:,} for context, {allowed.answer:,} for the answer{adjusted}."
    yield f"Cost: the first turn is {first}; the whole consult stops at {dollars(plan.ceiling_usd)}."
    yield from ("", "System prompt:", plan.system, "", "Message:", plan.sent, "", "Dropped:")
    rows = ((f"{each['tokens']:,} tokens", each["why"], each["part"]) for each in plan.dropped)
    yield from output.table(rows) or ["Nothing."]


@command(app.command("consult"))
async def consult(
    cli: Invocation,
    persona: PersonaId,
    question: str,
    item: Annotated[str | None, typer.Option(metavar="ID", help="The answer stays on it.")] = None,
    skill: Annotated[str | None, typer.Option(help="One of the persona's skills.")] = None,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show what would be sent and dropped. Sends nothing.")
    ] = False,
) -> None:
    """Ask one persona, at its consult model."""
    await cli.sync()
    plan = await consults.plan(cli.session, persona, question, item, skill)
    if explain:
        explained = consults.explain(cli.session, plan)
        cli.show(explained, _explanation_lines(explained))
    else:
        answer = await consults.consult(cli.session, plan)
        cli.show(answer, formatting.turn_lines(answer, cli.session.roster))


@command(app.command("say"))
async def say(cli: Invocation, name: ItemId, text: str) -> None:
    """Talk with the Project Manager about an item. `walk decide ID ratify` takes its proposal."""
    await cli.sync()
    turns = await conversation.say(cli.session, name, text)
    lines = [line for turn in turns for line in formatting.turn_lines(turn, cli.session.roster)]
    cli.show(turns, lines)


@command(app.command("rate"))
async def rate(
    cli: Invocation,
    name: ItemId,
    persona: PersonaId,
    verdict: Annotated[str, typer.Argument(help="useful, noise, or clear to take that back.")],
) -> None:
    """Mark a persona's note on an item as useful, or as noise."""
    session, word = cli.session, choice("rating", verdict, ("useful", "noise", "clear"))
    await cli.sync()
    item, who = (await work.find(session, name)).item.id, session.roster.get(persona)
    quieted = noise.Quieted()
    if word == "clear":
        await noise.clear_ratings(session, item, who.id)
    else:
        found, _ = await perspectives.on_request(session, item)
        if (note := next((each for each in found.notes if each.persona == who.id), None)) is None:
            raise GembaError(f"{who.role} has no note on {item}")
        quieted = await noise.rate(session, note, word == "useful")
    message = "Noted."
    if quieted.persona:
        message += (
            f" {who.role} now speaks only when asked; `gembawalk unmute {who.id}` undoes that."
        )
    if rule := quieted.rule:
        message += f" The rule {rule} has gone quiet; `gembawalk unmute --rule {rule}` undoes that."
    data = {"on_demand": quieted.persona, "quiet_rule": rule or None}
    cli.show({"item": item, "persona": who.id} | data, [message])
