"""Commands about work: the items, the agenda and the escalations."""

from functools import partial
from typing import Annotated

import typer

from gembawalk.cli import formatting, output
from gembawalk.cli.command import GATED, Invocation, ItemId, command, group
from gembawalk.cli.commands import criteria, proof
from gembawalk.cli.confirm import settle
from gembawalk.core.backlog import inbox
from gembawalk.domain.base.errors import UsageError, required
from gembawalk.domain.base.text import listing
from gembawalk.domain.walk.batch import Changed
from gembawalk.domain.wire import Accepted

app = typer.Typer()
item = group(app, "item", "Add, show, start, change, close, prove, accept or send back an item.")

ClosedToo = Annotated[bool, typer.Option("--all", help="Closed work too.")]
WholeAgenda = Annotated[bool, typer.Option("--all", help="Every live item too.")]
ResolvedToo = Annotated[bool, typer.Option("--all", help="Resolved ones too.")]
Query = Annotated[str, typer.Option(metavar="Q", help='Such as "type:bug quiet:>90d -label:keep".')]
CloseReason = Annotated[str, typer.Option(help="Kept with the item.")]


@command(app.command("items"))
async def items(cli: Invocation, query: Query = "", everything: ClosedToo = False) -> None:
    """List the live work in the trackers, or what matches a query."""
    from gembawalk.core.backlog import queries
    from gembawalk.core.sources import sources

    await cli.sync()
    found = await queries.listed(cli.session, query, closed_too=everything)
    rows = ((i.id, f"P{i.priority}", i.status, i.type, i.title) for i in (w.item for w in found))
    failed = await sources.unreadable(cli.session, git=False)
    cli.show_table(found, rows, "" if failed else "Nothing matches." if query else "No live work.")
    cli.exit_code = output.ERROR if failed else output.DONE


@command(app.command("agenda"))
async def agenda(cli: Invocation, everything: WholeAgenda = False) -> None:
    """Show what needs a decision, most urgent first."""
    from gembawalk.core.sources import sources
    from gembawalk.core.walk import agenda

    await cli.sync()
    built = await agenda.latest(cli.session, everything=everything)
    failed = await sources.unreadable(cli.session, git=False)
    rows = ((entry.id, entry.reason, entry.title) for entry in built.entries)
    cli.show_table(built.entries, rows, "" if failed else "Nothing needs a decision.")
    cli.remark(f"warning: {line}" for line in built.warnings)
    if built.more:
        output.say(f"{built.more:,} more with: gembawalk agenda --all")
    cli.exit_code = output.ERROR if failed else output.DONE


@command(item.command("add"))
async def add(
    cli: Invocation,
    title: str,
    kind: Annotated[str, typer.Option("--type", help="Such as task, bug or epic.")] = "task",
    priority: Annotated[str, typer.Option(metavar="N", help="0 (most urgent) to 4.")] = "2",
    label: Annotated[list[str] | None, typer.Option(help="Repeat it for more.")] = None,
    parent: Annotated[str | None, typer.Option(metavar="ID")] = None,
    description: str = "",
    tracker: Annotated[
        str | None, typer.Option(help="builtin, beads, github or a plug-in.")
    ] = None,
) -> None:
    """File an item."""
    from gembawalk.core.changes import items

    name, notes = await items.add(
        cli.session,
        title,
        kind=kind,
        priority=priority,
        labels=label or (),
        parent=parent,
        description=description,
        into=tracker,
    )
    cli.show({"id": name, "notes": notes}, [name])
    for line in () if cli.as_json else formatting.note_lines(notes, cli.session.roster):
        output.say(line)


@command(item.command("show"))
async def show(cli: Invocation, name: ItemId) -> None:
    """Show an item with its commits, and the Project Manager's proposal."""
    from gembawalk.core.backlog import work
    from gembawalk.core.walk import briefs

    await cli.sync()
    brief = await briefs.brief(cli.session, await work.find(cli.session, name))
    it, framing = brief.case.item, brief.framing
    lines = output.table([(it.id, f"P{it.priority}", it.status, it.type, it.title)])
    lines += ["", it.description, ""] if it.description else [""]
    lines += [f"{comment.author}: {comment.text}" for comment in it.comments]
    lines += formatting.evidence_lines(brief.case.evidence)
    lines += proof.summary_lines(brief.case.proof) if brief.case.proof else ()
    lines += [f"Since you last saw it: {', '.join(brief.changes)}"] if brief.changes else []
    lines += [f"{turn.speaker}: {turn.text}" for turn in brief.turns]
    lines.append(f"Project Manager ({framing.origin}): {framing.text}")
    lines.append(f"Proposed: {framing.proposal(it.id)}")
    cli.show(brief, lines)


@command(item.command("accept"))
async def accept(
    cli: Invocation,
    names: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    routine: Annotated[bool, typer.Option("--routine", help="All of the routine work.")] = False,
) -> None:
    """Accept finished work. Nothing is written to a tracker."""
    from gembawalk.core.changes import accepting

    if not names and not routine:
        raise UsageError("name the items to accept, or give --routine")
    accepted = await accepting.accept_named(cli.session, names or (), routine=routine)
    said = f"Accepted {listing(accepted)}." if accepted else "Nothing was left to accept."
    cli.show(Accepted("done", accepted), [said])


@command(item.command("send-back"), GATED)
async def send_back(
    cli: Invocation,
    name: ItemId,
    note: Annotated[str, typer.Option(metavar="TEXT", help="What is wrong, or missing.")] = "",
    on: Annotated[
        list[str] | None,
        typer.Option(metavar="PATH:LINE=TEXT", help="A remark on a line. Repeat it."),
    ] = None,
) -> None:
    """Reopen finished work, with one comment that says what to mend."""
    from gembawalk.core.changes import sending_back
    from gembawalk.domain.finished.feedback import parse_comment

    comments = [parse_comment(each) for each in on or ()]
    await settle(cli, partial(sending_back.send_back, cli.session, name, note, comments))


@command(item.command("prove"), ["confirm"])
async def prove(
    cli: Invocation,
    name: ItemId,
    again: Annotated[bool, typer.Option("--again", help="Even if a result is kept.")] = False,
) -> None:
    """Run an item's tests in a scratch copy: with its change, and with the change taken out."""
    await proof.prove(cli, name, again)


@command(item.command("criteria"))
async def check_criteria(cli: Invocation, name: ItemId) -> None:
    """List an item's acceptance criteria. A model says which of them its change meets."""
    await criteria.show(cli, name)


@command(item.command("link"))
async def link(cli: Invocation, name: ItemId, commit: str) -> None:
    """Make a commit an item's work."""
    from gembawalk.core.changes import manual_links

    name, found = await manual_links.link(cli.session, name, commit)
    said = f"{found.sha[:7]} is now {name}'s work: {found.subject}"
    cli.show({"id": name, "sha": found.sha, "link": "manual"}, [said])


@command(item.command("unlink"))
async def unlink(cli: Invocation, name: ItemId, commit: str) -> None:
    """Say that a commit is not an item's work, however it came to be linked."""
    from gembawalk.core.changes import manual_links

    name, found = await manual_links.unlink(cli.session, name, commit)
    said = f"{found.sha[:7]} is no longer {name}'s work: {found.subject}"
    cli.show({"id": name, "sha": found.sha, "link": None}, [said])


@command(item.command("start"), GATED)
async def start(cli: Invocation, name: ItemId) -> None:
    """Start an item, if the gates let it."""
    from gembawalk.core.changes import transitions

    await settle(cli, partial(transitions.start_item, cli.session, name))


@command(item.command("close"), GATED)
async def close(cli: Invocation, name: ItemId, reason: CloseReason = "") -> None:
    """Close an item, if the gates let it."""
    from gembawalk.core.changes import transitions

    await settle(cli, partial(transitions.close_item, cli.session, name, reason=reason))


@command(item.command("change"), GATED)
async def change(
    cli: Invocation,
    action: Annotated[list[str], typer.Option(help='Such as "close Stale". Repeat it.')],
    names: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    query: Annotated[str | None, typer.Option(metavar="Q", help="All that match.")] = None,
) -> None:
    """Change many items at once. Each passes its own gate, and `walk undo` takes them all back."""
    from gembawalk.core.changes import batches
    from gembawalk.domain.work.actions import parse_action

    actions = [parse_action(text, "", cli.session.now()) for text in action]
    attempt = partial(batches.change, cli.session, actions, names=names or (), query=query)
    outcome = await settle(cli, attempt)
    results = outcome.items if isinstance(outcome, Changed) and outcome.outcome == "done" else ()
    if any(each.outcome == "refused" for each in results):
        cli.exit_code = output.ERROR


@command(item.command("not-auth"))
async def not_auth(
    cli: Invocation,
    name: ItemId,
    reason: Annotated[str, typer.Option(help="Your justification.")],
    children: Annotated[
        bool, typer.Option("--children", help="Also all below it that have no such label.")
    ] = False,
) -> None:
    """Say that an item is not auth work. Removing its label is not enough."""
    from gembawalk.core.changes import items

    names = await items.not_auth(cli.session, name, reason, children=children)
    said = f"{listing(names)} no longer count{'s' * (len(names) == 1)} as auth work."
    cli.show({"id": names[0], "auth": False, "items": names}, [said])


@command(app.command("escalate"))
async def escalate(
    cli: Invocation,
    text: str,
    about: Annotated[str | None, typer.Option("--item", metavar="ID")] = None,
    urgency: Annotated[str, typer.Option(help="low, normal, high or blocking.")] = "normal",
    option: Annotated[list[str] | None, typer.Option(help="An answer to offer. Repeat it.")] = None,
) -> None:
    """Put a question on the next agenda."""
    if about is not None:
        from gembawalk.core.backlog import work

        await cli.sync()
        about = (await work.find(cli.session, about)).item.id
    raised = await inbox.escalate(cli.session, text, about, urgency, option or ())
    cli.show({"id": raised.id}, [raised.id])


@command(app.command("escalations"))
async def escalations(cli: Invocation, everything: ResolvedToo = False) -> None:
    """List the questions, violations and bypasses that wait for you."""
    await cli.sync()
    found = await inbox.listed(cli.session, resolved_too=everything)
    rows = []
    for each in found:
        text = " ".join(each.with_options.splitlines()) + (each.answer and f" [{each.answer}]")
        rows.append((each.id, each.label, each.state, each.item or "-", text))
    cli.show_table(found, rows, "Nothing waits for you.")


@command(app.command("answer"))
async def answer(cli: Invocation, escalation: str, text: str) -> None:
    """Answer an escalation, or acknowledge a bypass."""
    await inbox.answer(cli.session, escalation, required(text, "the answer"))
    cli.show({"id": escalation, "state": "resolved"}, [f"{escalation} is resolved."])


@command(app.command("withdraw"))
async def withdraw(cli: Invocation, violation: str) -> None:
    """Give up on the transition that a violation holds. Its gate stays as it is."""
    from gembawalk.core.gates import violations

    transition = await violations.withdraw(cli.session, violation)
    cli.show({"id": violation, "state": "resolved"}, [f"Withdrawn: {transition}."])
