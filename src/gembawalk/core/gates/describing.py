"""Turn a judgement into what the operator is shown."""

from collections.abc import Sequence

from msgspec.structs import replace

from gembawalk.core.backlog import release
from gembawalk.core.gates import phases
from gembawalk.core.gates.judging import Judgement
from gembawalk.core.session import Session
from gembawalk.core.sources import sources
from gembawalk.domain.gates import scope
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.work.phases import Mode, Phase


async def describe(session: Session, summary: Sequence[str], judged: Judgement) -> Outcome:
    named = list(dict.fromkeys(name for each in judged.objections for name in each.items))
    works = await (await session.index()).get(named) if named else {}
    outcome = Outcome(
        "held" if judged.holds else "confirm",
        tuple(summary),
        reviewers=judged.reviewers,
        violations=judged.holds,
        objections=tuple(each for each in judged.objections if each not in judged.holds),
        remarks=tuple(await sources.remarks(session)),
        checks=scope.merged(judged.results) if len(judged.facts) > 1 else judged.results,
        named=tuple(works[name].item.ref for name in named if name in works),
    )
    for facts in judged.facts:
        if facts.transition.kind == "phase":
            wakes, sleeps = await phases.shift(session, Phase(facts.transition.subject))
            approvals = judged.reviewers if await session.mode() is Mode.MANAGED else ()
            outcome = replace(outcome, wakes=wakes, sleeps=sleeps, approvals=approvals)
        if facts.unreleased:
            found = await release.scope(session, facts.project, facts.unreleased.commits)
            outcome = replace(outcome, release=found)
    return outcome
