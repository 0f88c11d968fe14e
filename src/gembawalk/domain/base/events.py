"""The events of the audit log."""

from enum import StrEnum
from typing import Any

from msgspec import Struct

_BLANK: tuple[object, ...] = (None, "", [])
_UNLABELLED = ("id", "text", "title", "decision", "action", "actions", "note", "persona")


class EventType(StrEnum):
    """Each value is stored, and sent to other programs, so none may change or go."""

    ACTION_APPLIED = "action.applied"
    ACTION_DROPPED = "action.dropped"
    ACTION_FAILED = "action.failed"
    ACTION_RETRIED = "action.retried"
    AGENT_HELD = "agent.held"
    CLAUDE_CODE_INSTALLED = "claude_code.installed"
    CLAUDE_CODE_UNINSTALLED = "claude_code.uninstalled"
    COMMIT_RECORDED = "commit.recorded"
    EPIC_CREATE = "epic.create"
    EPIC_START = "epic.start"
    EPIC_END = "epic.end"
    CRITERIA_CHECKED = "criteria.checked"
    ESCALATION_RAISED = "escalation.raised"
    ESCALATION_REPEATED = "escalation.repeated"
    ESCALATION_RESOLVED = "escalation.resolved"
    GIT_HOOK_INSTALLED = "git_hook.installed"
    GIT_HOOK_UNINSTALLED = "git_hook.uninstalled"
    ITEM_ACCEPTED = "item.accepted"
    ITEM_ADDED = "item.added"
    ITEM_LINKED = "item.linked"
    ITEM_MOVED = "item.moved"
    ITEM_NOT_AUTH = "item.not_auth"
    ITEM_SENT_BACK = "item.sent_back"
    ITEM_UNLINKED = "item.unlinked"
    MODE_CHANGED = "mode.changed"
    MODELS_SWITCHED = "models.switched"
    PERSONA_AUTO_CHANGED = "persona.auto_changed"
    PERSONA_SWITCHED = "persona.switched"
    PERSONAS_ADDED = "personas.added"
    PERSONAS_EXPORTED = "personas.exported"
    PERSPECTIVE_DROPPED = "perspective.dropped"
    PERSPECTIVE_FILTER_CHANGED = "perspective.filter_changed"
    PERSPECTIVE_OFFERED = "perspective.offered"
    PERSPECTIVE_RATED = "perspective.rated"
    PERSPECTIVE_RATING_CLEARED = "perspective.rating_cleared"
    PHASE_TRANSITIONED = "phase.transitioned"
    PROOF_FINISHED = "proof.finished"
    PROOF_STARTED = "proof.started"
    PURVIEW_ACTIVATED = "purview.activated"
    PURVIEW_APPROVED = "purview.approved"
    PURVIEW_BYPASS_CLEARED = "purview.bypass_cleared"
    PURVIEW_BYPASSED = "purview.bypassed"
    PURVIEW_DEACTIVATED = "purview.deactivated"
    PURVIEW_OBJECTED = "purview.objected"
    PURVIEW_OVERRIDDEN = "purview.overridden"
    PURVIEW_REVIEWED = "purview.reviewed"
    PURVIEW_VIOLATION_RAISED = "purview.violation_raised"
    PURVIEW_VIOLATION_RESOLVED = "purview.violation_resolved"
    RECORD_SHARED = "record.shared"
    RECORD_TAKEN_OVER = "record.taken_over"
    ROSTER_ACCEPTED = "roster.accepted"
    ROSTER_CHANGED = "roster.changed"
    SECRET_DISMISSED = "secret.dismissed"
    SECRET_REOPENED = "secret.reopened"
    SECRET_ROTATED = "secret.rotated"
    WALK_DECIDED = "walk.decided"
    WALK_ENDED = "walk.ended"
    WALK_NARRATIVE_FAILED = "walk.narrative_failed"
    WALK_PAUSED = "walk.paused"
    WALK_RATED = "walk.rated"
    WALK_RESUMED = "walk.resumed"
    WALK_STARTED = "walk.started"
    WALK_TOPIC_ADDED = "walk.topic_added"
    WALK_TURN = "walk.turn"
    WALK_UNDONE = "walk.undone"
    WORKSPACE_TRUSTED = "workspace.trusted"
    WORKSPACE_UNTRUSTED = "workspace.untrusted"


EPIC_EVENTS = (EventType.EPIC_CREATE, EventType.EPIC_START, EventType.EPIC_END)


def _in_words(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "; ".join(map(str, value)) if isinstance(value, list) else value


class Event(Struct, frozen=True):
    id: int
    at: float
    type: EventType
    actor: str
    data: dict[str, Any]

    @property
    def override(self) -> bool:
        return self.type is EventType.PURVIEW_OVERRIDDEN

    def __str__(self) -> str:
        """Put the data in words, leaving out the item and the walk."""
        data = {k: v for k, v in self.data.items() if k not in ("item", "walk") and v not in _BLANK}
        if self.type is EventType.PERSPECTIVE_OFFERED:
            return str(data["text"])
        if self.override:
            return (
                f"{data['how'].upper()} of {data['persona']} on {data['transition']}: "
                f'"{data["justification"]}", despite: {data["reason"]}'
            )
        words = {k: _in_words(v) for k, v in data.items()}
        return ", ".join(f"{v}" if k in _UNLABELLED else f"{k}: {v}" for k, v in words.items())
