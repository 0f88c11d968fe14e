"""Find what keeps an assertion from failing its test: a return, a condition, or a catch."""

import re
from typing import TYPE_CHECKING

from gembawalk.domain.done.facts import Hindrance
from gembawalk.domain.done.outline import Unit
from gembawalk.domain.done.source import RUST, Source

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_FAILS = re.compile(
    r"(?i)assert|expect|\braise\b|\bthrow\b|fail|fatal|\.error|panic|reject|done\(\w"
)
_NEVER = re.compile(r"\(?\s*(?:false|False|0)\s*(?:\)?$|&&|and\b)|.*(?:&&|\band)\s*[fF]alse\)?$")
_ALWAYS = re.compile(r"\(?\s*(?:true|True|1)\s*\)?")
_CATCHES_FAILURES = re.compile(
    r"except\s*(?::|.{0,80}?\b(?:(?:Base)?Exception|AssertionError)\b)"
    r"|catch\s*(?:\{|\(\s*\w+\s*[:)]|\(.{0,80}?\b(?:Throwable|Assertion\w*Error|Error)\b)"
)
_FEW_ROUNDS = re.compile(r"\[:\d\]|\b(?:in|of) (?:\[\]|\(\))[:)]|\.(?:slice\(0, |take\()\d\)")
_LEAVES = re.compile(r"(?:return|continue)\s*(?:None|nil|Ok\(\(\)\)|(?:t\.end|done)\(\))?[;\s]*")
_BRANCHES = ("if_statement", "if_expression")

Exit = tuple["SgNode", "SgNode", bool]
"""A way out of a test: the statement, the block that it cuts short, and whether it is always taken."""


def exits(source: Source, unit: Unit) -> list[Exit]:
    """The statements that leave without failing the test."""
    if not unit.body or not re.search(r"\b(?:return|continue|break)\b", unit.body.text()):
        return []
    ending = "expression" if source.family == RUST else "statement"
    found = []
    kinds = ("return", "continue", "break")
    for node in unit.body.find_all(any=[{"kind": f"{kind}_{ending}"} for kind in kinds]):
        is_plain = _LEAVES.fullmatch(source.code_of(node))
        ways = _exit(source, node)
        found += [way for way in ways if is_plain or (way[2] and way[0] == node and way[0].next())]
    return found


def _exit(source: Source, node: "SgNode") -> list[Exit]:
    around = node.ancestors()[:4]
    branch = next((each for each in around[:3] if each.kind() in _BRANCHES), None)
    if not branch:
        block = next((each for each in around if each.kind() != "expression_statement"), None)
        return [(node, block, True)] if block else []
    condition = found.text() if (found := branch.field("condition")) else ""
    statement = (
        parent if (parent := branch.parent()) and "expression_st" in parent.kind() else branch
    )
    # TypeScript narrows a type in this way, straight after the assertion that makes it safe.
    above = " ".join(each.text() for each in statement.prev_all()[:3])
    names = set(re.findall(r"[A-Za-z_]\w+", condition))
    is_narrowing = _FAILS.search(above) and names & set(re.findall(r"\w+", above))
    if _FAILS.search(source.code_of(branch)) or is_narrowing or not (block := statement.parent()):
        return []
    return [(branch, block, _ALWAYS.fullmatch(condition) is not None)]


def of(
    source: Source, unit: Unit, node: "SgNode", ways_out: list[Exit]
) -> tuple[Hindrance, "SgNode | None"]:
    """The worst thing that stands in the way of the assertion at `node`, and where it is."""
    start, found = node.range().start.index, list[tuple[Hindrance, "SgNode"]]()
    if re.search(r"\)\s*\.(?:rejects|resolves)\b", node.text()) and _is_left_running(node):
        found.append((Hindrance.NOT_AWAITED, node))
    for statement, block, always in ways_out:
        if statement.range().end.index <= start < block.range().end.index:
            found.append((Hindrance.UNREACHABLE if always else Hindrance.CONDITION, statement))
    inner, is_own_condition = (
        node,
        not re.match(r"\s*(?:\w+\.)?(?:assert|expect|require)", node.text()),
    )
    throws = not re.match(r"t\.(?!assert\.)", node.text())  # AVA and tap only record a failure
    while inner != unit.node and node not in unit.head and (outer := inner.parent()):
        kind = outer.kind()
        if kind in _BRANCHES and (condition := outer.field("condition")) and condition != inner:
            if is_own_condition:
                is_own_condition = False
            elif outer.field("consequence") == inner and _NEVER.match(condition.text()):
                found.append((Hindrance.UNREACHABLE, outer))
            elif not outer.field("alternative"):
                found.append((Hindrance.CONDITION, outer))
        elif kind.startswith("for_") and _FEW_ROUNDS.search(outer.text().partition("\n")[0]):
            is_never = re.search(r"(?:in|of) (?:\[\]|\(\))", outer.text().partition("\n")[0])
            found.append((Hindrance.UNREACHABLE if is_never else Hindrance.CONDITION, outer))
        elif throws and _catches(source, outer, inner):
            found.append((Hindrance.CAUGHT, outer))
        inner = outer
    worst = min(found, key=lambda each: each[0] is Hindrance.CONDITION, default=None)
    return worst or (Hindrance.NONE, None)


def _is_left_running(node: "SgNode") -> bool:
    is_statement = (parent := node.parent()) is not None and "statement" in parent.kind()
    return is_statement and not (parent or node).text().startswith(("await", "return"))


def _catches(source: Source, outer: "SgNode", inner: "SgNode") -> bool:
    """Whether `outer` catches a failure of `inner`, and lets the test go on."""
    kind = outer.kind()
    if kind == "try_statement" and outer.field("body") == inner:
        handlers = [source.code_of(each) for each in outer.children() if "_clause" in each.kind()]
        caught = (found for each in handlers if (found := _CATCHES_FAILURES.match(each)))
        return any(not _FAILS.search(found.string, found.end()) for found in caught)
    if kind == "with_statement":
        return re.match(r"with [\w.]*suppress\(.*(?:Exception|Assertion)", outer.text()) is not None
    if kind == "call_expression" and outer.field("function") == inner:
        return (
            re.search(r"\.catch\(\(\w*\) => (?:\{ ?\}|undefined|null)\)$", outer.text()) is not None
        )
    if kind == "let_declaration":
        return re.match(r"let _\w* = [\w:]*catch_unwind", outer.text()) is not None
    return False
