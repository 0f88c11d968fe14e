"""Tell the operator about work that takes more than a moment."""

from collections.abc import Callable
from time import monotonic

from gembawalk.core.session import Session

_MIN_STEPS, _PAUSE_SECONDS = 5, 0.5
Listener = Callable[[str], None]
"""It is given a line to show, and an empty one when the work has ended."""


class _Listeners(list[Listener]):
    """Those of one session."""


def listen(session: Session, listener: Listener) -> None:
    session.shared(_Listeners).append(listener)


def report(session: Session, text: str) -> None:
    for listener in session.shared(_Listeners):
        listener(text)


class Steps:
    """Report a count, such as "Writing 12 of 200", once the work has taken more than a moment."""

    def __init__(self, session: Session, doing: str, total: int) -> None:
        self._session, self._doing, self._total = session, doing, total
        self._done, self._reported, self._last_at = 0, False, monotonic()

    def __enter__(self) -> "Steps":
        return self

    def __exit__(self, *_: object) -> None:
        if self._reported:
            report(self._session, "")

    def advance(self) -> None:
        self._done += 1
        if self._total >= _MIN_STEPS and monotonic() - self._last_at >= _PAUSE_SECONDS:
            self._reported, self._last_at = True, monotonic()
            report(
                self._session, f"{self._doing} {self._done:,} of {max(self._total, self._done):,}"
            )
