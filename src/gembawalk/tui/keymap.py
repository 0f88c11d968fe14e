"""Every command and its keys. The footer, the help and the command palette all come from here."""

import re
from collections.abc import Iterable, Mapping
from enum import Enum

from gembawalk.domain.base.errors import unknown
from gembawalk.domain.walk.own_command import OwnCommand


class Command(Enum):
    """A member's name, in lower case, is used in `[keys]` and in stored drafts, so it must stay."""

    RATIFY = "Decide", "r", "Ratify, or accept work", "ratify"
    MODIFY = "Decide", "m", "Modify the proposal", "modify"
    REJECT = "Decide", "x", "Reject, or send work back", "reject"
    DEFER = "Decide", "d", "Defer until a date", "defer"
    HAND_OFF = "Decide", "h", "Hand off to a persona", "hand off"
    UNDO = "Decide", "u", "Undo a decision", "undo"
    CONFIRM = "Decide", "enter", "Confirm, or open"
    BACK = "Decide", "escape", "Cancel, or go back"

    CLOSE = "Change", "C", "Close, with a reason"
    PRIORITY = "Change", "0 1 2 3 4", "Set the priority"
    ASSIGN = "Change", "@", "Assign"
    LABEL = "Change", "#", "Add a label, or take one off"

    BRIEFING = "Finished work", "B", "The whole briefing"
    LIST = "Finished work", "l", "The routine list, then the other"
    TICK = "Finished work", "space", "In a list: tick or untick a line"
    TICK_EPIC = "Finished work", "e", "In a list: tick or untick an epic"
    TICK_ALL = "Finished work", "a", "In a list: tick or untick all"

    DOWN = "Agenda", "j down", "Next item, or scroll"
    UP = "Agenda", "k up", "Previous item, or scroll"
    NEXT_UNDECIDED = "Agenda", "n", "Next undecided item"
    NEXT_SECTION = "Agenda", "}", "Next section"
    PREVIOUS_SECTION = "Agenda", "{", "Previous section"
    FIRST = "Agenda", "g home", "To the top"
    LAST = "Agenda", "G end", "To the bottom"
    SEARCH = "Agenda", "/", "Search, tick and change many"
    REFILL = "Agenda", "F", "Refill from the backlog"
    ADD_TOPIC = "Agenda", "a", "Add a topic"
    MOVE_DOWN = "Agenda", "J", "Move the item down"
    MOVE_UP = "Agenda", "K", "Move the item up"
    REFRESH = "Agenda", "ctrl+r", "Read the sources again"

    NEXT_PANE = "Read", "tab", "Next pane"
    NEXT_TAB = "Read", "right ]", "Next tab"
    PREVIOUS_TAB = "Read", "left [", "Previous tab"
    PAGE_DOWN = "Read", "space pagedown", "Page down in the item"
    PAGE_UP = "Read", "b pageup", "Page up in the item"
    WIDEN = "Read", "w", "Widen the item"
    READ = "Read", "D", "Read the change"
    UNLINK = "Read", "X", "Unlink a commit"
    PROVE = "Read", "T", "Prove it by its tests, or stop that"
    COPY = "Read", "y", "Copy the id and title"

    SAY = "Perspectives", "s", "Talk with the PM"
    CONSULT = "Perspectives", "c", "Consult a persona", "consult"
    ASK = "Perspectives", "o", "Ask: any perspectives?"
    LEAD = "Perspectives", "L", "Choose the lead persona"
    USEFUL = "Perspectives", "U", "Mark the note useful"
    NOISE = "Perspectives", "N", "Mark the note as noise"
    MUTE_RULE = "Perspectives", "Q", "Mute the note's rule"
    MUTE = "Perspectives", "M", "Mute or unmute personas"
    FILTER = "Perspectives", "f", "Filter by category"
    SNOOZE = "Perspectives", "z", "Snooze until you quit"
    CAP_UP = "Perspectives", "+ =", "Raise the cap"
    CAP_DOWN = "Perspectives", "-", "Lower the cap"
    MODELS = "Perspectives", "A", "Switch models on or off"

    PHASE = "Gates", "p", "Phase detail, and change", "phase"
    PURVIEWS = "Gates", "v", "Who can block right now", "purviews"
    ESCALATIONS = "Gates", "e", "Escalations inbox"
    REVIEW = "Gates", "R", "Record a review"
    MODE = "Gates", "P", "Change the mode"

    HELP = "Walk", "?", "Help", "help"
    COMMANDS = "Walk", ": ctrl+p", "Command palette"
    WRITES = "Walk", "O", "Pending and failed actions"
    PAST = "Walk", "W", "Past walks"
    REPORT = "Walk", "S", "Persona statistics"
    THEME = "Walk", "t", "Next theme"
    END = "Walk", "E", "End the walk, with a summary"
    QUIT = "Walk", "q ctrl+c", "Pause and quit", "quit"

    READER_NEXT_FILE = "Reader", "]", "Next file"
    READER_PREVIOUS_FILE = "Reader", "[", "Previous file"
    READER_NEXT_HUNK = "Reader", "} J", "Next hunk"
    READER_PREVIOUS_HUNK = "Reader", "{ K", "Previous hunk"
    READER_NEXT_FINDING = "Reader", "f", "Next note or comment"
    READER_PREVIOUS_FINDING = "Reader", "F", "Previous note or comment"
    READER_NEXT_MATCH = "Reader", "n", "Next match"
    READER_PREVIOUS_MATCH = "Reader", "N", "Previous match"
    READER_NEXT_COMMIT = "Reader", "> .", "Next commit"
    READER_PREVIOUS_COMMIT = "Reader", "< ,", "Previous commit"
    READER_OTHER_SIDE = "Reader", "left right", "The other side"
    READER_COMMENT = "Reader", "c", "Comment, or edit your comment"
    READER_RANGE = "Reader", "v", "Select lines to comment on"
    READER_REMOVE = "Reader", "d", "Remove your comment"
    READER_MARK = "Reader", "m", "Mark the file as read, or not"
    READER_TICKET = "Reader", "t", "The ticket and its criteria"
    READER_CRITERIA = "Reader", "T", "The criteria, as a checklist"
    READER_FILES = "Reader", "tab", "The list of files"
    READER_COMMITS = "Reader", "C", "The list of commits"
    READER_WHOLE = "Reader", "a", "The whole change, or what is new"
    READER_MORE = "Reader", "+ =", "More context"
    READER_LESS = "Reader", "-", "Less context"
    READER_SPLIT = "Reader", "s", "Side by side, or not"
    READER_WHITESPACE = "Reader", "w", "Hide or show whitespace"
    READER_EDIT = "Reader", "e", "Open your editor at the line"
    READER_ADDRESS = "Reader", "o", "Open or copy the item's address"
    READER_CLOSE = "Reader", "q D ctrl+c", "Close the reader"

    def __init__(self, group: str, keys: str, does: str, footer: str = "") -> None:
        self.id, self.default_keys = self.name.lower(), keys.split()
        self.group, self.does, self.footer = group, does, footer


LIST_COMMANDS = (Command.TICK, Command.TICK_EPIC, Command.TICK_ALL)
"""While a list is open, these take their keys from the walk's other commands."""
CHANGE_COMMANDS = tuple(command for command in Command if command.group == "Change")
COMMANDS_BY_ID = {command.id: command for command in Command}
WALK_COMMANDS = [command for command in Command if command.group != "Reader"]
READER_COMMANDS = [command for command in Command if command.group == "Reader"] + [
    Command.RATIFY,
    Command.REJECT,
    Command.UNDO,
    Command.CONFIRM,
    Command.BACK,
    Command.DOWN,
    Command.UP,
    Command.FIRST,
    Command.LAST,
    Command.SEARCH,
    Command.PAGE_DOWN,
    Command.PAGE_UP,
    Command.HELP,
]
_ARROWS = {"up": "↑", "down": "↓", "left": "←", "right": "→"}
_ABBREVIATED = {"escape": "Esc", "pageup": "PgUp", "pagedown": "PgDn"}
_CAPITALISED = {key: key.capitalize() for key in ("enter", "tab", "space", "home", "end")}
_KEY_LABELS = _ARROWS | _ABBREVIATED | _CAPITALISED


def _fault(keys: list[str], owners: Mapping[str, str]) -> str:
    """Say why `keys` cannot be bound, if they cannot. `owners` has the user's earlier bindings."""
    from textual.keys import Keys

    for key in keys:
        name = re.sub(r"^((ctrl|alt|shift|meta|super)\+)+", "", key)
        if len(name) != 1 and name not in {each.value for each in Keys}:
            return f"{key!r} is not a key"
    return next((f"{key!r} is already {owners[key]}'s" for key in keys if key in owners), "")


def _taken(command: Command, own: Mapping[Command, list[str]]) -> dict[str, str]:
    """Map the keys that the user has bound, on any screen that has `command`, to their owners."""
    screens = [each for each in (WALK_COMMANDS, READER_COMMANDS) if own and command in each]
    return {key: c.id for c, keys in own.items() if any(c in s for s in screens) for key in keys}


class Keymap:
    """Each command's keys, with the user's own in place of the default ones."""

    def __init__(self, rebound: Mapping[str, str], programs: Iterable[OwnCommand] = ()) -> None:
        strays = (name for name in rebound if name not in COMMANDS_BY_ID)
        self.warnings = [f"[keys]: {unknown('command', name, COMMANDS_BY_ID)}" for name in strays]
        own: dict[Command, list[str]] = {}
        for name in (name for name in rebound if name in COMMANDS_BY_ID):
            keys = rebound[name].split()
            if fault := _fault(keys, _taken(COMMANDS_BY_ID[name], own)):
                self.warnings.append(f"[keys]: {name} is left as it was: {fault}")
            else:
                own[COMMANDS_BY_ID[name]] = keys
        self.programs: dict[str, OwnCommand] = {}
        owners = {key: c.id for c, keys in own.items() if c in WALK_COMMANDS for key in keys}
        for program in programs:
            if fault := _fault([program.key], owners):
                self.warnings.append(f"[[commands]]: {program.label} has no key: {fault}")
            else:
                self.programs[program.key], owners[program.key] = program, program.label

        def left_to(command: Command) -> list[str]:
            taken = _taken(command, own) | (owners if command in WALK_COMMANDS else {})
            return [key for key in command.default_keys if key not in taken]

        kept = {command: left_to(command) for command in Command}
        self._keys = kept | own

    def bindings(self, commands: Iterable[Command]) -> dict[str, Command]:
        """Map keys to one screen's commands. Another screen may use the same keys for its own."""
        return {key: command for command in commands for key in self._keys[command]}

    def labels(self, command: Command) -> list[str]:
        return [_KEY_LABELS.get(key, key) for key in self._keys[command]]

    def label(self, command: Command) -> str:
        """Name the command's first key, or nothing if it has none."""
        return next(iter(self.labels(command)), "")

    def span(self, command: Command) -> str:
        """Name the command's keys in short: a run of digits as 0-4, and otherwise the first."""
        keys = self.labels(command)
        return (
            f"{keys[0]}-{keys[-1]}" if keys[1:] and "".join(keys).isdigit() else self.label(command)
        )

    def __getitem__(self, command: Command) -> str:
        """Say how to run `command`: by its key, or else through the command palette."""
        return self.label(command) or f"{self.label(Command.COMMANDS)} {command.id}"
