"""The real Claude Code, driven by a scripted model in a network namespace that has only loopback.

It is the copy that `.ci/run` installs, never one on the PATH. It gets an empty home folder, a made-up
key, and nothing of the environment of whoever runs the tests.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).parents[2]
PACKAGES = ROOT / ".tools/claude-code/node_modules/@anthropic-ai"
_MAX_SECONDS = 240
_TESTS_OWN = ("XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME", "GIT_CONFIG_NOSYSTEM")


def bash(command, **more):
    return "Bash", {"command": command, **more}


def tool(name, **arguments):
    return f"mcp__gembawalk__{name}", arguments


FIND_TOOLS = "ToolSearch", {"query": "+gembawalk", "max_results": 20}


def converse(folder, prompt, steps, scratch, *options):
    """Have the model make each tool call of `steps`, and return what it is sent after each.

    Programs in `scratch/bin` come first on its PATH.
    """
    import pytest

    from tests.support.project import needs

    missing = pytest.fail if os.environ.get("CI") else pytest.skip
    program = next(PACKAGES.glob("claude-code-linux-*/claude"), None)
    if not program:
        missing("Claude Code is not installed under .tools")
    apart = [needs("unshare"), "--net", *([] if os.geteuid() == 0 else ["--map-root-user"])]
    apart += ["sh", "-c", '"$0" link set lo up && exec env -i "$@"', needs("ip")]
    if subprocess.run([*apart, "true"], capture_output=True).returncode:
        missing("a network namespace cannot be made here")
    env = {name: os.environ[name] for name in _TESTS_OWN} | {
        "HOME": tempfile.mkdtemp(dir=scratch),
        "TMPDIR": tempfile.mkdtemp(dir=scratch),
        "PATH": f"{scratch}/bin:{Path(sys.executable).parent}:/usr/bin:/bin",
        "ANTHROPIC_API_KEY": "made-up",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    }
    command = [str(program), "-p", prompt, "--allowedTools", "Bash", *options]
    done = subprocess.run(
        [
            *apart,
            *(f"{k}={v}" for k, v in env.items()),
            sys.executable,
            "-m",
            "tests.support.claude_code",
        ],
        input=json.dumps([str(folder), command, steps]),
        cwd=ROOT,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def _text(content):
    if isinstance(content, list):
        return "\n".join(map(_text, content))
    if isinstance(content, dict):
        return _text(content.get("content") or content.get("text") or content.get("tool_name", ""))
    return content


def _inside_the_namespace(folder, command, steps):
    from tests.support.messages import MessagesServer, Reply

    heard = []

    def answer(request):
        if not request.get("tools"):  # it is one of Claude Code's own side questions
            return Reply("ok")
        messages = request["messages"]
        last = max((n for n, m in enumerate(messages) if m["role"] == "assistant"), default=-1)
        heard.append(_text(messages[last + 1 :]))
        return Reply(tool_calls=[steps.pop(0)]) if steps else Reply("That is all.")

    with MessagesServer() as server:
        server.answer = answer
        subprocess.run(
            command,
            cwd=folder,
            env=os.environ | {"ANTHROPIC_BASE_URL": server.url},
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            timeout=_MAX_SECONDS,
            check=True,
        )
    print(json.dumps(heard[1:]))


if __name__ == "__main__":
    _inside_the_namespace(*json.load(sys.stdin))
