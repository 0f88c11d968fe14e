"""Describe the tests that a change touches in one file, as they were and as they are."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from gembawalk.domain.base.syntax import lines_of
from gembawalk.domain.done.assertions import assertions_in
from gembawalk.domain.done.facts import Assertion, Place, Strength, Test
from gembawalk.domain.done.outline import Unit, steps_of
from gembawalk.domain.done.source import GO, JAVA, JAVASCRIPT, PYTHON, RUST, Source
from gembawalk.domain.done.strength import plain, split

if TYPE_CHECKING:
    from ast_grep_py import SgNode

WORD = re.compile(r"\w+")
COMPOUND = re.compile(r"[a-z\d][A-Z]|[A-Za-z\d]_[A-Za-z\d]")
"""A word with such a joint in it is a name, and not part of a sentence."""
NAMED_AS_A_CHECK = re.compile(r"(?i)[\w.:]*(?:assert|expect|verif|check|should|require|\w!\()")
_MUST_NOT_CRASH = re.compile(
    r"(?i)(?:(?:(?<![a-z])|(?-i:(?=[NW])))(?:not?|non|nothing|never|without)|n't|(?:do|does|wo|ca"
    r"|ld)nt|cannot)"
    r"[\W_]*(?:\w+[\W_]+)?(?:panic|throw|rais|crash|error|fail|hang|block|deadlock|exception)"
    r"|\bsatisfies\b|screenshot\(|var _ |ts-expect-error|\bExpect<"
)
_THROWS_CLAUSE = re.compile(r"(?<=\))\s+throws [\w., ]+(?=\s*\{)")
_ONLY_HAS_TO_LOAD = re.compile(
    r"(?i)concurren|\bstep \d|compile|type[\W_]?check|context_?loads|no[\W_]?op\b|\brace\b|importable"
)
"""In a test's name or its comments."""
_ONLY_HAS_TO_RUN = re.compile(r"(?i)bench|ignored\b|accepts|smoke|HelperProcess")
"""In its name, which is no excuse for throwing a result away."""
_REMARK = re.compile(r'(?://|# |/\*).*|"""(?s:.*?)"""')
_STRING = re.compile(r"""(["'`])((?:\\.|(?!\1).)*+)\1?""")
_DISCARDS = re.compile(
    r"(?m)^[ \t]*(?:let )?_ = (?:[\w.]+;?$|.*(?:[=!]=|[cC]ontains|\.is_|len\())"
    r"|^[ \t]*(?:void \w+;?$|(?:t\.Logf?|print(?:ln!)?|dbg!|console\.log"
    r"|System\.out\.\w+)\((?![\"'][^\"'{%]*[\"']\)))"
)
_KEEPS_A_VALUE = re.compile(r"(?:[\w<>\[\]]+ ){0,2}\w+(?:, \w+)*(?:: [^=]+)? :?= (?!.*unwrap\(\);)")
_TIDIES_UP = re.compile(
    r"(?i)defer |Ok\(\(\)\)|.*(?:close|clean|stop|dispose|unmount|restore|reset|remove|shutdown"
    r"|cancel|wait)"
)
_SWALLOWS = re.compile(
    r"\bexcept(?: (?:Base)?Exception(?: as \w+)?)?:\s*(?:pass|\.\.\.)|\bsuppress\((?:Base)?Exception\)"
    r"|\bcatch\s*(?:\((?:Exception |Throwable )?\w+\)\s*)?\{\s*\}|\b_ = (?:recover\(|[\w:]*catch_unwind)"
)
"""With this in it, not even a crash fails a test that has no assertion."""
_IS_OFF = re.compile(r"^@(?:Disabled|Ignore)\b|^[\w.@]+\.skip(?:$|\()")
_MAX_HELPER_DEPTH = 10
_MAX_INPUT_LENGTH = 120
_MAX_SAMPLED = 30
_TABLES = {
    PYTHON: ("list", "tuple"),
    JAVASCRIPT: ("array",),
    GO: ("literal_value",),
    RUST: ("array_expression",),
    JAVA: ("element_value_array_initializer",),
}
_JAVA_ROW = r"^(?:Arguments\.of|(?:Arguments\.)?arguments)\("
_IS_TABLE = re.compile(
    r"(?i)parametrize|\.each\b|Source\b|\bfor\b|cases|scenarios|\btests\b|\[\]struct|table"
)


def words_of(text: str) -> frozenset[str]:
    return frozenset(WORD.findall(" ".join({*text.split()})))  # repeats are searched once


def pairs_of(text: str) -> set[str]:
    return set(map(" ".join, pairwise(WORD.findall(text))))


def phrases_of(code: str) -> set[str]:
    """Each two words that stand side by side in one of the code's strings."""
    return {pair for _, text in re.findall(r"""(["'`])(.*?)\1""", code) for pair in pairs_of(text)}


class _Side:
    """The tests on one side of a file, with what is needed to describe each."""

    def __init__(self, source: Source, units: Sequence[Unit]) -> None:
        self.source, self.units = source, [unit for unit in units if unit.role != "suite"]
        self.texts = [(unit.role, unit.name, unit.text) for unit in self.units]
        self._helpers = {unit.name: unit for unit in units if unit.role == "helper"}
        suites = (unit for unit in units if unit.role == "suite")
        self._off = {u.name for u in suites if any(_IS_OFF.search(n.text()) for n in u.head)}
        self._asserting: dict[str, bool] = {}
        self._depth = 0
        self._endings: Counter[str] | None = None

    def helper_asserts(self, name: str) -> bool | None:
        if name in self._helpers and name not in self._asserting:
            if self._depth >= _MAX_HELPER_DEPTH:
                return True
            self._asserting[name] = False  # A helper may call itself.
            self._depth += 1
            found = assertions_in(self.source, self._helpers[name], self.helper_asserts)
            self._depth -= 1
            # One that is named as a check may do no more than throw.
            least = Strength.NOTHING if NAMED_AS_A_CHECK.match(name) else Strength.IMPLIED
            self._asserting[name] = any(each.strength > least for each in found)
        return self._asserting.get(name)

    def _assertions(self, unit: Unit, kept: Sequence[Unit]) -> tuple[Assertion, ...]:
        """A test may end in a call that is no known assertion, as several of the `kept` ones do.

        That is then the project's own way to check, or that of a library which is not read here.
        """
        source, found = self.source, assertions_in(self.source, unit, self.helper_asserts)
        if found or unit.role != "test" or not (call := _last_call(source.path, unit)):
            return tuple(found)
        if self._endings is None:
            tests = kept[:_MAX_SAMPLED]
            bare = (t for t in tests if _is_slight(assertions_in(source, t, self.helper_asserts)))
            self._endings = Counter(_last_call(source.path, test) for test in bare)
        at = Place(start := lines_of(unit.node).start, source.quote(start))
        own_check = Assertion(
            f"{call}()", call, Strength.EXACT, at, delegated=True, is_assumed=True
        )
        return (own_check,) if self._endings[call] > 1 else ()

    def changed(self, other: "_Side", *, is_old: bool) -> Iterator[Test]:
        kept, source, follows = set(other.texts), self.source, ""
        pairs = list(zip(self.units, self.texts, strict=True))
        if kept.issuperset(self.texts):
            return
        kept_tests = [unit for unit, text in pairs if text in kept and unit.role == "test"]
        common = words_of("\n".join(unit.text for unit in kept_tests))
        shared = _strings("\n".join(text[2] for text in self.texts if text in kept))
        bodies = {*map(_body, kept_tests)} if is_old else set()
        for unit, text in pairs:
            if text in kept:
                follows = unit.name if unit.role == "test" else follows
                continue
            words, swallows = words_of(text[2]), _SWALLOWS.search(text[2]) is not None
            assertions = self._assertions(unit, kept_tests)
            is_slight = _is_slight(assertions)
            discards = is_slight and (swallows or _discards(unit, assertions))
            line = source.first_changed(range(lines_of(unit.node).start, unit.lines.stop))
            line = line if line in source.changed else source.first_changed(unit.lines)
            yield Test(
                source.path,
                unit.name,
                unit.suite,
                Place(line, source.quote(line)),
                assertions,
                words,
                words & common,
                follows,
                tuple(_cases(source, unit)),
                is_helper=unit.role != "test",
                is_subtest=unit.role == "subtest",
                excused=is_slight and not swallows and _need_not_assert(unit, discards),
                discards=discards,
                inputs=_strings(text[2]) - shared - {unit.name},
                is_redundant=is_old and (_body(unit) in bodies or unit.suite in self._off),
                still_there=_still_there(unit, other) if is_old and unit.role == "test" else "",
            )


def changed_tests(
    old: Source, old_units: Sequence[Unit], new: Source, new_units: Sequence[Unit]
) -> tuple[list[Test], list[Test]]:
    before, after = _Side(old, old_units), _Side(new, new_units)
    return list(before.changed(after, is_old=True)), list(after.changed(before, is_old=False))


def _is_slight(assertions: Sequence[Assertion]) -> bool:
    return all(each.strength <= Strength.IMPLIED for each in assertions)


def _last_step(unit: Unit) -> "SgNode | None":
    """Leave out the steps that only tidy up."""
    steps = [each for each in steps_of(unit.body) if not _TIDIES_UP.match(each.text())]
    return steps[-1] if steps else None


def _last_call(path: str, unit: Unit) -> str:
    """The name that the test's last step calls, outside any brackets."""
    links = split(path, last.text(), r"\.") if (last := _last_step(unit)) else [""]
    return called[1] if (called := re.match(r"(?:await |return )?(\w+)!?\(", links[-1])) else ""


def _strings(code: str) -> frozenset[str]:
    return frozenset(text[-_MAX_INPUT_LENGTH:] for _, text in _STRING.findall(code))


def _need_not_assert(unit: Unit, discards: bool) -> bool:
    if not unit.body or _MUST_NOT_CRASH.search(_THROWS_CLAUSE.sub("", unit.text)):
        return True
    says = " ".join([unit.name, *(each.text() for each in unit.head), *_REMARK.findall(unit.text)])
    return bool(
        _ONLY_HAS_TO_LOAD.search(says) or (_ONLY_HAS_TO_RUN.search(unit.name) and not discards)
    )


def _discards(unit: Unit, assertions: Sequence[Assertion]) -> bool:
    """Whether it prints or drops a value, or does its last work after the checks of its set-up."""
    if _DISCARDS.search(unit.text):
        return True
    if not (last := _last_step(unit)):
        return False
    if assertions:
        return all(each.at.line < lines_of(last).start for each in assertions)
    return _KEEPS_A_VALUE.match(last.text()) is not None


def _body(unit: Unit) -> str:
    return "".join((unit.body.text() if unit.body else unit.name).split())


def _still_there(unit: Unit, new: _Side) -> str:
    """How a test that no runner will find remains in the file."""
    if any(each.name == unit.name and each.role == "test" for each in new.units):
        return ""
    body = unit.body.text() if unit.body else None
    helpers = [each for each in new.units if each.role == "helper" and each.body]
    namesakes = [u.name for u in helpers if u.name.lower().endswith(unit.name.lower())]
    is_uncalled = any(new.source.text.count(name) == 1 for name in namesakes)
    if is_uncalled or any(each.body and each.body.text() == body for each in helpers):
        return "is no longer named or marked as a test"
    header = next((line for line in unit.node.text().split("\n") if unit.name in line), None)
    is_there = (
        header and header.strip() in new.source.text and unit.name not in words_of(new.source.code)
    )
    return "is commented out" if is_there else ""


def _cases(source: Source, unit: Unit) -> Iterator[tuple[str, Place]]:
    def case(node: "SgNode") -> tuple[str, Place]:
        line = source.first_changed(lines_of(node))
        return plain(node.text()), Place(line, source.quote(line))

    yield from (case(each) for each in unit.head if re.match(r"#\[(?:test_)?case\b", each.text()))
    if unit.role == "helper" and source.family == JAVA and unit.body:
        yield from map(case, unit.body.find_all(kind="method_invocation", regex=_JAVA_ROW))
    is_table = unit.role == "helper" and unit.body and "block" not in unit.body.kind()
    if not (unit.role == "test" or is_table) or not _IS_TABLE.search(unit.text):
        return
    covered = 0
    kinds = _TABLES[source.family]
    for scope in (*unit.head, unit.body) if unit.body else unit.head:
        for table in scope.find_all(any=[{"kind": kind} for kind in kinds]):
            span = table.range()
            rows = [row for row in table.named_children() if "comment" not in row.kind()]
            before = source.lines[span.start.line][: span.start.column]
            is_listed = scope != unit.body or _IS_TABLE.search(before) or before.strip() == "}"
            if span.start.index >= covered and rows and is_listed:
                covered = span.end.index
                yield from map(case, rows)
