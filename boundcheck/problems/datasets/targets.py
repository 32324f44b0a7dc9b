"""Examples whose labels are any numbers, as in regression."""

from pathlib import Path

from boundcheck.arithmetic.arrays import Array
from boundcheck.errors import BadInput, blame
from boundcheck.problems.datasets.labelled import feature_columns
from boundcheck.problems.datasets.libsvm import is_libsvm, parse_libsvm
from boundcheck.problems.datasets.tables import LABEL_NAMES, MAX_BYTES, MAX_CELLS, parse_table, plain
from boundcheck.textfiles import read_text


def read_targets(path: Path, label: str | None = None, *, max_rows: int = MAX_CELLS) -> tuple[Array, Array]:
    """The features and the labels. In a table, they are in the column `label` or in the one named like a label."""
    with blame(path):
        text = read_text(path, MAX_BYTES)
        if is_libsvm(text):
            features, labels, _ = parse_libsvm(text, max_rows)
            if label is not None or labels.dtype == object:
                raise BadInput("in a LIBSVM file, each line must start with a number, and there is no label column")
            return features, labels
        table = parse_table(text, label, max_rows)
        names = list(map(plain, table.names or []))
        named = [j for j, name in enumerate(names) if name in (*LABEL_NAMES, "y")]
        if label is None and len(named) != 1:
            raise BadInput("give the label column by name or number")
        column = named[0] if label is None else table.find(label)
        return table.numbers(feature_columns(table, column)), table.numbers([column])[:, 0]
