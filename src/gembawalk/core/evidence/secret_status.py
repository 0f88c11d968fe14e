"""Which secrets are settled, by rotation or dismissal, and which the operator has been shown."""

from collections.abc import Collection

from gembawalk.core.evidence import scanning
from gembawalk.core.session import Session
from gembawalk.domain.work.secrets import SECRET_CHECK, CommittedSecret
from gembawalk.store import gates, values


async def checkers(session: Session) -> list[str]:
    """List the personas whose purview checks for secrets. Only their reviews record a rotation."""
    personas = (*session.roster.personas, *await values.ACCEPTED_ROSTER.get(session.db))
    found = (each.id for each in personas if each.purview and each.purview.has_check(SECRET_CHECK))
    return list(dict.fromkeys(found))


async def _rulings(session: Session) -> list[tuple[float, str, bool]]:
    """List the time and fingerprint of each ruling, and whether it settles the secret."""
    said = [(each.at, each.id, each.how != "reopened") for each in await gates.rulings(session.db)]
    if reviews := await gates.reviews_with_rotations(session.db):
        counted = await checkers(session)
        said += [(r.at, name, True) for r in reviews if r.persona in counted for name in r.rotated]
    return sorted(said)


async def last_word(session: Session, fingerprints: Collection[str]) -> float:
    """Return when any of these secrets was last ruled on, or 0."""
    return max((at for at, name, _ in await _rulings(session) if name in fingerprints), default=0)


async def settled(session: Session) -> dict[str, float]:
    """Return when each settled fingerprint was settled. That holds on every item alike."""
    latest = {name: (at, is_settled) for at, name, is_settled in await _rulings(session)}
    return {name: at for name, (at, is_settled) in latest.items() if is_settled}


async def mark_shown(session: Session, secrets: Collection[CommittedSecret]) -> None:
    """This is kept in the cache, since `gate check` shows secrets and may change no state."""
    if secrets and not session.caller.is_agent:
        async with (db := await scanning.results(session)).transaction():
            await db.insert("shown_secrets", [(each.fingerprint,) for each in secrets])


async def shown(session: Session) -> set[str]:
    """Return the fingerprints of the secrets that the operator has been shown."""
    return set(await (await scanning.results(session)).column("SELECT * FROM shown_secrets"))
