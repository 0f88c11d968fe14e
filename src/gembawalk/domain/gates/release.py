"""What a release would hold, and what it would leave unfinished."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct

from gembawalk.domain.base.dates import day
from gembawalk.domain.base.text import count, listing
from gembawalk.domain.work.items import Ref, Stage, Work, stage_of


class Epic(Struct, frozen=True):
    id: str
    title: str
    children: int
    closed: int
    begun: bool
    """It is in progress, or one of its children is in progress or closed."""

    @property
    def progress(self) -> str:
        return f"{self.closed:,} of {self.children:,} closed" if self.children else "no children"


class Release(Struct, frozen=True):
    since: str | None
    """The last release's tag. With none, all of history counts."""
    since_at: float
    commits: int
    files: int | None
    """How many files differ from the last release, if there is one."""
    closed: tuple[Ref, ...]
    """The items that were closed since, the most urgent first."""
    epics: tuple[Epic, ...]
    """Every epic that is not closed."""

    @property
    def heading(self) -> str:
        return f"Since {self.since} ({day(self.since_at)})" if self.since else "Not yet released"

    @property
    def changes(self) -> str:
        types = Counter(ref.type.replace("_", " ") for ref in self.closed).most_common()
        kinds = ", ".join(count(number, name) for name, number in types[:4])
        closed = f"{count(len(self.closed), 'item')} closed"
        closed += f" ({kinds}{', …' * (len(types) > 4)})" if len(types) > 1 else ""
        files = [] if self.files is None else [f"{count(self.files, 'file')} changed"]
        return ", ".join([count(self.commits, "commit"), *files, closed])

    @property
    def underway(self) -> list[Epic]:
        return [epic for epic in self.epics if epic.begun]

    @property
    def not_begun(self) -> str:
        """Name the open epics that nobody has started on, or return ''."""
        return listing([epic.id for epic in self.epics if not epic.begun], 4)


def epics_of(works: Iterable[Work]) -> tuple[Epic, ...]:
    found = []
    for each in works:
        stages = [stage_of(child.status, child.category) for child in each.relations.children]
        begun = any(stage is not Stage.WAITING for stage in (each.item.stage, *stages))
        closed = stages.count(Stage.DONE)
        found.append(Epic(each.item.id, each.item.title, len(stages), closed, begun))
    return tuple(found)
