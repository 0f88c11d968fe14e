"""Find functions that only stand in for the work: they refuse, or return a made-up value."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from gembawalk.domain.base.syntax import lines_of
from gembawalk.domain.done.changed_tests import words_of
from gembawalk.domain.done.facts import Stub
from gembawalk.domain.done.outline import attributes, name_of
from gembawalk.domain.done.source import GO, JAVA, JAVASCRIPT, PYTHON, RUST, Source
from gembawalk.domain.work.doubts import Doubt, DoubtKind
from gembawalk.domain.work.source_text import code_only

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_FUNCTIONS = {
    PYTHON: "function_definition",
    JAVASCRIPT: "function_declaration method_definition arrow_function function_expression",
    GO: "function_declaration method_declaration",
    RUST: "function_item",
    JAVA: "method_declaration",
}
_NOT_WRITTEN = r"(?:not|n't|to be)[ _]?(?:yet |been |fully )*implemented\b|unimplemented"
_REFUSAL = re.compile(
    rf"(?i:\b(?:raise|throw|panic|return|Err|bail)\b.{{0,80}}?(?:{_NOT_WRITTEN}|implement me"
    r"|not yet supported|NotImplementedE))"
    r"""|\b(?:raise|throw|panic|Err|bail)\b.{0,80}?["'](?i:todo)\b"""
    r"|\b(?:todo|unimplemented)!\(|\bthrow new UnsupportedOperationException\(\)"
)
_ADMISSION = re.compile(
    rf"(?i){_NOT_WRITTEN}|\b(?:todo|fixme|xxx|stub(?:bed)?|placeholder|hard-?coded?|for now|dummy"
    r"|temporar\w+|fake|(?:real|actual|proper|full) (?:impl\w*|logic|version)"
    r"|later|pretend|follow-?up|simplified|in a real)\b"
)
_MARKER = re.compile(rf"\b(?:TODO|FIXME)\b|(?i:{_NOT_WRITTEN}|\bstub(?:bed)?\b)")
_PUT_OFF = re.compile(
    r"(?i)\b(?:todo|fixme)\b\W*(?:actually |properly |really )?(?:implement|finish|real\b)"
    r"|\bin a real (?:implementation|app\w*|system|build)|\b(?:placeholder|stub) (?:implementation|logic)"
    r"|\b(?:a|the) (?:full|real|proper|complete) (?:version|implementation) (?:would|will|should)"
    r"|\bhard-?coded?\b.{0,40}\b(?:for now|until|to (?:make|get|pass))"
)
_COMMENT = re.compile(r'''(?:^|\s)(?://|/\*|#(?![\[!])|""").*|^\s*\*\s.*''')
_VALUE = (
    r"(?:\w+(?=:\s|\{)|[-\d.,\s()\[\]{}:;!&*]|[Tt]rue|[Ff]alse|None|null|nil|undefined|Ok|Some|vec"
    r"|new|Promise\.resolve|(?:Vec|String|HashMap|Default)::\w+|to_string|into|to_owned|list|dict"
    r"|set|(?:List|Map|Set)\.of|(?:Collections|Optional)\.empty\w*|ArrayList<>|(?<=\])\w+"
    r"|(?<=\d)[LfF])*+"
)
_TRIVIAL = re.compile(rf"pass|(?:return\b)?{_VALUE}")
_STARTS_TRIVIAL = re.compile(r"(?:^|[{:] )\s*(?:pass\b|return\b|\.\.\.$)|\) *(?:[:-].*)?\{ *\}")
_CONTROL = re.compile(
    r"\s*(?:\} *)?(?:if|else|elif|for|while|case|default|catch|except|try|with)\b"
)
_IDLE = re.compile(r"_(?:, _)* = |let _ = |void |del |(?:console|log\w*)\.\w+\(|print\w*!?\(")
_MEANT_TO_BE_EMPTY = re.compile(
    r"(?i:abstract|overload|no-?_?op|mock|fake|stub|dummy|interface \w|\btrait\b|^default )"
    r"|Protocol|\bABC|class \w*(?:Base|Null)|\bNull[A-Z]"
)
_NOT_PRODUCT = re.compile(r"(?i)mock|fake|stub|fixture|examples?/|testing|stories|\.pyi$")
_LOGS = re.compile(r"\b(?:console|log\w*|tracing)(?:\.|::)\w+!?\(")
_SOUNDS_LIKE_WORK = re.compile(
    r"(?i)_?(?!.*(?:log|print|warn|debug|trace|report|show|usage|help|error|info|emit|dump))"
    r"\w*?(?:check|valid|verif|save|send|sync|clean|delete|remove|update|process|apply|migrat|persist"
    r"|store|upload|refresh|enforce|rotate|retry|flush|load|creat|write|purge|revoke)"
)
_IS_HOOK = re.compile(r"_?on[_A-Z]")
_IGNORES_ARGUMENTS = "looks like a stub: it ignores its arguments, and does no work"
_LONG_BODY = 4
_MAX_LINE_LENGTH = 300


def may_hold_stubs(source: Source) -> bool:
    """A quick look at the changed lines, so that most files need not be parsed."""
    if not source.family or _NOT_PRODUCT.search(source.path):
        return False
    lines = {number: source.lines[number - 1][:_MAX_LINE_LENGTH] for number in source.changed}
    text = "\n".join(lines.values()).lower()
    words = (
        "implement",
        "todo",
        "fixme",
        "stub",
        "placeholder",
        "hard",
        "for now",
        "simplif",
        "in a real",
        "yet supported",
        "full version",
        "unsupportedop",
    )
    return any(word in text for word in words) or any(
        _could_be_whole_body(source, number, line) for number, line in lines.items()
    )


def _could_be_whole_body(source: Source, number: int, line: str) -> bool:
    if (_LOGS.search(line) or line.lstrip().startswith("return ")) and number > 1:
        above = source.lines[number - 2].strip()
        if above.endswith(("{", ":", '"""')) and not _CONTROL.match(above):
            return True
    if not (found := _STARTS_TRIVIAL.search(line)) and source.family != RUST:
        return False
    rest = code_only(source.path, line[found.start() if found else 0 :]).strip(" \t{:")
    is_value = line.strip(" \t}),;") and _TRIVIAL.fullmatch(rest)
    is_empty = found and found[0].startswith(")")
    return bool(is_value or is_empty) and not _CONTROL.match(source.lines[number - 2])


def stubs_in(source: Source, other: Source, tests: frozenset[int]) -> Iterator[Stub]:
    """Those on changed lines. `other` is the file's old side, and `tests` its lines of tests."""
    for function in source.find(*_FUNCTIONS[source.family].split()):
        lines = lines_of(function)
        changed = [n for n in lines if n in source.changed and n not in tests]
        if not changed or not (name := _name(function)) or name == "constructor":
            continue
        if (body := _statements(source, function)) is None:
            continue
        found = _refusal(source, function, body, changed) or _admission(source, function, body)
        is_silent, found = not found, found or _idleness(source, other, function, body)
        if found and not _MEANT_TO_BE_EMPTY.search(_setting(source, function)):
            number, says = found
            text, quote = f"{name} {says}.", source.quote(number)
            # Many a function has nothing to do by design. Its name says whether work was due.
            is_a_guess = says == _IGNORES_ARGUMENTS and not _SOUNDS_LIKE_WORK.match(name)
            doubt = Doubt(DoubtKind.STUB, text, source.path, number, quote, minor=is_a_guess)
            yield Stub(source.quote(lines.start), doubt, is_silent)


def _statements(source: Source, function: "SgNode") -> list["SgNode"] | None:
    """Those that do something. It is None for a function that has no block of its own."""
    if not (body := function.field("body")) or "block" not in body.kind():
        return None

    def does_something(node: "SgNode") -> bool:
        is_docstring = source.family == PYTHON and node.text()[:1] in "\"'"
        return not ("comment" in node.kind() or is_docstring or _IDLE.match(node.text()))

    lists = (
        n.named_children() if "statement_list" in n.kind() else [n] for n in body.named_children()
    )
    return [node for nodes in lists for node in nodes if does_something(node)]


def _is_trivial(source: Source, statement: "SgNode") -> bool:
    """Whether it only gives a constant. A string with something filled in is not one."""
    text = statement.text()
    is_filled_in = "${" in text or re.search(r"""\bf["']""", text)
    return not is_filled_in and _TRIVIAL.fullmatch(source.code_of(statement)) is not None


def _only_gives_back(source: Source, body: list["SgNode"]) -> bool:
    """Whether all that it does is return names and constants, with nothing worked out from them."""
    code = re.sub(r"\b(?:Ok|Some|Promise\.resolve)\(", "", source.code_of(body[0]))
    is_value = code.startswith("return") or (source.family == RUST and not code.endswith(";"))
    return len(body) == 1 and is_value and not re.search(r"\w[(.\[]\D|[-+*/<>=?]", code)


def _name(function: "SgNode") -> str:
    parent = function.parent()
    is_assigned = parent and parent.kind() in ("variable_declarator", "public_field_definition")
    return name_of(function) or (name_of(parent) if parent and is_assigned else "")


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
) -> tuple[int, str] | None:
    for number in changed:
        line = " ".join(each.strip() for each in source.lines[number - 1 : number + 1])
        own_length = len(source.lines[number - 1].strip())
        found = _REFUSAL.search(line[:_MAX_LINE_LENGTH])
        if not found or found.start() >= own_length:
            continue
        if found.end() > own_length and not source.lines[number - 1].rstrip().endswith("("):
            continue
        is_code = found[0].split()[0][:3] in source.code.split("\n", number)[number - 1]
        if is_code and not _is_deliberate(source, function, line, len(body)):
            return number, "is a stub: it says that it is not implemented"
    return None


def _is_deliberate(source: Source, function: "SgNode", line: str, statements: int) -> bool:
    """Whether a refusal is for a subclass to replace, or for a case that is not supported."""
    if re.search(r"(?i)\btodo\b|\byet\b", line):
        return False
    if re.search(
        r"(?i)501|subclass|overrid|abstract|return NotImplemented\b|support(?!edOp)", line
    ):
        return True
    owner = next((n for n in function.ancestors() if n.kind().startswith("class_de")), None)
    if owner and re.search(rf"(?:class \w+\(|extends ){re.escape(name_of(owner))}\b", source.text):
        return True
    return statements > 1 and "Unsupported" in line


def _admission(source: Source, function: "SgNode", body: list["SgNode"]) -> tuple[int, str] | None:
    lines = lines_of(function)
    numbers = [n for n in range(lines.start - 2, lines.stop) if n in source.changed]
    comments = ((n, _COMMENT.search(source.lines[n - 1][:_MAX_LINE_LENGTH])) for n in numbers)
    remarks = {n: found[0] for n, found in comments if found and _ADMISSION.search(found[0])}
    if not remarks:
        return None
    if not body or _is_trivial(source, body[0]) or _only_gives_back(source, body):
        return min(remarks), "is a stub: it does no work, and a comment says so"
    for number, text in remarks.items():
        if re.search(r"(?i)no-?op", text):
            continue
        is_marked = _MARKER.search(text) and (
            (len(body) == 1 and len(lines_of(body[0])) == 1) or _stands_for_a_block(source, number)
        )
        if number in lines and (is_marked or _PUT_OFF.search(text)):
            return number, "is unfinished, by its own comment"
    return None


def _stands_for_a_block(source: Source, number: int) -> bool:
    """Whether all that follows the comment on this line, in its block, is a constant or nothing."""
    code = [line.strip() for line in source.code.split("\n")]
    below = next(filter(None, code[number - 1 :]), "")
    above = next(filter(None, reversed(code[: number - 1])), "")
    if below.startswith("}"):
        return above.endswith("{")
    return bool(re.match(r"pass|return|Ok\(", below) and _TRIVIAL.fullmatch(below))


def _idleness(
    source: Source, other: Source, function: "SgNode", body: list["SgNode"]
) -> tuple[int, str] | None:
    number = lines_of(body[0] if body else function).start
    name, header = _name(function), source.quote(lines_of(function).start)
    if body and not _is_trivial(source, body[0]):
        is_gutted = number in source.changed and _only_gives_back(source, body)
        is_gutted = is_gutted and _did_work(other, name, header, _LONG_BODY)
        return (number, "has lost its body, and now does no work") if is_gutted else None
    if source.changed.isdisjoint(lines_of(body[0] if body else function)):
        return None
    number = source.first_changed(range(number, lines_of(function).stop))
    if not body and _SOUNDS_LIKE_WORK.match(name) and _LOGS.search(function.text()):
        return number, "looks like a stub: it only writes to the log"
    if len(body) > 1:
        is_return = body[0].text().startswith("return") and "function" not in body[1].kind()
        return (number, "now returns before it does its work") if is_return else None
    if _did_work(other, name, header) and (body or not _IS_HOOK.match(name)):
        return number, "has lost its body, and now does no work"
    is_idle_hook = _IS_HOOK.match(name) and (not body or body[0].text() == "pass")
    if not is_idle_hook and _ignores_its_input(source, function):
        return number, _IGNORES_ARGUMENTS
    return None


def _did_work(other: Source, name: str, header: str, least: int = 1) -> bool:
    """Whether the function had a body that did some work, on the file's old side."""
    if not other.family or name not in other.text:
        return False
    namesakes = [f for f in other.find(*_FUNCTIONS[other.family].split()) if _name(f) == name]
    same = [f for f in namesakes if other.quote(lines_of(f).start) == header] or namesakes
    rewritten = [f for f in same if not other.changed.isdisjoint(lines_of(f))]
    bodies = [_statements(other, function) for function in rewritten]
    return bool(bodies) and all(
        body and len(body) >= least and not _is_trivial(other, body[0]) for body in bodies
    )


def _ignores_its_input(source: Source, function: "SgNode") -> bool:
    """A method that an interface asks for has good reason to."""
    takes, body = function.field("parameters"), function.field("body")
    if not takes or not body:
        return False
    is_method = "method" in function.kind() or re.match(r"\((?:&|mut |self|cls)", takes.text())
    if is_method and _COMMENT.search(body.text()):
        return False
    if re.search(r"@[oO]verride|implements|extends| for |class \w+\(", _setting(source, function)):
        return False
    used = words_of(re.sub(r"(?:_ =|void|del) .*", "", body.text()))
    given = (
        re.findall(r"\w+", each.text())[:: -1 if source.family == JAVA else 1]
        for each in takes.named_children()
    )
    names = {words[0] for words in given if words} - {"self", "cls", "mut"}
    is_nested = any(
        "function" in each.kind() or "object" in each.kind() for each in function.ancestors()
    )
    return any(not n.startswith("_") for n in names) and not names & used and not is_nested
