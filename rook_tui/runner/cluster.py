"""Attempts on the workers of a Dask cluster. Judging, grants and spend stay with the client.

Each attempt is a direct call to one worker, never a Dask task: the scheduler reruns a lost task, and an attempt that
may have been acted on must not be sent twice.
"""

import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from typing import Any

from rook_tui import __version__
from rook_tui.domain.job import AttemptCallbacks, Job, Recorder, Setup
from rook_tui.domain.profile import seconds_between
from rook_tui.domain.record import Failure, Record
from rook_tui.errors import RookError
from rook_tui.runner import cluster_worker
from rook_tui.runner.pool import Opener
from rook_tui.store.runs import now
from rook_tui.text.strings import one_line

_CONNECT_SECONDS = 10
_NO_WORKER = "The cluster has no worker. Start one with `dask worker ADDRESS`."


@asynccontextmanager
async def connected(address: str, setup: Setup) -> AsyncIterator[Opener]:
    async with dask_client(address) as client:
        cluster = _Cluster(client, setup)
        await cluster.share_the_rate()
        yield cluster.lane


@asynccontextmanager
async def dask_client(address: str) -> AsyncIterator[Any]:
    """A client of a cluster that has workers, each with this version of Rook."""
    try:
        from distributed import Client
    except ImportError as error:
        raise RookError("A run on a cluster needs Dask. Install Rook with its `cluster` extra.") from error
    try:
        client = await Client(address, asynchronous=True, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        cause = one_line(str(error))
        raise RookError(f"No Dask scheduler answers at {address} ({cause}). Check the address.", "retry") from error
    try:
        versions = await client.run(cluster_worker.version, on_error="return")
        if not versions:
            raise RookError(_NO_WORKER, "retry")
        for worker, version in versions.items():
            if version != __version__:
                raise RookError(f"The Dask worker {worker} does not have Rook {__version__}. Install it there.")
        yield client
    finally:
        await client.close()


class _Cluster:
    def __init__(self, client: Any, setup: Setup) -> None:
        self._client, self.setup = client, setup
        self.lost: set[str] = set()

    async def workers(self) -> list[str]:
        try:
            alive = sorted(set(await self._client.nthreads()) - self.lost)
        except OSError as error:
            raise RookError("The Dask scheduler is gone. Start it again.", "retry") from error
        if not alive:
            raise RookError(_NO_WORKER, "retry")
        return alive

    async def share_the_rate(self) -> None:
        workers = await self.workers()
        if rate := self.setup.profile.rate:
            # Each Dask worker keeps its own pace, so each gets its share of the rate.
            share = f"1/{seconds_between(rate) * len(workers):f} seconds"
            self.setup = self.setup.model_copy(
                update={"profile": self.setup.profile.model_copy(update={"rate": share})}
            )

    async def call(self, worker: str, function: Any, *arguments: str) -> Any:
        """Raises OSError if the worker is lost."""
        answer = (await self._client.run(function, *arguments, workers=[worker])).get(worker)
        if answer is None:
            raise OSError(f"{worker} has left the cluster")
        if "error" in answer:
            raise RookError(f"On the Dask worker {worker}: {answer['error']}", answer["remedy"])
        return answer

    @asynccontextmanager
    async def lane(self, number: int) -> AsyncIterator[Recorder]:
        lane = _Lane(self, number)
        try:
            yield lane
        finally:
            if lane.worker:
                with suppress(OSError, RookError):
                    await self.call(lane.worker, cluster_worker.close_lane, lane.key)


class _Lane:
    """One of the run's workers, whose instance of the agent lives on a Dask worker."""

    def __init__(self, cluster: _Cluster, number: int) -> None:
        self._cluster, self._number = cluster, number
        self.key = uuid.uuid4().hex
        self.worker: str | None = None

    async def record(self, job: Job, callbacks: AttemptCallbacks) -> Record:
        cluster, started = self._cluster, now()
        alive = await cluster.workers()
        if self.worker not in alive:
            self.worker = alive[self._number % len(alive)]
        worker = str(self.worker)
        callbacks.progress("execute", f"on {worker}")
        try:
            answer = await cluster.call(
                worker, cluster_worker.record, self.key, *map(cluster_worker.packed, (cluster.setup, job))
            )
        except OSError:
            cluster.lost.add(worker)
            self.worker = None
            failure = Failure(kind="outcome_unknown", message=f"The Dask worker {worker} was lost during the attempt")
            phases = [phase for phase in cluster.setup.phases if phase != "judge"]
            return Record(
                scenario_id=job.scenario.id, attempt=job.attempt, started_at=started, phases=phases, failure=failure
            )
        return Record.model_validate(answer["record"])
