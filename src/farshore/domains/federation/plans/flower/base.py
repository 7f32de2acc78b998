"""What Flower's two modes share: a Job whose driver submits the run and reports on it.

The driver runs in the server's image, because a run is made from the app's source, which only that
image has. So the operator needs no route to a SuperLink, and no Flower of its own.
"""

from abc import abstractmethod
from dataclasses import asdict
from datetime import timedelta

import msgspec
from msgspec.structs import replace

from farshore.domains.federation.api.builtin import JOB
from farshore.domains.federation.api.learning import Health, LearningStatus, Phase, Run, SavedModel
from farshore.domains.federation.plans.children import child, owned
from farshore.domains.federation.plans.conditions import Verdict
from farshore.domains.federation.plans.flower.report import Ending, Report, merged
from farshore.domains.federation.plans.health import WorkloadRef, examine
from farshore.domains.federation.plans.pods import PodDraft
from farshore.domains.federation.plans.selection import stragglers
from farshore.domains.federation.plans.storage import file_of, folder_of
from farshore.domains.federation.plans.workload import RunState, Workload
from farshore.domains.federation.pod import orders
from farshore.domains.federation.pod.orders import DriverOrders, NodeOrders
from farshore.kube.kinds import CONFIG_MAP
from farshore.kube.objects import Key, Manifest
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import InvalidSpec

DRIVER = "driver"
QUIET = {"FLWR_TELEMETRY_ENABLED": "0", "FLWR_DISABLE_UPDATE_CHECK": "1"}

_PACKAGE = "farshore_pod"
_ENTRY = f"from {_PACKAGE}.main import main\n\nmain()\n"
_GRACE = timedelta(seconds=10)


def driver_name(name: str) -> str:
    return f"{name}-run"


def program(name: str) -> list[str]:
    return ["python", str(orders.FOLDER), name]


class Flower(Workload):
    @property
    def server(self) -> WorkloadRef:
        return WorkloadRef(JOB, driver_name(self.learning.name))

    def check(self) -> None:
        spec = self.learning.spec
        if not spec.flower.app.startswith("/"):
            raise InvalidSpec("spec.flower.app must be an absolute path")
        for key, value in spec.flower.run_config.items():
            if not isinstance(value, str | int | float):
                raise InvalidSpec(
                    f"spec.flower.runConfig.{key} must be a string, a number or a boolean"
                )

    def follow(self, status: LearningStatus) -> RunState:
        if status.run is None:
            blocker = self._unready(status)
            return RunState(status if blocker else replace(status, run=Run()), blocker)
        run, report = status.run, self.seen.report or Report()
        if run.id and report.run_id not in ("", run.id):
            message = f"The SuperLink has lost the run {run.id}"
            return RunState(status, verdict=Verdict("RunLost", message))
        run = Run(
            run.id or report.run_id,
            run.flower_version or report.flower_version,
            max(run.round, report.round),
            merged(run.rounds, report.rounds),
        )
        status = replace(status, run=run, phase=Phase.RUNNING if run.id else status.phase)
        if report.ending:
            return self._conclude(status, report.ending)

        driver = examine(self.server, self.seen.hub)
        if driver.health in (Health.FAILED, Health.SUCCEEDED) and not self._has_running_pod():
            message = driver.message or f"{self.server} ended without a report"
            return RunState(status, verdict=Verdict("DriverFailed", f"At the hub, {message}"))
        status = self._with_connections(status, report)
        if driver.health is Health.PENDING:
            return RunState(status, Blocker("ServerNotReady", f"At the hub, {driver.message}"))
        if report.waiting:
            return RunState(status, Blocker("Flower", report.waiting))
        if not (run.flower_version or run.id):
            silence = report.unheard or "it has not reported yet"
            return RunState(status, Blocker("Submitting", f"Waiting for {self.server}: {silence}"))
        blocker = stragglers(status.sites, self.learning.spec.quorum if run.id else None)
        if blocker is None and not run.id:
            blocker = Blocker("Submitting", f"Waiting for {self.server} to submit the run")
        return RunState(status, blocker)

    @abstractmethod
    def _unready(self, status: LearningStatus) -> Blocker | None:
        """Return what is still missing before the driver can start."""

    def _with_connections(self, status: LearningStatus, report: Report) -> LearningStatus:
        return status

    def _has_running_pod(self) -> bool:
        """Whether a pod still runs. A Job's watch can report its end before the pod's does."""
        return any(not pod.ended for pod in self.seen.hub.pods_of(self.server.name))

    def _conclude(self, status: LearningStatus, ending: Ending) -> RunState:
        message = ending.message
        if ending.succeeded and (model := status.destination):
            status = replace(status, model=model)
            message += f". The model is {model.file} on the claim {model.claim}"
        elif ending.succeeded:
            message += ". No model is kept without spec.server.storage"
        return RunState(status, verdict=Verdict(ending.reason, message, ending.succeeded))

    @property
    def destination(self) -> SavedModel | None:
        storage = self.learning.spec.server.storage
        # An executor that upstream's controller started has no volume.
        if storage is None or self.learning.status.inherited is Phase.RUNNING:
            return None
        return SavedModel(storage.name, file_of(storage) or f"{self.learning.name}.model")

    @property
    def _model_path(self) -> str:
        storage, model = self.learning.spec.server.storage, self.learning.status.destination
        return f"{folder_of(storage)}/{model.file}" if storage and model else ""

    @property
    def _server_env(self) -> dict[str, str]:
        path = self._model_path
        return QUIET | ({"FLOWER_MODEL_OUTPUT_PATH": path} if path else {})

    def _server_pod(self) -> PodDraft:
        pod = PodDraft(self.learning, self.learning.spec.server)
        if storage := self.learning.spec.server.storage:
            pod.mount_model(storage)
        return pod

    def _driver_orders(self) -> DriverOrders:
        learning, spec = self.learning, self.learning.spec
        rounds = {orders.ROUNDS_KEY: spec.server.rounds} if spec.server.rounds else {}
        return DriverOrders(
            tag=f"{learning.uid}/{learning.status.observed_generation}",
            run_id=learning.status.run.id if learning.status.run else "",
            app=spec.flower.app,
            config=spec.flower.run_config | rounds,
            model=self._model_path,
        )

    def _programs(self, pod: PodDraft, key: Key, given: DriverOrders | NodeOrders) -> Manifest:
        """Build the ConfigMap with our programs and their settings, and mount it into `pod`."""
        source = {f"{_PACKAGE}.{name}": text for name, text in self.seen.programs.items()}
        paths = {name: name.replace(".", "/", 1) for name in source}
        data = {"__main__.py": _ENTRY, orders.FILE: msgspec.json.encode(asdict(given)).decode()}
        items = [{"key": name, "path": paths.get(name, name)} for name in (*data, *source)]
        pod.mount("farshore", str(orders.FOLDER), configMap={"name": key.name, "items": items})
        return child(self.learning, CONFIG_MAP, key, data=data | source)

    def _driver_job(self, pod: PodDraft) -> Manifest:
        pod.add(DRIVER, command=program("drive"), env=QUIET, trains=False)
        pod.spec["terminationGracePeriodSeconds"] = _GRACE.seconds
        # A lost pod is replaced, and finds its run again. A run that has failed is not retried.
        codes = {"containerName": DRIVER, "operator": "In", "values": [orders.RUN_FAILED]}
        policy = {"rules": [{"action": "FailJob", "onExitCodes": codes}]}
        job = pod.job(self.near(self.server.name), backoffLimit=3, podFailurePolicy=policy)
        return owned(self.learning, job)
