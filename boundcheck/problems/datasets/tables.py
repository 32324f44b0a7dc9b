"""Delimited text as a table: which rows are the title, the header and the data."""

import csv
import io
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, takewhile
from typing import NamedTuple

import numpy as np

from boundcheck.arithmetic.arrays import Array
from boundcheck.errors import BadInput, unknown
from boundcheck.problems.datasets import cells
from boundcheck.problems.datasets.cells import is_missing, is_number

MAX_BYTES = 50_000_000
MAX_CELLS = 10_000_000  # rows × columns, zeros included
DELIMITERS = "\t;|, "  # those first that are least likely to stand inside a cell
LABEL_NAMES = {"label", "labels", "class", "target", "outcome"}
TOTALS = {"total", "totals", "sum", "grand total"}


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


@dataclass(frozen=True, eq=False)
class Table:
    names: list[str] | None  # None if the file has no header
    lines: list[int]
    cells: Array  # [rows, columns] of text

    @property
    def width(self) -> int:
        return self.cells.shape[1]

    def find(self, column: str | int) -> int:
        """The position of a column, given its name in any letter case or its number from 1."""
        matches = [j for j, name in enumerate(self.names or []) if plain(name) == plain(str(column))]
        if len(matches) > 1:
            raise BadInput(f"{len(matches)} columns are named {column!r}; give the number of one")
        if matches:
            return matches[0]
        if str(column).isdecimal() and 1 <= (number := float(column)) <= self.width:
            return int(number) - 1
        if self.names is None or str(column).isdecimal():
            raise BadInput(f"no header names a column {column!r:.80}; give a number from 1 to {self.width}")
        raise unknown("column", column, self.names)

    def title(self, column: int) -> str:
        return f"column {self.names[column]!r:.40}" if self.names and self.names[column] else f"column {column + 1}"

    def values(self, column: int) -> Array:
        return cells.values(self.cells[:, column], self.lines, self.title(column))

    def numbers(self, columns: list[int]) -> Array:
        return cells.numbers(self.cells[:, columns], self.lines, list(map(self.title, columns)))


def plain(name: str) -> str:
    """A column's name, whatever its letter case and the marks between its words."""
    return " ".join(name.casefold().replace("_", " ").replace("-", " ").lstrip("#").split())


def check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise BadInput(f"{rows:,} rows of {columns:,} columns are more than the limit of {MAX_CELLS:,} cells")


def too_many_rows(line: int, max_rows: int) -> BadInput:
    return BadInput(f"line {line}: with more than {max_rows:,} rows, it passes the limit of that many cells")


def parse_table(text: str, wanted: str | int | None, max_rows: int = MAX_CELLS) -> Table:
    """`wanted` is the column that the user asked for. A row that holds its name is the header."""
    try:
        rows = _rows(text, _delimiter(text), max_rows)
    except csv.Error as error:
        raise BadInput(f"it is not a table ({error}); is a quotation mark left open?") from None
    if not rows:
        raise BadInput("it holds no data")
    width = Counter(len(row.cells) for row in reversed(rows)).most_common(1)[0][0]
    header, rows = _split_header(rows, width, wanted)
    if not rows:
        raise BadInput("it has no rows of data")
    full = [header, *rows] if header else rows
    width = max(_used(row) for row in full if len(row.cells) == width or row is header)
    for row in rows:
        if len(row.cells) < width or _used(row) > width:
            raise BadInput(f"line {row.line}: it has {len(row.cells)} cells, where the table has {width} columns")
    if header and _used(header) < width:
        raise BadInput(f"line {header.line}: the header names {_used(header)} columns, but the rows have {width}")
    if plain(rows[-1].cells[0]) in TOTALS and all(row.cells[0] != rows[-1].cells[0] for row in rows[:-1]):
        raise BadInput(f"line {rows[-1].line}: a row of totals is not data; delete it")
    body = np.array([row.cells[:width] for row in rows], dtype=object)
    used = [j for j in range(width) if (header and header.cells[j]) or any(body[:, j])]
    return Table([header.cells[j] for j in used] if header else None, [row.line for row in rows], body[:, used])


def _delimiter(text: str) -> str:
    """The first that splits most of the last rows, which are clear of any title. Spaces split numbers only."""
    tail = "\n".join(islice((line for line in reversed(text.split("\n")) if line.strip()), 50))
    for delimiter in DELIMITERS:
        with suppress(csv.Error):  # to the wrong delimiter, a wide row is one cell that is too long
            rows = [row for row in csv.reader(io.StringIO(tail), delimiter=delimiter) if row]
            split = [row for row in rows if len(row) > 1 and (delimiter != " " or any(map(is_number, row)))]
            if 2 * len(split) > len(rows):
                return delimiter
    return ","


def _rows(text: str, delimiter: str, max_rows: int) -> list[Row]:
    """All but empty ones and comments. The first row stays even after a #, since it may be the header."""
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    rows: list[Row] = []
    size = 0
    for raw in reader:
        row = [cell.strip().strip("\0") for cell in raw]
        if any(row) and not (rows and row[0].startswith("# ")):
            rows.append(Row(reader.line_num, row))
            size += len(row)
            if size > MAX_CELLS:
                raise BadInput(f"line {reader.line_num}: the table passes the limit of {MAX_CELLS:,} cells")
            if len(rows) > max_rows:
                raise too_many_rows(reader.line_num, max_rows)
    return rows


def _used(row: Row) -> int:
    """Its width without the empty cells at its end."""
    return next(j for j in range(len(row.cells), 0, -1) if row.cells[j - 1])


def _split_header(rows: list[Row], width: int, wanted: str | int | None) -> tuple[Row | None, list[Row]]:
    """The header, if there is one, and the rows of data. What stands above them is a title."""
    filled = max(row.filled for row in rows if len(row.cells) == width)

    def is_wide(row: Row) -> bool:
        return 2 * row.filled > filled

    def is_data(row: Row) -> bool:
        return is_wide(row) and len(row.cells) >= filled and not _is_names(row)

    rows = rows[1:] if _is_split_title(rows[:3]) else rows
    above = list(takewhile(lambda row: not is_data(row), rows))
    if wanted is not None and not is_number(str(wanted)):
        for position, row in enumerate(rows[: len(above) + 1]):
            if is_wide(row) and plain(str(wanted)) in map(plain, row.cells):
                return row, rows[position + 1 :]
    headers = [position for position, row in enumerate(above) if is_wide(row) and _is_names(row)]
    if len(above) == len(rows) and headers:  # no numbers anywhere: a header is a row whose words do not recur
        first, *rest = rows[headers[0] :]
        recurs = any(name == cell for row in rest for name, cell in zip(first.cells, row.cells, strict=False))
        return (None, [first, *rest]) if recurs else (first, rest)
    if headers:
        best = max(headers, key=lambda position: _likeness_to_header(rows[position], width))
        return rows[best], rows[best + 1 :]
    titles = list(takewhile(_is_names, above))
    return None, rows[len(titles) :]


def _likeness_to_header(row: Row, width: int) -> tuple[bool, int, bool]:
    """A title with commas in it is a row of words too."""
    return _used(row) <= width, row.filled, not LABEL_NAMES.isdisjoint(map(plain, row.cells))


def _is_split_title(rows: list[Row]) -> bool:
    """Such as "Results, 2024, final": it stands above a full header, and has a word where the data have a number."""
    if len(rows) < 3 or _is_names(rows[0]) or not _is_names(rows[1]) or any(map(is_missing, rows[1].cells)):
        return False
    pairs = zip(rows[0].cells, rows[2].cells, strict=False)
    return any(is_number(below) and not (is_number(cell) or is_missing(cell)) for cell, below in pairs)


def _is_names(row: Row) -> bool:
    """Words, perhaps beside the column numbers 0, 1, 2, … that some programs write for names."""
    numbered = [cell for cell in row.cells if is_number(cell)]
    if numbered and (len(numbered) < 4 or numbered != [str(j) for j in range(len(numbered))]):
        return False
    return not all(is_number(cell) or is_missing(cell) for cell in row.cells)
