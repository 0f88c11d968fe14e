"""What the prompt hook and the commit hook do. Neither calls a model."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.config.workspace import Workspace, discover
from gembawalk.core.routing import lead_persona, lead_status, overlays
from gembawalk.core.session import Session
from gembawalk.domain.base.errors import GembaError, choice
from gembawalk.domain.base.events import EventType
from gembawalk.domain.base.text import shorten
from gembawalk.domain.routing.leads import Lead, RoutingSession, task_summary
from gembawalk.domain.routing.metrics import IDLE_SECONDS, PROMPT, TaskRun
from gembawalk.domain.routing.router import Detection, Task
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.evidence import Evidence
from gembawalk.domain.work.items import GIT, Item
from gembawalk.store import events
from gembawalk.store.routing import routing_sessions, task_runs

SLASH_PREFIX = "persona-"
ANSWERED = "gembawalk answered this command:"
_RELEASED = "No persona leads this task. Set aside any earlier lead persona."
_NOTIFICATION = "<task-notification>"
"""Claude Code reports the end of a background task as a prompt that starts with this."""
_MAX_FOLLOW_UP_WORDS = 3
_MAX_ERROR_LENGTH = 500


class PromptResult(Struct, frozen=True):
    """What the prompt hook answers, and what it then records."""

    context: str = ""
    """This is added to the agent's context."""
    notice: str = ""
    """This is shown to the operator."""
    state: RoutingSession | None = None
    """The new state to pass to `record_prompt`, if the prompt is a new task."""


def workspace_of(project: str, folder: str) -> Workspace:
    """An agent may be in a worktree of its project, or in a repository where nothing was installed."""
    home = discover(Path(project or folder))
    there = discover(Path(folder)) if folder and Path(folder).is_dir() else home
    return there if there.state_dir == home.state_dir else home


def _confident_pick(found: Detection) -> str | None:
    return found.persona if found.confidence >= lead_persona.MIN_CONFIDENCE else None


async def on_prompt(session: Session, session_key: str, prompt: str) -> PromptResult:
    """Answer a prompt. An ordinary one is answered without writing, so it waits for no lock."""
    name, _, argument = prompt.strip().partition(" ")
    if name in (f"/{SLASH_PREFIX}switch", f"/{SLASH_PREFIX}auto", f"/{SLASH_PREFIX}status"):
        command = name.removeprefix(f"/{SLASH_PREFIX}")
        return await _command(session, session_key, command, argument.strip())
    if not name or name == f"/{SLASH_PREFIX}report" or name.startswith(_NOTIFICATION):
        return PromptResult()
    old = await routing_sessions.get(session.db, session_key)
    found = (await lead_persona.router(session)).detect(Task(prompt))
    detected = _confident_pick(found)
    why = task_summary(found.why) if detected == found.persona else "No persona is a sure fit."
    lead = lead_persona.chosen(session, old) or Lead(detected, False, why)
    # "Yes, go on" is no new task: whoever leads keeps it.
    if not detected and len(prompt.split(None, _MAX_FOLLOW_UP_WORDS)) <= _MAX_FOLLOW_UP_WORDS:
        staying = old.lead.persona
        known = staying and session.roster.find(staying)
        return _with_overlay(session, staying, staying) if known else PromptResult()
    state = RoutingSession(lead, task_summary(prompt), detected, session.now())
    return replace(_with_overlay(session, lead.persona, old.lead.persona), state=state)


def _with_overlay(session: Session, persona: str | None, before: str | None) -> PromptResult:
    text, withheld = overlays.for_agent(session, persona) if persona else ("", False)
    notice = f"This repository's text for {persona} is left out until you run gembawalk trust."
    if persona == before:
        return PromptResult(text)
    return PromptResult(text or (_RELEASED if before else ""), notice if withheld else "")


async def _command(session: Session, session_key: str, name: str, argument: str) -> PromptResult:
    """Run a slash command in the hook, which knows the agent's id and passes nothing to a shell."""
    before = (await routing_sessions.get(session.db, session_key)).lead.persona
    try:
        if name == "switch":
            await lead_status.switch(session, session_key, argument)
        elif name == "auto":
            on = choice("setting", argument, ("on", "off")) == "on"
            await lead_status.set_auto(session, on, session_key=session_key)
    except GembaError as error:
        cause = shorten(str(error), _MAX_ERROR_LENGTH)
        return PromptResult(f"{ANSWERED}\nNothing was changed: {cause}")
    status = await lead_status.status(session, session_key)
    if name == "status":
        return PromptResult("\n".join([ANSWERED, *status.lines()]))
    result = _with_overlay(session, status.lead.persona, before)
    return replace(result, context=f"{ANSWERED}\n{status.lines()[0]}\n\n{result.context}".strip())


async def record_prompt(session: Session, session_key: str, new: RoutingSession) -> None:
    db = session.db
    async with db.transaction():
        old = await routing_sessions.get(db, session_key)
        task_run = await task_runs.last(db, session_key)
        lead = lead_persona.chosen(session, old) or new.lead  # a choice may have come in meanwhile
        await routing_sessions.save(db, session_key, replace(new, lead=lead))
        if lead.persona != old.lead.persona:
            await lead_persona.log_switch(session, session_key, old.lead.persona, new)
        if task_run and task_run.open:
            if new.at - task_run.touched_at < IDLE_SECONDS:
                await task_runs.save(db, task_run.led_by(lead, new.at))
                return
            await task_runs.save(db, replace(task_run, dropped=True))
        begun = TaskRun(session_key, new.task, PROMPT, lead.persona, lead.manual, new.at, new.at)
        await task_runs.save(db, replace(begun, place=str(session.workspace.root)))


async def on_commit(session: Session, session_key: str | None) -> str:
    """Record HEAD, and end the task that it completes. Returns a suggestion, if there is one.

    Without the committing agent's `session_key`, that is the task last prompted in this worktree.
    """
    from gembawalk.core.routing import metrics
    from gembawalk.domain.evidence.secrets import secrets_added
    from gembawalk.domain.work.secrets import Scan
    from gembawalk.trackers.git import patches
    from gembawalk.trackers.git.commands import Git

    db, now, git = session.db, session.now(), Git(root := session.workspace.root)
    sha, replaying = (await git("rev-parse", "HEAD", "--git-path", "rebase-merge")).splitlines()
    if (root / replaying).exists() or not (commits := await patches.read(git, [sha])):
        return ""  # a rebase repeats old work, and a tracker's bookkeeping is none
    subject = task_summary(commits[0].subject)
    case = Case(Item(sha, subject, GIT, type="commit"), now, evidence=Evidence(tuple(commits)))
    case = replace(case, scan=Scan(tuple(secrets_added(commits[0]))))  # a hook waits for no library
    found = (await lead_persona.router(session)).detect(lead_persona.task_of(case))
    persona, signals = _confident_pick(found), metrics.diff_signals(case)
    async with db.transaction():
        if not await events.first_time(db, f"commit {sha}"):
            return ""
        for task_run in await task_runs.agents_at_work(db, now - IDLE_SECONDS):
            if task_run.session_key == session_key if session_key else task_run.place == str(root):
                ended = replace(task_run, ended_at=now, touched_at=now, signals=signals)
                await task_runs.save(db, ended)
                break
        await session.log(EventType.COMMIT_RECORDED, sha=sha, title=subject, persona=persona)
    if not persona:
        return ""
    role = session.roster.role(persona)
    return f"This suits {role}. {found.why} To follow it up: gembawalk persona switch {persona}"
