"""What the rules propose for a live ticket. A rule says nothing unless a lead would agree as it is.

No rule starts work: only whoever takes an item can, and an item in progress is offered to no agent.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from gembawalk.domain.base.dates import DAY, ago, day, span
from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import fold, shorten
from gembawalk.domain.signals.backlog import NEEDS, STALE_AFTER, unlinked_dependency
from gembawalk.domain.signals.search import says, sentence
from gembawalk.domain.signals.security import AUTH_WORDS, unlabelled_auth
from gembawalk.domain.walk.landed import WorkCommit, does_it, says_it_closes
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import FROZEN, PULL_REQUEST, Item, Stage, Work

NOT_URGENT_AFTER = 30 * DAY
FORGOTTEN_AFTER = 180 * DAY
_SETTLED_AFTER = DAY
"""Whoever is at work on an item has this long to close it themselves."""
_TEXT_READ = 20_000

_JUNK = re.compile(
    r"(?:(?:a|my|new|another|dummy|sample) )?(?:test(?:ing)?|tmp|temp|dummy|placeholder|untitled)"
    r"(?: (?:issue|ticket|bead|item|task|bug|epic|title))?(?: \d+)?"
    r"|foo|bar|baz|foo ?bar|asdf+|x{1,4}|help|delete me|ignore(?: me| this)?"
)
_UNFINISHED = (
    r"not (?:yet |fully )?(?:done|finished|complete|fixed|implemented|working|merged|verified)|not yet"
    r"|(?:is|was|does|did|has)n.t (?:done|finished|complete|fixed|work)|remain(?:s|ing)\b|left to do"
    r"|still (?:need|to |open|fail|missing|broken|happen|has|have)|to-?do\b|next(?: steps?)?:|pending\b"
    r"|partial|incomplete|unfinished|wip\b|reopen|revert|blocked\b|waiting (?:on|for)|needs? "
    r"|(?:keep|leav|left|stay)\w* (?:\w+ )?open|do(?: not|n.t) close|outstanding"
)
_SAYS_DONE = re.compile(
    r"(?im)^\W{0,4}(?:(?:already )?(?:done|completed?|fixed|resolved|shipped|merged)"
    r"(?=[.!:]|$| in | by | via )|superseded by|no longer (?:needed|relevant)|obsolete\b).*"
)
_ABOUT_A_PART = rf"(?:child|sub-?task|steps?\b|phase|later|optional|part\b|follow-?up).*(?:{NEEDS})"
_QUICK_JOB = r"^(?:[\w./-]+: )?(?:remove|delete|rename|replace|fix|clean)\b|^[\w/-]+\.\w{1,4}: "
_GRAVE = (
    r"secur|vulnerab|leak|data loss|crash|outage|cve\b|inject|complian|deadline|threat"
    r"|o?auth(?!or\b)|secret|password|saniti[sz]|xss|csrf"
)


class Facts(NamedTuple):
    """What a rule may look at. It all comes from the index, so that a whole agenda is cheap."""

    case: Case
    """The case, without its evidence."""
    commits: tuple[WorkCommit, ...] = ()
    original: Item | None = None
    """The item that this one repeats, and that should stay."""
    alike: tuple[WorkCommit, ...] = ()
    """Commits on the main line that are not linked to it, but mention it or resemble its title."""

    @property
    def quiet(self) -> float:
        last = max([self.case.item.touched_at, *(commit.at for commit in self.commits)])
        return max(0.0, self.case.now - last) if last else 0.0


class Proposal(NamedTuple):
    rule: str
    why: str
    actions: tuple[Action, ...]
    reason: str = ""
    """What the agenda says of it, where none of the agenda's own reasons does."""


def propose(facts: Facts) -> Proposal | None:
    item = facts.case.item
    if not item.live_in_tracker or item.type == PULL_REQUEST or _is_parked(item, facts.case.now):
        return None
    return next(filter(None, (rule(facts) for rule in _RULES)), None)


def worth_a_look_from(work: Work) -> Iterator[float]:
    """Yield each time from which a rule may propose something, going by the ticket alone.

    This is worked out at import, so that an agenda puts only a few items to the rules.
    """
    item, relations = work.item, work.relations
    if _is_junk(work) or item.defer_until or _outranked_by(work) is not None:
        yield 0.0
    if relations.children_done or (item.status == "blocked" and relations.cleared):
        yield 0.0
    if says(item.prose[:_TEXT_READ], rf"(?:{NEEDS}):? `?[\w.]+-\w") or _says_done(item):
        yield 0.0
    if not relations.auth_through and says(item.title, AUTH_WORDS):
        yield 0.0
    if item.touched_at and item.stage is Stage.UNDERWAY:
        yield item.touched_at + STALE_AFTER
    if item.touched_at and item.priority != 2:
        yield item.touched_at + (NOT_URGENT_AFTER if item.priority < 2 else FORGOTTEN_AFTER)


def _is_parked(item: Item, now: float) -> bool:
    if item.defer_until:
        return item.defer_until > now
    return item.status in ("deferred", "pinned") or item.category == FROZEN


def says_unfinished(item: Item) -> str:
    """Return where the notes, or the last comment, say that there is more to do."""
    remarks = "\n".join(
        [item.notes[-_TEXT_READ:], *(c.text[:_TEXT_READ] for c in item.comments[-1:])]
    )
    return shorten(sentence(remarks, rf"{_UNFINISHED}|(?<!\S)\[ \]") or "", 120)


def _says_done(item: Item) -> str:
    last = item.comments[-1].text if item.comments else item.notes.strip().rpartition("\n\n")[2]
    found = _SAYS_DONE.match(last.strip()[:_TEXT_READ])
    return found[0] if found else ""


def _is_junk(work: Work) -> bool:
    item = work.item
    words = " ".join(re.findall(r"\w+", fold(item.title[:80])))
    is_bare = len(item.prose) - len(item.title) < 40 and not (item.comments or item.parents)
    return is_bare and not work.relations.children and bool(_JUNK.fullmatch(words))


def _outranked_by(work: Work) -> int | None:
    """Return the priority of the urgent work that waits on this less urgent item, if some does."""
    level = min((waiter.priority for waiter in work.relations.blocks), default=4)
    return level if level < min(2, work.item.priority) else None


def _junk(facts: Facts) -> Proposal | None:
    item = facts.case.item
    if facts.commits or not _is_junk(Work(item, facts.case.relations)):
        return None
    close = Action(Kind.CLOSE, item.id, "Not real work: it looks filed as a trial, or by mistake")
    return Proposal(
        "junk", "It names no work, and has no description.", (close,), "looks like junk"
    )


def _duplicate(facts: Facts) -> Proposal | None:
    if (original := facts.original) is None or facts.commits:
        return None
    title, state = shorten(redact(original.title), 70), original.status.replace("_", " ")
    why = f'It repeats {original.id}, "{title}", which is {state} at P{original.priority}.'
    waits = (ref.id for ref in facts.case.relations.blockers if ref.id not in original.blockers)
    links = [Action(Kind.BLOCKED_BY, original.id, name) for name in waits]
    why += " That one would show as ready without this one's blockers." if links else ""
    close = Action(Kind.DUPLICATE, facts.case.item.id, original.id)
    return Proposal("duplicate", why, (*links, close), f"repeats {original.id}")


def _epic_done(facts: Facts) -> Proposal | None:
    item, relations = facts.case.item, facts.case.relations
    if not relations.children_done or relations.blockers or says_unfinished(item):
        return None
    close = (Action(Kind.CLOSE, item.id, "Every child is closed"),)
    if item.type == "epic":
        return Proposal("epic_done", "", close)
    if len(relations.children) < 2 or facts.quiet < _SETTLED_AFTER:
        return None  # a lone child is more often an offshoot than the whole of the work
    why = f"All {len(relations.children):,} of its children are closed."
    return Proposal("epic_done", why, close, "every child is closed")


def _has_moved_since(item: Item, commit: WorkCommit) -> bool:
    """A ticket that moved after its work landed may have been reopened, or sent back."""
    commented = any(comment.at > commit.at for comment in item.comments)
    return commented or item.touched_at > commit.at + _SETTLED_AFTER


def _finishing_commit(facts: Facts) -> WorkCommit | None:
    item, commits = facts.case.item, facts.commits or facts.alike
    closing = [
        each
        for each in commits
        if each.on_main and each.names_it and says_it_closes(item, each.message)
    ]
    if closing and not any(says(c.subject, "revert") for c in commits if c.at > closing[-1].at):
        # Notes from before it tell of what was left to do then.
        is_outdone = item.touched_at > closing[-1].at and says_unfinished(item)
        return None if is_outdone else closing[-1]
    if not commits or item.type == "epic" or says_unfinished(item):
        return None
    last = next((each for each in reversed(commits) if each.matches_it), commits[-1])
    is_fresh = item.stage is Stage.UNDERWAY and facts.case.now - last.at < _SETTLED_AFTER
    if last.matches_it and facts.case.relations.blocked:
        return None  # going by words alone, it may as well be the blocker's work
    landed = all(commit.on_main for commit in commits)
    return last if landed and not is_fresh and does_it(item, last) else None


def _landed(facts: Facts) -> Proposal | None:
    case, item = facts.case, facts.case.item
    if case.relations.open_children or item.revisions:
        return None
    if (last := _finishing_commit(facts)) is None or _has_moved_since(item, last):
        return None
    when, commit = ago(last.at, case.now), f'{last.sha[:7]}, "{shorten(redact(last.subject), 100)}"'
    close = (Action(Kind.CLOSE, item.id, f"Landed in {last.sha[:7]}"),)
    if last.matches_it:
        why = (
            f"Its work seems to have reached the main line {when}, going by the words of {commit}."
        )
        return Proposal("landed", why, close, "its work seems to have landed")
    why = f"Its work reached the main line {when}, in {commit}."
    return Proposal("landed", why, close, "its work has landed")


def _said_to_be_done(facts: Facts) -> Proposal | None:
    item = facts.case.item
    if facts.quiet < _SETTLED_AFTER or facts.case.relations.open_children:
        return None
    if not (said := _says_done(item)) or says_unfinished(item):
        return None
    if not all(commit.on_main for commit in facts.commits):
        return None
    said = shorten(redact(said), 120)
    close = Action(Kind.CLOSE, item.id, said)
    return Proposal("said_done", f'The last word on it is "{said}".', (close,), "said to be done")


def _free_again(facts: Facts) -> Proposal | None:
    item, relations = facts.case.item, facts.case.relations
    reopen = (Action(Kind.STATUS, item.id, "open"),)
    if item.status == "deferred":
        return Proposal("deferral_due", "", reopen)
    if item.status == "blocked" and relations.cleared and not relations.blocked:
        why = "It is still marked blocked, but all that it waited for is closed."
        return Proposal("unblocked", why, reopen, "no longer blocked")
    return None


def _missing_link(facts: Facts) -> Proposal | None:
    if (found := unlinked_dependency(facts.case)) is None or (link := found.remedy) is None:
        return None
    if says(found.quote, _ABOUT_A_PART):
        return None  # the sentence is about its children, or about one part of it
    why = f'It says "{shorten(found.quote, 120)}", but with no link it shows as ready.'
    return Proposal("missing_link", why, (link,), f"needs {link.value} first")


def _abandoned(facts: Facts) -> Proposal | None:
    item = facts.case.item
    if item.status not in ("in_progress", "hooked") or facts.quiet < STALE_AFTER:
        return None
    if facts.case.relations.open_children or item.revisions:
        return None
    if not (said := says_unfinished(item)) and any(each.matches_it for each in facts.alike):
        return None
    if (commits := facts.commits or facts.alike) and not said and not commits[-1].is_a_part:
        return None  # it may be done, and only a look at the change can tell
    why = f'It is not done: "{said}". ' if said else ""
    actions = [Action(Kind.STATUS, item.id, "open")]
    actions += [Action(Kind.ASSIGN, item.id)] if item.assignee else []
    return Proposal("abandoned", f"{why}Back in the queue, someone else can take it.", (*actions,))


def _holds_up_urgent_work(facts: Facts) -> Proposal | None:
    item, relations = facts.case.item, facts.case.relations
    level = _outranked_by(Work(item, relations))
    if level is None or relations.blocked or relations.children or item.status != "open":
        return None
    waiter = min(relations.blocks, key=lambda ref: ref.priority)
    why = f'It holds up {waiter.id}, "{shorten(redact(waiter.title), 60)}", which is P{level}.'
    hurry = Action(Kind.PRIORITY, item.id, str(level))
    return Proposal("holds_up", why, (hurry,), f"holds up P{level} work")


def _is_left_alone(facts: Facts) -> bool:
    """Age says something only of an item that nobody has, that is free to start, and is not grave."""
    item, relations = facts.case.item, facts.case.relations
    tied = relations.blocks or relations.blocked or relations.children or item.assignee
    grave = facts.case.auth or says(" ".join([item.title, *item.labels]), _GRAVE)
    return item.status == "open" and not (tied or grave or facts.commits or facts.alike)


def _not_urgent(facts: Facts) -> Proposal | None:
    item, parents = facts.case.item, facts.case.relations.parents
    if item.priority > 1 or facts.quiet < NOT_URGENT_AFTER or not _is_left_alone(facts):
        return None
    is_forgotten = facts.quiet >= FORGOTTEN_AFTER
    needed = item.type == "bug" or any(p.live and p.priority <= item.priority for p in parents)
    if needed and not is_forgotten:
        return None
    level = 2 if is_forgotten and item.type != "bug" else item.priority + 1
    why = f"Nobody has taken it in that time, so it is not being treated as a P{item.priority}."
    lower = Action(Kind.PRIORITY, item.id, str(level))
    return Proposal("not_urgent", why, (lower,), f"untouched for {span(facts.quiet)}")


def _forgotten(facts: Facts) -> Proposal | None:
    item = facts.case.item
    if item.priority < 3 or facts.quiet < FORGOTTEN_AFTER or not _is_left_alone(facts):
        return None
    if item.type in ("bug", "chore") or says(item.title, _QUICK_JOB):
        return None  # putting it off settles nothing: it is for doing, or for closing
    later = Action(Kind.DEFER, item.id, day(facts.case.now + 90 * DAY))
    why = "Nothing waits on it. While it is deferred, it stops showing as ready."
    return Proposal("forgotten", why, (later,), f"untouched for {span(facts.quiet)}")


def _unlabelled_auth(facts: Facts) -> Proposal | None:
    case, item = facts.case, facts.case.item
    if item.type == "epic" or not says(item.title, AUTH_WORDS):
        return None
    if (found := unlabelled_auth(case)) is None or found.remedy is None:
        return None
    # Only work that may soon be closed gets an entry for this alone.
    is_near = item.priority <= 1 or item.stage is Stage.UNDERWAY
    return Proposal("auth", found.text, (found.remedy,), "reads as auth work" if is_near else "")


_RULES: tuple[Callable[[Facts], Proposal | None], ...] = (
    _junk,
    _duplicate,
    _epic_done,
    _landed,
    _said_to_be_done,
    _free_again,
    _missing_link,
    _abandoned,
    _holds_up_urgent_work,
    _not_urgent,
    _forgotten,
    _unlabelled_auth,
)
