"""Comments that are checked and sent, and what is new when the work returns."""

import pytest

from gembawalk.core.reader import comments
from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.reader.combining import by_file, combined
from gembawalk.domain.reader.since import changed_since, seen
from gembawalk.domain.work.items import LineComment
from tests.reader.work import ITEM, begin, case_of, change_of, changed, numbered, own

FIRST = {"v5": None, "v10": "print(v9)", "v30": "good = 1"}
MENDED = FIRST | {"v10": "log(v9)"}
TOKEN = "ghp_" + "Zq8Lm2Xv" + "7Rt4Kp9Wd3Hn6Bc1Ys5Gf0Ja8Ue2"


@pytest.fixture
def done(project):
    begin(project, {"a.py": numbered(), "gone.py": "x = 1\ny = 2\n"})
    (project.root / "gone.py").unlink()
    own(project, {"a.py": numbered(**FIRST), "b.py": "b = 1\n", "logo.png": b"\0\1"})
    return project


async def check(project, *given):
    async with project.session() as session:
        return await comments.checked(session, await case_of(session), given)


async def send_back(project, *given):
    async with project.session() as session:
        case = await case_of(session)
        async with session.write_transaction():
            await comments.mark_sent(session, case, given)


async def since(project):
    async with project.session() as session:
        files = await (await change_of(session)).since_sent_back()
    return {file.path: [(sign, text) for sign, _, text in changed(file)] for file in files}


@pytest.mark.parametrize(
    ("comment", "quote"),
    [
        (LineComment("a.py", 9, "Why?"), "print(v9)"),
        (LineComment("a.py", 8, "Why?", end_line=10), "v9 = 9\nprint(v9)\nv11 = 11"),
        (LineComment("a.py", 9, "Why?", end_line=9), "print(v9)"),
        (LineComment("a.py", 5, "Why?", removed=True), "v5 = 5"),
        (LineComment("gone.py", 2, "Why?"), "y = 2"),
    ],
)
async def test_a_comment_gets_its_quote(done, comment, quote):
    assert (await check(done, comment))[0].quote == quote


@pytest.mark.parametrize(
    ("comment", "reason"),
    [
        (LineComment("aa.py", 1, "x"), "aa.py is not in the change; did you mean a.py?"),
        (
            LineComment("a.py", 20, "x"),
            "a.py:20 is not in the change, which has lines 2-12 and 26-32",
        ),
        (LineComment("a.py", 900, "x"), "a.py:900 is not in the change"),
        (LineComment("a.py", 0, "x"), "a.py:0 is not in the change"),
        (LineComment("a.py", 9, "x", end_line=29), "a.py:9-29 is not in the change"),
        (LineComment("b.py", 1, "x", end_line=5), "b.py:1-5 is not in the change"),
        (LineComment("a.py", 9, "x", end_line=3), "ends before it starts"),
        (LineComment("a.py", 9, " "), "cannot be blank"),
        (LineComment("logo.png", 1, "x"), "it is a binary file"),
        (LineComment("a.py", 9, "x", quote="other()"), "has changed since the comment was made"),
    ],
)
async def test_a_comment_outside_the_change_is_refused_with_its_reason(done, comment, reason):
    with pytest.raises(UsageError) as refusal:
        await check(done, comment)
    assert reason in str(refusal.value)


async def test_a_comment_follows_its_line(done):
    [comment] = await check(done, LineComment("a.py", 9, "Why?"))
    own(done, {"a.py": "import log\n" + numbered(**FIRST)})
    assert (await check(done, comment))[0].line == 10


async def test_sending_turns_every_comment_into_an_earlier_one_once(done):
    typed, given = LineComment("a.py", 9, "Typed", at=5), LineComment("b.py", 1, "Given")
    async with done.session() as session:
        await comments.change_comment(session, ITEM, None, typed)
    await send_back(done, *await check(done, typed, given))
    async with done.session() as session:
        progress = await comments.progress(session, ITEM)
    assert progress.unsent == ()
    assert [each.text for each in progress.earlier] == ["Typed", "Given"]


async def test_a_comment_on_random_looking_data_keeps_its_words_and_its_line(done):
    data = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b2b0b822cd15d6c15b0f00a08"
    own(done, {"c.py": f'x = 1\nchecksum = "{data}"\n'})
    [typed] = await check(done, LineComment("c.py", 2, f"Is {data} right?", at=5))
    async with done.session() as session:
        await comments.change_comment(session, ITEM, None, typed)
        assert await comments.unsent(session, ITEM) == [typed]
    await send_back(done, typed)
    own(done, {"c.py": f'x = 1\ny = 2\nchecksum = "{data}"\n'})
    async with done.session() as session:
        [earlier] = (await comments.progress(session, ITEM)).earlier
    assert data not in earlier.quote + earlier.text
    assert (await check(done, earlier))[0].line == 3


async def test_an_undo_gives_the_comments_back(done):
    await send_back(done, LineComment("b.py", 1, "Given"))
    async with done.session() as session:
        await comments.unmark_sent(session, ITEM)
        assert [each.text for each in await comments.unsent(session, ITEM)] == ["Given"]
        assert (await comments.progress(session, ITEM)).sent_back_at == ()


async def test_a_further_commit_is_all_that_is_new(done):
    await send_back(done)
    done.commit("Other work", {"a.py": numbered(**FIRST, v20="theirs()")})
    own(done, {"a.py": numbered(**MENDED, v20="theirs()")})
    assert await since(done) == {"a.py": [("-", "print(v9)"), ("+", "log(v9)")]}


def rewrite(project, lines, **files):
    """Replace the item's commit with another, on top of somebody else's."""
    project.git("reset", "-q", "--hard", "HEAD~")
    project.commit("Other work", {"a.py": numbered(v20="theirs()")})
    (project.root / "gone.py").unlink()
    files = {"b.py": "b = 1\n", "logo.png": b"\0\1"} | {f"{k}.py": v for k, v in files.items()}
    files = {path: text for path, text in files.items() if text}
    own(project, {"a.py": numbered(**lines, v20="theirs()"), **files})
    project.git("reflog", "expire", "--expire=now", "--all")
    project.git("gc", "-q", "--prune=now")


async def test_a_rebase_alone_is_nothing_new(done):
    await send_back(done)
    rewrite(done, FIRST)
    assert await since(done) == {}


async def test_an_amended_commit_shows_only_the_amendment(done):
    await send_back(done)
    rewrite(done, MENDED)
    assert await since(done) == {"a.py": [("-", "print(v9)"), ("+", "log(v9)")]}


async def test_a_line_that_is_put_back_is_new(done):
    await send_back(done)
    rewrite(done, FIRST | {"v5": "v5 = 5"})
    assert await since(done) == {"a.py": [("+", "v5 = 5")]}


async def test_a_file_that_is_dropped_from_the_work_is_new(done):
    await send_back(done)
    rewrite(done, FIRST, b=None)
    assert await since(done) == {"b.py": [("-", "b = 1")]}


async def test_a_forced_push_is_compared_without_any_blob(done):
    async with done.session() as session:
        then = seen((await case_of(session)).evidence.files)
        rewrite(done, MENDED)
        patches = by_file((await case_of(session)).evidence.files)
    [file] = changed_since(then, patches, [combined(each, {}) for each in patches.values()], {})
    assert changed(file) == [("-", 9, "print(v9)"), ("+", 9, "log(v9)")]


async def test_a_commented_file_that_did_not_change_is_still_listed(done):
    await send_back(done, LineComment("b.py", 1, "Rename this"))
    own(done, {"a.py": numbered(**MENDED)})
    assert (await since(done))["b.py"] == []


async def test_no_credential_is_stored(done):
    own(done, {"b.py": f'b = "{TOKEN}"\n', ".env": "WORD=swordfish\n"})
    await send_back(done, *await check(done, LineComment("b.py", 1, "No")))
    stored = (done.root / ".git" / "gembawalk" / "state.db").read_bytes()
    assert [word for word in (TOKEN, "swordfish") if word.encode() in stored] == []
