"""Who may run a proof, what is confirmed first, and what it leaves behind."""

import asyncio
import os
import time
from pathlib import Path

import pytest

from gembawalk.core.proof import proving
from gembawalk.core.sync.sync import sync
from gembawalk.domain.base.errors import ForbiddenError
from gembawalk.domain.walk.outcome import Answer
from tests.proof.shop import CATCHES_IT, FIXED, RUNNER

AWS_KEY = "AKIA" + "Q7ZX" * 4


def contents(*folders):
    """Every file's bytes and mode, git's own included, apart from gembawalk's state."""
    files = (file for folder in folders for file in folder.rglob("*"))
    return {
        file: (file.lstat().st_mode, file.is_file() and file.read_bytes())
        for file in files
        if "/.git/gembawalk" not in str(file)
    }


def is_running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().split()[2] != "Z"


def wait_until(condition):
    deadline = time.monotonic() + 20
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def sleeper(cart, tmp_path):
    """The command starts a child that never ends, and writes its process id to this file."""
    cart.fix()
    file = tmp_path / "pid"
    cart.command = f"sleep 600 & echo $! > {file}.new; mv {file}.new {file}; wait"
    cart.runs(cart.command)
    return file


@pytest.mark.parametrize("in_a_hook", [False, True])
def test_the_repository_its_worktrees_and_its_index_are_untouched(
    cart, tmp_path, scratch, monkeypatch, in_a_hook
):
    project, other = cart.project, tmp_path / "other"
    cart.runs(
        f"{RUNNER}; echo x > cart.py; git add -A; git commit -qm x; git tag t; git push; true"
    )
    cart.fix()
    project.git("worktree", "add", "-q", "-b", "other", str(other))
    project.write("staged.py", "a = 1\n")
    project.git("add", "staged.py")
    project.write("cart.py", "half written")
    if in_a_hook:
        monkeypatch.setenv("GIT_DIR", str(project.root / ".git"))
        monkeypatch.setenv("GIT_INDEX_FILE", str(project.root / ".git" / "index"))
    before = contents(project.root, other)
    assert cart.prove()["outcome"] == "proved"
    assert contents(project.root, other) == before
    assert not list(scratch.iterdir())


def test_a_path_is_an_argument_and_never_shell(cart, tmp_path, monkeypatch):
    monkeypatch.setenv("MARK", str(mark := tmp_path / "mark"))
    names = ["tests/test_$(touch $MARK); 'a b\".py", "-x_test.py"]
    cart.commit({"cart.py": FIXED} | dict.fromkeys(names, CATCHES_IT))
    assert cart.prove()["outcome"] == "proved"
    assert not mark.exists()


def test_a_command_that_would_splice_the_paths_is_refused(cart):
    cart.project.settings("""prove_command = 'sh -c "pytest {tests} -q"'""")
    assert "a word of its own" in cart.project.run("item", "prove", cart.item).err


def test_the_repositorys_command_waits_for_trust(cart):
    cart.fix()
    cart.project.settings("prove_command = 'true {tests}'")
    refused = cart.project.run("item", "prove", cart.item)
    assert refused.code == 1
    assert "gembawalk trust" in refused.err
    assert cart.project.json("trust")["commands"] == ["true {tests}"]
    assert cart.prove()["outcome"] == "not_loaded"


def test_your_own_command_is_confirmed_in_a_repository_that_you_have_not_trusted(cart, isolated):
    cart.fix()
    own = isolated / "config" / "gembawalk" / "gembawalk.toml"
    (cart.project.root / ".gemba" / "gembawalk.toml").rename(own)
    asked = cart.prove(code=4)
    assert "not trusted" in " ".join(asked["summary"])
    assert cart.prove("--confirm", asked["nonce"])["outcome"] == "proved"


def test_with_no_command_it_says_how_to_set_one(cart):
    cart.project.settings("")
    assert 'prove_command = "pytest {tests}"' in cart.project.run("item", "prove", cart.item).err


def test_code_off_the_main_line_is_confirmed_with_all_its_authors(cart, monkeypatch):
    cart.project.git("switch", "-qc", "side")
    monkeypatch.setenv("GIT_AUTHOR_NAME", "stranger")
    cart.project.commit("Something else", {"other.py": "a = 1\n"})
    monkeypatch.setenv("GIT_AUTHOR_NAME", "agent")
    cart.fix()
    asked = cart.prove(code=4)
    assert "by agent <tester@example.com> and stranger <" in " ".join(asked["summary"])
    assert not cart.project.events("proof.started")
    assert cart.prove("--confirm", asked["nonce"])["outcome"] == "proved"


def test_a_confirmation_does_not_cover_a_commit_that_came_after_it(cart):
    cart.project.git("switch", "-qc", "side")
    cart.fix()
    nonce = cart.prove(code=4)["nonce"]
    cart.commit({"cart.py": f"{FIXED}more = 1\n"})
    assert cart.project.run("item", "prove", cart.item, "--confirm", nonce).code == 1
    assert not cart.project.events("proof.started")


async def test_an_agent_cannot_start_one(cart):
    cart.fix()
    async with cart.project.session(is_agent=True) as session:
        with pytest.raises(ForbiddenError):
            await proving.prove(session, cart.item, Answer())


def test_read_only_runs_nothing(cart):
    cart.fix()
    assert "--read-only" in cart.project.run("--read-only", "item", "prove", cart.item).err


def test_the_tests_get_no_model_key_and_their_output_keeps_no_secret(cart, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "mine")
    monkeypatch.setenv("OTHER", AWS_KEY)
    cart.runs('echo "[$ANTHROPIC_API_KEY] $OTHER"; false')
    cart.fix()
    output = cart.prove()["runs"][0]["output"]
    assert output.startswith("[] ")
    assert AWS_KEY not in output


def test_the_time_limit_ends_the_run_and_its_children(cart, sleeper, scratch):
    cart.runs(cart.command, "prove_timeout = 3")
    assert "stopped after 3 s" in cart.prove(code=1)["text"]
    wait_until(lambda: not sleeper.exists() or not is_running(sleeper.read_text().strip()))
    assert not list(scratch.iterdir())


async def test_cancelling_ends_the_run_and_keeps_nothing(cart, sleeper, scratch):
    async with cart.project.session() as session:
        await sync(session)
        run = asyncio.create_task(proving.prove(session, cart.item, Answer()))
        await asyncio.to_thread(wait_until, sleeper.exists)
        run.cancel()
        await asyncio.wait([run])
    wait_until(lambda: not is_running(sleeper.read_text().strip()))
    assert not list(scratch.iterdir())
    assert cart.kept is None


def test_a_run_does_not_outlive_gembawalk(cart, sleeper, scratch):
    with cart.project.spawn("item", "prove", cart.item) as process:
        wait_until(sleeper.exists)
        os.kill(process.pid, 9)
    wait_until(lambda: not is_running(sleeper.read_text().strip()))
    wait_until(lambda: not list(scratch.iterdir()))
