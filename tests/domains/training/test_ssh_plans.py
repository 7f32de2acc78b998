"""The plans of an MPIJob over SSH, and what our own containers may cost a job."""

import pytest

from farshore.domains.training.api.companions import CONFIG_MAP, PLUGINS_GROUP
from farshore.domains.training.plans.frameworks import MPI, PyTorch, XGBoost
from farshore.kube.kinds import SECRET, SERVICE
from tests.domains.training.world import World
from tests.support.training import env_of, pod_status, replicas
from tests.support.trainjob import RESTRICTED


def over_ssh(**spec):
    return World(MPI, **{"Launcher": 1, "Worker": 2, "launchMode": "SSH"} | spec)


@pytest.mark.parametrize(
    ("implementation", "variables", "slots"),
    [
        (
            "OpenMPI",
            ["OMPI_MCA_orte_default_hostfile", "PRTE_MCA_prte_default_hostfile"],
            " slots=",
        ),
        ("Intel", ["I_MPI_HYDRA_HOST_FILE"], ":"),
        ("MPICH", ["HYDRA_HOST_FILE"], ":"),
    ],
)
def test_each_implementation_gets_its_own_hostfile(implementation, variables, slots):
    world = over_ssh(mpiImplementation=implementation, slotsPerWorker=3, runLauncherAsWorker=True)
    assert world.settle().names() == ["worker-0", "worker-1"]
    env = env_of(world.start().get("launcher"))
    assert {env[name] for name in variables} == {"/etc/mpi/hostfile"}
    lines = world.get("config", CONFIG_MAP)["data"]["hostfile"].splitlines()
    launcher = "j-launcher" if implementation == "Intel" else "j-launcher.j.ns.svc"
    hosts = launcher, "j-worker-0.j.ns.svc", "j-worker-1.j.ns.svc"
    assert lines == [f"{host}{slots}3" for host in hosts]
    assert (world.names(SECRET), world.names(SERVICE)) == (["ssh"], ["j"])
    worker = world.get("worker-1")
    assert worker["spec"]["containers"][0]["command"] == ["/usr/sbin/sshd", "-De"]
    assert worker["metadata"]["labels"]["training.kubeflow.org/replica-index"] == "2"
    assert worker["metadata"]["ownerReferences"][0]["apiVersion"] == "kubeflow.org/v2beta1"


def test_a_pod_group_leaves_out_a_launcher_that_waits_for_ready_workers():
    flags = {"gang_scheduler_name": "plugins"}
    assert over_ssh(flags=flags).settle().get("j", PLUGINS_GROUP)["spec"]["minMember"] == 3
    world = over_ssh(flags=flags, launcherCreationPolicy="WaitForWorkersReady").settle()
    assert world.get("j", PLUGINS_GROUP)["spec"]["minMember"] == 2
    world.mark("worker-0", "Running").mark("worker-1", "Running")
    world.get("worker-1")["status"]["conditions"] = []
    assert "launcher" not in world.settle().names()
    assert "launcher" in world.report("worker-1", "Running").names()


def test_a_failed_worker_is_only_counted_but_an_evicted_one_fails_the_job():
    world = over_ssh(run={"cleanPodPolicy": "Running"}).start().report("worker-0", "Failed")
    assert (world.states[-1], world.job.status.replica_statuses["Worker"].failed) == ("Running", 1)
    world.mark("worker-1", "Failed").get("worker-1")["status"]["reason"] = "Evicted"
    assert world.settle().states[-1] == "Failed"
    assert world.job.status.completion_time
    assert ("MPIJobEvicted" in world.reasons, "launcher" in world.names()) == (True, False)


def test_the_launcher_is_retried_under_never_and_clean_up_takes_everything():
    run = {"cleanPodPolicy": "All", "ttlSecondsAfterFinished": 5}
    world = over_ssh(policy="Never", run=run).start().report("launcher", "Failed").wait(1).start()
    assert world.report("launcher", "Succeeded").states[-1] == "Succeeded"
    assert (world.names(), world.created["launcher"], world.wait(5).deleted) == ([], 2, True)


def test_failed_launchers_must_exceed_the_backoff_limit_as_in_a_batch_job():
    world = over_ssh(policy="Never", run={"backoffLimit": 1}).start()
    assert world.report("launcher", "Failed").wait(1).start().states[-1] == "Running"
    assert world.report("launcher", "Failed").states[-1] == "Failed"


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ({"Worker": 0}, "Worker must have at least 1"),
        ({"policy": "Always"}, "restartPolicy must be Never or OnFailure"),
        ({"name": "a.b"}, "metadata.name"),
        ({"launchMode": "Exec", "mpiImplementation": "Intel"}, "needs apiVersion"),
    ],
)
def test_an_invalid_job_fails_and_names_the_field(spec, cause):
    world = over_ssh(**spec).settle()
    assert (world.states[-1], cause in world.message) == ("Failed", True)


def test_a_job_that_the_mpi_operator_started_gets_no_pods():
    world = over_ssh()
    world.status = {"conditions": [{"type": "Created", "status": "True"}]}
    assert (world.settle().states, world.objects) == (["Created", "Blocked"], {})


@pytest.mark.parametrize(
    ("limits", "works"),
    [
        ({"nvidia.com/gpu": 0}, False),
        ({"nvidia.com/hostdev": 1}, False),
        ({"amd.com/gpu": 1}, True),
        ({"habana.ai/gaudi": 8}, True),
        ({"nvidia.com/mig-1g.5gb": "1"}, True),
    ],
)
def test_one_rule_tells_what_has_an_accelerator(limits, works):
    world = World(MPI, Launcher=replicas(MPI, resources={"limits": limits}), Worker=1).settle()
    assert ("j-launcher" in world.get("config", CONFIG_MAP)["data"]["hostfile"]) == works
    world = World(PyTorch, Master=replicas(PyTorch, resources={"limits": limits})).settle()
    assert (env_of(world.get("master-0"))["PET_NPROC_PER_NODE"] == "auto") == works


@pytest.mark.parametrize(("framework", "phase"), [(PyTorch, "Pending"), (XGBoost, "Failed")])
def test_a_wait_for_the_master_that_runs_out_costs_the_job_nothing(framework, phase):
    world = World(framework, Master=1, Worker=1, run={"backoffLimit": 1}).settle()
    wait = pod_status(f"init-{framework.framework}", phase, 1, restarts=3)["containerStatuses"]
    world.get("worker-0")["status"] = {"phase": phase, "initContainerStatuses": wait}
    assert (world.settle().job.status.verdict, world.job.status.restart_count) == (None, 0)
    assert world.get("worker-0").get("status", {}).get("phase") != "Failed"


@pytest.mark.parametrize(
    ("context", "flags", "user"),
    [
        ({}, {}, None),
        (RESTRICTED, {}, 65532),
        (RESTRICTED | {"runAsUser": 1000680000}, {}, 1000680000),
        (RESTRICTED, {"helper_user": 0}, None),
    ],
)
def test_our_init_container_runs_as_the_user_of_the_job(context, flags, user):
    worker = replicas(PyTorch, securityContext=context)
    pod = World(PyTorch, Master=1, Worker=worker, flags=flags).settle().get("worker-0")
    ours = pod["spec"]["initContainers"][0]["securityContext"]
    assert (ours.get("runAsUser"), "runAsNonRoot" in ours) == (user, bool(context))
