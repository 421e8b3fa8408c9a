"""A table of text and numbers, written for a terminal, Markdown, LaTeX, a spreadsheet or a page.

Each writer makes sure that a cell's text stays text.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import IO

Cell = str | float | None

# Control codes, line separators, and the marks that reorder the text around them.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_LATEX = {special: "\\" + special for special in "&%$#_{}"} | {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}",
    "<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}",
    "*": "{*}", "↑": r"$\uparrow$", "↓": r"$\downarrow$", "±": r"$\pm$", "×": r"$\times$",
    "`": r"\textasciigrave{}", '"': r"\texttt{\char34}",
}  # fmt: skip


def printable(text: str) -> str:
    """With anything that a terminal would act on written as its escape."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text)


def write_csv(file: IO[str], rows: Iterable[Sequence[Cell]], delimiter: str = ",") -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. NaN is empty."""
    import csv

    def defused(cell: Cell) -> Cell:
        if isinstance(cell, str):
            return "'" + cell if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
        return cell if cell == cell else None

    writer = csv.writer(file, delimiter=delimiter, lineterminator="\r\n")
    writer.writerows([defused(cell) for cell in row] for row in rows)


@dataclass
class Table:
    """Cells already formatted for people. The first `labels` columns are text, the rest figures."""

    headers: list[str]
    rows: list[list[str]]
    notes: list[str] = field(default_factory=list)
    labels: int = 1
    title: str = ""

    def __str__(self) -> str:
        lines = self._aligned([self.headers, *self.rows], printable)
        rule = ["-" * _width(cell) for cell in lines[0]]
        body = ["  ".join(line).rstrip() for line in (lines[0], rule, *lines[1:])]
        title = [printable(self.title)] if self.title else []
        notes = ["", *map(printable, self.notes)] if self.notes else []
        return "\n".join(title + body + notes)

    def markdown(self, padded: bool = True) -> str:
        def escaped(text: str) -> str:
            return re.sub(r"[\\`*<>|&~$\[]|(?<!\w)_|_(?!\w)", r"\\\g<0>", printable(text))

        rule = [":--" if i < self.labels else "--:" for i in range(len(self.headers))]
        lines = self._aligned([self.headers, rule, *self.rows], escaped)
        lines = lines if padded else [[cell.strip() for cell in line] for line in lines]
        title = [f"**{escaped(self.title)}**", ""] if self.title else []
        notes = ["", *(f"- {escaped(note)}" for note in self.notes)] if self.notes else []
        return "\n".join(title + [f"| {' | '.join(line)} |" for line in lines] + notes)

    def latex(self) -> str:
        """A booktabs `tabular`, with the title and the notes as comments."""
        escapes = str.maketrans(_LATEX)

        def escaped(text: str) -> str:
            # TeX would join the hyphens of org--model into a dash, and set a minus as a hyphen.
            text = re.sub("-(?=-)", "-{}", printable(text).translate(escapes))
            return re.sub(r"(?:^|(?<=, )|(?<=\[}))-(?=\d)", "$-$", text)

        cells = self._aligned([self.headers, *self.rows], escaped)
        header, *rows = (" & ".join(line) + r" \\" for line in cells)
        columns = "l" * self.labels + "r" * (len(self.headers) - self.labels)
        body = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
        comments = [f"% {printable(note)}" for note in (self.title, *self.notes) if note]
        return "\n".join([rf"\begin{{tabular}}{{{columns}}}", *body, r"\end{tabular}", *comments])

    def _repr_html_(self) -> str:
        from html import escape

        def row(cells: list[str], tag: str) -> str:
            sides = ["start"] * self.labels + ["end"] * len(cells)
            return "".join(
                f'<{tag} style="text-align:{side}"><bdi>{escape(cell)}</bdi></{tag}>'
                for cell, side in zip(cells, sides, strict=False)
            )

        caption = f"<caption>{escape(self.title)}</caption>" if self.title else ""
        body = "".join(f"<tr>{row(cells, 'td')}</tr>" for cells in self.rows)
        notes = "".join(f"<div><small>{escape(note)}</small></div>" for note in self.notes)
        head = f"<thead><tr>{row(self.headers, 'th')}</tr></thead>"
        table = f"<table>{caption}{head}<tbody>{body}</tbody></table>"
        # Jupyter would otherwise typeset text between dollar signs.
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{notes}</div>'

    def _aligned(self, rows: list[list[str]], escape: Callable[[str], str]) -> list[list[str]]:
        escaped = [[escape(cell) for cell in row] for row in rows]
        widths = [max(map(_width, column)) for column in zip(*escaped, strict=True)]

        def padded(cell: str, column: int) -> str:
            padding = " " * (widths[column] - _width(cell))
            return cell + padding if column < self.labels else padding + cell

        return [[padded(cell, column) for column, cell in enumerate(row)] for row in escaped]


class Tabular:
    """A result that prints, and shows in a notebook, as its tables."""

    warnings: list[str]

    def tables(self) -> list[Table]:
        raise NotImplementedError

    def _shown(self) -> list[Table]:
        tables = self.tables()
        tables[-1].notes += [f"Warning: {warning}" for warning in self.warnings]
        return tables

    def __repr__(self) -> str:
        return "\n\n".join(map(str, self._shown()))

    def _repr_html_(self) -> str:
        return "".join(table._repr_html_() for table in self._shown())


def _width(text: str) -> int:
    if max(text, default="") < "\u0300" or text.rstrip(" ↑↓").isascii():
        return len(text)
    # Importing this costs a tenth of a whole run, so plain text does without it.
    from wcwidth import wcswidth

    return int(wcswidth(text))
