"""The claim file: a TOML table to a `Claim`, and back."""

import re
import tomllib
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import MISSING, Field, fields
from enum import EnumType
from pathlib import Path
from typing import Any

import tomli_w

from boundcheck.claims.algorithm_tables import SETTINGS, algorithm_from_table, algorithm_to_table
from boundcheck.claims.assumptions import ASSUMPTIONS, Assumption, Quantified
from boundcheck.claims.claim import Claim
from boundcheck.claims.parsing import MAX_BITS, MAX_DEPTH
from boundcheck.claims.printing import as_text
from boundcheck.claims.quantities import QUANTITIES, Quantity
from boundcheck.claims.statement import Statement
from boundcheck.claims.tables import (
    Table,
    expression,
    key_of,
    named_kind,
    plain,
    required,
    texts,
    typed,
    with_plain_keys,
    word,
)
from boundcheck.discovery import import_all
from boundcheck.errors import BadInput, blame, unknown
from boundcheck.textfiles import read_text

MAX_BYTES = 100_000

_TEXTS = ("title", "source", "note")
_LISTS = ("where", "integers", "sequences", "varying")
_OPTIONS = sorted({key_of(field.name) for kind in QUANTITIES.values() for field in fields(kind)})
_COMMON = (*_TEXTS, "statement", "mode", "bound", *_LISTS)
_PARTS = {"algorithm": ("algorithm", *SETTINGS), "quantity": ("quantity", *_OPTIONS), "assume": ("assume",)}
_KEYS = (*_COMMON, *_PARTS["algorithm"], *_PARTS["quantity"])
_BACKSLASH = """ (write LaTeX in 'single quotes': in "double quotes" a backslash is an escape)"""
_DEEP_KEY = re.compile(rf"""(?:\.[ \t]*(?:[\w-]+|"(?:[^"\\\n]|\\.)*"|'[^'\n]*')[ \t]*){{{MAX_DEPTH}}}[=\]]""")
_TOO_DEEP = f"its tables and lists are nested more than {MAX_DEPTH} deep"
_IMPLIED = {"data": "dependent-claim", "problem": "problem-claim"}  # the kind of a file with that table, unless named


def load_claim(path: str | Path) -> Statement:
    """Read a claim file. Its id is its name without `.toml`."""
    path = Path(path)
    with blame(path):
        table = _parse_toml(read_text(path, MAX_BYTES))
        return claim_from_table(table, re.sub(r"(?i)\.toml$", "", path.name), path.parent)


def claim_from_table(table: Table, id: str, folder: Path | None = None) -> Statement:
    """Paths in the table start from the folder. With none, as for a witness, no file is read."""
    table = with_plain_keys(table)
    kind = _kind(table)
    parts, own = {field.name for field in fields(kind)}, _own_fields(kind)
    keys = [*_COMMON, *(key for part in parts & _PARTS.keys() for key in _PARTS[part]), *map(_outer_key, own)]
    for key in table:
        if key not in keys:
            raise (
                BadInput(f"{key}: this key belongs under [assume]") if key in ASSUMPTIONS else unknown("key", key, keys)
            )
    readers = {
        "algorithm": algorithm_from_table,
        "quantity": _quantity,
        "assume": lambda _: _assumptions(table.get("assume", {})),
    }
    make: Callable[..., Statement] = kind
    return make(
        id=id,
        **{part: read(table) for part, read in readers.items() if part in parts},
        bound=expression("bound", required(table, "bound")),
        **({"mode": word("mode", table["mode"])} if "mode" in table else {}),
        **{key: typed(key, table.get(key, ""), str, "text") for key in _TEXTS},
        **{key: texts(key, table.get(key, [])) for key in _LISTS},
        **_with_paths(_read_own(table, own), own, folder),
    )


def claim_to_table(claim: Statement) -> Table:
    algorithm, quantity = getattr(claim, "algorithm", None), getattr(claim, "quantity", None)
    table = {
        **{key: getattr(claim, key) for key in _TEXTS},
        "statement": claim.kind not in (Claim.kind, *_IMPLIED.values()) and claim.kind,
        "algorithm": algorithm and algorithm.name,
        **(algorithm_to_table(algorithm) if algorithm else {}),
        "quantity": quantity and quantity.name,
        **{
            key_of(field.name): plain(getattr(quantity, field.name)) for field in (fields(quantity) if quantity else ())
        },
        "mode": claim.mode.value,
        "bound": as_text(claim.bound),
        **{key: [as_text(item) for item in getattr(claim, key)] for key in _LISTS},
        "assume": {
            a.key: as_text(a.value) if isinstance(a, Quantified) else True for a in getattr(claim, "assume", ())
        },
    }
    table = {key: value for key, value in table.items() if value}
    for field in _own_fields(type(claim)):
        if (value := getattr(claim, field.name)) is not None:
            inner = table.setdefault(field.metadata["table"], {}) if "table" in field.metadata else table
            inner[key_of(field.name)] = plain(value)
    return table


def claim_to_toml(claim: Statement) -> str:
    return tomli_w.dumps(claim_to_table(claim))


def _kind(table: Table) -> type[Statement]:
    implied = [kind for key, kind in _IMPLIED.items() if key in table]
    if "statement" not in table and not implied:
        return Claim
    if len(implied) > 1:
        raise BadInput(f"a claim takes only one of the tables {' and '.join(f'[{key}]' for key in _IMPLIED)}")
    import_all("boundcheck.claims.kinds")
    return named_kind("statement", table if "statement" in table else {"statement": implied[0]}, Statement.kinds)


def _own_fields(kind: type[Statement]) -> list[Field[Any]]:
    """Those that a kind adds. Each is one key: at the top, or in the table that its metadata names."""
    shared = {field.name for field in fields(Statement)} | _PARTS.keys()
    return [field for field in fields(kind) if field.name not in shared and field.compare]


def _read_own(table: Table, own: list[Field[Any]]) -> Table:
    read = {}
    for field in own:
        key, outer = key_of(field.name), field.metadata.get("table")
        inner = with_plain_keys(typed(outer, table.get(outer, {}), dict, f"a table, [{outer}]")) if outer else table
        with blame(f"[{outer}]") if outer else nullcontext():
            siblings = [key_of(other.name) for other in own if other.metadata.get("table") == outer]
            for stray in sorted(inner.keys() - siblings) if outer else ():
                raise unknown("key", stray, siblings)
            if key in inner or field.default is MISSING:
                wanted = (bool, "true or false") if field.type is bool else (str | int | list, "a value")
                value = typed(key, required(inner, key), *wanted)
                read[field.name] = word(key, value) if isinstance(field.type, EnumType) else value
    return read


def _with_paths(read: Table, own: list[Field[Any]], folder: Path | None) -> Table:
    """A field may name a file, which is read into the field that its metadata names, unless that is given."""
    for field in own:
        if (contents := field.metadata.get("read into")) and not read.get(contents):
            if folder is None:
                raise BadInput(f"{contents}: this key is missing, and no file is read from here")
            read[field.name] = folder / typed(field.name, read[field.name], str, "a path in quotes")
    return read


def _outer_key(field: Field[Any]) -> str:
    return field.metadata.get("table", key_of(field.name))


def _quantity(table: Table) -> Quantity:
    kind = named_kind("quantity", table, QUANTITIES)
    own = [key_of(field.name) for field in fields(kind)]
    for key in _OPTIONS:
        if key not in own and table.get(key, False) is not False:
            fitting = [name for name, other in QUANTITIES.items() if key in (key_of(f.name) for f in fields(other))]
            raise BadInput(f"{key}: it fits {' and '.join(map(repr, fitting))} only")
    return kind(**_read_own(table, list(fields(kind))))


def _assumptions(table: Any) -> list[Assumption]:
    assumptions: list[Assumption] = []
    for key, value in with_plain_keys(typed("assume", table, dict, "a table, [assume]")).items():
        if key in _KEYS:
            raise BadInput(f"assume.{key}: this key belongs above the line [assume]")
        if key not in ASSUMPTIONS:
            raise BadInput(f"assume: {unknown('key', key, ASSUMPTIONS)}")
        kind = ASSUMPTIONS[key]
        if issubclass(kind, Quantified):
            assumptions += [] if value is False else [kind(expression(f"assume.{key}", value))]
        elif typed(f"assume.{key}", value, bool, "true or false"):
            assumptions.append(kind())
    return assumptions


def _parse_toml(text: str) -> Table:
    if _DEEP_KEY.search(text):  # tomllib takes quadratic time on a.b.c...
        raise BadInput(_TOO_DEEP)
    try:
        table = tomllib.loads(text, parse_float=_exact_float)
    except (ValueError, RecursionError) as error:
        hint = _BACKSLASH if "\\" in text else ""
        raise BadInput(f"it is not valid TOML: {error}{hint}") from None
    _check_limits(table)
    return table


def _check_limits(value: Any, depth: int = 0) -> None:
    if depth > MAX_DEPTH:
        raise BadInput(_TOO_DEEP)
    if isinstance(value, int) and value.bit_length() > MAX_BITS:
        raise BadInput(f"a number in it needs more than {MAX_BITS} bits")
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _check_limits(inner, depth + 1)


def _exact_float(text: str) -> str:
    """A TOML float stays text, so that 0.1 is read as 1/10."""
    if text.lstrip("+-") in ("inf", "nan"):
        raise ValueError(f"{text} is not a real number")
    return text.replace("_", "")
