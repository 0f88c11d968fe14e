"""The bars: the header, the status line, the sidebar's muted bar, and the footer."""

from itertools import islice

from gembawalk.core.models import consent
from gembawalk.domain.base.text import count, listing
from gembawalk.domain.personas.persona import Persona
from gembawalk.domain.walk.agenda import Section
from gembawalk.domain.walk.walk import WriteState
from gembawalk.tui.keymap import Command
from gembawalk.tui.pane import View
from gembawalk.tui.rows import Row, Span, hints, joined, spread, width_of, wrap
from gembawalk.tui.state.board import Board
from gembawalk.tui.walk import clicks

_MAX_STATUS_ROWS, _MIN_WIDTH_TO_GREET = 3, 70
_FOOTER = {command: command.footer for command in Command if command.footer}
_FIRST_TO_GO = (
    Command.HAND_OFF,
    Command.PURVIEWS,
    Command.CONSULT,
    Command.PHASE,
    Command.DEFER,
    Command.CLOSE,
    Command.SEARCH,
    Command.MODIFY,
    Command.QUIT,
    Command.UNDO,
    Command.TICK_EPIC,
    Command.BACK,
    Command.REJECT,
)


def header(board: Board, width: int) -> View:
    session, overview, notes, blockers = board.session, board.overview, board.notes, board.can_block
    left = [
        Span(f" {board.phase.upper()} ", board.phase, Command.PHASE),
        Span(f" {'read-only' if session.caller.read_only else overview.mode}  ", "", Command.MODE),
        Span("can block: ", "muted", Command.PURVIEWS),
        Span(listing(blockers) or "nobody", "hold" if blockers else "muted", Command.PURVIEWS),
    ]
    waiting, short_lead, long_lead = len(overview.escalations), "", ""
    if (lead := board.agenda.leads.get(board.agenda.cursor)) and lead.persona:
        short_lead = f"lead: {session.roster.role(lead.persona)}"
        long_lead = f"{short_lead} ({'chosen' if lead.manual else 'auto'})"
    right = [
        Span(long_lead, "violet", Command.LEAD),
        Span(session.workspace.root.name, "title"),
        Span("reading…" if board.agenda.reading else overview.sources, "muted"),
        Span(count(waiting, "escalation") if waiting else "", "yellow", Command.ESCALATIONS),
        Span(notes.cost if notes.context.with_model else "rules", "muted", Command.MODELS),
    ]
    # While the bar is too long, its parts give way to shorter ones in this order.
    short_waiting = f"? {waiting}" if waiting else ""
    for place, shorter in ((1, ""), (3, short_waiting), (0, short_lead), (0, ""), (2, "")):
        if width_of(left) + width_of(joined(right)) + 3 > width:
            right[place] = right[place]._replace(text=shorter)
    return View([spread(left, [*joined(right), Span(" ")] if width > 40 else [], width, "bar")])


def greeter(board: Board) -> Persona | None:
    """Find the persona that greets a new workspace, if a greeting is due."""
    agenda, context = board.agenda, board.notes.context
    if board.overview.is_new and agenda.at_first_proposal and not board.saves.pending:
        welcoming = (persona for persona in context.personas if persona.perspective.welcome)
        return next(filter(context.may_speak, welcoming), None)
    return None


def _nothing_queued(board: Board) -> Span:
    ending = f"{board.keys[Command.END]} ends the walk."
    if board.saves.pending:
        return Span("Saving…", "muted")
    if beyond := board.beyond_the_agenda:
        return Span(beyond if board.finished.sorting else f"{beyond} {ending}", "yellow")
    if more := board.agenda.walk.more:
        search, refill = board.keys[Command.SEARCH], board.keys[Command.REFILL]
        ending = f"{search} lists the {more:,} that wait, {refill} adds some, {ending}"
    return Span(f"Everything is decided. {ending}", "green")


def _arrivals(board: Board) -> Row:
    said = count(board.finished.arrived, "finished item has", "finished items have")
    if board.agenda.listed[0].kind.section is Section.FINISHED:
        way = board.keys[Command.FIRST], "go there"
    else:
        way = board.keys[Command.PREVIOUS_SECTION], "go back a section"
    return [Span(f"{said} come in above.", "green"), *hints(way)]


def status_rows(board: Board, width: int) -> list[Row]:
    keys, view, (text, role) = board.keys, board.view, board.view.message
    if text and not view.message_in_dialog:
        spans = [Span(text, role)]
    elif view.offering_models:
        offer = f"Use Claude? It sends {consent.SENT}, to {board.notes.models.endpoint}."
        answers = hints((keys[Command.MODELS], "switch on"), (keys[Command.BACK], "no"))
        spans = [Span(offer, "accent"), *answers]
    elif board.finished.arrived:
        spans = [*_arrivals(board)]
    elif warnings := board.warnings:
        more = f" (+{len(warnings) - 1} more: gembawalk doctor)" if warnings[1:] else ""
        spans = [Span(warnings[0] + more, "yellow")]
    elif board.agenda.entries and not board.agenda.queued:
        spans = [_nothing_queued(board)]
    elif view.narrow and width >= _MIN_WIDTH_TO_GREET and (persona := greeter(board)):
        spans = [Span(f"{persona.role}: ", "green"), Span(persona.perspective.welcome, "muted")]
    else:
        return [[]]
    return list(islice(wrap(spans, width - 1, [Span(" ")]), _MAX_STATUS_ROWS))


def muted_bar(board: Board, width: int) -> list[Row]:
    context, role = board.notes.context, board.session.roster.role
    quiet, snoozed = context.filter, {name: role(name) for name in sorted(context.snoozed)}
    if context.snoozed >= {persona.id for persona in context.personas}:
        snoozed = {clicks.EVERYONE: "everyone"}
    rows: list[Row] = []
    for title, command, undo, labels in (
        ("muted", Command.MUTE, clicks.UNMUTE, {name: role(name) for name in quiet.muted}),
        ("on demand", Command.MUTE, clicks.UNMUTE, {name: role(name) for name in quiet.on_demand}),
        (
            "muted rules",
            Command.MUTE,
            clicks.UNMUTE_RULE,
            {name: name for name in quiet.muted_rules},
        ),
        (
            "gone quiet",
            Command.MUTE,
            clicks.UNMUTE_RULE,
            {name: name for name in quiet.quiet_rules},
        ),
        ("hidden", Command.FILTER, clicks.UNHIDE, {name: name for name in quiet.hidden_categories}),
        ("snoozed", Command.SNOOZE, clicks.WAKE, snoozed),
    ):
        if names := [Span(label, "faded", undo(name)) for name, label in labels.items()]:
            key = Span(f"{board.keys[command]} ", "key", command)
            rows += wrap([Span(f"{title}: ", "muted"), *joined(names, ", ")], width, [key])
    return [[Span("─" * width, "frame")], *rows[:6]] if rows else []


def _offered(board: Board) -> dict[Command, str]:
    if board.view.preview:
        return {Command.CONFIRM: "confirm", Command.BACK: "cancel"}
    usual = {each: _FOOTER[each] for each in (Command.UNDO, Command.HELP, Command.QUIT)}
    read = {Command.READ: "read"} if board.has_change else {}
    if listed := board.list_in_view:
        if board.agenda.choice(board.agenda.place) or not listed.lines:
            return usual
        accept = {Command.RATIFY: f"accept {len(listed.ticked):,}"}
        if not board.open_list:
            return accept | {Command.CONFIRM: "open the list", Command.DEFER: "defer"} | usual
        epic = {Command.TICK_EPIC: "epic"} if listed.epics[1:] else {}
        ticks = {Command.TICK: "tick", **epic, Command.TICK_ALL: "all"}
        line = {Command.CONFIRM: "open", **read, Command.REJECT: "send back", Command.BACK: "back"}
        return accept | ticks | line | usual
    if not board.on_finished_work:
        found = board.agenda.works.get(board.agenda.cursor)
        close = {Command.CLOSE: "close"} if found and found.item.live_in_tracker else {}
        first = {each: _FOOTER[each] for each in (Command.RATIFY, Command.MODIFY, Command.REJECT)}
        return read | first | close | {Command.SEARCH: "search"} | _FOOTER
    judge = {**read, Command.RATIFY: "accept", Command.REJECT: "send back"}
    way = {Command.BACK: "list"} if board.agenda.opened else {}
    if not way and board.finished.lists.keys() & set(board.agenda.queued):
        way = {Command.LIST: "lists"}
    return judge | way | {each: does for each, does in _FOOTER.items() if each not in judge}


def footer(board: Board, width: int) -> View:
    view, writes = board.view, board.overview.writes
    minutes = int(board.session.now() - board.opened_at) // 60
    failed = sum(write.state is WriteState.FAILED for write in writes)
    pending = len(writes) - failed
    proving = listing([*map(board.short_id, board.proofs.running)], 1)
    tally = [
        Span("" if view.narrow and writes else f"{board.agenda.decided:,} decided", "muted"),
        Span(f"proving {proving}" if proving else "", "yellow"),
        Span(f"{pending} pending" if pending else "", "yellow", Command.WRITES),
        Span(f"{failed} failed" if failed else "", "red", Command.WRITES),
        Span(f"{minutes} min" if minutes else "", "muted"),
    ]
    if view.narrow and board.open_list:  # its keys need the room
        tally = [span for span in tally if span.click]
    right = [*joined(tally), Span(" ")]
    shown = {
        command: [Span(s.text, s.role, command) for s in hints((board.keys[command], does))]
        for command, does in _offered(board).items()
        if not view.in_dialog
    }
    for command in _FIRST_TO_GO:
        if sum(map(width_of, shown.values())) + width_of(right) >= width:
            shown.pop(command, None)
    left = [span for spans in shown.values() for span in spans]
    return View([spread(left, right if width > 60 else [], width, "bar")])
