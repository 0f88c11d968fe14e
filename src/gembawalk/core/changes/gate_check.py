"""Ask whether a gate would hold, for CI and git hooks. It works on a copy, and changes nothing."""

import dataclasses
import fcntl
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from gembawalk.config import record as record_file
from gembawalk.config.files import private_folder, replace_file
from gembawalk.config.workspace import Workspace, discover
from gembawalk.core.backlog import work
from gembawalk.core.evidence import closing_attempts, secret_status
from gembawalk.core.gates import judging
from gembawalk.core.gates.describing import describe
from gembawalk.core.session import Caller, Session
from gembawalk.core.sources import progress, sources
from gembawalk.core.startup import open_session
from gembawalk.core.sync import observer
from gembawalk.domain.base.errors import GembaError, choice
from gembawalk.domain.base.events import EventType
from gembawalk.domain.gates.rule import Transition
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.work.items import BEADS
from gembawalk.domain.work.phases import Phase
from gembawalk.store import events, values
from gembawalk.store.schema import open_state
from gembawalk.trackers.git.commands import Git

# These record what the operator did here. A move that was only noticed in a tracker is not among them.
_OWN_HISTORY = (
    EventType.PHASE_TRANSITIONED,
    EventType.PURVIEW_REVIEWED,
    EventType.PURVIEW_OVERRIDDEN,
    EventType.ITEM_ADDED,
    EventType.ITEM_NOT_AUTH,
    EventType.RECORD_SHARED,
    EventType.RECORD_TAKEN_OVER,
    EventType.WALK_DECIDED,
)


async def check(
    folder: Path,
    transition: Transition,
    *,
    phase: str | None = None,
    from_ref: str | None = None,
    trust: bool = False,
    is_agent: bool = False,
    uncommitted: bool = False,
    on_progress: progress.Listener = lambda _: None,
) -> Outcome:
    """No model is asked, but a model's objection that is on record still stands."""
    real = discover(folder)
    assumed = Phase(choice("phase", phase, Phase)) if phase else None
    base = None if from_ref is None else await _commit_of(real, from_ref)
    with TemporaryDirectory(prefix="gembawalk-") as name, ExitStack() as held:
        scratch = Path(name).resolve()
        copy = dataclasses.replace(real, state_dir=scratch)
        if base:
            await _extract_team_files(real, base, scratch)
            copy = dataclasses.replace(copy, team_dir=scratch / ".gemba", user_dir=None)
        has_history = not base and await _copy_own_state(real, copy)
        shared = not has_history and bool(record_file.stamp(copy))
        if shared or base:
            kept = real.cache_dir / ("from-base" if base else "from-record")
            cache = kept if _claim(kept, held) else scratch / "cache"
            copy = dataclasses.replace(copy, cache_dir=cache)
        caller = Caller(
            offline=True, read_only=True, notices=True, is_agent=is_agent, trusted_once=trust
        )
        async with open_session(copy, caller) as session:
            progress.listen(session, on_progress)
            if base:
                from gembawalk.trackers.beads import on_branch

                sources.registry(session).classes[BEADS] = await on_branch.tracker_against(
                    real, base
                )
            if shared:
                from gembawalk.core.gates import record

                await record.take(session, record_file.read(copy))
            if assumed:
                await values.PHASE.set(session.db, assumed)
            judge = partial(_judge, session, transition, uncommitted)
            return await session.despite_a_damaged_index(judge)


def _claim(cache: Path, held: ExitStack) -> bool:
    """A record brings items of its own, so such a check needs a cache that no other is using."""
    try:
        private_folder(cache.parent)
        lock = held.enter_context((private_folder(cache) / "lock").open("w"))
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        return False
    return True


async def _judge(session: Session, transition: Transition, uncommitted: bool) -> Outcome:
    await sources.refresh(session)
    await observer.mark_auth_work(session)
    if transition.kind == "phase":
        subject = choice("phase", transition.subject, Phase)
    else:
        subject = (await work.find_tracked(session, transition.subject)).item.id
    transition = Transition(transition.kind, subject)
    if uncommitted and transition.kind == "close":
        await closing_attempts.begin(session, subject)
    judged = await judging.judge(session, transition, judging.Effort.FRESH)
    summary = f"Checked {transition}, in the {await session.phase()} phase"
    outcome = await describe(session, [summary], judged)
    await secret_status.mark_shown(session, outcome.secrets)
    return outcome if judged.holds else replace(outcome, outcome="done")


async def _copy_own_state(real: Workspace, copy: Workspace) -> bool:
    """Copy the state, and return whether it has a history of its own, which a fresh clone lacks."""
    if not real.database.exists():
        return False
    db = await open_state(real.database)
    try:
        await db.copy_to(copy.database)
        return bool(await events.latest(db, 1, *_OWN_HISTORY))
    finally:
        await db.close()


async def _commit_of(workspace: Workspace, ref: str) -> str:
    git = Git(workspace.root)
    commit = await git.maybe("rev-parse", "-q", "--verify", "--end-of-options", f"{ref}^{{commit}}")
    if not commit:
        raise GembaError(f"'{ref}' is not a commit in this repository; has it been fetched?")
    return commit


async def _extract_team_files(workspace: Workspace, commit: str, into: Path) -> None:
    git = Git(workspace.root)
    tree = await git("ls-tree", "-r", "-z", commit, "--", ".gemba")
    for entry in filter(None, tree.split("\0")):
        metadata, path = entry.split("\t", 1)
        if path.lower().endswith(".toml") and (into / path).resolve().is_relative_to(into):
            blob = await git.result("cat-file", "blob", metadata.split()[2])
            replace_file(into / path, blob.out)
