"""The two themes. No other file names a colour: stylesheets use theme variables, and text uses the tones below."""

from typing import NamedTuple

from rich.terminal_theme import TerminalTheme
from textual.color import Color
from textual.theme import Theme

# A tone is one of the terminal's sixteen slots, which each theme fills. So what commands show follows it too.
GOOD = "green"
BAD = "red"
UNSURE = "yellow"
ACCENT = "blue"
SPECIAL = "magenta"
CODE = "cyan"
MUTED = "bright_black"
ALARM = "bold black on red"
QUOTE = "black on yellow"
MATCH = "black on cyan"


class Palette(NamedTuple):
    name: str
    dark: bool
    background: str
    surface: str
    cursor: str
    line: str
    text: str
    muted: str
    bad: str
    good: str
    unsure: str
    accent: str
    special: str
    code: str

    @property
    def theme(self) -> Theme:
        return Theme(
            self.name,
            primary=self.accent,
            secondary=self.code,
            accent=self.special,
            warning=self.unsure,
            error=self.bad,
            success=self.good,
            foreground=self.text,
            background=self.background,
            surface=self.surface,
            panel=self.cursor,
            dark=self.dark,
            variables={
                "border-blurred": self.line,
                "text-muted": self.muted,
                "scrollbar": self.line,
                "scrollbar-background": self.background,
            },
        )

    @property
    def tones(self) -> TerminalTheme:
        hues = [self.bad, self.good, self.unsure, self.accent, self.special, self.code, self.text]
        return TerminalTheme(
            Color.parse(self.background).rgb,
            Color.parse(self.text).rgb,
            [Color.parse(hue).rgb for hue in (self.background, *hues)],
            [Color.parse(hue).rgb for hue in (self.muted, *hues)],
        )


DARK = Palette(
    "rook-dark",
    dark=True,
    background="#15171b",
    surface="#20232a",
    cursor="#353a46",
    line="#474c58",
    text="#d8dee9",
    muted="#8b92a1",
    bad="#ff7a85",
    good="#7fd68f",
    unsure="#ecc56c",
    accent="#79aaff",
    special="#c9a0ff",
    code="#6fd3d8",
)
LIGHT = Palette(
    "rook-light",
    dark=False,
    background="#fcfbf8",
    surface="#efede7",
    cursor="#d6e2f7",
    line="#bfc2c9",
    text="#23272f",
    muted="#666d7a",
    bad="#c2252f",
    good="#1b7a3a",
    unsure="#946200",
    accent="#1f5fc9",
    special="#7d3fc2",
    code="#0b7480",
)
