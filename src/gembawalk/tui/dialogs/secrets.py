"""Choose what to say of some secrets, with every one of them listed."""

from collections.abc import Awaitable, Callable, Iterator, Sequence
from functools import partial

from gembawalk.domain.work.secrets import CommittedSecret, How, in_history
from gembawalk.tui.dialogs.picker import Option, Picker
from gembawalk.tui.rows import Row, quoted

Next = Callable[[], Awaitable[None]]


class SecretsPicker(Picker[Next]):
    """Each option is the step to take next. Those in `first` come before the secrets' own."""

    def __init__(
        self,
        title: str,
        secrets: Sequence[CommittedSecret],
        rule: Callable[[How, Sequence[CommittedSecret]], Awaitable[None]],
        first: Sequence[Option[Next]] = (),
    ) -> None:
        options = list(first)
        if len(out := in_history(secrets)) > 1:
            options.append(Option(partial(rule, "rotated", out), f"Rotated: all {len(out):,}"))
        for each in secrets:
            if each in out:
                options.append(Option(partial(rule, "rotated", [each]), f"Rotated: {each}"))
            options.append(Option(partial(rule, "dismissed", [each]), f"Not a secret: {each}"))
        super().__init__(title, options)
        self._secrets = secrets

    def detail(self, value: Next, width: int) -> Iterator[Row]:
        return quoted("\n".join(each.in_full for each in self._secrets), width)
