"""A TrainJob as the pod engine sees it. Each Job of each replicated job is one replica type."""

from collections.abc import Sequence
from dataclasses import replace

from farshore.domains.training.api.job import Job, JobSpec, ReplicaSpec, RunPolicy, SchedulingPolicy
from farshore.domains.training.api.pod import JOB_LABEL, OPERATOR_LABEL
from farshore.domains.training.api.runtime import Dependency, RuntimeSpec
from farshore.domains.training.api.trainjob import (
    COMPLETION_INDEX_LABEL,
    JOB_INDEX_LABEL,
    JOBSET_LABEL,
    REPLICATED_JOB_LABEL,
    TRAIN_JOB,
    TrainJob,
)
from farshore.domains.training.plans import ssh
from farshore.domains.training.plans.layout import (
    MOST_REPLICAS,
    CreateIfAbsent,
    Env,
    Layout,
    Progress,
    ReplicaType,
    Slot,
)
from farshore.domains.training.plans.replicas import merged_env
from farshore.domains.training.plans.template import Container, Template
from farshore.domains.training.plans.trainjob.checks import check_runtime
from farshore.domains.training.plans.trainjob.merge import (
    STEP_CONTAINERS,
    TRAINER,
    MergedJob,
    annotations_of,
    merge,
)
from farshore.domains.training.plans.trainjob.policies import POD_INDEX, apply_policy, subdomain
from farshore.domains.training.settings import TrainingSettings
from farshore.kube.kinds import CLAIM, CONFIG_MAP, SERVICE
from farshore.kube.objects import Key, Manifest, without_nulls
from farshore.runtime.plan import Create, InvalidSpec

OPERATOR = {OPERATOR_LABEL: "trainjob-controller"}

_QUEUE = "scheduling.volcano.sh/queue-name"


class TrainJobLayout(Layout[JobSpec]):
    kind = TRAIN_JOB  # type: ignore[assignment]
    framework = "trainjob"
    specs_key = "trainer"
    types = ()
    names_scheduler = False

    def __init__(self, job: TrainJob, runtime: RuntimeSpec, settings: TrainingSettings) -> None:
        try:
            check_runtime(runtime)
        except InvalidSpec as error:
            raise InvalidSpec(f"The runtime {job.spec.runtime_ref.name}: {error}") from None
        self.train_job, self.runtime, self.jobset = job, runtime, runtime.template.spec
        self.jobs = merge(job.spec, runtime)
        self._hostfile = apply_policy(job, runtime, self.jobs)
        if (
            sum(each.source.replicas * max(each.pods, 1) for each in self.jobs.values())
            > MOST_REPLICAS
        ):
            raise InvalidSpec(f"spec.trainer.numNodes makes more than {MOST_REPLICAS:,} pods")
        self.job_of = {role: each for each in self.jobs.values() for role in self.roles_of(each)}
        """The replicated job of each replica type."""
        groups = runtime.pod_group_policy
        scheduling = SchedulingPolicy(
            queue=annotations_of(job.spec, runtime).get(_QUEUE, ""),
            schedule_timeout_seconds=(
                groups.coscheduling.schedule_timeout_seconds if groups.coscheduling else None
            ),
        )
        spec = JobSpec(replica_specs={}, run_policy=RunPolicy(scheduling_policy=scheduling))
        super().__init__(Job(job.metadata, spec, job.status), settings)

    @staticmethod
    def roles_of(job: MergedJob) -> list[str]:
        return [f"{job.name}-{index}" for index in range(job.source.replicas)]

    def env(self, slot: Slot) -> Env:
        return {"JOB_COMPLETION_INDEX": POD_INDEX}

    def is_master(self, slot: Slot) -> bool:
        return False

    def trains(self, role: str) -> bool:
        return not self.roles[role].main.name.endswith("initializer")

    @property
    def rank_zero(self) -> Slot | None:
        slots = (slot for slot in self.slots.values() if self.trains(slot.role))
        jobs = {slot: self.job_of[slot.role] for slot in slots}
        return min(
            jobs, key=lambda s: (jobs[s].name != "launcher", jobs[s].step != TRAINER), default=None
        )

    def complete(self, slot: Slot, pod_spec: Manifest) -> None:
        pod_spec["restartPolicy"] = self.roles[slot.role].restart_policy
        pod_spec["hostname"] = slot.name
        for each in pod_spec.get("initContainers", ()):  # An Indexed Job gives them the index too.
            each["env"] = merged_env(self.env(slot), each.get("env", []))
        if self.jobset.network.enable_dns_hostnames is not False:
            pod_spec["subdomain"] = subdomain(self.train_job, self.runtime)
            if self.runtime.ml_policy.mpi:
                service = Key(self.job.namespace, pod_spec["subdomain"])
                ssh.resolve_short_names(pod_spec, service, self.settings)
        containers = self.job_of[slot.role].containers
        mounted = {m.get("name") for each in containers for m in each.get("volumeMounts", ())}
        mounted -= {each.get("name") for each in pod_spec.get("volumes", ())}
        for policy in self.jobset.volume_claim_policies:
            for name in (each["metadata"]["name"] for each in policy.templates):
                if name in mounted:
                    claim = {"claimName": f"{name}-{self.job.name}"}
                    volume = {"name": name, "persistentVolumeClaim": claim}
                    pod_spec.setdefault("volumes", []).append(volume)

    def mark(self, slot: Slot, metadata: Manifest) -> None:
        job, batch_job = self.job_of[slot.role], f"{self.job.name}-{slot.role}"
        marks = {
            JOBSET_LABEL: self.job.name,
            REPLICATED_JOB_LABEL: job.name,
            JOB_INDEX_LABEL: slot.role.rpartition("-")[2],
            "jobset.sigs.k8s.io/group-name": job.source.group_name,
            "jobset.sigs.k8s.io/restart-attempt": str(self.train_job.status.restart_attempt),
            COMPLETION_INDEX_LABEL: str(slot.index),
        }
        names = dict.fromkeys(["batch.kubernetes.io/job-name", "job-name"], batch_job)
        metadata["labels"] |= marks | names
        metadata["annotations"] = metadata.get("annotations", {}) | marks

    def shared_service(self) -> Create | None:
        network = self.jobset.network
        if network.enable_dns_hostnames is False:
            return None
        spec = {
            "clusterIP": "None",
            "selector": {JOBSET_LABEL: self.job.name},
            "publishNotReadyAddresses": network.publish_not_ready_addresses is not False,
        }
        labelled = {"labels": OPERATOR | {JOB_LABEL: self.job.name}}
        return self.child(SERVICE, subdomain(self.train_job, self.runtime), labelled, spec=spec)

    def prerequisites(self) -> list[CreateIfAbsent]:
        name, wanted = self.job.name, []
        for policy in self.jobset.volume_claim_policies:
            for template in map(without_nulls, policy.templates):
                given, spec = template["metadata"], template.get("spec", {})
                marks = {part: given[part] for part in ("labels", "annotations") if part in given}
                key = Key(self.job.namespace, f"{given['name']}-{name}")
                if policy.retention_policy.when_deleted == "Retain":
                    wanted.append(Create(CLAIM, CLAIM.manifest(key, metadata=marks, spec=spec)))
                else:
                    wanted.append(self.child(CLAIM, key.name, marks, spec=spec))
        keys = []
        if self._hostfile is not None:
            data = {"hostfile": self._hostfile}
            wanted.append(self.child(CONFIG_MAP, f"{name}-mpi-hostfile", data=data))
            keys.append(ssh.keys_secret(self, f"{name}-mpi-ssh-auth"))
        return [*(CreateIfAbsent(each.kind, each.manifest) for each in wanted), *keys]

    def is_due(self, role: str, progress: Progress) -> bool:
        if progress.succeeded.issuperset(self.of(role)):
            return False  # Its pods no longer count for the PodGroup.
        return role in progress.created or all(
            (progress.ready if each.status == "Ready" else progress.succeeded).issuperset(
                slot for other in self.roles_of(self.jobs[each.name]) for slot in self.of(other)
            )
            for each in self._dependencies(self.job_of[role])
        )

    @property
    def gang_scheduler(self) -> str:
        policy = self.runtime.pod_group_policy
        return "volcano" if policy.volcano else "coscheduling" if policy.coscheduling else ""

    @property
    def group_fields(self) -> Manifest:
        volcano = self.runtime.pod_group_policy.volcano
        if volcano is None:
            return {}
        classes = (role.template.spec.priority_class_name for role in self.roles.values())
        priority = next(filter(None, classes), None)
        return {"networkTopology": volcano.network_topology, "priorityClassName": priority}

    @property
    def restarts_group(self) -> bool:
        return True  # No pod is created while an old one is still there.

    @property
    def has_host_names(self) -> bool:
        return True

    def main_container(self, template: Template, field: str) -> Container:
        containers = template.spec.containers
        named = (each for each in containers if each.name in STEP_CONTAINERS.values())
        return next(named, containers[0])

    def _dependencies(self, job: MergedJob) -> Sequence[Dependency]:
        order, names = self.jobset.startup_policy, list(self.jobs)
        if order and order.startup_policy_order == "InOrder":
            earlier = names[: names.index(job.name)]
            return [*job.source.depends_on, *(Dependency(name, "Ready") for name in earlier)]
        return job.source.depends_on

    def _read_roles(self) -> dict[str, ReplicaType]:
        roles: dict[str, ReplicaType] = {}
        for job in self.jobs.values():
            policy = job.template["spec"].get("restartPolicy") or "OnFailure"
            read = self._read_role(job.name, job.field, ReplicaSpec(job.pods, policy, job.template))
            roles |= {name: replace(read, name=name) for name in self.roles_of(job)}
        return roles
