"""The reader's keys, beside lazygit with delta showing the same content, in one run.

uv run python -m tests.benchmarks.reader [--peers DIR] [--presses N] [--size 120x40]

The content is Python from the standard library, edited at random. Each file's change is a commit of
its own, so the next commit in `lazygit log` is the reader's next file. The peer comes from
conda-forge, through micromamba.
"""

import argparse
import os
import random
import re
import shutil
import statistics
import subprocess
import sysconfig
import tempfile
import time
from pathlib import Path

from tests.support.project import COMMAND, Project, bead
from tests.support.terminal import Terminal

FILES, LARGE_LINES, REST_SECONDS = 25, 50_000, 3
SSH = {"SSH_CONNECTION": "127.0.0.1 50000 127.0.0.1 22"}
_DELTA_GREEN, _DELTA_RED = b"48;2;0;40;0", b"48;2;63;0;1"
LAZYGIT = """
disableStartupPopups: true
update: {method: never}
git:
  autoFetch: false
  pagers: [{pager: "delta --dark --paging=never"}]
"""
# Each name has the keys that are timed, in turn, and those that are sent untimed before and after.
KEYS = {
    "cursor": ("", "j" * 12 + "k" * 12, ""),
    "page": ("g", "   bbb", ""),
    "top, bottom": ("", "Gg", ""),
    "hunk": ("", "}}}{{{", ""),
    "search": ("/self\r", "nnnNNN", "/\r"),
    "context": ("", "+-", ""),
    "side by side": ("", "s", ""),
    "whitespace": ("", "w", ""),
    "commit": ("", "><", ""),
    "ticket, files, help": ("", "tq\tq?q", ""),
    "comment": ("g}", "cab\rd", ""),
    "mark as read": ("", "m[", ""),
}


def sources():
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
    texts = {path.name: path.read_text("utf-8").splitlines(keepends=True) for path in library}
    return {name: lines for name, lines in texts.items() if len(lines) > 300}


def edited(lines, rng, runs, length):
    """Rename a word in each line of some runs of lines, and add a line after each run."""
    lines = list(lines)
    for start in sorted(rng.sample(range(len(lines) - length), runs), reverse=True):
        run = [
            re.sub(r"\b([a-z]\w{5,})", r"\1_2", n, count=1) for n in lines[start : start + length]
        ]
        lines[start : start + length] = [*run, f"# Checked against case {start}.\n"]
    return "".join(lines)


def workspace(root, before, after):
    """Make one item, whose commits each change one of the files."""
    project = Project(root).init()
    project.git("config", "user.name", "dev")
    project.git("config", "user.email", "dev@example.com")
    project.beads(bead("big-1", "Rename things", status="in_progress", priority=0, age=0))
    project.commit("Start (big-0)", before, age=30)
    for path, text in reversed(after.items()):
        project.commit(f"Rename in {path} (big-1)", {path: text})
    return root


def ordinary(root):
    rng, files = random.Random(1), dict(list(sources().items())[:FILES])
    before = {f"lib/{name}": "".join(lines) for name, lines in files.items()}
    after = {f"lib/{name}": edited(lines, rng, 6, 8) for name, lines in files.items()}
    return workspace(root, before, after)


def large(root):
    """One file whose diff has LARGE_LINES changed lines, and then a small one."""
    every = [line for lines in sources().values() for line in lines if line.strip()]
    lines = every[: LARGE_LINES * 5 // 8]
    changed = [line if n % 50 < 10 else f"{line[:-1]}  # v2\n" for n, line in enumerate(lines)]
    before = {"lib/large.py": "".join(lines), "lib/small.py": "".join(lines[:300])}
    after = {"lib/large.py": "".join(changed), "lib/small.py": "".join(changed[:300])}
    return workspace(root, before, after)


def summary(samples):
    times = sorted(seconds * 1000 for seconds, _ in samples)
    p95 = times[round(0.95 * (len(times) - 1))]
    return statistics.median(times), p95, statistics.mean(size for _, size in samples)


def there_and_back(forward, back, files, presses):
    return [(forward, back)[number // (files - 1) % 2] for number in range(presses)]


def at_the_item(root, size, rest):
    terminal = Terminal([COMMAND, "--offline"], root, size, SSH)
    terminal.wait_for("Proposed", 120)
    terminal.drain(rest)
    return terminal


def opening(root, size, rest, runs):
    """Time the first `D` of a walk, up to the last repaint, which has the colours."""
    samples = []
    for _ in range(runs):
        with at_the_item(root, size, rest) as terminal:
            before, sent = len(terminal.raw), time.perf_counter()
            terminal.send("D")
            terminal.drain(1.5)
            samples.append((terminal.last_printed - sent, len(terminal.raw) - before))
            assert "commits together" in terminal.text, terminal.text
    return summary(samples)


def is_coloured(terminal):
    """A comment, a keyword or a string is on the screen in its own colour."""
    _ = terminal.text
    cells = (
        cell
        for y in range(3, terminal.screen.lines - 1)
        for cell in terminal.screen.buffer[y].values()
    )
    return any(cell.fg in ("b9a0ff", "e8c872") for cell in cells)


def ours(root, files, options):
    size, figures = options.size, {}
    at_the_item(root, size, 1).__exit__()
    figures["open"] = opening(root, size, REST_SECONDS, options.starts)
    figures["open, with no rest on the item"] = opening(root, size, 0.1, 3)
    with at_the_item(root, size, REST_SECONDS) as terminal:
        terminal.send("D", then="commits together")
        terminal.send("[" * files)  # it opens at a finding, if there is one
        terminal.drain(1)
        samples = []
        for key in there_and_back("]", "[", files, options.presses):
            samples.append(terminal.timed(key))
            assert is_coloured(terminal), terminal.text
        figures["next file"] = summary(samples)
        figures["close, open again"] = summary([terminal.timed("D") for _ in range(24)])
        for name, (before, keys, after) in KEYS.items():
            terminal.send("[" * files + before)
            terminal.drain(0.6)
            figures[name] = summary([terminal.timed(key) for key in keys * (24 // len(keys))])
            terminal.send(after)
    return figures


def peer(root, files, options):
    (config := root.with_name("lazygit.yml")).write_text(LAZYGIT)
    programs = options.peers / "lazygit" / "bin"
    if not (programs / "lazygit").exists():
        create = ["micromamba", "create", "-yq", "-p", programs.parent, "-c", "conda-forge"]
        subprocess.run([*create, "lazygit", "git-delta"], check=True)
    env = SSH | {
        "PATH": f"{programs}{os.pathsep}{os.environ['PATH']}",
        "LG_CONFIG_FILE": str(config),
    }
    with Terminal([programs / "lazygit", "log"], root, options.size, env) as terminal:
        terminal.drain(4)  # its screen is not emulated, since pyte does not know all that it prints
        samples = []
        for key in there_and_back("j", "k", files, options.presses):
            before, sent = len(terminal.raw), time.perf_counter()
            terminal.send(key)
            terminal.drain(
                0.6
            )  # it moves its cursor at once, and shows the diff when that is ready
            samples.append((terminal.last_printed - sent, len(terminal.raw) - before))
            assert _DELTA_GREEN in terminal.raw[before:] or _DELTA_RED in terminal.raw[before:]
        return summary(samples)


def report(title, figures, theirs):
    print(f"\n| {title} | p50 ms | p95 ms | bytes | p95 of the peer's | target |\n{'|---' * 6}|")
    print("| lazygit with delta, next diff | {:.1f} | {:.1f} | {:,.0f} | | |".format(*theirs))
    for name, (p50, p95, size) in figures.items():
        share, target = p95 / theirs[1], 1 / 3 if name == "next file" else 1 / 2
        verdict = f"{target:.2f}{'' if share <= target else ', missed'}"
        print(f"| {name} | {p50:.1f} | {p95:.1f} | {size:,.0f} | {share:.2f} | {verdict} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--presses", type=int, default=48)
    parser.add_argument("--starts", type=int, default=5)
    parser.add_argument(
        "--size", type=lambda text: tuple(map(int, text.split("x"))), default="120x40"
    )
    parser.add_argument("--peers", type=Path, default=Path(".tools/peers").resolve())
    options = parser.parse_args()
    scratch = Path(tempfile.mkdtemp(prefix="gembawalk-bench-"))
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    kinds = ("CONFIG", "CACHE", "DATA", "STATE")
    os.environ |= {f"XDG_{kind}_HOME": str(scratch / kind) for kind in kinds}
    try:
        for title, make, files in ((f"{FILES} files", ordinary, FILES), ("50,000 lines", large, 2)):
            root = make(scratch / make.__name__)
            theirs = peer(root, files, options)
            report(title, ours(root, files, options), theirs)
    finally:
        shutil.rmtree(scratch)


if __name__ == "__main__":
    main()
