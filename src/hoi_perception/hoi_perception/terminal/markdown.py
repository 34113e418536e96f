"""The tables that commands print."""

from collections.abc import Sequence


def table(headings: Sequence[str], rows: Sequence[Sequence[object]], left: int = 1) -> str:
    """Markdown that also reads well as it is. The first `left` columns hold text."""
    cells = [list(map(str, row)) for row in (headings, *rows)]
    widths = [max(3, *map(len, column)) for column in zip(*cells, strict=True)]
    rule = ["-" * (width - 1) + ("-" if i < left else ":") for i, width in enumerate(widths)]
    aligned = (
        [c.ljust(widths[i]) if i < left else c.rjust(widths[i]) for i, c in enumerate(row)]
        for row in (cells[0], rule, *cells[1:])
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in aligned)
