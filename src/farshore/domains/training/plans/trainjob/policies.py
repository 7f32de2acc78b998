"""The frameworks' policies: what torchrun, JAX, XGBoost and mpirun need in their pods."""

import math
from collections.abc import Mapping

from farshore.domains.training.api.runtime import MPIPolicy, RuntimeSpec, TorchPolicy
from farshore.domains.training.api.trainjob import COMPLETION_INDEX_LABEL, TrainJob
from farshore.domains.training.plans import ssh
from farshore.domains.training.plans.layout import MOST_REPLICAS, Env
from farshore.domains.training.plans.replicas import merged_env
from farshore.domains.training.plans.template import Resources, amounts
from farshore.domains.training.plans.trainjob.merge import (
    NODE,
    TRAINER,
    MergedJob,
    job_called,
    node_count,
    set_resources_and_env,
)
from farshore.kube.objects import Manifest
from farshore.runtime.plan import InvalidSpec
from farshore.runtime.specs import read_part

PORT = 29500
POD_INDEX = {"fieldRef": {"fieldPath": f"metadata.annotations['{COMPLETION_INDEX_LABEL}']"}}

Jobs = Mapping[str, MergedJob]


def subdomain(job: TrainJob, runtime: RuntimeSpec) -> str:
    return runtime.template.spec.network.subdomain or job.name


def apply_policy(job: TrainJob, runtime: RuntimeSpec, jobs: Jobs) -> str | None:
    """Change the jobs as the runtime's framework needs. Return the hostfile, if that is MPI."""
    policy, network = runtime.ml_policy, runtime.template.spec.network
    has_framework = (policy.torch, policy.jax, policy.xgboost) != (None, None, None)
    uses_names = policy.mpi or (has_framework and node_count(job.spec, runtime) > 1)
    if uses_names and network.enable_dns_hostnames is False:
        raise InvalidSpec(
            f"The runtime {job.spec.runtime_ref.name}: enableDNSHostnames cannot be false, "
            "since the nodes of its mlPolicy find each other by name"
        )
    if policy.mpi:
        return _apply_mpi(job, runtime, policy.mpi, jobs)
    for each in (each for each in jobs.values() if each.step == TRAINER):
        node = each.container(NODE, "spec.mlPolicy")
        head = f"{job.name}-{each.name}-0-0.{subdomain(job, runtime)}"
        if env := _env(job, runtime, _resources(node), head):
            _set_env(job, node, env)
            ports = node.setdefault("ports", [])
            if all(port.get("containerPort") != PORT for port in ports):
                ports.append({"containerPort": PORT})
            for container in _injected(policy.torch, jobs):
                _set_env(job, container, env)
    return None


def _env(job: TrainJob, runtime: RuntimeSpec, resources: Resources, head: str) -> Env:
    policy, nodes = runtime.ml_policy, node_count(job.spec, runtime)
    if policy.torch is not None:
        cpus = amounts(resources.limits | resources.requests).get("cpu", 1)
        usual = "auto" if resources.has_accelerator else max(1, math.ceil(cpus))
        return {
            "PET_NNODES": str(nodes),
            "PET_NPROC_PER_NODE": str(job.spec.trainer.num_proc_per_node or usual),
            "PET_NODE_RANK": POD_INDEX,
            "PET_MASTER_ADDR": head,
            "PET_MASTER_PORT": str(PORT),
        }
    if job.spec.trainer.num_proc_per_node not in (None, 1):
        raise InvalidSpec("spec.trainer.numProcPerNode is supported only with torch and mpi")
    if policy.jax is not None:
        return {
            "JAX_NUM_PROCESSES": str(nodes),
            "JAX_PROCESS_ID": POD_INDEX,
            "JAX_COORDINATOR_ADDRESS": f"{head}:{PORT}",
        }
    if policy.xgboost is not None:
        return {
            "DMLC_TRACKER_URI": head,
            "DMLC_TRACKER_PORT": str(PORT),
            "DMLC_TASK_ID": POD_INDEX,
            "DMLC_NUM_WORKER": str(nodes * (resources.accelerators or 1)),
        }
    return {}


def _injected(torch: TorchPolicy | None, jobs: Jobs) -> list[Manifest]:
    field = "spec.mlPolicy.torch.envInjection"
    targets = torch.env_injection.targets if torch and torch.env_injection else ()
    return [
        job_called(jobs, target.job_name, field).container(name, field)
        for target in targets
        for name in target.container_names
    ]


def _apply_mpi(job: TrainJob, runtime: RuntimeSpec, policy: MPIPolicy, jobs: Jobs) -> str:
    field, trainer = "spec.mlPolicy.mpi", job.spec.trainer
    launcher, workers = job_called(jobs, "launcher", field), job_called(jobs, NODE, field)
    main, worker = launcher.container(NODE, field), workers.container(NODE, field)
    launcher.pods = 1
    workers.pods = node_count(job.spec, runtime) - policy.run_launcher_as_node
    if policy.run_launcher_as_node:
        set_resources_and_env(worker, trainer)
    slots = trainer.num_proc_per_node or policy.num_proc_per_node
    if slots == 1 and not trainer.num_proc_per_node:
        slots = _resources(main).accelerators or _resources(worker).accelerators or 1

    _set_env(job, main, ssh.launcher_env("OpenMPI", slots, runs_ranks=policy.run_launcher_as_node))
    for each, container in (launcher, main), (workers, worker):
        path = policy.ssh_auth_mount_path
        ssh.mount_keys(each.template["spec"], container, f"{job.name}-mpi-ssh-auth", path, 0o640)
    source = {"name": f"{job.name}-mpi-hostfile"}
    ssh.mount(launcher.template["spec"], main, "mpi-hostfile", "/etc/mpi", configMap=source)
    nodes = (NODE, "launcher") if policy.run_launcher_as_node else (NODE,)
    return "".join(
        f"{job.name}-{each.name}-0-{index}.{subdomain(job, runtime)} slots={slots}\n"
        for each in jobs.values()
        if each.name in nodes
        for index in range(min(each.pods, MOST_REPLICAS))  # A larger job is refused later.
    )


def _resources(container: Manifest) -> Resources:
    return read_part(container.get("resources", {}), Resources, "spec.trainer.resourcesPerNode")


def _set_env(job: TrainJob, container: Manifest, env: Env) -> None:
    if reserved := [each["name"] for each in job.spec.trainer.env if each.get("name") in env]:
        raise InvalidSpec(f"spec.trainer.env may not set {', '.join(reserved)}: the runtime does")
    container["env"] = merged_env(env, container.get("env", []))
