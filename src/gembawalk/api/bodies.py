"""What a request may hold. An unknown field is refused, so that a slip is never ignored."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StrictBool

from gembawalk.core.agents.serving import MAX_NAME_LENGTH
from gembawalk.core.backlog.inbox import MAX_QUESTION_LENGTH
from gembawalk.domain.notes.note import MAX_CAP
from gembawalk.domain.walk.batch import MAX_ITEMS
from gembawalk.domain.walk.escalations import MAX_OPTIONS, MAX_PROPOSED, URGENCIES
from gembawalk.domain.work.actions import MAX_TEXT_LENGTH, Kind
from gembawalk.domain.work.phases import Phase

Text = Annotated[str, Field(min_length=1)]
Names = Annotated[list[str], Field(max_length=100)]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", str_max_length=MAX_TEXT_LENGTH)


class Confirmation(Body):
    approve: Names = Field(
        default=[], description="The reviewers that the preview lists in `approvals`."
    )
    override: str | None = Field(default=None, description="Your justification for passing a hold.")
    consensus: StrictBool = Field(default=False, description="Ask two other managers instead.")


class PhaseChange(Confirmation):
    phase: Phase


class Closing(Confirmation):
    reason: str = ""


class GateCheck(Body):
    item: str | None = Field(default=None, description="Check closing this item.")
    start: StrictBool = Field(default=False, description="Check starting it instead.")
    to: Phase | None = Field(default=None, description="Or check moving to this phase.")


class NewReview(Body):
    persona: Text
    note: Text
    rotated: StrictBool = Field(
        default=False, description="The secrets that you were shown are replaced."
    )


class Reason(Body):
    reason: Text


class TypedAction(Body):
    kind: Kind
    value: str = ""


class Changing(Confirmation):
    items: list[Text] = Field(default=[], max_length=MAX_ITEMS)
    query: str | None = Field(default=None, description="Or all the items that match this.")
    actions: list[TypedAction] = Field(min_length=1, max_length=100)


class _Escalation(Body):
    text: Text = Field(max_length=MAX_QUESTION_LENGTH)
    item: str | None = None
    urgency: str = Field(default="normal", json_schema_extra={"enum": [*URGENCIES]})
    asker: str = Field(
        default="", max_length=MAX_NAME_LENGTH, description="An agent's name for itself."
    )


class Question(_Escalation):
    options: list[Text] = Field(default=[], max_length=MAX_OPTIONS)


class Proposal(_Escalation):
    actions: list[TypedAction] = Field(min_length=1, max_length=MAX_PROPOSED)


class Reply(Body):
    text: Text = Field(description="The answer, or just the number of an option.")


class TaskText(Body):
    text: Text
    paths: Names = Field(default=[], description="Recently changed files, newest first.")


class FilterChange(Body):
    mute: Names = []
    unmute: Names = []
    mute_rules: Names = []
    unmute_rules: Names = []
    hide: Names = Field(default=[], description="Categories.")
    show: Names = []
    cap: int | None = Field(default=None, strict=True, ge=0, le=MAX_CAP)


class Saying(Body):
    item: Text
    text: Text


class Consult(Body):
    persona: Text
    question: Text
    item: str | None = None
    skill: str | None = None


class Ending(Body):
    label: str = Field(default="", max_length=200, description="Names the summary.")


class _Decision(Confirmation):
    item: Text
    note: str = ""
    seen: str | None = Field(default=None, description="The item's `version` when you read it.")


class Verdict(_Decision):
    kind: Literal["ratify", "reject"]


class Modification(_Decision):
    kind: Literal["modify"]
    actions: list[TypedAction] = Field(min_length=1, max_length=100)


class Deferral(_Decision):
    kind: Literal["defer"]
    until: str = Field(default="", description="Such as fri, 2w or a date. A week if not given.")


class Handoff(_Decision):
    kind: Literal["handoff"]
    persona: Text


AnyDecision = Annotated[Verdict | Modification | Deferral | Handoff, Field(discriminator="kind")]
