"""The rows of the gate dialog, with the place of each reviewer and each item among them."""

from collections.abc import Collection

from gembawalk.domain.base.text import listing
from gembawalk.domain.gates import scope
from gembawalk.domain.gates.release import Release
from gembawalk.domain.gates.rule import Objection
from gembawalk.domain.personas.roster import Roster
from gembawalk.domain.walk.outcome import Outcome
from gembawalk.domain.work.secrets import in_history
from gembawalk.tui.dialogs import outcome as shown
from gembawalk.tui.dialogs.dialog import PRESS
from gembawalk.tui.dialogs.picker import choice_row
from gembawalk.tui.handlers import ClickCommand
from gembawalk.tui.rows import BLANK, OnClick, Row, Span, paragraph, wrap

GO_TO = ClickCommand[str]()
_MAX_NAMED = 12
_MAX_EPICS = 5
_SETTLE_SECRETS = "Rotate it. Then press s to say so, or that it is no secret."


class GatePage:
    """What needs the operator comes first: objections, then what was not looked at, then the rest."""

    def __init__(
        self,
        outcome: Outcome,
        roster: Roster,
        width: int,
        *,
        approved: Collection[str] | None,
        up_next: str | None,
        cursor: int | None,
    ) -> None:
        """`approved` is None while the gate holds, and `cursor` is a place in `items`."""
        self._outcome, self._roster, self._width = outcome, roster, width
        self._approved, self._up_next, self._cursor = approved, up_next, cursor
        self.rows: list[Row] = []
        self.items: list[str] = []
        self.in_focus: int | None = None
        """The row of the item under the cursor, or of the reviewer that is up for approval."""

        for line in outcome.summary:
            self.rows += paragraph(line, width, "title")
        self.rows += shown.shift_rows(outcome, roster, width)
        speakers = shown.speakers(outcome)
        objectors = [name for name in speakers if shown.objections_of(outcome, name)]
        self._reviewers(objectors)
        self._gap()
        self.rows += shown.check_rows(outcome, "not_checked", width)
        if outcome.release:
            self._release(outcome.release)
        self._gap()
        results: tuple[scope.Result, ...] = ("overridden", "passed")
        self.rows += [row for result in results for row in shown.check_rows(outcome, result, width)]
        self._reviewers([name for name in speakers if name not in objectors])
        if idle := [roster.role(name) for name in shown.idle(outcome)]:
            self._gap()
            self.rows += paragraph(f"Nothing was checked by {listing(idle, 12)}.", width, "muted")
        if self.rows and not self.rows[-1]:
            self.rows.pop()

    def _gap(self) -> None:
        self.rows += [BLANK] if self.rows and self.rows[-1] else []

    def _reviewers(self, names: list[str]) -> None:
        self._gap()
        for name in names:
            box = Span("")
            if name in self._outcome.approvals and self._approved is not None:
                box = Span(" [✓]", "green") if name in self._approved else Span(" [ ]", "muted")
            label = [box, Span(f" {self._roster.role(name)}", "bold")]
            aside, here = [shown.stance(self._outcome, name)], name == self._up_next
            self._choice(label, aside, here, PRESS("enter") if here else None)
            for objection in shown.objections_of(self._outcome, name):
                self._objection(objection)

    def _objection(self, objection: Objection) -> None:
        self.rows += shown.reason_rows(objection, self._width)
        self.rows += shown.evidence_rows(objection, self._outcome, self._width)
        refs = {ref.id: ref for ref in self._outcome.named}
        named = [refs[name] for name in objection.other_items if name in refs]
        for ref in named[:_MAX_NAMED]:
            self._item("   ", ref.id, ref.title, f"P{ref.priority} {ref.status}".replace("_", " "))
        self._more("    ", len(named) - _MAX_NAMED)
        if self._approved is None or objection in self._outcome.objections:
            by_key = in_history(objection.secrets) and self._approved is None
            fix = _SETTLE_SECRETS if by_key else objection.fix
            self.rows += wrap(shown.how_to_clear(fix), self._width, shown.INDENT)

    def _release(self, release: Release) -> None:
        self._gap()
        self.rows += shown.release_rows(release, self._width)
        if release.underway:
            self.rows.append([Span("Epics still under way", "bold yellow")])
        for epic in release.underway[:_MAX_EPICS]:
            self._item("  ", epic.id, epic.title, epic.progress)
        self._more("   ", len(release.underway) - _MAX_EPICS)
        if release.not_begun:
            spans = [Span("Epics not begun: ", "bold muted"), Span(release.not_begun, "muted")]
            self.rows += wrap(spans, self._width)

    def _item(self, indent: str, name: str, title: str, aside: str) -> None:
        here = len(self.items) == self._cursor
        self.items.append(name)
        label = [Span(f"{indent}{name} ", "accent"), Span(title)]
        self._choice(label, [Span(aside, "muted")], here, GO_TO(name))

    def _more(self, indent: str, number: int) -> None:
        self.rows += [[Span(f"{indent}and {number:,} more", "faded")]] if number > 0 else []

    def _choice(self, label: Row, aside: Row, here: bool, click: OnClick) -> None:
        self.in_focus = len(self.rows) if here else self.in_focus
        self.rows.append(choice_row(label, aside, self._width, here=here, click=click))
