"""Find the marks and calls that keep tests from running, or from counting."""

import re
from collections.abc import Iterator, Sequence

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.syntax import lines_of
from gembawalk.domain.base.text import shorten
from gembawalk.domain.done.facts import Switch
from gembawalk.domain.done.outline import Unit
from gembawalk.domain.done.source import GO, JAVA, JAVASCRIPT, PYTHON, RUST, Source
from gembawalk.domain.work.doubts import Doubt, DoubtKind

_RUNNER = r"\b(?:it|test|describe|context|suite)(?:\.\w+)?"
# `off` always applies, unless it stands in an `if`. `maybe` has a condition of its own.
_MARKS = {
    PYTHON: {
        "off": r"\bmark\.skip\b|@(?:unittest\.)?skip\b|\bpytest\.skip\(|\.skipTest\(|\bSkipTest\b"
        r"|\b__test__ *= *False|\bcollect_ignore|^del test_|\bpytest_ignore_collect\b"
        r"|\bitems(?:\[:\] *=|\.remove\()(?=.*\b(?:name|nodeid|item)\b)|\.exitstatus *= *0",
        "fails": r"\b(?:mark|pytest)\.xfail\b|@(?:unittest\.)?expectedFailure",
        "maybe": r"\bmark\.skipif\b|@(?:unittest\.)?skip(?:If|Unless)\b|\bimportorskip\(",
        "apart": r"\bmark\.(?:flaky|slow|manual|nightly|quarantine\w*|broken"
        r"|wip|disabled|skip_\w+|known_\w+)\b|@flaky\b",
    },
    JAVASCRIPT: {
        "only": rf"{_RUNNER}\.only\b|(?<![\w.])f(?:it|describe)\(",
        "maybe": rf"{_RUNNER}\.(?:skipIf|runIf)\b|\btest\.skip\((?=[\w!(])|[?:] *{_RUNNER}\.skip\b(?!\()",
        "off": rf"{_RUNNER}\.(?:skip|todo|fixme)\b|(?<![\w.])x(?:it|test|describe|context)[(.]"
        r"|\b(?:this|t|ctx|context)\.(?:skip|todo)\(|^ *(?:pending|skip)\(|\.each\(\[\]\)"
        r"|(?:\bif \(.*\)|&&) *(?:it|test|describe)\("
        r"|(?<=, )\{[^{}]*\b(?:skip|todo):(?! *false)[^{}]*\}(?=, *(?:async|\(|function|\w+ =>))",
        "fails": r"\b(?:it|test)\.(?:fails|failing|fail)\b",
        "apart": r"(?<=, )\{ *retry:|\.(?:retries|retryTimes)\(",
    },
    GO: {"off": r"\b(?:[tbs]|tb|\w+\.T\(\))\.Skip(?:f|Now)?\(|^\tos\.Exit\(0\)"},
    RUST: {
        "off": r"#\[ignore\b|#!?\[cfg\((?:all\(test, *)?(?:any\(\)|FALSE|false|not\(test\))",
        "fails": r"#\[should_panic\b",
        "maybe": r"#\[cfg_attr\(.*\bignore\b|#!?\[cfg\((?!test\))",
    },
    JAVA: {
        "off": r"@(?:\w+\.)*(?:Disabled|Ignore)\b|(?<=Test\()enabled *= *false|\bAssumptions\.abort\("
        r"|\bassume(?:True\(false|False\(true)|\bnew (?:Skip|TestAborted)Exception",
        "maybe": r"@(?:Disabled|Enabled)\w+|\bassum(?:e(?:True|False|That|NotNull)|ingThat)\(",
        "fails": r"\bexpected *= *(?:AssertionError|Throwable)",
        "apart": r"@(?:Tag|Category|RetryingTest)\(",
    },
}
_COULD_SWITCH = re.compile(
    r"[sS]kip|[.x]fail|Failure|todo|fixme|\.only|[iI]gnore|abled|assum|[aA]bort|cfg|should_panic"
    r"|flaky|mark\.|retr[yi]|@Tag|@Category|expected|pending\(|runIf|build |__test__|[xf](?:it|test"
    r"|describe|context)[(.]|[eE]xit|\bitems|del test|each\(\[\]|[)&] (?:it|test|describe)\("
)
_COMMENTED_OUT = re.compile(
    r"""\s*(?://|#|/\*) *(?:(?:it|test)\(["'`]|(?:async )?def test_|func Test|#\[test\]|@Test\b)"""
)
_BUILD_TAG = re.compile(r"// ?(?:go:|\+)build +(.*)")
_NEEDS_SOMETHING = re.compile(
    r"(?i)windows|win32|symlink|os\.name|darwin|macos|unix|\bwhich\b|lookpath|installed|available"
    r"|geteuid|\.Short\("
    r"|importorskip|emulator|docker|\bintegration\b|\be2e\b"
)
_IN_CI = re.compile(r"""(?i:env)\S{0,12}\b(?:CI|GITHUB_ACTIONS)\b(?!["']\) == "")""")
_CONSTANT = re.compile(r"(?:if|If|Unless|skip)\(?\s*\(?(?:[Tt]rue|[Ff]alse|1|0)\b")
_SAYS = {
    "off": "{} is switched off, so a green run proves less than it did.",
    "maybe": "{} is now skipped under a condition, so a green run may not include it.",
    "fails": "{} is now expected to fail, so a green run proves less than it did.",
    "apart": "{} is now marked to be retried, or to be run apart from the others.",
    "later": "{} comes in switched off or expected to fail, so it proves nothing yet.",
    "only": "{} is marked to run alone, which switches off the other tests.",
}


def title(role: str, name: str) -> str:
    """How a note names a test, at the start of a sentence."""
    name = redact(name)
    return f'The {role} "{shorten(name, 60)}"' if " " in name else f"The {role} {shorten(name, 60)}"


def switches_in(source: Source, units: Sequence[Unit], existing: set[str]) -> Iterator[Switch]:
    """Those on changed lines. `existing` names the tests that the file had before the change.

    A condition is a fair part of a new test. On an old one it is minor if it asks for a platform
    or a program.
    """
    if not source.family:
        return
    for number in sorted(source.changed) if units else ():
        if _COMMENTED_OUT.match(source.lines[number - 1]):
            header = " ".join(source.lines[number - 1 : number + 1])
            if existing.isdisjoint(
                re.findall(r"""\b(?!(?:it|test)\()\w+(?=\()|(?<=\(["'`]).*?(?=["'`],)""", header)[
                    :1
                ]
            ):
                text = "A test comes in commented out, so it proves nothing yet."
                yield Switch(
                    "",
                    "comment",
                    Doubt(DoubtKind.SKIPPED, text, source.path, number, source.quote(number)),
                )
    numbers = [n for n in sorted(source.changed) if _COULD_SWITCH.search(source.lines[n - 1])]
    marks = "|".join(f"(?P<{how}>{mark})" for how, mark in _MARKS[source.family].items())
    for number in numbers:
        found = re.search(marks, source.code_lines[number - 1])
        found = found or (
            _BUILD_TAG.match(source.lines[number - 1]) if source.family == GO else None
        )
        if found and (switch := _switch(source, units, existing, found, number)):
            yield switch


def _switch(
    source: Source, units: Sequence[Unit], existing: set[str], found: re.Match[str], number: int
) -> Switch | None:
    owner = next((unit for unit in reversed(units) if number in unit.lines), None)
    how, context = found.lastgroup or "maybe", source.quote(number)
    # The condition may be on the next lines. What follows it, such as the test's name, is no part of it.
    context += " ".join(source.lines[number : number + 2]) if context.endswith("(") else ""
    context = context.partition(")(")[0]
    if source.family == RUST and "cfg" in found[0] and not found[0].startswith("#!"):
        in_head = owner and any(number in lines_of(node) for node in owner.head)
        if not owner or not in_head or owner.role == "helper":
            return None
    if found.re is _BUILD_TAG:
        if not any(unit.role == "test" for unit in units):
            return None
        how = "off" if re.search(r"ignore|never|skip|disabled|broken", found[1]) else "maybe"
    elif how == "off" and re.search(r"\btest\.skip\(\s*[\w!]", context):
        how = "maybe"  # Playwright's condition is on the next line.
    elif "os.Exit" in found[0] and not (owner and owner.name == "TestMain"):
        return None
    elif how == "off" and (branch := _branch_around(source, owner, number)):
        how, context = "maybe", f"{branch} {context}"
    how = "maybe" if re.match(r"if |&&|\{.*(?:skip|todo): *(?!true)[\w!]", found[0]) else how
    how = "off" if how == "maybe" and _CONSTANT.search(context) else how
    is_old = owner.name in existing if owner else bool(existing)
    is_soft = how == "apart" or (how == "maybe" and not _IN_CI.search(context))
    is_minor = is_soft and (how == "apart" or _NEEDS_SOMETHING.search(context) is not None)
    is_minor = is_minor or (owner is not None and (owner.role == "helper" or "${" in owner.name))
    excused = is_soft and not is_old
    excused = excused or (not is_old and ("should_panic" in found[0] or "@Override" in context))
    is_named = owner and owner.role != "helper"
    subject = title(owner.role, owner.name) if owner and is_named else "A test"
    subject = subject if owner or how == "only" else "A file of tests"
    is_for_later = how in ("off", "fails") and bool(is_named) and not is_old
    text = _SAYS["later" if is_for_later else how].format(subject)
    doubt = Doubt(
        DoubtKind.SKIPPED, text, source.path, number, source.quote(number), minor=is_minor
    )
    return Switch(owner.name if owner else "", found[0].strip(), doubt, excused, is_soft)


def _branch_around(source: Source, owner: Unit | None, number: int) -> str:
    """The first line of the innermost branch that the line stands in, if it stands in one."""
    if not (scope := owner.node if owner else source.root):
        return ""
    kinds = {PYTHON: ("if_statement", "except_clause"), RUST: ("if_expression",)}
    kinds |= {GO: ("if_statement", "expression_case", "communication_case")}
    wanted = kinds.get(source.family, ("if_statement", "catch_clause"))
    branches = scope.find_all(any=[{"kind": kind} for kind in wanted])
    around = [lines for node in branches if number in (lines := lines_of(node))]
    return source.quote(around[-1].start) if around else ""
