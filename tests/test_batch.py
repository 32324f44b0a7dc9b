"""Many jobs in several processes."""

import os
from dataclasses import dataclass

import pytest

from boundcheck import Options, Verdict
from boundcheck.auditing.batch import Job, run_jobs
from boundcheck.auditing.result import Result
from boundcheck.claims.kinds.formula import Formula


@dataclass(frozen=True)
class Errand(Job):
    """It passes at once, or takes its process down."""

    fatal: bool = False

    def run(self):
        if self.fatal:
            os._exit(1)
        return Result(id=self.claim.id, verdict=Verdict.SURVIVED, reason="")


@pytest.mark.parametrize(("workers", "fatal"), [(3, None), (2, 5)])
def test_every_job_ends_once_and_only_one_that_kills_its_worker_fails(workers, fatal, monkeypatch, pytestconfig):
    monkeypatch.syspath_prepend(pytestconfig.rootpath)  # the workers import this module
    jobs = [Errand(Formula(value="1", bound="n", id=str(k)), Options(), fatal=k == fatal) for k in range(8)]
    finished = sorted((index, result.id, result.verdict) for index, result in run_jobs(jobs, workers))
    assert finished == [(k, str(k), Verdict.ERROR if k == fatal else Verdict.SURVIVED) for k in range(8)]
