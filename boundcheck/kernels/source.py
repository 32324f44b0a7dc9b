"""The source of the kernel for one program and one kind of problem.

Several groups of runs advance together, so that the processor overlaps their chains of dependent arithmetic. A group
is eight runs where a pack spans runs, and otherwise one. Register i of block b is the pointer `r{i}_{b}`.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, count, repeat
from typing import NamedTuple

from boundcheck.algorithms.program import BatchGradient, Combination, Gradient, Noise, Program, Project
from boundcheck.arithmetic.arrays import rounding
from boundcheck.kernels.cache import fingerprint
from boundcheck.kernels.loops import Loops
from boundcheck.kernels.snippets import COUPLING, PACK, Lines, Packing, Placed, under
from boundcheck.problems.atoms import Atom, Kinked
from boundcheck.problems.domains import DOMAINS
from boundcheck.problems.problem import Coupling

DOMAIN_KINDS = tuple(DOMAINS.values())
_GROUPS = 4
_ON_STACK = 64  # vectors of up to this many packs are kept there

_HEADER = """\
# What it is compiled from: {fingerprint}
from math import inf
from numba import intp
from boundcheck.kernels.machine import at, compiled
from boundcheck.kernels.packs import absolute as abs, larger as max, smaller as min, cos, exp, sin, sqrt, where
from boundcheck.kernels.packs import anywhere, first_lanes, sum_of_lanes, top_of_lanes
from boundcheck.kernels.packs import as_floats, as_packs, gather, gather_paired, load, prefetch, stack
ROUNDING = {rounding}
@compiled("i8[::1]", "f8[::1]", "u4[::1]", "f8[::1]", "f8[::1]", fastmath={flags})
def kernel(sizes, packed, all_draws, scratch, points):
    given, cursor, draws, output = at(sizes, 0), at(packed, 0), at(all_draws, 0), at(points, 0)
    runs, updates, m, table_step, table_size = given[0], given[1], given[2], given[3], given[4]
    weights_step, weight_column = given[5], given[6]
    free, ties = as_packs(at(scratch, 0)), 0.0
    table, cursor = cursor, at(cursor, table_size)
"""
_FIRST_SIZE = 7  # where those of the layout start in `given`. Those of any batches follow, then the noise's offset


class Layout(NamedTuple):
    """What a kernel knows of its problem when it is compiled."""

    atoms: tuple[tuple[type[Atom], ...], ...]  # of each block
    packing: Packing
    coupled: bool
    draws: bool  # or else every gradient is the mean
    # Of each block its dimension, its domain's kind and each atom's k; then the coupling's k. None is read at run time.
    sizes: tuple[int | None, ...]
    alike: tuple[frozenset[str], ...] = ()  # of each atom in turn, the arrays that are the same for every example

    @property
    def specialised(self) -> bool:
        return None not in self.sizes


def scratch_size(program: Program, width: int) -> int:
    vectors = (len(program.next_state) + 1) * _GROUPS + 2 * len(program.operations)
    return (width + 2 * PACK) * vectors + PACK


class Writer:
    def __init__(self, program: Program, layout: Layout) -> None:
        self.program, self.layout, self.blocks = program, layout, range(len(layout.atoms))
        self.setup: Lines = []  # what runs once, before the loops
        self.opening: Lines = []  # what tells a group where its vectors and its examples are
        self.aliases: dict[str, str] = {}  # of the registers that are only another name for an earlier one
        self.columns: set[int] = set()  # of the table, that the update reads
        sizes = self._sizes()
        own = [[next(sizes) for _ in range(2 + len(atoms))] for atoms in layout.atoms]
        self.dimensions, self.kinds = [each[0] for each in own], [each[1] for each in own]
        self.packs = [layout.packing.count(dimension) for dimension in self.dimensions]
        self.loops = Loops(self.dimensions, layout.packing)
        self.across_runs = layout.packing is Packing.RUNS
        self.lanes = range(PACK if self.across_runs else 1)  # the runs of a group
        alike = chain(layout.alike, repeat(frozenset[str]()))
        self.atoms = [
            [
                replace(self._place(atom, f"{b}_{i}", d=own[b][0], k=own[b][2 + i]), alike=next(alike))
                for i, atom in enumerate(layout.atoms[b])
            ]
            for b in self.blocks
        ]
        self.coupling = self._place(Coupling, "wv", w=own[0][0], v=own[1][0], k=next(sizes)) if layout.coupled else None
        more = (f"given[{index}]" for index in count(_FIRST_SIZE + len(layout.sizes)))
        self.setup += [f"batch{draw} = {next(more)}" for draw in range(len(program.batches))]
        self.setup += [f"noise = at(at(packed, 0), {next(more)})"] if program.noises else []

    def source(self) -> str:
        kinked = any(issubclass(atom, Kinked) for atoms in self.layout.atoms for atom in atoms)
        # A fused multiply-add can step just past a kink on which the reference lands. Replay then refuses the case, so
        # only a heavy call takes that risk.
        flags = () if kinked and not self.layout.specialised else ("contract", "reassoc", "nsz")
        loops = ["first = 0", *under("while first < runs:", [*self._batch(), "first += live"])]
        body = [*self.setup, *self._unpack(), *loops, "return anywhere(ties > 0.0)"]
        header = _HEADER.format(fingerprint=fingerprint("packs.py"), rounding=rounding(1.0), flags=flags)
        return header + "".join(f"    {line}\n" for line in body)

    def _sizes(self) -> Iterator[str]:
        for index, size in enumerate(self.layout.sizes):
            if size is None:
                self.setup.append(f"size{index} = given[{_FIRST_SIZE + index}]")
            yield f"size{index}" if size is None else str(size)

    def _place(self, part: type, label: str, **lengths: str) -> Placed:
        return Placed(part, label, {"m": "m", **lengths}, self.layout.packing)

    def _unpack(self) -> Lines:
        lines = []
        for block in self.blocks:
            lines += [line for atom in self.atoms[block] for line in atom.unpack()]
            lines += ["start = end = cursor"]
            for code, domain in self._domains(block):
                lines += ["cursor = start", *domain.unpack(), f"end = cursor if {self.kinds[block]} == {code} else end"]
            lines += ["cursor = end"]
        return [*lines, *(self.coupling.unpack() if self.coupling else []), "weights = cursor"]

    def _domains(self, block: int) -> Iterator[tuple[int, Placed]]:
        """Each kind that the block's domain may be."""
        for code, domain in enumerate(DOMAIN_KINDS):
            if self.kinds[block] == str(code) or not self.kinds[block].isdigit():
                yield code, self._place(domain, f"{domain.kind}{block}", d=self.dimensions[block])

    def _allocate(self, name: str, block: int, copies: int = 1) -> str:
        name, packs = f"{name}_{block}", self.packs[block]
        small = packs.isdigit() and int(packs) <= _ON_STACK
        room = f"stack({copies * int(packs)})" if small else f"free; free = at(free, {copies} * {packs})"
        self.setup.append(f"{name} = {room}")
        return name

    def _register(self, name: str, block: int) -> str:
        """A vector that lasts for one update. Groups that take turns within an update need one each."""
        return self._for_each_group(name, block) if self.loops.in_stages else self._allocate(name, block)

    def _for_each_group(self, name: str, block: int) -> str:
        side_by_side = self._allocate(f"all_{name}", block, _GROUPS)
        self.opening.append(f"{name}_{block} = at({side_by_side}, group * {self.packs[block]})")
        return f"{name}_{block}"

    def _batch(self) -> Lines:
        """The states and the weighted total of all the groups lie side by side, in `all_r{i}_{b}` and `total_{b}`."""
        states, lanes = range(len(self.program.next_state)), len(self.lanes)
        most = 1 if self.loops.are_long else _GROUPS * lanes
        lines = [f"live = runs - first if runs - first < {most} else {most}"]
        lines += [f"live -= live % {lanes} if live > {lanes} else 0"]  # a group that is not full goes alone
        lines += [f"lane{lane} = {lane} if {lane} < live else 0" for lane in self.lanes]
        lines += [f"groups = (live + {lanes - 1}) // {lanes}"]
        average = ["share = row[weight_column]"]
        for b, packs in enumerate(self.packs):
            vectors = [
                self._allocate("total", b, _GROUPS),
                *(f"all_{self._for_each_group(f'r{i}', b)}" for i in states),
            ]
            everywhere = f"for i in range(groups * {packs}):"
            lines += under(everywhere, [f"{vector}[i] = 0.0" for vector in vectors])
            average += under(everywhere, [f"total_{b}[i] += share * all_r0_{b}[i]"])
        update = [line for stage in self._update() for line in under("for group in range(groups):", stage)]
        step = [
            "row = at(table, update * table_step)",
            *under("if weight_column >= 0:", [*average, *under("if update == updates - 1:", ["break"])]),
            *(f"c{column} = row[{column}]" for column in sorted(self.columns)),
        ]
        output = [line for block in self.blocks for line in self._output(block)]
        return lines + under("for update in range(updates):", step + update) + under("for run in range(live):", output)

    def _output(self, block: int) -> Lines:
        lanes, dimension = len(self.lanes), self.dimensions[block]
        vectors = f"total_{block} if weight_column >= 0 else all_r0_{block}"
        return [
            f"result = as_floats(at({vectors}, run // {lanes} * {self.packs[block]}))",
            *under(f"for i in range({dimension}):", [f"output[i] = result[i * {lanes} + run % {lanes}]"]),
            f"output = at(output, {dimension})",
        ]

    def _update(self) -> list[Lines]:
        """Of one group, in stages. Lanes past the last run repeat its first."""
        self.opening += [f"run = first + group * {len(self.lanes)}"]
        self.opening += [f"run{lane} = run + lane{lane}" for lane in self.lanes]
        lines, states = [], range(len(self.program.next_state))
        for register, operation in enumerate(self.program.operations, start=len(states)):
            if isinstance(operation, Gradient | BatchGradient):
                lines += self._gradient(register, operation)
            elif isinstance(operation, Noise):
                lines += [self._noise(register, block) for block in self.blocks]
            else:
                lines += [line for block in self.blocks for line in self._project(register, operation.at, block)]
        for b in self.blocks:
            results = (self._sum(combination, b) for combination in self.program.next_state)
            lines.append(f"{', '.join(f'r{index}_{b}[j{b}]' for index in states)} = {', '.join(results)}")
        kept = {"ties", *(f"r{index}_{b}" for index in states for b in self.blocks)}
        if self.layout.draws:
            self.opening += map(self._next_example, range(self.program.draws))
        stages = self.loops.of_update(self.opening, lines, kept)
        carried = sorted(set(re.findall(r"carried_\w+", " ".join(chain(*stages)))))
        self.setup += [f"{name} = as_floats(stack(1))" for name in carried]
        return stages

    def _name(self, register: int, block: int) -> str:
        return self.aliases.get(name := f"r{register}_{block}", name)

    def _sum(self, combination: Combination, block: int) -> str:
        terms = []
        for term in combination:
            vector, scale = f"{self._name(term.register, block)}[j{block}]", term.scales[block]
            if scale == 1:
                terms.append(vector)
            elif scale != 0:
                self.columns.add(column := self.program.coefficients.index(scale))
                terms.append(f"c{column} * {vector}")
        return " + ".join(terms) or "0.0"

    def _is_read(self, register: int, block: int) -> bool:
        points = (operation.at for operation in self.program.operations if not isinstance(operation, Noise))
        terms = chain(*points, *self.program.next_state)
        return any(term.register == register and term.scales[block] != 0 for term in terms)

    def _is_feasible(self, register: int | None, block: int) -> bool:
        """Whether it always holds a point of the domain: a projection, or a state that is set to one."""
        states, operations = self.program.next_state, self.program.operations
        if register is not None and register < len(states):
            register = _sole_register(states[register], block)
        return (
            register is not None and register >= len(states) and isinstance(operations[register - len(states)], Project)
        )

    def _project(self, register: int, at: Combination, block: int) -> Lines:
        if (source := _sole_register(at, block)) is not None and self._is_feasible(source, block):
            self.aliases[f"r{register}_{block}"] = self._name(source, block)
            return []
        x, kind = self._register(f"r{register}", block), self.kinds[block]
        lines = [f"{x}[j{block}] = {self._sum(at, block)}"]
        for code, domain in self._domains(block):
            snippet = domain.fill(DOMAIN_KINDS[code].kernel, x=x, j=f"j{block}")
            lines += snippet if kind.isdigit() else under(f"if {kind} == {code}:", snippet)
        return lines

    def _noise(self, register: int, block: int) -> str:
        earlier = self.program.operations[: register - len(self.program.next_state)]
        row = f"update * {self.program.noises} + {sum(isinstance(operation, Noise) for operation in earlier)}"
        width, runs = f"({' + '.join(self.dimensions)})", ", ".join(f"run{lane}" for lane in self.lanes)
        step, start = (
            f"updates * {self.program.noises} * {width}",
            f"({row}) * {width} + {block} * {self.dimensions[0]}",
        )
        x = f"{self._register(f'r{register}', block)}[j{block}]"
        if self.across_runs:
            return f"{x} = gather(noise, ({runs}), {step}, {start} + j{block})"
        return f"{x} = load(noise, run * {step} + {start} + j{block} * {PACK})"

    def _gradient(self, register: int, operation: Gradient | BatchGradient) -> Lines:
        drawn = self.layout.draws and operation.draw is not None
        single = drawn and isinstance(operation, Gradient)
        example = {"z": f"drawn{operation.draw}", "share": "1.0"} if single else {}
        terms: Lines = []
        lines, x, g = [], [], []
        for b in self.blocks:
            source = _sole_register(operation.at, b)
            x.append(self._register(f"at{register}", b) if source is None else self._name(source, b))
            g.append(self._register(f"r{register}", b))
            if source is None:
                lines.append(f"{x[b]}[j{b}] = {self._sum(operation.at, b)}")
            (terms if single else lines).append(f"{g[b]}[j{b}] = -0.0")
            needed = self._is_read(register, b) or not self.layout.specialised  # if only to find a kink
            for atom, kind in zip(self.atoms[b], self.layout.atoms[b], strict=True) if needed else ():
                terms += atom.fill(kind.kernel, drawn=drawn, x=x[b], g=g[b], j=f"j{b}", **example)
        if self.coupling:
            terms += self.coupling.fill(
                COUPLING, drawn=drawn, x=x[0], y=x[1], g=g[0], h=g[1], j="j0", i="j1", **example
            )
        if single:
            self.opening.append(f"{example['z']} = {self._examples(operation.draw)}")
            return lines + terms
        if drawn:
            pick = f"z = {self._examples(operation.draw, 'pick')}"
            picks = under(f"for pick in range(batch{operation.draw}):", [pick, *terms])
            return [*lines, f"share = 1.0 / batch{operation.draw}", *picks]
        runs = ", ".join(f"run{lane}" for lane in self.lanes)
        share = f"gather(weights, ({runs}), weights_step, z)" if self.across_runs else "weights[run * weights_step + z]"
        return [*lines, *under("for z in range(m):", [f"share = {share}", *under("if anywhere(share > 0.0):", terms)])]

    def _next_example(self, draw: int) -> str:
        """Of the next update of the same run."""
        return f"next{draw} = intp(draws[(run * updates + (update + 1) % updates) * {self.program.draws} + {draw}])"

    def _examples(self, draw: int | None, *within: str) -> str:
        """Those of one draw, for each run of the group."""
        sizes = [f"batch{index}" for index in range(len(self.program.batches))]
        step, start = (f"({' + '.join(sizes)})", sizes[:draw]) if sizes else (self.program.draws, [str(draw)])
        place = " + ".join([f"(run * updates + update) * {step}", *start, *within])
        return ", ".join(f"intp(draws[{place} + lane{lane} * updates * {step}])" for lane in self.lanes)


def _sole_register(combination: Combination, block: int) -> int | None:
    """If in this block the combination is just one register."""
    terms = [term for term in combination if term.scales[block] != 0]
    return terms[0].register if len(terms) == 1 and terms[0].scales[block] == 1 else None
