"""The manual stays true: its commands run, its files load, and its keys are the real ones.

Each page's `sh` blocks run in order in one bash, on the demo project. A command has to exit 0, unless
it ends in `# exits N: why`. One that ends in `# runs until Ctrl-C` is the server, and gets a shell of
its own. A block is left out only if `<!-- not run: why -->` is on the line above it.
"""

import importlib
import os
import re
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from gembawalk.demo import sample_project
from gembawalk.tui.keymap import Command, Keymap
from tests.support.project import ROOT, Project, needs

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]
DEFAULT_PORT = 7465
MAX_SECONDS = 300
BLOCK = re.compile(
    r"^(?: *<!-- not run: (?P<excuse>\S[^\n]*) -->\n)?"
    r" *(?P<fence>```+|~~~+)(?P<language>[^\n]*)\n(?P<text>.*?)^ *(?P=fence)$",
    re.DOTALL | re.MULTILINE,
)


class Example(NamedTuple):
    command: str
    code: int


def blocks(page, language):
    return [each for each in BLOCK.finditer(page.read_text()) if each["language"] == language]


def examples(page):
    """A command goes on to the next line after a backslash, a pipe or `&&`."""
    text = "".join(block["text"] for block in blocks(page, "sh") if not block["excuse"])
    found = []
    for command in re.split(r"(?<![\\|&])\n", text):
        if command.strip() and not command.lstrip().startswith("#"):
            stated = re.search(r"# exits (\d+): \S", command)
            found.append(Example(command, int(stated[1]) if stated else 0))
    return found


def for_each(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.stem)


@contextmanager
def bash(script, folder):
    """It is ended with all that it started, so that a stuck example leaves nothing behind."""
    with subprocess.Popen(
        [needs("bash"), "-o", "pipefail", "-c", script],
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as shell:
        try:
            yield shell
        finally:
            if shell.poll() is None:
                os.killpg(shell.pid, signal.SIGKILL)


@contextmanager
def serving(example, folder):
    """Yields the server's address. It takes a free port, since the default may be in use."""
    with bash(f"exec {example.command.partition('#')[0]} --port 0", folder) as server:
        said = server.stdout.readline()
        assert said.startswith("Serving on http://"), said
        yield said.split("//")[1].strip()
        server.send_signal(signal.SIGINT)
        assert server.wait(MAX_SECONDS) == example.code


def run_in_order(commands, folder):
    """Each command's exit code and output. They share one shell, with its variables."""
    script = "".join(f"{command}\nprintf '\\0%d\\0' $?\n" for command in commands)
    with bash(script, folder) as shell:
        parts = shell.communicate(timeout=MAX_SECONDS)[0].split("\0")
    assert len(parts) // 2 == len(commands), f"the shell ended early: {parts[-1]}"
    return list(zip(map(int, parts[1::2]), parts[:-1:2], strict=True))


@for_each([page for page in PAGES if examples(page)])
def test_every_example_exits_as_its_page_says(page, tmp_path, monkeypatch, request):
    shop = Project(sample_project(tmp_path / "shop"))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    # `uv run` takes the environment that the tests run in, and installs nothing.
    monkeypatch.setenv("UV_PROJECT", str(ROOT))
    monkeypatch.setenv("UV_PROJECT_ENVIRONMENT", sys.prefix)
    monkeypatch.setenv("UV_NO_SYNC", "1")
    if "ANTHROPIC_API_KEY" in page.read_text():
        request.getfixturevalue("model")
    listed = examples(page)
    for program in re.findall(r"\b(?:curl|jq|uv)\b", " ".join(each.command for each in listed)):
        needs(program)
    servers = [each for each in listed if "# runs until Ctrl-C" in each.command]
    typed = [each for each in listed if each not in servers]
    commands = [each.command for each in typed]
    with ExitStack() as stack:
        for server in servers:
            address = stack.enter_context(serving(server, shop.root))
            commands = [each.replace(f"127.0.0.1:{DEFAULT_PORT}", address) for each in commands]
        assert not [each for each in commands if re.search(rf":{DEFAULT_PORT}\b", each)]
        results = run_in_order(commands, shop.root)
    wrong = [
        f"{example.command}\nexited {code}, not {example.code}:\n{output}"
        for example, (code, output) in zip(typed, results, strict=True)
        if code != example.code
    ]
    assert not wrong, "\n".join(wrong)


def test_the_port_in_the_examples_is_the_default(project):
    assert f"default: {DEFAULT_PORT};" in " ".join(project.run("serve", "--help").out.split())


@for_each(PAGES)
def test_no_command_escapes_in_a_block_of_another_language(page):
    for block in BLOCK.finditer(page.read_text()):
        assert block["language"] in ("sh", "toml", "ini", "json", "python", "text", "")
        if block["language"] in ("text", ""):
            assert not re.search(r"(?m)^ *(\$|gembawalk|uv) ", block["text"])


def test_the_examples_that_are_not_run_name_real_test_files():
    text = "".join(block["text"] for page in PAGES for block in blocks(page, "sh"))
    named = re.findall(r"\btests/[\w/.]+", text)
    named += [name.replace(".", "/") + ".py" for name in re.findall(r"\btests\.[\w.]+", text)]
    assert named
    assert [path for path in named if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("name", sorted(p.stem for p in ROOT.glob("tests/benchmarks/[!_]*.py")))
def test_every_benchmark_imports(name):
    importlib.import_module(f"tests.benchmarks.{name}")


@for_each([page for page in PAGES if blocks(page, "toml")])
def test_every_file_loads(project, isolated, page):
    (own := isolated / "config" / "gembawalk").mkdir(parents=True)
    for block in (each["text"] for each in blocks(page, "toml")):
        if not re.match(r"id =|\[model\]|\[\[purview", block):
            (own / "gembawalk.toml").write_text(block)
        else:
            project.persona("example", block if block.startswith("id") else f'id = "qa"\n{block}')
        faults = [each["detail"] for each in project.json("doctor") if each["state"] != "ok"]
        assert [fault for fault in faults if "accept" not in fault and "trust" not in fault] == []


def test_the_table_of_keys_is_the_keymap():
    page = (DOCS / "walk.md").read_text() + (DOCS / "reader.md").read_text()
    for command in Command:
        keys = " ".join(f"`{key}`" for key in Keymap({}).labels(command)) or "none"
        assert f"| {keys} | {command.does} | `{command.id}` |" in page


def test_every_link_leads_somewhere():
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / (file or page.name)).read_text())
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            ]
