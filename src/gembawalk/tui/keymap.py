"""Every command of the walk screen. Keys, footer, help and command palette all come from here."""

import re
from collections.abc import Mapping
from typing import NamedTuple

from textual.keys import Keys

from gembawalk.domain.base.errors import unknown


class Command(NamedTuple):
    id: str
    keys: tuple[str, ...]
    does: str
    group: str
    footer: str = ""

    @property
    def key(self) -> str:
        return _SHOWN.get(self.keys[0], self.keys[0]) if self.keys else ""

    @property
    def all_keys(self) -> str:
        return " ".join(_SHOWN.get(key, key) for key in self.keys)


_SHOWN = {
    "enter": "Enter",
    "escape": "Esc",
    "tab": "Tab",
    "space": "Space",
    "up": "↑",
    "down": "↓",
    "left": "←",
    "right": "→",
    "pageup": "PgUp",
    "pagedown": "PgDn",
    "home": "Home",
    "end": "End",
}


def _group(name: str, *rows: tuple[str, str, str] | tuple[str, str, str, str]) -> list[Command]:
    return [
        Command(id, tuple(keys.split()), does, name, *footer) for id, keys, does, *footer in rows
    ]


COMMANDS = (
    *_group(
        "Decide",
        ("ratify", "r", "Ratify the proposal", "ratify"),
        ("modify", "m", "Modify the proposal", "modify"),
        ("reject", "x", "Reject the proposal", "reject"),
        ("defer", "d", "Defer until a date", "defer"),
        ("hand_off", "h", "Hand off to a persona", "hand off"),
        ("undo", "u", "Undo a decision", "undo"),
        ("confirm", "enter", "Confirm"),
        ("back", "escape", "Cancel, or go back"),
    ),
    *_group(
        "Agenda",
        ("down", "j down", "Next item, or scroll"),
        ("up", "k up", "Previous item, or scroll"),
        ("next_undecided", "n", "Next undecided item"),
        ("first", "g home", "To the top"),
        ("last", "G end", "To the bottom"),
        ("search", "/", "Search every item"),
        ("add_topic", "a", "Add a topic"),
        ("move_down", "J", "Move the item down"),
        ("move_up", "K", "Move the item up"),
        ("refresh", "ctrl+r", "Read the sources again"),
    ),
    *_group(
        "Read",
        ("next_pane", "tab", "Next pane"),
        ("next_tab", "right ]", "Next tab"),
        ("previous_tab", "left [", "Previous tab"),
        ("page_down", "space pagedown", "Page down in the item"),
        ("page_up", "b pageup", "Page up in the item"),
        ("widen", "w", "Widen the item"),
        ("copy", "y", "Copy the id and title"),
    ),
    *_group(
        "Perspectives",
        ("say", "s", "Talk with the PM"),
        ("consult", "c", "Consult a persona", "consult"),
        ("ask", "o", "Ask: any perspectives?"),
        ("lead", "L", "Choose the lead persona"),
        ("useful", "U", "Mark the note useful"),
        ("noise", "N", "Mark the note as noise"),
        ("mute", "M", "Mute or unmute personas"),
        ("filter", "f", "Filter by category"),
        ("snooze", "z", "Snooze until you quit"),
        ("cap_up", "+ =", "Raise the cap"),
        ("cap_down", "-", "Lower the cap"),
        ("models", "A", "Switch models on or off"),
    ),
    *_group(
        "Gates",
        ("phase", "p", "Phase detail, and change", "phase"),
        ("purviews", "v", "Who can block right now", "purviews"),
        ("escalations", "e", "Escalations inbox"),
        ("review", "R", "Record a review"),
        ("mode", "P", "Change the mode"),
    ),
    *_group(
        "Walk",
        ("help", "?", "Help", "help"),
        ("commands", ": ctrl+p", "Command palette"),
        ("writes", "O", "Pending and failed actions"),
        ("past", "W", "Past walks"),
        ("report", "S", "Persona statistics"),
        ("theme", "t", "Next theme"),
        ("end", "E", "End the walk, with a summary"),
        ("quit", "q ctrl+c", "Pause and quit", "quit"),
    ),
)


def _is_key(key: str) -> bool:
    name = re.sub(r"^((ctrl|alt|shift|meta|super)\+)+", "", key)
    return len(name) == 1 or name in {each.value for each in Keys}


def _fault(keys: tuple[str, ...], own: Mapping[str, tuple[str, ...]]) -> str:
    """Why `keys` cannot be bound beside the user's `own` earlier bindings, if they cannot."""
    for key in keys:
        if not _is_key(key):
            return f"{key!r} is not a key"
    owners = {key: name for name, bound in own.items() for key in bound}
    return next((f"{key!r} is already {owners[key]}'s" for key in keys if key in owners), "")


class Keymap:
    """The commands, with the user's own keys in place of the usual ones."""

    def __init__(self, rebound: Mapping[str, str]) -> None:
        names = [command.id for command in COMMANDS]
        self.warnings = [
            f"[keys]: {unknown('command', n, names)}" for n in rebound if n not in names
        ]
        own: dict[str, tuple[str, ...]] = {}
        for name in (name for name in rebound if name in names):
            keys = tuple(rebound[name].split())
            if fault := _fault(keys, own):
                self.warnings.append(f"[keys]: {name} is left as it was: {fault}")
            else:
                own[name] = keys
        taken = {key for keys in own.values() for key in keys}
        self.commands = {
            command.id: command._replace(
                keys=own.get(command.id, tuple(key for key in command.keys if key not in taken))
            )
            for command in COMMANDS
        }
        self._by_key = {key: each.id for each in self.commands.values() for key in each.keys}

    def command(self, key: str, character: str | None) -> str | None:
        return self._by_key.get(key) or self._by_key.get(character or "")

    def __getitem__(self, command: str) -> str:
        """The key to name when telling the user how to run `command`."""
        return self.commands[command].key or f"{self.commands['commands'].key} {command}"
