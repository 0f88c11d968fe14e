"""Accept a list of finished work, approve a pull request, or send one item back."""

import asyncio
from collections.abc import Sequence

from gembawalk.core.backlog import work
from gembawalk.domain.base.errors import GembaError, UsageError
from gembawalk.domain.base.text import count
from gembawalk.domain.walk.brief import Brief
from gembawalk.domain.walk.walk import Choice, Verb
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.items import LineComment
from gembawalk.tui.keymap import Command
from gembawalk.tui.state.checklist import Checklist
from gembawalk.tui.state.view import UNSEEN_SECONDS
from gembawalk.tui.walk.commands.context import Context
from gembawalk.tui.walk.commands.saving import decide, must_be_undecided


def accept_ticked(ui: Context, listed: Checklist) -> None:
    from gembawalk.core.changes import accepting

    ui.session.must_be_writable()
    must_be_undecided(ui)
    finished = ui.board.finished
    # At the start, lines come in by themselves, and nobody can have read those of a moment ago.
    unseen = ui.view.typed_at < listed.grew_at + UNSEEN_SECONDS * finished.first_sort
    if unseen or not finished.loaded or (finished.sorting and not listed.size):
        raise ui.still_reading("this list")
    if not (shown := listed.ticked):
        raise GembaError("nothing is ticked" if listed.size else "nothing is in this list")
    # A line that has just been sent back must be stored first, or the list would not count as done.
    earlier = set(ui.saves.tasks) if ui.saves.pending.keys() & listed.position.keys() else set()
    saving = [each.id for each in shown]
    is_all = len(shown) == sum(listed.waits(line.id) for line in listed.lines)
    saving += [listed.group.entry_id] if is_all else []
    for item in saving:
        ui.saves.begin(item, Choice(item, Verb.RATIFY, accepts=True))
    if is_all:
        ui.board.move_on()
    elif not listed.waits(listed.at):
        listed.move_on()

    async def save() -> None:
        try:
            if earlier:
                await asyncio.wait(earlier)
            await accepting.accept(ui.session, shown)
            undo = f"{ui.keys[Command.UNDO]} takes that back."
            ui.view.tell(f"Accepted {count(len(shown), 'item')}. {undo}", "green")
        except GembaError as error:
            ui.view.tell(f"Nothing was accepted: {error}", "red")
        finally:
            await ui.loader.reload(saved=saving)

    ui.save_in_background(save())


async def approve(ui: Context, shown: Brief, comments: Sequence[LineComment]) -> None:
    must_be_undecided(ui)
    item = shown.case.item
    review = Action(Kind.APPROVE, item.id, comments=tuple(comments)).as_shown(item)
    choice = Choice(item.id, Verb.MODIFY, (review,), comments=review.comments)
    await decide(ui, shown, choice, "Will be written")


async def send_back(ui: Context, item: str, comments: Sequence[LineComment]) -> None:
    """Ask for a note, and send `item` back with it and `comments`. Any screen may call this.

    Work that was accepted can still be sent back. The note is kept until it has been stored.
    """
    from gembawalk.core.changes import sending_back
    from gembawalk.tui.dialogs.prompt import Prompt

    ui.session.must_be_writable()
    shown = ui.agenda.works.get(item) or await work.find(ui.session, item)
    if (made := ui.agenda.choice(item)) and not made.accepts:
        raise GembaError(f"this is already {made}; {ui.keys[Command.UNDO]} undoes that")

    def parse(note: str) -> Choice:
        latest = ui.agenda.works.get(item, shown)  # it may move on while the note is typed
        try:
            return sending_back.choose(latest.item, note, comments)
        except GembaError as error:
            raise UsageError(str(error)) from None

    async def send(choice: Choice) -> None:
        ui.saves.keep_note(item, choice.note)
        while ui.app.screen is not ui.screen:  # the preview is on the walk
            ui.app.pop_screen()
        await decide(ui, shown, choice, "Will be written")

    prompt = Prompt(
        f"Send {item} back",
        parse,
        placeholder="What is wrong, and what should be done?",
        about=f"With {count(len(comments), 'comment')} on its lines." if comments else "",
        text=ui.saves.unsent.get(item, ""),
    )
    await ui.open(prompt, send)
