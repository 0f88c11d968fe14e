"""Instants are seconds since the epoch. Days are the user's local ones."""

import re
from datetime import UTC, date, datetime, timedelta

from gembawalk.domain.base.errors import UsageError
from gembawalk.domain.base.text import count

DAY = 86_400.0
CLOCK_SKEW = 120
"""How many seconds a tracker's clock may differ from ours."""
_MAX_INSTANT = 2.5e11  # in the year 9892, which is a date in every time zone
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_NEAR_DAYS = {"yesterday": -1, "today": 0, "tomorrow": 1}
_UNIT_DAYS = {"d": 1, "w": 7, "m": 30}


def instant(stamp: str | None) -> float:
    """Read an ISO 8601 timestamp, giving 0 if it is not one. No offset means UTC."""
    try:
        moment = datetime.fromisoformat(stamp or "")
        return min(max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()), _MAX_INSTANT)
    except (ValueError, OverflowError):
        return 0.0


def iso(at: float) -> str:
    return datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds").replace("+00:00", "Z")


def day(at: float) -> str:
    return date.fromtimestamp(at).isoformat()


def minute(at: float) -> str:
    return datetime.fromtimestamp(at).strftime("%Y-%m-%d %H:%M")


def midnight(on: str) -> float:
    return datetime.fromisoformat(on).timestamp()


def span(seconds: float) -> str:
    """A length of time in the one unit that a person would use."""
    for least, size, unit in (
        (730 * DAY, 365 * DAY, "year"),
        (61 * DAY, 30.4 * DAY, "month"),
        (DAY, DAY, "day"),
        (3600, 3600, "hour"),
    ):
        if seconds >= least:
            return count(int(seconds // size), unit)
    return count(max(1, int(seconds // 60)), "minute")


def ago(at: float, now: float) -> str:
    if not at:
        return "at an unknown time"
    return "just now" if now - at < 60 else f"{span(now - at)} ago"


def _day_meant(text: str, today: date, direction: int) -> date:
    """`direction` is 1 to count forward from today, and -1 to count back."""
    typed = text.strip().lower()
    weekdays = [n for n, name in enumerate(_WEEKDAYS) if len(typed) > 2 and name.startswith(typed)]
    if typed in _NEAR_DAYS:
        return today + timedelta(_NEAR_DAYS[typed])
    if weekdays:
        days = (direction * (weekdays[0] - today.weekday()) - 1) % 7 + 1
        return today + timedelta(direction * days)
    if amount := re.fullmatch(r"\+?(\d{1,3}) ?(d|w|m)(?:ays?|eeks?|onths?)?", typed):
        return today + timedelta(direction * int(amount[1]) * _UNIT_DAYS[amount[2]])
    try:
        return date.fromisoformat(typed)
    except ValueError:
        raise UsageError(f"'{text}' is not a date; try fri, 3d, 2w or YYYY-MM-DD") from None


def past_day(text: str, now: float) -> float:
    """The start of the day meant by `yesterday`, `mon`, `3d`, `2w` or `2027-03-01`."""
    today = date.fromtimestamp(now)
    meant = _day_meant(text, today, -1)
    if meant > today:
        raise UsageError(f"{meant} is in the future")
    return midnight(meant.isoformat()) if meant.year > 1970 else 0.0


def future_day(text: str, now: float) -> str:
    """The day meant by `tomorrow`, `fri`, `3d`, `2w`, `1m` or `2027-03-01`."""
    today = date.fromtimestamp(now)
    meant = _day_meant(text, today, 1)
    if meant <= today:
        raise UsageError(f"{meant} is not in the future")
    if meant.year > today.year + 100:
        raise UsageError(f"{meant} is more than 100 years away")
    return meant.isoformat()
