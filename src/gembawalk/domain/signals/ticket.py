"""Signals in what a ticket says, and in what it leaves out."""

import re

from gembawalk.domain.base.text import count
from gembawalk.domain.signals.registry import Finding, signal
from gembawalk.domain.signals.search import says, sentence, unanswered
from gembawalk.domain.work.actions import Action, Kind
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.items import PULL_REQUEST, Stage

_MANY_FILES = 7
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
    return Finding(text, item.title, remedy=ask)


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
    return Finding(text, item.title, remedy=Action(Kind.COMMENT, item.id, question))


@signal(42, "urgent, with no description", "Say what is wanted and why.")
def no_description(case: Case) -> Finding | None:
    item = case.item
    if not item.live_in_tracker or item.priority > 1 or item.prose != item.title:
        return None
    text = f"A P{item.priority} that is only a title: whoever takes it must guess."
    return Finding(text, item.title)


@signal(47, "a question left open in the ticket", "Answer it in the ticket.")
def open_question(case: Case) -> Finding | None:
    undecided = r"tbd\b|to be (decided|determined)|open questions?:? +\w|undecided|not yet decided"
    to_decide = (
        r"(needs?|pending) (a )?decision|decide (whether|if|on|between|which)|unclear (whether|if)"
    )
    answer = r"decision:|decided:"
    text = "The ticket leaves a decision open. Settle it here, or the first commit will."
    return unanswered(case, f"{undecided}|{to_decide}", answer, text)


@signal(57, "closed with boxes left unticked", "Tick the boxes, or file what is left.")
def unticked_boxes(case: Case) -> Finding | None:
    prose = case.item.prose
    boxes = re.findall(r"(?m)^ *[-*] \[ \] +(\S.*)$", prose)
    if case.item.live or not boxes or not re.search(r"\[[xX]\]", prose):
        return None
    return Finding(f"Closed with {count(len(boxes), 'box', 'boxes')} still unticked.", boxes[0])


@signal(53, "breaks callers with no upgrade path", "Describe the upgrade or deprecation path.")
def breaking_change(case: Case) -> Finding | None:
    declared = r"breaking change|backwards?[- ]incompatible|(drop|remove) support for"
    removal = r"(remove|retire|rename) (the |all )?(\S+ ){0,2}(endpoints?|routes?|flags?|aliases)\b"
    answer = (
        r"deprecat|upgrade (path|guide|note)|migration (path|guide|note)|changelog|release note"
    )
    text = "This takes away something that callers may use, and says nothing of how they move over."
    return unanswered(case, f"{declared}|{removal}", answer, text)


@signal(56, "changes stored data with no way back", "Say how it is rolled back.")
def migration_without_rollback(case: Case) -> Finding | None:
    subject = (
        r"(schema|data|database|db|sql) migrations?|alter table|drop (the )?(table|column)|backfill"
    )
    answer = r"roll(ed|ing)?[ -]?back|revert|reversible|down migration|backup|restore"
    text = "Stored data changes here, and no way back is named. What happens if it fails halfway?"
    return unanswered(case, subject, answer, text)


@signal(44, "wants speed, and gives no number", "State today's figure and the target.")
def speed_without_target(case: Case) -> Finding | None:
    slow = r"speed up|too slow|is slow|optimi[sz]e (\S+ ){0,3}(quer|load|render|build|speed|time)"
    gain = r"(improve|reduce|cut|lower) (\S+ ){0,2}(latency|performance|memory|overhead|start-?up)"
    answer = r"\d+(\.\d+)? ?(%|(ms|s|sec|seconds|x|[kmg]b|rps)\b)|p9\d|baseline|benchmark"
    text = "Faster than what? With no figure for today and no target, nobody can tell when to stop."
    return unanswered(case, f"{slow}|{gain}", answer, text)


@signal(40, "reads a whole collection with no bound", "Page it, or state the limit.")
def unbounded_read(case: Case) -> Finding | None:
    subject = r"(load|fetch|return|export|scan)s? (all|every) (of )?(the |their )?\w+"
    answer = r"pagina|limit|batch|stream|cursor|bounded|cap\b"
    text = "This reads everything at once and names no limit. How large is the largest real case?"
    return unanswered(case, subject, answer, text)


@signal(46, "a flaky test met with retries", "Find the cause, or say why retrying is right.")
def flaky_test(case: Case) -> Finding | None:
    prose = case.item.prose
    if not case.item.live or not says(case.item.title, r"flak(y|iness|es)|intermittent"):
        return None
    if quote := sentence(prose, r"retr(y|ies)|re-?run|best[- ]of|majority|increase the timeout"):
        return Finding("Running it again hides a flaky result. Is the cause itself known?", quote)
    return None


@signal(38, "a screen with no empty or error state", "Describe the empty and error states.")
def missing_ui_states(case: Case) -> Finding | None:
    item = case.item
    screen = r"(screen|page|dialog|form|dashboard|wizard)s?\b"
    if not item.live_in_tracker or item.type not in ("feature", "task"):
        return None
    upkeep = r"test|doc|man page|fix|remove|audit|update"
    new_screen = says(item.title, screen) and not says(item.title, upkeep)
    if not new_screen or says(item.prose, r"error|fail|offline|empty|invalid"):
        return None
    text = "Only the happy path is described. What do people see when it fails, or has nothing?"
    return Finding(text, item.title)


@signal(51, "lets people destroy data with no confirmation", "Add a confirmation or an undo.")
def destructive_without_undo(case: Case) -> Finding | None:
    by_verb = r"(delete|erase|wipe|purge) (my |their |the |an? |all )?(account|workspace|user data|history)"
    by_name = r"account deletion|bulk delete"
    answer = r"confirm|undo|grace period|soft[- ](delet|remov)|restore"
    text = "People can lose data for good here, and no confirmation or undo is described."
    return unanswered(case, f"{by_verb}|{by_name}", answer, text)


@signal(36, "an investigation with no stated output", "Say what it produces, and where it goes.")
def unrecorded_decision(case: Case) -> Finding | None:
    item = case.item
    verbs = r"investigate|evaluate|explore|research|figure out|decide|choose"
    inquiry = re.match(rf"(?i)(\S+: |\[\w+\] )?({verbs})\b", item.title)
    if not item.live_in_tracker or not (inquiry or says(item.title, "spike")):
        return None
    if says(item.prose, r"adr\b|document|write[- ]?up|record|report|decision (log|doc)|\w+\.md"):
        return None
    text = "This ends in a choice, but names no place to write it down, so it will be argued again."
    return Finding(text, item.title)


@signal(41, "adds an option with no word of docs", "Name the page that will describe it.")
def option_without_docs(case: Case) -> Finding | None:
    adding = r"(add|new|introduce)s? (an? )?(\S+ ){0,2}"
    option = r"(flag|env(ironment)? var(iable)?|config option|subcommand|cli command)\b"
    answer = r"doc(s\b|ument)|readme|changelog|help text|\w+\.md"
    text = (
        "Users get something new to set, and the ticket does not say where they would learn of it."
    )
    return unanswered(case, adding + option, answer, text)


@signal(39, "deploys with no way to undo a bad release", "Say how a bad release is taken back.")
def release_without_rollback(case: Case) -> Finding | None:
    if not says(case.item.title, r"deploy|release|roll ?out|publish|cut ?over|pipeline"):
        return None
    subject = (
        r"deploy(s|ing)? (\S+ ){0,3}to\b|roll ?out to|cut ?over|(publish|upload)\w* (\S+ ){0,3}to\b"
    )
    answer = r"roll(ed|ing)?[ -]?back|revert|canary|feature flag|staged|yank"
    text = "The way out is planned, but not the way back. How is a bad release withdrawn?"
    return unanswered(case, subject, answer, text)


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


@signal(45, "points at a file on someone's own machine", "Copy what matters into the repository.")
def local_reference(case: Case) -> Finding | None:
    home = r"(/users/|/home/)\w+/\S|~/(code|src|dev|projects|work|desktop|documents|downloads)/"
    text = "This points at a file on one person's machine. Whoever takes the ticket cannot open it."
    return unanswered(case, rf"{home}|/tmp/\S{{1,200}}\.md", "", text)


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
