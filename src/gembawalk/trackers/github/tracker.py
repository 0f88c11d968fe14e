"""Work from GitHub's issues and pull requests, read and written through `gh`."""

import asyncio

from msgspec import Struct
from msgspec.structs import replace

from gembawalk.domain.base.errors import GembaError
from gembawalk.domain.work.actions import REVIEWS, Action, Kind, filed_as
from gembawalk.domain.work.evidence import Evidence
from gembawalk.domain.work.items import Item
from gembawalk.trackers.github import reviews
from gembawalk.trackers.github.api import Api, RefusedError, missing
from gembawalk.trackers.github.cache import Cache
from gembawalk.trackers.github.diffs import Diffs
from gembawalk.trackers.github.gaps import unfit_to_write
from gembawalk.trackers.github.labels import Labels
from gembawalk.trackers.github.mirror import Mirror
from gembawalk.trackers.github.own_text import OwnText
from gembawalk.trackers.github.plan import LabelUsage, Planner, Step, logins, segment
from gembawalk.trackers.github.queries import Queries
from gembawalk.trackers.github.records import Record, item_id, number_of, to_item
from gembawalk.trackers.github.remote import Choice
from gembawalk.trackers.source import Reading
from gembawalk.trackers.tracker import Context, Tracker

_USAGE = "labels.json"
_LOOK_BACK = 600  # wider than the clock skew that `filed_as` allows


class _Issue(Struct):
    id: int
    number: int
    pull_request: object = None


class GitHub(Tracker):
    def __init__(self, context: Context, choice: Choice) -> None:
        super().__init__(context)
        self._choice, self.repo, workspace = choice, choice.remote.repo, context.workspace
        self._api = Api(self.repo, workspace.root, workspace.cache_dir)
        self._cache = Cache(workspace.cache_dir, self.repo)
        self._queries, self._labels = (
            Queries(self._api, self._cache),
            Labels(context.settings.github),
        )
        self._mirror = Mirror(self._api, self._queries, self._cache)
        self._diffs = Diffs(self._api, self._queries, self._cache)
        self._own_text = OwnText(self._cache)
        self._reviews = reviews.Reviews(self._api, self._diffs, self._own_text)
        # `preview` does no I/O, so the usage is kept in memory.
        self._usage = self._cache.load(_USAGE, LabelUsage) or LabelUsage()

    async def read(self) -> Reading:
        copy, last = await self._mirror.read(), self.context.state
        gaps = copy.gaps
        if copy.cut_short and last.items > len(copy.records):
            raise GembaError(copy.cut_short)  # the cache was lost, and the index still has more
        if gaps.hold_every_gate and not copy.records:
            raise GembaError(str(gaps))
        await self._learn_labels(copy.labels)
        if copy.records:
            await self._choice.remember(self.context.db)
        stale, lacks = (str(gaps), "") if gaps.hold_every_gate else ("", str(gaps))
        if copy.cut_short:
            stale = f"GitHub is read only in part so far: {copy.cut_short}"
        return Reading(
            await self._items([copy.records[number] for number in sorted(copy.records)]),
            warning="; ".join(filter(None, (lacks, self._choice.warning))),
            stale_reason=stale,
            partial_read=gaps.hide_work or bool(copy.cut_short),
        )

    def unwritable(self) -> str:
        return missing()

    async def fetch(self, item_id: str) -> Item:
        if (record := await self._mirror.one(number_of(item_id))) is None:
            raise GembaError(
                f"{self.repo} has no {item_id}; it may have been deleted or transferred"
            )
        if cause := unfit_to_write(record):
            raise GembaError(cause)
        await self._learn_labels()
        return (await self._items([record]))[0]

    async def create(self, draft: Item) -> str:
        await self._learn_labels()
        labels = self._planner().labels_for(draft)
        body = {"title": draft.title, "body": draft.description, "labels": labels}
        # The parent is sent with the issue, so that no crash can leave the issue without it.
        parent = {"parent_issue_id": await self._parent(draft.parents)} if draft.parents else {}
        await asyncio.to_thread(self._own_text.remember, draft.title, draft.description)
        return item_id((await self._api.rest("POST", "issues", body | parent)).json(_Issue).number)

    async def created(self, draft: Item, since: float) -> str | None:
        recent, _ = await self._queries.issues_since(max(0, since - _LOOK_BACK))
        filed = filed_as(draft, since, await self._items([*reversed(recent.nodes)]))
        if recent.lost and not filed:
            raise GembaError(f"GitHub did not give every recent issue: {recent.lost}")
        return filed

    async def apply(self, action: Action, before: Item) -> None:
        if action.kind in REVIEWS:
            await self._reviews.submit(action, before)
            return
        if action.kind in (Kind.CLOSE, Kind.DUPLICATE, Kind.DEFER) and action.value:
            # An attempt that failed may have posted the reason, or the date.
            before = await self.fetch(before.id)
        if action.kind is Kind.ASSIGN:
            await self._check_assignable(action.value, before)
        plan = self._planner().plan(action, before)
        if plan.spelling:
            await self._keep(plan.remembered(self._usage))
        await asyncio.to_thread(self._own_text.remember, action.value)
        for step in plan.steps:
            await self._send(step)

    def preview(self, action: Action, before: Item) -> str:
        try:
            if action.kind in REVIEWS:
                return reviews.preview(action, before)
            steps = self._planner().plan(action, before).steps
        except GembaError as error:
            return f"nothing: {error}"
        return ", ".join(step.words for step in steps) or "nothing: it is already so"

    async def evidence(self, item: Item) -> Evidence:
        return await self._diffs.evidence(item)

    async def _items(self, records: list[Record]) -> list[Item]:
        return await asyncio.to_thread(
            lambda: self._own_text.restored([to_item(record, self._labels) for record in records])
        )

    def _planner(self) -> Planner:
        return Planner(self._labels, self._usage)

    async def _learn_labels(self, known: tuple[str, ...] | None = None) -> None:
        """Another process may have read the labels, or made a change that this one is to undo."""
        kept = await asyncio.to_thread(self._cache.load, _USAGE, LabelUsage)
        self._usage = kept or self._usage
        if known is None and self._usage.known is None:
            known = await self._queries.labels()
        if known not in (None, self._usage.known):
            await self._keep(replace(self._usage, known=known))

    async def _keep(self, usage: LabelUsage) -> None:
        self._usage = usage
        await asyncio.to_thread(self._cache.save, _USAGE, usage)

    async def _issue(self, name: str) -> _Issue:
        return (await self._api.rest("GET", f"issues/{number_of(name)}")).json(_Issue)

    async def _send(self, step: Step) -> None:
        if step.id_of:
            step = step.with_id((await self._issue(step.id_of)).id)
        try:
            await self._api.rest(step.method, step.path, step.body)
        except RefusedError as error:
            # A plain "Not Found" is how GitHub refuses someone who may not write.
            if not (step.method == "DELETE" and "label does not exist" in str(error).lower()):
                raise

    async def _check_assignable(self, names: str, before: Item) -> None:
        """GitHub may drop a name that it cannot assign without a word, and the old names with it."""
        for name in logins(names):
            try:
                if name not in logins(before.assignee):
                    await self._api.rest("GET", f"assignees/{segment(name)}")
            except RefusedError as error:
                if error.kind != 404:
                    raise
                raise GembaError(f"'{name}' cannot be assigned in {self.repo}") from None

    async def _parent(self, parents: tuple[str, ...]) -> int:
        if len(parents) > 1:
            raise GembaError("a GitHub issue can have only one parent")
        parent = await self._issue(parents[0])
        if parent.pull_request is not None:
            raise GembaError(f"{parents[0]} is a pull request, which cannot have sub-issues")
        return parent.id
