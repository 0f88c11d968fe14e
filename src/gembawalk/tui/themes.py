"""Themes are data, in `styles/themes.toml`. Views name roles, and this turns them into styles."""

from typing import Any

from rich.style import Style
from textual.theme import Theme

from gembawalk.core.setup import preferences


class Palette:
    def __init__(self, name: str, theme: dict[str, Any], roles: dict[str, str]) -> None:
        self.name, self._theme = name, theme
        self._colours: dict[str, str] = theme["colours"]
        self._roles = roles | theme.get("roles", {})
        self._styles = {"": self._parse("foreground on background")}

    def _parse(self, words: str) -> Style:
        return Style.parse(" ".join(self._colours.get(word, word) for word in words.split()))

    def style(self, roles: str) -> Style:
        """Several roles, with spaces between, are laid one over the other."""
        if roles not in self._styles:
            layers = (self._parse(self._roles.get(role, role)) for role in roles.split())
            self._styles[roles] = Style.combine([self._styles[""], *layers])
        return self._styles[roles]

    @property
    def textual(self) -> Theme:
        ansi = self._theme.get("ansi", False)
        prefix = "ansi_" if ansi else ""
        colours = {name: prefix + value for name, value in self._colours.items()}
        cursor = {"input-cursor-text-style": "reverse"} if ansi else {}
        return Theme(
            f"gembawalk-{self.name}",
            primary=colours["accent"],
            accent=colours["accent"],
            foreground=colours["foreground"],
            background=colours["background"],
            surface=colours["background"],
            panel=colours["band"],
            dark=self._theme["dark"],
            ansi=ansi,
            variables={
                **colours,
                **cursor,
                "ansi-background": colours["background"],
                "ansi-foreground": colours["foreground"],
                "input-cursor-background": colours["bright"],
                "input-cursor-foreground": colours["background"],
                "input-selection-background": colours["selection"],
            },
        )


def palettes() -> dict[str, Palette]:
    data = preferences.themes()
    return {name: Palette(name, theme, data["roles"]) for name, theme in data["themes"].items()}
