"""What kind of file a path is, going by its name."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

SUMMARY_FOLDER = "docs/walks"
RECORD_FILE = ".gemba/record.toml"
_BEADS_DATA = [
    "*.jsonl*",
    "*.db*",
    "*dolt*",
    "*.lock",
    "*.log",
    "*.pid",
    "backup/*",
    "daemon-error",
    "export-state*",
]
_BEADS_DATA += ["metadata.json", "last-touched", ".local_version", "*sync-state.json", "redirect"]
BOOKKEEPING = (*(f".beads/{glob}" for glob in _BEADS_DATA), f"{SUMMARY_FOLDER}/*", RECORD_FILE)
"""Globs for the records about the work, which are neither evidence nor uncommitted work.

Beads' hooks, settings and formulas are written by people and can do harm, so they are work.
"""


def is_bookkeeping(path: str) -> bool:
    return path.startswith((".", "docs/")) and any(fnmatchcase(path, glob) for glob in BOOKKEEPING)


@lru_cache(1 << 14)
def _like(pattern: str, path: str) -> bool:
    return re.search(pattern, path, re.IGNORECASE) is not None


@lru_cache(1 << 16)
def is_test(path: str) -> bool:
    if not re.search("test|spec|e2e", path.casefold()):  # most paths, and a quicker search
        return False
    # No runner of Python or Go collects such a name, so only a folder can make it a test.
    if _like(r"_specs?\.(py|go)$|_tests\.go$|(^|/)(src|lib)/.*_tests\.py$", path):
        path = path.rpartition(".")[0]
    return _like(
        r"(^|/)(tests?|specs?|__tests__|e2e|testdata)/|(^|/)(test_|conftest)|[._-](test|spec)s?\.\w+$"
        r"|(^|/)tests?\.(rs|py|zig)$",
        path,
    ) or bool(re.search(r"[a-z]Tests?\.\w+$", path))


def is_program(path: str) -> bool:
    return _like(
        r"\.(py|[cm]?[jt]sx?|go|rs|rb|java|kt|swift|cs|php|c|cc|cpp|h|hpp|scala|exs?|sh|vue|svelte"
        r"|zig)$",
        path,
    )


def is_doc(path: str) -> bool:
    """A package of Go, Rust or Java may be called `doc` too."""
    return _like(r"\.(md|mdx|rst|adoc)$|(^|/)docs?/(?!.*\.(go|rs|java)$)", path)


def is_markup(path: str) -> bool:
    return _like(r"\.(html?|[jt]sx|vue|svelte|erb|j2|jinja2?)$", path)


def is_generated(path: str) -> bool:
    """This is only a guess. `FileDiff.generated` first asks what the project says."""
    return _like(
        r"\.(lock|snap|svg|map|raw)$|\.min\.\w+$|-lock\.(json|yaml)$|(^|/)go\.sum$"
        r"|(^|/)(vendor|node_modules|dist|third_party|site-packages|\.?venv)/",
        path,
    )


def is_manifest(path: str) -> bool:
    return _like(
        r"(^|/)(requirements[\w.-]*\.txt|pyproject\.toml|package\.json|go\.mod|cargo\.toml|gemfile)$",
        path,
    )


def is_pipeline(path: str) -> bool:
    return _like(
        r"^\.(github/workflows|circleci|ci)/|(^|/)(\.gitlab-ci\.yml|jenkinsfile|dockerfile)$|\.tf$",
        path,
    )


_TEMPLATE = r"[._-](example|sample|template|dist)"


def is_secret_template(path: str) -> bool:
    """A file such as `.env.example`, which shows what a secret file should hold."""
    original = re.sub(rf"(?i){_TEMPLATE}\b", "", path)
    return original != path and is_secret_file(original)


def is_secret_file(path: str) -> bool:
    """A file whose whole purpose is to hold secrets. It is scanned here and sent nowhere."""
    return not _like(rf"({_TEMPLATE}|\.pub)$", path) and _like(
        r"(^|/)(\.env([._-][\w.-]+)?|\.flaskenv|\.dev\.vars|\.git-credentials|\.htpasswd"
        r"|\.envrc|\.netrc|\.npmrc|\.pypirc|\.pgpass|id_(rsa|dsa|ecdsa|ed25519)"
        r"|(credentials|secrets?)(\.(json|ya?ml|toml|ini|txt))?)$|\.(env|pem|key|p12|pfx|jks|tfvars)$",
        path,
    )


def is_media(path: str) -> bool:
    return _like(
        r"\.(png|jpe?g|gif|webp|ico|pdf|woff2?|[ot]tf|mp[34]|mov|wav|zip|gz|xz|jar|whl)$", path
    )
