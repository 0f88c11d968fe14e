"""List the secrets that would hold a gate, and record that one is rotated or is no secret."""

from collections.abc import Sequence

from gembawalk.core.backlog import release, work
from gembawalk.core.evidence import scanning, secret_status
from gembawalk.core.gates import violations
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError, NotFoundError, required
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.work.actions import bounded
from gembawalk.domain.work.secrets import CommittedSecret, How, Scan, SecretRuling
from gembawalk.store import gates

_EVENTS = {
    "rotated": EventType.SECRET_ROTATED,
    "dismissed": EventType.SECRET_DISMISSED,
    "reopened": EventType.SECRET_REOPENED,
}


async def listed(session: Session, item: str | None = None) -> Scan:
    """Return an item's secrets or, with no item, those committed since the last release."""
    if item is None:
        scan = (await release.unreleased(session, (await work.project(session)).last_tag)).scan
    else:
        case = await work.case(session, await work.find(session, item))
        scan = Scan(
            case.scan.secrets, case.evidence.incomplete_reason or case.scan.incomplete_reason
        )
    await secret_status.mark_shown(session, scan.secrets)
    return scan


async def rule_on(
    session: Session, ids: Sequence[str], how: How, reason: str
) -> list[SecretRuling]:
    """Record the ruling for all of the secrets, or for none if an id is wrong."""
    session.must_be_the_operator("rule on a secret")
    reason = redact(bounded(required(reason, "the reason"), "the reason").strip())
    session.must_be_writable()
    secrets = [await _find(session, each) for each in dict.fromkeys(ids)]
    # The latest ruling stands, so this one has to follow those from a clock that runs ahead.
    earlier = await secret_status.last_word(session, {each.fingerprint for each in secrets})
    actor, now = session.caller.actor, max(session.now(), earlier + 0.001)
    rulings = [SecretRuling(s.fingerprint, how, reason, s.where, actor, now) for s in secrets]
    async with session.db.transaction():
        for secret, ruling in zip(secrets, rulings, strict=True):
            await gates.add_ruling(session.db, ruling)
            await session.log(_EVENTS[how], id=secret.id, where=secret.where, reason=reason)
        await violations.clear_settled_bypasses(session)
    await violations.release(session)
    return rulings


async def _find(session: Session, typed: str) -> CommittedSecret:
    if not (found := await scanning.look_up(session, typed.strip().lower())):
        raise NotFoundError(f"there is no secret '{typed}'; `gembawalk secrets` lists them")
    if len(found) > 1:
        raise GembaError(f"more than one secret is called {typed}; override the hold instead")
    return found[0]
