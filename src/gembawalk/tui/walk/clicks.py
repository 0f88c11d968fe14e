"""The walk's commands that only a click gives, each with the type of its argument."""

from gembawalk.tui.handlers import ClickCommand
from gembawalk.tui.state.view import Tab

GO_TO = ClickCommand[str]()
LOOK_UP = ClickCommand[str]()
OPEN_LINE = ClickCommand[str]()
TICK = ClickCommand[str]()
OPEN_TAB = ClickCommand[Tab]()
PICK_NOTE = ClickCommand[int]()
UNMUTE = ClickCommand[str]()
UNMUTE_RULE = ClickCommand[str]()
UNHIDE = ClickCommand[str]()
WAKE = ClickCommand[str]()
EVERYONE = ""
"""Stands for every persona, where one can be snoozed or woken."""
