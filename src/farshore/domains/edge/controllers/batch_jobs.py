"""Observes the batch Job of a task of the earlier API group."""

from collections.abc import AsyncIterator, Sequence
from contextlib import suppress

import msgspec

from farshore.domains.edge.api.group import Group
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.plans.batch import BATCH_JOB, Batch, BatchJob, config_name
from farshore.kube.config_maps import CONFIG_MAP
from farshore.kube.errors import ConfigError
from farshore.kube.objects import Key
from farshore.kube.pods import POD, ContainerState, Pod
from farshore.kube.secrets import read_secret
from farshore.runtime.cluster import Cluster
from farshore.runtime.plan import Outcome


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
        labels = f"batch.kubernetes.io/controller-uid={job.uid}"
        pods = await self._client.find(POD, job.namespace, labels=labels)
        failed = (each for each in _exits(pods) if each.exit_code)
        cause = next((f"exit status {e.exit_code}\n{e.message}".strip() for e in failed), "")
        async for text in self._results(job, pods):
            if text.strip():
                return Batch(job, result=_parsed(text), cause=cause)
        return Batch(job, cause=cause)

    async def _results(self, job: BatchJob, pods: Sequence[Pod]) -> AsyncIterator[str]:
        """Read the places where a container may leave its result, in upstream's order."""
        yield job.metadata.annotations.get(self._annotation, "")
        for each in _exits(pods):
            yield "" if each.exit_code else each.message
        key = Key(job.namespace, f"{job.name}-result")
        if config := await self._client.get(CONFIG_MAP, key):
            yield config.data.get("result", "")
        with suppress(ConfigError):
            yield (await read_secret(self._client, key)).get("result", b"").decode(errors="replace")
        for pod in pods:
            yield pod.metadata.annotations.get(self._annotation, "")


def _exits(pods: Sequence[Pod]) -> list[ContainerState]:
    containers = (each for pod in pods for each in pod.status.container_statuses)
    return [end for each in containers if (end := each.state.terminated)]


def _parsed(text: str) -> object:
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        return text
