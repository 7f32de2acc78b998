"""Refuses, by the field's name, what a runtime asks for and we cannot do."""

from collections.abc import Collection, Iterable

import msgspec

from farshore.domains.training.api.runtime import FailurePolicy, ReplicatedJob, RuntimeSpec
from farshore.kube.objects import Manifest, without_nulls
from farshore.runtime.plan import InvalidSpec

JOBS = "spec.template.spec.replicatedJobs"

FAIL, RESTART = "FailJobSet", "RestartJobSet"
RESTART_UNCOUNTED = "RestartJobSetAndIgnoreMaxRestarts"

_OF_JOBSET = ("coordinator", "managedBy", "suspend")
_OF_JOB = (
    *("activeDeadlineSeconds", "backoffLimitPerIndex", "managedBy", "manualSelector", "selector"),
    *("maxFailedIndexes", "podFailurePolicy", "successPolicy", "suspend"),
    "ttlSecondsAfterFinished",
)
_PLACEMENT = (
    "alpha.jobset.sigs.k8s.io/exclusive-topology",
    "alpha.jobset.sigs.k8s.io/node-selector",
)


def check_runtime(runtime: RuntimeSpec) -> None:
    spec, field = runtime.template.spec, "spec.template.spec"
    _refuse(runtime.ml_policy, ["flux"], "spec.mlPolicy")
    _refuse(spec, _OF_JOBSET, field)
    check_metadata(runtime.template.metadata, "spec.template.metadata")
    if mpi := runtime.ml_policy.mpi:
        _choose(mpi.mpi_implementation, ["OpenMPI"], "spec.mlPolicy.mpi.mpiImplementation")
    if runtime.pod_group_policy.coscheduling and runtime.pod_group_policy.volcano:
        raise InvalidSpec("spec.podGroupPolicy may have only one of coscheduling and volcano")
    if not spec.replicated_jobs:
        raise InvalidSpec(f"{JOBS} must hold a job")
    names: list[str] = []
    for job in spec.replicated_jobs:
        _check_job(job, names)
        names.append(job.name)
    if spec.success_policy:
        _require_known(spec.success_policy.target_replicated_jobs, names, f"{field}.successPolicy")
    if spec.failure_policy:
        _check_failure_policy(spec.failure_policy, names, f"{field}.failurePolicy")
    for policy in spec.volume_claim_policies:
        if not all(isinstance(_claim_name(each), str) for each in policy.templates):
            raise InvalidSpec(f"{field}.volumeClaimPolicies: each template needs a metadata.name")


def check_metadata(metadata: Manifest, field: str) -> None:
    for name in _PLACEMENT:
        if name in without_nulls(metadata).get("annotations", {}):
            raise InvalidSpec(f"{field}.annotations: {name} is not supported")


def _claim_name(template: Manifest) -> object:
    metadata = template.get("metadata")
    return metadata.get("name") if isinstance(metadata, dict) else None


def _check_job(job: ReplicatedJob, earlier: Collection[str]) -> None:
    field, spec = f"{JOBS}[{job.name}]", job.template.spec
    if job.name in earlier:
        raise InvalidSpec(f"{JOBS} has {job.name} twice")
    for each in job.depends_on:
        if each.name not in earlier:
            raise InvalidSpec(f"{field}.dependsOn names {each.name}, which is no earlier job")
    check_metadata(job.template.metadata, f"{field}.template.metadata")
    field += ".template.spec"
    _refuse(spec, _OF_JOB, field)
    _choose(spec.completion_mode, ["Indexed"], f"{field}.completionMode")
    _choose(spec.pod_replacement_policy, ["Failed"], f"{field}.podReplacementPolicy")
    policy = without_nulls(spec.template).get("spec", {}).get("restartPolicy", "")
    _choose(policy, ["OnFailure", "Never"], f"{field}.template.spec.restartPolicy")


def _check_failure_policy(policy: FailurePolicy, names: Collection[str], field: str) -> None:
    _choose(policy.restart_strategy, ["Recreate", "BlockingRecreate"], f"{field}.restartStrategy")
    for rule in policy.failure_rules:
        place = f"{field}.rules[{rule.name}]"
        _refuse(rule, ["onJobFailureMessagePatterns"], place)
        _choose(rule.action, [FAIL, RESTART, RESTART_UNCOUNTED], f"{place}.action")
        _require_known(rule.target_replicated_jobs, names, place)


def _refuse(part: msgspec.Struct, unsupported: Collection[str], field: str) -> None:
    for name, encoded in zip(part.__struct_fields__, part.__struct_encode_fields__, strict=True):
        value = getattr(part, name)
        if encoded in unsupported and value is not None and value is not False:
            raise InvalidSpec(f"{field}.{encoded} is not supported")


def _choose(value: str, supported: Collection[str], field: str) -> None:
    if value and value not in supported:
        raise InvalidSpec(f"{field}: {value} is not supported; use {' or '.join(supported)}")


def _require_known(targets: Iterable[str], names: Collection[str], field: str) -> None:
    for name in targets:
        if name not in names:
            raise InvalidSpec(f"{field}.targetReplicatedJobs names {name}, which is no job")
