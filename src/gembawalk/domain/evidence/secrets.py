"""Find the secrets that a commit adds."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby

from gembawalk.domain.base.secrets import REDACTED, Secret, opens_a_key, redact, secrets_in_file
from gembawalk.domain.base.text import digest, shorten, without_escapes
from gembawalk.domain.work.evidence import ADDED, GAP, REMOVED, Commit, FileDiff, Line
from gembawalk.domain.work.secrets import CommittedSecret

VendorScan = Callable[[Iterable[str]], list[list[Secret]]]

_KEY_LINES = 4
"""A key's header is the same for every key, so the start of its body tells them apart."""
_MAX_LINE_LENGTH = 2000


def secrets_added(commit: Commit, vendor_scan: VendorScan | None = None) -> list[CommittedSecret]:
    """Each hunk is read whole, since a name or a key's header may be on a line that was kept."""
    found: list[CommittedSecret] = []
    for file in commit.files:
        hunks = list(_new_hunks(file))
        texts = ["\n".join(line.text for line in hunk) for hunk in hunks]
        matches = vendor_scan(texts) if vendor_scan and texts else [[] for _ in texts]
        for hunk, text, vendors in zip(hunks, texts, matches, strict=True):
            found += _added(commit, file, hunk, secrets_in_file(file.path, text, vendors))
    return found


def _new_hunks(file: FileDiff) -> Iterator[list[Line]]:
    """Yield each hunk that adds something, as it reads after the change."""
    for is_gap, lines in groupby(file.lines, lambda line: line.sign == GAP):
        hunk = [] if is_gap else [line for line in lines if line.sign != REMOVED]
        if any(line.sign == ADDED for line in hunk):
            yield hunk


def _added(
    commit: Commit, file: FileDiff, hunk: list[Line], secrets: list[Secret]
) -> Iterator[CommittedSecret]:
    for number, group in groupby(secrets, lambda secret: secret.line):
        line, on_line = hunk[number - 1], list(group)
        quote = REDACTED if file.withheld else _quote(line, on_line)
        for secret in on_line:
            key_lines = _key_lines(file, hunk, number - 1) if opens_a_key(secret.text) else ()
            # A key's body can be replaced under a header that stays, unless it is all on one line.
            body = () if "-----END" in line.text else key_lines
            if any(each.sign == ADDED for each in (line, *body)):
                yield CommittedSecret(
                    _fingerprint(secret, key_lines),
                    secret.kind,
                    file.path,
                    line.number,
                    quote,
                    commit.sha,
                    commit.at,
                    _fingerprint(secret, [line]) if key_lines and file.binary else "",
                )


def _key_lines(file: FileDiff, hunk: list[Line], header: int) -> Sequence[Line]:
    """Recorded rotations hold the lines that follow an added header in the diff, of any sign."""
    if hunk[header].sign != ADDED:
        return hunk[header : header + _KEY_LINES]
    start = file.lines.index(hunk[header])
    return file.lines[start : start + _KEY_LINES]


def _fingerprint(secret: Secret, key_lines: Sequence[Line]) -> str:
    return digest(secret.text, [line.text.strip() for line in key_lines])


def _quote(line: Line, secrets: Sequence[Secret]) -> str:
    text = without_escapes(line.text)
    if len(text) > _MAX_LINE_LENGTH or any(opens_a_key(secret.text) for secret in secrets):
        return REDACTED
    for secret in secrets:
        text = text.replace(secret.text.partition("\n")[0], REDACTED)
    return shorten(redact(text), 160)
