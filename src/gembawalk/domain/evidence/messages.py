"""Read a commit message: which items does it claim as its work, and which does it only mention?"""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from gembawalk.domain.evidence.ids import find_ids, in_branch_name, normalised, prefixes

_MAX_MESSAGE_LENGTH = 100_000
_REACH = 60
"""How many characters before an id are read for the word that introduces it."""

# The longer patterns stay as text until first used, since every start imports this.
_NOUNS = r"(?:(?:the|an?|new|issues?|beads?|bugs?|tickets?|tasks?|epics?|items?|prs?) )*"
_OPENING = r"[\s:(\[`*#-]*$"
_CLOSES = (
    r"\b(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|implement(?:s|ed|ing)?"
    r"|complet(?:e[sd]?|ing)|finish(?:e[sd])?|address(?:e[sd])?"
    r"|delivers?|(?<!as )part of|(?:work|progress) on|refs?)"
    rf"[:\s]+{_NOUNS}{_OPENING}"
)
_REFERRING = (
    r"relate[sd]|see(?: also)?|cf\.?|fil(?:ed|ing)|opened|created|track(?:s|ed|ing)"
    r"|(?:un)?block(?:s|ed|ing)|depend(?:s|ent)|follow(?:s|ed)?[- ]?ups?|follows|found|discovered"
    r"|introduced|caused|supersede[sd]|duplicate|dup|deferred|remaining|prerequisite|prereq"
)
_REFERS = (
    rf"(?:\b(?:{_REFERRING}|after|since|before|until|from|(?:un)?like|prep(?:are)?|unblock|defer"
    r"|examples?|such as)"
    r"[:\s]+(?:(?:to|by|in|on|as|of|for|with|under|while|during) )?"
    rf"|(?:\b(?:not|never|will|won't|would)|n't) (?:\w+ ){{1,2}}(?![(\[])){_NOUNS}{_OPENING}"
    r"|(?:関連|参照|参考|相关|参见|관련|참고)[\s:]*$"
    r"|\b(?:beads|issues|tickets) (?:are |were )?closed \($"
)
_REFERS_AFTERWARDS = (
    r"\s*[にをは와과을를]?\s*(?:関連|参照|起票|相关|관련|참고)"
    r"|[\s:()-]*(?:\w+ ){0,2}already (?:fixed|resolved|done|implemented)"
    r"|,? which (?:was|were) already\b"
)
_CLOSED_IN_PASSING = (
    r"(?is)(?:\b(?:also |re-?)clos\w+ (?P<after>\S{0,80}\w)"
    r"|(?<!\S)(?P<before>\S{1,80}) (?:was )?(?:re-?)?closed:)"
    r"(?:(?!\. |\n\s*[-*\n]).){0,160}?\balready\s+"
    r"(?:(?:been\s+)?(?:fixed|resolved|implemented|done|mended)\b|(?:present|exists?)\s+(?:at|in)\s)"
)
"""A ticket that is closed along with other work, because it turned out to be done before."""
_REFERRING_HEADING = (
    rf"\b(?:{_REFERRING}|next|todo|future|open|pending|parent"
    r"|new (?:issue|bead|ticket|task)|new (?:[\w-]+ ){0,4}(?:issues|beads|tickets|tasks)"
    r"|enables|epic|out of scope|not \w+|reopen\w*|known)\b"
)
_TAKES_UP = r"(?:\w+(?:\(\w+\))?: )?(?:start|(?:un)?claim|reopen|assign) "
"""Before an id that ends the line, as in `chore: claim gw-1`, it only tells of a move in the tracker."""
_TRACKER_CHORE = rf"chore(?:\([\w-]+\))?: (?:close|start|(?:un)?claim|reopen) {_NOUNS}"
"""Such a commit records a move in the tracker, and its other files were only swept along."""
_CLOSED_FOR_NO_WORK = (
    r",? and bundle (?:\S+ ){0,3}(?:changes|updates)$|,? \(?(?:as )?(?:an? )?duplicate of"
)
"""After "close" and an id: the commit takes in whatever else had changed, or the ticket is a copy."""
_MOVES_IN_A_LIST = r"\b(?:(?:re)?move|promote|mark) (?:closed )?$"
_PLACE_IN_A_LIST = r" (?:from|to|in|as)\b"
"""In `move gw-1 to the done list`, the item is what is moved, and not what is worked on."""
_FILES_TICKETS = (
    r"(?:\w+(?:\([\w-]+\))?: )?(?:add|file|create|open|seed)(?:e?d)? (?:\d+|new|follow-up)"
    r" (?:[\w-]+ ){0,2}(?:beads|issues|tickets)\b"
)
_ABOUT_THE_TRACKER = rf"{_FILES_TICKETS}|chore\((?:beads?|bd|issues)\): |{_TRACKER_CHORE}\w+-\w"
_RANGE_END = r"(?:[\u2013\u2014]|\.\.| to | through )[\w-]*\d"
_ENDS_WITH_AN_ID = re.compile(r"\(\w+-[^()]*\)$")
_LIST_SEPARATOR = re.compile(r"[\s,/&+、・]*(?:and )?")
_WRAPPED_IN_A_SENTENCE = re.compile(
    r"(,|\b(?:to|of|by|as|than)(?=\s+(?:#\d+|\w+-[\w.-]*\w)(?![\w:-])))\r?\n[ \t]*(?=[\w#])"
)
_WRAPPED_BEFORE_AN_ASIDE = re.compile(r"(?<=\w)\r?\n[ \t]*(?=\([^()\n]{1,80}\),? \w)")
"""The id in such brackets opens its line only by chance, so a mark is put before it."""
_BULLET = re.compile(r"\s*(?:[-*•]|#+|\d+[.)])\s+")
_TRAILER = re.compile(r"([a-z][\w -]{0,30}):\s*")
_NOTHING_MORE = re.compile(r"[\s.,;)\]`*]*")

_MERGED_BRANCH = (
    r"merge(?:d| pull request #\d+ from| (?:remote-tracking )?branch(?:es)?)?:? '?([^\s']+)"
)
_MERGED_INTO = r"merge (?:remote-tracking )?branch '([^\s']+)'(?: of \S+)? into (\S+)"
_MAIN_LINE = r"\b(?:main|master|trunk|develop)(?![\w-])"
_PULL_NUMBER = re.compile(r"\(#(\d+)\)\s*$|^merge pull request #(\d+)")


class Strength(IntEnum):
    """How plainly a commit belongs to a name. The values are kept in the index."""

    MENTION = 0
    BRANCH = 1
    """The commit came on a branch, or in a merge, that has the name."""
    SUBJECT = 2
    CLOSES = 3
    """It follows a word such as "closes", is in a trailer, or stands alone."""


class Naming(NamedTuple):
    name: str
    strength: Strength
    word: str = ""
    """The longer word that `name` is the start of. An item with a longer id takes it instead."""


def namings(message: str) -> list[Naming]:
    """Each name in a commit's message, once, at its strongest."""
    text = normalised(message[:_MAX_MESSAGE_LENGTH]).strip()
    subject, _, rest = text.partition("\n")
    unwrapped = _WRAPPED_IN_A_SENTENCE.sub(r"\1 ", rest)
    body = _WRAPPED_BEFORE_AN_ASIDE.sub("\n … ", unwrapped).split("\n")
    found = [*_in_line(subject, Strength.SUBJECT, Strength.SUBJECT)]
    if re.match(_FILES_TICKETS, subject):  # a range of ids there is of the new tickets
        ranges = {e.name for e in find_ids(subject) if re.match(_RANGE_END, subject[e.end :])}
        found = [Naming(n.name, Strength.MENTION) if n.name in ranges else n for n in found]
    # Under a subject such as "Add 6 new issues", a list is of tickets and not of work.
    lists_tickets, under_referring_heading = bool(re.match(_ABOUT_THE_TRACKER, subject)), False
    # A squash lists its commits' subjects as bullets, each with its id in brackets. Under a subject
    # that ends with an id of its own, such a list gives the background.
    is_one_items = bool(_ENDS_WITH_AN_ID.search(subject[-200:].rstrip()))
    for line in body:
        bullet = _BULLET.match(line)
        opens_list = line.rstrip().endswith((":", "**"))
        if bullet and opens_list and re.match(_FILES_TICKETS, line[bullet.end() :]):
            under_referring_heading = True
        elif not bullet or bullet[0].lstrip()[0] == "#":
            heading = bullet or opens_list
            if heading or line[:1].strip():  # an indented line goes on with the list
                under_referring_heading = bool(
                    heading and re.search(_REFERRING_HEADING, line[:200])
                )
        if under_referring_heading or (lists_tickets and bullet):
            found += [Naming(each.name, Strength.MENTION) for each in find_ids(line)]
        else:
            squashed = bullet and ("*" in bullet[0] or not is_one_items)
            in_brackets = Strength.SUBJECT if squashed else Strength.MENTION
            found += _in_line(line[bullet.end() if bullet else 0 :], Strength.MENTION, in_brackets)
    if done_before := _closed_in_passing(rest):
        found = [Naming(n.name, Strength.MENTION) if n.name in done_before else n for n in found]
    if pull := _PULL_NUMBER.search(subject):
        found.append(Naming(f"pr:{pull[1] or pull[2]}", Strength.SUBJECT))
    return list({each.name: each for each in sorted(found, key=lambda n: n.strength)}.values())


def without_closings_in_passing(message: str) -> str:
    """The words on a ticket that was done before are no sign that this commit is its work."""
    return re.sub(_CLOSED_IN_PASSING, "", message) if "already" in message else message


def _closed_in_passing(body: str) -> set[str]:
    said = re.finditer(_CLOSED_IN_PASSING, body) if "already" in body else ()
    return {id.name for each in said for id in find_ids(each["after"] or each["before"])}


def _in_line(line: str, usual: Strength, in_brackets: Strength) -> Iterator[Naming]:
    ids = list(find_ids(line))
    for run in _runs(line, [(each.start, each.end) for each in ids]):
        start, end = ids[run[0]].start, ids[run[-1]].end
        before, after = line[max(0, start - _REACH) : start], line[end : end + _REACH]
        opens_line, alone = not before.strip(" [(`*"), bool(_NOTHING_MORE.fullmatch(after))
        closes_bracket = after.startswith(")") and "(" not in before  # a sentence was wrapped
        label = (
            opens_line
            and not closes_bracket
            and re.match(r"[\])`*]*(?::| [-\u2013\u2014] )|\]", after)
        ) or (before.endswith(("(", "[")) and after.startswith((")", "]")))
        trailer = alone and start <= _REACH and _TRAILER.fullmatch(before)
        refers = re.search(_REFERS, before) or re.match(_REFERS_AFTERWARDS, after)
        if trailer:
            only_refers = re.search(_REFERRING_HEADING, before)
            strength = Strength.MENTION if only_refers else Strength.CLOSES
        elif refers or _only_moves(before, after, alone=alone):
            strength = Strength.MENTION
        elif re.search(_CLOSES, before) or (opens_line and alone):
            strength = Strength.CLOSES
        elif label:
            strength = Strength.SUBJECT if opens_line else in_brackets
        else:
            strength = usual
        for name in (ids[number].name for number in run):
            yield Naming(name, strength)
            if label and strength >= Strength.SUBJECT:
                yield from (Naming(prefix, strength, name) for prefix in prefixes(name)[:-1])


def _only_moves(before: str, after: str, *, alone: bool) -> bool:
    """Whether the words around an id tell of a move of the ticket itself."""
    return bool(
        (alone and re.fullmatch(_TAKES_UP, before))
        or re.fullmatch(_TRACKER_CHORE, before)
        or (before.endswith(("close ", "closes ")) and re.match(_CLOSED_FOR_NO_WORK, after))
        or (re.search(_MOVES_IN_A_LIST, before) and re.match(_PLACE_IN_A_LIST, after))
    )


def _runs(line: str, spans: list[tuple[int, int]]) -> Iterator[list[int]]:
    """The positions in `spans` of each run of ids that form one list, as in `a-1, a-2 and a-3`."""
    run: list[int] = []
    for number, (start, _) in enumerate(spans):
        if run and not _LIST_SEPARATOR.fullmatch(line, spans[number - 1][1], start):
            yield run
            run = []
        run.append(number)
    yield from [run] if run else ()


def branch_namings(branch: str) -> list[Naming]:
    return [Naming(name, Strength.BRANCH, word) for name, word in in_branch_name(branch)]


def merge_namings(message: str) -> list[Naming]:
    """The names that a merge gives to the commits that it brings in."""
    subject, _, body = normalised(message).strip().partition("\n")
    source = re.split(r" (?:into|of) ", subject)[0]
    if (
        source.startswith("merge")
        and re.search(_MAIN_LINE, source)
        and "pull request" not in source
    ):
        return []  # the main line was merged into a branch, and its commits are other work
    # GitHub puts a pull request's title on the first line of the body.
    titled = namings(body) if subject.startswith("merge pull request") else []
    claims = [*namings(f"{source}\n{body}"), *titled]
    found = [each._replace(strength=Strength.BRANCH) for each in claims if each.strength]
    branch = re.match(_MERGED_BRANCH, source)
    return [*found, *(branch_namings(branch[1]) if branch else ())]


def foxtrot_namings(message: str) -> list[Naming]:
    """The names of the branch into which this commit merged the main line, if it did."""
    found = re.match(_MERGED_INTO, normalised(message).strip())
    return branch_namings(found[2]) if found and re.search(_MAIN_LINE, found[1]) else []


def reverted_commits(message: str) -> list[str]:
    return re.findall(r"This reverts commit ([0-9a-f]{40,64})", message)
