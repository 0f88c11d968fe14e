"""The item pane: what it is, what holds it, the Project Manager's say, and the work itself."""

import re
from collections.abc import Iterator

from gembawalk.domain.base.text import capital, count, listing
from gembawalk.domain.notes.note import provenance
from gembawalk.domain.signals import SIGNALS
from gembawalk.domain.walk.agenda import Entry, Reason
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.escalations import EscalationKind
from gembawalk.domain.work.auth import auth_label
from gembawalk.domain.work.items import Work
from gembawalk.tui.board import TABS, Board
from gembawalk.tui.pane import Frame, View, inner
from gembawalk.tui.rows import (
    BLANK,
    Replay,
    Row,
    Span,
    hints,
    joined,
    paragraph,
    paragraphs,
    spread,
    wrap,
)
from gembawalk.tui.walk.panes import tabs
from gembawalk.tui.walk.panes.agenda import decided_as, priority_role


def item(board: Board, width: int) -> View:
    entry, lit = board.entry, board.pane == "item"
    if entry is None:
        return View(_empty(board, inner(width)), Frame(lit=lit))
    footer: list[Span] = []
    if (
        board.narrow
        and board.pane != "sidebar"
        and board.brief
        and (notes := board.notes(board.brief))
    ):
        who = listing(list(dict.fromkeys(board.session.roster.role(n.persona) for n in notes)), 2)
        footer = [
            Span(f"{board.keys['ask']} ", "key", "ask"),
            Span(f"{count(len(notes), 'note')}: {who}", "yellow", "ask"),
        ]
    return View(_rows(board, entry, inner(width)), Frame([Span(entry.id, "title")], footer, lit))


def _empty(board: Board, width: int) -> Iterator[Row]:
    if board.reading:
        yield [Span("Reading the tracker and the git history…", "muted")]
        return
    if board.trouble:
        yield from paragraph("There is nothing to show, and this may be why:", width, "title")
        for line in board.trouble:
            yield from (BLANK, *paragraph(line, width, "yellow"))
        return
    yield from (*paragraph("Nothing needs a decision.", width, "title"), BLANK)
    advice = "Work comes from a Beads backlog, from git, and from the built-in tracker:"
    yield from (
        *paragraph(advice, width),
        *paragraph('gembawalk item add "A title"', width, "code"),
        BLANK,
    )
    for command, does in (("add_topic", "add a topic"), ("search", "search"), ("quit", "quit")):
        yield hints((board.keys[command], does))


def _rows(board: Board, entry: Entry, width: int) -> Iterator[Row]:
    found, brief = board.works.get(entry.id), board.brief
    yield from paragraph((found.item.title if found else entry.title)[:600], width, "title")
    if found is None:
        yield from paragraph("This is no longer in its source.", width, "muted")
        return
    yield from wrap(_facts(board, entry, found, brief), width)
    if changes := board.changes.get(entry.id):
        yield from wrap([Span("Since you last saw it: ", "cyan"), Span(", ".join(changes))], width)
    yield BLANK
    if preview := board.preview:
        yield [Span(preview.title, "bold yellow")]
        for line in preview.lines:
            yield from paragraph(line, width, "", [Span("• ", "yellow")])
        yield from (
            hints((board.keys["confirm"], "confirm"), (board.keys["back"], "cancel")),
            BLANK,
        )
    if brief:
        yield from _waiting(board, brief, width)
        yield from () if preview else _framing(board, brief, width)
    sizes = tabs.badges(brief)
    names = (
        Span(
            name + sizes.get(name, ""), "tab" if name == board.tab else "muted", f"open_tab {name}"
        )
        for name in TABS
    )
    yield joined(names, "  ")
    yield [Span("─" * width, "frame")]
    if board.tab == "Ticket":
        yield from _kept(board, (found, width), tabs.ticket(found, width))
    elif brief and board.tab == "Diff":
        yield from _kept(board, (board.cursor, brief.case.evidence, width), tabs.diff(brief, width))
    elif brief:
        yield from (tabs.history if board.tab == "History" else tabs.conversation)(
            board, brief, width
        )


def _kept(board: Board, made_from: object, rows: Iterator[Row]) -> Replay:
    """Far down a long ticket or diff, a key should not wrap everything above it again."""
    if board.body is None or board.body[0] != made_from:
        board.body = made_from, Replay(rows)
    return board.body[1]


def _why(board: Board, entry: Entry) -> str:
    """The agenda's reason, where the agenda has no room for it, less what this pane says anyway."""
    if (
        not (board.narrow or board.wide)
        or board.choice(entry.id)
        or entry.kind <= Reason.ESCALATION
    ):
        return ""
    return ", ".join(part for part in entry.reason.split(", ") if not re.search(r"\bP\d\b", part))


def _facts(board: Board, entry: Entry, found: Work, brief: Brief | None) -> list[Span]:
    it = found.item
    state = it.status.replace("_", " ") + (
        ", blocked" if found.relations.blocked and it.status != "blocked" else ""
    )
    tracked = [
        Span(f"P{it.priority}", priority_role(it.priority)),
        Span(it.type, "muted"),
        Span(state, "muted"),
    ]
    return joined(
        [
            *(tracked if it.tracked else [Span(it.type, "muted")]),
            Span(it.assignee, "muted"),
            Span(it.review and f"review: {it.review.replace('_', ' ')}", "muted"),
            Span(it.checks and f"checks {it.checks}", "red" if it.checks == "failing" else "muted"),
            Span("auth" if brief and brief.case.auth and not auth_label(it.labels) else "", "red"),
            Span(tabs.commits(brief), "muted"),
            Span(" ".join(it.labels[:6]), "violet"),
            Span(_why(board, entry), "accent"),
        ]
    )


def _waiting(board: Board, brief: Brief, width: int) -> Iterator[Row]:
    """Violations and questions. No noise control reaches these."""
    role = board.session.roster.role
    for raised in brief.escalations:
        if raised.kind in (EscalationKind.VIOLATION, EscalationKind.BYPASS):
            word = " HELD " if raised.kind is EscalationKind.VIOLATION else " BYPASSED "
            head = [Span(word, "blocking"), Span(f" {role(raised.by)}", "hold")]
        else:
            head = [Span(" ESCALATED ", "validating"), Span(f" by {raised.by}", "yellow")]
        yield spread(
            head,
            [Span(board.keys["escalations"], "key"), Span(" inbox", "muted")],
            width,
            click="escalations",
        )
        if raised.text != brief.case.item.title and raised.text != brief.case.item.description:
            yield from paragraphs(raised.text, width)
        for number, option in enumerate(raised.options, 1):
            yield from paragraph(option, width, "", [Span(f"{number}. ", "yellow")])
        if "gembawalk review" in raised.fix:
            yield hints((board.keys["review"], "records a review"))
        elif raised.fix:
            yield from paragraph(raised.fix, width, "muted")
        yield BLANK
    filed = {raised.id for raised in brief.escalations}
    if holds := [held for held in brief.holds if held.id not in filed]:
        yield [Span("Closing it would be held", "hold")]
        for held in holds:
            why = (
                SIGNALS[held.check].about
                if held.check in SIGNALS and not held.incomplete
                else held.reason
            )
            yield from wrap(
                [Span(f"{role(held.persona)}: ", "red"), Span(why)], width, [Span("• ", "red")]
            )
        yield BLANK


def _framing(board: Board, brief: Brief, width: int) -> Iterator[Row]:
    name, framing = brief.case.item.id, board.framing(brief)
    if state := decided_as(board, name):
        yield spread(
            [Span(capital(state.text), f"bold {state.role}")],
            hints((board.keys["undo"], "undo")),
            width,
        )
        for write in board.settled[name].writes if name in board.settled else ():
            yield from paragraph(
                capital(write.describe(name)), width, "yellow" if write.outstanding else "muted"
            )
    else:
        origin = Span(provenance(framing.origin, framing.cost_usd), "faded")
        yield spread([Span("Project Manager", "bold blue")], [origin], width)
        repeated = board.tab == "Conversation" and brief.turns
        yield from () if repeated else paragraph(framing.text, width)
        prefix = [Span("▸ ", "bold green")]
        yield from wrap(
            [Span("Proposed: ", "green"), Span(framing.proposal(name), "title")], width, prefix
        )
    yield BLANK
