"""The secrets that commits have added, and what the operator has said of them."""

from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec import Struct

SECRET_CHECK = "secret_in_diff"

How = Literal["rotated", "dismissed", "reopened"]


class CommittedSecret(Struct, frozen=True):
    """Where a secret was added. The secret itself is never kept."""

    fingerprint: str
    """It is the same wherever the same secret is written."""
    kind: str
    path: str
    line: int
    quote: str
    """The line, redacted."""
    sha: str
    at: float
    header_fingerprint: str = ""
    """Version 0.1 knew a key in a binary file by its header alone, which every such key shares."""
    uncommitted: bool = False
    """It is only in a worktree, so taking it out is enough."""

    def is_among(self, settled: Mapping[str, float]) -> bool:
        """`settled` gives the time at which each fingerprint was rotated or dismissed."""
        return self.fingerprint in settled or self.at < settled.get(self.header_fingerprint, 0)

    @property
    def id(self) -> str:
        return f"s-{self.fingerprint[:8]}"

    @property
    def where(self) -> str:
        return f"{self.path}:{self.line}"

    def __str__(self) -> str:
        return f"{self.id} {self.kind} in {self.where}"

    @property
    def in_full(self) -> str:
        commit = "not committed" if self.uncommitted else f"commit {self.sha[:7]}"
        return f"{self}, {commit}: {self.quote}"


def in_history(secrets: Iterable[CommittedSecret]) -> list[CommittedSecret]:
    """These have to be rotated."""
    return [each for each in secrets if not each.uncommitted]


class Scan(Struct, frozen=True):
    """What the search for secrets found in some commits."""

    secrets: tuple[CommittedSecret, ...] = ()
    """Each secret once, even if a later commit deleted it, unless it is rotated or dismissed."""
    incomplete_reason: str = ""
    """Why there may be more, if a commit was not scanned."""
    pending: bool = False
    """A commit has yet to be scanned, and nobody waited for that."""


class SecretRuling(Struct, frozen=True):
    """The operator's word on one secret, wherever it is written. The latest one stands."""

    id: str
    """The secret's fingerprint."""
    how: How
    reason: str
    where: str
    by: str
    at: float
