"""The look that all figures share, and the traces that they are made of."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

Figure = dict[str, Any]
Part = dict[str, Any]  # a trace, an axis or any other piece of a figure
CLEAR = "rgba(0,0,0,0)"


class NothingToDraw(Exception):
    """The study has nothing to show in this plot. The message says why."""


@dataclass(frozen=True)
class Palette:
    """After Okabe and Ito, whose colours stay apart under each kind of colour blindness."""

    ink: str
    quiet: str
    grid: str
    surface: str
    faint: str
    main: str
    best: str
    failed: str
    running: str
    waiting: str
    grades: tuple[str, str, str, str]  # from the best results to the worst

    def phase(self, phase: str) -> str:
        colours = {"Succeeded": self.main, "Pruned": self.faint, "Failed": self.failed, "Running": self.running}
        return colours.get(phase, self.waiting)

    @property
    def series(self) -> tuple[str, ...]:
        return self.main, self.best, self.running, self.waiting, self.failed, self.quiet


PALETTES = {
    "light": Palette(
        *("#1f2933", "#5c6773", "#e8ebef", "#ffffff", "#a9b2bd"),
        *("#0072b2", "#e69f00", "#c8480a", "#009e73", "#cc79a7"),
        grades=("#08407a", "#1f78b8", "#6aaed6", "#b0d2e8"),
    ),
    "dark": Palette(
        *("#e4e8ed", "#9aa5b1", "#2b323b", "#1a1f26", "#66717e"),
        *("#56b4e9", "#f5c242", "#f07a45", "#2cc295", "#d98fb8"),
        grades=("#c4e6fb", "#56b4e9", "#2f7fb5", "#28577c"),
    ),
}


def palette(theme: str) -> Palette:
    if theme not in PALETTES:
        raise ValueError(f"theme is {theme!r}; give light or dark")
    return PALETTES[theme]


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def figure(colours: Palette, data: Iterable[Part], notes: Iterable[str | None] = (), **layout: Any) -> Figure:
    """`notes` are printed under the plot. Empty traces are left out, and so out of the legend."""
    said = [line for note in notes if note for line in note.split("<br>")]
    small = {"size": 11, "color": colours.quiet}
    for name, given in layout.items():
        if name.startswith(("xaxis", "yaxis")):
            title = {"text": given.get("title", ""), "standoff": 10, "font": {"size": 12, "color": colours.quiet}}
            look = {"gridcolor": colours.grid, "zeroline": False, "automargin": True, "tickfont": small}
            layout[name] = look | {"exponentformat": "e", "ticklabelstandoff": 4} | given | {"title": title}
    if said:
        place = {"xref": "paper", "yref": "paper", "x": 1, "y": 0, "xanchor": "right", "yanchor": "top", "yshift": -52}
        footnote = {"name": "notes", "text": "<br>".join(said), "showarrow": False, "align": "right", "font": small}
        layout["annotations"] = [*layout.get("annotations", []), place | footnote]
    shared = {
        "paper_bgcolor": CLEAR,
        "plot_bgcolor": CLEAR,
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": colours.ink},
        "margin": {"l": 56, "r": 16, "t": 32, "b": 56 + 15 * len(said)},
        "legend": {
            "orientation": "h",
            "x": 0,
            "y": 1.02,
            "yanchor": "bottom",
            "font": {"size": 11},
            "traceorder": "normal",
        },
        "hovermode": "closest",
        "hoverlabel": {
            "bgcolor": colours.surface,
            "bordercolor": colours.faint,
            "font": {"color": colours.ink},
            "align": "left",
        },
        "modebar": {"bgcolor": CLEAR, "color": colours.faint, "activecolor": colours.ink},
    }
    return {"data": [trace for trace in data if trace["x"]], "layout": shared | layout}


def line(name: str, x: Sequence[Any], y: Sequence[Any], colour: str, width: float = 2, **style: Any) -> Part:
    drawn = {"color": colour, "width": width, **style}
    return {"type": "scatter", "mode": "lines", "name": name, "x": x, "y": y, "line": drawn, "hoverinfo": "skip"}


def dots(name: str, x: Sequence[Any], y: Sequence[Any], colour: str, size: float = 7, **style: Any) -> Part:
    marker = {"color": colour, "size": size, **style}
    return {"type": "scatter", "mode": "markers", "name": name, "x": x, "y": y, "marker": marker, "cliponaxis": False}


def hover(texts: list[str]) -> Part:
    return {"hovertext": texts, "hoverinfo": "text"}


def joined(pieces: Iterable[Iterable[Any]]) -> list[Any]:
    """Many lines as one with gaps, since a browser pays for each trace."""
    return [value for piece in pieces for value in (*piece, None)]


def panels(axes: Sequence[tuple[Part, Part]]) -> tuple[list[Part], Part]:
    """A grid for these pairs of axes: what puts a trace in each panel, and the layout."""
    columns = 2 if len(axes) == 4 else min(len(axes), 3)
    rows = math.ceil(len(axes) / columns)
    layout: Part = {"grid": {"rows": rows, "columns": columns, "pattern": "independent", "xgap": 0.34, "ygap": 0.32}}
    suffixes = ["", *map(str, range(2, len(axes) + 1))]
    for suffix, (across, up) in zip(suffixes, axes, strict=True):
        layout |= {f"xaxis{suffix}": across, f"yaxis{suffix}": up}
    places = [{"xaxis": f"x{suffix}", "yaxis": f"y{suffix}"} for suffix in suffixes]
    return places, layout | ({"height": 100 + 240 * rows} if rows > 1 else {})
