"""How far a gate can rely on the trackers: which were read, which hold it, and which are left out."""

from gembawalk.core.session import Session
from gembawalk.core.sources import in_use, sources
from gembawalk.domain.gates.checks import Coverage
from gembawalk.domain.work.items import GIT, GITHUB
from gembawalk.domain.work.paths import RECORD_FILE
from gembawalk.trackers.source import SourceState

_SWITCH_OFF = "If no work is kept there, set `enabled = false` under `[github]` in the settings"


def _not_as_named(name: str, state: SourceState) -> str:
    """Say what is wrong with a tracker that the record names, though reading it gave no error."""
    if state.items:
        return ""
    fault = "has no items here" if state.tried_at else "is not set up here"
    way_out = f"If it is no longer used: gembawalk share --forget {name}"
    return f"{RECORD_FILE} names {name}, which {fault}. {way_out}"


async def of_trackers(session: Session) -> Coverage:
    states = await in_use.remembered(session)
    states.pop(GIT, None)
    named, title = await in_use.named_in_record(session), sources.registry(session).title
    faults, read, unread = [], [], dict[str, str]()
    for name, state in states.items():
        cause = state.error or state.not_set_up
        if name == GITHUB and not session.settings.github.enabled:
            unread |= {title(name): "it is switched off"} if name in named.trackers else {}
        elif not cause:
            faults.append(state.stale_reason)
            faults.append(_not_as_named(name, state) if name in named.trackers else "")
            age = state.age(session.now())
            read += [title(name) + (f" (an export {age} old)" if age else "")] * bool(state.items)
        elif state.in_use or state.items or state.live_at or (state.error and name != GITHUB):
            faults.append(cause)
        elif name == GITHUB and not any(other.items for other in states.values()):
            faults.append(f"the GitHub remote cannot be read: {cause}. {_SWITCH_OFF}")
        else:
            unread[title(name)] = cause
    unread |= {"The trackers that the record names": named.error} if named.error else {}
    partial = (state.warning for state in states.values() if state.partial_read)
    return Coverage(next(filter(None, faults), ""), next(partial, ""), tuple(read), unread)
