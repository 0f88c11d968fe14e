"""Say whether a function's body does any work, whatever its comments say."""

import re
from enum import Enum, auto
from typing import TYPE_CHECKING

from gembawalk.domain.done.outline import steps_of
from gembawalk.domain.done.source import GO, JAVA, PYTHON, Source

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class Idle(Enum):
    """What a body that does no work does."""

    NOTHING = auto()
    CONSTANT = auto()
    BUILDS = auto()
    """It makes an object out of constants, as a factory does."""
    ECHO = auto()
    """It gives back an argument as it came."""
    REPACKS = auto()
    """It gives back its arguments inside a larger value, as many an honest function does."""
    FAILS = auto()


LOGS = re.compile(
    r"(?:self\.|this\.|\w\.)?_?(?:console|s?log|(?i:logger|logging|log)|tracing|System\.(?:out|err))"
    r"(?:\.|::)(?!Fatal|Panic|(?i:flush|close|set|add|config))\w+!?\("
    r"|(?:e?print(?:ln)?!?|(?:debug|info|warn|trace)!|fmt\.Print\w*)\("
)
_NO_EFFECT = re.compile(
    rf"{LOGS.pattern}|(?:_(?:, _)* =|let _ =|void|del) [\w&(), ]+(?<!\w\(\))(?<!\w\(\);)$"
    r"|(?:defer )?[\w.]+\.R?(?:Unl|L)ock\(\)$|await (?:Promise\.resolve\(\)|asyncio\.sleep\(0\)$)"
    r"|pass$|\.\.\.$"
)
_MAKES_A_VALUE = (
    r"\b(?:Promise\.resolve|(?:List|Map|Set|Optional|Stream)\.(?:of|empty)|Collections\.empty\w+"
    r"|CompletableFuture\.completedFuture|\w+::(?:new|default|from)|vec!|make|list|dict|set|tuple)(?=[(\[])"
    r"|\.(?:to_string|to_owned|to_vec|to_path_buf|into|clone)\(\)|\btime\.[A-Z]\w+\b(?!\()"
    r"|\b(?:return|new|await|[tT]rue|[fF]alse|None|null|nil|undefined|Ok|Some|NotImplemented)\b|\b\d[\w.]*"
    r"|(?<!\.\.\.)\b(?:\w+(?:\.|::))*[A-Z][A-Z\d_]+\b(?![(.])"
)
_NAMES_A_SHAPE = r"\w+\s*(?::(?!:)|=(?![=>]))|\bas [\w.\[\]]+|(?<=\w)<[\w<>, ?\[\]]*>"
_TYPES = {GO: r"(?:map)?\[\w*\][\w.*]*|[\w.]+(?=\{)"}
_CONSTRUCTOR = r"\b[A-Z]\w*(?=\s*[({<])"
_DECLARES = re.compile(
    r"(?:[\w<>\[\], ]+ )?(\w+)(?:: [^=]+)? :?= (.*)|var (\w+) [^=]+$()", re.DOTALL
)
_FAILS = re.compile(
    r"(?:raise|throw new|return(?: [\w\s{}]*,)*|)\s*(?:Err\(|[\w.]*(?:Error|Exception|Errorf)\("
    r"|errors\.New\("
    r"|(?:anyhow::)?(?:panic!?|bail!|unreachable!)\(|(?:errors\.)?Err(?:Unsupported|NotSupported)$)"
)
_BUILDS = re.compile(
    r"(?:return )?(?:new )?(?!Ok|Some|Err|Vec|String|Default|\w*(?:List|Map|Set)\b)[A-Z]\w*(?:<.*>"
    r"|::\w+)?\("
)
_NO_VALUE = ("return", "return this", "return self")
_ONLY_CHECKS_ITS_INPUT = re.compile(
    r"(?:Validate|Objects|Preconditions)\.\w+\(.*|if\b[^\n]*[:{]\s*(?:raise|throw)\b[^\n]*\s*\}?"
)
_MAX_STATEMENTS = 6


def statements(source: Source, function: "SgNode") -> list["SgNode"] | None:
    """Those that may have an effect. It is None for a function that has no body."""
    if not (body := function.field("body")):
        return None
    if "block" not in body.kind():
        return [body]

    def has_effect(node: "SgNode") -> bool:
        text = node.text()
        is_docstring = source.family == PYTHON and text[:1] in "\"'"
        is_call = re.search(r"\w\(", text) and not LOGS.match(text) and text[0] in "_lv"
        is_idle = _NO_EFFECT.match(text.rstrip(";")) and not is_call
        return not (is_docstring or is_idle)

    return [*filter(has_effect, steps_of(body))]


def parameters(source: Source, function: "SgNode") -> set[str]:
    takes = function.field("parameters")
    given = (
        re.findall(r"\w+", n.text().removeprefix("mut "))
        for n in (takes.named_children() if takes else ())
    )
    return {words[-1 if source.family == JAVA else 0] for words in given if words} - {
        "self",
        "cls",
        "mut",
    }


def names_in(source: Source, code: str) -> set[str]:
    """The names on which a value depends. A constant has none."""
    shapes = f"{_TYPES.get(source.family, _CONSTRUCTOR)}|{_NAMES_A_SHAPE}"
    return set(re.findall(r"\w+|[<>]", re.sub(f"{_MAKES_A_VALUE}|{shapes}", " ", code)))


def idleness(source: Source, function: "SgNode", body: list["SgNode"]) -> Idle | None:
    """Nothing, if the function does work."""
    if not body:
        return Idle.NOTHING
    if len(body) > _MAX_STATEMENTS or any(re.search(r"""\$\{|\bf["']""", n.text()) for n in body):
        return None
    *first, last = (source.code_of(node).strip().rstrip(";") for node in body)
    if not first and _FAILS.match(last):
        return Idle.FAILS if not parameters(source, function) & names_in(source, last) else None
    constants = set[str]()
    for node, code in zip(body, first, strict=False):
        declared = _DECLARES.fullmatch(code)
        if declared and names_in(source, declared[2] or "") <= constants:
            constants.add(declared[1] or declared[3])
        elif not _changes_nothing(node.text(), code, body[-1].text()):
            return None
    is_value = last.startswith("return") or "statement" not in body[-1].kind()
    if not is_value or re.search(r"(?:declaration|definition)$", body[-1].kind()):
        return None
    # Before `return this`, an assignment sets a field.
    if not (names := names_in(source, last) - constants) or (last in _NO_VALUE and not constants):
        if _BUILDS.match(last):
            return Idle.BUILDS
        return Idle.NOTHING if body[-1].text().rstrip(";") in _NO_VALUE else Idle.CONSTANT
    given = re.sub(_MAKES_A_VALUE, "", last)
    is_echo = len(names) == 1 and ".into()" not in last and re.fullmatch(r"[\s(]*\w+[\s),]*", given)
    if not names <= parameters(source, function) or re.search(r"\w[(\[]|[-+*/=?]", given):
        return None
    return Idle.ECHO if is_echo else Idle.REPACKS


def _changes_nothing(text: str, code: str, last: str) -> bool:
    """Whether it only refuses bad input, or is a branch that returns what the function returns anyway."""
    if _ONLY_CHECKS_ITS_INPUT.fullmatch(text):
        return re.fullmatch(r"return (?:this|0|\[\]|\{\}|null|None);?", last) is not None
    branch = re.fullmatch(r"if\b.*\s*(return\b[^;\n]*);?\s*\}?", text)
    return bool(branch and branch[1] == last.rstrip(";") and not re.search(r"\w\(", code))
