"""What a gate looked at: each check that passed, failed or was not carried out, and why."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.secrets import redact
from gembawalk.domain.base.text import capital, count, listing
from gembawalk.domain.gates.checks import REVIEW_CHECK, GateFacts, evidence_for, guarding
from gembawalk.domain.gates.rule import Objection
from gembawalk.domain.personas.persona import Authority, Check, Persona, Purview
from gembawalk.domain.signals import PROJECT_SIGNALS, all_signals
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.secrets import SECRET_CHECK

VERDICT = "verdict"
_NAMED_FIRST = ("Tests", "Secrets")
"""Of the checks that were not made, these matter most."""
Result = Literal["passed", "failed", "overridden", "not_checked"]
HEADINGS: dict[Result, str] = {
    "passed": "Passed",
    "overridden": "Overridden before",
    "not_checked": "Not checked",
}
"""A check that failed has no heading, since it is shown as an objection."""
_TITLES = {
    SECRET_CHECK: "Secrets",
    REVIEW_CHECK: "Security review",
    VERDICT: "A model's verdict",
    "conflict_markers": "Conflict markers",
    "debug_leftover": "Debugging leftovers",
    "dependency_cycle": "Dependency cycles",
    "inaccessible_markup": "Inaccessible markup",
    "open_children": "Open children",
    "persona_files": "Persona files",
    "release_notes_gap": "Release notes",
}
"""What to call a check, where its signal's own phrase does not serve as a heading."""


class CheckResult(Struct, frozen=True):
    persona: str | None
    """None for what is no one reviewer's, such as a tracker that was left out."""
    check: str
    title: str
    result: Result
    detail: str
    """What was looked at, what was found, or why it was not checked."""


class Setting(Struct, frozen=True):
    """What decides, besides the purviews, which checks can be carried out."""

    in_git: bool
    has_test_command: bool
    asked_a_model: bool


def results(
    personas: Iterable[Persona],
    facts: GateFacts,
    raised: Sequence[Objection],
    standing: Collection[Objection],
    setting: Setting,
) -> tuple[CheckResult, ...]:
    """`raised` has every objection, and `standing` those that no override covers."""
    found: dict[tuple[str, str], tuple[Result, str]] = {}
    for persona in personas:
        if persona.purview:
            for name, result in _of_purview(persona, persona.purview, facts, setting):
                found[persona.id, name] = result
    for each in sorted(raised, key=lambda each: (not each.incomplete, each in standing)):
        key = each.persona, each.check
        if not each.incomplete:
            found[key] = "failed" if each in standing else "overridden", each.reason
        elif key not in found or found[key][0] == "passed":
            found[key] = "not_checked", each.reason
    listed = [
        CheckResult(who, name, _title(name, facts), *how) for (who, name), how in found.items()
    ]
    return (*listed, *_left_out(facts, setting))


def _title(name: str, facts: GateFacts) -> str:
    if name in _TITLES:
        return _TITLES[name]
    signals = all_signals(facts.rules)
    return capital(signals[name].about) if name in signals else f"`{redact(name)}`"


def _left_out(facts: GateFacts, setting: Setting) -> Iterator[CheckResult]:
    transition = facts.transition
    is_tested = transition.kind == "close" or transition.ships(facts.phase)
    if is_tested and not setting.has_test_command:
        yield CheckResult(None, "test_command", "Tests", "not_checked", "test_command is not set")
    for tracker, why in facts.trackers.unread.items():
        yield CheckResult(None, "tracker", tracker, "not_checked", why)
    if not setting.asked_a_model:
        yield CheckResult(
            None, VERDICT, _title(VERDICT, facts), "not_checked", "no model was asked"
        )


def _of_purview(
    persona: Persona, purview: Purview, facts: GateFacts, setting: Setting
) -> Iterator[tuple[str, tuple[Result, str]]]:
    """Say how each check stands if it has no objection."""
    phases, wakes = facts.transition.phases(facts.phase), purview.wakes_on_auth_label
    awake = any(purview.active(phase, facts.wakes_security) for phase in phases)
    for check in guarding(purview, facts.transition, facts.phase):
        if awake or (wakes and check.signal == SECRET_CHECK):  # a secret would have woken it
            yield check.name, _without_objection(check, purview, facts, setting)
        elif wakes:
            yield check.name, ("not_checked", _no_auth_work(facts))
        else:
            yield check.name, ("not_checked", f"{persona.role} is active only {purview.when}")
    if awake and setting.asked_a_model and purview.blocking_authority is not Authority.ADVISORY:
        yield VERDICT, ("passed", "no objection")


def _no_auth_work(facts: GateFacts) -> str:
    return "this is not auth work" if facts.transition.item else "no auth work is in progress"


def _without_objection(
    check: Check, purview: Purview, facts: GateFacts, setting: Setting
) -> tuple[Result, str]:
    if check.command:
        if (run := facts.runs.get(check.command)) is None:
            return "not_checked", "it runs when the move is made"
        return ("not_checked", run.failure) if run.failure else ("passed", "exit status 0")
    if check.signal in PROJECT_SIGNALS:
        return _of_project(check, facts, setting)
    cases = facts.cases if check.signal == SECRET_CHECK else facts.cases_for(purview)
    return _of_items(check, cases, facts)


def _of_project(check: Check, facts: GateFacts, setting: Setting) -> tuple[Result, str]:
    name, project = check.signal, facts.project
    if why := facts.incomplete_reason(check):
        return "not_checked", why
    if facts.signal(check).counts_items:
        if not (read := facts.trackers.read):
            return "not_checked", "no tracker has any item"
        return "passed", f"none in {listing(read)}"
    if not setting.in_git:
        return "not_checked", "this is not a git repository"
    if name != "release_notes_gap":
        return "passed", "none"
    if not project.last_tag:
        return "not_checked", "no release is tagged"
    if not project.changed_since_tag:
        return "passed", f"nothing has changed since {project.last_tag}"
    if project.release_notes.from_commits:
        return "passed", "a tool writes them from the commits"
    return "passed", f"changed since {project.last_tag}"


def _of_items(check: Check, cases: Sequence[Case], facts: GateFacts) -> tuple[Result, str]:
    name, signal = check.signal, facts.signal(check)
    unreleased = facts.unreleased if name == SECRET_CHECK else None
    reasons = [facts.incomplete_reason(check, case) for case in cases]
    if why := next(filter(None, [unreleased and unreleased.scan.incomplete_reason, *reasons]), ""):
        return "not_checked", why
    if unreleased and (unreleased.commits or not cases):
        since = f" since {tag}" if (tag := facts.project.last_tag) else ""
        return "passed", f"none to rotate in {count(unreleased.commits, 'commit')}{since}"
    if not cases:
        return "not_checked", facts.trackers.unreliable or "no work is in progress"
    if name == REVIEW_CHECK:
        if not any(case.auth for case in cases):
            return "not_checked", _no_auth_work(facts)
        return "passed", "recorded for the diff as it is"
    which = "" if facts.transition.item else f"the {count(len(cases), 'item')} in progress"
    if not signal.reads_diff:
        return "passed", f"none in {which}" if which else "none"
    commits = {c.sha for case in cases for c in evidence_for(signal, case).commits}
    if not commits:
        its_own = "it has no commit of its own" if cases[0].evidence.commits else ""
        return "not_checked", (not which and its_own) or f"no commit was found for {which or 'it'}"
    none = "none to rotate" if name == SECRET_CHECK else "none"
    return "passed", f"{none} in {count(len(commits), 'commit')}" + (which and f" of {which}")


def merged(checks: Iterable[CheckResult]) -> tuple[CheckResult, ...]:
    """Sum up the checks of several items. Only a reason for not checking is kept."""
    alike = Counter(c if c.result == "not_checked" else replace(c, detail="") for c in checks)
    return tuple(
        replace(each, detail=count(number, "item") + (each.detail and f": {each.detail}"))
        for each, number in alike.items()
    )


def in_brief(checks: Sequence[CheckResult]) -> str:
    """Sum up in a line a gate that is yet to be met, which is when a model would be asked."""
    by_rule = sorted(checks, key=lambda each: each.title not in _NAMED_FIRST)
    passed, left_out = (
        [*dict.fromkeys(c.title for c in by_rule if c.result == result and c.check != VERDICT)]
        for result in ("passed", "not_checked")
    )
    if left_out:
        named = sum(title in _NAMED_FIRST for title in left_out) or 1
        return f"Not checked: {listing(left_out, named)}."
    return f"{count(len(passed), 'check')} passed." if passed else ""


def lines(checks: Iterable[CheckResult], result: Result) -> list[tuple[str, str]]:
    """Give the checks with that result as headings and details. Those that say the same are joined."""
    titles: dict[str, dict[str, None]] = defaultdict(dict)
    for each in checks:
        if each.result == result:
            # What follows a first sentence is a way out, which a hold gives in full.
            titles[each.detail.partition(". ")[0].removesuffix(".")][each.title] = None
    return [(", ".join(names), detail) for detail, names in titles.items()]
