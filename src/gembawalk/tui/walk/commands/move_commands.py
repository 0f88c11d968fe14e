"""Keys that move about: through the agenda, between panes, and to any item."""

from gembawalk.core.backlog import work
from gembawalk.core.walk import walks
from gembawalk.domain.work.actions import parse_title
from gembawalk.tui.keymap import Command
from gembawalk.tui.pane import FOCUS_PANE
from gembawalk.tui.state.view import PANES, Tab
from gembawalk.tui.walk import clicks
from gembawalk.tui.walk.commands.context import Context, handlers

_FAR = 10**9


@handlers.on(Command.DOWN, 1)
@handlers.on(Command.UP, -1)
@handlers.on(Command.LAST, _FAR)
@handlers.on(Command.FIRST, -_FAR)
def step(ui: Context, by: int) -> None:
    view = ui.view
    if listed := ui.board.open_list:
        listed.step(by)
    elif view.pane == "agenda" and (listed := ui.board.list_in_use):
        listed.step(by)
        ui.board.open_line()
    elif view.pane == "agenda":
        ui.agenda.step(by)
    elif view.pane == "sidebar" and 0 <= view.note_at + by < len(ui.notes.about(ui.agenda.brief)):
        view.pick_note(view.note_at + by)
    else:
        ui.panes[view.pane].move(by)


@handlers.on_click(clicks.GO_TO)
def go_to(ui: Context, item: str) -> None:
    ui.agenda.go_to(item)
    ui.view.focus("agenda")


@handlers.on(Command.NEXT_UNDECIDED)
def next_undecided(ui: Context) -> None:
    if following := ui.agenda.next_undecided():
        _leave_the_list(ui)
        ui.agenda.go_to(following)
    else:
        ui.view.tell(f"Nothing else on the agenda is undecided. {ui.board.beyond_the_agenda}")


@handlers.on(Command.NEXT_SECTION, 1)
@handlers.on(Command.PREVIOUS_SECTION, -1)
def step_section(ui: Context, by: int) -> None:
    _leave_the_list(ui)
    ui.agenda.step_section(by)


def _leave_the_list(ui: Context) -> None:
    if ui.board.open_list and not ui.view.single:
        ui.view.focus("agenda")


@handlers.on(Command.MOVE_DOWN, 1)
@handlers.on(Command.MOVE_UP, -1)
def reorder(ui: Context, by: int) -> None:
    ui.agenda.reorder(by)


@handlers.on(Command.PAGE_DOWN, 1)
@handlers.on(Command.PAGE_UP, -1)
def page(ui: Context, direction: int) -> None:
    pane = ui.panes["sidebar" if ui.view.pane == "sidebar" else "item"]
    rows = direction * max(1, pane.page_height - 2)
    if (listed := ui.board.open_list) and not ui.view.preview:
        listed.step(rows)
    else:
        pane.move(rows)


@handlers.on(Command.NEXT_PANE)
def next_pane(ui: Context) -> None:
    ui.view.focus(PANES[(PANES.index(ui.view.pane) + 1) % len(PANES)])


@handlers.on(Command.NEXT_TAB, 1)
@handlers.on(Command.PREVIOUS_TAB, -1)
def step_tab(ui: Context, by: int) -> None:
    tabs = list(Tab)
    ui.view.open_tab(tabs[(tabs.index(ui.view.tab) + by) % len(tabs)])


handlers.on(Command.WIDEN)(lambda ui: ui.view.set_wide(not ui.view.wide))
handlers.on_click(FOCUS_PANE)(lambda ui, pane: ui.view.focus(pane))
handlers.on_click(clicks.OPEN_TAB)(lambda ui, tab: ui.view.open_tab(tab))
handlers.on_click(clicks.PICK_NOTE)(lambda ui, number: ui.view.pick_note(number))


@handlers.on_click(clicks.LOOK_UP)
async def look_up(ui: Context, item: str) -> None:
    """Go to any item. This command waits, so that the next key acts on that item and no other."""
    session, agenda = ui.session, ui.agenda
    if not ui.board.go_to(item):
        if session.caller.read_only:
            agenda.add(await walks.entry_for(session, item))
        else:
            await walks.begin(session)
            agenda.set_walk(await walks.include(session, item))
        agenda.add_works([item], await work.get(session, [item]))
        agenda.go_to(item)
        ui.spawn(ui.loader.reload())
    ui.view.focus("agenda")


@handlers.on(Command.ADD_TOPIC)
async def add_topic(ui: Context) -> None:
    from gembawalk.tui.dialogs.prompt import Prompt

    async def add(title: str) -> None:
        await look_up(ui, await walks.add_topic(ui.session, title))

    prompt = Prompt("Add a topic", parse_title, placeholder="What do you want to go through?")
    await ui.open(prompt, add)
