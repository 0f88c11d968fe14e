"""What `item prove` does, and how a proof is printed."""

from collections.abc import Iterator
from functools import partial

from gembawalk.cli import confirm, output
from gembawalk.cli.command import Invocation
from gembawalk.domain.base.dates import ago
from gembawalk.domain.base.text import capital, listing
from gembawalk.domain.walk.outcome import Answer, Outcome
from gembawalk.domain.work.proof import Proof, ProofOutcome

_SHOWN_LINES = 20


def summary_lines(proof: Proof) -> Iterator[str]:
    yield f"Proof ({proof.outcome}): {proof.text}"
    yield from (f"  {caveat}" for caveat in proof.caveats)


def _lines(proof: Proof) -> Iterator[str]:
    yield from summary_lines(proof)
    for label, paths in (("Tests", proof.tests), ("Taken out", proof.taken_out)):
        yield from [f"  {label}: {listing(paths, 8)}"] if paths else ()
    for run in proof.runs:
        yield f"  {capital(run.summary)}"
        if run is proof.failed_run:
            yield from (f"    | {line}" for line in run.output.splitlines()[-_SHOWN_LINES:])


async def prove(cli: Invocation, name: str, again: bool) -> None:
    from gembawalk.core.proof import proving

    def progress(step: str) -> None:
        if not cli.as_json:
            output.say(f"{capital(step)}…")

    await cli.sync()
    asked_at = cli.session.now()
    attempt = partial(proving.prove, cli.session, name, again=again, progress=progress)
    result = await attempt(cli.answer)
    if isinstance(result, Outcome):
        cli.show(result, result.summary)
        if cli.can_ask and confirm.agrees("Run it?"):
            result = await attempt(Answer(result.nonce))
    if isinstance(result, Outcome):
        next_step = "Nothing was run." if cli.can_ask else confirm.next_step(result)
        output.show([] if cli.as_json else [next_step])
        cli.exit_code = output.CONFIRM
        return
    cli.show(result, _lines(result))
    if result.at < asked_at:
        output.say(f"That was run {ago(result.at, asked_at)}. To run it again, add --again.")
    cli.exit_code = output.ERROR if result.outcome is ProofOutcome.ERROR else output.DONE
