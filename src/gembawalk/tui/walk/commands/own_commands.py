"""The programs that the operator has bound to keys, with `[[commands]]` in their own settings."""

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import clean, one_line
from gembawalk.domain.walk.own_command import OwnCommand
from gembawalk.domain.work.case import Case
from gembawalk.tui.handlers import ClickCommand
from gembawalk.tui.walk.commands.context import Context, handlers

RUN_OWN = ClickCommand[OwnCommand]()
_MAX_VALUE_LENGTH = 30_000
"""In characters. Linux takes 128 KiB in one variable."""
_SHELL = """sh -c "$0"; code=$?
[ $code = 0 ] || { printf '\\nIt failed with status %s. Press Enter to go back. ' $code; read -r _; }
exit $code"""
"""The walk covers the program's output when it comes back, so a failure waits to be read."""


def _variables(case: Case) -> dict[str, str]:
    item = case.item
    values = {
        "ITEM": one_line(item.id),
        "TITLE": one_line(item.title),
        "STATUS": one_line(item.status),
        "URL": one_line(item.url),
        "DESCRIPTION": clean(item.description),
        "COMMITS": " ".join(commit.sha for commit in case.evidence.commits if commit.at),
    }
    return {f"GEMBAWALK_{name}": value[:_MAX_VALUE_LENGTH] for name, value in values.items()}


@handlers.on_click(RUN_OWN)
async def run_own(ui: Context, own: OwnCommand) -> None:
    from gembawalk.tui.suspend import run_in_terminal

    ui.session.must_be_writable()
    variables = _variables((await ui.current_brief()).case)
    command = ["sh", "-c", _SHELL, own.run]
    if code := await run_in_terminal(ui.app, command, ui.session.workspace.root, variables):
        raise GembaError(f"{own.label} failed with status {code}")
    ui.view.tell(f"{own.label} has ended.", "muted")
