"""A self-contained HTML page of tables, notes and interactive plots."""

import html
import math
import re
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import to_json

from orchestrator.evaluation.signals import Series
from orchestrator.evaluation.stretches import extremes
from orchestrator.results.saving import creating

Figure = dict[str, Any]
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#7b3294", "#8c510a", "#1c1c1c", "#8a8a8a")
MAX_POINTS = 6000
_NUMBER = '<{0} style="text-align: right; padding: 0 0 0 1rem; white-space: nowrap">{1}</{0}>'


def thinned(values: Series, most: int = MAX_POINTS) -> Any:
    """The indices to draw: all, or each stretch's lowest and highest, so that no peak is lost."""
    if len(values) <= most:
        return np.arange(len(values))
    indices = extremes(values, math.ceil(2 * len(values) / most))
    return indices[np.diff(indices, prepend=-1) > 0]


def _seven_digits(values: Series) -> Series:
    with np.errstate(all="ignore"):
        places = 6.0 - np.floor(np.log10(np.abs(values)))
        up, down = 10.0 ** np.maximum(places, 0.0), 10.0 ** np.maximum(-places, 0.0)
        rounded = np.round(values * up / down) * down / up
    return np.where(np.isfinite(rounded), rounded, values)


def trace(name: str, x: Series, y: Series, colour: str, most: int = MAX_POINTS) -> dict[str, Any]:
    keep = thinned(y, most)
    rounded = _seven_digits(y[keep]).tolist()
    line = {"color": colour, "width": 1.2}
    return {"name": html.escape(name), "x": x[keep].tolist(), "y": rounded, "mode": "lines", "line": line}


def traces(curves: Iterable[tuple[str, Series, Series]]) -> list[dict[str, Any]]:
    return [trace(*curve, COLOURS[index % len(COLOURS)]) for index, curve in enumerate(curves)]


def figure(title: str, unit: str, data: list[dict[str, Any]], against: str = "time, s", **y_axis: Any) -> Figure:
    """Plots against the same quantity zoom together."""
    layout = {
        "xaxis": {"title": {"text": html.escape(against)}},
        "yaxis": {"title": {"text": html.escape(unit)}, **y_axis},
    }
    return {"title": title, "data": data, "layout": layout}


def spectrum(title: str, unit: str, data: list[dict[str, Any]], against: str) -> Figure:
    made = figure(title, unit, data, against, type="log", exponentformat="power", dtick=1)
    made["layout"]["xaxis"]["type"] = "log"
    return made


def table(lines: dict[str, str]) -> str:
    return columns(lines.items())


def columns(rows: Iterable[Sequence[str]]) -> str:
    """Each row begins with its label."""
    cells = ((label, "".join(f"<td>{html.escape(text)}</td>" for text in texts)) for label, *texts in rows)
    body = "".join(f"<tr><th>{html.escape(label)}</th>{texts}</tr>" for label, texts in cells)
    return f"<table>{body}</table>" if body else ""


def number_table(header: Sequence[str], rows: Sequence[Sequence[str]], labels: int = 1) -> str:
    """The first `labels` columns hold words. Without rows there is no table."""

    def line(row: Sequence[str], tag: str) -> str:
        cells = [html.escape(cell) for cell in row]
        words = "".join(f"<th>{cell}</th>" for cell in cells[:labels])
        return f"<tr>{words}{''.join(_NUMBER.format(tag, cell) for cell in cells[labels:])}</tr>"

    return f"<table>{line(header, 'th')}{''.join(line(row, 'td') for row in rows)}</table>" if rows else ""


def page_bytes(name: str, heading: str, tables: str, notes: Iterable[str], figures: Iterable[Figure]) -> bytes:
    """In UTF-8, so that the megabytes of plotly and the figures are not decoded. `heading` and `tables` are HTML."""
    drawn = to_json([each for each in figures if each["data"]])  # ten times as fast as `json`
    parts = {
        b"name": html.escape(name).encode(errors="replace"),
        b"heading": heading.encode(errors="replace"),
        b"tables": tables.encode(errors="replace"),
        b"notes": "".join(f"<li>{html.escape(note)}</li>" for note in notes).encode(errors="replace"),
        b"plotly": (files("plotly") / "package_data" / "plotly.min.js").read_bytes(),
        b"figures": drawn.replace(b"<", b"\\u003c").replace(b"&quot;", b"&#34;"),  # plotly knows only the second
        b"$": b"$",
    }
    return re.sub(rb"\$(\$|\w+)", lambda found: parts[found[1]], (files(__package__) / "report.html").read_bytes())


def page(name: str, heading: str, tables: str, notes: Iterable[str], figures: Iterable[Figure]) -> str:
    return page_bytes(name, heading, tables, notes, figures).decode()


def save_page(content: str, path: Path) -> Path:
    """Nothing is overwritten."""
    with creating(path):
        path.write_text(content, encoding="utf-8")
    return path
