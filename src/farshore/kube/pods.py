"""The fields that we read of a pod: its status, and a little of its spec."""

from datetime import datetime, timedelta

from msgspec import field

from farshore.kube.conditions import ConditionSet
from farshore.kube.objects import Kind, Metadata, Model, Object

_ORDINARY_WAITS = ("", "ContainerCreating", "PodInitializing")


class ContainerState(Model, frozen=True):
    reason: str = ""
    message: str = ""
    exit_code: int = 0
    finished_at: datetime | None = None


class _States(Model, frozen=True):
    waiting: ContainerState | None = None
    running: ContainerState | None = None
    terminated: ContainerState | None = None


class ContainerStatus(Model, frozen=True):
    name: str
    image_id: str = field(default="", name="imageID")
    restart_count: int = 0
    state: _States = _States()
    last_state: _States = _States()


class _Status(ConditionSet, frozen=True):
    phase: str = "Pending"
    reason: str = ""
    init_container_statuses: tuple[ContainerStatus, ...] = ()
    container_statuses: tuple[ContainerStatus, ...] = ()


class _Spec(Model, frozen=True):
    active_deadline_seconds: int | None = None
    restart_policy: str = ""


class _Metadata(Metadata, frozen=True):
    deletion_grace_period_seconds: int = 0


class Pod(Object, frozen=True):
    metadata: _Metadata
    spec: _Spec = _Spec()
    status: _Status = _Status()

    @property
    def phase(self) -> str:
        return self.status.phase

    @property
    def ended(self) -> bool:
        return self.phase in ("Succeeded", "Failed")

    @property
    def containers(self) -> tuple[ContainerStatus, ...]:
        return self.status.init_container_statuses + self.status.container_statuses

    def container(self, name: str) -> ContainerStatus | None:
        return next((each for each in self.containers if each.name == name), None)

    def exit_code(self, container: str) -> int | None:
        found = self.container(container)
        return found.state.terminated.exit_code if found and found.state.terminated else None

    def ended_at(self, container: str) -> datetime | None:
        found = self.container(container)
        return found.state.terminated.finished_at if found and found.state.terminated else None

    def outliving(self, main: str) -> list[str]:
        """Return the containers that keep the pod running after its main one ended for good."""
        code = self.exit_code(main)
        policy = self.spec.restart_policy
        if code is None or not (policy == "Never" or (policy == "OnFailure" and code == 0)):
            return []
        return [each.name for each in self.status.container_statuses if not each.state.terminated]

    @property
    def creating_since(self) -> datetime | None:
        """Return when the pod was scheduled, if none of its containers has started yet."""
        states = [each.state.waiting for each in self.containers]
        if self.phase != "Pending" or not states or not all(states):
            return None
        return self.status.condition("PodScheduled").last_transition_time

    @property
    def interrupted(self) -> bool:
        """Whether it was deleted before it ended. Then even an exit code of 0 is no success."""
        if (limit := self.metadata.deletion_timestamp) is None:
            return False
        asked = limit - timedelta(seconds=self.metadata.deletion_grace_period_seconds)
        ends = [each.state.terminated for each in self.containers]
        in_time = all(end and end.finished_at and end.finished_at < asked for end in ends)
        return not (self.ended and ends and in_time)

    @property
    def disrupted(self) -> bool:
        """Whether the cluster ended it, through no fault of its own."""
        return self.status.having("DisruptionTarget") is not None

    @property
    def ending(self) -> str:
        """Say how a failed pod ended, in words that follow its name."""
        if self.status.reason:
            return f"failed {self.failure}"
        return f"failed: {self.failure}" if self.failure else "failed"

    @property
    def failure(self) -> str:
        """Say why the pod failed. A container's own message is left out, as it may be secret."""
        if self.status.reason:
            return f"({self.status.reason})"
        for each in self.containers:
            if (end := each.state.terminated) and end.exit_code:
                reason = "" if end.reason in ("", "Error") else f" ({end.reason})"
                return f"container {each.name} exited with code {end.exit_code}{reason}"
        return ""

    @property
    def trouble(self) -> tuple[str, str] | None:
        """Return the reason and message of what keeps the pod from running."""
        if refusal := self.status.having("PodScheduled", "False"):
            return refusal.reason or "Unschedulable", refusal.message
        for each in self.containers:
            if (wait := each.state.waiting) and wait.reason not in _ORDINARY_WAITS:
                return wait.reason, wait.message
        return None


POD = Kind("v1", "Pod", "pods", Pod)


def literal(text: str) -> str:
    """Escape a container's argument or variable, in which Kubernetes would expand $(NAME)."""
    return text.replace("$", "$$")
