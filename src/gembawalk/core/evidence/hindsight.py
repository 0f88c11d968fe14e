"""Check a finding against the rest of the repository before it becomes a note.

A signal sees one item's diff. A later commit may have mended what it found, and the docs or the
tests may already hold what it misses. Such a finding becomes minor. A loose end that the repository
bears out stops being so. Gates never come here.
"""

import asyncio
import re
from collections.abc import Collection
from contextlib import suppress
from pathlib import PurePosixPath

from msgspec.structs import replace

from gembawalk.core.evidence import loose_ends
from gembawalk.core.evidence.repository_search import files, grep
from gembawalk.core.session import Session
from gembawalk.domain.base.dates import DAY
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.notes.choosing import signals_named
from gembawalk.domain.notes.relevance import is_beside_the_point
from gembawalk.domain.signals import SERIOUS, Finding, options
from gembawalk.domain.work import paths
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, REMOVED
from gembawalk.store.database import AMONG, dump
from gembawalk.trackers.git import history
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.git.repository import WORKTREE

TESTS_FOLLOW_WITHIN = DAY / 4
_MAX_COMMITS_THAT_FOLLOW = 5
_MAX_NAMES = 50
_DOCS = ("*.md", "*.mdx", "*.rst", "*.adoc", "*.txt", "*.example", "*.sample", "*.template")
_LANGUAGES = (r"\.([cm]?[jt]sx?|vue|svelte)$", r"\.(java|kt|scala)$", r"\.(c|cc|cpp|h|hpp)$")


async def reconsider(session: Session, case: Case, found: dict[str, Finding]) -> dict[str, Finding]:
    """Git is asked only about findings that would be notes."""
    case = replace(case, evidence=case.evidence.own)
    commits = case.evidence.commits
    heard = {name for persona in session.roster.personas for name in signals_named(persona)}
    wanted = [each for each in found.values() if each.signal in heard and _may_change(each)]
    if not wanted or not commits or any(each.pull or each.sha == WORKTREE for each in commits):
        return found
    main = (await history.SEEN.get((await session.index()).db)).main
    # Work that has not landed is judged as its own last commit leaves the project.
    tips = main if main and all(each.on_main for each in commits) else [commits[-1].sha]
    checked = dict(found)
    for each in wanted:
        with suppress(GembaError):  # the finding then stands as it is
            checked[each.signal] = await Hindsight(session, case, tips).check(each)
    return checked


def _may_change(found: Finding) -> bool:
    """A secret stays out, whatever came later."""
    is_a_note = not found.minor and (found.weight < SERIOUS or found.signal == "conflict_markers")
    is_in_the_diff = re.search(r":\d+$|^diff$", found.where) is not None
    return found.signal in loose_ends.CHECKS or (is_a_note and is_in_the_diff)


class Hindsight:
    def __init__(self, session: Session, case: Case, tips: list[str]) -> None:
        self._session, self._git = session, Git(session.workspace.root)
        self._case, self._commits, self._tips = case, case.evidence.commits, tips

    async def check(self, found: Finding) -> Finding:
        if found.weight < SERIOUS and is_beside_the_point(self._case, found):
            return replace(found, minor=True)
        if bear_out := loose_ends.CHECKS.get(found.signal):
            return await bear_out(self._git, self._tips, self._case, found)
        if found.signal == "undocumented_option":
            return await self._without_known_options(found)
        if found.signal == "stray_files":
            left = [await files(self._git, tip, *found.names) for tip in self._tips]
            return replace(found, minor=not any(left))
        if await self._is_mended(found):
            return replace(found, minor=True)
        return await self._with_its_tests(found) if found.signal == "code_without_tests" else found

    async def _is_mended(self, found: Finding) -> bool:
        """Whether the line that it added is gone again, or the test that it deleted is back."""
        path, _, number = found.where.rpartition(":")
        sign = REMOVED if found.signal == "deleted_test" else ADDED
        lines = self._case.evidence.lines(sign, lambda file: file.path == path)
        texts = (line.text.strip() for _, line in lines if str(line.number) == number)
        if not (text := next((t for t in texts if t and t[:20] == found.quote[:20]), None)):
            return False
        # The file may have moved to another folder since.
        name = re.sub(r"[*?\[\\]", r"\\\g<0>", PurePosixPath(path).name)
        is_there = bool(await grep(self._git, [text], self._tips, [f":(glob)**/{name}"], "-oF"))
        return is_there == (sign == REMOVED)

    async def _without_known_options(self, found: Finding) -> Finding:
        """Leave out any that the project had before, that its docs name, or that is gone again."""
        hits = await asyncio.to_thread(options.new_options, self._case)
        hits = list(filter(options.is_for_users, hits))[:_MAX_NAMES]
        names = {hit.match[1] for hit in hits}
        first = self._commits[0].sha
        parents = (await self._git("rev-list", "--parents", "-1", first)).split()[1:2]
        before, documented, now = await asyncio.gather(
            grep(self._git, names, parents),
            grep(self._git, names, self._tips, _DOCS),
            grep(self._git, names, self._tips),
        )
        names &= {place.text for place in now if paths.is_program(place.path)}
        names -= {place.text for place in before + documented}
        if not (hits := [hit for hit in hits if hit.match[1] in names]):
            return replace(found, minor=True)
        new = options.about_options(hits, "the docs never mention that").presentable()
        return replace(found, text=new.text, quote=new.quote, where=new.where)

    async def _with_its_tests(self, found: Finding) -> Finding:
        """Name the file that a test would go in, unless tests came apart or the language has none."""
        path = found.where.rpartition(":")[0]
        suffix = re.escape(PurePosixPath(path).suffix)
        language = next((each for each in _LANGUAGES if re.search(each, path)), f"{suffix}$")
        listed = await files(self._git, self._commits[-1].sha)
        tests = [each for each in listed if paths.is_test(each) and re.search(language, each)]
        # Rust keeps its tests in its source files, so their names show nothing.
        has_none = not tests and not path.endswith(".rs")
        if has_none or await self._tests_follow(path) or await self._tests_name(found.names):
            return replace(found, minor=True)
        if beside := next((test for test in tests if _is_named_for(test, path)), None):
            return replace(found, text=f"{found.text} Its tests are in {beside}.").presentable()
        # With no test file, no new function and no ticket, there is nothing specific to ask for.
        return replace(found, minor=not (found.names or self._case.item.tracked))

    async def _tests_follow(self, path: str) -> bool:
        """Whether one of the next commits changes this file's tests, or changes tests and no code."""
        db, own = (await self._session.index()).db, dump([each.sha for each in self._commits])
        sql = (
            f"SELECT sha FROM commits, (SELECT max(authored_at) AS last FROM commits WHERE sha {AMONG}) "
            f"WHERE on_main AND folder = '' AND authored_at BETWEEN last AND last + ? AND sha NOT {AMONG} "
            f"ORDER BY authored_at LIMIT {_MAX_COMMITS_THAT_FOLLOW}"
        )
        for sha in await db.column(sql, own, TESTS_FOLLOW_WITHIN, own):
            changed = await self._git.paths(
                "diff-tree", "-r", "-z", "--name-only", "--no-commit-id", sha
            )
            programs = list(filter(paths.is_program, changed))
            tests = list(filter(paths.is_test, programs))
            if tests and (tests == programs or any(_is_named_for(test, path) for test in tests)):
                return True
        return False

    async def _tests_name(self, functions: Collection[str]) -> bool:
        """Whether a test names one of the functions. A single word could be about anything."""
        names = [name for name in functions if re.search(r"[a-z](_[a-z]|[A-Z])", name)][:_MAX_NAMES]
        hits = await grep(self._git, names, self._tips, [":(icase)*test*", ":(icase)*spec*"])
        return any(paths.is_test(hit.path) and paths.is_program(hit.path) for hit in hits)


def _is_named_for(test: str, path: str) -> bool:
    stem = PurePosixPath(test).stem
    return re.sub(r"^test_|[._-](test|spec)s?$|Tests?$", "", stem) == PurePosixPath(path).stem
