"""Commands about finished work: what waits, and the briefing."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Annotated

import typer

from gembawalk.cli import output
from gembawalk.cli.command import Invocation, command
from gembawalk.core.finished import queue, sorting
from gembawalk.core.sources import sources
from gembawalk.domain.base.dates import past_day
from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.base.text import shorten
from gembawalk.domain.finished.queue import Finished, Group

app = typer.Typer()

Since = Annotated[str | None, typer.Option(metavar="DATE", help="Such as mon, 2w or 2027-03-01.")]
Check = Annotated[bool, typer.Option("--criteria", help="First have a model check their criteria.")]


def _lines(found: Sequence[Finished]) -> Iterator[str]:
    for group, members in ((key, list(each)) for key, each in groupby(found, lambda f: f.group)):
        yield from ("", f"{group.heading(len(members))}:")
        rows = output.table((each.id, each.size, each.remark, each.title) for each in members)
        for each, row in zip(members, rows, strict=True):
            yield f"  {row}"
            reasons = each.reasons if group is Group.LOOK else ()
            yield from (f"      {shorten(why.text, 600)}" for why in reasons)


@command(app.command("finished"))
async def finished(cli: Invocation, since: Since = None, check: Check = False) -> None:
    """List the finished work that waits to be accepted or sent back."""
    start = None if since is None else past_day(since, cli.session.now())
    await cli.sync()
    if check:
        from gembawalk.core.finished import criteria

        async for checked in criteria.check_waiting(cli.session, start):
            if checked.is_judged and not cli.as_json:
                output.say(f"Checked the criteria of {checked.item}.")
    found = await queue.listed(cli.session, start)
    failed = await sources.unreadable(cli.session, git=False)
    empty = [] if failed else ["No finished work waits for you."]
    cli.show(found, [] if cli.as_json else list(_lines(found))[1:] or empty)
    cli.exit_code = output.ERROR if failed else output.DONE


@command(app.command("briefing"))
async def briefing(
    cli: Invocation,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print Markdown.")] = False,
) -> None:
    """Show what was closed, filed and committed since the last walk, and what is stuck."""
    from gembawalk.core.finished.briefing import build
    from gembawalk.domain.finished import briefing as words

    if markdown and cli.as_json:
        raise UsageError("give either --markdown or --json, not both")
    await cli.sync()
    await sorting.catch_up(cli.session)
    made = await build(cli.session)
    lines = [f"{made.period}: {made.totals}.", "", "The last two weeks"]
    lines += [f"  {name:<7}{bars}" for name, bars in words.chart(made).items()]
    for title, body in words.sections(made):
        lines += ["", title, *(f"  {shorten(line, 200)}" for line in body)]
    cli.show(made, words.markdown(made) if markdown else lines)
