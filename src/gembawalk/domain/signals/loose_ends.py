"""Signals for what a change may leave unconnected: code that nothing uses, and names that are gone.

A diff can only raise the question, so these are minor until a search of the repository bears them out.
"""

import re
from fnmatch import fnmatchcase
from posixpath import basename

from gembawalk.domain.base.text import listing
from gembawalk.domain.signals.omissions import IS_TOOLING
from gembawalk.domain.signals.options import READS_AN_OPTION
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import minor, says
from gembawalk.domain.work import paths
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import ADDED, REMOVED, Evidence, FileDiff, Line
from gembawalk.domain.work.public_names import DECLARATION, is_product_code

_MIN_LINES_OF_A_MODULE = 40
_HAS_MODULES = r"\.(py|[cm]?[jt]sx?|go|rs|java|kt)$"
_IS_FOUND_BY_ITS_PLACE = (
    r"(^|/)(bin|cmd|routes|pages|app|migrations|plugins|hooks|commands|workers|poc)/[^/]*$"
    r"|(^|/)(index|main|mod|lib|setup|manage|[aw]sgi|__\w+__)\.\w+$|\.d\.ts$|^[^/]*$"
)
_RUNS_BY_ITSELF = re.compile(
    r"#!|if __name__|func (main|init)\(|.*\bvoid main\(|@(?!dataclass)\w|.*import\.meta"
)
_IS_GROUNDWORK = r"for test|spike|prototype|poc\b|scaffold|skeleton|groundwork|schema|contract"
_IS_A_NAME = re.compile(r"[a-z][A-Z]|[a-zA-Z]_[a-zA-Z]|^--")
"""A plain word could stand in any sentence."""
_IS_A_RECORD = re.compile(
    r"(?i)plan|adr|rfc|review|report|change|history|archive|research|specs?\b|decision|audit|proposal"
    r"|roadmap|backlog|todo|legacy|migrat|summary|analysis|assessment|implementation"
    r"|experiment|prd|design|\d{4}|^\.(?!github|claude)"
)
"""A page about the past, or about what may come, is not kept up to date."""
_TELLS_OF_ITS_GOING = re.compile(
    r"(?i)remov|delet|renam|replac|former|legacy|deprecat|\b(old|was|unset)\b"
)


def declarations(file: FileDiff) -> dict[str, Line]:
    """What a new file offers to others, by name."""
    found = ((re.match(DECLARATION, line.text[:400]), line) for line in file.lines)
    return {name[1]: line for name, line in found if name and line.sign == ADDED}


def new_modules(case: Case) -> list[FileDiff]:
    """The new files of code that only matter once other code uses them, the largest first."""

    def is_a_module(file: FileDiff) -> bool:
        is_placed = re.search(f"{IS_TOOLING}|{_IS_FOUND_BY_ITS_PLACE}", file.path)
        return bool(
            file.created
            and len(file.lines) >= _MIN_LINES_OF_A_MODULE
            and is_product_code(file)
            and re.search(_HAS_MODULES, file.path)
            and not is_placed
            and not any(_RUNS_BY_ITSELF.match(line.text[:400]) for line in file.lines)
            and declarations(file)
        )

    return sorted(filter(is_a_module, case.evidence.files), key=lambda file: -len(file.lines))


def module_name(path: str) -> str:
    return basename(path).partition(".")[0]


def about_unused(file: FileDiff, text: str) -> Finding:
    line = next(iter(declarations(file).values()))
    return Finding(text, line.text, f"{file.path}:{line.number}")


@signal(57, "adds code that nothing uses", "Wire it in, or file that.", reads_diff=True)
def unused_module(case: Case) -> Finding | None:
    """A part of an open epic is often wired in by a later part."""
    is_a_step = any(parent.live for parent in case.relations.parents)
    is_a_step = is_a_step or says(case.item.title, _IS_GROUNDWORK)
    if not case.item.finished or is_a_step or not (modules := new_modules(case)):
        return None
    edited = (file for file in case.evidence.files if file.is_code() and not file.created)
    written = "\n".join(line.text for file in edited for line in file.lines)
    for file in modules:
        if not any(name in written for name in (module_name(file.path), *declarations(file))):
            text = f"This adds {file.path}, and changes no older code to use it."
            return minor(about_unused(file, text))
    return None


@signal(45, "removes what the docs may still name", "Bring the docs up to date.", reads_diff=True)
def stale_reference(case: Case) -> Finding | None:
    evidence = case.evidence
    files = [file for file in evidence.files if not file.generated and not file.is_test()]
    gone = [file.old_path or file.path for file in files if file.deleted or file.old_path]
    ignores = evidence.net(ADDED, lambda file: file.path.endswith(".gitignore")) if gone else []
    ignored = {line.text.strip("/ ") for _, line in ignores}
    # A file that is only taken out of git is still there for those who read the docs.
    gone = [
        p for p in gone if not any(fnmatchcase(n, g) for g in ignored for n in (p, basename(p)))
    ]
    if removed := _names_on(evidence, REMOVED):
        kept = _names_on(evidence, ADDED)
        gone += [name for name in removed if name not in kept and _IS_A_NAME.search(name)]
    if not (names := list(dict.fromkeys(gone))):
        return None
    text = f"This removes {listing(names, 2)}."
    return Finding(text, names[0], "diff", minor=True, names=tuple(names))


def _names_on(evidence: Evidence, sign: str) -> dict[str, None]:
    """The public names that these lines declare, and the options that they read."""
    texts = [line.text[:400] for _, line in evidence.lines(sign, is_product_code)]
    declared = map(re.compile(DECLARATION).match, (t for t in texts if t[:1].isalpha()))
    read = (re.search(READS_AN_OPTION, t) for t in texts if "env" in t or "--" in t)
    return dict.fromkeys(found[1] for found in (*read, *declared) if found)


def is_kept_current(path: str, line: str) -> bool:
    """Whether a reader would take this line of this file for how things are today."""
    is_read = paths.is_doc(path) and path.endswith((".md", ".mdx", ".rst", ".adoc"))
    return is_read and not _IS_A_RECORD.search(path) and not _TELLS_OF_ITS_GOING.search(line)
