"""The reader in the installed command, on a real pty."""

import json
import re
import shlex
import sys

import pytest

from gembawalk.core.reader.programs import editor_command
from gembawalk.domain.base.errors import GembaError
from tests.reader.work import begin, numbered, own
from tests.support.project import COMMAND
from tests.support.terminal import Terminal

NAME = "-n; $(a).py"


@pytest.fixture
def work(project):
    begin(project, {NAME: numbered(), "z.py": "z = 1\n"})
    own(project, {NAME: numbered(v10="mine = 1"), "z.py": "z = 2\n"})
    return project


def test_comments_marks_and_a_half_typed_comment_survive_a_dropped_line(work):
    with Terminal([COMMAND], work.root) as terminal:
        terminal.wait_for("Proposed")
        terminal.send("DjcKept whole\rmjcHalf typ", then="Half typ")
        terminal.hang_up()
        terminal.exit_code()
    with Terminal([COMMAND], work.root) as terminal:
        terminal.wait_for("Proposed")
        terminal.send("D", then="Half typ")
        terminal.send("\x1b[200~ed\nqx\x1b[201~\r", then="2 comments · 1 of 2 read")
        assert "Half typed" in terminal.text
        terminal.send("[", then="Kept whole")


def test_the_editor_opens_at_the_line_and_the_reader_comes_back(work, tmp_path):
    work.commit("Other work", {NAME: "import os\n" + numbered(v10="mine = 1")})
    script = tmp_path / "an editor.py"
    script.write_text(
        "import json, sys\n"
        "typed = input('editing:')\n"
        f"json.dump([typed, *sys.argv[1:]], open({str(tmp_path / 'got')!r}, 'w'))\n"
    )
    env = {"VISUAL": None, "EDITOR": shlex.join([sys.executable, str(script)])}
    with Terminal([COMMAND], work.root, env=env) as terminal:
        terminal.wait_for("Proposed")
        terminal.send("De", then="editing:")
        terminal.send("hello\r")
        terminal.wait_for("editing:", gone=True)
        terminal.send("]", then="z = 2")
    wanted = ["hello", "+11", str(work.root.resolve() / NAME)]
    assert json.loads((tmp_path / "got").read_text()) == wanted


def test_enter_on_a_note_about_a_page_outside_the_change_opens_the_editor(project):
    reads = 'import os\nfast = os.environ["CART_FAST"]\n'
    begin(project, {"cart.py": reads, "README.md": "# Shop\nSet CART_FAST to hurry.\n"})
    own(project, {"cart.py": "fast = True\n"})
    says_where = "import sys; input('editing ' + sys.argv[1] + sys.argv[2][-10:])"
    env = {"VISUAL": shlex.join([sys.executable, "-c", says_where])}
    with Terminal([COMMAND], project.root, env=env) as terminal:
        terminal.wait_for("This removes CART_FAST")
        terminal.send("\t\t\r", then="editing +2/README.md")
        terminal.send("\r")
        terminal.wait_for("editing", gone=True)


def test_a_link_out_of_the_project_is_not_opened(project, tmp_path, monkeypatch):
    monkeypatch.setenv("VISUAL", sys.executable)
    (tmp_path / "outside").write_text("")
    (project.root / "link").symlink_to(tmp_path / "outside")
    with pytest.raises(GembaError, match="leads outside the project"):
        editor_command(project.root, "link", 1, "")


def test_a_plain_terminal_gets_neither_colours_nor_unicode(work):
    env = {"NO_COLOR": "1", "LANG": "C", "LC_ALL": "C"}
    with Terminal([COMMAND], work.root, env=env) as terminal:
        terminal.wait_for("Proposed")
        terminal.send("Dj", then="> 10 + mine = 1")
        terminal.send("cWhy\r", then="not sent yet")
        assert terminal.raw.isascii()
        assert not re.search(rb"\x1b\[(\d+;)*[34][0-8](;\d+)*m", terminal.raw)
