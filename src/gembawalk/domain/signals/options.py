"""The signal for a new flag or environment variable that the docs leave out."""

import re

from gembawalk.domain.base.text import listing
from gembawalk.domain.signals.omissions import IS_TOOLING, KEEPS_BEHAVIOUR
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import Hit, at_line, introduced, minor, names_in, says
from gembawalk.domain.work import paths
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import REMOVED, FileDiff
from gembawalk.domain.work.public_names import is_product_code

READS_AN_OPTION = (
    r"""(?:(?:add_argument|[oO]ption)\(["']|environ(?:\.get\(|\[)["']|[gG]etenv\(["']"""
    r"""|env::var(?:_os)?\("|process\.env(?:\.|\[["']))(--[a-z][\w-]+|[A-Z][A-Z0-9_]{3,})"""
)
_ONLY_SHOWS = r"\b([pP]rint(f|ln)?|(log|logger|console)\.\w+)\("
_SET_BY_THE_SYSTEM = (
    r"PATH|HOME|USER(NAME|PROFILE)?|SHELL|(COLOR)?TERM\w*|LANG|EDITOR|VISUAL|PAGER|TMPDIR|NO_COLOR"
    r"|PORT|GOOGLE_CLOUD_PROJECT|OUT_DIR|TARGET"
    r"|NODE_ENV|(LOCAL)?APPDATA|DISPLAY|TMUX\w*|COLUMNS|LINES|(XDG|GITHUB|GAE|LC|SSH|PYTEST)_\w+"
    r"|CLAUDE_(PROJECT|PLUGIN)_\w+|(RUNNER|VSCODE|CARGO|VITEST|JEST)_\w+"
)
_IS_FOR_DEVELOPERS = r"(?i)(^|[_-])(debug|test|trace|dev|build|internal|mock|fake|e2e)([_-]|$)"
_IS_FINE_TUNING = r"_(ttl|timeout|interval|delay|retries|ms|sec(ond)?s|size|bytes)(_|$)"
_A_DEFAULT = r"""["']?(?:, *(?!["']{2}|None)\S|[)\]]* *(?:\|\||\?\?|or) +(?!["']{2}))"""
_CONNECTS_OR_GUARDS = r"^--|(^|_)(URL|HOST|KEY|TOKEN|SECRET|PASSWORD|ORIGINS?|LIMIT)$"


@signal(44, "a new option, and no docs changed", "Describe it in the docs.", reads_diff=True)
def undocumented_option(case: Case) -> Finding | None:
    if any(paths.is_doc(path) or paths.is_secret_template(path) for path in case.evidence.paths):
        return None
    if not (hits := new_options(case)):
        return None
    for_users = list(filter(is_for_users, hits))
    found = about_options(for_users or hits, "no page of the docs changed")
    return minor(found, not for_users or says(case.item.title, f"{KEEPS_BEHAVIOUR}|debugging"))


def new_options(case: Case) -> list[Hit]:
    hits = [
        hit
        for hit in introduced(case, READS_AN_OPTION, is_product_code)
        if not re.fullmatch(_SET_BY_THE_SYSTEM, hit.match[1])
        and not re.search(_ONLY_SHOWS, hit.line.text[: hit.match.start()])
        and not re.match(r"""["']?\]? *=[^=]""", hit.line.text[hit.match.end() :])
    ]
    # A name on a line that the change removes was there already, however it was read then.
    old = "\n".join(n.text for _, n in case.evidence.net(REMOVED, FileDiff.is_code)) if hits else ""
    known = set(re.findall(r"[\w-]+", old))
    return [hit for hit in hits if hit.match[1] not in known]


def is_for_users(hit: Hit) -> bool:
    """Whether a user would have to know of it, as they need not of a second name or of fine tuning."""
    is_an_alias = re.search(r"(\bor|\|\||\?\?) [\w.]*$", hit.line.text[: hit.match.start()])
    is_obscure = re.search(f"{_IS_FOR_DEVELOPERS}|{_IS_FINE_TUNING}", hit.match[1])
    has_a_default = re.match(_A_DEFAULT, hit.line.text[hit.match.end() :])
    is_optional = has_a_default and not re.search(_CONNECTS_OR_GUARDS, hit.match[1])
    return not (re.search(IS_TOOLING, hit.path) or is_an_alias or is_obscure or is_optional)


def about_options(hits: list[Hit], what_is_missing: str) -> Finding:
    first = hits[0]
    names = listing(names_in([hit for hit in hits if hit.path == first.path]))
    return at_line(
        f"{first.path} now reads {names}, but {what_is_missing}.", first.path, first.line
    )
