"""What the hook makes of a shell command, before any workspace is opened."""

import re
import shlex
import subprocess

import pytest
import typer.main
from hypothesis import given, settings
from hypothesis import strategies as st

from gembawalk.cli.app import build
from gembawalk.domain.hook import intent, moves, rights, shell
from tests.support.project import needs


def moved(command):
    found, ruling = intent.read(command)
    assert not ruling.refusal
    return [(move.item, move.status) for move in found]


def refusal(command):
    return intent.read(command)[1].refusal


@pytest.mark.parametrize(
    "command",
    [
        "bd close a-1",
        "bd --json done a-1 -r 'Done; bd close a-2'",
        "bd --actor close close -fr why -- a-1",
        "bd update a-1 --status closed",
        'bd update -sclosed --notes "$(cat notes)" a-1',
        "bd update a-1 -s open --status=CLOSED",
        "bd todo done a-1",
        "bd duplicate a-1 --of a-2",
        "bd supersede a-1 --with=a-2",
        "bd move a-1 --to other",
        "bd close a-1 --reason --help",
        "bd close -r 'It'\\''s done' a-1",
        "bd close a-1 --reason \"$(cat <<'EOF'\nIt's `done`\nEOF\n)\"",
        "bd close 2>/dev/null a-1 | tail -1",
        "make && bd close >log a-1",
        "git add . && git commit -m x &&\n  bd close \\\n  a-1",
        "$HOME/go/bin/bd close a-1",
        "BD_ACTOR=x timeout -k 2 30 env -u X nice -n 5 b\\d 'close' a\"-\"1",
        "npx -y @beads/bd@1.2 close a-1",
        "sudo -u other bash -lc 'eval \"bd close a-1\"'",
        "docker exec dev bd close a-1",
        'echo "$(bd close a-1)"',
        "uv run gembawalk -C . item close a-1 --reason Done",
    ],
)
def test_each_spelling_of_a_close_is_found(command):
    assert moved(command) == [("a-1", "closed")]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("bd update a-1 --claim", [("a-1", "in_progress")]),
        ("bd update a-1 a-2 -s in_review", [("a-1", "in_review"), ("a-2", "in_review")]),
        ("gh issue close '#12' -c Done", [("gh-12", "closed")]),
        ("gh issue -R o/r close https://github.com/o/r/issues/12#top", [("gh-12", "closed")]),
    ],
)
def test_starts_and_github_issues_are_found(command, expected):
    assert moved(command) == expected


@pytest.mark.parametrize(
    "command",
    [
        "bd list --status closed",
        "bd close --help",
        "bd update $ID --notes 'bd close a-1' --status open",
        "bd create 'bd close hangs' -d close",
        "bd epic close-eligible --dry-run",
        "gh pr close 12",
        "echo bd close a-1",
        "git commit -m 'Fix bd close a-1'  # then bd close a-1",
        "cat > notes.md <<'EOF'\nRun `bd close a-1`, then gembawalk trust.\nEOF",
        'for id in a b; do bd show "$id"; done',
        'eval "$(direnv export bash)" && bd ready',
        "cd ~/gembawalk && $PYTHON -m pytest",
        "uv run mypy src/gembawalk tests",
        "command -v gembawalk",
        "gembawalk trust --help",
        'gembawalk escalate "$(cat question)" --item a-1',
        "gembawalk --json secrets --item a-1",
        'bd list "unclosed',
    ],
)
def test_other_commands_pass_in_silence(command):
    assert intent.read(command) == ((), ("", ""))


@pytest.mark.parametrize(
    "command",
    [
        "bd close",
        "bd close $ID",
        "bd close a-{1,2}",
        "bd close a-1 --reason $WHY",
        'bd update a-1 --status "$STATUS"',
        'bd "$@"',
        "bd list -q | xargs bd close",
        "bd epic close-eligible",
        "bd orphans --fix",
        "bd batch < moves.txt",
        'gh issue close "$N"',
        "B=bd; $B close a-1",
        "c='bd close a-1'; eval \"$c\"",
        "echo 'bd close a-1' | sh",
        "bash <<EOF\nbd close a-1\nEOF",
        "cat <<EOF\n`bd close a-1`\nEOF",
        "bd cl\\\nose a-1",
        'bd close "a-1',
        "ls | sort | head\nbd close a-1 > log",  # the grammar runs these two lines together
        "(" * 3000 + "bd close a-1" + ")" * 3000,
        "bd close a-1 #" + "x" * 1_000_000,
    ],
    ids=lambda command: command[:40],
)
def test_a_close_that_cannot_be_read_is_refused(command):
    assert "written out in full" in refusal(command)


@pytest.mark.parametrize("command", ["bd ready --claim", "bd update $ID --claim"])
def test_a_start_that_cannot_be_read_passes_and_says_so(command):
    found, ruling = intent.read(command)
    assert (found, ruling.refusal) == ((), "")
    assert "did not check" in ruling.remark


def test_cd_counts_until_its_subshell_ends():
    found, _ = intent.read("cd a; (cd b && bd close x); bd -C c close y")
    assert [move.folders for move in found] == [("a", "b"), ("a", "c")]


def command_tree(command, path=()):
    if path and (not hasattr(command, "commands") or command.invoke_without_command):
        yield " ".join(path), {name for each in command.params for name in each.opts}
    for name, each in getattr(command, "commands", {}).items():
        yield from command_tree(each, (*path, name))


@pytest.fixture(scope="module")
def tree():
    return dict(command_tree(typer.main.get_command(build([]))))


def test_exactly_the_listed_commands_of_the_real_tree_pass(tree):
    passing = {name for name in tree if not refusal(f"gembawalk {name}")}
    assert passing == {*rights.ALLOWED, *rights.ALLOWED_BARE} - {""}


def test_no_command_that_passes_can_confirm_override_or_trust(tree):
    guarded = {"--confirm", "--approve", "--override", "--consensus", "--trust"}
    tried = [
        f"{name} x {option}=y" for name, options in tree.items() for option in options & guarded
    ]
    assert len(tried) > 10
    assert [each for each in tried if not refusal(f"gembawalk {each}")] == []


@pytest.mark.parametrize(
    "words",
    [
        *("review a-1 --note --help", "trust", "mode set unsupervised", "phase set shipping"),
        *("item accept a-1", "item send-back a-1", "item prove a-1", "item link a-1 abc"),
        *("item unlink a-1 abc", "item change a-1", "item not-auth a-1", "secrets dismiss s-1"),
        *("mute qa", "persona add x", "persona accept", "answer esc-1 yes", "serve", "hook tool"),
        *("install claude-code --uninstall", "-C . --json phase -- set shipping", "phase $X"),
        *("item close a-1 $MORE", "a-command-of-tomorrow"),
    ],
)
@pytest.mark.parametrize("program", ["ls; .venv/bin/gembawalk", "python3.12 -P -m gembawalk"])
def test_the_operator_s_moves_are_refused(program, words):
    assert "Only the operator" in refusal(f"{program} {words}")


@pytest.mark.parametrize("verb", ["close", "update", "duplicate", "supersede", "move", "refile"])
def test_the_options_that_take_a_value_are_the_real_bd_s(verb):
    said = subprocess.run([needs("bd"), verb, "--help"], capture_output=True, text=True).stdout
    options = re.findall(r"(?m)^ +(?:(-\w), )?(--[\w-]+)( \w+)?  ", said)
    assert len(options) > 5
    for *names, value in options:
        assert {name in moves.BD_OPTIONS for name in names if name} == {bool(value)}, names


TEXT = st.text("ab -#;&|$`'\"\\(){}*<>=!~\né", max_size=6)
QUOTINGS = st.sampled_from(
    [
        shlex.quote,
        lambda text: '"' + re.sub(r'[$`"\\]', r"\\\g<0>", text) + '"',
        lambda text: "".join(f"\\{c}" if c != "\n" else "'\n'" for c in text) or "''",
    ]
)
WORD = st.lists(st.builds(lambda quote, text: quote(text), QUOTINGS, TEXT), min_size=1, max_size=2)
CALL = st.lists(WORD.map("".join), max_size=3).map(lambda words: " ".join(["bd close x", *words]))
AROUND = ["( {} )", "{{ {}; }}", ': "$( {} )"', "if :; then {}; fi", "for i in 1; do {}; done"]
AROUND += ["{} 2>&1", "{} # bd close y\n:", ": <<'E'\nbd close y\nE\n{}", "case a in a) {};; esac"]
SCRIPT = st.recursive(
    CALL,
    lambda inner: st.one_of(
        st.builds(str.format, st.sampled_from(AROUND), inner),
        st.builds(str.join, st.sampled_from(["; ", " && ", "\n", " | "]), st.tuples(inner, inner)),
        inner.map(lambda script: f"eval {shlex.quote(script)}"),
    ),
    max_leaves=4,
)


def is_read_as_bash_runs_it(script):
    record = (
        """exec 3>&1; bd() { IFS=$'\\1'; all="$*"; printf '%s\\2' "${all//$'\\n'/N}" >&3; }\n"""
    )
    ran = subprocess.run([needs("bash"), "-c", record + script], capture_output=True, check=True)
    calls = shell.calls(script, ["bd"])
    found = ["\1".join(call.words[1:]).replace("\n", "N") for call in calls if call.program == "bd"]
    return sorted(found) == sorted(ran.stdout.decode().split("\2")[:-1])


def test_it_finds_what_bash_runs_and_seldom_has_to_refuse():
    read = []

    @settings(max_examples=200)
    @given(SCRIPT)
    def check(script):
        read.append(is_read_as_bash_runs_it(script))
        assert read[-1] or refusal(script), repr(script)

    check()
    assert sum(read) > 0.8 * len(read)
