"""Carry out a plan in a scratch copy, which is removed however the run ends."""

import asyncio
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from gembawalk.core.proof.planning import Plan
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import clean, listing
from gembawalk.domain.proof import failures, files, outcomes
from gembawalk.domain.proof.commands import TestCommand
from gembawalk.domain.work import paths
from gembawalk.domain.work.proof import Proof, ProofOutcome, TestRun, Version
from gembawalk.trackers import shell
from gembawalk.trackers.git.commands import printable
from gembawalk.trackers.programs import MAX_TAIL_BYTES
from gembawalk.trackers.scratch import dependencies, versions
from gembawalk.trackers.scratch.repository import NO_OTHER_REPOSITORY, Scratch, Tree

Progress = Callable[[str], object]
"""It is told of each step as it begins, in a few words."""

_MAX_OUTPUT_LINES = 60


async def run(source: Path, plan: Plan, seconds: int, progress: Progress) -> Proof:
    folder = TemporaryDirectory(prefix="gembawalk-proof-", ignore_cleanup_errors=True)
    trial = _Trial(source, Path(folder.name).resolve(), plan, seconds, progress)
    try:
        async with asyncio.timeout(seconds):
            proof = await trial.prove()
    except TimeoutError:
        late = (
            f"It was stopped after {seconds} s, while {trial.step}. Raise prove_timeout if need be."
        )
        proof = Proof(ProofOutcome.ERROR, late)
    except (GembaError, OSError) as error:
        proof = Proof(ProofOutcome.ERROR, f"It stopped while {trial.step}: {error}.")
    finally:
        await asyncio.shield(asyncio.to_thread(folder.cleanup))
    return replace(
        proof,
        tests=plan.tests,
        taken_out=tuple(trial.taken_out),
        caveats=(*proof.caveats, *trial.caveats),
        runs=tuple(trial.runs),
        sha=plan.tip,
    )


class _Trial:
    def __init__(
        self, source: Path, folder: Path, plan: Plan, seconds: int, progress: Progress
    ) -> None:
        self._source, self._folder, self._plan = source, folder, plan
        self._seconds, self._progress = seconds, progress
        self.step, self.caveats = "", list(plan.caveats)
        self.runs: list[TestRun] = []
        self.taken_out: list[str] = []

    def _begin(self, step: str) -> None:
        self.step = step
        self._progress(step)

    async def prove(self) -> Proof:
        self._begin("making a scratch copy")
        plan, root = self._plan, self._folder / "copy" / self._source.name
        scratch = await Scratch.create(self._source, root, plan.tip)
        trees = await self._trees(scratch)
        await scratch.check_out(whole := trees[Version.WITH])
        await scratch.add_submodules(self._source, whole)
        loan = await _in_thread(lambda: dependencies.lend(self._source, root, whole, self._folder))
        old = await self._old_tests(scratch, trees)
        while True:
            next_step = outcomes.conclude(self.runs, self.taken_out, old)
            if isinstance(next_step, Proof):
                return next_step
            self._begin(f"running the tests {next_step.label}")
            if self.runs:
                await scratch.check_out(trees[next_step], loan.folders)
            to_run = _present(plan.commands, trees[next_step])
            self.runs.append(await self._run(next_step, to_run, root, loan))

    async def _trees(self, scratch: Scratch) -> dict[Version, Tree]:
        plan = self._plan
        whole = await versions.with_change(scratch, plan.tip, plan.commits)
        if not _present(plan.commands, whole):
            raise GembaError(f"another commit had removed its tests by {plan.tip[:7]}")
        if lacking := await scratch.lacking(whole):
            lack = f"this clone lacks the content of {listing([*map(printable, lacking)])}"
            if any(map(paths.is_program, lacking)):
                raise GembaError(lack)
            self.caveats.append(f"The copy is not whole: {lack}.")
            for path in lacking:
                del whole[path]
        without, tangled = await versions.without_change(
            scratch, whole, plan.commits, plan.taken_out
        )
        if tangled:
            self.caveats.append(
                f"Others' changes to {listing(tangled)} had to be taken out along with it."
            )
        differing = {path for path, _ in whole.items() ^ without.items()}
        self.taken_out = sorted(map(printable, differing))
        programs = files.to_make_unloadable(self.taken_out)
        return {
            Version.WITH: whole,
            Version.WITHOUT: without,
            Version.UNLOADABLE: await versions.unloadable(scratch, whole, programs),
            Version.BEFORE: (await versions.without_change(scratch, whole, plan.commits, None))[0],
        }

    async def _old_tests(self, scratch: Scratch, trees: dict[Version, Tree]) -> outcomes.OldTests:
        async def texts(tree: Tree) -> dict[str, str]:
            present = (path for path in self._plan.tests if path in tree)
            return {p: (await scratch.read(tree[p])).decode(errors="replace") for p in present}

        before, after = await texts(trees[Version.BEFORE]), await texts(trees[Version.WITH])
        untouched = await asyncio.to_thread(failures.untouched, before, after)
        return outcomes.OldTests(bool(before), untouched)

    async def _run(
        self, version: Version, to_run: Sequence[TestCommand], root: Path, loan: dependencies.Loan
    ) -> TestRun:
        """The first command that fails, or else the last, stands for the run."""
        started, env = time.monotonic(), NO_OTHER_REPOSITORY | loan.env
        for command in to_run:
            result = await shell.run(
                command.script,
                root,
                command.arguments,
                seconds=self._seconds,
                env=env,
                scratch=self._folder,
            )
            if result.code:
                break
        seconds = round(time.monotonic() - started, 1)
        relative = result.text.replace(f"{root}/", "")
        output = await asyncio.to_thread(shell.last_lines, relative, _MAX_OUTPUT_LINES)
        is_whole = len(to_run) == 1 and len(result.out) < MAX_TAIL_BYTES
        failed = await asyncio.to_thread(_failures, relative) if result.code and is_whole else ()
        return TestRun(version, result.code, seconds, output, failed)


def _failures(output: str) -> tuple[str, ...]:
    return tuple(map(redact, failures.named_in(clean(output))))


async def _in_thread(lend: Callable[[], dependencies.Loan]) -> dependencies.Loan:
    """A thread cannot be cancelled, so it is waited for: it must not write after the clean-up."""
    lending = asyncio.ensure_future(asyncio.to_thread(lend))
    try:
        return await asyncio.shield(lending)
    finally:
        await asyncio.wait([lending])


def _present(to_run: Sequence[TestCommand], tree: Tree) -> list[TestCommand]:
    """The commands, each with those of its test files that the version has."""
    narrowed = (replace(c, tests=tuple(path for path in c.tests if path in tree)) for c in to_run)
    return [command for command in narrowed if command.tests]
