"""Settle what a proof would run, and whose code that is, before anything is run."""

from collections.abc import Sequence

from msgspec import Struct

from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import count, listing
from gembawalk.domain.proof import commands, files
from gembawalk.domain.proof.commands import TestCommand
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import Commit, Evidence
from gembawalk.domain.work.proof import Proof, ProofOutcome
from gembawalk.trackers.git import history
from gembawalk.trackers.git.commands import Git


class Plan(Struct, frozen=True):
    commits: tuple[Commit, ...]
    tip: str
    """The commit that is copied."""
    commands: tuple[TestCommand, ...]
    taken_out: tuple[str, ...]
    caveats: tuple[str, ...]
    unmerged_authors: tuple[str, ...]
    """Who wrote the commits that would run and are not on the main line, the item's or not."""

    @property
    def tests(self) -> tuple[str, ...]:
        return tuple(sorted(path for command in self.commands for path in command.tests))


async def plan(session: Session, case: Case) -> Plan | Proof:
    """Return the proof itself where there is nothing that could be run."""
    own = case.evidence.own
    tests = files.changed_tests(own.files)
    lines = commands.by_language(session.settings.prove_command)
    if not (to_run := commands.for_tests(lines, tests)):
        return _nothing_to_run(case, tests)
    caveats = []
    if left_out := [path for path in tests if all(path not in each.tests for each in to_run)]:
        caveats.append(f"No prove_command is set for {listing(left_out)}.")
    if own.incomplete_reason:
        caveats.append(f"Not all of it could be read: {own.incomplete_reason}.")
    git, seen = Git(session.workspace.root), await history.SEEN.get((await session.index()).db)
    commits, heads = _real_commits(own)
    shas = [*dict.fromkeys([*(commit.sha for commit in commits), *heads])]
    try:
        await _must_have(git, shas, seen.shallow)
    except GembaError as error:
        return Proof(ProofOutcome.ERROR, str(error), tuple(tests))
    tips = (await git("merge-base", "--independent", *shas)).split()
    unmerged = "\n".join([*shas, *(f"^{sha}" for sha in seen.main)])
    authors = (await git("log", "--stdin", "--format=%aN <%aE>", stdin=unmerged)).splitlines()
    return Plan(
        tuple(commits),
        max(tips, key=shas.index),
        tuple(to_run),
        tuple(files.to_take_out(own.files)),
        tuple(caveats),
        tuple(dict.fromkeys(authors)),
    )


def _nothing_to_run(case: Case, tests: Sequence[str]) -> Proof:
    own = case.evidence.own
    if tests:
        return Proof(ProofOutcome.ERROR, f"No prove_command is set for {listing(tests)}.")
    if own.incomplete_reason:
        text = f"No test was found, but not all of it could be read: {own.incomplete_reason}."
        return Proof(ProofOutcome.ERROR, text)
    if own.commits:
        text = f"Its {count(len(own.commits), 'commit')} added or changed no test that can be run."
    elif case.evidence.commits:
        text = "It has no commits of its own. Prove its children."
    else:
        text = "No commit was found for it."
    return Proof(ProofOutcome.NO_TESTS, text)


def _real_commits(evidence: Evidence) -> tuple[list[Commit], list[str]]:
    """Replace each pull request's diff with its merged commits, or else with those on its branch.

    Also return the heads of the pull requests that are not merged.
    """
    commits, heads = dict[str, Commit](), list[str]()
    for commit in evidence.commits:
        paths = {file.path for file in commit.files} if commit.pull else set()
        inside = [c for c in evidence.replaced if paths & {file.path for file in c.files}]
        merged = [each for each in inside if each.on_main]
        commits |= {each.sha: each for each in merged or inside or [commit]}
        heads += [commit.sha] if commit.pull and not merged else []
    return list(commits.values()), heads


async def _must_have(git: Git, shas: Sequence[str], cut_off: str) -> None:
    for line in (await git("cat-file", "--batch-check", stdin="\n".join(shas))).splitlines():
        sha, kind, *_ = line.split()
        if kind != "commit":
            raise GembaError(
                f"This repository does not have commit {sha[:7]}. Fetch it, or if it belongs to a "
                "submodule, prove it there."
            )
        if sha in cut_off:
            raise GembaError(f"This clone is shallow, and lacks what came before {sha[:7]}.")
