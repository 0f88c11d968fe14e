"""Find secrets, and blank them out of anything that leaves the machine or is kept."""

from gembawalk.domain.base.secrets.findings import Secret, find_secrets, secrets_in_file
from gembawalk.domain.base.secrets.formats import could_be_in_a_key, opens_a_key
from gembawalk.domain.base.secrets.redaction import (
    ID_FIELDS,
    REDACTED,
    hide_credentials,
    redact,
    redact_all,
)

__all__ = [
    "ID_FIELDS",
    "REDACTED",
    "Secret",
    "could_be_in_a_key",
    "find_secrets",
    "hide_credentials",
    "opens_a_key",
    "redact",
    "redact_all",
    "secrets_in_file",
]
