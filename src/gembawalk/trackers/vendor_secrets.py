"""Find tokens in hundreds of vendors' formats, with Kingfisher's rules.

Only its offline scan is used. Its validation and revocation would send a secret to its vendor.
"""

import re
import threading
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import platformdirs

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.secrets import Secret
from gembawalk.domain.base.text import without_escapes

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_PACKAGE = "kingfisher-secret-scanner"
# Rules for values that are meant to be public.
_UNUSED_RULES = r"-id$|-pub-|-public-key|posthog-project|browser-api|client-sdk"
_KINDS = {
    "curl-auth-header": "a token in a command",
    "curl-auth-user": "a password in a command",
    "generic-credential-uri": "a password in a URL",
    "jwt": "a signed token",
    "jwt-base64": "a signed token",
}
_SPELLINGS = {
    word.lower(): word
    for word in [
        "API",
        "AWS",
        "CI",
        "GCP",
        "GitHub",
        "GitLab",
        "npm",
        "OAuth",
        "OpenAI",
        "PyPI",
        "URL",
    ]
} | {"pat": "token"}
# Some rules have their words run together: `herokuplatformkey`.
_RUN_TOGETHER = r"(?<=\w)(?:api|access|app|platform|project|org|credentials|secret|pat(?=org)).*"


class VendorScanner:
    """Its methods block, so call them in a thread. The library lets other threads run meanwhile."""

    def __init__(self, cache_folder: Path) -> None:
        self._cache_folder = cache_folder
        self._scanner: Scanner | None = None
        self._lock = threading.Lock()

    def needs_slow_setup(self) -> bool:
        """Whether the next scan must first compile the rules, which takes some seconds."""
        return self._scanner is None and not any(self._rules_folder().glob("*.vscdb"))

    def set_up(self) -> None:
        """Load the rules ahead of the first scan."""
        self._loaded()

    def scan(self, texts: Iterable[str]) -> list[list[Secret]]:
        """The matches in each text, in order. `secrets_in_file` says which of them are findings."""
        return [self._scan(text) if text else [] for text in texts]

    def _scan(self, text: str) -> list[Secret]:
        # With a path, the library would pass over folders such as vendor/. With many null bytes, it
        # would read the text as UTF-16.
        data = without_escapes(text).replace("\0", " ").encode(errors="replace")
        # The domain reads private keys itself. The library's time grows as the square of their headers.
        data = re.sub(rb"(?i)-----(?=begin)", b"     ", data)
        matches = [found for found in self._loaded().scan(data) if found.visible]
        matches.sort(key=lambda found: (found.location["start_offset"], found.rule_id))
        return [
            Secret(_kind(rule), found.location["line"], found.secret)
            for found in matches
            if not re.search(_UNUSED_RULES, rule := _rule_name(found.rule_id))
        ]

    def _rules_folder(self) -> Path:
        """Each version has its own folder, since another version's rules would be compiled again."""
        from importlib.metadata import PackageNotFoundError, version

        try:
            return self._cache_folder / f"kingfisher-{version(_PACKAGE)}"
        except PackageNotFoundError:
            raise GembaError(f"vendors' tokens cannot be checked; install {_PACKAGE}") from None

    def _loaded(self) -> "Scanner":
        with self._lock:
            if self._scanner is None:
                folder = self._rules_folder()
                from kingfisher_sdk import DetectionPolicy, Rules, Scanner

                # A repository is untrusted, so no comment in it may switch a rule off.
                policy = DetectionPolicy(inline_ignores=False, markup_context=False)
                self._scanner = Scanner(Rules(cache_dir=folder), base64=False, policy=policy)
            return self._scanner


_scanner_for = cache(VendorScanner)


def users_scanner() -> VendorScanner:
    """Return this process's one scanner. Its compiled rules serve all of the user's workspaces."""
    return _scanner_for((platformdirs.user_cache_path("gembawalk") / "vendor-rules").resolve())


def _rule_name(rule_id: str) -> str:
    if rule_id.startswith("veles."):
        return re.sub(_RUN_TOGETHER, "", rule_id.rpartition("/")[2]) + "-credential"
    return rule_id.split(".")[1]


def _kind(rule: str) -> str:
    """The rule's name in plain words: `groq-api-key` is "a Groq API key"."""
    if rule in _KINDS:
        return _KINDS[rule]
    vendor, *rest = rule.split("-")
    words = [_SPELLINGS.get(vendor, vendor.capitalize()), *(_SPELLINGS.get(n, n) for n in rest)]
    return " ".join(["an" if re.match(r"[AEIOX]|Un|Up|npm", words[0]) else "a", *words])
