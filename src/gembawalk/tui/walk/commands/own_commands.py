"""The programs in the operator's own settings: `[[commands]]` on keys, and `alert_command`."""

from collections.abc import Sequence

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import Event, EventType
from gembawalk.domain.base.text import shorten
from gembawalk.domain.walk.own_command import OwnCommand, item_variables
from gembawalk.tui.handlers import ClickCommand
from gembawalk.tui.walk.commands.context import Context, handlers

RUN_OWN = ClickCommand[OwnCommand]()
_SHELL = """sh -c "$0"; code=$?
[ $code = 0 ] || { printf '\\nIt failed with status %s. Press Enter to go back. ' $code; read -r _; }
exit $code"""
"""The walk covers the program's output when it comes back, so a failure waits to be read."""


@handlers.on_click(RUN_OWN)
async def run_own(ui: Context, own: OwnCommand) -> None:
    from gembawalk.tui.suspend import run_in_terminal

    ui.session.must_be_writable()
    variables = item_variables((await ui.current_brief()).case)
    command = ["sh", "-c", _SHELL, own.run]
    if code := await run_in_terminal(ui.app, command, ui.session.workspace.root, variables):
        raise GembaError(f"{own.label} failed with status {code}")
    ui.view.tell(f"{own.label} has ended.", "muted")


def notice_agents(ui: Context, log: Sequence[Event]) -> None:
    if any(event.type in (EventType.AGENT_HELD, EventType.ESCALATION_RAISED) for event in log):
        ui.spawn(_alert(ui, log))


async def _alert(ui: Context, log: Sequence[Event]) -> None:
    from gembawalk.core.agents import alerts

    session = ui.session
    if not (found := await alerts.among(session, log)):
        return
    if session.settings.bell:
        ui.app.bell()
    ui.view.tell(shorten(found[-1].text, 200), "yellow")
    ui.redraw()
    if session.settings.alert_command and not session.caller.read_only:
        for alert in found:
            await alerts.run_command(session, alert)
