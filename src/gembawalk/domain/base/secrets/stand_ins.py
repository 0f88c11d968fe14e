"""Tell a secret that looks real from a placeholder, a fixture, an example or a public value."""

import binascii
import re
import string
from base64 import urlsafe_b64decode

from gembawalk.domain.base.secrets.randomness import is_mostly_random

_MAX_JUDGED_LENGTH = 2000
_MIN_RUN = 7

_PLACEHOLDER = (
    r"(?i:example|change[-_]?(?:me|this)|replace[-_]?me|your[-_]|placeholder|dummy|sample"
    r"|redacted|not[-_]?a?[-_]?real|deadbeef|abc123|a1b2c3d4|1a2b3c4d)"
    r"|[Ff]ake|FAKE|[Mm]ock|MOCK|xxxx|XXXX|\*\*\*|\.\.\.|…|\$\{|\{\{|^<.*>$|^\{\w+\}$|^%\(|^\$[a-z_]+$"
)
# The start of what vendors and standards print in their own documentation: Stripe's test key, GitHub's
# token, two UUIDs, the claims of jwt.io's token, the two tokens of the OAuth standard, and the
# subscription in the Web Push guides.
_DOCUMENTED = (
    r"4eC39HqLyjWD|16C7e42F292c|550e8400-e29b|123e4567-e89b|eyJzdWIiOiIxMjM0NTY3ODkw"
    r"|2YotnFZFEjr1|tGzv3JOkF0XG|tBHItJI5svbp"
)
# Public keys, checksums, hashed passwords, addresses and paths.
_PUBLIC = (
    r"pk_(?:live|test)_|ssh-(?:rsa|ed25519)|AAAA[BC]3Nza|age1|sha\d{1,3}[-:=]|h1:|\$(?:2[aby]|argon2\w*|[156])\$"
    r"|0x[0-9a-fA-F]{40}$|\w{2,12}://|data:|arn:|[.~]{0,2}/[a-z._-]+/|.*\.(?:json|pem|txt|ya?ml|js|png)$"
)
# Names that end like a credential's, but are for something that gives no access.
_NOT_A_CREDENTIAL = (
    r"public|publishable|(?:^|[_.-])pub[_.-]?key|existing|bypass"
    r"|^timestamp_secret$"  # in a saved web page, it signs the time at which a form was served
    r"|(?:page|next|continuation|cursor|sync|csrf|xsrf|authenticity|idempotency|lock)[_.-]?token$"
    r"|(?:^|\.|cache|idempotency|dedupe?|partition|sort|primary|foreign|row|object|storage|s3|site"
    r"|lock|file|item|gpg|host|index|lookup|map|routing|unique|data)[_.-]*key$"
)
_RUNS = re.compile(
    "|".join(
        row[start : start + _MIN_RUN]
        for row in [string.ascii_lowercase, "01234567890", "9876543210", "qwertyuiop", "asdfghjkl"]
        for start in range(len(row) - _MIN_RUN + 1)
    )
)


def names_no_credential(name: str) -> bool:
    return re.search(_NOT_A_CREDENTIAL, name) is not None


def is_stand_in(value: str) -> bool:
    """Whether `value` shows by itself that it opens nothing."""
    value = value[:_MAX_JUDGED_LENGTH]
    return bool(
        re.search(_PLACEHOLDER, value)
        or re.search(_DOCUMENTED, value)
        or re.match(_PUBLIC, value)
        or _RUNS.search(value.lower())
    )


def looks_real(value: str) -> bool:
    """Whether `value` looks as if a machine drew it, to be a secret."""
    if " " in value or is_stand_in(value):
        return False
    if value.startswith("eyJ") and "." in value:  # only a token's signature is secret
        return is_mostly_random(value.rpartition(".")[2])
    if decoded := _as_text(re.sub(r"^[a-z]{2,8}_", "", value)):
        return any(not is_stand_in(each) and is_mostly_random(each) for each in decoded.split())
    return is_mostly_random(value[:_MAX_JUDGED_LENGTH])


def looks_chosen(value: str) -> bool:
    """Whether `value` could be a password that a person made up to meet the usual rules."""
    value = _as_text(value) or value
    mixed = all(re.search(each, value) for each in ("[a-z]", "[A-Z]", "[0-9]"))
    return mixed and len(set(value)) >= 8 and " " not in value and not is_stand_in(value)


def _as_text(value: str) -> str:
    """What `value` says if it is words in base64, as in a Basic header or a Kubernetes Secret."""
    if not re.fullmatch(r"[\w+/-]{12,400}={0,2}", value, re.ASCII):
        return ""
    try:
        decoded = urlsafe_b64decode(value + "==").decode("ascii").strip()
    except (binascii.Error, UnicodeDecodeError):
        return ""
    return decoded if decoded.isprintable() and len(set(decoded)) > 3 else ""
