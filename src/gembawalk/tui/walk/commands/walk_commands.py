"""Keys for the walk as a whole: help, commands, theme, ending and quitting."""

import asyncio
from functools import partial

from msgspec.structs import replace

from gembawalk.core.finished import sorting
from gembawalk.core.setup import preferences
from gembawalk.core.walk import walks
from gembawalk.domain.base.text import count, one_line
from gembawalk.domain.walk.walk import Walk
from gembawalk.tui.handlers import Click
from gembawalk.tui.keymap import COMMANDS_BY_ID, LIST_COMMANDS, WALK_COMMANDS, Command
from gembawalk.tui.rows import Span
from gembawalk.tui.walk.clicks import LOOK_UP
from gembawalk.tui.walk.commands.context import Context, handlers
from gembawalk.tui.walk.commands.own_commands import RUN_OWN
from gembawalk.tui.walk.panes.markdown import markdown

_ONLY_AS_KEYS = {Command.UP, Command.DOWN, Command.CONFIRM, Command.BACK, Command.COMMANDS}
_DECISIONS = {Command.RATIFY, Command.MODIFY, Command.REJECT, Command.DEFER, Command.HAND_OFF}


@handlers.on(Command.HELP)
async def show_help(ui: Context) -> None:
    from gembawalk.tui.dialogs.help import Help

    await ui.open(Help(ui.keys))


@handlers.on(Command.COMMANDS)
async def command_palette(ui: Context) -> None:
    from gembawalk.tui.dialogs.picker import Option, Picker

    undecided = ui.agenda.entry and not ui.agenda.choice(ui.agenda.cursor)
    hidden = _ONLY_AS_KEYS if undecided else _ONLY_AS_KEYS | _DECISIONS
    hidden = hidden if ui.board.open_list else hidden | set(LIST_COMMANDS)
    shown = (
        c for c in WALK_COMMANDS if c not in hidden and (c is not Command.UNDO or ui.agenda.settled)
    )
    options = [Option(c.id, c.does, [Span(ui.keys.label(c), "key")]) for c in shown]
    commands: dict[str, Command | Click] = {**COMMANDS_BY_ID}
    for key, own in ui.keys.programs.items():
        options.append(Option(key, own.label, [Span(key, "key")]))
        commands[key] = RUN_OWN(own)
    picker = Picker("Commands", options, prompt="what to do")
    await ui.open(picker, lambda name: ui.run(commands[name]))


@handlers.on(Command.PAST)
async def past_walks(ui: Context) -> None:
    from gembawalk.tui.dialogs.past import PastWalk, PastWalks

    async def show(walk: Walk) -> None:
        await ui.open(PastWalk(walk), lambda made: ui.run(LOOK_UP(made.choice.item)))

    await ui.open(PastWalks(lambda: walks.listed(ui.session)), show)


@handlers.on(Command.REPORT)
async def report(ui: Context) -> None:
    from gembawalk.tui.dialogs.report import Report

    await ui.open(Report(ui.session))


@handlers.on(Command.THEME)
def next_theme(ui: Context) -> None:
    name = ui.app.next_palette()
    ui.screen.refresh()
    ui.view.tell(f"Theme: {name}", "muted")
    ui.save_in_background(asyncio.to_thread(preferences.choose_theme, name))


@handlers.on(Command.COPY)
def copy(ui: Context) -> None:
    if entry := ui.agenda.entry:
        ui.app.copy_to_clipboard(one_line(f"{entry.id} {entry.title}"))
        ui.view.tell(f"Copied {entry.id} and its title.", "muted")


@handlers.on(Command.REFRESH)
def refresh(ui: Context) -> None:
    ui.spawn(ui.loader.refresh())


@handlers.on(Command.END)
async def end_walk(ui: Context) -> None:
    from gembawalk.tui.dialogs.end import EndWalk

    async def summary(label: str) -> str:
        await ui.saves.wait()
        await sorting.catch_up(ui.session)
        walk = await walks.peek(ui.session)
        return await walks.summary(ui.session, replace(walk, label=label.strip() or walk.label))

    async def end(label: str, rating: int) -> None:
        ui.view.tell("Writing the summary…", "muted")
        ui.redraw()
        await ui.saves.wait()
        await walks.begin(ui.session)
        await ui.prefetcher.keep_place()
        ui.stop_watching()
        try:
            walk = await walks.end(ui.session, label, rating or None)
        except BaseException:
            ui.start_watching()
            raise
        said = f"Walk ended, {count(ui.agenda.decided, 'item')} decided"
        if waiting := walk.outstanding:
            said += f", {count(len(waiting), 'action')} not yet in the tracker"
        ui.app.exit(f"{said}: {walk.summary_path}")

    def begin_ending(answer: tuple[str, int]) -> None:
        ui.spawn(end(*answer))  # not returned, or the next key would wait for it

    await ui.open(
        EndWalk(ui.agenda.walk.label, summary, partial(markdown, escaped=True)), begin_ending
    )


@handlers.on(Command.QUIT)
def quit_walk(ui: Context) -> None:
    """What is being saved is waited for, unless the key comes a second time."""

    async def leave() -> None:
        try:
            await ui.saves.wait()
            await ui.prefetcher.keep_place()
            await walks.pause(ui.session)
        finally:
            ui.app.exit("Walk paused. It resumes where you left it." if ui.agenda.entries else "")

    if ui.view.quitting:
        ui.app.exit("Quit before everything was saved.")
        return
    ui.view.begin_quitting()
    if ui.saves.pending:
        ui.view.tell(f"Saving first. {ui.keys[Command.QUIT]} again quits without that.", "yellow")
    ui.spawn(leave())
