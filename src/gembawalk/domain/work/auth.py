"""What counts as auth work."""

import re
from collections.abc import Iterable

AUTH_LABEL = "auth"
_AUTH_WORDS = (
    "auth authn authz authentication authorization authorisation oauth oauth2 oidc saml sso mfa "
    "2fa jwt rbac acl iam security secret secrets credential credentials"
)
_AUTH_PARTS = frozenset(_AUTH_WORDS.split())


def names_auth(name: str) -> bool:
    """Whether a whole part of a label or path is an auth word: `area:authz`, not `author`."""
    return not _AUTH_PARTS.isdisjoint(re.split(r"[\W_]+", name.lower()))


def auth_label(labels: Iterable[str]) -> str | None:
    return next(filter(names_auth, labels), None)
