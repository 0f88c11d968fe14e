"""Find the tests in a file, and the suites and helpers around them."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from gembawalk.domain.base.syntax import lines_of, parse
from gembawalk.domain.done.source import GO, JAVA, JAVASCRIPT, PYTHON, RUST, Source
from gembawalk.domain.work import paths

if TYPE_CHECKING:
    from ast_grep_py import SgNode

TEST_MARKS = {
    RUST: re.compile(r"#\[(?:\w+::)*(?:\w+_)?(?:test|rstest|test_case|quickcheck|proptest)\b"),
    JAVA: re.compile(r"@(?:\w+\.)*(?:\w*Test|TestFactory|TestTemplate|Property|Theory)\b"),
}
_COLLECTED = re.compile(
    r"(?:^|/)(?:test[^/]*\.py|[^/]*_tests?\.(?:py|go)|[^/]*(?:Tests?|IT|TestCase)\.java"
    r"|Test[^/]*\.java|[^/]*[._-](?:test|spec|cy|e2e)s?\.[cm]?[jt]sx?)$"
    r"|(?:^|/)(?:__tests__|test)/(?!.*(?:fixture|helper|util|mock|setup)).*\.[cm]?[jt]sx?$|(?:^"
    r"|/)tests/.*\.rs$"
)
_SCRIPT_NAMES = r"(?:Deno\.|t\.)?[xf]?(?P<name>it|test|specify|describe|context|suite)"
_SCRIPT_CALL = re.compile(rf"{_SCRIPT_NAMES}(?P<rest>(?:\s*\.\w+)*)(?:$|[(`<])")
_TABLE = re.compile(r"(?i)\w*(?:cases|scenarios) *[:=]")
"""A table of cases that stands outside its test counts as a helper."""
_WRITES_TESTS = r"^[\w:]*test\w*!"
_NOT_A_TEST = re.compile(r"\.(?:before|after|step|use|extend|configure|set|slow|info)")


class Unit(NamedTuple):
    role: Literal["test", "subtest", "helper", "suite"]
    name: str
    suite: str
    node: "SgNode"
    body: "SgNode | None"
    head: tuple["SgNode", ...] = ()
    """Its decorators, attributes or annotations; in JavaScript, what is called."""

    @property
    def lines(self) -> range:
        own = lines_of(self.node)
        return range(min([own.start, *(lines_of(node).start for node in self.head)]), own.stop)

    @property
    def text(self) -> str:
        return "\n".join(node.text() for node in (*self.head, self.node))


def is_collected(path: str) -> bool:
    """Whether a test runner would find tests in a file of this name."""
    return _COLLECTED.search(path) is not None


def may_hold_tests(source: Source) -> bool:
    if source.family == RUST:
        return paths.is_test(source.path) or bool(TEST_MARKS[RUST].search(source.text))
    is_data = re.search(r"(?:^|/)(?:testdata|_*fixtures?_*)/", source.path)
    return bool(source.family and paths.is_test(source.path) and not is_data)


def units(source: Source) -> list[Unit]:
    """In the order of the text."""
    finders = {PYTHON: _python, JAVASCRIPT: _javascript, GO: _go, RUST: _rust, JAVA: _java}
    return list(finders[source.family](source)) if may_hold_tests(source) else []


def name_of(node: "SgNode") -> str:
    return name.text() if (name := node.field("name")) else ""


def steps_of(body: "SgNode | None") -> list["SgNode"]:
    """The statements of a block, without its comments."""
    if not body or "block" not in body.kind():
        return [body] if body else []
    lists = (
        n.named_children() if "statement_list" in n.kind() else [n] for n in body.named_children()
    )
    return [node for nodes in lists for node in nodes if "comment" not in node.kind()]


def _python(source: Source) -> Iterator[Unit]:
    def inside(block: "SgNode", suite: str, collected: bool) -> Iterator[Unit]:
        for child in block.named_children():
            decorated = child.kind() == "decorated_definition"
            node = (child.field("definition") if decorated else None) or child
            head = tuple(n for n in child.children() if n.kind() == "decorator")
            name, body = name_of(node), node.field("body")
            if node.kind() == "class_definition" and body:
                yield Unit("suite", name, suite, node, body, head)
                is_suite = name.startswith("Test") or node.field("superclasses") is not None
                yield from inside(body, name, collected and (is_suite or "Mixin" in name))
            elif table := _TABLE.match(child.text()):
                yield Unit("helper", table[0].rstrip(" =:"), suite, child, child)
            elif node.kind() == "function_definition":
                is_fixture = any("fixture" in each.text().partition("(")[0] for each in head)
                is_test = collected and name.startswith("test") and not is_fixture
                yield Unit("test" if is_test else "helper", name, suite, node, body, head)

    return inside(source.root, "", is_collected(source.path)) if source.root else iter(())


def _javascript(source: Source) -> Iterator[Unit]:
    around: list[tuple[int, Unit]] = []
    functions = [{"kind": "arrow_function"}, {"kind": "function_expression"}]
    wanted: list[Any] = [
        {"kind": "call_expression", "regex": rf"^{_SCRIPT_NAMES}\b"},
        {"kind": "function_declaration"},
        {"kind": "variable_declarator", "has": {"field": "value", "any": functions}},
        {"kind": "variable_declarator", "regex": f"^{_TABLE.pattern}"},
    ]
    for node in source.root.find_all(any=wanted) if source.root else ():
        span = node.range()
        while around and around[-1][0] <= span.start.index:
            around.pop()
        if around and around[-1][1].role == "test":
            continue
        suite = next((unit.name for _, unit in reversed(around) if unit.role == "suite"), "")
        is_call = node.kind() == "call_expression"
        if unit := _script_test(node, suite) if is_call else _script_helper(node, suite):
            around.append((span.end.index, unit))
            yield unit


def _script_helper(node: "SgNode", suite: str) -> Unit | None:
    function = node.field("value") or node
    body = function.field("body") if "function" in function.kind() else function
    return Unit("helper", name_of(node), suite, node, body) if body else None


def _script_test(node: "SgNode", suite: str) -> Unit | None:
    callee, arguments = node.field("function"), node.field("arguments")
    if not callee or not arguments or not (called := _SCRIPT_CALL.match(callee.text())):
        return None
    given = [each for each in arguments.named_children() if each.kind() != "comment"]
    if not given or _NOT_A_TEST.search(called["rest"]) or arguments.kind() != "arguments":
        return None
    function = next((each for each in given[1:] if "function" in each.kind()), None)
    if not function and ("string" not in given[0].kind() or callee.text().endswith("If")):
        return None
    is_suite = called["name"] in ("describe", "context", "suite") or "describe" in called["rest"]
    body = function.field("body") if function else None
    head = (callee, *(each for each in given[1:] if each.kind() == "object"))
    return Unit(
        "suite" if is_suite else "test", _unquoted(given[0].text()), suite, node, body, head
    )


def _unquoted(text: str) -> str:
    return text[1:-1] if text[:1] in "'\"`" else text


def _go(source: Source) -> Iterator[Unit]:
    for node in source.find("function_declaration", "method_declaration"):
        name, takes = name_of(node), node.field("parameters")
        is_test = is_collected(source.path) and re.match(r"(Test|Fuzz)(?![a-z]|Main$)", name)
        if node.kind() == "method_declaration" and takes and takes.text() != "()":
            is_test = False
        yield Unit("test" if is_test else "helper", name, "", node, node.field("body"))
        for call in node.find_all(kind="call_expression", regex=r'^t\.Run\("') if is_test else ():
            if inner := call.find(kind="func_literal"):
                own = call.text().split('"')[1]
                yield Unit("subtest", f"{name}/{own}", "", call, inner.field("body"))


def attributes(node: "SgNode") -> tuple["SgNode", ...]:
    """The attributes above a Rust item, or the annotations of a Java declaration."""
    if (first := node.child(0)) and first.kind() == "modifiers":
        return tuple(each for each in first.children() if "annotation" in each.kind())
    found, above = list["SgNode"](), node.prev()
    while above and (above.kind() == "attribute_item" or "comment" in above.kind()):
        found += [] if "comment" in above.kind() else [above]
        above = above.prev()
    return tuple(reversed(found))


def _marked(source: Source, node: "SgNode", suite: str) -> Unit:
    head = attributes(node)
    is_test = any(TEST_MARKS[source.family].match(each.text()) for each in head)
    is_test = is_test and not re.search(
        r"\b(?:private|static) +void ", node.text().partition("{")[0]
    )
    return Unit(
        "test" if is_test else "helper", name_of(node), suite, node, node.field("body"), head
    )


def _rust(source: Source) -> Iterator[Unit]:
    tests_end = len(source.text) if paths.is_test(source.path) else 0
    wanted: list[Any] = [{"kind": "mod_item"}, {"kind": "function_item"}]
    wanted += [{"kind": "macro_invocation", "regex": _WRITES_TESTS}]
    for node in source.root.find_all(any=wanted) if source.root else ():
        if node.kind() == "macro_invocation":
            is_a_step = any(each.kind() == "function_item" for each in node.ancestors())
            yield from () if is_a_step else _in_a_macro(source, node)
        elif node.kind() == "function_item":
            unit = _marked(source, node, "")
            if unit.role == "test" or node.range().start.index < tests_end:
                yield unit
        elif "test" in name_of(node) or TEST_MARKS[RUST].search(node.text()):
            tests_end = max(tests_end, node.range().end.index)
            yield Unit("suite", name_of(node), "", node, node.field("body"), attributes(node))


def _in_a_macro(source: Source, call: "SgNode") -> Iterator[Unit]:
    """Read `proptest! { #[test] fn a() {…} }`, or a project's own `some_test!(a, |b| {…})`.

    To the parser these are only tokens, so they are parsed again as code, on the same lines.
    """
    tokens = call.children()[-1]
    name, block = tokens.child(1), tokens.children()[-2]
    if TEST_MARKS[RUST].search(tokens.text()):
        code = "\n" * (lines_of(tokens).start - 1) + tokens.text()[1:-1]
    elif name and name.kind() == "identifier" and block.text().startswith("{"):
        code = "\n" * (lines_of(block).start - 1) + f"#[test] fn {name.text()}() {block.text()}"
    else:
        return
    above = attributes(call.parent() or call) or attributes(call)
    for node in root.find_all(kind="function_item") if (root := parse(code, RUST)) else ():
        unit = _marked(source, node, "")
        yield unit._replace(head=(*above, *unit.head))


def _java(source: Source) -> Iterator[Unit]:
    by_name = re.search(r"\bextends\s+(?:junit\.framework\.)?TestCase\b", source.text)
    for node in source.find("class_declaration", "method_declaration"):
        if node.kind() == "class_declaration":
            yield Unit("suite", name_of(node), "", node, node.field("body"), attributes(node))
        else:
            owner = next((n for n in node.ancestors() if n.kind() == "class_declaration"), None)
            unit = _marked(source, node, name_of(owner) if owner else "")
            yield unit._replace(role="test") if by_name and unit.name.startswith("test") else unit
