"""Keys for finished work: the briefing, and opening and ticking the lists."""

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.finished.queue import Group
from gembawalk.tui.keymap import Command
from gembawalk.tui.state.checklist import Checklist
from gembawalk.tui.walk import clicks
from gembawalk.tui.walk.commands.context import Context, handlers


@handlers.on(Command.BRIEFING)
async def show_briefing(ui: Context) -> None:
    from gembawalk.tui.dialogs.briefing import BriefingDialog

    await ui.open(BriefingDialog(ui.board))


@handlers.on(Command.LIST)
def open_a_list(ui: Context) -> None:
    """The routine list comes first. Pressed in one list, the key goes to the other."""
    agenda, here = ui.agenda, ui.board.open_list
    names = [g.entry_id for g in (Group.ROUTINE, Group.NO_WORK) if g.entry_id in agenda.queued]
    names.sort(key=lambda name: here is not None and name == here.group.entry_id)
    if not names and ui.board.finished.sorting:
        ui.view.jumped()  # a key that follows at once was meant for the list
        raise ui.still_reading("finished work")
    if not names:
        raise GembaError("no list waits")
    agenda.go_to(agenda.place if agenda.opened else names[0])
    ui.view.focus("item")


def _list(ui: Context) -> Checklist:
    if not ui.board.finished.loaded:
        raise ui.still_reading("finished work")
    if (listed := ui.board.list_here) is None or listed.line is None:
        raise GembaError(f"there is no list here; {ui.keys[Command.LIST]} opens one")
    return listed


@handlers.on(Command.TICK)
def tick(ui: Context) -> None:
    listed = _list(ui)
    listed.toggle([listed.lines[listed.position[listed.at]]])
    listed.step(1)


@handlers.on(Command.TICK_EPIC)
def tick_epic(ui: Context) -> None:
    listed = _list(ui)
    listed.toggle(next(epic.lines for epic in listed.epics if listed.line in epic.lines))


@handlers.on(Command.TICK_ALL)
def tick_all(ui: Context) -> None:
    listed = _list(ui)
    listed.toggle(listed.lines)


@handlers.on_click(clicks.TICK)
def tick_by_click(ui: Context, item: str) -> None:
    listed = _list(ui)
    listed.toggle([line for line in listed.lines if line.id == item])
    if not ui.agenda.opened:
        listed.go_to(item)


@handlers.on_click(clicks.OPEN_LINE)
def open_by_click(ui: Context, item: str) -> None:
    _list(ui).go_to(item)
    ui.board.open_line()
