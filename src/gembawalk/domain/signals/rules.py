"""Run the rules that are written as data, the built-in ones and a team's alike."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from functools import partial

from gembawalk.domain.base import patterns
from gembawalk.domain.base.syntax import language_of
from gembawalk.domain.base.syntax_patterns import Search, is_written_in
from gembawalk.domain.base.text import digest
from gembawalk.domain.signals.registry import Finding, Signal
from gembawalk.domain.signals.search import readable, sentence_at
from gembawalk.domain.work import paths
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, REMOVED, Evidence, FileDiff, Line, Where
from gembawalk.domain.work.items import Item
from gembawalk.domain.work.public_names import is_product_code
from gembawalk.domain.work.rule import Matches, Rule
from gembawalk.domain.work.source_text import code_only

_MAX_MATCHES_TRIED = 50
"""This many matches in one ticket or line are tried, to find one that is not denied or quoted."""
_RECORD_A_REVIEW = (
    "Review it, then record that: gembawalk review {item} --persona {persona} --note TEXT"
)
_GROUPS: Mapping[str, Where] = {
    "": lambda file: True,
    "code": is_product_code,
    "source": FileDiff.is_source,
    "tests": FileDiff.is_test,
    "docs": lambda file: paths.is_doc(file.path),
    "markup": lambda file: paths.is_markup(file.path) and not file.is_test(),
    "pipeline": lambda file: paths.is_pipeline(file.path),
}


def as_signal(alternatives: Sequence[Rule]) -> Signal[Case]:
    """One signal for the rules that share an id. The first of them describes it."""
    first = alternatives[0]
    about = first.about or first.message.rstrip(".")
    fix = _RECORD_A_REVIEW if first.unless_reviewed else "Change what the rule points at."

    def test(case: Case) -> Finding | None:
        return next(filter(None, (finding(rule, case) for rule in alternatives)), None)

    reads_diff = all(rule.reads_diff for rule in alternatives)
    return Signal(first.id, about, first.weight, first.fix or fix, test, reads_diff)


def finding(rule: Rule, case: Case) -> Finding | None:
    """The finding quotes the most exact of the conditions: a line, a sentence, a path or a label."""
    if rule.unless_reviewed and any(each.diff in case.fingerprints for each in case.reviews):
        return None
    if not (found := _in_fields(rule, case.item)):
        return None
    if rule.unless_paths and any(
        map(patterns.path_matcher(*rule.unless_paths), case.evidence.paths)
    ):
        return None
    if rule.reads_diff and not rule.reads_lines and not (found := _in_paths(rule, case.evidence)):
        return None
    if (quote := in_words(rule, case.item)) is None:
        return None
    if rule.reads_lines:
        return _in_lines(rule, case)
    return Finding(rule.message, quote) if quote else found


def _in_fields(rule: Rule, item: Item) -> Finding | None:
    if rule.only_open and not item.live_in_tracker:
        return None
    if rule.types and item.type.lower() not in map(str.lower, rule.types):
        return None
    if not rule.labels:
        return Finding(rule.message, item.title)
    wanted = [glob.lower() for glob in rule.labels]
    labels = (each for each in item.labels if any(fnmatchcase(each.lower(), w) for w in wanted))
    return next((Finding(rule.message, label, "label") for label in labels), None)


def in_words(rule: Rule, item: Item) -> str | None:
    """The sentence to quote, if the rule asks for one. None if the ticket's words do not match."""

    def has(pattern: str, text: str) -> bool:
        return bool(pattern) and patterns.has_match(f"(?i){pattern}", text.replace("\\n", "\n"))

    if (rule.title and not has(rule.title, item.title)) or has(rule.unless_title, item.title):
        return None
    if (rule.says and not has(rule.says, item.prose)) or has(rule.unless_says, item.prose):
        return None
    if not rule.says:
        return ""
    text = readable(item.prose)
    found = patterns.spans(f"(?i){rule.says}", text, _MAX_MATCHES_TRIED)
    return next(filter(None, (sentence_at(text, *span) for span in found)), None)


def _is_searched(rule: Rule, file: FileDiff) -> bool:
    """A generated file is searched only by a rule whose `paths` take it in."""
    if rule.language and not is_written_in(rule.language, file.path):
        return False
    if not rule.paths:
        return _GROUPS[rule.files](file) and not file.generated
    names = filter(None, (file.path, file.old_path))
    return _GROUPS[rule.files](file) and any(map(patterns.path_matcher(*rule.paths), names))


def _in_paths(rule: Rule, evidence: Evidence) -> Finding | None:
    files = evidence.parts(partial(_is_searched, rule))
    return next((Finding(rule.message, file.path, "diff") for file in files), None)


def _in_lines(rule: Rule, case: Case) -> Finding | None:
    evidence, found = case.evidence, None
    for sign, regex, is_pattern in (
        (REMOVED, rule.removed, False),
        (ADDED, rule.added, False),
        (ADDED, "", True),
    ):
        if not (rule.pattern if is_pattern else regex):
            continue
        files = {
            id(line): file
            for file in evidence.parts(partial(_is_searched, rule))
            for line in (
                _by_pattern(rule, file, case) if is_pattern else by_regex(rule, regex, file, sign)
            )
        }
        if not (standing := _standing(evidence, files, sign)):
            return None
        file, line = standing[0]
        places = f" ({len(standing):,} places)" if len(standing) > 1 else ""
        quote = file.path if file.withheld or file.path in evidence.ignored else line.text
        found = Finding(rule.message + places, quote, f"{file.path}:{line.number}")
    return found


def _standing(
    evidence: Evidence, files: Mapping[int, FileDiff], sign: str
) -> list[tuple[FileDiff, Line]]:
    """Of the lines whose `id` is in `files`, those that were neither moved nor taken back."""
    names = {file.path for file in files.values()}
    net = evidence.net(sign, lambda file: file.path in names) if names else []
    return [(files[id(line)], line) for _, line in net if id(line) in files]


def by_regex(rule: Rule, regex: str, file: FileDiff, sign: str) -> Iterator[Line]:
    lines = [line for line in file.lines if line.sign == sign]
    texts = [line.text.removeprefix("\ufeff").removesuffix("\r") for line in lines]
    for index in patterns.matching_lines(regex, texts):
        line, text = lines[index], texts[index]
        if is_excused(rule, text):
            continue
        in_long_text = sign == ADDED and line.number in file.kind.added_text
        if not rule.only_code or (not in_long_text and _starts_in_code(regex, file.path, text)):
            yield line


def is_excused(rule: Rule, line: str) -> bool:
    return bool(rule.unless_line) and patterns.has_match(rule.unless_line, line.removesuffix("\r"))


def _starts_in_code(regex: str, path: str, text: str) -> bool:
    code = code_only(path, text)
    for start, end in patterns.spans(regex, text, _MAX_MATCHES_TRIED):
        first = end - len(text[start:end].lstrip())
        if code[first : first + 1].strip():
            return True
    return False


def _by_pattern(rule: Rule, file: FileDiff, case: Case) -> Iterator[Line]:
    starts = set(case.matches.get(search_in(rule, file)[0], Matches()).lines)
    added = (line for line in file.lines if line.sign == ADDED and line.number in starts)
    return (line for line in added if not is_excused(rule, line.text))


def search_in(rule: Rule, file: FileDiff) -> tuple[str, Search]:
    """The search that a rule's pattern asks for in a file, with its key in `Case.matches`."""
    search = Search(language_of(file.path), rule.pattern, rule.selector)
    return digest(search, file.path, file.new_blob), search


def files_to_parse(rule: Rule, evidence: Evidence) -> list[FileDiff]:
    if not rule.pattern:
        return []
    searched = partial(_is_searched, rule)
    return [f for f in evidence.files if f.tally(ADDED) and any(map(searched, f.parts))]


def incomplete_reason(alternatives: Sequence[Rule], case: Case) -> str:
    """Why a pattern could not be run on all the files that it is for, if it could not."""
    for rule in alternatives:
        for file in files_to_parse(rule, case.evidence.own):
            found = case.matches.get(search_in(rule, file)[0], Matches((), "it was not parsed"))
            if found.incomplete_reason:
                return f"in {file.path}, {found.incomplete_reason}"
    return ""
