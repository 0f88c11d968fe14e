"""Find a switch, a level or a number in a tool's settings that now lets more through.

Tools have thousands of settings, so a key is judged by the words in it, and not looked up.
"""

import re
from collections.abc import Sequence

from gembawalk.domain.done.changed_tests import words_of
from gembawalk.domain.done.pairing import name_words
from gembawalk.domain.done.settings_lines import Setting

TOOLS = re.compile(
    r"(?i)test|jest|cov|lint|ruff|flake8|mypy|pyright|tsconfig|biome|clippy|golangci|nyc|c8rc|tox\.ini"
    r"|jacoco|surefire|checkstyle|playwright|tarpaulin|pre-commit|compiler|pom\.xml|gradle|Cargo\.toml"
    r"|staticcheck|stryker|cruiser|knip"
)
RETRIES = "now retries a test that fails"
_TIGHTENS = words_of(
    "strict check checks warn warning warnings error errors fail forbid disallow no enable enabled force "
    "exact coverage branch tests doctest autotests recommended assertions diagnostics unknown break halt "
    "abort patch all per"
)
_LOOSENS = words_of(
    "ignore skip allow suppress disable implicit informational dangerously pass new continue"
)
_DENIES_LENIENCE = re.compile(r"no(?!Check)[A-Z_]|disallow|forbid|warn|report|strict|check")
_OF_NO_ACCOUNT = re.compile(
    r"(?i)fail.?fast|cache|^noEmit$|allow(?:Js|Synth|Import|_fail)|verbose|color"
)
_LENIENT_PAIR = re.compile(
    r"filterwarnings=ignore|follow_imports=skip|(?:issues-)?exit-code=0|break=null"
)
_FLOOR = re.compile(
    r"(?i)fail[-_]under|threshold|floor|minimum|jacoco.*ratio|min\w*cov|cov\w*min"
    r"|(?:cov|nyc|c8).*(?:\b(?:lines|branches|functions|statements|target)\b|<|-lt)"
)
_CEILING = re.compile(
    r"(?i)max[-_]?(?:warn|compl|iss|allow|lin|par|dep|stat|arg|nest|len)|complexity|line-length|retries"
    r"|\bcrap\b|duplicat|funlen|^clippy.*threshold|^\.?codecov.*threshold"
)
_FILTERS_TESTS = re.compile(r"grep(?:Invert)?|testNamePattern|default-filter|python_files")
_LEVELS = [
    "off allow none ignore 0 critical",
    "warn warning basic 1 high",
    "recommended standard moderate medium",
    "forbid deny error strict 2 all low",
    "strictest",
]
_LEVEL = {word: level for level, words in enumerate(_LEVELS) for word in words.split()}
_HAS_LEVELS = re.compile(
    r"(?i)lint|rules|pyright|biome|golangci|severity|audit|-Xep|threshold|tsconfig"
)
_INLINE_RULE = re.compile(r"""rules: *\{ *["']?([\w@/-]+)["']?: *["']?(off|0)\b""")
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?![\w.])")


def _is_lenient(key: str) -> bool:
    loosens = not _LOOSENS.isdisjoint(name_words(key)) or key == "noCheck"
    return loosens and not _DENIES_LENIENCE.match(key)


def _is_strict(key: str) -> bool:
    tightens = not _TIGHTENS.isdisjoint(name_words(key)) or re.match("report[A-Z]|test$", key)
    return bool(tightens) and not _is_lenient(key)


def of_added(line: Setting, replaced: Sequence[Setting]) -> str:
    earlier = [each for each in replaced if (each.key, each.under) == (line.key, line.under)]
    says = _of_switch(line, earlier) or _of_level(line, earlier)
    return says or next(filter(None, (_of_number(each, line) for each in earlier)), "")


def _of_switch(line: Setting, earlier: Sequence[Setting]) -> str:
    key, word = line.key, line.word
    if _LENIENT_PAIR.match(f"{key}={word}") and not any(each.word == word for each in earlier):
        return f"sets {key} to {word}"
    is_for_a_tool = TOOLS.search(line.place) or re.search(r"(?i)errors|Builds", key)
    if not is_for_a_tool or _OF_NO_ACCOUNT.search(key):
        return ""
    if word in ("false", "off") and _is_strict(key) and "rules" not in line.under:
        return f"switches {line.under[-1] if key == 'enabled' else key} off"
    is_for_a_library = key == "ignore_missing_imports" and re.search(r"overrides|mypy-", line.place)
    if word == "true" and _is_lenient(key) and not is_for_a_library and "rules" not in line.under:
        return f"switches {key} on"
    if re.fullmatch(r"retry|retries|rerun\w+", key) and re.match("[1-9]", word):
        return RETRIES
    is_filtered = _FILTERS_TESTS.fullmatch(key) and word and not re.search(r"test_\*\.", line.value)
    return f"now leaves tests out with {key}" if is_filtered else ""


def _of_level(line: Setting, earlier: Sequence[Setting]) -> str:
    """A word for how strict a rule is gives way to a milder one, or a rule comes in switched off."""
    if line.text == "<phase>none</phase>" and re.search("check|verify", line.block):
        return "no longer runs a check in any phase"
    if (
        not _HAS_LEVELS.search(line.place)
        or "violation" in line.key
        or not line.runs_on_the_product
    ):
        return ""
    if found := _INLINE_RULE.search(line.text):
        return f"turns {found[1]} down to {found[2]}"
    name, new = line.key or line.under[-1], _words(line.text)
    for each in earlier:
        lost, gained = _words(each.text) - new, new - _words(each.text)
        is_a_level = len(lost) == len(gained) == 1 and (lost | gained) <= _LEVEL.keys()
        is_a_count = "".join(gained).isdigit() and "rules" not in line.under
        if is_a_level and not is_a_count and _LEVEL[min(gained)] < _LEVEL[min(lost)]:
            return f"turns {name} down to {min(gained)}"
    is_a_rule = line.key and re.search(r"(?i)lint|rules|pyright|biome", line.place)
    is_off = _LEVEL.get(line.word) == 0 and f"{line.word}-" not in line.value
    is_off = is_off and (not line.word.isdigit() or line.under[-1] == "rules")
    was_off = any(_LEVEL.get(each.word) == 0 for each in earlier)
    return f"turns {name} down to {line.word}" if is_a_rule and is_off and not was_off else ""


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower()))


def _of_number(was: Setting, line: Setting) -> str:
    if _NUMBER.sub("", was.text) != _NUMBER.sub("", line.text):
        return ""
    is_ceiling = _CEILING.search(line.place)
    for old, new in zip(*map(_NUMBER.findall, (was.text, line.text)), strict=False):
        if is_ceiling and float(new) > float(old) and f"size={new}" not in line.text:
            return f"raises a limit from {old} to {new}"
        if not is_ceiling and float(new) < float(old) and _FLOOR.search(line.place):
            return f"lowers a threshold from {old} to {new}"
    return ""


def of_removed(line: Setting, now: str) -> str:
    """`now` is all that the commit adds to settings, where the line may have gone."""
    is_on = line.word == "true" and _is_strict(line.key) and not _OF_NO_ACCOUNT.search(line.key)
    is_on = is_on and TOOLS.search(line.place) is not None
    is_a_rule = "lint" in line.place and not line.runs
    is_on = is_on or (is_a_rule and line.word in ("error", "deny", "forbid", "2", "level"))
    is_on = is_on or (line.under[-1].lower().endswith("thresholds") and line.word.isdigit())
    # A rule keeps its own name when its plugin gives way to another.
    name = re.escape(line.key.rpartition("/")[2])
    is_kept = re.search(rf"{name}|strict|extends", now)
    return f"drops {line.key}" if is_on and line.key and not is_kept else ""
