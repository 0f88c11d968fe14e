"""What lies under the item pane's tabs: the ticket, its diff, the talk about it, and its history."""

from collections.abc import Iterator

from gembawalk.domain.base.dates import ago, day
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import capital, count
from gembawalk.domain.notes.note import provenance
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.transcript import Turn
from gembawalk.domain.work.evidence import ADDED, GAP, REMOVED, FileDiff
from gembawalk.domain.work.items import Work
from gembawalk.domain.work.paths import is_secret_file
from gembawalk.tui.board import Board
from gembawalk.tui.rows import BLANK, Row, Span, hints, joined, paragraph, quoted, spread, wrap
from gembawalk.tui.walk.panes.markdown import markdown

_RELATED = 12
_SIGNS = {ADDED: "added", REMOVED: "removed"}


def ticket(found: Work, width: int) -> Iterator[Row]:
    item, relations = found.item, found.relations
    if item.description:
        yield from markdown(item.description, width)
    elif item.tracked:
        yield [Span("No description.", "faded")]
    for name, text in (
        ("Acceptance", item.acceptance),
        ("Notes", item.notes),
        ("Closed as", item.close_reason),
    ):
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
        for ref in refs[:_RELATED]:
            mark = Span("· ", "faded") if ref.live else Span("✓ ", "green")
            look = f"look_up {ref.id}"
            yield [
                mark,
                Span(f"{ref.id} ", "muted", look),
                Span(ref.title, "" if ref.live else "muted", look),
            ]
        if len(refs) > _RELATED:
            yield [Span(f"  and {len(refs) - _RELATED:,} more", "faded")]


def _file(file: FileDiff, width: int) -> Iterator[Row]:
    state = " new" if file.created else " deleted" if file.deleted else ""
    tally = [Span(f"+{file.tally(ADDED)}", "added"), Span(f" −{file.tally(REMOVED)} ", "removed")]
    yield spread([Span(f" {file.path}", "bold"), Span(state, "muted")], tally, width, "bar")
    if is_secret_file(file.path):
        yield [Span("A secret file: scanned here, and never shown or sent.", "faded")]
        return
    for index, line in enumerate(file.lines):
        if line.sign == GAP:
            yield from [[Span("   ┊", "faded")]] if index else ()
        else:
            role = _SIGNS.get(line.sign, "muted")
            prefix = [Span(f"{line.number:>4} ", "faded"), Span(line.sign, role)]
            yield from wrap([Span(redact(line.text[:2000]), role)], width, prefix)


def diff(brief: Brief, width: int) -> Iterator[Row]:
    evidence = brief.case.evidence
    if evidence.incomplete_reason:
        yield from paragraph(f"Incomplete: {evidence.incomplete_reason}.", width, "yellow")
    elif not evidence.commits:
        yield from paragraph(f"No evidence: no commit names {brief.case.item.id}.", width, "muted")
    for commit in reversed(evidence.commits):
        if commit.at:
            yield from paragraph(
                commit.subject, width, "title", [Span(f"{commit.sha[:7]} ", "yellow")]
            )
            yield [Span(f"        {commit.author}, {ago(commit.at, brief.case.now)}", "muted")]
        for file in commit.files:
            yield from _file(file, width)
        yield BLANK


def _turn(board: Board, turn: Turn, width: int, now: float) -> Iterator[Row]:
    persona = board.session.roster.find(turn.speaker) if turn.kind != "operator" else None
    who = (
        Span(persona.role, f"bold {persona.color}")
        if persona
        else Span(turn.speaker or "someone", "bold")
    )
    origin = [Span(provenance(turn.origin, turn.cost_usd), "faded")] if persona else []
    yield spread(joined([who, Span(ago(turn.at, now), "muted")]), origin, width)
    yield from markdown(turn.text, width)
    yield from quoted(turn.evidence, width)
    for action in turn.actions:
        yield from paragraph(
            capital(action.describe(turn.item)), width, "green", [Span("▸ ", "green")]
        )
    yield BLANK


def conversation(board: Board, brief: Brief, width: int) -> Iterator[Row]:
    """The newest exchange comes first, so that an answer arrives in view."""
    item, now = brief.case.item, brief.case.now
    remarks = [(c.at, c.author, c.text) for c in item.comments]
    remarks += [
        (d.at, f"{d.by}, {d.choice}", d.choice.note) for d in brief.decisions if d.choice.note
    ]
    exchanges = [[Turn(item.id, None, at, "operator", who, text)] for at, who, text in remarks]
    for turn in brief.turns:
        if turn.kind == "operator" or not exchanges:
            exchanges.append([])
        exchanges[-1].append(turn)
    exchanges.sort(key=lambda exchange: -exchange[0].at)

    stream = board.streams.get(item.id)
    latest = brief.turns[-1] if brief.turns else None
    asked = latest and latest.kind == "operator"
    coming: list[Row] = []
    if stream and (asked or not stream.done):
        who = Span(board.session.roster.role(stream.speaker), "bold")
        coming = [spread([who], hints((board.keys["back"], "cancel")), width)]
        coming += [*markdown(redact("".join(stream.pieces)) + " …", width), BLANK]
    yield from () if asked else coming
    for exchange in exchanges:
        for turn in exchange:
            yield from _turn(board, turn, width, now)
            yield from coming if asked and turn is latest else ()
        if (
            exchange[-1].kind == "operator"
            and exchange[-1] in brief.turns
            and not (coming and exchange[-1] is latest)
        ):
            yield from ([Span("No answer was kept.", "faded")], BLANK)
    if not exchanges and not coming:
        yield [Span("Nothing has been said about this yet.", "faded")]
    yield hints(
        (board.keys["say"], "talk with the Project Manager"), (board.keys["consult"], "consult")
    )


def history(board: Board, brief: Brief, width: int) -> Iterator[Row]:
    item, roster = brief.case.item, board.session.roster
    lines = [(item.created_at, "Filed", ""), (item.closed_at, "Closed", "")]
    lines += [(c.at, f"{c.sha[:7]} {c.subject}", "") for c in brief.case.evidence.commits]
    lines += [(c.at, f"Comment by {c.author}", "muted") for c in item.comments]
    for made in brief.decisions:
        writes = "".join(f"; {write.describe(item.id)}" for write in made.writes)
        undone = ", then undone" if made.undone else ""
        lines.append(
            (made.at, f"Walk {made.walk}: {made.choice} by {made.by}{undone}{writes}", "accent")
        )
    for event in brief.events:
        if event.type == EventType.PERSPECTIVE_OFFERED:
            lines.append((event.at, f"{roster.role(event.actor)}: {event}", "muted"))
        elif not event.type.startswith(
            ("walk.", "action.", EventType.ITEM_ADDED, EventType.ITEM_MOVED, "perspective.")
        ):
            what = event.type.partition(".")[2].replace("_", " ")
            lines.append(
                (
                    event.at,
                    f"{event.type.partition('.')[0].capitalize()} {what} {event}",
                    "hold" if event.override else "",
                )
            )
    for at, text, role in sorted((line for line in lines if line[0]), key=lambda line: -line[0]):
        yield from paragraph(text, width, role, [Span(f"{day(at)} ", "faded")])
    if not any(at for at, _, _ in lines):
        yield [Span("No history.", "faded")]


def badges(brief: Brief | None) -> dict[str, str]:
    """How much there is behind each tab."""
    if brief is None:
        return {}
    sizes = {
        "Diff": len(brief.case.evidence.commits),
        "Conversation": len(brief.case.item.comments) + len(brief.turns),
    }
    return {tab: f" {size}" for tab, size in sizes.items() if size}


def commits(brief: Brief | None) -> str:
    size = len(brief.case.evidence.commits) if brief and brief.case.item.tracked else 0
    return count(size, "commit") if size else ""
