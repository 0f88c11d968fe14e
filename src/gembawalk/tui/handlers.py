"""The typed table from a command, or a click, to the function that carries it out."""

from collections.abc import Callable
from typing import Any, Generic, NamedTuple, TypeVar, TypeVarTuple

from gembawalk.tui.keymap import Command

C = TypeVar("C")
R = TypeVar("R")
T = TypeVar("T")
Ts = TypeVarTuple("Ts")


class ClickCommand(Generic[T]):
    """A command that has no key. Called with its argument, it gives a click to put on a span."""

    def __call__(self, argument: T) -> "Click":
        return Click(self, argument)


class Click(NamedTuple):
    command: ClickCommand[Any]
    argument: Any


class Handlers(Generic[C]):
    """One screen's table. Each handler is given a context of type `C` first."""

    def __init__(self) -> None:
        self.commands: dict[Command, Callable[[C], object]] = {}
        self.clicks: dict[ClickCommand[Any], Callable[[C, Any], object]] = {}

    def on(
        self, command: Command, *fixed: *Ts
    ) -> Callable[[Callable[[C, *Ts], R]], Callable[[C, *Ts], R]]:
        """Decorate the handler of `command`, which is called with the `fixed` arguments."""

        def register(handler: Callable[[C, *Ts], R]) -> Callable[[C, *Ts], R]:
            self.commands[command] = lambda context: handler(context, *fixed)
            return handler

        return register

    def on_click(
        self, command: ClickCommand[T], *fixed: *Ts
    ) -> Callable[[Callable[[C, T, *Ts], R]], Callable[[C, T, *Ts], R]]:
        """Decorate a handler that is called with the click's argument, and then the `fixed` ones."""

        def register(handler: Callable[[C, T, *Ts], R]) -> Callable[[C, T, *Ts], R]:
            self.clicks[command] = lambda context, argument: handler(context, argument, *fixed)
            return handler

        return register

    def call(self, context: C, command: Command | Click) -> object:
        if isinstance(command, Click):
            return self.clicks[command.command](context, command.argument)
        return self.commands[command](context)
