"""Run the search on one statement, and confirm what it finds."""

import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain
from math import inf
from random import Random

from boundcheck.attack.clock import Clock, OutOfTime
from boundcheck.attack.confirming import Confirmer
from boundcheck.attack.conjectures import Conjecture, conjectures
from boundcheck.attack.genes import Genes
from boundcheck.attack.landscape import Landscape, survey
from boundcheck.attack.rates import Growth, follow_rate
from boundcheck.attack.search import Search
from boundcheck.attack.shrinking import shrink
from boundcheck.attack.trials import EXACT_ENOUGH, Bench, Trial
from boundcheck.attack.vacuity import Threshold, threshold
from boundcheck.auditing.options import Options
from boundcheck.auditing.result import Attempts, Evidence, Tried
from boundcheck.claims.statement import Statement
from boundcheck.errors import NoWitness
from boundcheck.evidence.replay import examine
from boundcheck.evidence.witness import Witness

_WORK = 2e6  # nominal microseconds in one unit of effort
_CONFIRMING = 0.4e6
_THOROUGH = 3  # the effort from which on every family is also tried in every regime
_CONJECTURING = 0.6e6
_BRIEF = 0.5  # the effort of a brief search
_BRIEF_SHARE = 0.2  # of the budget, that it may take


@dataclass
class Hunt:
    claim: Statement
    options: Options
    evidence: Evidence | None = None
    growth: Growth | None = None
    worst: Trial | None = None  # the case behind the evidence
    cut_short: bool = False

    def __post_init__(self) -> None:
        self.bench = Bench(self.claim, confirming=_CONFIRMING * self.options.length)
        self.nearby: list[Trial] = []  # the cases of the map
        self.search = Search(self.bench, self.options.seed)
        self.confirmer = Confirmer(self.bench, self.options.alpha)

    @property
    def refuted(self) -> bool:
        return self.evidence is not None and self.evidence.finding.violates

    def run(self, *, brief: bool = False) -> None:
        """A brief search is for a known verdict. It only looks for a tightness, or for a simpler witness."""
        effort = min(self.options.length, _BRIEF if brief else inf)
        work = effort * _WORK
        self.bench.clock = clock = Clock(self.options.budget)
        if brief and clock.budget is not None:  # compiling counts too, once a case has been measured
            record = self.bench.record
            self.bench.clock = Clock(_BRIEF_SHARE * clock.budget, time.monotonic, lambda: record.informative)
        try:
            if self.claim.rate is not None:
                for growth in follow_rate(self.bench, self.options.seed, work):
                    self.growth = growth
            else:
                sweep = self.search.sweep() if effort >= _THOROUGH else ()
                any(map(self._refute, chain(self.search.run(work), self.search.extrapolate(), sweep)))
        except OutOfTime:
            self.cut_short = True
        self.bench.clock = clock
        if not self.refuted:
            self._confirm_closest()
        if not self.refuted and self._tightness > 0.999:
            self._break_tie()

    def adopt(self, refutation: Evidence | None) -> None:
        """The search's own is preferred, since it has been shrunk."""
        if refutation is not None and not self.refuted:
            self.evidence, self.worst = refutation, None

    def consider(self, witness: Witness, origin: str) -> None:
        """Take a case that needs no sampling as the evidence, if it comes clearly closer than the search did."""
        with suppress(NoWitness):
            finding = examine(witness)
            if not self.refuted and (finding.ratio or 0) > 1.003 * max(self._tightness, 0):
                self.evidence, self.worst = Evidence(witness, finding, origin), None

    def tried(self) -> Tried:
        record = self.bench.record
        families = (Attempts(name, cases, record.best_ratios.get(name)) for name, cases in record.trials.items())
        return Tried(tuple(families), dict(record.ranges), self.cut_short)

    def landscape(self) -> Landscape | None:
        return self.worst and survey(Bench(self.claim), self.worst, self.options.axes, self.nearby)

    def threshold(self) -> Threshold | None:
        return self.worst and threshold(self.bench, self.worst)

    def conjectures(self) -> tuple[Conjecture, ...]:
        if self.refuted and self.worst is not None:
            with suppress(OutOfTime):
                work = _CONJECTURING * max(self.options.length / 6, 1)
                violating = sorted((trial for trial in self.nearby if trial.ratio > 1), key=lambda trial: trial.work)
                return tuple(
                    conjectures(self.bench, [self.worst, *violating[:4], *violating[4::6]], self.options.seed, work)
                )
        return ()

    @property
    def _tightness(self) -> float:
        ratio = self.evidence.finding.ratio if self.evidence else None
        return -inf if ratio is None else ratio

    def _break_tie(self) -> None:
        """Floats cannot tell an attained bound from one a hair too small. The plainest case that attains it can."""
        with self.bench.clock.paused():
            plain = (self.bench.attempt(family, Genes({}), EXACT_ENOUGH) for family in self.search.families)
            tied = next((trial for trial in plain if trial and not trial.sampled and trial.ratio > 1 - 1e-9), None)
            if tied and (confirmed := self.confirmer.closeness(tied)) and confirmed[1].violates:
                self._refute(tied)

    def _refute(self, trial: Trial) -> bool:
        """A lead is followed to its end, even past the budget."""
        with self.bench.clock.paused():
            for candidate in {id(each): each for each in (shrink(self.bench, trial, Random(0)), trial)}.values():
                if confirmed := self.confirmer.refutation(candidate):
                    self.evidence, self.worst = Evidence(*confirmed, candidate.family.name), candidate
                    return True
        return False

    def _confirm_closest(self) -> None:
        """Of the leaders, until none can beat what is confirmed. An exact one is preferred at a near tie."""
        leaders = sorted(self.search.leaders, key=lambda trial: 0.003 * trial.sampled - trial.score)
        for trial in leaders[:5]:
            best = self._tightness
            if best > -inf and trial.ratio <= best + 0.003 * abs(best) + 1e-9:
                break
            confirmed = self.confirmer.closeness(trial)
            if confirmed and confirmed[1].violates and self._refute(trial):
                break
            if confirmed and not confirmed[1].violates and (confirmed[1].ratio or 0) > best:
                self.evidence, self.worst = Evidence(*confirmed, trial.family.name), trial
