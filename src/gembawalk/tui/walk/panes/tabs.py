"""The item pane's tabs: the ticket, its diff, the talk about it, and its history."""

from collections.abc import Iterator, Sequence

from gembawalk.domain.base.dates import ago, day
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.secrets import hide_credentials, redact
from gembawalk.domain.base.text import capital, unwrapped
from gembawalk.domain.notes.note import provenance
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.transcript import Turn
from gembawalk.domain.work.evidence import ADDED, GAP, REMOVED, FileDiff
from gembawalk.domain.work.items import Work
from gembawalk.tui.event_groups import NOTE_EVENTS, WALK_EVENTS, WRITE_EVENTS
from gembawalk.tui.keymap import Command
from gembawalk.tui.rows import (
    BLANK,
    Row,
    Span,
    hints,
    joined,
    paragraph,
    path_spans,
    quoted,
    spread,
    width_of,
    wrap,
)
from gembawalk.tui.state.board import Board
from gembawalk.tui.state.view import Tab
from gembawalk.tui.walk import clicks
from gembawalk.tui.walk.panes.markdown import has_parser, markdown
from gembawalk.tui.walk.panes.sidebar import speaker_span

_MAX_RELATED = 12
_MAX_FILE_ROW = 80
_SIGNS = {ADDED: "added", REMOVED: "removed"}
_UNLISTED = WALK_EVENTS | NOTE_EVENTS | WRITE_EVENTS | {EventType.ITEM_ADDED, EventType.ITEM_MOVED}


def draw(board: Board, found: Work, brief: Brief | None, width: int) -> Iterator[Row]:
    view, labels = board.view, {tab: tab.value for tab in Tab}
    if brief and (commits := len(brief.case.evidence.commits)):
        labels[Tab.DIFF] += f" {commits}"
    if brief and (remarks := len(brief.case.item.comments) + len(brief.turns)):
        labels[Tab.CONVERSATION] += f" {remarks}"
    names = (Span(labels[t], "tab" if t is view.tab else "muted", clicks.OPEN_TAB(t)) for t in Tab)
    yield joined(names, "  ")
    yield [Span("─" * width, "frame")]
    if view.tab is Tab.TICKET:
        yield from view.cached_body((found, width, has_parser()), _ticket(found, width))
        if brief and found.item.type == "commit":
            yield from [BLANK] if found.item.description else ()
            yield from _changed_files(brief.case.evidence.files, width)
    elif brief and view.tab is Tab.DIFF:
        made_from = (board.agenda.cursor, brief.case.evidence, width)
        yield from view.cached_body(made_from, _diff(brief, width))
    elif brief:
        yield from (_history if view.tab is Tab.HISTORY else _conversation)(board, brief, width)


def _ticket(found: Work, width: int) -> Iterator[Row]:
    item, relations = found.item, found.relations
    if item.description:
        text = unwrapped(item.description) if item.type == "commit" else item.description
        yield from markdown(text, width)
    elif item.tracked:
        yield [Span("No description.", "faded")]
    texts = {"Acceptance": item.acceptance, "Notes": item.notes, "Closed as": item.closed_as}
    for name, text in texts.items():
        if text:
            yield from (BLANK, [Span(name, "heading")])
            yield from markdown(text, width)
    for name, refs in (
        ("Part of", relations.parents),
        ("Blocked by", relations.blockers),
        ("Blocks", relations.blocks),
        ("Children", sorted(relations.children, key=lambda ref: not ref.live)),
    ):
        if refs:
            yield from (BLANK, [Span(name, "heading")])
        for ref in refs[:_MAX_RELATED]:
            mark = Span("· ", "faded") if ref.live else Span("✓ ", "green")
            click, role = clicks.LOOK_UP(ref.id), "" if ref.live else "muted"
            yield [mark, Span(f"{ref.id} ", "muted", click), Span(ref.title, role, click)]
        if len(refs) > _MAX_RELATED:
            yield [Span(f"  and {len(refs) - _MAX_RELATED:,} more", "faded")]


def _file_heading(file: FileDiff, width: int, role: str = "") -> Row:
    state = " new" if file.created else " deleted" if file.deleted else ""
    tally = [Span(f"+{file.tally(ADDED)}", "added"), Span(f" −{file.tally(REMOVED)} ", "removed")]
    name = path_spans(file.path, width - width_of(tally) - len(state) - 2, "bold" if role else "")
    return spread([Span(" "), *name, Span(state, "muted")], tally, width, role)


def _changed_files(files: Sequence[FileDiff], width: int) -> Iterator[Row]:
    """A commit has no ticket, and its message often says little."""
    yield from [[Span("Files", "heading")]] if files else ()
    for file in sorted(files, key=lambda file: (file.generated, not file.is_code()))[:_MAX_RELATED]:
        yield _file_heading(file, min(width, _MAX_FILE_ROW))
    if len(files) > _MAX_RELATED:
        yield [Span(f" and {len(files) - _MAX_RELATED:,} more", "faded")]


def _file(file: FileDiff, width: int) -> Iterator[Row]:
    yield _file_heading(file, width, "bar")
    if file.withheld:
        yield [Span("A secret file: scanned here, and never shown or sent.", "faded")]
        return
    for index, line in enumerate(file.lines):
        if line.sign == GAP:
            yield from [[Span("   ┊", "faded")]] if index else ()
        else:
            role = _SIGNS.get(line.sign, "muted")
            prefix = [Span(f"{line.number:>4} ", "faded"), Span(line.sign, role)]
            yield from wrap([Span(hide_credentials(line.text[:2000]), role)], width, prefix)


def _diff(brief: Brief, width: int) -> Iterator[Row]:
    evidence = brief.case.evidence
    if evidence.incomplete_reason:
        yield from paragraph(f"Incomplete: {evidence.incomplete_reason}.", width, "yellow")
    elif not evidence.commits:
        yield from paragraph("No evidence: no commit was found for it.", width, "muted")
    for commit in reversed(evidence.commits):
        if commit.at:
            sha = Span(f"{commit.sha[:7]} ", "yellow")
            yield from paragraph(commit.subject, width, "title", [sha])
            yield [Span(f"        {commit.author}, {ago(commit.at, brief.case.now)}", "muted")]
        if commit.how_linked:
            role = "yellow" if commit.likely_because else "muted"
            yield from paragraph(capital(commit.how_linked), width, role, [Span(" " * 8)])
        for file in commit.files:
            yield from _file(file, width)
        yield BLANK
    if evidence.mentions:
        yield from (BLANK, [Span("Mentioned by", "heading")])
    for each in evidence.mentions:
        yield from paragraph(each.subject, width, "muted", [Span(f"{each.sha[:7]} ", "faded")])
        if each.reason:
            yield from paragraph(f"Not its work: {each.reason}", width, "faded", [Span(" " * 8)])


def _turn(board: Board, turn: Turn, width: int, now: float) -> Iterator[Row]:
    persona = board.session.roster.find(turn.speaker) if turn.kind != "operator" else None
    who = speaker_span(persona, turn.speaker or "someone")
    origin = [Span(provenance(turn.origin, turn.cost_usd), "faded")] if persona else []
    yield spread(joined([who, Span(ago(turn.at, now), "muted")]), origin, width)
    yield from markdown(turn.text, width)
    yield from quoted(turn.evidence, width)
    for action in turn.actions:
        proposed = capital(action.describe(turn.item))
        yield from paragraph(proposed, width, "green", [Span("▸ ", "green")])
    yield BLANK


def _conversation(board: Board, brief: Brief, width: int) -> Iterator[Row]:
    """The newest exchange comes first, so that an answer arrives in view."""
    item, now = brief.case.item, brief.case.now
    remarks = [(c.at, c.author, c.text) for c in item.comments]
    noted = (made for made in brief.decisions if made.choice.note)
    remarks += [(made.at, f"{made.by}, {made.choice}", made.choice.note) for made in noted]
    exchanges = [[Turn(item.id, None, at, "operator", who, text)] for at, who, text in remarks]
    for turn in brief.turns:
        if turn.kind == "operator" or not exchanges:
            exchanges.append([])
        exchanges[-1].append(turn)
    exchanges.sort(key=lambda exchange: -exchange[0].at)

    stream = board.notes.streams.get(item.id)
    latest = brief.turns[-1] if brief.turns else None
    asked = latest and latest.kind == "operator"
    coming: list[Row] = []
    if stream and (asked or not stream.done):
        who = Span(board.session.roster.role(stream.speaker), "bold")
        coming = [spread([who], hints((board.keys[Command.BACK], "cancel")), width)]
        coming += [*markdown(redact("".join(stream.pieces)) + " …", width), BLANK]
    yield from () if asked else coming
    for exchange in exchanges:
        for turn in exchange:
            yield from _turn(board, turn, width, now)
            yield from coming if asked and turn is latest else ()
        last = exchange[-1]
        if last.kind == "operator" and last in brief.turns and not (coming and last is latest):
            yield from ([Span("No answer was kept.", "faded")], BLANK)
    if not exchanges and not coming:
        yield [Span("Nothing has been said about this yet.", "faded")]
    say, consult = board.keys[Command.SAY], board.keys[Command.CONSULT]
    yield hints((say, "talk with the Project Manager"), (consult, "consult"))


def _history(board: Board, brief: Brief, width: int) -> Iterator[Row]:
    item, roster = brief.case.item, board.session.roster
    lines = [(item.created_at, "Filed", ""), (item.closed_at, "Closed", "")]
    lines += [(c.at, f"{c.sha[:7]} {c.subject}", "") for c in brief.case.evidence.commits]
    lines += [(c.at, f"Comment by {c.author}", "muted") for c in item.comments]
    for made in brief.decisions:
        writes = "".join(f"; {write.describe(item.id)}" for write in made.writes)
        undone = ", then undone" if made.undone else ""
        text = f"Walk {made.walk}: {made.choice} by {made.by}{undone}{writes}"
        lines.append((made.at, text, "accent"))
    for event in brief.events:
        if event.type is EventType.PERSPECTIVE_OFFERED:
            lines.append((event.at, f"{roster.role(event.actor)}: {event}", "muted"))
        elif event.type not in _UNLISTED:
            what = event.type.name.replace("_", " ").capitalize()
            lines.append((event.at, f"{what} {event}", "hold" if event.override else ""))
    dated = sorted((line for line in lines if line[0]), key=lambda line: -line[0])
    for at, text, role in dated:
        yield from paragraph(text, width, role, [Span(f"{day(at)} ", "faded")])
    if not dated:
        yield [Span("No history.", "faded")]
