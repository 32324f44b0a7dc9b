"""Examples in two classes."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from boundcheck.arithmetic.arrays import Array
from boundcheck.errors import BadInput, blame
from boundcheck.problems.datasets.cells import is_number
from boundcheck.problems.datasets.libsvm import is_libsvm, parse_libsvm
from boundcheck.problems.datasets.tables import LABEL_NAMES, MAX_BYTES, MAX_CELLS, Table, parse_table, plain
from boundcheck.textfiles import read_text

ROW_NAMES = {"", "id", "index", "unnamed: 0"}  # a first column with such a name is no feature
MAX_CLASSES = 10  # a column of more whole numbers than this is not taken for labels


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    features: Array  # [rows, d]
    labels: Array  # [rows]: +1 for the larger number, or the later word in the alphabet, and −1 for the other
    credit: str | None = None
    ignored: tuple[str, ...] = ()  # the columns that are no features: row numbers, and those without any number


def read_labelled(path: Path, label: str | None = None, *, max_rows: int = MAX_CELLS) -> Dataset:
    """A LIBSVM file or a table, told apart by content. `label` is a table's column, by name or by number from 1."""
    with blame(path):
        text = read_text(path, MAX_BYTES)
        if is_libsvm(text):
            if label is not None:
                raise BadInput(f"a LIBSVM file has no column {label!r:.80}; its labels start each line")
            features, labels, lines = parse_libsvm(text, max_rows)
            return Dataset(path.name, features, _signs(labels, lines, "the label"))
        table = parse_table(text, label, max_rows)
        column = _label_column(table) if label is None else table.find(label)
        signs = _signs(table.values(column), table.lines, table.title(column))
        used = feature_columns(table, column)
        ignored = tuple(map(table.title, sorted(set(range(table.width)) - {column, *used})))
        return Dataset(path.name, table.numbers(used), signs, ignored=ignored)


def breast_cancer() -> Dataset:
    """The data set that ships inside scikit-learn. Malignant is the positive class."""
    from sklearn.datasets import load_breast_cancer

    features, benign = load_breast_cancer(return_X_y=True)
    credit = "W. H. Wolberg, W. N. Street and O. L. Mangasarian; UCI Machine Learning Repository, through scikit-learn"
    return Dataset("Breast Cancer Wisconsin (Diagnostic)", features, 1.0 - 2 * benign, credit)


def feature_columns(table: Table, label: int) -> list[int]:
    """Those with any number in them, but for the labels and the names of the rows."""
    others = (j for j in range(_first_column(table), table.width) if j != label)
    if used := [j for j in others if any(map(is_number, table.cells[:, j]))]:
        return used
    raise BadInput("it has no column of numbers beside the labels")


def _first_column(table: Table) -> int:
    return int(table.names is not None and table.width > 1 and plain(table.names[0]) in ROW_NAMES)


def _label_column(table: Table) -> int:
    """The one named like a label; or else the first or last, where only one of them can be meant."""
    names = list(map(plain, table.names or []))
    named = [j for j, name in enumerate(names) if name in LABEL_NAMES]
    named = named or [j for j, name in enumerate(names) if name == "y" and _classes(table.values(j)) == 2]
    if len(named) == 1:
        return named[0]
    ends = named or sorted({_first_column(table), table.width - 1})
    values = {j: table.values(j) for j in ends}
    words = [j for j in ends if values[j].dtype == object and _classes(values[j]) == 2]
    possible = words or [j for j in ends if _classes(values[j])]
    if len(possible) == 1:
        return possible[0]
    if possible and not named and _classes(values[ends[0]]) > 2 == _classes(values[ends[-1]]):
        return ends[-1]
    titles = " and ".join(map(table.title, ends))
    cause = f"{titles} could each hold the labels" if possible else f"found no two classes in {titles}"
    raise BadInput(f"{cause}; give the label column by name or number")


def _classes(values: Array) -> int:
    """How many there are, or 0 if the values are measurements."""
    distinct = np.unique(values)
    whole = values.dtype == object or (distinct == distinct.round()).all()
    return len(distinct) if whole and len(distinct) <= MAX_CLASSES else 0


def _signs(labels: Array, lines: list[int], title: str) -> Array:
    classes = [value for value, _ in Counter(labels.tolist()).most_common()]
    if len(classes) == 1:
        raise BadInput(f"{title} is {classes[0]!r:.40} on every line; two classes are needed")
    if len(classes) > 2:
        line = lines[labels.tolist().index(classes[2])]
        found = f"{classes[2]!r:.40} is a third class beside {classes[0]!r:.40} and {classes[1]!r:.40}"
        raise BadInput(f"line {line}, {title}: {found}; exactly two are needed")
    return np.where(labels == max(classes), 1.0, -1.0)
