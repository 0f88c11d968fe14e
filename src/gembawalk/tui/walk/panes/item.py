"""The item pane: what it is, what holds it, the proposal, and the work itself."""

from collections.abc import Iterator

from gembawalk.domain.base.text import capital, count, listing
from gembawalk.domain.notes.note import provenance
from gembawalk.domain.signals import SIGNALS
from gembawalk.domain.walk.agenda import Entry, Reason
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.escalations import EscalationKind
from gembawalk.domain.work.auth import auth_label
from gembawalk.domain.work.items import Work
from gembawalk.tui.keymap import Command
from gembawalk.tui.pane import Frame, View, inner
from gembawalk.tui.rows import BLANK, Row, Span, hints, joined, paragraph, paragraphs, spread, wrap
from gembawalk.tui.state.board import Board
from gembawalk.tui.state.view import Tab
from gembawalk.tui.walk.panes import tabs
from gembawalk.tui.walk.panes.agenda import decided_as, priority_span


def draw(board: Board, width: int) -> View:
    view, entry, lit = board.view, board.agenda.entry, board.view.pane == "item"
    if entry is None:
        return View(_empty(board, inner(width)), Frame(lit=lit))
    footer: list[Span] = []
    if view.narrow and view.pane != "sidebar" and (notes := board.notes.about(board.agenda.brief)):
        who = listing(list(dict.fromkeys(board.session.roster.role(n.persona) for n in notes)), 2)
        footer = [
            Span(f"{board.keys[Command.ASK]} ", "key", Command.ASK),
            Span(f"{count(len(notes), 'note')}: {who}", "yellow", Command.ASK),
        ]
    return View(_rows(board, entry, inner(width)), Frame([Span(entry.id, "title")], footer, lit))


def _empty(board: Board, width: int) -> Iterator[Row]:
    if board.agenda.reading:
        yield [Span("Reading the tracker and the git history…", "muted")]
        return
    if board.warnings:
        yield from paragraph("There is nothing to show, and this may be why:", width, "title")
        for line in board.warnings:
            yield from (BLANK, *paragraph(line, width, "yellow"))
        return
    yield from (*paragraph("Nothing needs a decision.", width, "title"), BLANK)
    advice = "Work comes from a Beads backlog, from git, and from the built-in tracker:"
    yield from paragraph(advice, width)
    yield from (*paragraph('gembawalk item add "A title"', width, "code"), BLANK)
    yield hints((board.keys[Command.ADD_TOPIC], "add a topic"))
    yield hints((board.keys[Command.SEARCH], "search"))
    yield hints((board.keys[Command.QUIT], "quit"))


def _rows(board: Board, entry: Entry, width: int) -> Iterator[Row]:
    keys, found, brief = board.keys, board.agenda.works.get(entry.id), board.agenda.brief
    yield from paragraph((found.item.title if found else entry.title)[:600], width, "title")
    if found is None:
        yield from paragraph("This is no longer in its source.", width, "muted")
        return
    yield from wrap(_facts(board, entry, found, brief), width)
    if changes := board.agenda.changes.get(entry.id):
        yield from wrap([Span("Since you last saw it: ", "cyan"), Span(", ".join(changes))], width)
    yield BLANK
    if preview := board.view.preview:
        yield [Span(preview.title, "bold yellow")]
        for line in preview.lines:
            yield from paragraph(line, width, "", [Span("• ", "yellow")])
        yield hints((keys[Command.CONFIRM], "confirm"), (keys[Command.BACK], "cancel"))
        yield BLANK
    if brief:
        yield from _waiting(board, brief, width)
        yield from () if preview else _framing(board, brief, width)
    yield from tabs.draw(board, found, brief, width)


def _why(board: Board, entry: Entry) -> str:
    """Give the agenda's reason where the agenda cannot, less what this pane says anyway."""
    on_agenda = not (board.view.narrow or board.view.wide)
    if on_agenda or board.agenda.choice(entry.id) or entry.kind <= Reason.ESCALATION:
        return ""
    return entry.reason if entry.reason_without_priority is None else entry.reason_without_priority


def _facts(board: Board, entry: Entry, found: Work, brief: Brief | None) -> list[Span]:
    it = found.item
    blocked = ", blocked" if found.relations.blocked and it.status != "blocked" else ""
    kind, state = Span(it.type, "muted"), Span(it.status.replace("_", " ") + blocked, "muted")
    commits = brief.case.evidence.commits if brief and it.tracked else ()
    likely = sum(bool(commit.likely_because) for commit in commits)
    facts = [priority_span(it.priority), kind, state] if it.tracked else [kind]
    facts += [
        Span(it.assignee, "muted"),
        Span(it.review and f"review: {it.review.replace('_', ' ')}", "muted"),
        Span(it.checks and f"checks {it.checks}", "red" if it.checks == "failing" else "muted"),
        Span("auth" if brief and brief.case.auth and not auth_label(it.labels) else "", "red"),
        Span(count(len(commits) - likely, "commit") if len(commits) > likely else "", "muted"),
        Span(count(likely, "likely commit") if likely else "", "yellow"),
        Span(" ".join(it.labels[:6]), "violet"),
        Span(_why(board, entry), "accent"),
    ]
    return joined(facts)


def _waiting(board: Board, brief: Brief, width: int) -> Iterator[Row]:
    """Show violations and questions. No noise control reaches these."""
    role = board.session.roster.role
    for raised in brief.escalations:
        if raised.kind in (EscalationKind.VIOLATION, EscalationKind.BYPASS):
            word = " HELD " if raised.kind is EscalationKind.VIOLATION else " BYPASSED "
            head = [Span(word, "blocking"), Span(f" {role(raised.by)}", "hold")]
        else:
            head = [Span(" ESCALATED ", "validating"), Span(f" by {raised.by}", "yellow")]
        inbox = [Span(board.keys[Command.ESCALATIONS], "key"), Span(" inbox", "muted")]
        yield spread(head, inbox, width, click=Command.ESCALATIONS)
        if raised.text != brief.case.item.title and raised.text != brief.case.item.description:
            yield from paragraphs(raised.text, width)
        for number, option in enumerate(raised.options, 1):
            yield from paragraph(option, width, "", [Span(f"{number}. ", "yellow")])
        if raised.cleared_by_review:
            yield hints((board.keys[Command.REVIEW], "records a review"))
        elif raised.fix:
            yield from paragraph(raised.fix, width, "muted")
        yield BLANK
    filed = {raised.id for raised in brief.escalations}
    if holds := [held for held in brief.holds if held.id not in filed]:
        yield [Span("Closing it would be held", "hold")]
        for held in holds:
            known = held.check in SIGNALS and not held.incomplete
            who = Span(f"{role(held.persona)}: ", "red")
            why = Span(SIGNALS[held.check].about if known else held.reason)
            yield from wrap([who, why], width, [Span("• ", "red")])
        yield BLANK


def _framing(board: Board, brief: Brief, width: int) -> Iterator[Row]:
    name, framing = brief.case.item.id, board.notes.framing(brief)
    if state := decided_as(board, name):
        undo = hints((board.keys[Command.UNDO], "undo"))
        yield spread([Span(capital(state.text), f"bold {state.role}")], undo, width)
        for write in board.agenda.settled[name].writes if name in board.agenda.settled else ():
            role = "yellow" if write.outstanding else "muted"
            yield from paragraph(capital(write.describe(name)), width, role)
    else:
        origin = Span(provenance(framing.origin, framing.cost_usd), "faded")
        yield spread([Span("Project Manager", "bold blue")], [origin], width)
        repeated = board.view.tab is Tab.CONVERSATION and brief.turns
        yield from () if repeated else paragraph(framing.text, width)
        proposal = [Span("Proposed: ", "green"), Span(framing.proposal(name), "title")]
        yield from wrap(proposal, width, [Span("▸ ", "bold green")])
    yield BLANK
