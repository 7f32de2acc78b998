"""Starts the ServerApps of Flower jobs, each in a pod or in a process of its own."""

import asyncio
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from farshore.core.errors import FarshoreError
from farshore.domains.edge.controllers.services import Services
from farshore.domains.edge.learning.api.job import FederatedJob
from farshore.domains.edge.learning.effects.server_endpoint import ServerEndpoint
from farshore.domains.edge.learning.group import Group
from farshore.domains.edge.learning.plans import server_pod
from farshore.domains.edge.learning.plans.observed import ServerApp
from farshore.domains.edge.learning.plans.server_pod import MOST_CRASHES, CreateServerSecret
from farshore.domains.edge.plans.batch import BATCH_JOB
from farshore.kube.errors import Conflict
from farshore.kube.kinds import SECRET
from farshore.kube.objects import Key
from farshore.runtime.blocker import Blocker, refusal
from farshore.runtime.controller import EffectHandlers
from farshore.runtime.plan import THEN, Create, Effect, Outcome, Pool, Start

_PROCESSES = Pool("server-app", size=32, timeout=None)


@dataclass(frozen=True)
class _RunProcess(Effect):
    job: FederatedJob

    def __str__(self) -> str:
        return f"run the ServerApp of {self.job.name}"


class ServerApps:
    def __init__(self, services: Services, group: Group, endpoint: ServerEndpoint) -> None:
        self.batch_jobs = services.cluster.cache(BATCH_JOB, {server_pod.LABEL: None})
        self._cluster, self._settings = services.cluster, services.settings
        self._group, self._endpoint = group, endpoint

    @property
    def handlers(self) -> EffectHandlers:
        return {CreateServerSecret: self._create_secret, _RunProcess: self._run}

    def observe(self, job: FederatedJob, outcomes: Sequence[Outcome]) -> ServerApp:
        if not (job.spec.flower and job.status.flower) or job.status.phase.ended:
            return ServerApp()
        settings, request = self._settings, self._endpoint.request_of(job)
        is_local = settings.server_app_trust and not job.spec.flower.server_image
        if not settings.url_for_pods:
            lack = "The operator needs a --payload-bind-address for a ServerApp to reach it"
            return ServerApp(blocker=Blocker("NoServerApp", lack))
        if is_local:
            return ServerApp(request, *self._process(job))
        if not (settings.server_app_image or job.spec.flower.server_image):
            lack = "Neither spec.flower.serverImage nor the operator's --server-app-image is given"
            return ServerApp(blocker=Blocker("NoServerApp", lack))
        return ServerApp(request, *self._pod(job, outcomes))

    def _process(self, job: FederatedJob) -> tuple[list[Effect], Blocker | None]:
        key, task = (
            (job.uid, server_pod.attempt_of(job)),
            self._cluster.background.get(job, _PROCESSES),
        )
        if task and task.key == key and task.outcome and task.failures > MOST_CRASHES:
            return [], Blocker.terminal("AppFailed", f"{task.outcome.error}, {task.failures} times")
        return [Start(job, _PROCESSES, key, _RunProcess(job))], None

    def _pod(
        self, job: FederatedJob, outcomes: Sequence[Outcome]
    ) -> tuple[list[Effect], Blocker | None]:
        name = server_pod.server_name(job)
        if batch_job := self.batch_jobs.get(Key(job.namespace, name)):
            if verdict := batch_job.verdict():
                message = f"The ServerApp's Job {name} has ended: {verdict.message}"
                return [], Blocker.terminal("AppFailed", message)
            if self._endpoint.has_heard(job):
                return [], None
            return [], Blocker("StartingServerApp", f"Waiting for the ServerApp in the Job {name}")
        create = server_pod.create_server_job(self._group, job, self._settings.server_app_image)
        ours = (each for each in outcomes if isinstance(each.effect, Create | CreateServerSecret))
        blocker = refusal(ours, "CreateRefused", started=True)
        return [CreateServerSecret(self._group, job), THEN, create], blocker

    async def _create_secret(self, effect: CreateServerSecret) -> None:
        job, name = effect.job, server_pod.server_name(effect.job)
        values = await self._endpoint.variables(self._group, job, self._settings.url_for_pods)
        with suppress(Conflict):
            await self._cluster.create(
                Create.child(SECRET, name, self._group.federated_job, job, {}, stringData=values)
            )

    async def _run(self, effect: _RunProcess) -> None:
        """The process ends by itself when its job does, or when ours closes its stdin."""
        job = effect.job
        folder = self._settings.server_app_folder / job.namespace / job.name
        trust = [f"--trust={each}" for each in self._settings.server_app_trust]
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("FARSHORE_", "KUBE", "AWS_"))
        }
        ours = await self._endpoint.variables(self._group, job, self._settings.endpoint_url)
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with Path(folder, "serverapp.log").open("ab") as log:
            process = await asyncio.create_subprocess_exec(
                *(sys.executable, *server_pod.LAUNCH, folder / "app"),
                *("--install", "--exit-with-stdin", *trust),
                stdin=asyncio.subprocess.PIPE,
                stdout=log,
                stderr=log,
                env=inherited | ours,
                start_new_session=True,
            )
        try:
            status = await process.wait()
        finally:
            with suppress(ProcessLookupError):
                if process.returncode is None:
                    os.killpg(process.pid, signal.SIGKILL)
        raise FarshoreError(f"The ServerApp's process died with status {status}")
