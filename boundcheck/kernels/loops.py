"""From lines about one coordinate to as few loops over packs as their order allows, with as few stores."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, reduce
from textwrap import dedent
from typing import NamedTuple

from boundcheck.kernels.snippets import PACK, Lines, Packing, under

_LONG = 128  # coordinates from which on one run keeps the processor busy, and several would crowd its cache
_FETCHED = 1024  # the most floats of the next examples that fit in that cache beside the present ones
_COORDINATE = re.compile(r"\bj(\d)\b")  # that of block 0 is j0
_REDUCTION = re.compile(r"(\w+) = (sum|top)\((.*)\)")
_ASSIGNMENT = re.compile(r"\s*(.*?) ([-+*/]?)= (.*)")
_NAME = re.compile(r"\b(?!j\d\b)[A-Za-z]\w*")


@dataclass(frozen=True)
class Statement:
    """A line, or a header with the lines under it."""

    text: str

    @cached_property
    def block(self) -> int | None:
        """Whose coordinates it is about."""
        found = None if "\n" in self.text else _COORDINATE.search(self.text)
        return int(found[1]) if found else None

    @property
    def reduces(self) -> bool:
        return _REDUCTION.fullmatch(self.text) is not None

    @cached_property
    def writes(self) -> set[str]:
        assignments = filter(None, map(_ASSIGNMENT.fullmatch, self.text.splitlines()))
        return {name for match in assignments for name in _NAME.findall(match[1])}

    @cached_property
    def reads(self) -> set[str]:
        match = _ASSIGNMENT.fullmatch(self.text)
        return set(_NAME.findall(match[3] if match and not match[2] else self.text))

    def conflicts(self, other: "Statement") -> bool:
        shared = self.writes & (other.reads | other.writes) or self.reads & other.writes
        return bool(shared) or "break" in self.reads


class Group(NamedTuple):
    """The statements of one loop over a block's coordinates, or with no block, any one statement."""

    block: int | None
    statements: list[Statement]


@dataclass(frozen=True)
class Loops:
    dimensions: list[str]
    packing: Packing

    @property
    def are_long(self) -> bool:
        return any(dimension.isdigit() and int(dimension) >= _LONG for dimension in self.dimensions)

    @property
    def in_stages(self) -> bool:
        """Short vectors of known length leave the processor waiting for each reduction, unless runs take turns."""
        return all(map(str.isdigit, self.dimensions)) and not self.are_long and self.packing is not Packing.RUNS

    def of_update(self, opening: Lines, lines: Lines, results: set[str]) -> list[Lines]:
        """Its stages, each of which every run passes before any starts the next. Each stage repeats the opening.

        Only the results are read afterwards, so all else need not be computed, or not stored.
        """
        statements = _statements(_needed(lines, results))
        staged = self.in_stages and not any("\n" in statement.text for statement in statements)
        numbers = {name for each in statements if each.block is None or each.reduces for name in each.writes} - results
        live, stages = set(results), [list[Group]()]
        for group in reversed(list(_grouped(statements))):
            if staged and group.statements[-1].reduces:
                carried = sorted(live & numbers)
                stages[0][:0] = [Group(None, [Statement(f"{name} = carried_{name}[group]")]) for name in carried]
                stages.insert(0, [Group(None, [Statement(f"carried_{name}[group] = {name}")]) for name in carried])
            stages[0].insert(0, _unstored(group, live))
            for statement in reversed(group.statements):
                live = live - statement.writes | statement.reads
        bodies = (self._written(self._with_prefetches(stage)) for stage in stages)
        return [_needed(opening, set(_NAME.findall(" ".join(body)))) + body for body in bodies]

    def _with_prefetches(self, groups: list[Group]) -> list[Group]:
        """Each loop of a long block asks for its share of the rows of the next draws, so memory is never idle."""
        for block, dimension in enumerate(self.dimensions if self.are_long else ()):
            loops = [group.statements for group in groups if group.block == block]
            text = "\n".join(statement.text for loop in loops for statement in loop)
            rows = dict.fromkeys(re.findall(r"load\((\w+), drawn(\d+ [^()]*)\)", text))
            if len(rows) * int(dimension) * len(self.dimensions) <= _FETCHED:
                for index, (name, offset) in enumerate(rows):
                    loop = loops[(2 * index + 1) * len(loops) // (2 * len(rows))]
                    loop.append(Statement(f"prefetch({name}, next{offset})"))
        return groups

    def _written(self, groups: Iterable[Group]) -> Lines:
        lines = []
        for block, group in groups:
            header, _, body = group[0].text.partition("\n")
            if body:
                lines += under(header, self._written(_grouped(_statements(dedent(body).splitlines()))))
            elif block is None:
                lines.append(header)
            else:
                lines += _loop([each.text for each in group], f"j{block}", self.dimensions[block], self.packing)
        return lines


def _needed(lines: Lines, results: set[str]) -> Lines:
    statements = list(map(Statement, lines))
    wanted = results.union(*(each.reads - each.writes for each in statements))
    return [re.sub(r"\S.*", "pass", s.text) if s.writes and not s.writes & wanted else s.text for s in statements]


def _statements(lines: Lines) -> list[Statement]:
    return [Statement(text) for text in re.split(r"\n(?! )", "\n".join(lines))]


def _grouped(statements: Iterable[Statement]) -> Iterator[Group]:
    """A line about coordinates waits for others to share its loop, until something must come after it."""
    waiting: dict[int, list[Statement]] = {}
    for statement in statements:
        own = statement.block
        earlier = [block for block, group in waiting.items() if any(map(statement.conflicts, group))]
        yield from (Group(block, waiting.pop(block)) for block in earlier if block != own)
        if own is not None and not statement.reduces:
            waiting.setdefault(own, []).append(statement)
        else:
            yield Group(own, [*(waiting.pop(own) if own in earlier else ()), statement])
    yield from map(Group._make, waiting.items())


def _unstored(group: Group, live: set[str]) -> Group:
    """A vector that nothing reads after this loop is kept in a plain variable, once the loop has written it."""
    if group.block is None:
        return group
    local, statements = set[str](), []

    def renamed(text: str) -> str:
        return re.sub(r"(\w+)\[j\d]", lambda match: f"{match[1]}_here" if match[1] in local else match[0], text)

    for statement in group.statements:
        ((targets, operator, value),) = _ASSIGNMENT.findall(statement.text)
        value = renamed(f"{targets} {operator} ({value})" if operator else value)
        local |= statement.writes - live
        statements.append(Statement(f"{renamed(targets)} = {value}"))
    return Group(group.block, statements)


def _loop(statements: Lines, j: str, dimension: str, packing: Packing) -> Lines:
    """Lanes past the last coordinate hold anything, so reductions leave them out."""
    before, masked, full, after = [], [], [], []
    for statement in statements:
        if not (match := _REDUCTION.fullmatch(statement)):
            masked.append(statement)
            full.append(statement)
            continue
        name, kind, term = match.groups()
        neutral, combine = ("-0.0", "({} + ({}))") if kind == "sum" else ("-inf", "max({}, {})")
        # Along many packs, several partial results take turns, so that none waits for the last addition.
        partial = [f"{name}_part{index}" for index in range(4 if packing is Packing.SEVERAL else 1)]
        whole, live = reduce(combine.format, partial), term
        if packing is not Packing.RUNS:
            live = f"where(first_lanes({dimension} - {PACK} * {j}), {term}, {neutral})"
            whole = f"{kind}_of_lanes({whole})"
        before.append(" = ".join([*partial, neutral]))
        for body, value in ((masked, live), (full, term)):
            body.append(f"{', '.join(partial)} = {', '.join([*partial[1:], combine.format(partial[0], value)])}")
        after.append(f"{name} = {whole}")
    count = packing.count(dimension)
    if count != "1" and not (count.isdigit() and masked != full):
        return [*before, *under(f"for {j} in range({count}):", masked), *after]
    last = int(count) - 1  # only this pack needs the mask, and it needs no loop, which takes long to compile
    loop = under(f"for {j} in range({last}):", full) if last else []
    return [*before, *loop, *(re.sub(rf"\b{j}\b", str(last), line) for line in masked), *after]
