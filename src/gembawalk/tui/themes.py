"""Themes are data, in `styles/themes.toml`. Views name roles, and this turns them into styles."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from rich.style import Style

from gembawalk.core.setup import preferences
from gembawalk.domain.base.errors import unknown
from gembawalk.tui import terminal

if TYPE_CHECKING:
    from textual.theme import Theme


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
    def textual(self) -> "Theme":
        from textual.theme import Theme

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


class Appearance:
    """The palette in use, and what the terminal can show."""

    def __init__(self, theme: str, warn: Callable[[str], None], *, ascii_only: bool) -> None:
        self.ascii_only, self.no_colour = ascii_only, "NO_COLOR" in os.environ
        data = preferences.themes()
        names, theme = (["terminal"], "terminal") if self.no_colour else (data["themes"], theme)
        self._palettes = {
            name: Palette(name, data["themes"][name], data["roles"]) for name in names
        }
        if theme and theme not in self._palettes:
            warn(unknown("theme", theme, self._palettes))
        usual = "terminal" if terminal.few_colours() else "dark"
        self.palette = self._palettes.get(theme) or self._palettes[usual]

    def next_palette(self) -> None:
        names = list(self._palettes)
        self.palette = self._palettes[names[(names.index(self.palette.name) + 1) % len(names)]]
