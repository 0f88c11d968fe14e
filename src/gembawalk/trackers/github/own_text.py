r"""Recognise our own text when gh reads it back altered, so that it is never written twice.

gh shows a control character in a reply as `^[` and the like, and does the same to text that only
spells one out, such as `\u001b`. GitHub has the text as typed, but gh cannot be made to show it.
"""

import re

from msgspec.structs import replace

from gembawalk.domain.base.text import digest
from gembawalk.domain.work.items import Item
from gembawalk.trackers.github.cache import Cache

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f\x80-\x88\x8e-\x9f]")
_SPELLED = re.compile(r"(?<=\\)u(00[0189][0-9a-fA-F])")
_FILE, _MAX_TEXTS = "typed.json", 100


def _as_shown(text: str) -> str:
    text = _SPELLED.sub(lambda m: c if _CONTROL.match(c := chr(int(m[1], 16))) else m[0], text)
    return _CONTROL.sub(lambda m: "^" + chr(ord(m[0]) % 32 + ord("@")), text)


class OwnText:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache

    def _originals(self) -> dict[str, str]:
        return self._cache.load(_FILE, dict[str, str]) or {}

    def remember(self, *texts: str) -> None:
        """Keep the texts that gh would alter. Call this before they are sent."""
        if new := {digest(s.split()): text for text in texts if (s := _as_shown(text)) != text}:
            self._cache.save(_FILE, dict([*self._originals().items()][-_MAX_TEXTS:]) | new)

    def restored(self, items: list[Item]) -> list[Item]:
        if not (originals := self._originals()):
            return items

        def typed(text: str) -> str:
            return originals.get(digest(text.split()), text) if "^" in text else text

        def restore(item: Item) -> Item:
            comments = tuple(replace(each, text=typed(each.text)) for each in item.comments)
            title, description = typed(item.title), typed(item.description)
            remarks = tuple(replace(each, text=typed(each.text)) for each in item.line_comments)
            item = replace(item, title=title, description=description, comments=comments)
            return replace(
                item, line_comments=remarks, own_reviews=tuple(map(typed, item.own_reviews))
            )

        return [restore(item) for item in items]
