"""Say how much an assertion requires, and of which value."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gembawalk.domain.done.facts import Strength
from gembawalk.domain.work.source_text import code_only

_NONE = r"(?:None|null|nil|undefined)"
_LITERAL = re.compile(
    rf"""(?:[-+*\d.\s()\[\]{{}},]|[Tt]rue|[Ff]alse|{_NONE}|"[^"]*+"|'[^']*+')++"""
)
_EMPTY = re.compile(rf"""{_NONE}|0|""|''|\[\]|\{{\}}""")
_SIZE = re.compile(r"(?:^len\(.*\)|\.(?:length|size|len|count)(?:\(\))?)$")
_TYPE = re.compile(
    r"^(?:typeof\b|type\(|isinstance\(|Array\.isArray\(|callable\(|hasattr\()|\.getClass\(\)"
)
_COMPARISON = r"[=!]==?|[<>]=|(?<=\s)(?:[<>]|is not|is|not in|in|instanceof)(?=\s)"
_OPPOSITES = {"==": "!=", "<": ">=", ">": "<=", "in": "not in", "instanceof": "not in"}
_OPPOSITES |= {two: one for one, two in _OPPOSITES.items()}
_MIRRORED = {"<": ">", ">": "<", "<=": ">=", ">=": "<="}
_EITHER_WAY = re.compile(
    r"^not |(?<= )[=!]=(?= )|(?<=\.is_)(?:ok|err|some|none)\b| == (?:[tT]rue|[fF]alse)$"
)
_MAX_LENGTH = 4000
_MAX_DEPTH = 8

# Each pattern is tried on a matcher's name in lower case, without underscores and its prefix.
_AS_COMPARISONS = {
    "==": r"(?:deep|strict|array|list|dict|set|tuple|sequence|multiline|iterable)*"
    r"(?:equals?|eq|eql|same|exactly|equalvalues|is|be|jsoneq)(?:to|as)?",
    "!=": r"ne|isnot|not",
    ">": r"(?:be)?(?:greater(?:than)?|above|gt)",
    ">=": r"(?:be)?(?:greater(?:than)?(?:or)?equal(?:to)?|least|gte)",
    "<": r"(?:be)?(?:less(?:than)?|below|lt)",
    "<=": r"(?:be)?(?:less(?:than)?(?:or)?equal(?:to)?|most|lte)",
}
_IS_NONE = re.compile(r"(?:be|is)?(?:none|null|nil|undefined|empty)")
_IS_TRUE = re.compile(r"(?:be|is)?(?:true|ok|that|)")
_IS_PRESENT = re.compile(
    r"(?:be|is)?(?:defined|truthy|falsy|present|exist|instance(?:of)?|typeof|type|an?|noerror)"
    r"|havebeencalled|becalled|called|awaited|doesnot(?:throw|reject)|assertions|hasassertions"
)
_IS_ERROR = re.compile(r"throws?(?:error|async)?|raises|rejects|error|panics|thrownby")
_ANY_ERROR = re.compile(r"|(?:Base|Runtime)?(?:Exception|Error|Throwable)(?:\.class)?|/\.[*+]?/")
_IS_EXACT = re.compile(
    r".*(?:snapshot|with|exactly\w*|times|once)|have(?:text|value|url|attribute)"
)
_LOOSE_VALUE = re.compile(
    r"approx\(|expect\.(?:any|\w+(?:Containing|Matching))|\bANY\b|\bany\w*\(\)"
)


class Claim(NamedTuple):
    text: str
    subject: str
    strength: Strength


def plain(text: str) -> str:
    """The text without what a formatter would change: spacing, quotes and trailing commas."""
    text = re.sub(r"\s+", " ", text.strip()[:_MAX_LENGTH]).replace("'", '"')
    return re.sub(r",? (?=[)\]}.])|,(?=[)\]}])|(?<=[(\[{]) ", "", text)


def split(path: str, text: str, separator: str) -> list[str]:
    """Cut `text` at each `separator` outside brackets and strings. The separators are kept."""
    parts, depth, start = list[str](), 0, 0
    for found in re.finditer(rf"[(\[{{]|[)\]}}]|(?P<cut>{separator})", _masked(path, text)):
        if not found["cut"]:
            depth += 1 if found[0] in "([{" else -1
        elif depth == 0:
            parts += [text[start : found.start()].strip(), found[0]]
            start = found.end()
    return [*parts, text[start:].strip()]


def _masked(path: str, text: str) -> str:
    return code_only(path, text) if re.search(r"""["'`/#]""", text) else text


def _unwrapped(path: str, text: str) -> str:
    while text.startswith("(") and text.endswith(")"):
        depth = 0
        for found in re.finditer(r"[()]", _masked(path, text)[:-1]):
            if (depth := depth + (1 if found[0] == "(" else -1)) == 0:
                return text
        text = text[1:-1].strip()
    return text


def of_condition(path: str, text: str, holds: bool = True, depth: int = 0) -> Iterator[Claim]:
    """What it takes for the condition to hold, or to fail. Each side of an "and" is a claim."""
    text = _unwrapped(path, text.strip()[:_MAX_LENGTH])
    for separator, is_and in (r"\|\||\bor\b", False), (r"&&|\band\b", True):
        if depth < _MAX_DEPTH and len(parts := split(path, text, separator)[::2]) > 1:
            claims = [c for part in parts for c in of_condition(path, part, holds, depth + 1)]
            yield from claims if is_and == holds else [_either(claims)]
            return
    if depth < _MAX_DEPTH and (negation := re.match(r"not\b|!(?!=)", text)):
        yield from of_condition(path, text[negation.end() :], not holds, depth + 1)
    elif len(parts := split(path, text, _COMPARISON)) >= 3:
        operator = {"is": "==", "is not": "!="}.get(
            parts[1], parts[1][:2] if "=" in parts[1] else parts[1]
        )
        yield compared(parts[0], operator if holds else _OPPOSITES[operator], " ".join(parts[2:]))
    else:
        yield _predicate(plain(text), holds, is_a_boolean=path.endswith((".go", ".java", ".rs")))


def _either(claims: list[Claim]) -> Claim:
    strength = min(Strength.EITHER, *(claim.strength for claim in claims))
    both_ways = {_EITHER_WAY.sub("", claim.text) for claim in claims}
    if len(both_ways) < len({claim.text for claim in claims}):
        strength = Strength.NOTHING
    subject = " ".join(dict.fromkeys(claim.subject for claim in claims))
    return Claim(" or ".join(claim.text for claim in claims), subject, strength)


def _predicate(text: str, holds: bool, *, is_a_boolean: bool) -> Claim:
    if _LITERAL.fullmatch(text):
        fails = (text.lower() in ("false", "0")) == holds
        strength = Strength.PARTIAL if fails else Strength.NOTHING
    elif re.search(
        r"^isinstance\(.*, object\)$|\.called_(?:once|with)\w*\(|Ok\(_\) \| Err\(_\)|^matches!.*, _\)$",
        text,
    ):
        strength = Strength.NOTHING
    elif text.startswith("matches!") and re.search(
        r", (?:Ok|Err|Some)\((?:_|\.\.)\)\)$| \| ", text
    ):
        strength = Strength.EITHER if " | " in text else Strength.PRESENT
    elif re.search(r"(?:DeepEqual|\.[eE]quals?|\.eq)\(", text):
        strength = Strength.EXACT if holds else Strength.PRESENT
    elif _TYPE.search(text) or re.search(r"\.(?:is_(?:ok|err|some)|isPresent)\(\)$", text):
        strength = Strength.PRESENT
    elif re.search(r"\.(?:is_empty|isEmpty|is_none)\(\)$", text):
        strength = Strength.EXACT if holds else Strength.PRESENT
    elif re.search(
        r"(?i)(?:contains|includes|with|match|prefix|suffix|some|every|any|all|is|has|test|exists)\w*!?\(",
        text,
    ):
        strength = Strength.PARTIAL
    else:
        # Few values are false, so to require one says more than to require a truthy one.
        strength = (
            Strength.PRESENT if holds and not (is_a_boolean and "(" in text) else Strength.PARTIAL
        )
    return Claim(text if holds else f"not {text}", text, strength)


def compared(left: str, operator: str, right: str) -> Claim:
    left, right = plain(left), plain(right)
    if _LITERAL.fullmatch(left) and "in" not in operator:
        left, right, operator = right, left, _MIRRORED.get(operator, operator)
    subject = right if "in" in operator and _LITERAL.fullmatch(left) else left
    return Claim(f"{left} {operator} {right}", subject, _of_comparison(left, operator, right))


def _of_comparison(left: str, operator: str, right: str) -> Strength:
    is_size = _SIZE.search(left)
    # Two calls that read alike can differ: that is how a test shows that a result is stable.
    same = (
        left == right.removesuffix(".clone()")
        and operator in ("==", "<=", ">=")
        and not re.search(r"\([^)]", left)
    )
    if same or (_LITERAL.fullmatch(left) and _LITERAL.fullmatch(right)):
        return Strength.NOTHING
    if is_size and (operator, right) in ((">=", "0"), (">", "-1"), ("<", "0")):
        return Strength.NOTHING
    if _TYPE.search(left) or operator == "instanceof" or re.match(r"expect\.any\w*\(", right):
        return Strength.PRESENT
    if operator == "==":
        partial = (is_size and right != "0") or _LOOSE_VALUE.search(right)
        return Strength.PARTIAL if partial else Strength.EXACT
    if operator == "!=":
        return Strength.PRESENT if _EMPTY.fullmatch(right) else Strength.EITHER
    if operator == "in" and left == '""':
        return Strength.NOTHING
    if operator == "in" and right.removeprefix("set")[:1] in "([{":
        return Strength.EITHER
    is_any = (operator, right) in ((">", "0"), (">=", "0"), (">=", "1"))
    return Strength.PRESENT if is_any else Strength.PARTIAL


def of_matcher(path: str, matcher: str, values: list[str], holds: bool = True) -> Iterator[Claim]:
    """`matcher` is a name such as `toEqual` or `assertNotIn`. `values` starts with its subject."""
    name = re.sub(r"^(?:debug)?(?:assert|to)", "", matcher.lower().replace("_", "").rstrip("!"))
    if name != "isnot" and (denied := re.match(r"(?:is)?not(?=.)", name)):
        name, holds = name[denied.end() :], not holds
    first, second = [*values, "", ""][:2]
    second = second.removeprefix("Boolean.")
    names = (name, name.removeprefix("is"))
    operator = next(
        (op for op, known in _AS_COMPARISONS.items() if any(re.fullmatch(known, n) for n in names)),
        "",
    )
    if operator == "==" and second.lower() in ("true", "false") and holds:
        # Unlike "truthy", this also pins down the type.
        for claim in of_condition(path, first, second.lower() == "true"):
            is_bare = claim.strength is Strength.PRESENT and claim.subject == plain(first)
            pinned = is_bare and not _TYPE.search(first) and not path.endswith((".py", ".rs"))
            yield claim._replace(strength=Strength.PARTIAL) if pinned else claim
    elif operator and second:
        yield compared(first, operator if holds else _OPPOSITES[operator], second)
    elif _IS_NONE.fullmatch(name):
        yield compared(first, "==" if holds else "!=", "null")
    elif _IS_TRUE.fullmatch(name) or name in ("false", "isfalse"):
        yield from of_condition(path, first, holds != name.endswith("false"))
    elif name in ("contain", "contains") and first.startswith("[") and _LITERAL.fullmatch(first):
        yield compared(second, "in" if holds else "not in", first)
    elif name == "in":
        yield compared(first, "in" if holds else "not in", second)
    else:
        text = f"{plain(first)} {'' if holds else 'not '}{name} {plain(', '.join(values[1:]))}"
        yield Claim(
            text.strip(), plain(first), _of_other_matcher(name, first, ", ".join(values[1:]), holds)
        )


def _of_other_matcher(name: str, first: str, second: str, holds: bool) -> Strength:
    if _IS_ERROR.fullmatch(name):
        is_any = _ANY_ERROR.fullmatch(second) or not holds
        return Strength.PRESENT if is_any else Strength.PARTIAL
    if first.startswith("typeof ") and _IS_PRESENT.fullmatch(name):
        return Strength.NOTHING
    if _LITERAL.fullmatch(first) and (not second or _LITERAL.fullmatch(second)):
        return Strength.NOTHING
    if re.search(r"contain|match", name) and second in ('""', "''", "{}", "/.*/", "/./"):
        return Strength.NOTHING
    if (_IS_PRESENT.fullmatch(name) and (holds or "call" not in name)) or (
        not holds and re.search("empty|blank", name)
    ):
        return Strength.PRESENT
    is_exact = _IS_EXACT.fullmatch(name) and not re.search(r"starts|ends|times|once$", name)
    return Strength.EXACT if is_exact and not _LOOSE_VALUE.search(second) else Strength.PARTIAL
