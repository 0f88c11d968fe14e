"""Small pieces of wording, and making other people's text safe to show."""

import re
import unicodedata
from collections.abc import Sequence
from hashlib import blake2b
from math import ceil

import msgspec

_ESCAPES = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
_CONTROLS = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
_UNSAFE = re.compile(f"{_ESCAPES}|{_CONTROLS}")
_BREAKS = re.compile(r"\r\n?|[\u2028\u2029]")


def clean(text: str) -> str:
    """Remove anything that a terminal would obey. Line breaks stay."""
    if text.isprintable():
        return text
    return _UNSAFE.sub("", _BREAKS.sub("\n", text)).replace("\t", "    ")


def without_escapes(text: str) -> str:
    return re.sub(_ESCAPES, "", text) if "\x1b" in text else text


def fold(text: str) -> str:
    """Return the form in which text is compared, whatever its letter case, script or composition."""
    if text.isascii():
        return text.lower()
    folded = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", text).casefold())
    return folded.replace("i\u0307", "i").replace("\u0131", "i")  # Turkish has four kinds of i


def one_line(text: str) -> str:
    return " ".join(clean(text).split())


def shorten(text: str, limit: int) -> str:
    """One line of at most `limit` characters, cut between words where it can be."""
    line = one_line(text[: limit * 8].strip() or text)
    if len(line) <= limit:
        return line
    head = line[: limit - 1]
    cut = head.rfind(" ")
    return (head[:cut] if cut > limit // 2 else head).rstrip(" ,;:") + "…"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def listing(words: Sequence[str], most: int = 3) -> str:
    """Join words as in 'a and b', or 'a, b, c and 4 more' when there are more than `most`."""
    shown = list(words) if len(words) <= most else [*words[:most], f"{len(words) - most} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def sparkline(values: Sequence[int], most: int = 0) -> str:
    """A bar for each value. `most`, or else the largest value, fills a cell."""
    return "".join("·▁▂▃▄▅▆▇█"[ceil(8 * value / (most or max(values) or 1))] for value in values)


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def dollars(amount: float) -> str:
    """Small costs keep enough digits not to look free."""
    if amount <= 0 or amount >= 0.01:
        return f"${amount:.2f}"
    return f"${amount:.4f}" if amount >= 0.00005 else "<$0.0001"


def contains_quote(material: str, quote: str) -> bool:
    """Whether `quote` stands in `material`, apart from spacing and a trailing ellipsis."""
    wanted = one_line(quote).strip("…").strip()
    return bool(wanted) and wanted in one_line(material)


def digest(*parts: object) -> str:
    """A stable fingerprint of plain values and structs."""
    return blake2b(msgspec.json.encode(parts, order="deterministic"), digest_size=10).hexdigest()


def unwrapped(message: str) -> str:
    """Join the lines of a commit message that were only broken to fit git's 72 columns."""
    lines: list[str] = []
    last, in_code = "", False
    for line in message.split("\n"):
        word = next(iter(line.split()), "")
        in_code ^= word.startswith("```")
        starts_anew = re.fullmatch(r"[-*+•#>|]+|\d+[.)]|[\w-]+:|```.*|", word)
        was_full = len(last) <= 100 and len(f"{last} {word}") > 66 and not last.endswith(":")
        if last and was_full and not (starts_anew or in_code or last.startswith(("    ", "\t"))):
            lines[-1] += f" {line.strip()}"
        else:
            lines.append(line.rstrip())
        last = line.rstrip()
    return "\n".join(lines)
