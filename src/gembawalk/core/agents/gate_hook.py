"""Put the moves in an agent's shell command to the gate, before the command runs."""

from collections.abc import Callable, Sequence
from itertools import groupby
from pathlib import Path

from msgspec.structs import replace

from gembawalk.config.workspace import Workspace, discover
from gembawalk.core.backlog import coverage, work
from gembawalk.core.evidence import closing_attempts
from gembawalk.core.gates import judging, violations
from gembawalk.core.gates.judging import Effort, Judgement
from gembawalk.core.routing.hooks import workspace_of
from gembawalk.core.session import AGENT, Caller, Session
from gembawalk.core.sources import sources
from gembawalk.core.startup import open_session
from gembawalk.core.sync.sync import sync
from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import listing
from gembawalk.domain.gates import for_agents
from gembawalk.domain.gates.rule import Transition, item_transition
from gembawalk.domain.hook.intent import Ruling
from gembawalk.domain.hook.moves import Move
from gembawalk.domain.work.items import BEADS, GITHUB, Item, stage_of
from gembawalk.trackers.beads import bd

_CALLER = Caller(actor=AGENT, is_agent=True, read_only=True, notices=True)


async def rule_on(
    moves: Sequence[Move], project: str, folder: str, set_deadline: Callable[[int], object]
) -> Ruling:
    """`project` is where the hook was installed, and `folder` is where the agent's shell is."""
    ruling = Ruling()
    for (workspace, elsewhere), group in groupby(moves, lambda m: _place(m, project, folder)):
        async with open_session(workspace, _CALLER) as session:
            set_deadline(session.settings.hook_timeout)
            await sync(session)
            effort = Effort.FRESH
            for move in group:
                if not (item := await _item(session, move, elsewhere)):
                    ruling = ruling.joined(await _unknown(session, move, elsewhere))
                elif transition := await _transition(session, move, item):
                    ruling = ruling.joined(await _judge(session, transition, effort))
                    if transition.kind == "close":
                        effort = Effort.REUSE  # the team's tests run once for all the items
    return ruling


def _place(move: Move, project: str, folder: str) -> tuple[Workspace, bool]:
    """Return the workspace whose gates apply, and whether the command runs outside it."""
    where = Path(folder or project)
    for step in move.folders:
        if (further := where / Path(step).expanduser()).is_dir():
            where = further
    workspace, there = workspace_of(project, str(where)), discover(where)
    return (there, False) if there.database.exists() else (workspace, there != workspace)


async def _item(session: Session, move: Move, elsewhere: bool) -> Item | None:
    index = await session.index()
    if move.program == "gh" and not _is_our_repository(session, move, elsewhere):
        return None
    names = [name] if (name := await index.spelling(move.item.replace("#", "gh-"))) else []
    if not names and move.program == "bd" and not elsewhere:
        names = await index.abbreviated(move.item, BEADS)
    if len(names) > 1:
        raise GembaError(f"'{move.item}' could be {listing(names)}; write the id in full")
    found = [each.item for each in (await work.get(session, names)).values()]
    return next((item for item in found if item.tracked), None)


def _is_our_repository(session: Session, move: Move, elsewhere: bool) -> bool:
    if not (github := sources.known(session).get(GITHUB)):
        return False
    named = f"/{move.repository}".lower().removesuffix(".git").replace(":", "/")
    ours = f"/{getattr(github, 'repo', '')}".lower()
    return named.endswith(ours) if move.repository else not elsewhere


async def _unknown(session: Session, move: Move, elsewhere: bool) -> Ruling:
    """A message, a wisp or another project's issue is not an item of work, and has no gate."""
    if elsewhere or (move.program == "gh" and not _is_our_repository(session, move, elsewhere)):
        return Ruling()
    trackers = await coverage.of_trackers(session)
    if cause := trackers.unreliable or trackers.partial:
        if move.may_close:
            raise GembaError(f"{move.item} was not found: {cause}")
        return Ruling(remark=f"gembawalk did not check the gate for {move.item}: {cause}.")
    return Ruling(remark=f"gembawalk knows no item of work {move.item}, so it checked no gate.")


async def _transition(session: Session, move: Move, item: Item) -> Transition | None:
    custom = move.may_close and move.status != "closed"
    categories = await bd.categories(session.workspace.root) if custom else {}
    stage = stage_of(move.status, categories.get(move.status, ""))
    return item_transition(item.id, item.stage, stage)


async def _judge(session: Session, transition: Transition, effort: Effort) -> Ruling:
    item, closes = transition.subject, transition.kind == "close"
    attempt = await closing_attempts.begin(session, item) if closes else None
    judged = await judging.judge(session, transition, effort)
    if judged.holds:
        await _file(session, transition, judged)
    elif attempt:
        # Until the commit comes, the item's commits alone could make this close look like a bypass.
        await closing_attempts.swap(session, item, None)
        holds = (await judging.judge(session, transition, Effort.SIGNALS)).holds
        mended = tuple((each.id, each.inputs) for each in holds)
        await closing_attempts.swap(session, item, replace(attempt, mended=mended))
    await violations.release(session)
    sha, role = attempt.sha if attempt else "", session.roster.role
    text = for_agents.explain(transition, judged.holds, judged.objections, sha, role)
    text = redact(text, session.known)
    return Ruling(refusal=text) if judged.holds else Ruling(remark=text)


async def _file(session: Session, transition: Transition, judged: Judgement) -> None:
    async with session.db.transaction():
        before = await violations.open_violations(session)
        await violations.file(session, judged)
        await session.log(
            EventType.AGENT_HELD,
            item=transition.item,
            text=f"An agent is held from {transition}. {judged.holds[0].reason}",
            again=all(each.id in before for each in judged.holds),
        )
