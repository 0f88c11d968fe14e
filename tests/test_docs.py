"""The manual stays true: its commands run, its files load, and its keys are the real ones."""

import re
import shlex
from pathlib import Path

import pytest

from gembawalk.tui.keymap import COMMANDS

DOCS = Path(__file__).parent.parent / "docs"
PAGES = ["walk", "personas", "gates", "trackers", "models", "ssh"]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (DOCS / f"{page}.md").read_text(), re.DOTALL)


@pytest.mark.parametrize("page", PAGES)
def test_every_command_runs_on_the_demo(shop, page):
    lines = [
        line for block in blocks(page, "sh") if "$" not in block for line in block.splitlines()
    ]
    assert lines
    for line in lines:
        result = shop.run(*shlex.split(line)[1:])
        assert result.code in (0, 3, 4), (line, result)


@pytest.mark.parametrize("page", PAGES)
def test_every_file_loads(project, isolated, page):
    (own := isolated / "config" / "gembawalk").mkdir(parents=True)
    for block in blocks(page, "toml"):
        if re.match(r"\[(keys|tiers|github)\]", block):
            (own / "gembawalk.toml").write_text(block)
        else:
            project.persona("example", block if block.startswith("id") else f'id = "qa"\n{block}')
        faults = [each["detail"] for each in project.json("doctor") if each["state"] != "ok"]
        assert [fault for fault in faults if "accept" not in fault and "trust" not in fault] == []


def test_the_table_of_keys_is_the_keymap():
    page = (DOCS / "walk.md").read_text()
    for command in COMMANDS:
        keys = " ".join(f"`{key}`" for key in command.all_keys.split()) or "none"
        assert f"| {keys} | {command.does} | `{command.id}` |" in page


def test_every_link_leads_somewhere():
    for page in (*DOCS.glob("*.md"), DOCS.parent / "README.md"):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            headings = re.findall(r"(?m)^#+ (.*)", (page.parent / (file or page.name)).read_text())
            assert not anchor or anchor in [
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            ]
