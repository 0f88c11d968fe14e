"""Signals in what a ticket says, and in what it leaves out."""

import re

from gembawalk.domain.base.text import count
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import says
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import PULL_REQUEST, Stage

_MANY_FILES = 7
_WORDS_THAT_SAY_ENOUGH = 15
_WORDS_OF_A_FULL_TITLE = 8
_CRITERIA = (
    r"acceptance|done when|definition of done|(success|exit) criteria|expected|test (coverage|plan)"
    r"|verif(y|ication)|deliverable|given .{1,200} then "
)


@signal(30, "nothing says when it is done", "Add acceptance criteria to the ticket.")
def no_acceptance_criteria(case: Case) -> Finding | None:
    item = case.item
    if not item.live_in_tracker or item.type in ("bug", "chore", PULL_REQUEST) or item.priority > 2:
        return None
    stated = item.acceptance or case.relations.children or "[ ]" in item.prose
    if stated or says(item.prose, _CRITERIA):
        return None
    text = "Nothing here says when it is done, so any result could be called finished."
    ask = Action(Kind.COMMENT, item.id, "What has to be true for this to be done?")
    words = len(item.description.split())
    is_vague = item.type == "feature" and 0 < words < _WORDS_THAT_SAY_ENOUGH
    return Finding(text, item.description if words else item.title, remedy=ask, minor=not is_vague)


@signal(48, "a bug with no way to reproduce it", "Add steps, a trace or a failing test.")
def bug_without_repro(case: Case) -> Finding | None:
    item = case.item
    if item.type != "bug" or not item.live:
        return None
    detail = "\n".join([item.description, item.notes, *(c.text for c in item.comments)])
    code_or_steps = "`" in detail or re.search(r"(?m)^[ \t]*1[.)] ", detail)
    if code_or_steps or says(detail, r"repro|steps|trace|expected|actual|when |\w+\.\w{1,4}:\d"):
        return None
    text = "No steps, trace or failing test: a fix could not be told from a lucky run."
    question = "How can this be reproduced? Steps or a failing test, please."
    # A bug that was found by reading the code names that code, and needs no steps.
    names_code = re.search(
        r"[a-z]_[a-z]|[a-z][A-Z]|\w\(\)|\w/\w|\w\.[a-z]{1,4}\b", f"{item.title} {detail}"
    )
    says_enough = len(item.title.split()) >= _WORDS_OF_A_FULL_TITLE
    ask = Action(Kind.COMMENT, item.id, question)
    return Finding(text, item.title, remedy=ask, minor=bool(names_code or says_enough))


@signal(42, "urgent, with no description", "Say what is wanted and why.")
def no_description(case: Case) -> Finding | None:
    item = case.item
    if not item.live_in_tracker or item.priority > 1 or item.prose != item.title:
        return None
    text = f"This P{item.priority} {item.type} is only a title: whoever takes it must guess what is wanted."
    family = case.relations.children or case.relations.parents
    is_told_elsewhere = item.comments or family or case.evidence.commits
    says_enough = item.type != "bug" and len(item.title.split()) >= _WORDS_OF_A_FULL_TITLE
    is_taken = item.stage is Stage.UNDERWAY
    return Finding(text, item.title, minor=bool(is_told_elsewhere or says_enough or is_taken))


@signal(57, "closed with boxes left unticked", "Tick the boxes, or file what is left.")
def unticked_boxes(case: Case) -> Finding | None:
    prose = case.item.prose
    boxes = re.findall(r"(?m)^ *[-*] \[ \] +(\S.*)$", prose)
    if case.item.live or not boxes or not re.search(r"\[[xX]\]", prose):
        return None
    return Finding(f"Closed with {count(len(boxes), 'box', 'boxes')} still unticked.", boxes[0])


@signal(43, "an epic under way with no plan for testing it", "Say how it will be tested.")
def epic_without_test_plan(case: Case) -> Finding | None:
    item = case.item
    if item.type != "epic" or item.stage is not Stage.UNDERWAY or item.acceptance:
        return None
    plan = "\n".join([item.prose, *(child.title for child in case.relations.children)])
    if case.relations.children_done or says(plan, r"test|qa\b|verif|validat|acceptance"):
        return None
    text = "Under way, and neither it nor any child says how it will be tested."
    return Finding(text, item.title)


@signal(
    37, "an epic closed with no word of the outcome", "Comment on what shipped and what did not."
)
def epic_without_outcome(case: Case) -> Finding | None:
    item = case.item
    if item.type != "epic" or item.live or item.comments or len(item.close_reason.split()) > 1:
        return None
    return Finding("Closed with no word on what shipped or what was dropped.", item.title)


@signal(36, f"one ticket that names {_MANY_FILES} or more files", "Split it into steps.")
def sprawling_ticket(case: Case) -> Finding | None:
    item = case.item
    if not item.live_in_tracker or item.type == "epic" or case.relations.children:
        return None
    file_path = r"(?<![\w/.:-])(?:[\w.-]{1,60}/){1,8}[\w-]{1,60}\.\w{1,4}\b"
    files = list(dict.fromkeys(re.findall(file_path, item.description)))
    if len(files) < _MANY_FILES:
        return None
    folders = count(len({path.rpartition("/")[0] for path in files}), "folder")
    text = f"It names {len(files)} files in {folders}. Could that land as more than one change?"
    return Finding(text, files[0])
