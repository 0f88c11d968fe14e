"""Have a released version store something of every kind, and keep that as the fixtures.

    uv run python -m tests.workspace.make_released_state PYTHON

PYTHON is the interpreter that the release is installed in. Run it once for each new format: the
fixture of a format that has one already is never replaced.
"""

import fcntl
import json
import os
import sqlite3
import sys
import tempfile
import time
import tomllib
from contextlib import closing
from pathlib import Path

from tests.support.messages import MessagesServer, Reply, agreeable
from tests.support.project import DATA
from tests.support.servers import Server
from tests.support.terminal import Terminal
from tests.workspace.released_project import COMMITS, ReleasedProject

RECORD = ".gemba/record.toml"


def file_work(project):
    project.replay(list(COMMITS)[:-1])
    project.export(finished=False)
    for title in ("Expire sessions", "Sign webhooks", "Lock accounts", "Reset passwords"):
        project.add(title, "--label", "auth", "--description", f"{title}, as agreed.")
    project.add("Remember devices", "--label", "auth")
    project.add("Reword the sign-in page", "--label", "auth")
    project.add("Checkout", "--type", "epic")
    project.add("Fix the crash in the cart's total", "--type", "bug", "--parent", "gw-7")
    project.add("List sessions", "--label", "auth")
    project.add("End other sessions", "--label", "auth")
    project.add("Speed up search", "--priority", "1")
    project.export()
    bypasses = [each for each in project.json("escalations") if each["item"] == "b-3"]
    project.json("answer", bypasses[0]["id"], "Seen and accepted")


def change_settings(project):
    for tool in ("claude-code", "git-hook"):
        project.json("install", tool)
        project.json("install", tool, "--uninstall")
    project.json("trust")
    project.json("trust", "--revoke")
    weaker = project.persona("qa", 'id = "qa"\n[purview]\nblocking_authority = "advisory"\n')
    project.json("escalations")
    project.confirmed("persona", "accept")
    weaker.unlink()
    project.json("share")
    project.confirmed("phase", "set", "design")
    project.write(RECORD, (project.root / RECORD).read_text() + "# A teammate's copy.\n")
    project.json("escalations")
    project.confirmed("share", "--take")
    project.confirmed("mode", "set", "supervised")
    project.json("mute", "optimizer")
    project.json("mute", "--category", "docs")
    project.json("cap", "4")


def lead_tasks(project):
    sent = {"session_id": "one", "cwd": str(project.root), "prompt": "Fix the crash on sign-in"}
    project.run("hook", "prompt", given=json.dumps(sent))
    project.run("hook", "commit")
    project.json("persona", "switch", "architect", "--session", "one", "--task", "Plan the ledger")
    project.json("persona", "switch", "optimizer", "--task", "Rework the cart page")
    project.json("persona", "auto", "on")
    project.json("persona", "switch", "debugger", "--item", "gw-8")


def first_walk(project):
    project.json("walk", "start")
    project.json("walk", "topic", "Plan the spring")
    project.json("item", "start", "gw-7")
    project.json("item", "start", "gw-8")
    project.json("rate", "gw-8", "code-reviewer", "useful")
    project.json("rate", "gw-8", "code-reviewer", "clear")
    project.json("rate", "gw-8", "code-reviewer", "noise")
    project.json("rate", "gw-2", "security", "useful")
    project.json("item", "close", "gw-8", "--reason", "Totals add up")
    project.json("walk", "decide", "gw-7", "ratify")
    project.json("walk", "decide", "gw-11", "reject")
    project.json("walk", "undo")
    actions = [
        "priority 0",
        "label search",
        "assign tester",
        "comment Profile it",
        "follow-up Index",
    ]
    project.json("walk", "decide", "gw-11", "modify", *(f"--action={each}" for each in actions))
    project.json("walk", "decide", "b-4", "defer", "--until", "2w")
    project.json("walk", "decide", "b-1", "modify", "--action", "priority 3")
    project.json("walk", "decide", "gw-6", "handoff", "--to", "qa", "--note", "Check the words")


def answer(request):
    if request.kind == "verdict" and "REMEMBER_DAYS" in request.prompt:
        reason, quote = "Devices are kept too long.", "REMEMBER_DAYS = 9000"
        return Reply(
            {"objection": request.role.startswith("Security"), "reason": reason, "quote": quote}
        )
    if request.kind == "note" and request.role.startswith("Security"):
        return Reply({"note": "This has no source.", "quote": "Words that were never sent"})
    if "narrative" in request.fields:
        return Reply(status=529)
    if request.kind == "other" and request.role == "Project Manager":
        proposal = {"actions": [{"kind": "priority", "value": "1"}]}
        return Reply("Raise it.", tool_calls=[("propose", proposal)])
    return agreeable(request)


def review(project, item, *flags):
    project.json("review", item, "--persona", "security", "--note", f"Read {item}", *flags)


def use_models(project):
    with MessagesServer() as server:
        server.answer = answer
        os.environ.update(ANTHROPIC_BASE_URL=server.url, ANTHROPIC_API_KEY="test-key")
        project.json("models", "on")
        project.json("perspectives", "gw-2")
        project.json("perspectives", "gw-8")
        project.json("say", "gw-4", "What is left?")
        project.json("consult", "architect", "Is it sound?", "--item", "gw-4")
        review(project, "gw-5")
        project.json("item", "close", "gw-5", code=3)
        agreed = project.run("item", "close", "gw-10", "--consensus", "--json").json
        project.json("item", "close", "gw-10", "--confirm", agreed["nonce"])
        project.json("walk", "end", "--label", "monday", "--rating", "4")
        del os.environ["ANTHROPIC_BASE_URL"], os.environ["ANTHROPIC_API_KEY"]


def crash_while_closing(project, item):
    """Leaves the action stored but not applied, by holding the lock that a writer waits for."""
    sql = "SELECT 1 FROM writes WHERE item = ? AND state = 'pending'"
    lock_file = project.database.with_name("writing.lock")
    with lock_file.open() as lock, closing(sqlite3.connect(project.database)) as db:
        fcntl.flock(lock, fcntl.LOCK_EX)
        with project.spawn("item", "close", item) as process:
            while process.poll() is None and not db.execute(sql, [item]).fetchall():
                time.sleep(0.1)
            process.kill()


def meet_gates(project):
    project.confirmed("phase", "set", "validating")
    review(project, "gw-1")
    review(project, "gw-2", "--rotated")
    project.confirmed("item", "close", "gw-3", override="Reviewed in person")
    for item in ("gw-3", "gw-10"):
        project.json("walk", "decide", item, "modify", "--action", "status open")
    project.json("item", "close", "gw-4", code=3)
    project.json("item", "not-auth", "gw-6", "--reason", "Only words change")
    review(project, "gw-9")
    crash_while_closing(project, "gw-9")
    project.replay(list(COMMITS)[-1:])
    failed = next(each for each in project.json("actions") if each["state"] == "failed")
    project.run("actions", "retry", str(failed["id"]))
    project.json("walk", "decide", "b-1", "modify", "--action", "label later")
    project.json("actions", "drop", str(project.json("actions")[-1]["id"]))
    project.json("trust")
    project.json("phase", "set", "shipping", code=3)


def judge_finished_work(project):
    project.json("item", "link", "gw-8", project.git("rev-parse", "HEAD~1"))
    with Terminal(project.command("--offline"), project.root) as terminal:
        terminal.wait_for("briefing", 60)
        terminal.send("/gw-8\r", then="Fix the crash in the cart's total")
        terminal.drain(3)
        terminal.send("D", then="send back")
        terminal.send("cName it\r", then="not sent yet")
        terminal.send("mcHalf a remark", then="Half a remark")
        terminal.hang_up()
        terminal.exit_code()
    project.json("item", "send-back", "gw-8", "--note", "Remove the breakpoint")
    project.json("item", "accept", "--routine")


def leave_things_open(project):
    for _ in range(2):
        project.json("escalate", "Which queue?", "--option", "Redis", "--option", "SQS")
    asked = project.json("escalate", "Ship on Monday?", "--item", "gw-11")
    project.json("answer", asked["id"], "Yes")
    with Server(project) as server:
        actions = [{"kind": "priority", "value": "0"}]
        proposal = {"item": "gw-1", "text": "It is urgent", "actions": actions, "asker": "builder"}
        assert server.agent.send("POST", "proposals", proposal).status < 300
        server.operator("POST", "walks/2/pause")
        server.operator("POST", "walks/2/resume")
    with Terminal(project.command("--offline"), project.root) as terminal:
        terminal.wait_for("briefing", 60)
        terminal.send("a")
        terminal.send("Half a thought", then="Half a thought")
        terminal.hang_up()
        terminal.exit_code()
    project.json("mode", "set", "unsupervised", code=4)
    project.json("share")
    crash_while_closing(project, "gw-12")


def tell_story(project):
    for part in (
        file_work,
        change_settings,
        lead_tasks,
        first_walk,
        use_models,
        meet_gates,
        judge_finished_work,
        leave_things_open,
    ):
        part(project)


def isolate(home):
    for name in [name for name in os.environ if name != "PATH"]:
        del os.environ[name]
    os.environ.update(HOME=str(home), GEMBAWALK_ACTOR="lead", GIT_CONFIG_NOSYSTEM="1", TZ="UTC")


def keep(path, text):
    if path.exists():
        print(f"{path.name} is kept as it is.")
    else:
        path.write_text(text)


def main():
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder).resolve()
        isolate(scratch / "home")
        project = ReleasedProject(scratch / "project", sys.argv[1]).init()
        tell_story(project)
        with closing(sqlite3.connect(project.database)) as db:
            [(number,)] = db.execute("PRAGMA user_version")
            dump = "\n".join(db.iterdump()).replace(str(scratch), "")
        head = f"-- Format {number}, from tests/workspace/make_released_state.py. It never changes."
        keep(DATA / f"state-{number}.sql", f"{head}\nPRAGMA user_version = {number};\n{dump}\n")
        record = (project.root / RECORD).read_text()
        keep(DATA / f"record-{tomllib.loads(record)['format']}.toml", record)


if __name__ == "__main__":
    main()
