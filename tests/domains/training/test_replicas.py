"""What each kind's pods, Services and other objects are made of."""

import json
import subprocess

import pytest

from farshore.core.errors import FarshoreError
from farshore.domains.training.api.companions import AUTOSCALER, CONFIG_MAP, ROLE, ROLE_BINDING
from farshore.domains.training.api.pod import INDEX_LABEL, ROLE_LABEL
from farshore.domains.training.plans.frameworks import (
    JAX,
    MPI,
    MXNet,
    Paddle,
    PyTorch,
    TensorFlow,
    XGBoost,
)
from farshore.domains.training.settings import TrainingSettings
from farshore.kube.kinds import SERVICE, SERVICE_ACCOUNT
from tests.domains.training.world import World
from tests.support.training import env_of, replicas

METRICS = [{"type": "Resource", "resource": {"name": "cpu"}}]


def compact(**config):
    return json.dumps(config, separators=(",", ":"))


def tf(cluster, type, index, **more):
    return {"TF_CONFIG": compact(cluster=cluster, task={"type": type, "index": index}, **more)}


PS, WORKER_0, WORKER_1 = (f"j-{name}.ns.svc:2222" for name in ("ps-0", "worker-0", "worker-1"))
DYNAMIC = {"enableDynamicWorker": True, "Worker": 2}
FULL_ELASTIC = {
    "minReplicas": 1,
    "maxReplicas": 4,
    "maxRestarts": 0,
    "nProcPerNode": 2,
    "standalone": True,
    "rdzvBackend": "etcd",
    "rdzvHost": "etcd",
    "rdzvPort": 2379,
    "rdzvId": "id",
    "rdzvConf": [{"key": "a", "value": "1"}, {"key": "b", "value": "2"}],
}
OWN_PORT = [{"name": "pytorchjob-port", "containerPort": 80}]

ENVS = {
    "a PyTorch worker ranks after the master and uses its port": (
        World(PyTorch, Master=replicas(PyTorch, ports=OWN_PORT), Worker=2, nprocPerNode="4"),
        "worker-1",
        "PYTHONUNBUFFERED=1 MASTER_PORT=80 PET_MASTER_PORT=80 MASTER_ADDR=j-master-0 "
        "PET_MASTER_ADDR=j-master-0 WORLD_SIZE=12 RANK=2 PET_NODE_RANK=2 PET_NPROC_PER_NODE=4 "
        "PET_NNODES=3",
    ),
    "elastic workers meet at worker 0, and an empty rdzvConf is none": (
        World(PyTorch, Worker=2, elasticPolicy={"rdzvConf": []}),
        "worker-1",
        "PYTHONUNBUFFERED=1 PET_NPROC_PER_NODE=1 PET_RDZV_ENDPOINT=j-worker-0:23456 "
        "PET_RDZV_BACKEND=c10d PET_NNODES=2:2",
    ),
    "every elastic field reaches torchrun, standalone as a value that it can read": (
        World(PyTorch, Worker=2, elasticPolicy=FULL_ELASTIC),
        "worker-0",
        "PYTHONUNBUFFERED=1 PET_RDZV_ENDPOINT=etcd:2379 PET_RDZV_BACKEND=etcd PET_NNODES=1:4 "
        "PET_MAX_RESTARTS=0 PET_NPROC_PER_NODE=2 PET_RDZV_ID=id PET_RDZV_CONF=a=1,b=2 "
        "PET_STANDALONE=1",
    ),
    "a lone TensorFlow pod gets no config": (World(TensorFlow, Worker=1), "worker-0", {}),
    "TensorFlow's cluster is sorted, and its types are read in any case": (
        World(TensorFlow, Worker=2, Ps=1),
        "worker-1",
        tf({"ps": [PS], "worker": [WORKER_0, WORKER_1]}, "worker", 1, environment="cloud"),
    ),
    "a dynamic worker knows only itself and the servers": (
        World(TensorFlow, PS=1, **DYNAMIC),
        "worker-1",
        tf({"worker": {"1": WORKER_1}, "ps": [PS]}, "worker", 1),
    ),
    "and its addresses end in the cluster's domain": (
        World(TensorFlow, flags={"custom_cluster_domain": "a.b"}, **DYNAMIC),
        "worker-0",
        tf({"worker": {"0": "j-worker-0.ns.svc.a.b:2222"}, "ps": None}, "worker", 0),
    ),
    "a dynamic server knows only itself": (
        World(TensorFlow, PS=2, **DYNAMIC),
        "ps-0",
        tf({"worker": {}, "ps": [PS]}, "ps", 0),
    ),
    "XGBoost lists its workers for LightGBM": (
        World(XGBoost, Master=1, Worker=2),
        "worker-0",
        "MASTER_PORT=9999 MASTER_ADDR=j-master-0 WORLD_SIZE=3 RANK=1 PYTHONUNBUFFERED=1 "
        "WORKER_PORT=9999 WORKER_ADDRS=j-worker-0,j-worker-1",
    ),
    "an MXNet worker finds the scheduler": (
        World(MXNet, Worker=1, Scheduler=1),
        "worker-0",
        'MX_CONFIG={"cluster":{"scheduler":[{"url":"j-scheduler-0","port":9091}],'
        '"worker":[{"url":"j-worker-0","port":9091}]},"labels":{"scheduler":"","worker":""},'
        '"task":{"type":"worker","index":0}} DMLC_PS_ROOT_PORT=9091 DMLC_PS_ROOT_URI=j-scheduler-0 '
        "DMLC_NUM_SERVER=0 DMLC_NUM_WORKER=1 DMLC_ROLE=worker DMLC_USE_KUBERNETES=1 "
        "DMLC_WORKER_ID=0",
    ),
    "JAX's coordinator is worker 0": (
        World(JAX, Worker=2),
        "worker-1",
        "PYTHONUNBUFFERED=1 COORDINATOR_PORT=6666 COORDINATOR_ADDRESS=j-worker-0 NUM_PROCESSES=2 "
        "PROCESS_ID=1",
    ),
    "a Paddle trainer finds the master": (
        World(Paddle, Master=1, Worker=1),
        "worker-0",
        "PYTHONUNBUFFERED=1 PADDLE_JOB_ID=j PADDLE_NNODES=2 PADDLE_MASTER=j-master-0:36543 "
        "PADDLE_TRAINER_NUM=1",
    ),
    "Paddle's lead finds its own address": (
        World(Paddle, Worker=2),
        "worker-0",
        {
            "PYTHONUNBUFFERED": "1",
            "PADDLE_JOB_ID": "j",
            "PADDLE_NNODES": "2",
            "POD_IP_DUMMY": {"fieldRef": {"fieldPath": "status.podIP"}},
            "PADDLE_MASTER": "$(POD_IP_DUMMY):36543",
        },
    ),
    "an MPI launcher keeps its own choice of bootstrap, and sees no GPU": (
        World(MPI, Launcher=replicas(MPI, env=[{"name": "I_MPI_HYDRA_BOOTSTRAP", "value": "x"}])),
        "launcher",
        "OMPI_MCA_plm_rsh_agent=/etc/mpi/kubexec.sh "
        "OMPI_MCA_orte_default_hostfile=/etc/mpi/hostfile "
        "PRTE_MCA_plm_ssh_agent=/etc/mpi/kubexec.sh "
        "PRTE_MCA_prte_default_hostfile=/etc/mpi/hostfile PRTE_MCA_plm_ssh_no_tree_spawn=1 "
        "I_MPI_HYDRA_BOOTSTRAP_EXEC=/etc/mpi/kubexec.sh NVIDIA_VISIBLE_DEVICES= "
        "NVIDIA_DRIVER_CAPABILITIES= I_MPI_HYDRA_BOOTSTRAP=x",
    ),
}


@pytest.mark.parametrize(("world", "pod", "expected"), ENVS.values(), ids=ENVS.keys())
def test_env(world, pod, expected):
    if isinstance(expected, str):
        expected = dict(each.split("=", 1) for each in expected.split())
    assert list(env_of(world.settle().get(pod)).items()) == list(expected.items())


@pytest.mark.parametrize(
    ("resources", "processes"),
    [
        ({}, "1"),
        ({"requests": {"cpu": "500m"}}, "1"),
        ({"requests": {"cpu": 2.5}}, "2"),
        ({"requests": {"cpu": 2}, "limits": {"cpu": "4"}}, "4"),
        ({"limits": {"cpu": 8, "nvidia.com/gpu": 2}}, "auto"),
        ({"limits": {"cpu": 8, "nvidia.com/gpu": 0}}, "8"),
    ],
)
def test_without_a_gpu_auto_is_the_pods_own_cpus(resources, processes):
    world = World(PyTorch, Master=replicas(PyTorch, resources=resources), Worker=1).settle()
    env = env_of(world.get("master-0"))
    assert (env["PET_NPROC_PER_NODE"], env["WORLD_SIZE"]) == (processes, "2")


@pytest.mark.parametrize(
    ("framework", "types", "masters"),
    [
        (PyTorch, {"Master": 1, "Worker": 2}, ["master-0"]),
        (PyTorch, {"Worker": 2}, ["worker-0"]),
        (TensorFlow, {"Worker": 2, "Chief": 1}, ["chief-0"]),
        (TensorFlow, {"PS": 1, "Worker": 2}, ["worker-0"]),
        (XGBoost, {"Master": 1, "Worker": 1}, ["master-0"]),
        (MXNet, {"Scheduler": 1, "Server": 2, "Worker": 1}, ["server-0", "server-1"]),
        (JAX, {"Worker": 2}, ["worker-0"]),
        (Paddle, {"Worker": 2}, ["worker-0"]),
        (MPI, {"Launcher": 1, "Worker": 1}, ["launcher"]),
    ],
)
def test_the_sdk_finds_a_master_to_read_logs_from(framework, types, masters):
    world = World(framework, **types).start()
    assert [n for n in world.names() if ROLE_LABEL in world.get(n)["metadata"]["labels"]] == masters


def test_a_pod_keeps_its_template_and_its_service_selects_it_alone():
    worker = replicas(TensorFlow, 2, "ExitCode", ports=[{"containerPort": 6006}], resources=None)
    worker["template"]["spec"]["containers"].append({"name": "sidecar", "image": "image"})
    labels = {"team": "a", INDEX_LABEL: "9"}
    worker["template"]["metadata"] = {"name": "x", "labels": labels, "annotations": {"a": "b"}}
    world = World(TensorFlow, Worker=worker).settle()

    pod, service = world.get("worker-1"), world.get("worker-1", SERVICE)
    ours = {
        "training.kubeflow.org/job-name": "j",
        "training.kubeflow.org/operator-name": "tfjob-controller",
        "training.kubeflow.org/replica-type": "worker",
        "training.kubeflow.org/replica-index": "1",
    }
    assert pod["metadata"]["labels"] == ours | {"team": "a"}
    assert pod["metadata"]["annotations"] == {"a": "b"}
    owner = {"apiVersion": "kubeflow.org/v1", "kind": "TFJob", "name": "j", "uid": "J"}
    for child in pod, service:
        (reference,) = child["metadata"]["ownerReferences"]
        assert reference == owner | {"controller": True, "blockOwnerDeletion": True}
    assert pod["spec"]["restartPolicy"] == "Never"
    assert pod["spec"]["containers"][0]["ports"][1] == {"name": "tfjob-port", "containerPort": 2222}
    assert env_of(pod, container=1) == {}
    assert service["metadata"]["labels"] == service["spec"]["selector"] == ours
    assert service["spec"]["clusterIP"] == "None"
    ports = [(each["name"], each["port"]) for each in service["spec"]["ports"]]
    assert ports == [("tcp-6006", 6006), ("tfjob-port", 2222)]


def test_our_variables_come_first_and_once_and_a_clash_is_reported_once():
    env = [{"name": "OUT", "value": "/$(RANK)"}, {"name": "MASTER_ADDR", "value": "localhost"}]
    master = replicas(PyTorch, env=[*env, {"name": "PYTHONUNBUFFERED", "value": "1"}])
    master["template"]["spec"]["restartPolicy"] = "Always"
    world = World(PyTorch, Master=master).start()

    names = [each["name"] for each in world.get("master-0")["spec"]["containers"][0]["env"]]
    assert (names[-1], len(names)) == ("OUT", len(set(names)))
    assert env_of(world.get("master-0"))["MASTER_ADDR"] == "j-master-0"
    overridden, clash = (event for event in world.events if event.warning)
    assert overridden.reason == "SetPodTemplateRestartPolicy"
    assert clash.message.endswith("sets MASTER_ADDR, which the operator overrides")


@pytest.mark.parametrize("framework", [PyTorch, XGBoost])
def test_workers_wait_for_their_master_unless_that_is_turned_off(framework):
    world = World(framework, Master=1, Worker=1).settle()
    (wait,) = world.get("worker-0")["spec"]["initContainers"]
    assert (wait["name"], wait["image"]) == (f"init-{framework.framework}", "alpine:3.10")
    assert "j-master-0" in wait["command"][-1]
    assert "initContainers" not in world.get("master-0")["spec"]
    world = World(framework, Master=1, Worker=1, flags={"pytorch_init_container_max_tries": 0})
    assert "initContainers" not in world.settle().get("worker-0")["spec"]


def test_an_administrator_can_replace_the_wait(tmp_path):
    path = tmp_path / "wait.yaml"
    text = "- image: {{.InitContainerImage}}\r\n  args: [{{ .MasterAddr }}, '{{.MaxTries}}']\r\n"
    path.write_text(text, encoding="utf-8-sig")
    flags = {"pytorch_init_container_template_file": path}
    pod = World(PyTorch, Master=1, Worker=1, flags=flags).settle().get("worker-0")
    assert pod["spec"]["initContainers"] == [
        {"image": "alpine:3.10", "args": ["j-master-0", "100"]}
    ]

    for text, cause in ("a: b", "must be a YAML list"), ("- {{.Port}}", "unknown placeholder"):
        path.write_text(text)
        with pytest.raises(FarshoreError, match=cause):
            TrainingSettings(**flags)


def test_the_autoscaler_follows_the_policy_and_goes_when_the_job_pauses_or_ends():
    world = World(PyTorch, Worker=2, elasticPolicy={"maxReplicas": 3, "metrics": METRICS}).start()
    target = {"apiVersion": "kubeflow.org/v1", "kind": "PyTorchJob", "name": "j"}
    spec = {"scaleTargetRef": target, "minReplicas": 3, "maxReplicas": 3, "metrics": METRICS}
    assert world.get("j", AUTOSCALER)["spec"] == spec
    world.edit(elasticPolicy={"minReplicas": 1})
    world.get("j", AUTOSCALER)["spec"]["maxReplicas"] = 99
    assert world.settle().get("j", AUTOSCALER)["spec"] == spec | {"minReplicas": 1}

    assert world.edit(runPolicy={"suspend": True}).names(AUTOSCALER) == []
    assert world.edit(runPolicy={"suspend": False}).names(AUTOSCALER) == ["j"]
    assert world.report("worker-1", "Succeeded").names(AUTOSCALER) == []


def test_an_mpi_launcher_starts_once_its_workers_run_and_may_enter_only_them():
    world = World(MPI, Launcher=1, Worker=2, slotsPerWorker=4, mainContainer="mpi").settle()

    def discovered():
        script = world.get("config", CONFIG_MAP)["data"]["discover_hosts.sh"]
        return subprocess.check_output(["sh", "-c", script], text=True).split()

    assert world.report("worker-1", "Running").names() == ["worker-0", "worker-1"]
    assert discovered() == ["j-worker-1:4"]
    launcher = world.report("worker-0", "Running").get("launcher")
    assert discovered() == ["j-worker-0:4", "j-worker-1:4"]
    files = world.get("config", CONFIG_MAP)["data"]
    assert files["hostfile"] == "j-worker-0 slots=4\nj-worker-1 slots=4\n"
    assert "--container mpi" in files["kubexec.sh"]

    assert INDEX_LABEL not in launcher["metadata"]["labels"]
    assert launcher["spec"]["serviceAccountName"] == "j-launcher"
    assert [each["name"] for each in launcher["spec"]["initContainers"]] == ["kubectl-delivery"]
    assert world.get("worker-0")["spec"]["containers"][0]["args"] == ["365d"]
    assert world.get("launcher", ROLE)["rules"][1]["resourceNames"] == ["j-worker-0", "j-worker-1"]
    assert world.names(SERVICE_ACCOUNT) == world.names(ROLE_BINDING) == ["launcher"]
    assert world.names(SERVICE) == []
    assert [rule["resources"] for rule in world.scale(0).get("launcher", ROLE)["rules"]] == [
        ["pods"]
    ]


def test_a_launcher_with_a_gpu_is_the_first_host():
    launcher = replicas(MPI, resources={"limits": {"amd.com/gpu": 1}})
    world = World(MPI, Launcher=launcher, Worker=1).start()
    assert world.get("config", CONFIG_MAP)["data"]["hostfile"].startswith("j-launcher slots=1\n")
    assert "NVIDIA_VISIBLE_DEVICES" not in env_of(world.get("launcher"))
