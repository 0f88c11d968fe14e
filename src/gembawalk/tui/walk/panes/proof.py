"""An item's proof, in the item pane: how far it has got, or what came of it."""

from collections.abc import Iterator

from gembawalk.domain.base.text import capital
from gembawalk.domain.work.proof import Proof, ProofOutcome
from gembawalk.tui.keymap import Command
from gembawalk.tui.rows import BLANK, Row, Span, paragraph, spread
from gembawalk.tui.state.board import Board


def role(proof: Proof) -> str:
    if proof.points_at_work:
        return "orange"
    return {ProofOutcome.PROVED: "green", ProofOutcome.ERROR: "yellow"}.get(proof.outcome, "muted")


def draw(board: Board, item: str, proof: Proof | None, width: int) -> Iterator[Row]:
    def heading(left: Span, does: str) -> Row:
        right = [Span(board.keys[Command.PROVE], "key"), Span(f" {does}", "muted")]
        return spread([left], right, width, click=Command.PROVE)

    if running := board.proofs.running.get(item):
        seconds = int(board.session.now() - running.since)
        yield heading(Span(f"Proving it, for {seconds} s", "bold yellow"), "stop")
        yield from (*paragraph(f"{capital(running.step)}…", width, "muted"), BLANK)
    elif proof:
        yield heading(Span(capital(proof.outcome.label), f"bold {role(proof)}"), "details")
        yield from paragraph(proof.text, width)
        for caveat in proof.caveats:
            yield from paragraph(caveat, width, "muted")
        yield BLANK
