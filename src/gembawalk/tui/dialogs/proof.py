"""A proof's result in full, and the question before one that runs code which nobody has vouched for."""

from collections.abc import Iterator, Sequence

from gembawalk.domain.base.dates import ago
from gembawalk.domain.base.text import capital, listing
from gembawalk.domain.work.proof import Proof
from gembawalk.tui.dialogs.dialog import Dialog
from gembawalk.tui.rows import BLANK, Row, Span, paragraph, wrap

_MAX_PATHS = 8


class ProofResult(Dialog[bool]):
    """It has a result only if the proof is to be run again."""

    WIDTH = 110
    KEYS = (("Enter", "run it again"), ("Esc", "close"))

    def __init__(self, proof: Proof, now: float) -> None:
        super().__init__(f"{proof.item}: {proof.outcome.label}")
        self._proof, self._now = proof, now

    def rows(self, width: int) -> Iterator[Row]:
        proof = self._proof
        yield from paragraph(proof.text, width, "title")
        for caveat in proof.caveats:
            yield from paragraph(caveat, width, "yellow")
        yield BLANK
        place = proof.sha and f", on {proof.sha[:7]}"
        for label, text in (
            ("Asked for", f"{ago(proof.at, self._now)} by {proof.by}{place}"),
            ("Tests", listing(proof.tests, _MAX_PATHS)),
            ("Taken out", listing(proof.taken_out, _MAX_PATHS)),
        ):
            yield from wrap([Span(text)], width, [Span(f"{label:<11}", "muted")]) if text else ()
        yield from [BLANK] if proof.runs else ()
        for run in proof.runs:
            yield from paragraph(capital(run.summary), width)
        if failed := proof.failed_run:
            yield from (BLANK, [Span(f"The end of the output {failed.version.label}", "title")])
            yield from ([Span(line[:width], "muted")] for line in failed.output.splitlines())

    async def press(self, key: str) -> bool:
        if key != "enter":
            return await super().press(key)
        await self.finish(True)
        return True


class ConfirmProof(Dialog[bool]):
    """It opens when the plan is ready, so an Enter that was meant for the walk must not confirm it."""

    KEYS = (("y", "run it"), ("Esc", "cancel"))

    def __init__(self, summary: Sequence[str]) -> None:
        super().__init__("Run this code?")
        self._summary = summary

    def rows(self, width: int) -> Iterator[Row]:
        for line in self._summary:
            yield from paragraph(line, width, "", [Span("• ", "yellow")])

    async def press(self, key: str) -> bool:
        if key != "y":
            return await super().press(key)
        await self.finish(True)
        return True
