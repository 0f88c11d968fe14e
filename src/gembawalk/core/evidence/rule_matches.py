"""Run the rules' ast-grep patterns on the files that an item changes. The index keeps the answers.

The parser runs in a process of its own. There it holds up no key, and it can be stopped.
"""

import asyncio
import sys
from collections.abc import Iterable, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from gembawalk.config.files import content_or_empty
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.syntax import MAX_SOURCE_LENGTH
from gembawalk.domain.base.syntax_patterns import Search
from gembawalk.domain.evidence.kinds import shown_text
from gembawalk.domain.signals.rules import files_to_parse, search_in
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, FileDiff
from gembawalk.domain.work.rule import Matches, Rule
from gembawalk.store.database import AMONG, dump, load
from gembawalk.trackers import programs
from gembawalk.trackers.git.commands import Git
from gembawalk.trackers.git.repository import WORKTREE

MAX_SECONDS = 30
"""The parser is stopped after this long on one item."""
_Wanted = Mapping[str, tuple[Search, FileDiff]]


async def added_to(session: Session, case: Case, rules: Iterable[Rule]) -> Case:
    """The case, with the matches of `rules` too. What cannot be searched is marked as incomplete."""
    wanted = {
        key: (search, file)
        for rule in rules
        for file in files_to_parse(rule, case.evidence.own)
        for key, search in [search_in(rule, file)]
        if key not in case.matches
    }
    if not wanted:
        return case
    db = (await session.index()).db
    rows = await db.rows(f"SELECT key, body FROM rule_matches WHERE key {AMONG}", dump([*wanted]))
    found = {key: load(body, Matches) for key, body in rows}
    if missing := {key: each for key, each in wanted.items() if key not in found}:
        try:
            found |= await _search(session, case, missing)
        except GembaError as error:
            found |= dict.fromkeys(missing, Matches((), f"the search failed: {error}"))
        # What could not be read whole may be there after the next fetch, so it is not kept.
        kept = [k for k, (_, f) in missing.items() if f.new_blob and not found[k].incomplete_reason]
        async with db.transaction():
            await db.insert("rule_matches", [(key, dump(found[key])) for key in kept])
    return replace(case, matches=case.matches | found)


async def _search(session: Session, case: Case, wanted: _Wanted) -> dict[str, Matches]:
    whole = await _whole_files(session, case, [file for _, file in wanted.values()])
    found, questions = dict[str, Matches](), dict[str, tuple[Search, str]]()

    def sort_out() -> None:
        for key, (search, file) in wanted.items():
            text = whole.get(id(file)) or shown_text(file, ADDED)
            is_whole = id(file) in whole or file.created
            found[key] = Matches((), "" if is_whole else "only the changed lines could be read")
            if not search.could_match(text):
                continue
            if len(text) > MAX_SOURCE_LENGTH:
                found[key] = Matches((), "there is too much to parse")
            else:
                questions[key] = search, text

    await asyncio.to_thread(sort_out)
    for key, lines in (await _parse(session, questions) if questions else {}).items():
        found[key] = replace(found[key], lines=lines)
    return found


async def _whole_files(session: Session, case: Case, files: Sequence[FileDiff]) -> dict[int, str]:
    """The new text of each file that git or the working tree has, by the file's `id`."""
    git = Git(session.workspace.root)
    blobs = {name: data async for name, data in git.blobs(f.new_blob for f in files if f.new_blob)}
    found = {id(file): blobs[file.new_blob] for file in files if file.new_blob in blobs}
    if any(commit.sha == WORKTREE for commit in case.evidence.commits):
        for file in (file for file in files if id(file) not in found):
            found[id(file)] = await asyncio.to_thread(content_or_empty, git.root / file.path)
    return {key: data.decode(errors="replace") for key, data in found.items() if data}


async def _parse(
    session: Session, questions: Mapping[str, tuple[Search, str]]
) -> dict[str, tuple[int, ...]]:
    # -P keeps the workspace off the module path: its files must never be imported.
    command = [sys.executable, "-P", "-m", "gembawalk.core.evidence.rule_matches_helper"]
    asked, root = msgspec.msgpack.encode(questions), session.workspace.root
    result = await programs.run(command, root, stdin=asked, seconds=MAX_SECONDS)
    if result.code:
        raise GembaError(result.complaint)
    return msgspec.msgpack.decode(result.out, type=dict[str, tuple[int, ...]])
