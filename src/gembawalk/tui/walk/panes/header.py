"""The bars above and below the panes."""

from gembawalk.core.models import consent
from gembawalk.domain.base.text import count, listing
from gembawalk.domain.walk.walk import WriteState
from gembawalk.tui.board import QUEUED, Board
from gembawalk.tui.pane import View
from gembawalk.tui.rows import Row, Span, hints, joined, paragraph, spread, width_of, wrap

_STATUS_ROWS, _ROOM_TO_GREET = 3, 70


def badge(phase: str, click: str = "") -> Span:
    return Span(f" {phase.upper()} ", phase, click)


def header(board: Board, width: int) -> View:
    blockers = board.can_block
    left = [
        badge(board.speaker_context.phase, "phase"),
        Span(" read-only  " if board.session.caller.read_only else f" {board.mode}  ", "", "mode"),
        Span("can block: ", "muted", "purviews"),
        Span(listing(blockers) or "nobody", "hold" if blockers else "muted", "purviews"),
    ]
    waiting = len(board.escalations)
    lead, role = board.leads.get(board.cursor), board.session.roster.role
    leader = (
        f"lead: {role(lead.persona)} ({'chosen' if lead.manual else 'auto'})"
        if lead and lead.persona
        else ""
    )
    right = [
        Span(leader, "violet", "lead"),
        Span(board.session.workspace.root.name, "title"),
        Span("reading…" if board.reading else board.sources, "muted"),
        Span(count(waiting, "escalation") if waiting else "", "yellow", "escalations"),
        Span(board.cost if board.speaker_context.with_model else "rules", "muted", "models"),
    ]
    for place, shorter in (
        (1, ""),
        (3, f"? {waiting}" * bool(waiting)),
        (0, leader.partition(" (")[0]),
        (0, ""),
        (2, ""),
    ):
        if width_of(left) + width_of(joined(right)) + 2 > width:
            right[place] = right[place]._replace(text=shorter)
    ends = [*joined(right), Span(" ")] if width > 40 else []
    return View([spread(left, ends, width, "bar")])


def welcome(board: Board) -> tuple[str, str] | None:
    """The role and words of whoever greets a new workspace."""
    greeters = (
        p
        for p in board.speaker_context.personas
        if p.perspective.welcome and board.speaker_context.may_speak(p)
    )
    greeter = (
        next(greeters, None)
        if board.is_new and board.entries and board.at_top and not board.saving
        else None
    )
    return (greeter.role, greeter.perspective.welcome) if greeter else None


def status_rows(board: Board, width: int) -> list[Row]:
    keys, (text, role), lead = board.keys, board.message, [Span(" ")]
    if text:
        rows = paragraph(text, width - 1, role, lead)
    elif board.offering_models:
        offer = f"Use Claude? It sends {consent.SENT}, to {board.models.endpoint}."
        answers = hints((keys["models"], "switch on"), (keys["back"], "no"))
        rows = wrap([Span(offer, "accent"), *answers], width - 1, lead)
    elif board.trouble:
        more = f" (+{len(board.trouble) - 1} more: gembawalk doctor)" if board.trouble[1:] else ""
        rows = paragraph(board.trouble[0] + more, width - 1, "yellow", lead)
    elif board.entries and not any(board.lane(entry.id) == QUEUED for entry in board.entries):
        rows = paragraph(
            f"Everything is decided. {keys['end']} ends the walk.", width - 1, "green", lead
        )
    elif board.narrow and width >= _ROOM_TO_GREET and (greeting := welcome(board)):
        rows = wrap(
            [Span(f"{greeting[0]}: ", "green"), Span(greeting[1], "muted")], width - 1, lead
        )
    else:
        return [[]]
    return [row for row, _ in zip(rows, range(_STATUS_ROWS), strict=False)]


def footer(board: Board, width: int) -> View:
    minutes = int(board.session.now() - board.opened_at) // 60
    failed = sum(write.state is WriteState.FAILED for write in board.writes)
    pending = len(board.writes) - failed
    tally = [
        Span("" if board.narrow and board.writes else f"{len(board.settled)} decided", "muted"),
        Span(f"{pending} pending" if pending else "", "yellow", "writes"),
        Span(f"{failed} failed" if failed else "", "red", "writes"),
        Span(f"{minutes} min" if minutes else "", "muted"),
    ]
    right = [*joined(tally), Span(" ")]
    shown = {each.id: each.footer for each in board.keys.commands.values() if each.footer}
    if board.in_dialog:
        shown = {}
    elif board.preview:
        shown = {"confirm": "confirm", "back": "cancel"}

    def keys() -> list[Span]:
        return [
            s._replace(click=name)
            for name, does in shown.items()
            for s in hints((board.keys[name], does))
        ]

    for spare in ("hand_off", "purviews", "consult", "phase", "defer", "reject"):
        if width_of(keys()) + width_of(right) >= width:
            shown.pop(spare, None)
    return View([spread(keys(), right if width > 60 else [], width, "bar")])
