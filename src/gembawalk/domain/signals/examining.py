"""Run the signals on one case: those written in Python, and the rules."""

from collections.abc import Iterable
from typing import Any

from msgspec.structs import replace

from gembawalk.domain.signals.registry import ITEM_SIGNALS, PROJECT_SIGNALS, Finding, Signal
from gembawalk.domain.signals.rules import as_signal
from gembawalk.domain.work.case import Case
from gembawalk.domain.work.rule import Rules


def item_signals(rules: Rules) -> dict[str, Signal[Case]]:
    return ITEM_SIGNALS | {name: as_signal(each) for name, each in rules.items()}


def examine(case: Case, names: Iterable[str] | None = None) -> dict[str, Finding]:
    """What the named item signals find, or else all of them, weightiest first."""
    known = item_signals(case.rules)
    signals = [known[name] for name in (known if names is None else names) if name in known]
    findings = [signal(case) for signal in signals if not signal.reads_diff]
    # A commit's findings are raised once: on the child whose work it is, or on one of its sharers.
    own = replace(case, evidence=case.evidence.own)
    if not all(commit.raised_on for commit in own.evidence.commits):
        for found in filter(None, (signal(own) for signal in signals if signal.reads_diff)):
            elsewhere = all(commit.raised_on for commit in own.evidence.commits_at(found.where))
            findings += [] if elsewhere else [found]
    order = {signal.name: number for number, signal in enumerate(signals)}
    ranked = sorted(filter(None, findings), key=lambda found: (-found.weight, order[found.signal]))
    return {finding.signal: finding for finding in ranked}


def all_signals(rules: Rules) -> dict[str, Signal[Any]]:
    """The signals of the project too."""
    return {**item_signals(rules), **PROJECT_SIGNALS}
