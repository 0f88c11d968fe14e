"""Take a decision from the key to the store: its preview, the saving, and what to say of it."""

from collections.abc import Sequence
from functools import partial

from gembawalk.core.writes import outbox
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import count, listing, shorten
from gembawalk.domain.finished.queue import LISTED_GROUPS
from gembawalk.domain.gates import scope
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.outcome import Answer, Attempt, Outcome
from gembawalk.domain.walk.walk import Choice, Verb, WriteState
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.items import Item, Stage, Work
from gembawalk.domain.work.phases import Mode
from gembawalk.tui.keymap import Command
from gembawalk.tui.state.view import Preview
from gembawalk.tui.walk.commands import gate_commands, talk_commands
from gembawalk.tui.walk.commands.context import Context

_UNREAD_SECONDS = 2


def must_be_undecided(ui: Context) -> None:
    if choice := ui.agenda.choice(ui.agenda.cursor):
        raise GembaError(f"this is already {choice}; {ui.keys[Command.UNDO]} undoes that")


def describe(ui: Context, about: str, action: Action) -> str:
    found = ui.agenda.works.get(action.item) or ui.agenda.related.get(action.item)
    return outbox.preview(ui.session, action, found.item if found else None, about)


def _items(ui: Context, actions: Sequence[Action]) -> dict[str, Item]:
    known = (ui.agenda.works.get(a.item) or ui.agenda.related.get(a.item) for a in actions)
    return {found.item.id: found.item for found in known if found}


def why_it_waits(ui: Context, actions: Sequence[Action]) -> str:
    return outbox.why_it_waits(ui.session, actions, _items(ui, actions))


async def decide(ui: Context, shown: Brief | Work, choice: Choice, preview_title: str = "") -> None:
    from gembawalk.core.changes import decisions

    commits = (
        {each.sha for each in shown.case.evidence.commits} if isinstance(shown, Brief) else None
    )
    if listed := ui.board.finished.known.get(choice.item):
        commits = {*listed.seen.commits, *(commits or ())}
    attempt = partial(
        decisions.decide, ui.session, choice, seen=shown.version, seen_commits=commits
    )
    await submit(ui, choice.item, choice, attempt, choice.actions, preview_title)


async def submit(
    ui: Context,
    item: str,
    choice: Choice | None,
    attempt: Attempt,
    actions: Sequence[Action],
    preview_title: str,
    remarks: Sequence[str] = (),
) -> None:
    """`preview_title` is empty where the operator has seen the writes already."""
    waivers = list(outbox.waivers(ui.session, actions, _items(ui, actions)).values())

    def proceed() -> None:
        ui.view.set_preview(None)
        ui.saves.begin(item, choice)
        if choice and item == ui.agenda.cursor:
            ui.board.move_on()
        ui.save_in_background(_save(ui, item, choice, attempt, waivers))

    if any(action.kind is Kind.PHASE for action in actions):
        await gate_commands.through_gate(ui, attempt, item)
    elif waivers or (preview_title and _needs_preview(ui, item, actions)):
        lines = [describe(ui, ui.agenda.cursor, action) for action in actions]
        closes = any(action.item == item and action.stage is Stage.DONE for action in actions)
        brief = ui.agenda.briefs.get(item) if closes else None
        gate = scope.in_brief(brief.checks) if brief else ""
        title, lines = preview_title or "Will be written", [*lines, *waivers, *remarks]
        ui.view.set_preview(Preview(title, lines, proceed, why_it_waits(ui, actions), gate))
    else:
        proceed()


def _needs_preview(ui: Context, item: str, actions: Sequence[Action]) -> bool:
    """In any mode, a proposal that has only just changed is not what the key was meant for."""
    just_changed = ui.session.now() - ui.agenda.proposal_changed_at.get(item, 0) < _UNREAD_SECONDS
    writes = any(action.kind is not Kind.ANSWER for action in actions)
    return writes and (ui.board.overview.mode is Mode.MANAGED or just_changed)


async def confirmed(attempt: Attempt, waivers: Sequence[str]) -> Outcome:
    """Make a change whose preview, with these `waivers`, the operator has confirmed on screen."""
    outcome = await attempt(Answer())
    if outcome.outcome != "confirm":
        return outcome
    if set(outcome.waivers) - set(waivers):
        raise GembaError("it may have to be forced, which was not shown; look again")
    return await attempt(Answer(outcome.nonce))


async def _save(
    ui: Context, item: str, choice: Choice | None, attempt: Attempt, waivers: Sequence[str]
) -> None:
    try:
        outcome = await confirmed(attempt, waivers)
        if outcome.outcome == "held":
            ui.saves.hold(item, attempt)
        if choice and choice.verb is Verb.HANDOFF:
            talk_commands.follow_up(ui, choice, outcome)
        if outcome.outcome == "done":
            ui.saves.drop_note(item)
        _report(ui, item, choice, outcome)
    except GembaError as error:
        note = ui.saves.unsent.get(item) if choice and choice.sends_back else ""
        kept = f'. Your note, "{shorten(note, 90)}", is kept on the item.' if note else ""
        ui.view.tell(f"{item} was not {choice or 'undone'}: {error}{kept}", "red")
    finally:
        await ui.loader.reload(saved=[item])


def _report(ui: Context, item: str, choice: Choice | None, outcome: Outcome) -> None:
    tell, role = ui.view.tell, ui.session.roster.role
    if outcome.violations:
        who = listing(list(dict.fromkeys(role(each.persona) for each in outcome.violations)))
        ways = f"{ui.keys[Command.ESCALATIONS]} shows the ways out."
        tell(f"{item} is held by {who}. {outcome.violations[0].reason} {ways}", "red")
    elif outcome.objections:
        who, why = role(outcome.objections[0].persona), outcome.objections[0].reason
        tell(f"{item} {choice or 'undone'}, over {who}'s objection: {why}", "yellow")
    elif write := next((write for write in outcome.writes if write.outstanding), None):
        said = f"{item} is {write.state}: {write.detail}. {ui.keys[Command.WRITES]} lists it."
        tell(said, "red" if write.state is WriteState.FAILED else "yellow")
    elif choice is None and (item in LISTED_GROUPS or item not in outcome.summary[0]):
        tell("All that was accepted with that key waits again.", "muted")
    elif choice is None:
        remarks = "".join(f" {line}." for line in outcome.summary[1:])
        tell(f"The decision on {item} is undone.{remarks}", "muted")
    elif choice.sends_back:
        tell(f"{item} is sent back.", "muted")
    elif outcome.checks and any(action.stage is Stage.DONE for action in choice.actions):
        left_out = len({each.title for each in outcome.checks if each.result == "not_checked"})
        but = f", with {count(left_out, 'check')} not made" if left_out else ""
        tell(f"{item} passed its gate{but}.", "muted")
