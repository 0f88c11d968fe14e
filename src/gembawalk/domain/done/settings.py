"""Find checks that are loosened in CI, coverage, lint or compiler settings."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from gembawalk.domain.done.settings_lines import Setting, changed_settings
from gembawalk.domain.done.source import Source
from gembawalk.domain.work.doubts import Doubt, DoubtKind

_RUNNER = r"\b(?:go|cargo|make|npm|pnpm|yarn|bun|deno|mvnw?|gradlew?|node)\b[^&|;]{0,40}?[ -]"
_CHECKS = {
    "the tests": rf"{_RUNNER}(?:test|verify)\b|pytest|unittest|\btox\b|vitest|\bjest\b|mocha"
    r"|playwright test|nextest|gotestsum|(?:test|e2e)\.sh",
    "the linter": rf"{_RUNNER}(?:lint|vet)\b|\bruff\b|flake8|pylint|eslint|biome (?:check|lint|ci)"
    r"|golangci-lint|staticcheck|clippy|checkstyle|spotbugs",
    "the type check": rf"{_RUNNER}type-?check|\bmypy\b|pyright|\btsc\b",
    "the format check": r"(?:fmt|format|prettier|black)\b.*(?:--|:)check|gofmt -l",
    "the security scan": r"\b(?:npm|pnpm|cargo|pip)[ -]audit|govulncheck|gosec|bandit|cargo deny",
}
_RUNS_A_CHECK = re.compile("|".join(_CHECKS.values()))
_ABOUT_A_CHECK = re.compile(rf"(?i){_RUNS_A_CHECK.pattern}|test|lint|coverage|check\b|\bci\b")
_TOOLS = re.compile(
    r"(?i)test|jest|cov|lint|ruff|flake8|mypy|pyright|tsconfig|biome|clippy|golangci|nyc|c8rc"
    r"|jacoco|surefire|checkstyle|playwright|tarpaulin|pre-commit|compiler|pom\.xml|gradle|Cargo\.toml"
)
_STEP_MAY_FAIL = re.compile(
    r"(?:- )?(?:(?:continue-on-error|allow_failure|continueOnError): *(?:\$\{\{ *)?true"
    r"|if: *(?:\$\{\{ *)?false|when: *(?:never|manual))"
)
_COMMAND_MAY_FAIL = re.compile(
    r"\|\| *(?:true|:|exit 0|echo(?!.*exit))(?!\w)|; *(?:exit 0|true)\b|^@?-@?(?=[a-z$]+\S* )"
)
_LENIENT_FLAG = re.compile(
    r"--(?:passWithNoTests|exit-zero|issues-exit-code[= ]0|no-strict\S*|ignore-errors|no-cov\b"
    r"|deselect|ignore(?:-glob|-pattern)?[= ]|testPathIgnorePatterns|testNamePattern|skip[= ]"
    r"|exclude[= ]|cap-lints|noCheck|no-run\b|collect-only|co\b|lf\b|reruns|retr(?:y|ies)"
    r"|new-from-rev|lib\b)|grep -v|eslint.* --quiet|-vet=off|--audit-level[= ]critical"
    r"|-D(?:skipTests|test=|maven\.test\.failure\.ignore|[\w.]+\.skip)"
    r"|--grep-invert|--invert\b|-DexcludedGroups"
    r"|(?<![^\s\"'=])-(?:[kt] (?=\S)(?<!docker build -t )|p no:warn|[mkE]\W{1,5}not\b"
    r"|(?:skip|run)[= ]|short\b|x (?:test|check)"
    r"|A ?(?:warnings|clippy|dead_code|unused))"
)
_STRICT_FLAG = re.compile(
    r"(?:-D|--deny) ?(?:warnings|clippy::\w+)|-Werror|-W ?error|-Xlint|--strict(?:-\w+)?"
    r"|(?<!\S)-race\b|--max-warnings|fail[-_]under|--check-coverage|coverageThreshold"
    r"|\bthresholds\b|\./\.\.\.|--workspace\b|strictTypeChecked|--all-(?:targets|features)"
    r"|\b(?:checkstyle|pmd|spotbugs|japicmp|jacoco):check|<goal>check"
)
_STRICT_KEY = re.compile(
    r"(?i)(?:always)?strict\w*|useUnknownIn\w+|overflow-checks|(?:doc|auto)?tests?"
    r"|no(?:Implicit|Unused|Unchecked|Fallthrough|EmitOnError)\w*|exactOptional\w+"
    r"|checkJs|(?:disallow|warn|no_implicit)_\w+|check_untyped_defs|xfail_strict|forbidOnly"
    r"|check-?coverage|(?:fail|break|halt|abort)\w*(?:On\w+|Errors?|Warnings?|Violation)"
    r"|\w*warningsAsErrors"
    r"|enable-all|recommended|report(?:Missing|Unknown|General|Optional)\w+"
)
_LENIENT_KEY = re.compile(
    r"(?i)ignore_?(?:errors|missing_imports|Failures|BuildErrors|DuringBuilds)|skip(?:Tests|ITs)?"
    r"|[\w.]+\.(?:skip|failure\.ignore)|testFailureIgnore|passWithNoTests|informational|disable-all"
    r"|noCheck|allow(?:_untyped|Unreachable)\w+|dangerouslyIgnore\w+|skipLibCheck|only-new-issues"
)
_LENIENT_PAIR = re.compile(r"filterwarnings=ignore|follow_imports=skip|issues-exit-code=0")
_FLOOR = re.compile(
    r"(?i)fail[-_]under|threshold|floor|minimum|jacoco.*ratio|min\w*cov|cov\w*min"
    r"|(?:cov|nyc|c8).*(?:\b(?:lines|branches|functions|statements|target)\b|<|-lt)"
)
_CEILING = re.compile(
    r"(?i)max[-_]?(?:warnings|complexity|issues|allowed)|complexity|line-length|retries|\bcrap\b|duplicat"
)
_EXEMPTIONS = re.compile(
    r"(?i)(?:extend-|per-file-|global|\w+Path)?(?:ignores?|exclud\w+|omit|disable\w*)"
    r"(?:Patterns|-\w+)?|skip-(?:dirs|files)|norecursedirs|exclusions|testIgnore|eslintignore"
)
_FILTERS_TESTS = re.compile(r"grepInvert|testNamePattern|default-filter")
_PREREQUISITES = re.compile(r"needs|requires|depends_?[oO]n|runAfter")
"""The keys under which a job of CI lists the jobs that have to pass first."""
_IS_BLUNT = re.compile(r"(?i)strict$|ignore_?(?:errors|failures)|skipTests|testFailureIgnore")
_SELECTIONS = re.compile(r"(?:extend-)?select|enable|testpaths|include|testMatch|filterwarnings")
_NOT_THE_PRODUCT = re.compile(
    r"(?i)node_modules|vendor|generated|\.gen\b|coverage|venv|cache|worktree|fixtures|__\w+__|te?mp_"
    r"|\b(?:dist|build|target|te?mp|out|scratch|docs?|scripts|examples?|experiments|\w*results"
    r"|reports|artifacts|local)\b|\.d\.ts|\.config\.|\.min\.|TYPE_CHECKING|(?:^|/)\.\w"
    r"|\*\.\w*\.?(?:test|spec)"
)
_ON_A_CONDITION = "now runs a check only under a condition"
_RETRIES = "now retries a test that fails"
_IS_ROUTINE = re.compile(
    r"exempts (?!(?:\*\*/)?\*\.\w+ |(?:src|lib)\b[^.]* |\S*(?:[tT]est|spec))\S*[./]"
    r"|turns \S*(?:complexity|max-|unresolved)|drops [\w@-]+/"
)
"""A few files or a side folder are exempted, or a rule of size or of one plugin gives way."""
_SEVERITIES = {"forbid": 2, "deny": 2, "error": 2, "strict": 2, "2": 2, "warn": 1, "warning": 1}
_SEVERITIES |= {"basic": 1, "1": 1, "off": 0, "allow": 0, "none": 0, "ignore": 0, "0": 0}
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?(?![\w.])")
_WHOLE_CHECK_OFF = re.compile(
    r"(?://|/\*|#) *(?:@ts-nocheck|eslint-disable *(?:\*/|$|--)|mypy: *ignore-errors|nolint:all"
    r"|pylint: *(?:skip-file|disable=all)|(?:ruff|flake8): *noqa *$|(?:istanbul|c8|v8) ignore file"
    r"|type: ignore *$)|#!?\[allow\(.*\b(?:warnings|clippy::all)\b|@SuppressWarnings\(\"all\"\)"
)
_RULE_OFF = re.compile(
    r"#!\[allow\(|/\* eslint-disable |# *(?:ruff: *noqa|mypy: *(?:disable|allow))"
)
_DENIAL = re.compile(r"#!\[(?:deny|forbid)\(")
_MANY_LINES = 12
MAX_CHANGED_LINES = 2000
"""Of settings, in one commit. More than that is data, or a project's first commit."""


def loosened(files: Sequence[tuple[Source, Source]]) -> Iterator[Doubt]:
    """`files` has the old and the new side of each settings file that one commit changes."""
    removed = [line for old, _ in files for line in changed_settings(old)][:MAX_CHANGED_LINES]
    added = [line for _, new in files for line in changed_settings(new)][:MAX_CHANGED_LINES]
    existing = {new.path for old, new in files if old.lines}
    adopted = _adopted(added, {new.path: old.text for old, new in files})
    moved = {line.text for line in removed} & {line.text for line in added}
    fresh = [line for line in added if line.path in existing and line.text not in moved]
    fresh = [line for line in fresh if line.under[0] not in adopted]
    gone = [line for line in removed if line.text not in moved]
    now = re.sub(r"\becho [^&|;\n]*", "", "\n".join(line.text for line in added))

    def doubt(line: Setting, says: str, *, removed: bool = False) -> Doubt:
        text = f"{line.path.rpartition('/')[2]} {says}."
        minor = line.path not in existing or says in (_ON_A_CONDITION, _RETRIES)
        minor = minor or _IS_ROUTINE.match(says) is not None
        return Doubt(DoubtKind.LOOSENED, text, line.path, line.number, line.quote, removed, minor)

    for line in fresh:
        replaced = [each for each in gone if each.path == line.path]
        if says := _of_command(line, replaced) or _of_value(line, replaced):
            yield doubt(line, says)
    # A new file loosens nothing by what it leaves out, but can switch off what is on by default.
    created = [line for line in added if line.path not in existing and line.text not in moved]
    for line in created:
        is_binding = _STEP_MAY_FAIL.match(line.text) and re.search(_CHECKS["the tests"], line.block)
        says = _of_command(line, ()) if is_binding or "addopts" in line.place else ""
        if says := says or (_of_value(line, ()) if _IS_BLUNT.match(line.key) else ""):
            yield doubt(line, says)
    lists = (n for n in created if "disable" in n.under or n.under[0] == ".eslintignore")
    fresh += [line for line in lists if line.under[0] not in adopted]
    exempt = _entries(removed, _EXEMPTIONS)
    for entry, line in _entries(fresh, _EXEMPTIONS).items():
        is_a_test = re.search(r"(?i)test|spec", entry)
        is_one_test = is_a_test and re.search(r"/[\w-]+\.(?:test|spec)\.", entry)
        is_idle = is_a_test and re.search(r"(?i)cov(?:erage)?\b", " ".join(line.under))
        if (
            entry not in exempt
            and not is_idle
            and (is_one_test or not _NOT_THE_PRODUCT.search(entry))
        ):
            yield doubt(line, f"exempts {entry} from a check")
    selected = _entries(added, _SELECTIONS)
    for entry, line in _entries(gone, _SELECTIONS).items():
        is_edited = (
            line.key != "select"
            and "*" in entry
            and set(selected) - set(_entries(gone, _SELECTIONS))
        )
        is_kept = any(entry.startswith(other) or other == "ALL" for other in selected)
        if not (
            is_kept
            or is_edited
            or entry.startswith("ignore")
            or "!" in line.text
            or _NOT_THE_PRODUCT.fullmatch(entry)
        ):
            yield doubt(line, f"takes {entry} out of what is checked", removed=True)
    for line, job in _no_longer_needed(gone, added, {new.path: new for _, new in files}):
        yield doubt(line, f"no longer waits for {job} to pass", removed=True)
    yield from (doubt(n, says, removed=True) for n in gone if (says := _of_removed(n, now)))


def _adopted(added: Sequence[Setting], before: Mapping[str, str]) -> set[str]:
    """The long new files and sections. Such a one sets a tool up, and so loosens nothing."""

    def is_new(line: Setting) -> bool:
        tool = line.under[0].partition(" ")[2].removeprefix("tool.").partition(".")[0]
        old = before[line.path].replace(".", "]")
        return not old or (bool(tool) and f"{tool}]" not in old)

    sizes = Counter(line.under[0] for line in added if is_new(line))
    return {section for section, size in sizes.items() if size >= _MANY_LINES}


def _no_longer_needed(
    gone: Sequence[Setting], added: Sequence[Setting], after: Mapping[str, Source]
) -> Iterator[tuple[Setting, str]]:
    """The checks that a job used to wait for, where both are still there."""

    def jobs(line: Setting) -> list[str]:
        is_listed = any(map(_PREREQUISITES.fullmatch, (line.key, *line.under[-1:])))
        return re.findall(r"\w[\w:-]*", line.value) if is_listed else []

    # A job may now wait for the check by way of another.
    kept = {job for line in added for job in jobs(line)}
    headings = {(*line.under, line.key) for line in gone if not _PREREQUISITES.fullmatch(line.key)}
    for line in gone:
        goes_whole = line.under in headings or line.under[:-1] in headings
        for job in () if goes_whole else filter(_ABOUT_A_CHECK.search, jobs(line)):
            named = rf"(?m)(?<![\w-]){re.escape(job)}(?:[:\"']|\s*$)"
            if job not in kept and re.search(named, after[line.path].text):
                yield line, job


def _entries(lines: Sequence[Setting], heading: re.Pattern[str]) -> dict[str, Setting]:
    """What these lines put in the lists whose name fits `heading`."""
    found = dict[str, Setting]()
    for line in lines:
        names = [line.key, *(re.split(r"[ .]", name)[-1] for name in line.under[-3:])]
        if any(map(heading.fullmatch, names)) and _TOOLS.search(line.place):
            listed = re.sub(r"</\w+>|<rootDir>|\.\.\.[\w.]+", "", line.value)
            found |= dict.fromkeys(re.findall(r"[\w*./@](?:[\w*./@:-]|\{[\w,]+\})*", listed), line)
    return {entry: line for entry, line in found.items() if entry not in ("true", "false")}


def _of_command(line: Setting, replaced: Sequence[Setting]) -> str:
    may_fail = "now lets a check fail, or not run, without failing the build"
    if _STEP_MAY_FAIL.match(line.text):
        is_chore = re.search(r"(?i)upload|comment|notify|cache|publish|report", line.block)
        is_check = bool(_RUNS_A_CHECK.search(line.block)) or not is_chore
        return may_fail if is_check and _ABOUT_A_CHECK.search(f"{line.place} {line.block}") else ""
    before = "\n".join(each.text for each in replaced)
    if (
        line.key == "if"
        and "if:" not in before
        and not re.search(r"always|cancelled|failure", line.value)
    ):
        is_check = bool(_RUNS_A_CHECK.search(line.block) or re.search("test|lint", line.under[-1]))
        return _ON_A_CONDITION if is_check and line.is_alone else ""
    is_forgiving = line.text == "set +e" or (line.text == "exit 0" and "exit 1" in before)
    if is_forgiving and _ABOUT_A_CHECK.search(line.place):
        return may_fail
    if (found := _COMMAND_MAY_FAIL.search(line.text)) and not _COMMAND_MAY_FAIL.search(before):
        command = (line.text[: found.start()] or line.text[found.end() :]).strip()
        was_binding = command in before and _ABOUT_A_CHECK.search(line.place)
        if was_binding or (found.start() and _RUNS_A_CHECK.search(command)):
            return may_fail
    was = [each for each in replaced if (each.key, each.under) == (line.key, line.under)]
    if (was or "addopts" in line.place.lower()) and _ABOUT_A_CHECK.search(line.place):
        for flag in _LENIENT_FLAG.findall(line.text):
            if before.count(flag) < line.text.count(flag):
                return f"now runs a check with {flag.strip(' =')}"
    for each in was:
        old, new = (set(re.findall(r"[^\s\"',\[\]]+", one.value)) for one in (each, line))
        if new < old and re.fullmatch(r"check|ci|all|verify", line.key):
            return next(
                (
                    f"no longer runs {n} in {line.key}"
                    for n in sorted(old - new)
                    if _ABOUT_A_CHECK.search(n)
                ),
                "",
            )
        if _RUNS_A_CHECK.search(line.value) and (narrower := _narrower(old - new, new - old, old)):
            return f"now runs a check only on {narrower}"
    return ""


def _narrower(lost: set[str], gained: set[str], before: set[str]) -> str:
    """The paths to which a command is now held, given the words that it lost and gained."""
    paths = sorted(word for word in gained if re.fullmatch(r"[\w.-]+/[\w./*-]*", word))
    roots = tuple(word.partition("*")[0].removeprefix(".") for word in lost)
    had_paths = any("/" in word for word in before)
    is_inside = all(path.startswith(roots) for path in paths) if lost else not had_paths
    return (
        " ".join(paths)
        if is_inside and len(paths) == len(gained) and "*" not in "".join(paths)
        else ""
    )


def _of_value(line: Setting, replaced: Sequence[Setting]) -> str:
    key, word = line.key, line.word
    if word == "false" and _STRICT_KEY.fullmatch(key) and _TOOLS.search(line.place):
        return f"switches {key} off"
    if (key, word) == ("enabled", "false") and re.search(
        "linter|coverage|test|check", line.under[-1]
    ):
        return f"switches the {line.under[-1]} off"
    if _LENIENT_PAIR.match(f"{key}={word}") and not any(
        each.key == key for each in replaced if key == "filterwarnings"
    ):
        return f"sets {key} to {word}"
    if (
        re.fullmatch(r"retry|retries|rerun\w+", key)
        and re.match("[1-9]", word)
        and _TOOLS.search(line.place)
    ):
        return _RETRIES
    if _FILTERS_TESTS.fullmatch(key) and word and _TOOLS.search(line.place):
        return f"now leaves tests out with {key}"
    negated = re.fullmatch(r"""(?:- )?["']!(.+)["']""", line.text)
    if negated and _TOOLS.search(line.place) and not _NOT_THE_PRODUCT.search(negated[1]):
        return f"exempts {negated[1]} from a check"
    is_for_a_library = key == "ignore_missing_imports" and re.search(r"overrides|mypy-", line.place)
    if word == "true" and _LENIENT_KEY.fullmatch(key) and not is_for_a_library:
        return f"switches {key} on"
    earlier = [each for each in replaced if (each.key, each.under) == (key, line.under)]
    is_a_level = word in _SEVERITIES and f"{word}-" not in line.value
    if key and is_a_level and re.search(r"(?i)lint|rules|pyright|biome", line.place):
        was = _SEVERITIES.get(earlier[0].word, 0) if earlier else int(not word.isdigit())
        scope = re.search(r"files: *\[(.*?)\]", line.block)
        if _SEVERITIES[word] < was and not (scope and _NOT_THE_PRODUCT.search(scope[1])):
            return f"turns {key} down to {word}"
    for each in earlier:
        if _NUMBER.sub("", each.text) == _NUMBER.sub("", line.text):
            is_ceiling = _CEILING.search(line.text)
            for old, new in zip(*map(_NUMBER.findall, (each.text, line.text)), strict=False):
                if is_ceiling and float(new) > float(old) and f"size={new}" not in line.text:
                    return f"raises a limit from {old} to {new}"
                if not is_ceiling and float(new) < float(old) and _FLOOR.search(line.place):
                    return f"lowers a threshold from {old} to {new}"
    return ""


def _of_removed(line: Setting, now: str) -> str:
    """`now` is all that the commit adds to settings, where the line may have gone."""
    if line.key in ("pull_request", "push") and line.under[-1] == "on" and line.key not in now:
        return (
            f"no longer runs on {line.key}"
            if re.search("(?i)ci|test|lint|check", line.under[0])
            else ""
        )
    is_on = line.word == "true" and _STRICT_KEY.fullmatch(line.key) is not None
    is_on = is_on or (line.word in ("error", "deny", "forbid") and "lint" in line.place)
    # A rule keeps its own name when its plugin gives way to another.
    name = re.escape(line.key.rpartition("/")[2])
    if is_on and line.key and not re.search(rf"{name}|strict|extends", now):
        return f"drops {line.key}"
    runs = line.key in ("", "run", "script", "command", "uses", "id") or "scripts" in line.under
    if runs and not re.search(
        r"(?i)depend|install|echo|\.(?:toml|cfg|conf|xml|gradle)", line.place
    ):
        for name, pattern in _CHECKS.items():
            if re.search(pattern, line.value) and not re.search(pattern, now):
                return f"drops a command that ran {name}"
    for flag in _STRICT_FLAG.findall(line.text):
        if flag not in now and flag not in ("./...", "--workspace"):
            return f"drops {flag.replace('<goal>', 'the goal ')}"
        if flag not in now and _RUNS_A_CHECK.search(line.text):
            return "no longer runs a check on every package"
    return ""


def silenced(old: Source, new: Source) -> Iterator[Doubt]:
    """Find a comment or an attribute that loosens a check for a whole file of code.

    A new file may start out with an exception to a single rule.
    """
    text = f"A check is switched off for the whole of {new.path.rpartition('/')[2]}."
    for number in sorted(new.changed):
        line = new.lines[number - 1]
        is_off = _WHOLE_CHECK_OFF.match(line) or (old.lines and _RULE_OFF.match(line))
        if is_off and line not in old.lines:
            quote = new.quote(number)
            yield Doubt(DoubtKind.LOOSENED, text, new.path, number, quote, minor=not old.lines)
    for number in sorted(old.changed) if new.lines else ():
        if _DENIAL.match(old.lines[number - 1]) and not _DENIAL.search(new.text):
            yield Doubt(DoubtKind.LOOSENED, text, new.path, number, old.quote(number), True)
