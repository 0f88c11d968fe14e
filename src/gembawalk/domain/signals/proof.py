"""Signals about an item's proof. They only read what is stored, and never start a run."""

from gembawalk.domain.base.text import listing
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.proof import ProofOutcome

_FIX = "Give it a test that fails without the change. Then the operator runs: gembawalk item prove {item}"


@signal(79, "its tests do not prove it", _FIX)
def proof_failed(case: Case) -> Finding | None:
    if not (proof := case.proof) or not proof.points_at_work:
        return None
    return Finding(
        " ".join([proof.text, *proof.caveats]), listing(proof.tests), basis=proof.outcome
    )


@signal(5, "not proved by its tests", "The operator runs: gembawalk item prove {item}")
def not_proved(case: Case) -> Finding | None:
    """This is for a gate that requires `proved`. Work that changes no code needs no proof."""
    own = case.evidence.own
    if not own.incomplete_reason and not any(file.is_code() for file in own.files):
        return None
    if (proof := case.proof) is None:
        return Finding("No proof has been run on the change as it is now.", "")
    if proof.outcome is ProofOutcome.PROVED:
        return None
    return Finding(f"It is not proved. {proof.text}", listing(proof.tests), basis=proof.outcome)
