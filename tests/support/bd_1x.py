"""Give the real bd 0.62 the behaviour of 1.x. Its arguments are a folder, that bd, and bd's own."""

import json
import os
import subprocess
import sys
from pathlib import Path

notes, real, *given = sys.argv[1:]
verb, *rest = [word for word in given if word != "--json"]
writes = verb in ("create", "update", "close", "defer", "label", "dep") or rest[:1] in (
    ["add"],
    ["set"],
)


def bd(*words):
    server = os.environ | {"BEADS_DOLT_SERVER_MODE": "1"}
    return subprocess.run([real, *words], stdout=subprocess.PIPE, text=True, env=server)


def refuse_someone_elses_item():
    item, actor = rest[-1] if "--" in rest else rest[0], os.environ["BEADS_ACTOR"]
    (record,) = json.loads(bd("list", "--all", "--json", f"--id={item}").stdout)
    if (assignee := record.get("assignee", actor)) != actor:
        sys.exit(
            f'cannot {verb} {item}: assignee is "{assignee}", actor is "{actor}"; '
            "reclaim or use --force to override"
        )


with Path(notes, "calls").open("a") as calls:
    print(verb, *(["--force"] if "--force" in rest else []), file=calls)
print("Warning: beads.role is not configured.\n  Fix: git config beads.role", file=sys.stderr)
if verb == "version":
    print(json.dumps({"version": "1.3.0"}))
    sys.exit()
if (busy := Path(notes, "busy")).exists():
    busy.unlink()
    sys.exit("Error: embeddeddolt: another process holds the exclusive lock on .beads/embeddeddolt")
takes_over = verb == "close" or (verb == "update" and any("--assignee" in word for word in rest))
if takes_over and "--force" not in rest:
    refuse_someone_elses_item()

done = bd(*(word for word in given if (verb, word) != ("update", "--force")))
if verb == "show" and "--json" in given and not done.returncode:
    done.stdout = json.dumps([each | {"comments": None} for each in json.loads(done.stdout)])
if verb == "export" and os.environ.get("BD_EXPORT_AUTO") != "false":
    Path(".beads/issues.jsonl").write_text(done.stdout)
    subprocess.run(["git", "add", "-f", ".beads/issues.jsonl"], check=True)
for store in Path(".beads").glob("*dolt/*/.dolt/noms"):  # Dolt's own files
    (store / "LOCK").touch()
    if writes:
        with (store / ("v" * 32)).open("a") as journal:
            journal.write(verb)
print(done.stdout, end="")
sys.exit(done.returncode)
