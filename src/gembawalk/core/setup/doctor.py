"""Look over the set-up, and say what is wrong with it."""

import asyncio
from typing import Literal

from msgspec import Struct

from gembawalk.core.gates import roster, team_commands
from gembawalk.core.models import consent
from gembawalk.core.session import Session
from gembawalk.core.sources import sources
from gembawalk.core.sync.sync import sync
from gembawalk.core.writes import outbox
from gembawalk.domain.base.dates import ago
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import count
from gembawalk.domain.notes.note import provenance
from gembawalk.domain.personas.persona import PROJECT_MANAGER, Tier
from gembawalk.domain.prompts.prompts import Prompt

_PROBE_TOKENS = 1000  # enough for a model that always thinks


class Diagnosis(Struct, frozen=True):
    name: str
    state: Literal["ok", "warning", "error"]
    detail: str


async def examine(session: Session) -> list[Diagnosis]:
    await sync(session)
    workspace, db = session.workspace, session.db
    integrity = await db.value("PRAGMA integrity_check")
    where = str(workspace.root) if workspace.in_git else f"{workspace.root} (not in git)"
    found = [
        Diagnosis("workspace", "ok", where),
        Diagnosis("state", "ok", f"{workspace.database}, format {await db.version()}")
        if integrity == "ok"
        else Diagnosis("state", "error", f"{workspace.database} is damaged: {integrity}"),
        Diagnosis("cache", "ok", str(workspace.cache_dir)),
        Diagnosis("settings", "ok", str(workspace.user_dir)),
        *(Diagnosis("settings", "warning", warning) for warning in session.config.warnings),
    ]
    for source in await sources.states(session):
        age = f", data as of {ago(source.as_of, session.now())}" if source.as_of else ""
        detail = source.error or f"{count(source.items, 'item')}, {source.how}{age}"
        found.append(Diagnosis(source.name, "error" if source.error else "ok", detail))
        for warning in filter(None, (source.stale_reason, source.warning)):
            found.append(Diagnosis(source.name, "warning", warning))
    if waiting := await outbox.outstanding(session):
        detail = f"{count(len(waiting), 'action')} not yet in the tracker: {waiting[0].detail}"
        found.append(Diagnosis("actions", "warning", detail))

    found.append(Diagnosis("personas", "ok", f"{len(session.roster.personas)} loaded"))
    for problem in session.roster.problems:
        found.append(Diagnosis("personas", "error" if problem.broken else "warning", str(problem)))
    for loss in await roster.unconfirmed(session):
        found.append(Diagnosis("personas", "warning", f"waits for `persona accept`: {loss}"))
    theirs = (await team_commands.trust_request(session)).commands
    if theirs and not team_commands.trusted(session):
        detail = f"{count(len(theirs), 'command')} will not run before `gembawalk trust`"
        found.append(Diagnosis("trust", "warning", detail))
    return [*found, await _models(session)]


async def _models(session: Session) -> Diagnosis:
    status, how = await consent.status(session), consent.how_to_sign_in(session)
    if status.usable:
        return Diagnosis("models", "ok", f"on, at {status.endpoint}")
    if status.on:
        return Diagnosis("models", "warning", f"on, but with no credentials: {how}")
    usable = "`gembawalk models on` would use the credentials found"
    detail = usable if status.credentials else "no credentials"
    return Diagnosis("models", "ok", f"off, so notes come from rules; {detail}")


async def call_each_tier(session: Session) -> list[Diagnosis]:
    """Nothing of the workspace is sent, so this works before models are switched on."""
    from gembawalk.core.models import gateway

    if session.caller.offline:
        return [Diagnosis("live", "error", "--offline is given")]
    if not (await consent.status(session)).credentials:
        how = consent.how_to_sign_in(session)
        return [Diagnosis("live", "error", f"there are no credentials; {how}")]
    prompt = Prompt("You are the target of a connection test on a new set-up.", "Reply with: ok")

    async def try_tier(tier: Tier) -> Diagnosis:
        try:
            manager = session.roster.get(PROJECT_MANAGER)
            call = gateway.Call("probe", manager, tier, prompt, reply_cap=_PROBE_TOKENS)
            reply = await gateway.probe(session, call)
        except GembaError as error:
            return Diagnosis(tier, "error", f"{getattr(session.settings.tiers, tier)}: {error}")
        return Diagnosis(tier, "ok", f"answered: {provenance(reply.model, reply.cost_usd)}")

    return list(await asyncio.gather(*map(try_tier, gateway.REPLY_CAPS)))
