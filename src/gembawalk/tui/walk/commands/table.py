"""Every command of the walk, by its keys. This is loaded once the first frame is on the screen."""

from functools import partial

from gembawalk.tui.base_app import PaneScreen
from gembawalk.tui.handlers import Click
from gembawalk.tui.keymap import LIST_COMMANDS, Command, Keymap
from gembawalk.tui.pane import Pane
from gembawalk.tui.state.board import Board
from gembawalk.tui.walk.commands import (  # noqa: F401 (each registers its handlers)
    backlog_commands,
    decision_commands,
    evidence_commands,
    finished_commands,
    gate_commands,
    move_commands,
    note_commands,
    own_commands,
    proof_commands,
    reader_commands,
    review_commands,
    talk_commands,
    walk_commands,
)
from gembawalk.tui.walk.commands.context import Context, handlers


def bindings(keys: Keymap, *, in_a_list: bool) -> dict[str, Command | Click]:
    outside_lists = [each for each in handlers.commands if each not in LIST_COMMANDS]
    return {
        **keys.bindings(outside_lists),
        **{key: own_commands.RUN_OWN(own) for key, own in keys.programs.items()},
        **keys.bindings(LIST_COMMANDS if in_a_list else ()),
    }


def make_context(screen: PaneScreen[None], board: Board, panes: dict[str, Pane]) -> Context:
    ui = Context(screen, board, panes)
    ui.prefetcher.on_rest = partial(reader_commands.warm_up, ui)
    ui.loader.on_events = partial(own_commands.notice_agents, ui)
    return ui
