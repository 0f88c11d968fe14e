"""Keys for perspectives: asking for them, quieting them, and switching models on."""

from collections.abc import Awaitable, Callable, Iterable
from functools import partial

from msgspec.structs import replace

from gembawalk.core.models import consent
from gembawalk.core.notes import noise
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.notes.note import MAX_CAP, Filter, Note
from gembawalk.tui.keymap import Command
from gembawalk.tui.walk.clicks import EVERYONE, UNHIDE, UNMUTE, UNMUTE_RULE, WAKE
from gembawalk.tui.walk.commands.context import Context, handlers

_RULE = "rule "
"""This starts a rule's name in the list of what is muted, where the rest are personas."""


def _set_filter(ui: Context, wanted: Filter, store: Callable[[], Awaitable[object]]) -> None:
    """The filter shows at once, and is stored in the background, in the order of the keys."""
    ui.session.must_be_writable()
    ui.notes.set_filter(wanted)

    async def save() -> None:
        try:
            await store()
        finally:
            ui.notes.filter_saved()

    ui.save_in_background(save())
    ui.redraw()


@handlers.on_click(UNMUTE, False)
def mute(ui: Context, persona: str, on: bool) -> None:
    wanted = noise.muted(ui.notes.context.filter, persona, on)
    _set_filter(ui, wanted, lambda: noise.mute(ui.session, persona, on))


@handlers.on_click(UNMUTE_RULE, False)
def mute_rule(ui: Context, rule: str, on: bool) -> None:
    wanted = noise.rule_muted(ui.notes.context.filter, rule, on)
    _set_filter(ui, wanted, lambda: noise.mute_rule(ui.session, rule, on))


@handlers.on_click(UNHIDE, False)
def hide(ui: Context, category: str, on: bool) -> None:
    old = ui.notes.context.filter
    wanted = replace(old, hidden_categories=noise.toggled(old.hidden_categories, category, on))
    _set_filter(ui, wanted, lambda: noise.hide(ui.session, category, on))


def _meant_by(ui: Context, who: str) -> set[str]:
    return {persona.id for persona in ui.notes.context.personas} if who == EVERYONE else {who}


@handlers.on_click(WAKE, False)
def snooze(ui: Context, who: str, on: bool) -> None:
    ui.notes.snooze(_meant_by(ui, who), on)
    ui.redraw()


@handlers.on(Command.CAP_UP, 1)
@handlers.on(Command.CAP_DOWN, -1)
def change_cap(ui: Context, by: int) -> None:
    old = ui.notes.context.filter
    cap = max(0, min(old.cap + by, MAX_CAP))
    _set_filter(ui, replace(old, cap=cap), lambda: noise.cap(ui.session, cap))
    ui.view.tell(f"At most {cap} may speak on an item.", "muted")


def _roles(ui: Context, quiet: Iterable[str]) -> dict[str, str]:
    """Those speaking now come first, then those already quiet: the likely ones to change."""
    speaking = [note.persona for note in ui.notes.about(ui.agenda.brief)]
    everyone = [persona.id for persona in ui.notes.context.personas]
    return {name: ui.session.roster.role(name) for name in speaking + sorted(quiet) + everyone}


@handlers.on(Command.MUTE)
async def choose_muted(ui: Context) -> None:
    from gembawalk.tui.dialogs.toggles import Toggles

    def muted_rules() -> list[str]:
        quiet = ui.notes.context.filter
        return [_RULE + name for name in quiet.muted_rules + quiet.quiet_rules]

    def muted_personas() -> list[str]:
        return [*ui.notes.context.filter.muted, *ui.notes.context.filter.on_demand]

    def muted() -> list[str]:
        return muted_personas() + muted_rules()

    def switch(name: str, on: bool) -> None:
        (mute_rule if name.startswith(_RULE) else mute)(ui, name.removeprefix(_RULE), on)

    labels = {name: name for name in muted_rules()} | _roles(ui, muted_personas())
    await ui.open(Toggles("Mute (gates still hold)", "muted", labels, muted, switch))


@handlers.on(Command.FILTER)
async def choose_hidden(ui: Context) -> None:
    from gembawalk.tui.dialogs.toggles import Toggles

    def hidden() -> tuple[str, ...]:
        return ui.notes.context.filter.hidden_categories

    labels = {name: name for name in sorted({*ui.session.roster.categories, *hidden()})}
    await ui.open(Toggles("Hide categories", "hidden", labels, hidden, partial(hide, ui)))


@handlers.on(Command.SNOOZE)
async def choose_snoozed(ui: Context) -> None:
    from gembawalk.tui.dialogs.toggles import Toggles

    def snoozed() -> list[str]:
        return [who for who in labels if _meant_by(ui, who) <= ui.notes.context.snoozed]

    labels = {EVERYONE: "Everyone"} | _roles(ui, ui.notes.context.snoozed)
    await ui.open(Toggles("Snooze until you quit", "snoozed", labels, snoozed, partial(snooze, ui)))


async def _marked_note(ui: Context) -> Note | None:
    """While the notes are folded away there is none, and they unfold, so that none is judged unseen."""
    ui.session.must_be_writable()
    view, brief = ui.view, await ui.current_brief()
    if view.narrow and view.pane != "sidebar":
        view.focus("sidebar")
        return None
    if not (notes := ui.notes.about(brief)):
        raise GembaError("there is no note here")
    return notes[min(view.note_at, len(notes) - 1)]


@handlers.on(Command.MUTE_RULE)
async def mute_the_notes_rule(ui: Context) -> None:
    if (note := await _marked_note(ui)) is None:
        return
    key = ui.keys[Command.MUTE]
    if not note.signal:
        raise GembaError(f"this note comes from no rule; {key} mutes its persona")
    mute_rule(ui, note.signal, True)
    ui.view.tell(f"The rule {note.signal} is muted. Gates still hold. {key} undoes that.", "muted")


@handlers.on(Command.USEFUL, True)
@handlers.on(Command.NOISE, False)
async def rate(ui: Context, useful: bool) -> None:
    if (note := await _marked_note(ui)) is None:
        return
    view, role = ui.view, ui.session.roster.role(note.persona)
    if not useful:
        ui.notes.dismiss(note)
    rating = "useful" if useful else "as noise, and stays gone"
    view.tell(f"{role}'s note is marked {rating}.", "muted")

    async def save() -> None:
        quieted, key = await noise.rate(ui.session, note, useful), ui.keys[Command.MUTE]
        if quieted.persona:
            view.tell(f"{role} now speaks only when asked. {key} undoes that.", "yellow")
        if quieted.rule:
            view.tell(f"The rule {quieted.rule} has gone quiet. {key} undoes that.", "yellow")
        await ui.loader.reload()

    ui.save_in_background(save())


@handlers.on(Command.ASK)
async def ask(ui: Context) -> None:
    view, notes, brief = ui.view, ui.notes, await ui.current_brief()
    if view.narrow and view.pane == "sidebar":
        view.focus("agenda")
        return
    before = notes.about(brief)
    notes.ask(ui.agenda.cursor)
    if view.narrow or view.wide:
        view.focus("sidebar")
    elif not notes.context.with_model and len(notes.about(brief)) == len(before):
        view.tell("Nobody has more to say by rule.", "muted")
    ui.prefetcher.rest()


@handlers.on(Command.MODELS)
async def toggle_models(ui: Context) -> None:
    """Models go on only from the offer, which names the endpoint and what is sent."""
    if ui.notes.models.usable:
        await _switch_models(ui, False)
    elif ui.session.caller.offline:
        raise GembaError("this walk was started with --offline")
    elif not ui.notes.models.credentials:
        how = consent.how_to_sign_in(ui.session)
        raise GembaError(f"there are no credentials: {how}, and start again")
    elif ui.view.offer_seen:
        await _switch_models(ui, True)
    else:
        ui.view.offer_models(True)


async def _switch_models(ui: Context, on: bool) -> None:
    ui.view.offer_models(False)
    ui.notes.set_models(await consent.switch(ui.session, on))
    if ui.notes.models.on is not on:
        raise GembaError("GEMBAWALK_MODELS is set, and overrules this")
    off = f"Notes come from rules. {ui.keys[Command.MODELS]} offers models again."
    ui.view.tell("Models are on." if on else off, "muted")


@handlers.on(Command.BACK)
async def back(ui: Context) -> None:
    view = ui.view
    if view.preview:
        view.set_preview(None)
    elif stream := ui.notes.streams.get(ui.agenda.cursor):
        stream.task.cancel()
        view.tell("Cancelled. Nothing of the answer is kept.", "muted")
    elif ui.agenda.opened and view.pane != "sidebar":
        ui.board.close_line()
    elif view.pane != "agenda" or view.wide:
        view.set_wide(False)
    elif view.offer_seen:
        await _switch_models(ui, False)
