"""Many audits: in this process, in several, or on a cluster. Each is one unit, so results do not depend on which."""

import multiprocessing
import signal
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass
from itertools import pairwise
from multiprocessing.connection import wait
from os import _exit
from threading import Lock, Thread

from boundcheck import catalogue, process
from boundcheck.auditing.auditor import audit
from boundcheck.auditing.cache import key_of, recall, remember
from boundcheck.auditing.options import Options
from boundcheck.auditing.result import Result
from boundcheck.claims.files import claim_to_table
from boundcheck.claims.statement import Statement
from boundcheck.errors import BadInput
from boundcheck.verdicts import Verdict

Finished = Iterator[tuple[int, Result]]  # each result with the index of its job, as it is done


@dataclass(frozen=True)
class Job:
    claim: Statement
    options: Options
    built_in: bool = False
    fresh: bool = False  # use no earlier result

    def run(self) -> Result:
        """One claim's failure never stops the others."""
        claim = self.claim
        try:
            key = key_of(claim.id, claim_to_table(claim), claim.derivation, self.options, self.built_in)
            if self.fresh or (result := recall(key)) is None:
                result = audit(claim, self.options, catalogue.constructed(claim.id) if self.built_in else ())
                result = remember(key, result)
        except Exception as error:
            return failure(claim.id, error)
        return result


def failure(id: str, error: BaseException) -> Result:
    bad_input = isinstance(error, BadInput)
    message = str(error) if bad_input else f"boundcheck failed: {type(error).__name__}: {error}"
    return Result(id=id, verdict=Verdict.ERROR, reason=message, bad_input=bad_input)


def run_jobs(jobs: Sequence[Job], workers: int, scheduler: str | None = None) -> Finished:
    if scheduler is not None:
        return _on_cluster(jobs, scheduler)
    if (workers := min(workers, len(jobs))) <= 1:
        return enumerate(job.run() for job in jobs)
    # Neighbours tend to need the same kernels and to cite the same statements, so each worker gets a stretch of them.
    ends = [len(jobs) * worker // workers for worker in range(workers + 1)]
    return _in_processes(jobs, [deque(range(*stretch)) for stretch in pairwise(ends)])


def _in_processes(jobs: Sequence[Job], queues: list[deque[int]]) -> Finished:
    """A worker that dies takes the pool with it. The jobs that were under way then run alone, to find the cause."""
    while any(queues):
        try:
            yield from _in_pool(jobs, queues)
        except BrokenProcessPool:
            for index in [queue.popleft() for queue in queues if queue]:
                try:
                    yield from _in_pool(jobs, [deque([index])])
                except BrokenProcessPool as error:
                    yield index, failure(jobs[index].claim.id, error)


def _in_pool(jobs: Sequence[Job], queues: list[deque[int]]) -> Finished:
    """The head of each queue is under way. A queue that runs out takes the last job of the longest."""
    pool = ProcessPoolExecutor(len(queues), multiprocessing.get_context("spawn"), _follow_parent)
    try:
        running = {pool.submit(jobs[queue[0]].run): queue for queue in queues if queue}
        while running:
            future = next(as_completed(running))
            queue, result = running.pop(future), future.result()
            yield queue.popleft(), result
            if not queue and len(longest := max(queues, key=len)) > 1:
                queue.append(longest.pop())
            if queue:
                running[pool.submit(jobs[queue[0]].run)] = queue
    finally:
        for worker in multiprocessing.active_children():
            worker.terminate()
        pool.shutdown(cancel_futures=True)


def _follow_parent() -> None:
    """A worker leaves Ctrl-C to its parent, and ends when the parent does."""
    process.tune()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None
    Thread(target=lambda: wait([parent.sentinel]) and _exit(1), daemon=True).start()


def _on_cluster(jobs: Sequence[Job], address: str) -> Finished:
    """The scheduler gives the jobs of a lost worker to another."""
    try:
        import distributed
    except ImportError:
        raise BadInput("--scheduler needs Dask: pip install 'boundcheck[cluster]'") from None
    try:
        client = distributed.Client(address, timeout=10)
    except (OSError, ValueError) as error:
        raise BadInput(f"--scheduler: cannot reach {address}: {error}") from None
    with client:
        futures = {client.submit(_run_alone, job, pure=False): index for index, job in enumerate(jobs)}
        for future in distributed.as_completed(futures):
            index = futures[future]
            try:
                yield index, future.result()
            except distributed.KilledWorker as error:
                yield index, failure(jobs[index].claim.id, error)


def _run_alone(job: Job) -> Result:
    """Dask workers have threads, but the precision of the intervals belongs to the whole process."""
    with _ONE_AT_A_TIME:
        return job.run()


_ONE_AT_A_TIME = Lock()
