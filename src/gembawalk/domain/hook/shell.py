"""List the programs that a line of Bash would run, with their arguments. Nothing is run."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from gembawalk.domain.base import syntax

if TYPE_CHECKING:
    from ast_grep_py import SgNode

UNKNOWN = "\0"
"""This stands for the part of a word that only the shell can know, such as a variable's value."""

_SHELLS = {"sh", "bash", "zsh", "dash", "ksh"}
_WRAPPERS = {
    *("builtin", "command", "coproc", "doas", "env", "exec", "nice", "nohup", "setsid", "stdbuf"),
    *("sudo", "time", "timeout", "watch", "xargs", "parallel", "python"),
    *("bunx", "hatch", "npx", "pdm", "pipx", "pixi", "poetry", "uv", "uvx"),
}
_WRAPPERS_OWN_WORD = re.compile(r"-.*|\w+=.*|[\d.]+[smhd]?|run|exec|tool|\0", re.DOTALL)
_ADDS_ARGUMENTS = {"xargs", "parallel"}
_OWN_FOLDER = {"subshell", "command_substitution", "process_substitution"}
_REDIRECTS = {"file_redirect": "destination", "heredoc_redirect": "argument"}
_NOT_ARGUMENTS = {"variable_assignment", "herestring_redirect", "comment", *_REDIRECTS}


class Call(NamedTuple):
    words: tuple[str, ...]
    folders: tuple[str, ...] = ()
    """What `cd` was given before it, in order."""

    @property
    def program(self) -> str:
        return program_name(self.words[0])


UNREADABLE = Call((UNKNOWN,))
"""This takes the place of whatever could not be parsed, and so could be any program."""


def program_name(word: str) -> str:
    return re.sub(r"^python[\d.]+$", "python", word.rpartition("/")[2].partition("@")[0])


def calls(script: str, wanted: Collection[str]) -> list[Call]:
    """A wrapper such as `timeout` or `bash -c` gives way to what it runs.

    `wanted` are the programs that must not be mistaken for the value of a wrapper's option.
    """
    try:
        return list(_calls(script, (), wanted))
    except RecursionError:
        return [UNREADABLE]


def _calls(script: str, folders: tuple[str, ...], wanted: Collection[str]) -> Iterator[Call]:
    root = syntax.parse(script.replace(UNKNOWN, "${_}"), "bash")
    # The grammar takes a line that is continued in the middle of a word for two words.
    if root is None or re.search(r"[^\s\\]\\\n\S", script):
        yield UNREADABLE
    found: list[Call] = []
    if root is not None:
        _collect(root, list(folders), found)
    for call in found:
        yield from _unwrapped(call, wanted)


def _collect(node: "SgNode", folders: list[str], found: list[Call]) -> None:
    kind, children = node.kind(), node.children()
    if kind in _REDIRECTS and found:
        # The grammar gives a redirection the arguments that follow it.
        after = node.field_children(_REDIRECTS[kind])[kind == "file_redirect" :]
        found[-1] = found[-1]._replace(words=(*found[-1].words, *_words(after)))
    inner = list(folders) if kind in _OWN_FOLDER else folders
    for child in children:
        _collect(child, inner, found)
    if kind == "command":
        words = _words([child for child in children if child.kind() not in _NOT_ARGUMENTS])
        found.append(Call(words or ("",), tuple(folders)))
        if words[:1] in (("cd",), ("pushd",)):
            folders += [word for word in words[1:] if not word.startswith("-")][:1]
    if kind == "ERROR" or _hides_a_command(node, children):
        found.append(UNREADABLE)


def _hides_a_command(node: "SgNode", children: Sequence["SgNode"]) -> bool:
    """Look for the grammar's known mistakes, of which it reports none as an error."""
    kind, text = node.kind(), node.text()
    if kind == "heredoc_redirect":  # it misses backticks there
        parts = {child.kind(): child.text() for child in children}
        quoted = re.search(r"""['"\\]""", parts.get("heredoc_start", ""))
        return not quoted and bool(re.search(r"(?<!\\)`", parts.get("heredoc_body", "")))
    if not children or kind in ("string", "heredoc_body"):
        return kind == "word" and text.startswith("\n")
    # It can run two lines into one command, and it passes over a space that a backslash protects.
    between = _without(text, children, " ").replace("\\\n", "")
    return "\\" in between or ("\n" in between and kind in ("command", "file_redirect"))


def _without(text: str, parts: Sequence["SgNode"], filler: str) -> str:
    kept = []
    for part in parts:
        before, _, text = text.partition(part.text()) if part.text() else ("", "", text)
        kept.append(before)
    return filler.join([*kept, text])


def _words(nodes: Sequence["SgNode"]) -> tuple[str, ...]:
    """The grammar may cut a word in two at a backslash, so nodes that touch are joined."""
    groups: list[list[SgNode]] = []
    for node in nodes:
        if groups and groups[-1][-1].range().end.index == node.range().start.index:
            groups[-1].append(node)
        else:
            groups.append([node])
    return tuple(word for group in groups for word in _joined(group))


def _joined(nodes: Sequence["SgNode"]) -> list[str]:
    pieces = [_word(node) for node in nodes]
    word = "".join(piece[0] for piece in pieces)
    # In `$HOME/bin/bd`, whatever the variable holds ends before the program's name does.
    splits = any(len(piece) > 1 for piece in pieces) and UNKNOWN in word.rpartition("/")[2]
    return [word, UNKNOWN] if splits else [word]


def _word(node: "SgNode") -> list[str]:
    """An expansion outside quotes may become several words, so an unknown one follows it."""
    kind, text = node.kind(), node.text()
    if kind == "raw_string" or (kind == "ansi_c_string" and "\\" not in text):
        return [text.removeprefix("$")[1:-1]]
    if kind == "ansi_c_string":
        return [UNKNOWN]
    if kind == "string":
        expansions = [c for c in node.children() if c.is_named() and c.kind() != "string_content"]
        inside = _without(text, expansions, UNKNOWN)[1:-1]
        return [re.sub(r'\\([$`"\\])|\\\n', r"\1", inside)]
    if kind in ("concatenation", "command_name"):
        return _joined(node.children())
    if node.is_leaf() and not re.search(r"(?<!\\)[*?\[{]", text):
        return [re.sub(r"\\(.)", r"\1", text)]
    return [UNKNOWN, UNKNOWN]


def _unwrapped(call: Call, wanted: Collection[str]) -> Iterator[Call]:
    program, rest = call.program, call.words[1:]
    if program == "eval":
        yield from _calls(" ".join(rest), call.folders, wanted)
    elif program in _SHELLS:
        plain = [word for word in rest if not word.startswith("-")]
        if inline := [n for n, word in enumerate(rest) if re.fullmatch(r"-[a-z]*c[a-z]*", word)]:
            scripts = [word for word in rest[inline[0] :] if not word.startswith("-")]
            yield from _calls("".join(scripts[:1]), call.folders, wanted)
        else:  # with no file to run, it reads its standard input
            yield call if plain and "-s" not in rest else UNREADABLE
    elif program in _WRAPPERS:
        for at, word in enumerate(rest):
            known = program_name(word) in {*wanted, *_SHELLS, *_WRAPPERS}
            is_value = call.words[at].startswith("-") and "=" not in call.words[at]
            if known or not (is_value or _WRAPPERS_OWN_WORD.fullmatch(word)):
                more = (UNKNOWN,) if program in _ADDS_ARGUMENTS else ()
                yield from _unwrapped(call._replace(words=(*rest[at:], *more)), wanted)
                return
    else:
        yield call
