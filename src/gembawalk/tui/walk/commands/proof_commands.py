"""The key that proves an item, stops that, or shows the result. The run is in the background."""

import asyncio

from gembawalk.domain.walk.outcome import Answer, Outcome
from gembawalk.domain.work.proof import Proof
from gembawalk.tui.keymap import Command
from gembawalk.tui.walk.commands.context import Context, handlers
from gembawalk.tui.walk.panes import proof as proof_pane


@handlers.on(Command.PROVE)
async def prove(ui: Context) -> None:
    from gembawalk.tui.dialogs.proof import ProofResult

    case = (await ui.current_brief()).case
    item = case.item.id
    if running := ui.board.proofs.running.get(item):
        running.task.cancel()
        ui.view.tell(f"The proof of {item} was stopped.", "muted")
    elif case.proof:
        dialog = ProofResult(case.proof, ui.session.now())
        dialog.OWN_KEY = ui.keys.label(Command.PROVE)
        await ui.open(dialog, lambda _: _start(ui, item, Answer()))
    else:
        _start(ui, item, Answer())


def _start(ui: Context, item: str, answer: Answer) -> None:
    ui.session.must_be_writable()
    task = ui.spawn(_run(ui, item, answer))
    ui.board.proofs.begin(item, task, ui.session.now())

    async def show_the_time() -> None:
        while not task.done():
            await asyncio.wait([task], timeout=1)
            ui.redraw()

    ui.spawn(show_the_time())


async def _run(ui: Context, item: str, answer: Answer) -> None:
    from gembawalk.core.proof import proving

    def progress(step: str) -> None:
        ui.board.proofs.set_step(item, step)
        ui.redraw()

    result = await proving.prove(ui.session, item, answer, again=True, progress=progress)
    if isinstance(result, Outcome):
        await _confirm(ui, item, result)
    else:
        await asyncio.shield(ui.spawn(_show(ui, result)))


async def _show(ui: Context, proof: Proof) -> None:
    await ui.loader.reload()
    await ui.loader.briefs.load(proof.item)
    if ui.agenda.cursor != proof.item:
        ui.view.tell(f"{proof.item}: {proof.outcome.label}.", proof_pane.role(proof))


async def _confirm(ui: Context, item: str, outcome: Outcome) -> None:
    """An operator who has moved on is not interrupted."""
    from gembawalk.tui.dialogs.proof import ConfirmProof

    if ui.agenda.cursor == item and ui.app.screen is ui.screen:
        await ui.open(
            ConfirmProof(outcome.summary), lambda _: _start(ui, item, Answer(outcome.nonce))
        )
    else:
        key = ui.keys[Command.PROVE]
        ui.view.tell(f"The proof of {item} has to be confirmed. Press {key} on it again.", "yellow")
