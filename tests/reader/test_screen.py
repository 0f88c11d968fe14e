"""The reader, by keyboard and mouse."""

import base64
import random

import pytest
from textual.events import Key

from gembawalk.core.reader import comments
from gembawalk.domain.work.items import LineComment
from gembawalk.tui.keymap import READER_COMMANDS, Command, Keymap
from gembawalk.tui.reader.page import TOP
from gembawalk.tui.reader.screen import handlers
from gembawalk.tui.reader.sheet_commands import HELP
from gembawalk.tui.rows import cells
from tests.reader.test_sending_back import TOKEN, send_back
from tests.reader.work import ITEM, begin, cursor_row, numbered, own, reading, settled
from tests.support.screen import walking

EDITS = {"v10": "v10 = 11", "v30": "needle = 1"}


@pytest.fixture
def work(project):
    begin(project, {"a.py": numbered(), "b.py": numbered()}, acceptance_criteria="Never negative")
    own(project, {"a.py": numbered(**EDITS)}, "First step")
    own(project, {"b.py": numbered(v3="needle = 2"), "uv.lock": "pinned = 1\n"}, "Second step")
    return project


async def unsent(project):
    async with project.session() as session:
        return [(c.where, c.text, c.quote) for c in await comments.unsent(session, ITEM)]


def style_of(walk, text):
    return next(each.style for strip in walk.strips for each in strip if text in each.text)


def test_every_command_has_a_handler():
    assert set(handlers.commands) == set(READER_COMMANDS)


def test_no_default_key_runs_two_commands():
    keys = [key for command in READER_COMMANDS for key in command.default_keys]
    assert len(keys) == len(set(keys))


def test_the_help_has_every_command():
    listed = {each for group in HELP.values() for _, commands in group for each in commands}
    assert listed == set(READER_COMMANDS) - {Command.HELP}


def test_a_key_bound_in_the_reader_is_not_taken_from_the_walk():
    keys = Keymap({"reader_comment": "a"})
    assert (keys.label(Command.ADD_TOPIC), keys.label(Command.READER_WHOLE)) == ("a", "")


async def test_a_small_terminal_shows_twenty_lines_of_code(project):
    begin(project, {})
    own(project, {"a.txt": numbered()})
    async with reading(project, (80, 24)) as walk:
        assert walk.text.count(" + v") == 20


async def test_hunks_and_matches_are_followed_across_files(work):
    async with reading(work) as walk:
        await walk.press("}", "}")
        assert "3 - v3 = 3" in cursor_row(walk)
        await walk.press("/", *"NEEDLE", "enter")
        assert "none of the lines" in walk.text
        await walk.press("/", *"needle", "enter", "n")
        assert "30 + needle = 1" in cursor_row(walk)


async def test_a_generated_file_is_folded_until_it_is_asked_for(work):
    async with reading(work) as walk:
        await walk.click("1 generated file")
        assert "pinned" not in walk.text
        await walk.press("enter")
        assert "pinned = 1" in walk.text


async def test_each_commit_is_a_key_away(work):
    async with reading(work) as walk:
        await walk.press(">", ">")
        await walk.shows("Second step")
        assert "a.py" not in walk.text
        await walk.press(">")
        assert "2 commits together" in walk.text


async def test_more_context_keeps_the_cursor_on_its_line(work):
    async with reading(work) as walk:
        await walk.press("}", "+")
        assert "v20 = 20" in walk.text
        assert "30 - v30 = 30" in cursor_row(walk)


async def test_a_wide_terminal_has_the_versions_side_by_side(work):
    async with reading(work, (200, 50)) as walk:
        assert [row for row in walk.text.split("\n") if "- v30 = 30" in row and "+ needle" in row]


async def test_the_criteria_are_a_key_away(work):
    async with reading(work) as walk:
        await walk.press("t")
        assert "Never negative" in walk.text


async def test_a_line_inside_a_long_string_is_coloured_as_one(project):
    text = 'HELP = """\n' + numbered(80, v60="class of goods{}") + '"""\n'
    begin(project, {"a.py": text.format("")})
    own(project, {"a.py": text.format(" sold")})
    async with reading(project) as walk:
        assert (
            style_of(walk, "v58").color == walk.app.appearance.palette.style("syntax-string").color
        )


async def test_a_changed_word_is_marked(work):
    async with reading(work) as walk:
        assert style_of(walk, "needle").bgcolor != walk.app.appearance.palette.style("").bgcolor
        mark = walk.app.appearance.palette.style("added-word").bgcolor
        assert next(s.text for row in walk.strips for s in row if s.style.bgcolor == mark) == "11"


async def test_comments_are_added_edited_removed_and_brought_back(work):
    async with reading(work) as walk:
        await walk.press("j", "v", "j", "c", *"Why", "enter")
        assert await unsent(work) == [("a.py:10-11", "Why", "v10 = 11\nv11 = 11")]
        await walk.press("c", "?", "enter", "d")
        assert await unsent(work) == []
        await walk.press("u")
        assert [text for _, text, _ in await unsent(work)] == ["Why?"]


async def test_a_comment_made_in_one_commit_has_the_last_versions_number(work):
    own(work, {"a.py": "import os\n" + numbered(**EDITS)})
    async with reading(work) as walk:
        await walk.press(">", "j", "c", *"Why", "enter")
        await settled(walk)
        await walk.press("g")
    assert await unsent(work) == [("a.py:11", "Why", "v10 = 11")]


async def test_a_comment_far_from_the_change_is_refused_before_it_is_typed(work):
    async with reading(work) as walk:
        await walk.press("+", "g", "c")
        assert "That line is not in the change to a.py" in walk.text


async def test_a_comment_on_a_file_that_left_the_change_can_still_be_removed(work):
    async with work.session() as session:
        await comments.change_comment(session, ITEM, None, LineComment("gone.py", 3, "Stray"))
    async with reading(work) as walk:
        await walk.press("g", "d")
    assert await unsent(work) == []


async def test_a_mark_lapses_when_its_file_changes(work):
    async with reading(work) as walk:
        await walk.press("m", "m")
        assert "2 of 3 read" in walk.text
    own(work, {"b.py": numbered(v3="needle = 3")})
    async with reading(work) as walk:
        assert "1 of 3 read" in walk.text
        assert "needle = 3" in walk.text


async def test_a_read_only_walk_stores_nothing(work):
    async with reading(work, read_only=True) as walk:
        await walk.press("m", "c")
        assert "Nothing can be changed" in walk.text
        assert await comments.progress(walk.board.session, ITEM) == comments.Progress()


async def test_returned_work_opens_on_what_is_new_with_the_earlier_comment(work):
    await send_back(work, LineComment("a.py", 30, "Name it better", quote="needle = 1"))
    own(work, {"a.py": numbered(**EDITS | {"v30": "stock = 1"})})
    async with reading(work) as walk:
        rows = walk.text.split("\n")
        assert "Name it better" in rows[rows.index(next(r for r in rows if "- needle" in r)) + 2]
        assert "v10 = 11" not in walk.text
        await walk.press("a")
        assert "v10 = 11" in walk.text
        assert "Line 30 has changed. It was: needle = 1" in walk.text


async def test_work_that_is_not_finished_cannot_be_sent_back(work):
    async with reading(work) as walk:
        await walk.press("x", *"No", "enter")
        assert "is in progress, not closed" in walk.text
    assert work.json("actions") == []


async def test_work_that_changed_under_the_reader_is_not_decided(work):
    async with reading(work) as walk:
        own(work, {"c.py": "unread = 1\n"})
        await walk.app.walk.ui.loader.refresh()
        await walk.until(lambda: len(walk.agenda.brief.case.evidence.commits) == 3)
        await walk.press("x")
        assert "changed while you were reading it" in walk.text


async def test_enter_on_a_note_opens_the_reader_at_its_line(work):
    own(work, {"z.py": numbered(v25=f'token = "{TOKEN}"')})
    async with walking(work) as walk:
        await walk.until(lambda: walk.agenda.brief.case.scan.secrets)
        notes = walk.notes.about(walk.agenda.brief)
        down = next(n for n, note in enumerate(notes) if note.where == "z.py:25")
        await walk.press("tab", "tab", *"j" * down, "enter")
        await settled(walk)
        assert '25 + token = "[redacted]"' in cursor_row(walk)
        assert notes[down].text[:30] in walk.text


@pytest.fixture
def awkward(project):
    begin(project, {"old.py": numbered(), "gone.py": "x = 1\n", "run.sh": "true\n"})
    project.git("mv", "old.py", "renamed.py")
    (project.root / "gone.py").unlink()
    (project.root / "run.sh").chmod(0o755)
    body = base64.encodebytes(random.Random(1).randbytes(120)).decode()
    key = f"-----BEGIN RSA PRIVATE {'KEY'}-----\n{body}-----END RSA PRIVATE KEY-----\n"
    files = {".env": "WORD=swordfish\n", "logo.png": b"\0\1", "empty.py": "", "key.txt": key}
    files |= {
        "packed.js": "var a=1;" * 50_000,
        "-n [b].py": "s = '\x1b[2J\x07日本語\t\u202e'\n" * 30,
    }
    own(project, files | {"latin.txt": b"caf\xe9\n"})
    own(project, {"renamed.py": numbered(v9="\tv9 = 9", v20="字" * 90)})
    return project, body.split()


async def test_every_kind_of_file_opens_and_shows_no_secret(awkward):
    project, key_rows = awkward
    async with reading(project, (80, 24)) as walk:
        screens = []
        for _ in walk.app.screen.ui.reading.files:
            screens.append(walk.text)
            await walk.press("]")
    shown = "\n".join(screens)
    wanted = [
        "A secret file",
        "A binary file",
        "An empty file",
        "← old.py",
        "399,000 more",
        "deleted",
    ]
    assert [text for text in wanted if text not in shown] == []
    assert [text for text in ["swordfish", "\x1b", "\u202e", *key_rows] if text in shown] == []


@pytest.mark.parametrize("size", [(12, 5), (80, 24), (200, 50)])
async def test_any_keys_leave_every_row_as_wide_as_the_screen(awkward, size):
    away = (Command.READER_CLOSE, Command.BACK, Command.RATIFY, Command.REJECT, Command.READER_EDIT)
    keys = [each.default_keys[0] for each in READER_COMMANDS if each not in away]
    leaving = {key for each in away for key in each.default_keys}
    assert leaving.isdisjoint(keys)
    async with reading(awkward[0], size) as walk:
        screen, rng = walk.app.screen, random.Random(size[0])
        for key in rng.choices(keys + ["enter", "]", "j"] * 4, k=600):
            await screen.take(Key(key, key if len(key) == 1 else None))
            await walk.until(lambda: not screen.ui.loading) if screen.ui.loading else None
            widths = {cells(screen.canvas.render_line(y).text) for y in range(size[1])}
            assert widths == {size[0]}


async def test_the_end_of_a_fifty_thousand_line_diff_can_be_read(project):
    begin(project, {"a.py": numbered(25_000)})
    own(project, {"a.py": numbered(25_000).replace(" = ", " = -")})
    async with reading(project) as walk:
        await walk.press("G")
        assert "25000 + v25000 = -25000" in cursor_row(walk)


async def test_an_earlier_comment_on_a_removed_line_is_not_put_on_another_line(project):
    begin(project, {"a.py": numbered(v5="stop()", v20="stop()", v30="stop()")})
    own(project, {"a.py": numbered(v5=None, v20="stop()", v30="stop()")})
    await send_back(project, LineComment("a.py", 5, "Why did it go?", 0, True, "stop()"))
    own(project, {"a.py": numbered(v5=None, v20="stop()", v30="stop()", v38="v38 = 0")})
    async with reading(project) as walk:
        assert list(walk.app.screen.ui.page.remarks) == [TOP]
        await walk.press("g")
        assert "The removed line was: stop()" in walk.text


@pytest.mark.parametrize(("added", "side_by_side"), [(0, True), (30, False)])
async def test_a_change_that_mostly_adds_keeps_the_whole_width(project, added, side_by_side):
    begin(project, {"a.py": numbered()})
    own(project, {"a.py": numbered(40 + added, v5="v5 = 0")})
    async with reading(project, (200, 50)) as walk:
        assert walk.app.screen.ui.page.layout.split is side_by_side


async def test_returned_work_opens_on_the_file_that_changed(work):
    await send_back(work, LineComment("a.py", 30, "Name it better", quote="needle = 1"))
    own(work, {"b.py": numbered(v3="stock = 2")})
    async with reading(work) as walk:
        assert walk.app.screen.ui.page.file.path == "b.py"


async def test_it_opens_at_the_reason_to_look_though_no_persona_may_speak(project):
    test = "def test_total():\n    assert total([1, 2]) == 3\n"
    begin(project, {"a.py": numbered(), "tests/test_a.py": f"import pytest\n\n\n{test}"})
    skipped = f"import pytest\n\n\n@pytest.mark.skip\n{test}"
    own(project, {"a.py": numbered(v5="v5 = 0"), "tests/test_a.py": skipped})
    project.json("mute", "qa")
    async with reading(project) as walk:
        assert "Needs a look" in walk.text
        assert "@pytest.mark.skip" in cursor_row(walk)


async def test_a_comment_keeps_the_joiners_of_emoji_and_of_persian(work):
    text = "\U0001f468\u200d\U0001f469 \u26a0\ufe0f \u0645\u06cc\u200c\u0631\u0648\u062f"
    async with reading(work) as walk:
        await walk.press("c")
        for character in text:
            await walk.app.screen.take(Key(character, character))
        await walk.press("enter")
        assert [said for _, said, _ in await unsent(work)] == [text]


async def test_it_does_not_open_on_a_file_that_came_and_went(project):
    begin(project, {"b.py": numbered()})
    own(project, {"a.py": "trial = 1\n", "b.py": numbered(v5="v5 = 0")})
    project.git("rm", "-q", "a.py")
    own(project)
    async with reading(project) as walk:
        assert walk.app.screen.ui.page.file.path == "b.py"


async def test_a_line_break_that_is_added_at_the_end_is_named(project):
    begin(project, {"a.py": "a = 1"})
    own(project, {"a.py": "a = 1\n"})
    async with reading(project) as walk:
        assert "only the line break at the end differs" in walk.text
