"""A fault in a commit that several items share is one objection, whichever of them meets it."""

from collections.abc import Callable

from msgspec.structs import replace

from gembawalk.domain.base.text import digest, listing
from gembawalk.domain.gates.rule import Objection
from gembawalk.domain.signals import Finding
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import Commit, Evidence


def once_for_all(
    objection: Objection, found: Finding, signal: Callable[[Case], Finding | None], case: Case
) -> Objection:
    """Tie the objection to the commits at fault, if they are all shared.

    It is then filed once, and one override covers it on each of those items.
    """
    evidence = case.evidence
    if not any(commit.shared_with for commit in evidence.commits):
        return objection

    def is_at_fault(commit: Commit) -> bool:
        alone = replace(evidence, commits=(commit,), replaced=(), with_set_aside=())
        return signal(replace(case, evidence=alone)) is not None

    at_fault = tuple(filter(is_at_fault, evidence.commits))
    shared = {commit.sha for commit in at_fault if commit.shared_with}
    blamed = {commit.sha for commit in at_fault} | {each.sha for each in objection.secrets}
    if not at_fault or blamed != shared:
        return objection
    others = list(dict.fromkeys(name for commit in at_fault for name in commit.shared_with))
    change = Evidence(at_fault).fingerprint
    secrets = sorted(each.fingerprint for each in objection.secrets)
    return replace(
        objection,
        reason=f"{objection.reason} That work is shared with {listing(others)}.",
        inputs=digest(change, found.text, found.basis, secrets, case.scan.incomplete_reason),
        also_known_as=((objection.id, objection.inputs), *objection.also_known_as),
        items=(*objection.items, *others),
        shared_change=change,
    )
