"""Signals about auth, secrets and handling other people's data."""

import re
from collections.abc import Sequence

from gembawalk.domain.base.secrets import find_secrets, redact
from gembawalk.domain.base.secrets.assignments import BY_ITS_NAME
from gembawalk.domain.base.text import capital, count, listing, without_escapes
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import says, sentence
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.auth import AUTH_LABEL, names_auth
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import Stage
from gembawalk.domain.work.paths import is_test
from gembawalk.domain.work.secrets import CommittedSecret, in_history

_AUTH_TOPICS = (
    r"auth[nz]?\b|authenticat|authori[sz]ation",
    r"oauth|oidc|sso\b|saml",
    r"log-?in\b|sign[- ]in\b",
    r"password|2fa|mfa\b",
    r"jwt|session (cookie|token)|(access|refresh) token",
    r"csrf|rbac",
)
AUTH_WORDS = "|".join(_AUTH_TOPICS)
_HOLDS_FIXTURES = r"(?:^|/)(?:evals?|fixtures|mocks?|testdata)/"


IF_NOT_A_SECRET = "If it is no secret: gembawalk secrets dismiss SECRET --reason TEXT"


def needs_rotating(secrets: Sequence[CommittedSecret]) -> str:
    if len(secrets) == 1:
        return "Deleting the line does not take it out of history: it has to be rotated."
    return "Deleting the lines does not take them out of history: each has to be rotated."


def where_they_are(secrets: Sequence[CommittedSecret]) -> str:
    if len(secrets) == 1:
        return f"{capital(secrets[0].kind)} is in {secrets[0].path}"
    return f"{len(secrets):,} secrets are in {listing([*dict.fromkeys(s.path for s in secrets)])}"


def _add_auth_label(case: Case) -> Action | None:
    proposable = case.item.tracked and not case.auth and not case.not_auth
    return Action(Kind.LABEL, case.item.id, AUTH_LABEL) if proposable else None


@signal(
    100,
    "a secret in the diff",
    "Rotate the secret, then record that: gembawalk review {item} --persona {persona} "
    f"--rotated --note TEXT. {IF_NOT_A_SECRET}",
    reads_diff=True,
)
def secret_in_diff(case: Case) -> Finding | None:
    # The scan covers the children's commits too, which the evidence may have been cut down from.
    shas = {commit.sha for commit in (*case.evidence.claimed, *case.evidence.replaced)}
    if not (secrets := [each for each in case.scan.secrets if each.sha in shas]):
        return None
    first, committed = secrets[0], in_history(secrets)
    advice = needs_rotating(committed) if committed else "Take it out before this is committed."
    title = f"Rotate the secret in {first.path}"
    rotate = Action(Kind.FOLLOW_UP, case.item.id, title) if committed else None
    text = f"{where_they_are(secrets)}. {advice}"
    is_made_up = all(map(_could_be_a_fixture, secrets))
    remedy = _add_auth_label(case) or rotate
    return Finding(text, first.quote, first.where, remedy, minor=is_made_up)


def _could_be_a_fixture(secret: CommittedSecret) -> bool:
    """Only the name that it is given marks it as a secret, and it stands among tests or trials."""
    is_among_tests = is_test(secret.path) or re.search(_HOLDS_FIXTURES, secret.path) is not None
    return secret.kind == BY_ITS_NAME and is_among_tests


@signal(90, "a secret in the ticket", "Rotate the secret, and edit it out.")
def secret_in_ticket(case: Case) -> Finding | None:
    text = "\n".join([case.item.prose, *(comment.text for comment in case.item.comments)])
    if not (found := find_secrets(text)):
        return None
    kind, secret = found[0]
    # Redaction keeps every line in its place, and needs them all to see what marks a secret.
    line = redact(text).split("\n")[without_escapes(text).partition(secret)[0].count("\n")]
    return Finding(f"{capital(kind)} is pasted in the ticket, for anyone who can read it.", line)


@signal(
    66,
    "auth work with no current review",
    "Review the diff, then record that: gembawalk review {item} --persona {persona} --note TEXT",
)
def unreviewed_auth(case: Case) -> Finding | None:
    if not case.auth or any(review.diff in case.fingerprints for review in case.reviews):
        return None
    text = (
        "The diff has changed since the last review of this auth work."
        if case.reviews
        else "No review is recorded for this auth work."
    )
    if commits := case.evidence.commits:
        return Finding(text, commits[-1].subject, commits[-1].sha[:7])
    return Finding(text, case.item.title)


@signal(67, "auth work begun, and not yet reviewed", "Review the diff, and record that.")
def auth_awaits_review(case: Case) -> Finding | None:
    commits = len(case.evidence.commits)
    if (not commits and case.item.stage is Stage.WAITING) or not case.item.live:
        return None
    if not (found := unreviewed_auth(case)):
        return None
    landed = f"{count(commits, 'commit has', 'commits have')} landed. " if commits else ""
    has_code = any(file.is_code() for file in case.evidence.own.files)
    # An epic's label would put the same note on each of its children. The gate says it there.
    is_inherited = case.relations.auth_through not in ("", case.item.id)
    is_inherited = is_inherited and not says(case.item.title, AUTH_WORDS)
    return Finding(
        landed + found.text, found.quote, found.where, minor=is_inherited or not has_code
    )


@signal(64, "looks like auth work, and has no auth label", "Label it auth, or mark it as not auth.")
def unlabelled_auth(case: Case) -> Finding | None:
    item = case.item
    if not item.live or not (label := _add_auth_label(case)):
        return None
    text = "This reads as auth work but has no auth label, so it could close with no review."
    if says(item.title, AUTH_WORDS):
        return Finding(text, item.title, remedy=label)
    if path := next(
        (f.path for f in case.evidence.files if f.is_code() and names_auth(f.path)), None
    ):
        return Finding(text, path, "diff", label, minor=item.type == "epic")
    # One passing mention is common in long tickets; several different ones are not.
    quote = sentence(item.prose, AUTH_WORDS)
    if quote and sum(says(item.prose, topic) for topic in _AUTH_TOPICS) >= 3:
        return Finding(text, quote, remedy=label, minor=True)
    return None
