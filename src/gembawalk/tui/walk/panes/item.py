"""The item pane: what it is, what holds it, the proposal, and the work itself."""

from collections.abc import Iterator

from gembawalk.domain.base.dates import ago
from gembawalk.domain.base.text import capital, count, listing
from gembawalk.domain.finished.queue import Finished, Group
from gembawalk.domain.notes.note import RULES, provenance
from gembawalk.domain.signals import all_signals
from gembawalk.domain.walk.agenda import FINISHED_REASONS, NO_LONGER_WAITS, Entry, Reason
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.escalations import EscalationKind
from gembawalk.domain.work.auth import auth_label
from gembawalk.domain.work.items import Work
from gembawalk.tui.keymap import Command
from gembawalk.tui.pane import Frame, View, inner
from gembawalk.tui.rows import (
    BLANK,
    Row,
    Span,
    hints,
    joined,
    paragraph,
    paragraphs,
    priority_span,
    spread,
    wrap,
)
from gembawalk.tui.state.board import Board
from gembawalk.tui.state.checklist import Checklist
from gembawalk.tui.state.view import Tab
from gembawalk.tui.walk.panes import checklist, proof, tabs
from gembawalk.tui.walk.panes.agenda import decided_as
from gembawalk.tui.walk.panes.bars import muted_bar


def draw(board: Board, width: int) -> View:
    view, entry, lit = board.view, board.agenda.entry, board.view.pane == "item"
    if entry is None:
        return View(_empty(board, inner(width)), Frame(lit=lit))
    if listed := board.list_in_view:
        return _list(board, entry, listed, width)
    footer: list[Span] = []
    if view.narrow and view.pane != "sidebar" and (notes := board.notes.about(board.agenda.brief)):
        who = listing(list(dict.fromkeys(board.session.roster.role(n.persona) for n in notes)), 2)
        footer = [
            Span(f"{board.keys[Command.ASK]} ", "key", Command.ASK),
            Span(f"{count(len(notes), 'note')}: {who}", "yellow", Command.ASK),
        ]
    folded, width = not (view.has_sidebar or view.narrow or view.wide), inner(width)
    if folded and entry.id in board.notes.awaiting_model:
        footer = [Span("Asking the model…", "faded")]
    frame = Frame([Span(entry.id, "title")], footer, lit)
    return View(_rows(board, entry, width), frame, muted_bar(board, width) if folded else ())


def _list(board: Board, entry: Entry, listed: Checklist, width: int) -> View:
    lit, preview = board.view.pane == "item", [*_preview(board, inner(width))]
    if listed.lines and not board.agenda.choice(entry.id):
        pinned = [[Span("─" * width, "frame")], *preview[:-1]] if preview else []
        return checklist.draw(board, listed, width, lit=lit, pinned=pinned)
    rows = [*paragraph(capital(board.agenda.title(entry)), width, "title"), BLANK, *preview]
    if state := decided_as(board, entry.id):
        rows += _decided(board, entry.id, state, inner(width))
    elif board.finished.loaded and not board.finished.sorting:
        rows = [[Span("Nothing is left in this list.", "muted")], BLANK, *preview]
    return View(rows, Frame(lit=lit))


def _empty(board: Board, width: int) -> Iterator[Row]:
    if board.agenda.reading:
        yield [Span("Reading the tracker and the git history…", "muted")]
        return
    if board.warnings:
        yield from paragraph("There is nothing to show, and this may be why:", width, "title")
        for line in board.warnings:
            yield from (BLANK, *paragraph(line, width, "yellow"))
        return
    if beyond := board.beyond_the_agenda:
        yield from paragraph(beyond, width, "muted")
        return
    yield from (*paragraph("Nothing needs a decision.", width, "title"), BLANK)
    if more := board.agenda.walk.more:
        waits = count(more, "item waits its turn", "items wait their turn")
        yield from (*paragraph(f"{waits} in the backlog.", width), BLANK)
        yield hints((board.keys[Command.SEARCH], "list them, the new and the urgent first"))
        yield hints((board.keys[Command.REFILL], "add the next to the agenda"))
        return
    advice = "Work comes from a Beads backlog, from git, and from the built-in tracker:"
    yield from paragraph(advice, width)
    yield from (*paragraph('gembawalk item add "A title"', width, "code"), BLANK)
    yield hints((board.keys[Command.ADD_TOPIC], "add a topic"))
    yield hints((board.keys[Command.SEARCH], "search"))
    yield hints((board.keys[Command.QUIT], "quit"))


def _rows(board: Board, entry: Entry, width: int) -> Iterator[Row]:
    agenda = board.agenda
    found, brief = agenda.works.get(entry.id), agenda.brief
    yield from paragraph((found.item.title if found else entry.title)[:600], width, "title")
    if entry.id in agenda.missing:
        yield from paragraph("This is no longer in its source.", width, "muted")
        return
    finished = board.finished.known.get(entry.id) if not found or found.item.finished else None
    yield from wrap(_facts(board, entry, found, brief, finished), width) if found else [BLANK]
    if finished:
        view = board.view
        beside = (
            board.notes.about(brief) if view.has_sidebar and not (view.narrow or view.wide) else ()
        )
        yield from _finished(finished, tuple(note.text for note in beside), width)
    if changes := agenda.changes.get(entry.id):
        yield from wrap([Span("Since you last saw it: ", "cyan"), Span(", ".join(changes))], width)
    yield BLANK
    yield from _preview(board, width)
    yield from _waiting(board, brief, width) if brief else ()
    yield from proof.draw(board, entry.id, brief.case.proof if brief else None, width)
    if not board.view.preview:
        yield from _standing(board, entry.id, brief, finished, width)
    yield from tabs.draw(board, found, brief, width) if found else ()


def _preview(board: Board, width: int) -> Iterator[Row]:
    if preview := board.view.preview:
        yield [Span(preview.title, "bold yellow")]
        for line in preview.lines:
            first, *quoted = line.split("\n")
            yield from paragraph(first, width, "", [Span("• ", "yellow")])
            for text in filter(str.strip, quoted):
                yield from paragraph(text, width, "", [Span("  │ ", "frame")])
        for text, role in ((preview.warning, "yellow"), (preview.footnote, "muted")):
            yield from paragraph(text, width, role, [Span("  ")]) if text else ()
        yield hints((board.keys[Command.CONFIRM], "confirm"), (board.keys[Command.BACK], "cancel"))
        yield BLANK


def _finished(work: Finished, noted: tuple[str, ...], width: int) -> Iterator[Row]:
    """Show its size, its tests and its reasons. One that is `noted` in the sidebar is only named."""
    if work.commits:
        likely = len(work.likely)
        sure = work.commits - likely if work.type != "commit" else 0
        shared = "shared" if work.shared == work.commits else f"{work.shared:,} shared"
        size = joined(
            [
                Span(count(sure, "commit") if sure else "", "muted"),
                Span(count(likely, "likely commit") if likely else "", "yellow"),
                Span(shared if work.shared else "", "cyan"),
                Span(count(work.files, "file"), "muted"),
            ]
        )
        size += [Span(f" +{work.added:,}", "added"), Span(f" −{work.removed:,}", "removed")]
        size += [Span(" · ", "faded"), Span(work.tests, "muted")] if work.tests else []
        size += [Span(" · ", "faded"), Span("unmerged", "yellow")] if work.unmerged else []
        yield from wrap(size, width)
    # The proof has rows of its own.
    if reasons := [why for why in work.reasons if why.rule != "proof_failed"]:
        yield BLANK
    mark = Span("▲ ", "orange") if work.group is Group.LOOK else Span("• ", "muted")
    for why in reasons:
        text = capital(why.label) if why.text.startswith(noted) else why.text
        yield from paragraph(text, width, "", [mark])


def _standing(
    board: Board, item: str, brief: Brief | None, finished: Finished | None, width: int
) -> Iterator[Row]:
    """Show what was decided, or else the proposal. The rules' proposal to accept goes unsaid."""
    if comments := board.finished.unsent_comments.get(item):
        said = Span(f"{count(comments, 'comment')} on its lines, not sent yet", "yellow")
        yield from (spread([said], hints((board.keys[Command.REJECT], "send back")), width), BLANK)
    if state := decided_as(board, item):
        yield from _decided(board, item, state, width)
        return
    if note := board.saves.unsent.get(item):
        yield from (*wrap([Span("Not sent yet: ", "yellow"), Span(note)], width), BLANK)
    framing = brief and board.notes.framing(brief)
    if brief and framing and not (finished and framing.accepts and framing.origin == RULES):
        yield from _framing(board, brief, width)


def _decided(board: Board, item: str, state: Span, width: int) -> Iterator[Row]:
    undo = hints((board.keys[Command.UNDO], "undo"))
    yield spread([Span(capital(state.text), f"bold {state.role}")], undo, width)
    for write in board.agenda.settled[item].writes if item in board.agenda.settled else ():
        role = "yellow" if write.outstanding else "muted"
        yield from paragraph(capital(write.describe(item)), width, role)
    yield BLANK


def _why(board: Board, entry: Entry) -> str:
    """Give the agenda's reason where the agenda cannot, less what this pane says anyway."""
    on_agenda = not (board.view.narrow or board.view.wide)
    if on_agenda or board.agenda.choice(entry.id) or entry.kind <= Reason.ESCALATION:
        return ""
    if entry.kind in FINISHED_REASONS and entry.reason != NO_LONGER_WAITS:
        return ""
    return entry.reason if entry.reason_without_priority is None else entry.reason_without_priority


def _facts(
    board: Board, entry: Entry, found: Work, brief: Brief | None, finished: Finished | None
) -> list[Span]:
    it = found.item
    blocked = ", blocked" if found.relations.blocked and it.status != "blocked" else ""
    kind, state = Span(it.type, "muted"), Span(it.status.replace("_", " ") + blocked, "muted")
    commits = brief.case.evidence.commits if brief and it.tracked and not finished else ()
    likely = sum(bool(commit.likely_because) for commit in commits)
    facts = [priority_span(it.priority), kind, state] if it.tracked else [kind]
    if finished:
        facts[-1] = Span(f"{facts[-1].text} {ago(finished.at, board.session.now())}", "muted")
    auth = brief and brief.case.auth and not auth_label(it.labels) and not finished
    facts += [
        Span(finished.by if finished else it.assignee, "muted"),
        Span(it.review and f"review: {it.review.replace('_', ' ')}", "muted"),
        Span(it.checks and f"checks {it.checks}", "red" if it.checks == "failing" else "muted"),
        Span("auth" if auth else "", "red"),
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
        signals = all_signals(brief.case.rules)
        for held in holds:
            known = None if held.incomplete else signals.get(held.check)
            who = Span(f"{role(held.persona)}: ", "red")
            why = Span(known.about if known else held.reason)
            yield from wrap([who, why], width, [Span("• ", "red")])
        yield BLANK


def _framing(board: Board, brief: Brief, width: int) -> Iterator[Row]:
    name, framing = brief.case.item.id, board.notes.framing(brief)
    origin = Span(provenance(framing.origin, framing.cost_usd), "faded")
    yield spread([Span("Project Manager", "bold blue")], [origin], width)
    repeated = board.view.tab is Tab.CONVERSATION and brief.turns
    yield from () if repeated else paragraph(framing.text, width)
    proposal = [Span("Proposed: ", "green"), Span(framing.proposal(name), "title")]
    yield from wrap(proposal, width, [Span("▸ ", "bold green")])
    yield BLANK
