"""Find a command of CI, a script or a build that now checks less, or need no longer pass."""

import re
from collections.abc import Sequence

from gembawalk.domain.done.settings_lines import Setting

_RUNNER = r"\b(?:go|cargo|make|npm|pnpm|yarn|bun|deno|mvnw?|gradlew?|node)\b[^&|;]{0,40}?[ -]"
_ALL = r"\b(?:(?:npm|pnpm|yarn|bun) run|make|just) (?:ci|check)\b|pre-commit run"
CHECKS = {
    "the tests": rf"{_RUNNER}(?:test|verify|e2e)\b|gradlew? (?:check|build)\b|pytest|unittest|\btox\b"
    r"|vitest|\bjest\b|mocha|playwright test|nextest|gotestsum"
    r"|(?:(?<![\w/-])(?<!brew )|(?<=bin/))(?:ava|tap|jasmine|karma)(?![\w/-])|(?:test|e2e|integration)\.sh",
    "the linter": rf"{_RUNNER}(?:lint|vet)\b|\bruff\b|flake8|pylint|eslint|biome (?:check|lint|ci)"
    r"|(?i:golangci)|staticcheck|clippy|checkstyle|spotbugs\b|lint-(?:staged|imports)|depcruise"
    r"|\b(?:xo|oxlint|standard(?= *(?:$|&|\"|--)))\b",
    "the type check": rf"{_RUNNER}type-?check|\bmypy\b|pyright|\btsc\b",
    "the format check": r"(?:fmt|format|prettier|black)\b.*(?:--|:)check|gofmt -l",
    "the security scan": r"\b(?:npm|pnpm|cargo|pip)[ -]audit|govulncheck|gosec|bandit|cargo deny"
    r"|codeql-action/analyze|trivy|gitleaks|detect-secrets|semgrep",
    "a check": r"\brun (?:mutation|spell|knip|[\w:-]+:ci)\b|stryker run|cspell|\bknip[ .]|dependency-cruise"
    r"|/check-[\w-]+\.\w+",
    "the checks": _ALL,
}
RUNS_A_CHECK = re.compile("|".join(CHECKS.values()))
ABOUT_A_CHECK = re.compile(
    rf"(?i){RUNS_A_CHECK.pattern}|test|lint|coverage|check\b|\bci\b|integration|e2e|pre-?(?:commit|push)"
)
STEP_MAY_FAIL = re.compile(
    r"(?:- )?(?:(?:continue-on-error|allow_failure|continueOnError): *(?:true|\$\{\{(?! *false))"
    r"|if: *(?:\$\{\{ *)?false|when: *(?:never|manual)|stages: *\[manual\]|onlyIf *\{ *false"
    r"|\.IGNORE:|catchError\b)"
)
ON_A_CONDITION = "now runs a check only under a condition"
_MAY_FAIL = "now lets a check fail, or not run, without failing the build"
_COMMAND_MAY_FAIL = re.compile(
    r"\|\|(?!.*(?:exit +[^0]|false|fail(?:ed|ures?)?=|\{$|\($))|; *(?:exit 0|true)\b|(?<!&)&$"
    r"|^@?-@?(?=[a-z$]+\S* )|(?<== )- "
)
_LENIENT_FLAG = re.compile(
    r"--[\w-]*(?:skip|ignore|exclude|disable|deselect|invert|never|retr|rerun|[pP]assWith)[\w-]*"
    r"|--[\w-]+[= ]false|--(?:exit-zero|issues-exit-code[= ]0|no-(?:strict\S*|cov|run)\b|cap-lints|noCheck"
    r"|test(?:PathIgnorePatterns|NamePattern)|collect-only|new-from-rev|(?:co|lf|lib|bins|select|rule|changed"
    r"|onlyChanged|grep)\b)|grep -v|eslint.* --quiet|-vet=off"
    r"|-D(?:skipTests|test=|maven\.test\.failure\.ignore|[\w.]+\.skip|excludedGroups)"
    r"|(?<![^\s\"'=])-(?:[kt] (?=\S)(?<!docker build -t )|p no:warn|[mkE]\W{1,5}not\b|m [\"']|fn\b"
    r"|(?:skip|run)[= ]|short\b|x (?:test|check|\w+Main)"
    r"|A\W{0,4}(?:warnings|clippy|dead_code|unused))"
)
_STRICT_FLAG = re.compile(
    r"(?:-D|--deny)\W{0,4}(?:warnings|clippy::\w+)|-Werror|-W ?error|-Xlint|--strict(?:-\w+)?(?![- ]false)"
    r"|(?<!\S)-race\b|--max-warnings|fail[-_]under|--check-coverage|coverageThreshold"
    r"|--cov(?:erage)?(?![\w-]|=false)"
    r"|\bthresholds\b|\./\.\.\.|--workspace\b|--all-(?:targets|features)|^set -\w*e|pipefail"
    r"|\b(?:checkstyle|pmd|spotbugs|japicmp|jacoco):check|<goal>(?:check|verify)|CoverageVerification"
    r"|configs\.(?:strict|recommended)\w*|eslint:recommended"
)
_CHAINS_CHECKS = re.compile(
    r"(?:ci|check|all|verify|test|lint|pre-?(?:commit|push))(?::\S+)?|envlist"
)
_FAILS = re.compile(r"exit [1-9]")


def of_added(line: Setting, replaced: Sequence[Setting], now: str) -> str:
    """`replaced` is what the commit removes from the file, and `now` all that it adds to settings."""
    before = "\n".join(each.text for each in replaced)
    if says := _may_fail(line, before):
        return says
    is_a_check = RUNS_A_CHECK.search(line.block) or ABOUT_A_CHECK.search(" ".join(line.under[1:]))
    if line.key == "if" and "if:" not in before and line.is_alone and is_a_check:
        return "" if re.search(r"always|cancelled|failure", line.value) else ON_A_CONDITION
    was = [each for each in replaced if (each.key, each.under) == (line.key, line.under)]
    is_given_to_one = line.key == "args" and RUNS_A_CHECK.search(line.block)
    is_edited = was and (is_given_to_one or RUNS_A_CHECK.search(f"{line.text} {line.under[-1]}"))
    if (is_edited or "addopts" in line.place.lower()) and "install" not in line.text:
        for flag in _LENIENT_FLAG.findall(line.text):
            if before.count(flag) < line.text.count(flag):
                return "now runs a check with " + re.sub(r"[\"',= ]+", " ", flag).strip()
    return next(filter(None, (_runs_less(each, line, now) for each in was)), "")


def _may_fail(line: Setting, before: str) -> str:
    if STEP_MAY_FAIL.match(line.text):
        is_chore = re.search(r"(?i)upload|comment|notify|cache|publish|report", line.block)
        is_check = RUNS_A_CHECK.search(line.block) or not is_chore
        is_about_one = ABOUT_A_CHECK.search(f"{line.place} {line.block}") or line.key == ".IGNORE"
        return _MAY_FAIL if is_check and is_about_one else ""
    ends_it = line.text == "exit 0" and (
        "exit 1" in before or (line.is_alone and not line.under[1:])
    )
    if (ends_it or line.text == "set +e") and ABOUT_A_CHECK.search(line.place):
        return _MAY_FAIL
    if (found := _COMMAND_MAY_FAIL.search(line.text)) and not _COMMAND_MAY_FAIL.search(before):
        command = (line.text[: found.start()] or line.text[found.end() :]).strip()
        is_a_check = RUNS_A_CHECK.search(
            line.text if command in before else command * found.start()
        )
        was_binding = command in before and ABOUT_A_CHECK.search(line.place)
        return _MAY_FAIL if line.runs and (was_binding or is_a_check) else ""
    if line.path.endswith("tox.ini") and line.text in [f"- {n}" for n in before.split("\n")]:
        return _MAY_FAIL
    is_unchained = line.text.replace(";", " &&") in before and ";" in line.text
    return _MAY_FAIL if is_unchained and RUNS_A_CHECK.search(line.text) else ""


def _runs_less(was: Setting, line: Setting, now: str) -> str:
    old, new = (set(re.findall(r"[^\s\"',\[\]]+", each.value)) for each in (was, line))
    lost = sorted(word for word in old - new if word not in now and word[0].isalpha())
    is_a_chain = _CHAINS_CHECKS.fullmatch(line.key) or (line.key and line.path.endswith("akefile"))
    if new < old and lost and is_a_chain:
        is_a_step = "&&" in was.value or not RUNS_A_CHECK.search(line.value) or "," in was.value
        steps = (word for word in lost if f"run {word}" in was.value or ABOUT_A_CHECK.search(word))
        if is_a_step and (step := next(steps, "")):
            return f"no longer runs {step} in {line.key}"
    if RUNS_A_CHECK.search(line.value) and (
        narrower := _narrowed(old - new, new - old - {"run"}, old)
    ):
        return f"now runs a check only on {narrower}"
    return ""


def _narrowed(lost: set[str], gained: set[str], before: set[str]) -> str:
    """The paths to which a check is now held, given the words that it lost and gained."""
    paths = sorted(word for word in gained if re.fullmatch(r"[\w.-]+[/:][\w./*-]*", word))
    roots = tuple(word.partition("*")[0].removeprefix(".") for word in lost)
    had_paths = any("/" in word for word in before)
    is_inside = all(path.startswith(roots) for path in paths) if lost else not had_paths
    is_part = all(":" not in path or re.search("smoke|fast|quick|unit", path) for path in paths)
    is_plain = len(paths) == len(gained) and "*" not in "".join(paths)
    return " ".join(paths) if is_inside and is_plain and is_part else ""


def of_removed(line: Setting, now: str) -> str:
    """`now` is all that the commit adds to settings, where the line may have gone."""
    if line.key in ("pull_request", "push") and line.under[-1] == "on" and line.key not in now:
        is_for_checks = re.search("(?i)ci|test|lint|check", line.under[0])
        return f"no longer runs on {line.key}" if is_for_checks else ""
    if line.runs and not re.search(r"(?i)depend|install|echo", line.place):
        for name, pattern in CHECKS.items():
            is_replaced = re.search(
                RUNS_A_CHECK if name == "the checks" else f"{pattern}|{_ALL}", now
            )
            if re.search(pattern, line.value) and not is_replaced:
                return f"drops a command that ran {name}"
    is_lone = line.is_alone and ABOUT_A_CHECK.search(f"{line.place} {line.block}")
    if _FAILS.match(line.text) and is_lone and not _FAILS.search(now):
        return _MAY_FAIL
    for flag in _STRICT_FLAG.findall(line.text):
        is_of_the_shell = flag.startswith(("set ", "pipe", "--cov"))
        is_outdone = "recommended" in flag and "strict" in now
        if (
            flag in now
            or is_outdone
            or (is_of_the_shell and (not is_lone or re.search("set -\\w*e|cov", now)))
        ):
            continue
        if flag not in ("./...", "--workspace"):
            return f"drops {flag.replace('<goal>', 'the goal ')}"
        if RUNS_A_CHECK.search(line.text):
            return "no longer runs a check on every package"
    return ""
