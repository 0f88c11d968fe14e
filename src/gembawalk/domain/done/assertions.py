"""Find what a test asserts, in each language's own way of saying it."""

import re
from collections.abc import Callable, Iterator
from itertools import takewhile
from typing import TYPE_CHECKING

from gembawalk.domain.base.syntax import lines_of
from gembawalk.domain.done import hindrances, script_libraries
from gembawalk.domain.done.facts import Assertion, Place, Strength
from gembawalk.domain.done.outline import Unit
from gembawalk.domain.done.source import GO, JAVA, JAVASCRIPT, PYTHON, RUST, Source
from gembawalk.domain.done.strength import Claim, of_condition, of_matcher, plain, split

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_KINDS = {
    PYTHON: ("assert_statement", "call", "raise_statement"),
    JAVASCRIPT: ("call_expression", "throw_statement"),
    GO: ("call_expression",),
    RUST: ("macro_invocation", "call_expression", "try_expression"),
    JAVA: ("method_invocation", "assert_statement", "throw_statement"),
}
_COULD_ASSERT = re.compile(
    r"(?i)assert|expect|verif|check|require|should|raises|warns|fail|fatal|error|panic|unreachable"
    r"|ensure|snapshot|matches|(?:get|find)(?:all)?by|wait|unwrap|^t\.|^[sc]\.|^cy\."
)
_HELPER_NAME = re.compile(
    r"(?i)_*(?:assert|expect|verif|check(?!out|box|ed|sum)|require(?!d)|should|ensure|snapshot)"
)
_KNOWN_MATCHER = re.compile(
    r"(?:debug_)?assert_?(?:Not|Is|_?eq|_?ne|Array|List|Dict|Set|Tuple|Sequence|Count|Iterable"
    r"|Almost|Equals?|True|False|None|Null|Same|In|Instance(?:Of)?|Greater|Less|Regex|_?matches"
    r"|DoesNotThrow)*!?"
)
_FAILURE = re.compile(
    r"(?:self|pytest|t|(?:t\.)?assert|expect|Assert\w*)\.fail|fail|(?:panic|unreachable)!"
    r"|(?:(?:\w+\.)?(?:[tbf]|tb|tt|st|test\w*)|\w+\.T\(\))\.Errorf?"
    r"|(?!log\w*\.)\w+(?:\.T\(\)|\.t)?\.(?:Fatalf?|Fail(?:Now)?)"
)
_RAISES = re.compile(
    r"(?:pytest\.)?(?:raises|warns)|(?:self\.|\w+\.)?assert(?:Raises|Throws|Warns)\w*"
)
_IMPLIED = re.compile(
    r"(?:get|find)(?:All)?By(?!Id)[A-Z]\w+|waitFor(?!Time)\w*|wait_for\w*|unwrap(?:_err)?|expect(?:_err)?"
)
_CHECKS_NOTHING = re.compile(
    r"e?print(?:ln)?|write(?:ln)?|dbg|log|trace|debug|info|warn|error|todo|unimplemented|vec|format"
    r"|matches|json|pin(?:_mut)?|(?:try_)?join|select"
)
"""Any other macro that stands as a step of a Rust test is taken for the project's own assertion."""
_LINK = re.compile(r"(\w+)(?:<.*>)?(?:\((.*)\))?", re.DOTALL)
_ASSIGNS = re.compile(r"(?:\w+ )?(\w+) :?= (.+?);?")
_MAX_CLIMB = 3
_MAX_LINES_ABOVE = 8


def assertions_in(
    source: Source, unit: Unit, helper_asserts: Callable[[str], bool | None]
) -> list[Assertion]:
    """`helper_asserts` says whether the file's own function of that name asserts, if it has one."""
    found: list[tuple[SgNode, Claim, bool]] = []
    nodes = (
        unit.body.find_all(any=[{"kind": k} for k in _KINDS[source.family]]) if unit.body else []
    )
    covered, last = 0, -1
    for node in nodes:
        span = node.range()
        if span.start.index < covered or span.start.index == last:
            continue
        if _is_a_doubles_error(node, unit):
            continue
        if claims := list(_claims(source, node)):
            if not _repeats_the_last(source, node, claims[0]):
                found += [(node, claim, False) for claim in claims]
            is_whole = claims[0].strength is not Strength.IMPLIED and "=>" not in node.text()
            covered, last = span.end.index if is_whole else covered, span.start.index
        elif _is_delegated(source, node, helper_asserts):
            text = plain(node.text())
            # In Go, a helper that is given `t` and whose result is kept only sets something up.
            is_setup = (
                source.family == GO and ":=" in source.quote(lines_of(node).start).partition("(")[0]
            )
            is_setup = is_setup and not _HELPER_NAME.match(text)
            found.append(
                (node, Claim(text, text, Strength.IMPLIED if is_setup else Strength.EXACT), True)
            )
    if not unit.body and source.family == JAVASCRIPT and _arguments(source, unit.node)[1:]:
        # The test is a function or a macro that is written elsewhere.
        text = plain(unit.node.text())
        found.append((unit.node, Claim(text, text, Strength.EXACT), True))
    for node in unit.head:
        if re.search(r"should_panic|\bexpected\s*=", text := plain(node.text())):
            text = re.sub(r"should_panic = (.*)]", r"should_panic(expected = \1)]", text)
            strength = Strength.PARTIAL if "expected" in text else Strength.IMPLIED
            found.append((node, Claim(text, "panic", strength), False))
    exits = hindrances.exits(source, unit) if found else []

    def assertion(node: "SgNode", claim: Claim, delegated: bool) -> Assertion:
        hindrance, cause = hindrances.of(source, unit, node, exits)
        is_failure = _FAILURE.match(node.text())
        shown = (_condition_of(node) if is_failure else None) or node
        lines = range(lines_of(shown).start, max(lines_of(shown).stop, lines_of(node).stop))
        at = _place(source, lines)
        hindered_at = _place(source, lines_of(cause)) if cause else None
        is_changed = at.line in source.changed
        if is_changed and _repeats_an_assignment(source, unit, claim, lines.start):
            claim = claim._replace(strength=Strength.NOTHING)
        in_loop = is_changed and any(n.kind().startswith("for_") for n in _around(node, unit))
        is_assumed = delegated and _is_assumed(source, unit, node, helper_asserts)
        return Assertion(
            *claim, at, delegated, hindrance, hindered_at, is_changed, in_loop, is_assumed
        )

    return [assertion(*each) for each in found]


def _is_assumed(
    source: Source, unit: Unit, node: "SgNode", helper_asserts: Callable[[str], bool | None]
) -> bool:
    """Whether a macro or a script's helper is neither named as a check nor seen to be one."""
    if source.family not in (RUST, JAVASCRIPT):
        return False
    called = _arguments(source, node)[1] if node == unit.node else _callee(node)
    names = re.findall(r"\w+", called)
    return not any(_COULD_ASSERT.search(f"{name}.") or helper_asserts(name) for name in names)


def _repeats_the_last(source: Source, node: "SgNode", claim: Claim) -> bool:
    """Whether the line above says the very same, and calls nothing."""
    lines = lines_of(node)
    is_twin = len(lines) == 1 and source.quote(lines.start) == source.quote(lines.start - 1)
    return is_twin and "(" not in claim.text


def _repeats_an_assignment(source: Source, unit: Unit, claim: Claim, number: int) -> bool:
    """Whether it only requires what the test has assigned, and nothing can have changed since."""
    above = range(number - 1, max(unit.lines.start, number - _MAX_LINES_ABOVE), -1)
    assignments = ((n, _ASSIGNS.fullmatch(source.quote(n))) for n in above)
    for line, found in assignments:
        if not found or found[1] not in claim.text:
            continue
        name, value = found[1], plain(found[2])
        is_unused = len(re.findall(rf"\b{name}\b", unit.text)) == 2 and "(" not in value
        forms = f"{name} == {value}", f"{value} == {name}", name * (value.lower() == "true")
        is_fresh = line == number - 1 or (is_unused and not re.search(r"[a-z]\.[a-z_]|\w\[", value))
        return is_fresh and claim.text in forms and not re.search(r"\([^)]", value)
    return False


def _around(node: "SgNode", unit: Unit) -> Iterator["SgNode"]:
    """What the node stands in, inside its test."""
    return takewhile(lambda each: each != unit.body, node.ancestors())


def _is_a_doubles_error(node: "SgNode", unit: Unit) -> bool:
    """Whether a function inside the test raises this, to play the part of something that fails."""
    if node.kind() != "raise_statement" or "Assert" in node.text():
        return False
    return any(each.kind() == "function_definition" for each in _around(node, unit))


def _place(source: Source, lines: range) -> Place:
    return Place(number := source.first_changed(lines), source.quote(number))


def _callee(node: "SgNode") -> str:
    if named := node.field("function") or node.field("macro"):
        is_generic = named.kind() == "generic_function"
        name = ((named.field("function") if is_generic else None) or named).text()
        return name + ("!" if node.kind() == "macro_invocation" else "")
    return ".".join(part.text() for part in (node.field("object"), node.field("name")) if part)


def _arguments(source: Source, node: "SgNode") -> list[str]:
    if node.kind() == "macro_invocation":
        return split(source.path, node.children()[-1].text()[1:-1], ",")[::2]
    given = arguments.named_children() if (arguments := node.field("arguments")) else []
    return [each.text() for each in given if "comment" not in each.kind()]


def _claims(source: Source, node: "SgNode") -> Iterator[Claim]:
    kind, path = node.kind(), source.path
    if kind == "assert_statement":
        required = node.named_children()[0]
        is_true = required.kind() in ("tuple", "generator_expression")
        yield from of_condition(path, "True" if is_true else required.text())
    elif kind in ("raise_statement", "throw_statement"):
        if "Assert" in node.text():
            yield from _failure(source, node)
        elif _condition_of(node):
            yield _implied(node)
    elif kind == "try_expression":
        yield _implied(node)
    elif _COULD_ASSERT.search(callee := _callee(node)):
        yield from _of_call(source, node, callee)


def _implied(node: "SgNode") -> Claim:
    return Claim(text := plain(node.text()), text, Strength.IMPLIED)


def _of_call(source: Source, node: "SgNode", callee: str) -> Iterator[Claim]:
    path, (owner, _, name) = source.path, callee.replace("::", ".").rpartition(".")
    values = _arguments(source, node)
    if callee == "console.assert" or (name == "warns" and values == ["None"]):
        return
    if callee == "t.pass" and _may_not_be_reached(node):
        yield _implied(node)
    elif source.family == JAVASCRIPT and (
        known := script_libraries.claims_of(path, node.text(), callee, values)
    ):
        yield from known
    elif _FAILURE.fullmatch(callee) or (name in ("Error", "Errorf") and _is_a_go_test(node, owner)):
        yield from _failure(source, node) if values or name != "Error" else ()
    elif re.match(
        r"(?:await )?(?:\w+\.)?(?:expect(?:\.soft|\.poll)?|assertThat\w*)\s*[(<]", node.text()
    ) and (source.family != RUST):
        yield from _of_chain(source, node)
    elif _RAISES.fullmatch(callee):
        patterns = [each for each in values if re.match(r"match=r?.(?!\.[*+]?.$)", each)]
        is_narrow = "Regex" in name or patterns
        for claim in of_matcher(path, "raises", ["the call", *values[:1]]):
            strength = Strength.EITHER if claim.text.endswith(")") else claim.strength
            strength = (
                (Strength.EXACT if strength is Strength.PARTIAL else Strength.PARTIAL)
                if is_narrow
                else strength
            )
            yield Claim(" ".join([claim.text, *map(plain, patterns)]), claim.subject, strength)
    elif source.family == GO and re.fullmatch(r"assert|require|s|suite|\w+\.Require\(\)", owner):
        is_bound = owner not in ("assert", "require")
        if not is_bound or re.match(
            r"(?:Not?)?(?:Equal|Nil|Error|True|False|Len|Contains|Empty)", name
        ):
            values = _subject_first(name, values[0 if is_bound else 1 :])
            yield from of_matcher(path, name.removesuffix("f"), values)
    elif owner in ("assert", "assert.strict", "t.assert") or callee == "assert":
        yield from of_matcher(path, name, values)
    elif _KNOWN_MATCHER.fullmatch(name):
        has_message = source.family == JAVA and len(values) > 1 and values[0].startswith('"')
        is_pair = re.search(r"Equal|Same", name) and len(values) == 2
        values = values[1:] if has_message and not is_pair else values
        has_tolerance = source.family == JAVA and "Equal" in name and len(values) > 2
        has_tolerance = has_tolerance and re.fullmatch(r"[\d.eEfd-]+", values[2]) is not None
        values = _subject_first(name, values) if source.family == JAVA else values
        yield from of_matcher(path, "closeWithin" if has_tolerance else name, values)
    elif name.startswith("assert_") and owner and re.search(r"call|await", name):
        yield from of_matcher(path, name, [owner, *values])
    elif _IMPLIED.fullmatch(name):
        yield _implied(node)


def _may_not_be_reached(node: "SgNode") -> bool:
    """Whether it is in a handler or a callback. AVA fails a test that reaches no assertion."""
    return sum(bool(re.search("function|catch", each.kind())) for each in node.ancestors()) > 1


def _is_a_go_test(node: "SgNode", name: str) -> bool:
    """Whether a function around the node takes `name` as its `*testing.T`, or the like."""
    declared = (found.text() for each in node.ancestors() if (found := each.field("parameters")))
    return any(re.search(rf"\b{re.escape(name)} \*?\w+\.(?:TB?|B|F)\b", each) for each in declared)


def _subject_first(matcher: str, values: list[str]) -> list[str]:
    """JUnit and testify take the expected value first."""
    is_a_pair = re.search(r"(?:Equals?|Same|InDelta)f?$", matcher) and "Or" not in matcher
    return [*values[1::-1], *values[2:]] if is_a_pair else values


def _of_chain(source: Source, node: "SgNode") -> Iterator[Claim]:
    """Read `expect(value).not.toBe(other)`, or `assertThat(value).hasSize(2).contains(other)`."""
    # With a type argument, TypeScript's parser takes `await` to be part of what is called.
    text = node.text().removeprefix("await ")
    links = [_LINK.fullmatch(part) for part in split(source.path, text, r"\.")[::2]]
    calls = [(link[1], link[2]) for link in links if link]
    start = next((n for n, (_, given) in enumerate(calls) if given is not None), len(calls))
    if not calls[start:]:
        return
    subject, *more = split(source.path, calls[start][1], ",")[::2]
    holds, matched = True, False
    for name, given in calls[start + 1 :]:
        holds = holds != (name == "not")
        if given is not None and name not in ("as", "describedAs", "withFailMessage"):
            values = [each for each in split(source.path, given, ",")[::2] if each]
            yield from of_matcher(source.path, name, [subject, *values], holds)
            matched = True
    if matched:
        return
    if _callee(node).count("("):
        # A matcher is called, but the text could not be cut, as when a regex holds a quote.
        yield Claim(text := plain(node.text()), text, Strength.PARTIAL)
        return
    # Chai ends in a property, and Hamcrest takes its matcher as an argument.
    whole = node
    while (parent := whole.parent()) and parent.kind() == "member_expression":
        whole = parent
    rest = whole.text()[len(node.text()) :].split(".")[1:]
    if rest and not rest[-1].startswith("to"):
        yield from of_matcher(source.path, rest[-1], [subject], "not" not in rest)
    elif source.family == JAVA and more and (inner := _LINK.fullmatch(more[-1])):
        yield from of_matcher(
            source.path, inner[1].removesuffix("Value"), [subject, inner[2] or ""]
        )
    else:
        yield Claim(plain(whole.text()), plain(subject), Strength.NOTHING)


def _condition_of(node: "SgNode") -> "SgNode | None":
    """The condition of the `if` whose first branch the node stands in."""
    for _ in range(_MAX_CLIMB + 1):
        if not (parent := node.parent()):
            break
        if parent.kind() in ("if_statement", "if_expression"):
            return parent.field("condition") if parent.field("consequence") == node else None
        node = parent
    return None


def _failure(source: Source, node: "SgNode") -> Iterator[Claim]:
    """A call that fails the test asserts that the condition around it does not hold."""
    if not (condition := _condition_of(node)):
        is_caught = any(map(_handles_an_error, node.ancestors()[:_MAX_CLIMB]))
        yield _implied(node)._replace(strength=Strength.IMPLIED if is_caught else Strength.PARTIAL)
        return
    for claim in of_condition(source.path, condition.text(), holds=False):
        if re.fullmatch(r"\w*[eE]rr\w* == nil", claim.text):
            claim = claim._replace(strength=Strength.IMPLIED)
        yield claim


def _handles_an_error(node: "SgNode") -> bool:
    is_an_arm = node.kind() == "match_arm" and node.text().startswith("Err(")
    return is_an_arm or node.kind().startswith(("catch_", "except_"))


def _is_delegated(
    source: Source, node: "SgNode", helper_asserts: Callable[[str], bool | None]
) -> bool:
    if "statement" in node.kind() or (callee := _callee(node)) in ("", "console.assert"):
        return False
    owner, _, name = callee.replace("::", ".").rstrip("!").rpartition(".")
    if owner in ("", "self", "this", "s") and (known := helper_asserts(name)) is not None:
        return known
    if node.kind() == "macro_invocation" and (parent := node.parent()):
        is_a_step = parent.kind() == "expression_statement"
        return bool(_HELPER_NAME.match(name) or (is_a_step and not _CHECKS_NOTHING.fullmatch(name)))
    has_a_t = source.family in (GO, JAVASCRIPT)
    if has_a_t and owner != "t" and _arguments(source, node)[:1] == ["t"]:
        return not re.match(r"(?i)new|set|create|make|open|start|seed|insert|clean", name)
    if re.match(r"(?:fc\.assert|cy\.|verify\w*\(|then\()", callee) or name.startswith("andExpect"):
        return True
    # A product's own `check` or `verify` gives a result, which is still to be asserted.
    user = next((each for each in node.ancestors()[:2] if "await" not in each.kind()), node)
    is_kept = re.search("assignment|declara|argument", user.kind())
    is_a_check = re.match(r"(?i)_*(?:assert|expect)", name) if is_kept else _HELPER_NAME.match(name)
    return bool(is_a_check and owner != "expect")
