"""Tell the operator about work that takes more than a moment."""

from collections.abc import Callable

from gembawalk.core.session import Session

Listener = Callable[[str], None]
"""It is given a line to show, and an empty one when the work has ended."""


class _Listeners(list[Listener]):
    """Those of one session."""


def listen(session: Session, listener: Listener) -> None:
    session.shared(_Listeners).append(listener)


def report(session: Session, text: str) -> None:
    for listener in session.shared(_Listeners):
        listener(text)
