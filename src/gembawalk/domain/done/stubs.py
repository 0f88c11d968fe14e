"""Find functions that only stand in for the work: they refuse it, put it off, or do none."""

import re
from collections.abc import Iterator
from itertools import takewhile
from typing import TYPE_CHECKING, NamedTuple

from gembawalk.domain.base.syntax import lines_of
from gembawalk.domain.done.facts import Stub
from gembawalk.domain.done.idleness import LOGS, Idle, idleness, names_in, parameters, statements
from gembawalk.domain.done.outline import attributes, name_of
from gembawalk.domain.done.source import GO, JAVA, JAVASCRIPT, PYTHON, RUST, Source
from gembawalk.domain.work.doubts import Doubt, DoubtKind

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_FUNCTIONS = {
    PYTHON: "function_definition",
    JAVASCRIPT: "function_declaration method_definition arrow_function function_expression",
    GO: "function_declaration method_declaration func_literal",
    RUST: "function_item",
    JAVA: "method_declaration constructor_declaration",
}
_NOT_WRITTEN = (
    r"(?:not|n't|to be)[ _]?(?:yet |been |fully )*(?:implemented|wired|hooked up)\b|unimplemented"
    r"|coming soon"
    r"|implement me|not yet \w+ed\b|not (?:written|\w+ed) yet"
)
_REFUSAL = re.compile(
    rf"(?i:\b(?:raise|throw|panic|return|Err|bail|assert|alert|notify|warn\w*|toast|status"
    rf"|json)\b.{{0,80}}?"
    rf"(?:{_NOT_WRITTEN}|NotImplementedE))|^(?:return )?not_?[iI]mplemented\("
    r"""|\b(?:raise|throw|panic|Err|bail|assert|reject)\b.{0,80}?["'](?i:todo|tbd|wip|stub|nyi)\b"""
    r"""|\breturn\b.{0,20}?["'>]TODO\b"""
    r"|\b(?:todo|unimplemented)!\(|\bthrow new UnsupportedOperationException\("
    r"|\b\w.*\bStatusNotImplemented\b"
)
_MARKER = re.compile(
    r"(?://|#|\*) *(?:TODO|FIXME|XXX|TBD)\b(?!\W{0,2}(?:#|[\w.]+-\w*)\d)"
    r"(?i:(?=.*\b(?:needs?|must|ha(?:s|ve) to)\b(?!.*\?))"
    r"|(?!.*\?|\W*(?:maybe|perhaps|consider|could|the|this|now|we|i|it|in|if|when|once)\b))"
)
"""One that names a ticket is not lost, and one that only wonders or remarks puts nothing off."""
_ADMISSION = re.compile(
    rf"(?i){_NOT_WRITTEN}|\b(?:todo|fixme|xxx|stub(?:bed)?|placeholder|hard-?coded?|for now|dummy"
    r"|temporar\w+|fake|mock(?:ed)?|simulat\w+|assume[sd]?|hack"
    r"|until .*(?:ready|exists|lands|implemented)|(?:goes|go|would be) here|rest of the"
    r"|(?:real|actual|proper|full) (?:impl\w*|logic|version)|later|yet|pretend|follow-?up"
    r"|simplified|in a real)\b"
)
_PUT_OFF = re.compile(
    r"(?i)\b(?:todo|fixme)\b\W*(?:actually |properly |really )?(?:implement|finish|wire|real\b)"
    r"|\bin a real (?:implementation|app\w*|system|build)|\b(?:placeholder|stub) (?:implementation|logic)"
    r"|\b(?:a|the) (?:full|real|proper|complete) (?:version|implementation) (?:would|will|should)"
    r"|\bhard-?coded?\b.{0,40}\b(?:for now|until|to (?:make|get|pass))"
    r"|\b(?:logic|code|implementation|checks?) (?:would |will |should )?go(?:es)? here|\.\.\. *rest of"
    r"|\b(?:mock|dummy|fake|placeholder|canned) (?:data|value|result|response)s?(?: (?:until|for now)|\W*$)"
    r"|^\W*(?:stub(?:bed)?|not (?:yet )?implemented(?: yet)?)\W*$"
)
_COULD_SAY_SO = re.compile(
    r"implement|todo|fixme|xxx|tbd|stub|placeholder|hard-?cod|for now|later|in a real|yet|soon|wired"
    r"|full version|unsupportedop|except|catch|mock|dummy|fake|canned|simulat|assume|hack|until"
    r"|here|rest of"
    r"|nyi|hooked"
)
_COMMENT = re.compile(r'''(?:^|\s)(?://|/\*|#(?![\[!])|""").*|^\s*\*\s.*''')
_CONTROL = re.compile(
    r"\s*(?:\} *)?(?:if|else|elif|for|while|case|default|catch|except|try|with|class|switch|match)\b"
)
_IS_WORK = re.compile(r"(?<![\w.:])(?!make\(|list\(|dict\(|set\(|print|panic)[a-z_]\w*\(")
_ON_ONE_LINE = re.compile(r"\)[^()]*(?:\{ *\}|=> *\(?[\w\[{'\"]|\{ *return\b|: (?:pass|return)\b)")
_MEANT_TO_BE_EMPTY = re.compile(
    r"(?i:abstract|overload|no-?_?op|mock|fake|stub|dummy|interface \w|\btrait\b|(?m:^ *default ))"
    r"|Protocol|\bABC|class \w*(?:Base|Null|Memory)|\bNull[A-Z]|getDerivedStateFromError|cfg\(not\((?!test)"
)
_NOT_PRODUCT = re.compile(
    r"(?i)(?:mock|fake|stub)s?(?-i:(?![a-z]))|fixture|^examples?/|testing|stories|\.pyi$"
)
_SOUNDS_LIKE_WORK = re.compile(
    r"(?i)_?(?!.*(?:log|print|warn|debug|trace|report|show|usage|help|error|info|emit|dump))"
    r"\w*?(?:check|valid|verif|save|send|sync|clean|delete|remove|update|process|apply|migrat|persist"
    r"|store|upload|refresh|enforce|rotate|retry|flush|load|creat|write|purge|revoke|prune|evict)"
)
_IS_HOOK = re.compile(
    r"on(?:[_A-Z]|$)|__|constructor$|define|(?i:close|dispose|default|new|identity)$"
)
_HAS_A_PARENT = re.compile(r"@[oO]verride|implements|extends| for |class \w+\(")
_SWALLOWS = re.compile(
    r"(?:except(?: (?:Base)?Exception(?: as \w+)?)?:\s*pass|catch\s*(?:\([^()]*\))?\s*\{\s*\})\s*$"
)
_DOES = {
    Idle.NOTHING: "does nothing",
    Idle.CONSTANT: "always returns the same value",
    Idle.BUILDS: "always returns the same value",
    Idle.ECHO: "only returns its argument",
    Idle.REPACKS: "works nothing out",
    Idle.FAILS: "always fails",
}
_ONLY_ZEROS = re.compile(r"""\((?:(?:\w+=)?(?:0|0\.0|""|None|null|[fF]alse|\[\]),? ?)+\);?$""")
_ASKS_A_QUESTION = re.compile(
    r"_?(?:is|has|can|should|needs|count|compute|calc|find|detect)(?:[_A-Z]|$)"
)
_RETURNS_NOTHING = re.compile(r"return (?:0|\[\]|\{\}|nil)(?:, nil)?;?")
_ONLY_TELLS = re.compile(r"(?i)alert|notify|warn|toast")
"""Among other work, such a message tells of a fallback."""
_IS_FILLED_IN = re.compile(
    r"""[{,]\s*"?\w+"?: +(?!0\b|nil|null|None|(?i:false|true)|""|\[\])\S|^return ["'`][^"'`]{4}"""
)
_SAYS_IT_IS_MEANT = (
    r"(?i)overrid(?:e|den) (?:this|in|to|by)|subclass|by default|stateless|has no \w"
)
_EXPLAINS = re.compile(r'UnsupportedOperationException\("(?:\S+ ){2}')
_DEPRECATED = re.compile(r"[@\[][dD]eprecated\b|\bDeprecated:")
_LONG_BODY = 4
"""A function that had fewer statements may fairly have come to just return its argument."""
_MAX_LINE_LENGTH = 300


class _Finding(NamedTuple):
    line: int
    says: str
    minor: bool = False


def may_hold_stubs(source: Source) -> bool:
    """A quick look at the changed lines, so that a file of plain work need not be parsed."""
    if not source.family or _NOT_PRODUCT.search(source.path):
        return False
    lines = {number: source.lines[number - 1][:_MAX_LINE_LENGTH] for number in source.changed}
    if _COULD_SAY_SO.search("\n".join(lines.values()).lower()):
        return True

    def could_be_idle(number: int, line: str) -> bool:
        above = source.lines[number - 2].rstrip() if number > 1 else ""
        opens = above.endswith(("{", ":", '"""')) and not _CONTROL.match(above)
        return bool((opens and not _IS_WORK.search(line)) or _ON_ONE_LINE.search(line))

    return any(could_be_idle(*each) for each in lines.items())


def stubs_in(source: Source, other: Source, tests: frozenset[int]) -> Iterator[Stub]:
    """Those on changed lines. `other` is the file's old side, and `tests` its lines of tests."""
    unclaimed = set(source.changed - tests)
    # Inner functions come first, so that a line counts for the nearest one that has a name.
    kinds = _FUNCTIONS[source.family].split()
    for function in reversed(source.find(*kinds)):
        lines = lines_of(function)
        if not (changed := [n for n in lines if n in unclaimed]):
            continue
        if not (name := _name(function)) and not _is_outermost(function, kinds):
            continue
        unclaimed.difference_update(changed)
        if (body := statements(source, function)) is None:
            continue
        idle = idleness(source, function, body)
        found = _refusal(source, function, body, changed) or _admission(
            source, other, changed, idle
        )
        is_silent = not found
        if name and function.kind() != "constructor_declaration":
            found = found or _silent(source, other, function, body, idle)
            found = found or _swallowed(source, other, function, body)
        is_owed = found and idle and _MARKER.search(source.quote(found.line))
        if found and (is_owed or not _MEANT_TO_BE_EMPTY.search(_setting(source, function))):
            text, quote = f"{name or 'A function'} {found.says}.", source.quote(found.line)
            doubt = Doubt(DoubtKind.STUB, text, source.path, found.line, quote, minor=found.minor)
            yield Stub(source.quote(lines.start), doubt, is_silent)


def _name(function: "SgNode") -> str:
    parent = function.parent()
    if parent and parent.kind() == "arguments" and (call := parent.parent()):
        parent = call.parent() if call.text().startswith("useCallback") else None
    is_assigned = parent and parent.kind() in ("variable_declarator", "public_field_definition")
    return name_of(function) or (name_of(parent) if parent and is_assigned else "")


def _is_outermost(function: "SgNode", kinds: list[str]) -> bool:
    return not any(each.kind() in kinds for each in function.ancestors())


def _setting(source: Source, function: "SgNode") -> str:
    """The function's name and decorators, with the first line of what it stands in."""
    around = [
        n
        for n in function.ancestors()[:4]
        if re.search("class_de|impl|trait|decor|interface_de", n.kind())
    ]
    first_lines = (source.quote(lines_of(node).start) for node in [*around, *attributes(function)])
    return " ".join([function.text().partition("(")[0], _name(function), *first_lines])


def _refusal(
    source: Source, function: "SgNode", body: list["SgNode"], changed: list[int]
) -> _Finding | None:
    for number in changed:
        line = source.quote(number)
        line += "".join(source.lines[number : number + 1]).strip() if line.endswith("(") else ""
        if not (found := _REFUSAL.search(line[:_MAX_LINE_LENGTH])):
            continue
        is_code = found[0].split()[0][:3] in source.code_lines[number - 1]
        is_whole = len(body) == 1 and lines_of(body[0]).start == number
        is_passing = len(body) > 1 and _ONLY_TELLS.match(found[0])
        if is_code and not is_passing and not _is_deliberate(source, function, line, is_whole):
            is_a_guard = not is_whole and not re.search(r"(?i)todo|\byet\b", line)
            says = "is a stub: it says that it" if is_whole else "says that a part of it"
            has_another_way = re.search(r"(?i)[(;,.] ?use \w|\binstead\b", line) is not None
            return _Finding(number, f"{says} is not implemented", is_a_guard or has_another_way)
    return None


def _is_deliberate(source: Source, function: "SgNode", line: str, is_whole: bool) -> bool:
    """Whether a refusal is for a subclass to replace, or for a case that is not supported."""
    if re.search(r"(?i)\btodo\b|\byet\b", line):
        return False
    if re.search(r"(?i)subclass|overrid|abstract|return NotImplemented\b", line):
        return True
    owner = next((n for n in function.ancestors() if n.kind().startswith("class_de")), None)
    if owner and re.search(rf"(?:class \w+\(|extends ){re.escape(name_of(owner))}\b", source.text):
        return True
    if _EXPLAINS.search(line) and not re.search(f"(?i){_NOT_WRITTEN}", line):
        return True
    is_imposed = '("' in line and "@Override" in _setting(source, function)
    return (is_imposed or not is_whole) and re.search(
        r"(?i)501|StatusNot|support", line
    ) is not None


def _admission(
    source: Source, other: Source, changed: list[int], idle: Idle | None
) -> _Finding | None:
    above = changed[0] - 1
    numbers = (
        [above]
        if idle and above in source.changed and not source.code_lines[above - 1].strip()
        else []
    )
    marked = None
    for number in numbers + changed:
        comment = _COMMENT.search(line := source.lines[number - 1][:_MAX_LINE_LENGTH])
        if not comment or not _ADMISSION.search(comment[0]) or re.search("(?i)no-?op", line):
            continue
        if any(line.count(quote, 0, comment.start()) % 2 for quote in "'\"`"):
            continue
        if idle:
            return _Finding(number, f"is a stub by its own comment, and {_DOES[idle]}")
        if source.quote(number) in map(other.quote, other.changed):
            continue  # It has only moved.
        is_marked, is_all = _MARKER.search(comment[0]), _stands_for_a_block(source, number)
        says = "has a comment that puts off part of its work"
        if _PUT_OFF.search(comment[0]) or (is_marked and is_all):
            return _Finding(number, says)
        if is_marked or (
            is_all
            and re.search(
                rf"(?i){_NOT_WRITTEN}|for now|later\W*$|stub|placeh|until|simulat|hack|here\W*$",
                comment[0],
            )
        ):
            marked = marked or _Finding(number, says, minor=True)
    return marked


def _stands_for_a_block(source: Source, number: int) -> bool:
    """Whether all that follows the comment on this line, in its block, is a constant or nothing."""
    below = next(filter(None, map(str.strip, source.code_lines[number - 1 :])), "")
    above = next(filter(None, map(str.strip, reversed(source.code_lines[: number - 1]))), "")
    if below.startswith("}"):
        return above.endswith("{")
    return below == "pass" or (below.startswith(("return", "Ok(")) and not names_in(source, below))


def _silent(
    source: Source, other: Source, function: "SgNode", body: list["SgNode"], idle: Idle | None
) -> _Finding | None:
    lines, name = lines_of(function), _name(function)
    own = lines_of(body[0]) if body else lines
    if source.changed.isdisjoint(own):
        return None
    number = source.first_changed(range(own.start, lines.stop))
    if idle is Idle.BUILDS:
        is_bare = parameters(source, function) and re.search(r"\w(?:<>)?\(\);?$", body[-1].text())
        idle = Idle.CONSTANT if is_bare or _ONLY_ZEROS.search(body[-1].text()) else None
    is_a_factory = (
        idle and body and not parameters(source, function) and _IS_FILLED_IN.search(body[-1].text())
    )
    if not idle or idle is Idle.REPACKS or is_a_factory:
        is_cut = (
            body[1:] and body[0].text().startswith("return") and "function" not in body[1].kind()
        )
        return _Finding(number, "returns before it does its work") if is_cut else None
    if (_IS_HOOK.match(name) and idle is Idle.NOTHING) or _was_idle(source, other, function):
        return None
    if _is_deprecated(source, lines.start):
        return None
    text = function.text()
    does = "only writes to the log" if idle is Idle.NOTHING and LOGS.search(text) else _DOES[idle]
    # A comment may say why there is nothing to do, and a parent may ask for a method that is not needed.
    is_explained = any(re.search(r"(?://|#) ", source.lines[n - 1]) for n in lines)
    is_a_default = re.search(_SAYS_IT_IS_MEANT, text) is not None
    if _did_work(other, name, source.quote(lines.start), _LONG_BODY if idle is Idle.ECHO else 1):
        return _Finding(
            number,
            f"has lost its body, and now {does}",
            is_explained or not _SOUNDS_LIKE_WORK.match(name),
        )
    if is_a_default or (idle is Idle.ECHO and name in other.text):
        return None
    is_due, takes = _SOUNDS_LIKE_WORK.match(name), parameters(source, function)
    is_blank = bool(body) and _RETURNS_NOTHING.fullmatch(body[-1].text()) is not None
    has_a_parent = _HAS_A_PARENT.search(_setting(source, function))
    is_asked = (is_blank or _ASKS_A_QUESTION.match(name)) and not has_a_parent
    is_in_a_value = not is_due and any(each.kind() == "object" for each in function.ancestors()[:2])
    if is_in_a_value or (not takes and len(own) > 1 and body):
        return None
    is_imposed = has_a_parent or all(each[0] == "_" for each in takes)
    if "log" in does and re.search(f"(?i:{_NOT_WRITTEN})|TODO", text):
        return _Finding(number, f"is a stub by its own words, and {does}")
    if is_due or (not _IS_HOOK.match(name) and (takes or is_asked) and "log" not in does):
        is_sure = is_due and not is_explained and not is_imposed and idle is not Idle.FAILS
        return _Finding(number, f"looks like a stub: it {does}", minor=not is_sure)
    is_empty = does == _DOES[Idle.NOTHING] and not is_explained and "=>" not in text
    return _Finding(number, f"looks like a stub: it {does}", minor=True) if is_empty else None


def _namesakes(source: Source, name: str) -> list["SgNode"]:
    is_there = source.family and name in source.text
    functions = source.find(*_FUNCTIONS[source.family].split()) if is_there else []
    return [each for each in functions if _name(each) == name]


def _is_deprecated(source: Source, start: int) -> bool:
    """Go by the function's first line, and by the comments and decorators just above it."""
    above = map(source.quote, range(start - 1, 0, -1))
    heading = takewhile(lambda line: line.startswith(("@", "#", "/", "*")), above)
    return any(map(_DEPRECATED.search, (source.quote(start), *heading)))


def _was_idle(source: Source, other: Source, function: "SgNode") -> bool:
    """Whether as many functions of this name were idle in this way before, so that it is not new."""

    def way(side: Source, each: "SgNode") -> Idle | None:
        return None if (body := statements(side, each)) is None else idleness(side, each, body)

    def alike(side: Source) -> int:
        ways = [way(side, each) for each in _namesakes(side, _name(function))]
        return ways.count(way(source, function))

    return (before := alike(other)) > 0 and before >= alike(source)


def _did_work(other: Source, name: str, header: str, least: int) -> bool:
    """Whether the function had a body that did some work, on the file's old side."""
    namesakes = _namesakes(other, name)
    same = [f for f in namesakes if other.quote(lines_of(f).start) == header] or namesakes
    bodies = [(f, statements(other, f)) for f in same if not other.changed.isdisjoint(lines_of(f))]
    return bool(bodies) and all(
        body and len(body) >= least and not idleness(other, f, body) for f, body in bodies
    )


def _swallowed(
    source: Source, other: Source, function: "SgNode", body: list["SgNode"]
) -> _Finding | None:
    """Find a new handler that drops every error without a word, around old code or a whole body."""
    for node in body:
        lines = lines_of(node)
        if node.kind() != "try_statement" or not _SWALLOWS.search(node.text()):
            continue
        is_new = lines.start in source.changed and lines[-1] in source.changed
        was_bare = source.quote(lines.start + 1) in map(other.quote, other.changed)
        if is_new and (was_bare or (len(body) == 1 and _SOUNDS_LIKE_WORK.match(_name(function)))):
            return _Finding(
                lines_of(node.children()[-1]).start, "catches an error and drops it", True
            )
    return None
