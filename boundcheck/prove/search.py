"""From a claim to a checked certificate, if one is found."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, product

from boundcheck.algorithms.rules import program_of
from boundcheck.arithmetic.real import precision
from boundcheck.claims.algorithms import Sampling
from boundcheck.claims.kinds.one_step import TwoPoints
from boundcheck.claims.statement import Statement
from boundcheck.claims.symbols import RESERVED
from boundcheck.errors import BoundcheckError
from boundcheck.evidence.certificates.checking import (
    PRECISION,
    Certificate,
    Proof,
    at,
    check_certificate,
    covers,
    is_possible,
)
from boundcheck.evidence.certificates.setting import Setting
from boundcheck.evidence.certificates.sizes import Fixed
from boundcheck.prove.induction import Search
from boundcheck.prove.recipes import Recipes
from boundcheck.prove.sizes import Budget, prove_size

LARGEST = {"n": 10, "T": 6}  # of the sizes that are tried where the claim leaves them free
SAMPLE_SIZES = 3  # that are proved where there are too many to prove all
ALL_SIZES = 12  # the most that are all proved


def prove(claim: Statement) -> Certificate | None:
    """The work is counted, never timed, so the answer is the same on every run."""
    for certificate in unchecked_certificates(claim):
        with suppress(BoundcheckError):
            check_certificate(certificate)
            return certificate
    return None


def unchecked_certificates(claim: Statement) -> Iterator[Certificate]:
    """Those that the search expects to pass the check."""
    certificates = _certificates(claim)
    while True:
        with precision(PRECISION):  # not across the yield, where it would hold for the caller too
            certificate = next(certificates, None)
        if certificate is None:
            return
        yield certificate


def _certificates(claim: Statement) -> Iterator[Certificate]:
    for search in (_of_pair,) if isinstance(claim, TwoPoints) else (_by_induction, _by_sizes):
        with suppress(BoundcheckError):
            for proof in search(claim):
                with suppress(BoundcheckError):
                    yield Certificate(claim, proof, covers(claim, proof))


def _of_pair(claim: Statement) -> Iterator[Proof]:
    return (Proof(pair=weights) for weights in Recipes(Setting(claim)).pairs())


def _by_induction(claim: Statement) -> Iterator[Proof]:
    return islice(Search(claim).proofs(), 3)  # type: ignore[arg-type]


def _by_sizes(claim: Statement) -> Iterator[Proof]:
    setting = Setting(claim)
    if claim.rate is not None or setting.program.solves:
        return
    budget = Budget()
    for names in _free_sizes(setting):
        sizes = []
        for fixed in sizes_to_try(setting, names):
            if (size := prove_size(at(claim, fixed), budget)) is None:
                break
            sizes.append(replace(size, **dict(fixed)))  # type: ignore[arg-type]
        else:
            if sizes:
                yield Proof(sizes=tuple(sizes))


def _free_sizes(setting: Setting) -> list[list[str]]:
    """Which of n and T to fix. One proof may serve every n."""
    program, free = program_of(setting.algorithm), [x for x in "nT" if setting(RESERVED[x]).fraction is None]
    only_t = [name for name in free if name != "n"]
    reads_n = any(x.has(RESERVED["n"]) for x in (*program.coefficients, *program.batches))
    if reads_n or (setting.needs.optimization and program.sampling is not Sampling.WITH_REPLACEMENT):
        return [free]
    if not setting.needs.stability:
        return [only_t]
    bounded = not only_t or setting.updates <= LARGEST["T"]
    return [only_t, free] if "n" in free and bounded and program.draws else [free]


def sizes_to_try(setting: Setting, names: list[str]) -> list[Fixed]:
    """All that the side conditions allow if they are few, and otherwise the first few."""
    ranges = [range(1, LARGEST[name] + 1) for name in names]
    every = [tuple(zip(names, values, strict=True)) for values in product(*ranges)]
    if all(setting(RESERVED[name]) <= LARGEST[name] for name in names):
        possible = [fixed for fixed in every if is_possible(setting.claim, fixed)]
        if len(possible) <= ALL_SIZES:
            return possible
    small = [fixed for fixed in every if dict(fixed).get("T", 1) <= SAMPLE_SIZES]
    diagonal_first = sorted(small, key=lambda fixed: (len({value for _, value in fixed}), fixed))
    return list(islice((fixed for fixed in diagonal_first if is_possible(setting.claim, fixed)), SAMPLE_SIZES))
