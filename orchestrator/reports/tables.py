"""HTML tables of numbers under a header."""

import html
from collections.abc import Sequence

_NUMBER = '<{0} style="text-align: right; padding: 0 0 0 1rem; white-space: nowrap">{1}</{0}>'


def number_table(header: Sequence[str], rows: Sequence[Sequence[str]], labels: int = 1) -> str:
    """The first `labels` columns hold words. Without rows there is no table."""

    def line(row: Sequence[str], tag: str) -> str:
        cells = [html.escape(cell) for cell in row]
        words = "".join(f"<th>{cell}</th>" for cell in cells[:labels])
        return f"<tr>{words}{''.join(_NUMBER.format(tag, cell) for cell in cells[labels:])}</tr>"

    return f"<table>{line(header, 'th')}{''.join(line(row, 'td') for row in rows)}</table>" if rows else ""
