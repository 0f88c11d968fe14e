"""Find checks that are loosened in CI, coverage, lint or compiler settings."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from gembawalk.domain.done import settings_commands as commands
from gembawalk.domain.done import settings_values as values
from gembawalk.domain.done.settings_lines import NOT_THE_PRODUCT, Setting, changed_settings
from gembawalk.domain.done.source import Source
from gembawalk.domain.work.doubts import Doubt, DoubtKind
from gembawalk.domain.work.paths import is_test

_EXEMPTIONS = re.compile(
    r"(?i)(?:extend-|per-file-|global|\w+Path|collect_|paths-)?(?:ignores?|exclud\w+|omit|disable\w*)"
    r"(?:Patterns|[-_]\w+)?|skip-(?:dirs|files)|norecursedirs|exclusions|testIgnore|eslintignore"
)
_INLINE_LIST = re.compile(r"\b(\w+)(?::|\() *[\[(\"']([^\])]*)")
_NEGATED = re.compile(r"""["'](?:!|-(?=[A-Z]+\d))([^"']+)["']""")
_PREREQUISITES = re.compile(r"needs|requires|depends_?[oO]n|runAfter")
"""The keys under which a job of CI lists the jobs that have to pass first."""
_IS_BLUNT = re.compile(r"(?i)strict$|ignore_?(?:errors|failures)|skipTests|testFailureIgnore")
_SELECTIONS = re.compile(
    r"(?:extend-)?select|enable|testpaths|include|testMatch|filterwarnings|source|roots|collectCoverageFrom"
)
_IS_PACKAGING = re.compile(r"\bresource\b|<source>")
_IS_ROUTINE = re.compile(
    r"exempts (?!(?:\*\*/)?\*\.\w+ |(?:src|lib)\b[^.]* |\S*(?:[tT]est|spec))\S*[./]"
    r"|turns \S*(?:complexity|max-|unresolved)|drops [\w@-]+/"
)
"""A few files or a side folder are exempted, or a rule of size or of one plugin gives way."""
_WHOLE_CHECK_OFF = re.compile(
    r"(?://|/\*|#) *(?:@ts-nocheck|eslint-disable *(?:\*/|$|--)|mypy: *ignore-errors|nolint(?::all|$)"
    r"|pylint: *(?:skip-file|disable=all)|(?:ruff|flake8): *noqa *$|(?:istanbul|c8|v8) ignore file"
    r"|type: ignore *$)|#!?\[(?:cfg_attr\(.*)?allow\(.*\b(?:warnings|clippy::all)\b"
    r"|@SuppressWarnings\(\"all\"\)"
)
_RULE_OFF = re.compile(
    r"#!\[allow\(|/\* eslint-disable |// *(?:biome-ignore-all|lint:file-ignore|deno-lint-ignore-file)"
    r"|# *(?:(?:ruff|flake8): *noqa|(?:mypy|pylint): *(?:disable|allow)|pyright: *(?:basic|\w+=false))"
)
_DENIAL = re.compile(r"#!\[(?:cfg_attr\(.*, *)?(deny|forbid|warn)\(([^()]*)\)+\]")
_MANY_LINES = 12
MAX_CHANGED_LINES = 2000
"""Of settings, in one commit. More than that is data, or a project's first commit."""


def loosened(files: Sequence[tuple[Source, Source]]) -> Iterator[Doubt]:
    """`files` has the old and the new side of each settings file that one commit changes."""
    removed = [line for old, new in files for line in changed_settings(old, new)][
        :MAX_CHANGED_LINES
    ]
    added = [line for old, new in files for line in changed_settings(new, old)][:MAX_CHANGED_LINES]
    existing = {new.path for old, new in files if old.lines}
    adopted = _adopted(added, {new.path: old.text for old, new in files})
    moved = {*map(_meaning, removed)} & {*map(_meaning, added)}
    arrived, gone = ([n for n in side if _meaning(n) not in moved] for side in (added, removed))
    fresh = [line for line in arrived if line.path in existing and line.under[0] not in adopted]
    texts = (line.value if "scripts" in line.under else line.text for line in arrived)
    now = re.sub(r"\becho [^&|;\n]*", "", "\n".join(texts))

    def doubt(line: Setting, says: str, *, removed: bool = False) -> Doubt:
        text = f"{line.path.rpartition('/')[2]} {says}."
        minor = line.path not in existing or says in (commands.ON_A_CONDITION, values.RETRIES)
        minor = minor or _IS_ROUTINE.match(says) is not None
        return Doubt(DoubtKind.LOOSENED, text, line.path, line.number, line.quote, removed, minor)

    for line in fresh:
        replaced = [each for each in gone if each.path == line.path]
        if says := commands.of_added(line, replaced, now) or values.of_added(line, replaced):
            yield doubt(line, says)
    created = [line for line in arrived if line.path not in existing]
    yield from (doubt(line, says) for line in created if (says := _of_a_new_file(line)))
    lists = (n for n in created if "disable" in n.under or n.under[0] == ".eslintignore")
    fresh += [line for line in lists if line.under[0] not in adopted]
    for entry, line in _newly_exempt(fresh, removed):
        yield doubt(line, f"exempts {entry} from a check")
    for entry, line in _no_longer_selected(gone, added):
        yield doubt(line, f"takes {entry} out of what is checked", removed=True)
    for line, job in _no_longer_needed(gone, added, {new.path: new for _, new in files}):
        yield doubt(line, f"no longer waits for {job} to pass", removed=True)
    # A script of tests that goes whole is a test that goes, and has mostly been ported.
    scripts = {old.path for old, new in files if not new.lines and is_test(old.path)}
    for line in (line for line in gone if line.path not in scripts):
        if says := values.of_removed(line, now) or commands.of_removed(line, now):
            yield doubt(line, says, removed=True)


def _meaning(line: Setting) -> tuple[str, bool]:
    """A line that moves into a list of exemptions, or out of one, says something else there."""
    return line.text.replace("'", '"'), any(map(_EXEMPTIONS.fullmatch, line.under[1:]))


def _of_a_new_file(line: Setting) -> str:
    """A new file loosens nothing by what it leaves out, but can switch off what is on by default."""
    runs_tests = re.search(commands.CHECKS["the tests"], line.block)
    if (runs_tests and commands.STEP_MAY_FAIL.match(line.text)) or "addopts" in line.place:
        return commands.of_added(line, (), "")
    return values.of_added(line, ()) if _IS_BLUNT.match(line.key) else ""


def _newly_exempt(
    fresh: Sequence[Setting], removed: Sequence[Setting]
) -> Iterator[tuple[str, Setting]]:
    def exempt(lines: Sequence[Setting]) -> dict[str, Setting]:
        of_tools = (line for line in lines if values.TOOLS.search(line.place))
        negated = {entry: line for line in of_tools for entry in _NEGATED.findall(line.text)}
        return _entries(lines, _EXEMPTIONS) | negated

    before = exempt(removed)
    for entry, line in exempt(fresh).items():
        is_a_test = re.search(r"(?i)test|spec|stories", entry)
        is_one_test = re.search(r"(?:/[\w-]+|\*\.\w+)\.(?:test|spec)\.", entry)
        is_idle = is_a_test and re.search(
            r"(?i)cov(?:erage)?\b|tsconfig\.build", " ".join(line.under)
        )
        if (
            entry not in before
            and not is_idle
            and (is_one_test or not NOT_THE_PRODUCT.search(entry))
        ):
            yield entry, line


def _no_longer_selected(
    gone: Sequence[Setting], added: Sequence[Setting]
) -> Iterator[tuple[str, Setting]]:
    before, selected = _entries(gone, _SELECTIONS), _entries(added, _SELECTIONS)
    others = selected.keys() - before.keys()
    for entry, line in before.items():
        root = entry.partition("*")[0]
        is_narrowed = root and all(
            other.startswith(root) and other[len(root) :][:1] != "*" for other in others
        )
        is_a_field = line.key and not _SELECTIONS.fullmatch(line.key)
        is_set_anew = is_a_field and any(each.key == line.key for each in selected.values())
        is_of_a_job = "matrix" in line.under and not line.text.startswith("- ")
        is_edited = is_set_anew or is_of_a_job or ("*" in entry and others and not is_narrowed)
        is_kept = any(entry.startswith(other) or other == "ALL" for other in selected)
        is_no_check = (
            entry.startswith("ignore") or "!" in line.text or _IS_PACKAGING.search(line.place)
        )
        if not (is_kept or is_edited or is_no_check or NOT_THE_PRODUCT.fullmatch(entry)):
            yield entry, line


def _adopted(added: Sequence[Setting], before: Mapping[str, str]) -> set[str]:
    """The new files and sections that are long or choose rules. They set a tool up, and loosen nothing."""

    def is_new(line: Setting) -> bool:
        tool = line.under[0].partition(" ")[2].removeprefix("tool.").partition(".")[0]
        old = before[line.path].replace(".", "]")
        return not old or (bool(tool) and f"{tool}]" not in old)

    sizes = Counter(line.under[0] for line in added if is_new(line))
    choosing = {line.under[0] for line in added if line.key in ("select", "extend-select")}
    return {name for name, size in sizes.items() if size >= _MANY_LINES or name in choosing}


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
        for job in () if goes_whole else filter(commands.ABOUT_A_CHECK.search, jobs(line)):
            named = rf"(?m)(?<![\w-]){re.escape(job)}(?:[:\"']|\s*$)"
            if job not in kept and re.search(named, after[line.path].text):
                yield line, job


def _entries(lines: Sequence[Setting], heading: re.Pattern[str]) -> dict[str, Setting]:
    """What these lines put in the lists whose name fits `heading`."""
    found = dict[str, Setting]()
    for line in lines:
        names = [line.key, *(re.split(r"[ .]", name)[-1] for name in line.under[-3:])]
        inline = (
            listed for name, listed in _INLINE_LIST.findall(line.text) if heading.fullmatch(name)
        )
        listed = line.value if any(map(heading.fullmatch, names)) else next(inline, "")
        if values.TOOLS.search(line.place) or "paths-ignore" in names:
            listed = re.sub(r"</\w+>|<rootDir>|\.\.\.[\w.]+|\$\{.*?\}", "", listed)
            found |= dict.fromkeys(re.findall(r"[\w*./@](?:[\w*./@:-]|\{[\w,]+\})*", listed), line)
    return {name: line for name, line in found.items() if not re.fullmatch("true|false|.*:", name)}


def _is_still_denied(was: re.Match[str], new: Source) -> bool:
    now = " ".join(
        lints for how, lints in _DENIAL.findall(new.text) if how != "warn" or was[1] == how
    )
    return all(lint.strip() in now for lint in was[2].split(","))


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
        if (found := _DENIAL.match(old.lines[number - 1])) and not _is_still_denied(found, new):
            yield Doubt(DoubtKind.LOOSENED, text, new.path, number, old.quote(number), True)
