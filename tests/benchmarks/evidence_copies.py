"""Scratch copies of a real project, as it is or with its ids wiped, and what its commits name.

The rule for what a commit names is the benchmark's own, and shares nothing with the product's.
"""

import json
import re
import subprocess
from collections import defaultdict
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from gembawalk.trackers.beads.jsonl import as_beads_spells_it

EXPORT = ".beads/issues.jsonl"
_WORD = re.compile(r"[a-z0-9_]+(?:[-.][a-z0-9_]+)*", re.IGNORECASE)
_IDS = r"@\d+(?:(?:,? and |[, ]+)@\d+)*"
_CLAIM = re.compile(
    rf"(?im)\A.*|^\W*(?:(?:beads?|issues?|tasks?|story|bd|tickets?)(?:-id)?:\W*)?{_IDS}\W*?$"
    rf"|\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|implements|completes|refs):? "
    rf"(?:(?:issue|bead)s? )?{_IDS}"
    rf"|\({_IDS}\)$"
)
"""The subject, an id in a trailer or alone, after "closes", or in brackets at the end of a line."""
_CITATION = re.compile(r"(?i)\b[0-9a-f]{7,40}\b|(?:#|\bpr ?|pull request |/pull/)\d+", re.ASCII)


class Commit(NamedTuple):
    sha: str
    authored_at: int
    message: str
    paths: list

    @property
    def subject(self):
        return self.message.partition("\n")[0]

    def is_same_work(self, other):
        """Whether one is a copy of the other, or a squash that lists it."""
        is_copy = (self.authored_at, self.subject) == (other.authored_at, other.subject)
        return is_copy or self._squashes(other) or other._squashes(self)

    def _squashes(self, other):
        lines = self.message.splitlines()
        return f"* {other.subject}" in lines or self.subject.startswith(f"{other.subject} (#")


def git(root, *words, stdin=""):
    done = subprocess.run(
        ["git", *words],
        cwd=root,
        input=stdin.encode(errors="surrogateescape"),
        capture_output=True,
        check=True,
    )
    return done.stdout.decode(errors="surrogateescape")


def seconds(text):
    return datetime.fromisoformat(text).timestamp() if text else 0


def _records(root, export):
    lines = git(root, "cat-file", "blob", export).split("\n")
    records = [as_beads_spells_it(json.loads(line)) for line in lines if line.startswith("{")]
    return {each["id"]: each for each in records if "id" in each}


class Original:
    """A clone, which is only ever read."""

    def __init__(self, root, commit):
        self.root, self.head = root, git(root, "rev-parse", commit).strip()
        self.records = _records(root, f"{commit}:{EXPORT}")
        self.closed = [id for id, each in self.records.items() if each.get("status") == "closed"]
        self._ids = {id.lower(): id for id in self.records}
        prefixes = {re.escape(id.rpartition("-")[0]) for id in self._ids if "-" in id}
        # This also finds the ids of items that the export no longer holds.
        self._like_an_id = re.compile(
            rf"(?i)(?<![a-z0-9])(?:{'|'.join(sorted(prefixes, key=len, reverse=True))})"
            r"-[a-z0-9]{1,5}(?:\.\d+)*(?![a-z0-9])"
        )
        log = git(
            root,
            *["log", "--branches", "--remotes", "HEAD", "--name-only", "--no-renames"],
            "--format=%x01%H%x02%at%x02%B%x02",
        )
        self.commits = {}
        for sha, at, message, paths in (each.split("\2") for each in log.split("\1")[1:]):
            work = [path for path in paths.split("\n") if path and not path.startswith(".beads/")]
            self.commits[sha] = Commit(sha, int(at), message.strip(), work)
        self.named = defaultdict(list)
        """For each item, the commits that claim it and that change more than the tracker's data."""
        for each in self.commits.values():
            for id in self._claims(each.message) if each.paths else ():
                self.named[id].append(each)

    @cached_property
    def closed_on_a_branch(self):
        """The items that the export at the tip of any branch has as closed."""
        listed = f"--format=%(objectname):{EXPORT}"
        tips = git(self.root, "for-each-ref", listed, "refs/heads", "refs/remotes")
        found = git(self.root, "cat-file", "--batch-check=%(objectname)", stdin=tips).splitlines()
        return {
            id
            for blob in {line for line in found if not line.endswith(" missing")}
            for id, each in _records(self.root, blob).items()
            if each.get("status") == "closed"
        }

    def had_named(self, id, sha):
        return any(map(self.commits[sha].is_same_work, self.named[id]))

    def _id_in(self, word):
        word = word.lower()
        while word and word not in self._ids:
            word = re.sub(r"[-.]?[^-.]*$", "", word)
        return self._ids.get(word)

    def _claims(self, message):
        """Each id is replaced by `@` and a number, so that one pattern serves every project."""
        ids = []

        def marked(word):
            ids.append(self._id_in(word[0]))
            return f"@{len(ids) - 1}" if ids[-1] else word[0]

        claims = " ".join(_CLAIM.findall(_WORD.sub(marked, message.replace("@", " "))))
        return sorted({ids[int(number)] for number in re.findall(r"@(\d+)", claims)})

    def wiped(self, text):
        text = _WORD.sub(lambda word: "" if word[0].lower() in self._ids else word[0], text)
        text = self._like_an_id.sub("", text)
        return _WORD.sub(lambda word: "" if self._id_in(word[0]) else word[0], text)

    def copy(self, root, *, wipe):
        """A repository that borrows the clone's objects. Only the export is checked out."""
        root.mkdir(parents=True)
        git(root, "init", "-q")
        objects = git(self.root, "rev-parse", "--path-format=absolute", "--git-path", "objects")
        (root / ".git/objects/info/alternates").write_text(objects)
        refs = {}
        listed = git(self.root, "for-each-ref", "--format=%(refname) %(objectname) %(symref)")
        for ref, sha, *symbolic in map(str.split, listed.splitlines()):
            if wipe and self.wiped(ref) != ref:
                ref = f"{'/'.join(ref.split('/')[: 3 if 'remotes' in ref else 2])}/b{len(refs)}"
            refs |= {} if symbolic else {ref: sha}
        refs |= self._wiped_commits(root) if wipe else {}
        packed = "".join(f"{sha} {ref}\n" for ref, sha in sorted(refs.items()))
        (root / ".git/packed-refs").write_text(packed)
        (root / ".git/HEAD").write_text(f"{self.head}\n")
        git(root, "sparse-checkout", "set", "--no-cone", EXPORT)
        git(root, "reset", "-q", "--hard")
        if url := git(self.root, "config", "--default=", "remote.origin.url").strip():
            git(root, "remote", "add", "origin", url)
        return root

    def _wiped_commits(self, root):
        """A replacement keeps the commit's hash, so a ticket that cites it still does."""
        folder = root / ".git/wiped"
        folder.mkdir()
        changed = [c for c in self.commits.values() if self.wiped(c.message) != c.message]
        for commit in changed:
            header = git(root, "cat-file", "commit", commit.sha).partition("\n\n")[0]
            text = f"{header}\n\n{self.wiped(commit.message)}\n"
            (folder / commit.sha).write_bytes(text.encode(errors="surrogateescape"))
        paths = "".join(f"{folder / commit.sha}\n" for commit in changed)
        new = git(root, "hash-object", "-w", "-t", "commit", "--stdin-paths", stdin=paths).split()
        return {f"refs/replace/{old.sha}": sha for old, sha in zip(changed, new, strict=True)}


def write_export(root, records, *, with_history=True):
    """Without history, the export goes under a name that no commit has."""
    name = "issues.jsonl" if with_history else "uncommitted.jsonl"
    (root / ".beads/metadata.json").write_text(json.dumps({"jsonl_export": name}))
    (root / ".beads" / name).write_text("".join(json.dumps(each) + "\n" for each in records))


def without_citations(record):
    """The ticket with no commit's hash and no pull request's number."""
    texts = {key: _CITATION.sub("", record.get(key) or "") for key in ("close_reason", "notes")}
    return record | texts | {"comments": []}
