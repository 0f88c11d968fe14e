"""The groups of events that the loader and the history tab pass over."""

from gembawalk.domain.base.events import EventType

WALK_EVENTS = {
    EventType.WALK_DECIDED,
    EventType.WALK_ENDED,
    EventType.WALK_NARRATIVE_FAILED,
    EventType.WALK_PAUSED,
    EventType.WALK_RATED,
    EventType.WALK_RESUMED,
    EventType.WALK_STARTED,
    EventType.WALK_TOPIC_ADDED,
    EventType.WALK_TURN,
    EventType.WALK_UNDONE,
}
NOTE_EVENTS = {
    EventType.PERSPECTIVE_DROPPED,
    EventType.PERSPECTIVE_FILTER_CHANGED,
    EventType.PERSPECTIVE_OFFERED,
    EventType.PERSPECTIVE_RATED,
    EventType.PERSPECTIVE_RATING_CLEARED,
}
WRITE_EVENTS = {
    EventType.ACTION_APPLIED,
    EventType.ACTION_DROPPED,
    EventType.ACTION_FAILED,
    EventType.ACTION_RETRIED,
}
