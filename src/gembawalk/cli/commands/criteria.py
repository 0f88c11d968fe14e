"""What `item criteria` does, and how a checklist is printed."""

from collections.abc import Iterator

from gembawalk.cli.command import Invocation
from gembawalk.domain.base.text import dollars
from gembawalk.domain.work.criteria import Checklist, Standing


def _lines(found: Checklist) -> Iterator[str]:
    for each in found.criteria:
        is_checked = each.status is not Standing.UNCHECKED
        yield f"{each.status.mark} {each.text}" if is_checked else f"[ ] {each.text}"
        yield from [f"    {each.status.replace('_', ' ')}: {each.reason}"] if is_checked else ()
        yield from [f"    {each.where}  {each.quote}"] if each.quote else ()
    if not found.criteria:
        yield f"{found.item} states no acceptance criteria."
    elif found.is_judged:
        cost = f", for {dollars(found.cost_usd)}" if found.cost_usd else ""
        yield f"Judged from the diff by {found.origin}{cost}."
    else:
        yield "Not checked. That takes a model, and a commit to judge."


async def show(cli: Invocation, name: str) -> None:
    from gembawalk.core.backlog import work
    from gembawalk.core.finished import criteria

    await cli.sync()
    case = await work.case(cli.session, await work.find(cli.session, name))
    found = await criteria.check(cli.session, case)
    cli.show(found, _lines(found))
