"""The LIBSVM format, `label index:value ...`. scikit-learn parses it; this adds limits and the line of a fault."""

import io
import re
from itertools import dropwhile
from typing import Any

import numpy as np

from boundcheck.arithmetic.arrays import Array
from boundcheck.errors import BadInput
from boundcheck.problems.datasets import cells
from boundcheck.problems.datasets.tables import MAX_CELLS, check_size, too_many_rows

MAX_INDEX = 100_000
# A label, then a pair that is not part of a time of day such as 12:30:00 or 12:30,5,7.
_EXAMPLE = re.compile(r"^[ \t]*([+-]?[\w.]+)[ \t]+(qid|\d+):[^\s:;,]*(,\d+)?(\s|$)", re.MULTILINE)
_PAIR = re.compile(r"\d+:[^:]+")


def is_libsvm(text: str) -> bool:
    """A word for a label counts in the second half only, since a table's title may read "Saved 12:30"."""
    middle = text.rfind("\n", 0, len(text.rstrip()) // 2)
    return any(example.start() > middle or cells.is_number(example[1]) for example in _EXAMPLE.finditer(text))


def parse_libsvm(text: str, max_rows: int = MAX_CELLS) -> tuple[Array, Array, list[int]]:
    """Dense features, and the label and line of each row. Lines of words above the first example are a title."""
    numbered = ((line, row.partition("#")[0].strip()) for line, row in enumerate(text.split("\n"), 1))
    word_labels = not any(cells.is_number(example[1]) for example in _EXAMPLE.finditer(text))
    examples = dropwhile(lambda each: _is_title(each[1], word_labels), (each for each in numbered if each[1]))
    lines: list[int] = []
    labels, rows = [], []
    for line, row in examples:
        label, *pairs = row.split(maxsplit=1)
        if ":" in label:
            raise BadInput(f"line {line}: it starts with {label!r:.40}, not with a label")
        if len(lines) == max_rows:
            raise too_many_rows(line, max_rows)
        lines.append(line)
        labels.append(label)
        rows.append(" ".join(["0", *pairs]))  # labels are read apart, so that they may be words
    if not rows:
        raise BadInput("it holds no data")
    features = _load(rows)
    if isinstance(features, str):
        first = _first_fault(rows)
        raise BadInput(f"line {lines[first]}: {_load(rows[first : first + 1])}")
    check_size(*features.shape)
    return features.toarray(), cells.values(np.array(labels, dtype=object), lines, "the label"), lines


def _is_title(row: str, word_labels: bool) -> bool:
    """Not an example, be it one that has no features or has lost its label."""
    first, *rest = row.split()
    if cells.is_number(first):
        return any(map(str.isalpha, rest)) and ":" not in row
    if (cells.is_missing(first) or _PAIR.fullmatch(first)) and all(map(_PAIR.fullmatch, rest)):
        return False
    return _EXAMPLE.match(row) is None if rest else not word_labels


def _first_fault(rows: list[str]) -> int:
    """By halving, since the parser does not say where it stopped."""
    half = len(rows) // 2
    if half == 0:
        return 0
    return _first_fault(rows[:half]) if isinstance(_load(rows[:half]), str) else half + _first_fault(rows[half:])


def _load(rows: list[str]) -> Any:
    """A sparse matrix, or else what is wrong."""
    from sklearn.datasets import load_svmlight_file

    too_wide = f"a feature index is above the limit of {MAX_INDEX:,}"
    text = re.sub(r"(:[+-]?(?![1-9]\d{0,2},\d{3}\b)\d+),(?=\d)", r"\1.", "\n".join(rows))  # plainly decimal commas
    try:
        features = load_svmlight_file(io.BytesIO(text.encode()))[0]
    except OverflowError:
        return too_wide
    except ValueError as error:
        return f"expected index:value pairs with rising indices ({error!s:.120})"
    if not np.isfinite(features.data).all():
        return "a value is NaN or infinite"
    return too_wide if features.shape[1] > MAX_INDEX else features
