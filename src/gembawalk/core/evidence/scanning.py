"""Say which secrets some commits add. Each is scanned once, when something first needs it."""

import asyncio
from collections.abc import AsyncIterator, Collection, Iterable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress

from msgspec.structs import replace

from gembawalk.core.evidence.commits import with_work
from gembawalk.core.session import Session
from gembawalk.core.sources import progress, sources
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.text import digest
from gembawalk.domain.work.evidence import Commit, Evidence
from gembawalk.domain.work.secrets import CommittedSecret, Scan
from gembawalk.store.database import AMONG, Database, dump, load
from gembawalk.trackers.git.commands import Git

JOB = "--scan"
"""The argument that has the helper process do it."""
_COMMITS_PER_REPORT = 250
_LATEST = 50

Targets = Mapping[str, Commit | None]
"""What to scan, by the key of its result: a commit's hash alone, or a diff that git lacks."""


class _Turn(asyncio.Lock):
    """Of several tasks that need a commit scanned, one scans it and the others wait."""


async def results(session: Session) -> Database:
    return (await session.index()).db


async def targets_of(session: Session, evidence: Evidence) -> Targets:
    """A secret is out even if the commit that added it has been squashed away."""
    if not (commits := (*evidence.replaced, *evidence.claimed)):
        return {}
    sql, shas = f"SELECT sha FROM commits WHERE sha {AMONG}", [commit.sha for commit in commits]
    in_git = set(await (await session.index()).db.column(sql, dump(shas)))
    targets: dict[str, Commit | None] = {}
    for commit in commits:
        if commit.sha in in_git and not commit.pull:
            targets[commit.sha] = None
        else:
            targets[f"diff:{await asyncio.to_thread(digest, commit.sha, commit.files)}"] = commit
    return targets


async def found_in(session: Session, targets: Targets, settled: Mapping[str, float]) -> Scan:
    """Return what is known, and scan nothing. `settled` are the fingerprints to leave out."""
    if not targets:
        return Scan()
    sql = f"SELECT key, failure, secrets FROM scans WHERE key {AMONG}"
    rows = {key: rest for key, *rest in await (await results(session)).rows(sql, dump([*targets]))}
    first_of_each: dict[str, CommittedSecret] = {}
    reason = ""
    for key, diff in targets.items():
        failure, secrets = rows.get(key, ("its turn has not come yet", "[]"))
        for secret in load(secrets, list[CommittedSecret]):
            marked = replace(secret, uncommitted=bool(diff and diff.uncommitted))
            first_of_each.setdefault(secret.fingerprint, marked)
        if failure and not reason:
            reason = f"{(diff.sha if diff else key)[:7]} was not scanned for secrets: {failure}"
    standing = tuple(each for each in first_of_each.values() if not each.is_among(settled))
    return Scan(standing, reason, pending=len(rows) < len(targets))


async def look_up(session: Session, secret_id: str) -> list[CommittedSecret]:
    """Return each secret with that id among the commits scanned so far, settled or not."""
    sql, start = "SELECT secrets FROM scans WHERE instr(secrets, ?)", secret_id.removeprefix("s-")
    rows = await (await results(session)).structs(list[CommittedSecret], sql, f'"{start}')
    return [*{s.fingerprint: s for row in rows for s in row if s.id == secret_id}.values()]


async def _unscanned(session: Session, keys: Collection[str]) -> list[str]:
    sql = f"SELECT key FROM scans WHERE failure = '' AND key {AMONG}"
    done = set(await (await results(session)).column(sql, dump([*keys])))
    return [key for key in keys if key not in done]


@asynccontextmanager
async def setting_up(session: Session, since: float) -> AsyncIterator[None]:
    """Load the scanner's rules in a thread meanwhile, if the latest commits will need them."""
    sql = "SELECT sha FROM commits WHERE on_main AND at >= ? ORDER BY at DESC LIMIT ?"
    latest = await (await session.index()).db.column(sql, since, _LATEST)

    async def set_up() -> None:
        with suppress(GembaError):  # the scan meets the same error, and reports it
            if await _unscanned(session, await with_work(session, latest, "sha")):
                from gembawalk.trackers.vendor_secrets import users_scanner

                await asyncio.to_thread(users_scanner().set_up)

    task = asyncio.create_task(set_up())
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def catch_up(session: Session, wanted: Iterable[Targets]) -> None:
    """Scan whatever has not been, and try again what could not be."""
    targets = {key: diff for each in wanted for key, diff in each.items()}
    # A long scan must not keep those waiting who need none of it.
    if targets and await _unscanned(session, targets):
        async with session.shared(_Turn):
            await _scan(session, await _unscanned(session, targets), targets)


async def _scan(session: Session, keys: Sequence[str], targets: Targets) -> None:
    if not keys:
        return
    from gembawalk.trackers import secret_scanner
    from gembawalk.trackers.vendor_secrets import users_scanner

    db, sql = await results(session), f"SELECT sha, folder FROM commits WHERE sha {AMONG}"
    folders = dict(await (await session.index()).db.rows(sql, dump(keys)))
    try:
        if await asyncio.to_thread(users_scanner().needs_slow_setup):
            progress.report(session, "Setting up the secret scanner. This takes seconds, once…")
        for start in range(0, len(keys), _COMMITS_PER_REPORT):
            if len(keys) > _COMMITS_PER_REPORT:
                progress.report(
                    session, f"Scanning for secrets: {start:,} of {len(keys):,} commits…"
                )
            some = keys[start : start + _COMMITS_PER_REPORT]
            job = secret_scanner.Job(
                commits={key: folders.get(key, "") for key in some if not targets[key]},
                diffs={key: diff for key in some if (diff := targets[key])},
            )
            if session.caller.interactive:
                await sources.run_helper(session, [JOB], stdin=dump(job).encode())
            else:
                await secret_scanner.run(db, Git(session.workspace.root), job)
    except GembaError as error:
        await secret_scanner.note_failure(db, keys, str(error))
    finally:
        progress.report(session, "")


async def do_job(session: Session, job: str) -> None:
    """This is the helper process's part."""
    from gembawalk.trackers import secret_scanner

    git = Git(session.workspace.root)
    await secret_scanner.run(await results(session), git, load(job, secret_scanner.Job))
