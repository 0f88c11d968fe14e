"""Work out each commit's facts, and from them the doubts about an item's whole change."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import msgspec

from gembawalk.domain.done import outline, settings, stubs
from gembawalk.domain.done.changed_tests import (
    COMPOUND,
    changed_tests,
    pairs_of,
    phrases_of,
    words_of,
)
from gembawalk.domain.done.facts import Answer, Facts, Question, Stub, Switch
from gembawalk.domain.done.source import Source, sides
from gembawalk.domain.done.switches import switches_in
from gembawalk.domain.done.verdicts import Judge
from gembawalk.domain.done.wanted import is_settings, is_wanted
from gembawalk.domain.work.doubts import Doubt, DoubtKind, Doubts
from gembawalk.domain.work.evidence import ADDED, REMOVED, Commit, FileDiff
from gembawalk.domain.work.paths import is_doc

MAX_DOUBTS_OF_A_KIND = 200
_COMMENT_LINE = re.compile(r"(?m)^[ \t]*(?://|# |/?\*+ ).*")
_IMPORT_LINE = re.compile(r"(?m)^(?:import|use) .*")
_UNDER_A_FEATURE = re.compile(r'#\[cfg\(feature = "([\w-]+)"')
_DECLARED = re.compile(
    r"\b(?:def|class|function|func|fn|struct|enum|type|interface|export const)\s+(?:\([^()]*\)\s*)?(\w+)"
)


def answer(question: Question) -> Answer:
    facts = [
        msgspec.json.decode(known, type=Facts) if known else facts_of(commit, question.blobs)
        for commit, known in zip(question.commits, question.facts, strict=True)
    ]
    bodies = (msgspec.json.encode(each).decode() if each.complete else "" for each in facts)
    doubts = Doubts() if question.only_facts else doubts_of(question.commits, facts)
    return Answer(doubts, tuple(bodies))


def facts_of(commit: Commit, blobs: Mapping[str, str]) -> Facts:
    """`blobs` has the text of the commit's files, by blob id."""
    facts, configured = Facts(), list[tuple[Source, Source]]()
    remaining = list[str]()
    facts.changes_code = any(not f.is_test() and not f.generated for f in commit.files)
    for file in filter(is_wanted, commit.files):
        facts.loosened += _hidden_by_its_name(file)
        if not file.lines:
            continue
        if not (both := sides(file, blobs)):
            facts.complete = False
            continue
        old, new = both
        remaining.append(new.text)
        if is_settings(file.path):
            configured.append(both)
        elif old.family:
            _read_program(facts, file, old, new)
    facts.loosened += settings.loosened(configured)
    if facts.before:
        _read_words(facts, commit, remaining)
    facts.arrived = set(words_of(_lines(commit, ADDED, of_tests=True)))
    return facts


def _lines(commit: Commit, sign: str, *, of_tests: bool) -> str:
    parts = (part for file in commit.files if not file.generated for part in file.parts)
    wanted = (part for part in parts if part.is_test() == of_tests and not is_doc(part.path))
    lines = (line.text for part in wanted for line in part.lines if line.sign == sign)
    return _COMMENT_LINE.sub("", "\n".join(lines))


def _read_words(facts: Facts, commit: Commit, remaining: Sequence[str]) -> None:
    removed = _IMPORT_LINE.sub("", _lines(commit, REMOVED, of_tests=False))
    old, new = words_of(removed), words_of(_lines(commit, ADDED, of_tests=False))
    left = "\n".join(remaining) if old - new else ""
    facts.dropped = set(old - new)
    tested = {word for test in facts.before for word in test.words if COMPOUND.search(word)}
    facts.declared = (facts.dropped | tested).intersection(_DECLARED.findall(left))
    facts.vanished = facts.dropped - words_of(left)
    facts.written = {word for test in facts.before for word in test.words & (new - old)}
    expected = {p for test in facts.before for a in test.assertions for p in phrases_of(a.text)}
    facts.rephrased = expected & pairs_of(removed) if expected else set()
    declared = set(_DECLARED.findall(removed))
    facts.retired = {word for word in facts.vanished if word in declared or COMPOUND.search(word)}


def _read_program(facts: Facts, file: FileDiff, old: Source, new: Source) -> None:
    old_units, new_units = outline.units(old), outline.units(new)
    if old_units or new_units or outline.may_hold_tests(new):
        if new.lines and new.family and new.root is None:
            return
        before, after = changed_tests(old, old_units, new, new_units)
        facts.before += before
        facts.after += after
        existing = {unit.name for unit in old_units}
        facts.switches_before += switches_in(old, old_units, existing)
        facts.switches_after += switches_in(new, new_units, existing)
        facts.parsed.add(file.path)
    if file.is_code():
        facts.loosened += settings.silenced(old, new)
        if stubs.may_hold_stubs(new):
            facts.stubs_after += stubs.stubs_in(new, old, file.kind.added_tests)


def _hidden_by_its_name(file: FileDiff) -> Iterator[Doubt]:
    if outline.is_collected(file.old_path) and not outline.is_collected(file.path):
        text = f"{file.old_path} is renamed, so that no test runner will find it."
        yield Doubt(DoubtKind.SKIPPED, text, file.path, 1, file.path)


def doubts_of(commits: Sequence[Commit], facts: Sequence[Facts]) -> Doubts:
    """What still stands after the last of the commits, which are oldest first."""
    found = [switch.doubt for switch in _switched_off(facts)]
    if any(_UNDER_A_FEATURE.match(doubt.quote) for doubt in found):
        # A test has to follow its code behind a feature of the build.
        features = {name for commit in commits for name in _features_put_on_old_code(commit)}
        found = [
            each for each in found if features.isdisjoint(_UNDER_A_FEATURE.findall(each.quote))
        ]
    found += Judge(facts).doubts()
    for number, each in enumerate(facts):
        later = [file for commit in commits[number + 1 :] for file in commit.files]
        earlier = [file for commit in commits[:number] for file in commit.files]
        found += (stub.doubt for stub in each.stubs_after if _stub_stands(stub, later, commits))
        found += (doubt for doubt in each.loosened if _stands(doubt, earlier, later))
    kept = [
        [d for d in dict.fromkeys(found) if d.kind is kind][:MAX_DOUBTS_OF_A_KIND]
        for kind in DoubtKind
    ]
    parsed = frozenset(path for each in facts for path in each.parsed)
    return Doubts(tuple(doubt for doubts in kept for doubt in doubts), parsed)


def _features_put_on_old_code(commit: Commit) -> Iterator[str]:
    for part in (part for file in commit.files for part in file.parts if part.is_code()):
        lines = (n for n in part.lines if "#[" not in n.text or _UNDER_A_FEATURE.search(n.text))
        for line, below in pairwise(lines):
            if line.sign == ADDED and below.sign != ADDED:
                yield from _UNDER_A_FEATURE.findall(line.text)


def _switched_off(commits: Sequence[Facts]) -> Iterator[Switch]:
    """The switches that are added, less those that were only moved or were taken out again."""
    added = [switch for facts in commits for switch in facts.switches_after]
    removed = [switch for facts in commits for switch in facts.switches_before]
    for same in (
        lambda s: (s.owner, s.mark),
        lambda s: (s.doubt.path, s.mark, s.doubt.quote),
        lambda s: s.owner or s.doubt.path,
    ):
        for old in list(removed):
            no_worse = (new for new in added if new.is_a_condition or not old.is_a_condition)
            if twin := next((new for new in no_worse if same(new) == same(old)), None):
                added.remove(twin)
                removed.remove(old)
    return (switch for switch in added if not switch.excused)


def _has_line(files: Sequence[FileDiff], path: str, signs: str, text: str) -> bool:
    lines = (n for file in files if path in (file.path, file.old_path) for n in file.lines)
    return any(line.sign in signs and line.text.strip() == text for line in lines)


def _stub_stands(stub: Stub, later: Sequence[FileDiff], commits: Sequence[Commit]) -> bool:
    doubt, files = stub.doubt, [file for commit in commits for file in commit.files]
    was_there = any(
        _has_line([file], file.path, REMOVED, stub.header)
        and _has_line([file], file.path, REMOVED, doubt.quote)
        for file in files
    )
    return (
        not was_there
        and not _has_line(later, doubt.path, REMOVED, doubt.quote)
        and not (stub.is_silent and _has_line(later, doubt.path, " ", stub.header))
    )


def _stands(doubt: Doubt, earlier: Sequence[FileDiff], later: Sequence[FileDiff]) -> bool:
    """A line is no loosening if the item itself brought in what it loosens, or undid it later."""
    opposite = ADDED if doubt.removed else REMOVED
    is_own = any(file.created and file.path == doubt.path for file in earlier)
    return not is_own and not _has_line([*earlier, *later], doubt.path, opposite, doubt.quote)
