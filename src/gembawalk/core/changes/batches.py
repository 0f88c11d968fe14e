"""Make one decision on many items. Each passes its own gate, and one undo takes them all back.

The decisions and their writes are stored in one transaction, so a kill loses and doubles nothing:
the next command carries on with the writes that are left.
"""

from collections.abc import Mapping, Sequence

from msgspec.structs import asdict, replace

from gembawalk.core.backlog import queries, work
from gembawalk.core.changes import decisions, item_links, transitions
from gembawalk.core.changes.gatekeeper import Change, in_parts, submit
from gembawalk.core.session import Session
from gembawalk.core.sources import progress
from gembawalk.core.walk import walks as walking
from gembawalk.domain.base.errors import GembaError, UsageError
from gembawalk.domain.walk import batch
from gembawalk.domain.walk.batch import Changed, ItemResult, State
from gembawalk.domain.walk.outcome import Answer, Outcome
from gembawalk.domain.walk.walk import Choice, Verb, Write, WriteState
from gembawalk.domain.work.actions import Action, is_already_so
from gembawalk.domain.work.items import Work
from gembawalk.store import walks


class _Batch:
    """The planning of one batch, and what it has found out about each item."""

    def __init__(self, session: Session, seen: Mapping[str, str] | None) -> None:
        self._session, self._seen = session, seen
        self._walk = self._number = 0
        self.results: dict[str, ItemResult] = {}

    async def plan(self, names: Sequence[str], actions: Sequence[Action]) -> Change:
        session, parts = self._session, {}
        batch.check(actions, len(names))
        works = {w.item.id: w for w in [await work.find_tracked(session, name) for name in names]}
        self.results = {n: ItemResult(n, w.item.title, "confirm") for n, w in works.items()}
        with progress.Steps(session, "Checking", len(works)) as steps:
            for found in batch.in_order(works.values()):
                name = found.item.id
                try:
                    if part := await self._part(found, [replace(a, item=name) for a in actions]):
                        parts[name] = part
                    else:
                        self.results[name] = replace(self.results[name], outcome="unchanged")
                except UsageError:
                    raise
                except GembaError as error:
                    self.results[name] = ItemResult(name, found.item.title, "refused", str(error))
                steps.advance()
        if all(each.outcome == "refused" for each in self.results.values()):
            raise GembaError(next(iter(self.results.values())).detail)
        return in_parts(parts)

    async def _part(self, found: Work, actions: Sequence[Action]) -> Change | None:
        session, item = self._session, found.item
        if self._seen and self._seen.get(item.id) != found.version:
            raise GembaError(f"{item.id} has changed since it was shown; look again")
        actions = [
            a for a in await item_links.checked(session, actions) if not is_already_so(a, item)
        ]
        if not actions:
            return None
        change = await transitions.for_actions(session, actions)
        case = next((case for _, case in change.transitions), None)

        async def commit() -> Sequence[Write]:
            if not self._walk:
                self._walk = (await walking.begin(session)).id
                self._number = await walks.last_decision_number(session.db) + 1
            choice = Choice(item.id, Verb.MODIFY, tuple(actions), batch=self._number)
            return await decisions.record(session, self._walk, choice, found, case, change.waivers)

        return replace(change, commit=commit)

    def result(self, name: str, outcome: Outcome) -> ItemResult:
        planned = self.results[name]
        if planned.outcome != "confirm":
            return planned
        role = self._session.roster.role
        held = [each for each in outcome.violations if each.transition.item == name]
        writes = [w for w in outcome.writes if w.action.item == name and w.outstanding]
        failed = [write for write in writes if write.state is WriteState.FAILED]
        state: State = "done" if outcome.outcome == "done" else "confirm"
        if held:
            return ItemResult(
                name, planned.title, "held", f"{role(held[0].persona)}: {held[0].reason}"
            )
        if writes:
            state = "failed" if failed else "pending"
        return ItemResult(
            name, planned.title, state, next((w.detail for w in failed or writes), "")
        )


async def change(
    session: Session,
    actions: Sequence[Action],
    answer: Answer,
    *,
    names: Sequence[str] = (),
    query: str | None = None,
    seen: Mapping[str, str] | None = None,
) -> Changed:
    """Carry out `actions` on the items in `names`, or on those that match `query`.

    A front end that has had its own preview confirmed gives the version of each item as `seen`.
    """
    if bool(names) == (query is not None):
        raise UsageError("give either the items' ids or a query")
    planning = _Batch(session, seen)

    async def plan() -> Change:
        chosen = names if query is None else await queries.to_change(session, query)
        made = await planning.plan(chosen, actions)
        confirmed_in = () if seen else made.confirmed_in
        asked, shown = (names, query, actions), (made.action, made.shown)
        return replace(made, action=asked, shown=shown, confirmed_in=confirmed_in)

    outcome = await submit(session, answer, plan)
    items = tuple(planning.result(name, outcome) for name in planning.results)
    lines = [str(each) for each in items if each.outcome != "confirm"]
    summary = lines if outcome.outcome == "done" else [*outcome.summary, *lines]
    changed = Changed(**asdict(outcome), items=items)
    return replace(changed, summary=(*summary, changed.tally))
