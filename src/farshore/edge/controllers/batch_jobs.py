"""Observing the batch Job of a task of the earlier API group."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress

import msgspec

from farshore.edge.api.group import Group
from farshore.edge.api.task import Task
from farshore.edge.plans.batch import BATCH_JOB, CONFIG_MAP, Batch, BatchJob, config_name
from farshore.kube.errors import ConfigError
from farshore.kube.objects import Key, Kind, Model, Object
from farshore.kube.secrets import read_secret
from farshore.runtime.cluster import Cluster
from farshore.runtime.plan import Outcome


class _Exit(Model, frozen=True):
    exit_code: int = 0
    message: str = ""


class _State(Model, frozen=True):
    terminated: _Exit | None = None


class _ContainerStatus(Model, frozen=True):
    state: _State = _State()


class _PodStatus(Model, frozen=True):
    container_statuses: tuple[_ContainerStatus, ...] = ()


class _Pod(Object, frozen=True):
    status: _PodStatus = _PodStatus()

    @property
    def exits(self) -> list[_Exit]:
        return [end for each in self.status.container_statuses if (end := each.state.terminated)]


class _Pods(Model, frozen=True):
    items: tuple[_Pod, ...] = ()


POD = Kind("v1", "Pod", "pods", _Pod)


class BatchObserver:
    def __init__(self, cluster: Cluster, group: Group) -> None:
        self.jobs = cluster.cache(BATCH_JOB, {group.qualify("task"): None})
        self._client = cluster.client
        self._annotation = group.qualify("result")

    async def observe(self, task: Task, outcomes: Sequence[Outcome]) -> Batch:
        job = self.jobs.get(Key(task.namespace, task.status.batch_job or ""))
        if job is None:
            config = await self._client.get(CONFIG_MAP, Key(task.namespace, config_name(task)))
            return Batch(config=config, outcomes=outcomes)
        if job.verdict() is None:
            return Batch(job, outcomes=outcomes)
        query = {"labelSelector": f"batch.kubernetes.io/controller-uid={job.uid}"}
        reply = await self._client.transport.request("GET", POD.path(job.namespace), query)
        pods = msgspec.json.decode(reply, type=_Pods).items
        failed = (each for pod in pods for each in pod.exits if each.exit_code)
        cause = next((f"exit status {e.exit_code}\n{e.message}".strip() for e in failed), "")
        async for text in self._results(job, pods):
            if text.strip():
                return Batch(job, result=_parsed(text), cause=cause)
        return Batch(job, cause=cause)

    async def _results(self, job: BatchJob, pods: Sequence[_Pod]) -> AsyncIterator[str]:
        """The places where a container may leave its result, in upstream's order."""
        yield job.metadata.annotations.get(self._annotation, "")
        for pod in pods:
            for each in pod.exits:
                yield "" if each.exit_code else each.message
        key = Key(job.namespace, f"{job.name}-result")
        if config := await self._client.get(CONFIG_MAP, key):
            yield config.data.get("result", "")
        with suppress(ConfigError):
            yield (await read_secret(self._client, key)).get("result", b"").decode(errors="replace")
        for pod in pods:
            yield pod.metadata.annotations.get(self._annotation, "")


def _parsed(text: str) -> object:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return text
