"""A job's spec as its framework reads it: checked, with defaults, and with a name for each pod."""

import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from farshore.domains.training.api.companions import Companion
from farshore.domains.training.api.job import Job, JobSpec, ReplicaSpec
from farshore.domains.training.api.pod import JOB_LABEL, OPERATOR_LABEL, TYPE_LABEL
from farshore.domains.training.plans.template import Container, Template, read_template
from farshore.domains.training.settings import TrainingSettings
from farshore.kube.objects import LONGEST_LABEL, Kind, Manifest, Object
from farshore.kube.pods import Pod
from farshore.models.pods import annotated_claim
from farshore.runtime.plan import Create, InvalidSpec

MOST_REPLICAS = 10_000

S = TypeVar("S", bound=JobSpec)
Env = dict[str, str | Manifest]
"""Variables in order. A mapping is a `valueFrom`."""

_RESTART_POLICIES = ("Never", "OnFailure", "Always", "ExitCode")


@dataclass(frozen=True)
class ReplicaType:
    """The replicas of one type."""

    name: str
    field: str
    """The path of its field in the job, for messages."""
    replicas: int
    restart_policy: str
    raw: Manifest
    template: Template
    main: Container
    """The container that runs the framework."""
    port: int


@dataclass(frozen=True)
class Slot:
    """A replica, which one pod after another may fill."""

    role: str
    index: int
    name: str
    """The name of its pod and its Service."""


@dataclass(frozen=True)
class Goal:
    """The job succeeds when this many of these replicas have succeeded."""

    slots: Sequence[Slot]
    needed: int

    @classmethod
    def all_of(cls, slots: Sequence[Slot]) -> "Goal":
        return cls(slots, len(slots))


@dataclass(frozen=True)
class Progress:
    """How far the replicas have come. One that has succeeded counts as started and ready."""

    started: set[Slot]
    ready: set[Slot]
    succeeded: set[Slot]
    created: set[str]
    """The replica types that have a pod which is not being replaced."""


@dataclass(frozen=True)
class CreateIfAbsent(Create):
    """Create an object that is needed too rarely to be worth a cache, unless it exists."""


class Layout(ABC, Generic[S]):
    """A subclass for each framework gives its roles, its env and its rule of success."""

    kind: ClassVar[Kind[Job[Any]]]
    framework: ClassVar[str]
    """The framework's label in metrics, which is also the name of the main container."""
    specs_key: ClassVar[str]
    types: ClassVar[Sequence[str]]
    """The replica types. The first of these that a job has is its leader."""
    takes_other_types: ClassVar[bool] = False
    port_name: ClassVar[str] = ""
    """The name of the framework's port. Without one, pods get no Service."""
    default_port: ClassVar[int] = 0
    default_restart_policy: ClassVar[str] = "Never"
    default_replicas: ClassVar[Mapping[str, int]] = {}
    scalable: ClassVar[bool] = False
    workers_await_master: ClassVar[bool] = False
    companion_kinds: ClassVar[Sequence[Kind[Companion]]] = ()
    names_scheduler: ClassVar[bool] = True
    """Whether the pods of a PodGroup get their schedulerName from us."""

    def __init__(self, job: Job[S], settings: TrainingSettings) -> None:
        """Read a job's spec, and raise `InvalidSpec` if it cannot work."""
        self.job, self.spec, self.settings = job, job.spec, settings
        self.roles = self._read_roles()
        self.total = sum(role.replicas for role in self.roles.values())
        if self.total > MOST_REPLICAS:
            raise InvalidSpec(f"{self.field()} asks for more than {MOST_REPLICAS:,} replicas")
        if self.spec.clean_policy not in ("", "None", "Running", "All"):
            raise InvalidSpec("spec.runPolicy.cleanPodPolicy must be None, Running or All")
        self.check()
        self._check_names()
        annotated_claim(job)

    # A framework overrides the methods below.

    @classmethod
    def read(cls, job: Job[S], settings: TrainingSettings) -> "Layout[S]":
        """Return the job's layout, for a kind that has more than one."""
        return cls(job, settings)

    @classmethod
    def is_anothers(cls, job: Job[S]) -> bool:
        """Whether another operator has started the job in a way that we cannot continue."""
        return False

    def check(self) -> None:
        """Raise `InvalidSpec` for what only this kind forbids."""

    @abstractmethod
    def env(self, slot: Slot) -> Env:
        """Return a replica's variables."""

    def goal(self) -> Goal:
        return Goal.all_of(self.of(self.lead))

    def is_master(self, slot: Slot) -> bool:
        return (slot.role, slot.index) == (self.lead, 0)

    def gets_env(self, role: ReplicaType, container: Container) -> bool:
        return True

    def complete(self, slot: Slot, pod_spec: Manifest) -> None:
        """Add to a pod's spec what the framework needs besides env."""

    def mark(self, slot: Slot, metadata: Manifest) -> None:
        """Add the kind's own labels and annotations to a pod's metadata."""

    def shared_service(self) -> Create | None:
        """Return the one Service of a kind whose pods have none of their own."""
        return None

    def prerequisites(self) -> list[CreateIfAbsent]:
        """Return what must exist before a pod is created, and never changes."""
        return []

    def companions(self, running: Sequence[Slot]) -> list[Create]:
        return []

    def waits_for(self, role: str) -> Sequence[Slot]:
        """Return the replicas that must run before those of `role` are created."""
        return ()

    def is_due(self, role: str, progress: Progress) -> bool:
        """Whether the pods of `role` may be created."""
        return progress.started.issuperset(self.waits_for(role))

    def trains(self, role: str) -> bool:
        """Whether the pods of `role` get the Model that the job names."""
        return True

    def may_fail(self, role: str) -> bool:
        return False

    def is_fatal(self, slot: Slot, pod: Pod) -> bool:
        """Whether a pod's end fails the job although its replica type may fail."""
        return False

    def restart_policy_of(self, role: str) -> str:
        return self.default_restart_policy

    def is_always_retried(self, role: str) -> bool:
        """Whether a failed pod is replaced even under the restart policy Never."""
        return False

    @property
    def backoff_limit(self) -> int | None:
        return self.spec.run_policy.backoff_limit

    def failures_that_end(self, backoff_limit: int) -> int:
        """Return the restart count at which the job fails."""
        return max(backoff_limit, 1)

    @property
    def has_host_names(self) -> bool:
        """Whether the pods' names are looked up in DNS."""
        return bool(self.port_name)

    @property
    def gang_scheduler(self) -> str:
        return self.settings.gang_scheduler_name

    @property
    def group_fields(self) -> Manifest:
        """Return more fields for the PodGroup's spec."""
        return {}

    def fewest(self, role: str) -> int:
        """Return how many replicas must have started for the job to be running."""
        return self.count(role)

    def most(self, role: str) -> int:
        return self.count(role)

    @property
    def elastic(self) -> bool:
        """Whether the framework itself copes with the loss of a worker."""
        return False

    @property
    def default_success_policy(self) -> str:
        return self.settings.default_success_policy

    @property
    def rank_zero(self) -> Slot | None:
        """Return the replica whose log shows the training's progress, and whose model counts."""
        return next(iter(self.of(self.lead)), None)

    @property
    def deprecations(self) -> list[str]:
        return []

    def main_container(self, template: Template, field: str) -> Container:
        for container in template.spec.containers:
            if container.name == self.framework:
                return container
        raise InvalidSpec(f"{field}.spec.containers has no container named {self.framework}")

    def pod_name(self, role: str, index: int) -> str:
        return f"{self.job.name}-{role.lower()}-{index}"

    # The methods below are derived from the spec.

    @classmethod
    def field(cls, *below: str) -> str:
        """Return the path of the kind's replica specs, or of a field in them."""
        return ".".join(["spec", cls.specs_key, *below])

    @cached_property
    def slots(self) -> dict[str, Slot]:
        """Return the replicas by name, in the order of the kind's types."""
        places = ((role, index) for role in self.roles for index in range(self.count(role)))
        slots = (Slot(role, index, self.pod_name(role, index)) for role, index in places)
        return {slot.name: slot for slot in slots}

    @property
    def lead(self) -> str:
        return next((name for name in self.roles if self.count(name)), "")

    @property
    def restarts_group(self) -> bool:
        usual = "Pod" if self.elastic else self.settings.default_restart_scope
        return (self.spec.run_policy.restart_scope or usual) == "Group"

    def of(self, role: str) -> list[Slot]:
        return list(self._slots_by_role.get(role, ()))

    @cached_property
    def _slots_by_role(self) -> dict[str, list[Slot]]:
        found = defaultdict(list)
        for slot in self.slots.values():
            found[slot.role].append(slot)
        return found

    def count(self, role: str) -> int:
        return self.roles[role].replicas if role in self.roles else 0

    def labels(self, role: str) -> dict[str, str]:
        operator = f"{self.kind.name.lower()}-controller"
        return {JOB_LABEL: self.job.name, OPERATOR_LABEL: operator, TYPE_LABEL: role.lower()}

    def child(
        self, kind: Kind[Object], name: str, metadata: Manifest | None = None, **fields: object
    ) -> Create:
        return Create.child(kind, name, self.kind, self.job, metadata or {}, **fields)

    def require_one(self, role: str) -> None:
        if self.count(role) != 1:
            raise InvalidSpec(f"{self.field(role)} must have exactly 1 replica")

    def _read_roles(self) -> dict[str, ReplicaType]:
        if not self.spec.replica_specs:
            raise InvalidSpec(f"{self.field()} must hold a replica type")
        spellings = {name.lower(): name for name in self.types}
        roles: dict[str, ReplicaType] = {}
        for key, spec in self.spec.replica_specs.items():
            if key not in self.types and not self.takes_other_types:
                raise InvalidSpec(f"{self.field(key)}: the types are {', '.join(self.types)}")
            name = spellings.setdefault(key.lower(), key)
            if name in roles:
                raise InvalidSpec(f"{self.field(key)} repeats {roles[name].field}")
            roles[name] = self._read_role(name, self.field(key), spec)
        return {name: roles[name] for name in spellings.values() if name in roles}

    def _read_role(self, name: str, field: str, spec: ReplicaSpec) -> ReplicaType:
        # If the job asks for group restarts, the kind's default policy of Never does not apply.
        asks_group = self.spec.run_policy.restart_scope == "Group"
        policy = spec.restart_policy or (
            "OnFailure" if asks_group else self.restart_policy_of(name)
        )
        if policy not in _RESTART_POLICIES:
            raise InvalidSpec(
                f"{field}.restartPolicy must be one of {', '.join(_RESTART_POLICIES)}"
            )
        template = read_template(spec.template, f"{field}.template")
        main = self.main_container(template, f"{field}.template")
        ports = (each.container_port for each in main.ports if each.name == self.port_name)
        replicas = self.default_replicas.get(name, 1) if spec.replicas is None else spec.replicas
        port = next(ports, self.default_port)
        return ReplicaType(name, field, replicas, policy, spec.template, template, main, port)

    def _check_names(self) -> None:
        if len(self.job.name) > LONGEST_LABEL:
            raise InvalidSpec(f"metadata.name must fit a label's {LONGEST_LABEL} characters")
        for role in self.roles if self.has_host_names else ():
            name = self.pod_name(role, max(self.most(role) - 1, 0))
            check_host_name(name, self.roles[role].field, "Service" if self.port_name else "pod")


def check_host_name(name: str, field: str, kind: str) -> None:
    if len(name) > LONGEST_LABEL:
        raise InvalidSpec(
            f"metadata.name is too long: the {kind} {name} "
            f"would have more than {LONGEST_LABEL} characters"
        )
    if not re.fullmatch(r"[a-z][-a-z0-9]*", name):
        raise InvalidSpec(
            f"metadata.name and {field} make the name {name}, but a "
            f"{kind}'s must start with a letter and hold only letters, digits and dashes"
        )
