"""A TrainJob's plans, as values."""

import msgspec
import pytest

from farshore.domains.training.api.companions import PLUGINS_GROUP, VOLCANO_GROUP
from farshore.domains.training.api.runtime import TrainingRuntime
from farshore.domains.training.api.trainjob import TrainJob
from farshore.domains.training.plans.observed import ObservedJob
from farshore.domains.training.plans.trainjob.job import plan_train_job
from farshore.domains.training.plans.trainjob.layout import TrainJobLayout
from farshore.domains.training.plans.trainjob.policies import POD_INDEX
from farshore.domains.training.plans.trainjob.snapshot import ObservedTrainJob
from farshore.kube import config_maps
from farshore.kube.errors import Forbidden
from farshore.kube.kinds import CLAIM, CONFIG_MAP, SECRET, SERVICE
from farshore.kube.pods import POD
from tests.domains.training.world import World
from tests.support.plans import NOW, build
from tests.support.training import env_of
from tests.support.trainjob import pod_patch, replicated, runtime_spec
from tests.support.upstream import needs_upstream, upstream_manifests

NEVER = {"restartPolicy": "Never"}
NO_DNS = {"enableDNSHostnames": False}
DATASET = "dataset-initializer"
MOUNT = {"volumeMounts": [{"name": "initializer", "mountPath": "/data"}]}


class Trained(World):
    def __init__(self, runtime=None, name="j", **spec):
        super().__init__(TrainJobLayout, name=name)
        self.runtime = runtime or runtime_spec()
        self.spec = {"runtimeRef": {"name": "r"}} | spec

    @property
    def job(self):
        metadata = {"generation": self.generation, "creationTimestamp": NOW}
        return build(TrainJob, self.name, metadata=metadata, spec=self.spec, status=self.status)

    @property
    def state(self):
        return self.job.status.state, *(each.reason for each in self.job.status.conditions)

    @property
    def jobs(self):
        """The counts of each replicated job that are not zero."""
        counts = map(dict, self.status["jobsStatus"])
        return {c.pop("name"): {k: n for k, n in c.items() if n} for c in counts}

    def plan(self):
        kinds = VOLCANO_GROUP, PLUGINS_GROUP
        groups = {kind: each for kind in kinds for each in self.of(kind).values()}
        children = self.of(POD), self.of(SERVICE), groups
        seen = ObservedJob(self.framework, self.settings, *children, outcomes=self._outcomes)
        snapshot = next(iter(self.of(config_maps.CONFIG_MAP).values()), None)
        runtime = self.runtime and build(TrainingRuntime, "r", spec=self.runtime)
        return plan_train_job(self.job, ObservedTrainJob(seen, snapshot, runtime), self.now)


def nodes(count, **more):
    return {"numNodes": count} | more


def staged(**more):
    first = replicated(DATASET, DATASET, container=MOUNT)
    return runtime_spec(first, replicated(after={DATASET: "Complete"}), **more)


def mpi(**policy):
    jobs = replicated(step=None), replicated("launcher", after={"node": "Ready"})
    success = {"operator": "All", "targetReplicatedJobs": ["launcher"]}
    count = {"numNodes": policy.pop("numNodes", 1)}
    return runtime_spec(*jobs, policy={"mpi": policy} | count, successPolicy=success)


def test_a_job_has_no_condition_until_it_ends_and_counts_jobs_not_pods():
    world = Trained(trainer=nodes(2)).settle()
    assert (world.state, world.jobs) == (("Pending",), {"node": {"active": 1}})
    assert world.status["jobsStatus"][0].keys() >= {"ready", "succeeded", "failed", "suspended"}
    assert (world.start().state, world.jobs) == (("Running",), {"node": {"active": 1, "ready": 1}})
    assert world.report("node-0-0", "Succeeded").state == ("Running",)
    assert world.report("node-0-1", "Succeeded").state == ("Complete", "AllJobsCompleted")
    assert (world.jobs, world.names()) == ({"node": {"succeeded": 1}}, ["node-0-0", "node-0-1"])
    assert world.counts == {"created": 1, "successful": 1}


def test_pods_have_jobsets_names_and_one_service():
    world = Trained(trainer=nodes(2)).settle()
    pod = world.get("node-0-1")
    marks = {
        "jobset.sigs.k8s.io/jobset-name": "j",
        "jobset.sigs.k8s.io/replicatedjob-name": "node",
        "jobset.sigs.k8s.io/job-index": "0",
        "jobset.sigs.k8s.io/restart-attempt": "0",
        "batch.kubernetes.io/job-completion-index": "1",
    }
    assert marks.items() <= pod["metadata"]["annotations"].items()
    assert (marks | {"job-name": "j-node-0"}).items() <= pod["metadata"]["labels"].items()
    wanted = {"hostname": "j-node-0-1", "subdomain": "j", "restartPolicy": "OnFailure"}
    assert wanted.items() <= pod["spec"].items()
    assert world.names(SERVICE) == ["j"]
    assert world.get("j", SERVICE)["spec"]["publishNotReadyAddresses"]


def test_an_init_container_gets_the_index_too():
    pod = {"initContainers": [{"name": "shard", "env": [{"name": "A", "value": "kept"}]}]}
    (init,) = (
        Trained(runtime_spec(replicated(pod=pod)))
        .settle()
        .get("node-0-0")["spec"]["initContainers"]
    )
    index = {"name": "JOB_COMPLETION_INDEX", "valueFrom": POD_INDEX}
    assert init["env"] == [index, {"name": "A", "value": "kept"}]


def test_pods_that_need_no_names_may_have_no_service():
    world = Trained(runtime_spec(policy={}, network=NO_DNS), trainer=nodes(2)).start()
    assert (world.state, world.names(SERVICE)) == (("Running",), [])


def test_rank_zero_is_the_trainer_and_not_an_earlier_job():
    world = Trained(runtime_spec(replicated("prepare", None), replicated()))
    runtime = build(TrainingRuntime, "r", spec=world.runtime).spec
    assert TrainJobLayout(world.job, runtime, world.settings).rank_zero.name == "j-node-0-0"


def test_a_bad_edit_that_is_resumed_blocks_the_job_until_it_is_corrected():
    world = Trained().start().edit(suspend=True)
    world.edit(suspend=False, runtimePatches=[pod_patch("a/b", spec={"hostNetwork": True})])
    assert world.state == ("Blocked", "InvalidSpec")
    assert world.edit(runtimePatches=[]).start().state == ("Running",)


@pytest.mark.parametrize(("path", "mode"), [("/root/.ssh/", 0o600), ("/home/mpi/.ssh", 0o640)])
def test_only_root_reads_its_own_private_key(path, mode):
    volumes = Trained(mpi(sshAuthMountPath=path)).start().get("node-0-0")["spec"]["volumes"]
    assert volumes[0]["secret"]["items"][0]["mode"] == mode


def gpus(count):
    return {"resourcesPerNode": {"limits": {"nvidia.com/gpu": count, "cpu": "2500m"}}}


TORCH = {"PET_NODE_RANK": POD_INDEX, "PET_MASTER_ADDR": "j-node-0-0.j", "PET_MASTER_PORT": "29500"}
POLICIES = {
    "torch without a trainer": (
        "torch",
        {},
        TORCH | {"PET_NNODES": "1", "PET_NPROC_PER_NODE": "1"},
    ),
    "torch rounds CPUs up": ("torch", gpus(0), {"PET_NPROC_PER_NODE": "3"}),
    "torch with a GPU": ("torch", gpus(2), {"PET_NPROC_PER_NODE": "auto"}),
    "torch as told": ("torch", gpus(2) | {"numProcPerNode": 5}, {"PET_NPROC_PER_NODE": "5"}),
    "jax": (
        "jax",
        nodes(3),
        {"JAX_NUM_PROCESSES": "3", "JAX_COORDINATOR_ADDRESS": "j-node-0-0.j:29500"},
    ),
    "xgboost": ("xgboost", nodes(3) | gpus(2), {"DMLC_NUM_WORKER": "6", "DMLC_TASK_ID": POD_INDEX}),
}


@pytest.mark.parametrize(("policy", "trainer", "env"), POLICIES.values(), ids=POLICIES)
def test_policies_set_their_variables(policy, trainer, env):
    pod = Trained(runtime_spec(policy={policy: {}}), trainer=trainer).settle().get("node-0-0")
    assert {name: env_of(pod)[name] for name in env} == env
    assert pod["spec"]["containers"][0]["ports"] == [{"containerPort": 29500}]


def test_the_trainer_and_patches_are_merged_in_order():
    container = {
        "args": ["kept"],
        "env": [{"name": "A", "value": "old"}, {"name": "B", "value": "kept"}],
        "resources": {"limits": {"cpu": 1, "memory": "1Gi"}},
        "volumeMounts": [{"name": "a", "mountPath": "/a"}],
    }
    pod = {"nodeSelector": {"a": "0", "b": "0"}, "tolerations": [{"key": "old"}]}
    mounts = [{"name": "b", "mountPath": "/a"}, {"name": "b", "mountPath": "/b"}]
    first = {"nodeSelector": {"a": "1"}, "containers": [{"name": "node", "volumeMounts": mounts}]}
    second = {"nodeSelector": {"a": "2"}, "tolerations": [{"key": "new"}]}
    trainer = {"image": "mine", "command": ["go"], "env": [{"name": "A", "value": "new"}]}
    world = Trained(
        runtime_spec(replicated(container=container, pod=pod)),
        trainer=trainer | {"resourcesPerNode": {"limits": {"cpu": 2}}},
        runtimePatches=[pod_patch("a/1", spec=first), pod_patch("a/2", spec=second)],
    )
    made = world.settle().get("node-0-0")
    spec, (main,) = made["spec"], made["spec"]["containers"]
    assert (spec["nodeSelector"], spec["tolerations"]) == ({"a": "2", "b": "0"}, [{"key": "new"}])
    assert (main["image"], main["command"], main["args"]) == ("mine", ["go"], ["kept"])
    assert (env_of(made)["A"], env_of(made)["B"], main["volumeMounts"]) == ("new", "kept", mounts)
    assert main["resources"] == {"limits": {"cpu": 2, "memory": "1Gi"}}


@pytest.mark.parametrize(("retention", "owners"), [("Delete", 1), ("Retain", 0)])
def test_an_initializer_fills_a_claim_before_the_nodes_start(retention, owners):
    templates = [{"metadata": {"name": "initializer"}, "spec": {}}]
    claims = [{"templates": templates, "retentionPolicy": {"whenDeleted": retention}}]
    dataset = {"storageUri": "s3://b", "secretRef": {"name": "key"}}
    world = Trained(staged(volumeClaimPolicies=claims), initializer={"dataset": dataset}).start()
    pod = world.get(f"{DATASET}-0-0")
    assert (world.names(), env_of(pod)["STORAGE_URI"]) == ([f"{DATASET}-0-0"], "s3://b")
    assert pod["spec"]["containers"][0]["envFrom"] == [{"secretRef": {"name": "key"}}]
    assert pod["spec"]["volumes"][0]["persistentVolumeClaim"] == {"claimName": "initializer-j"}
    claim = world.objects[CLAIM, "initializer-j"]
    assert len(claim["metadata"].get("ownerReferences", ())) == owners
    assert "volumes" not in world.report(f"{DATASET}-0-0", "Succeeded").get("node-0-0")["spec"]


def test_suspension_frees_the_quota_last_and_resuming_leaves_no_condition():
    world = Trained(staged(), activeDeadlineSeconds=100).settle()
    world.report(f"{DATASET}-0-0", "Succeeded").start().wait(90).slow_deletion = True
    assert world.edit(suspend=True).state == ("Suspended", "Suspended")
    assert world.jobs["node"] == {"active": 1, "suspended": 1}
    assert world.remove("node-0-0").jobs == {DATASET: {"succeeded": 1}, "node": {"suspended": 1}}
    assert world.wait(500).edit(suspend=False).start().wait(99).state == ("Running",)
    assert +world.created == {f"{DATASET}-0-0": 1, "node-0-0": 2}
    assert world.wait(1).state == ("Failed", "DeadlineExceeded")
    assert world.remove("node-0-0").jobs["node"] == {}


def test_a_job_waits_for_its_runtime_and_then_keeps_its_own_copy():
    world = Trained()
    runtime, world.runtime = world.runtime, None
    assert (world.settle().state, world.names()) == (("Blocked", "RuntimeNotFound"), [])
    world.runtime = runtime
    assert world.start().state == ("Running",)
    for world.runtime in runtime_spec(replicated(container={"image": "edited"})), None:
        pod = world.remove("node-0-0").start().get("node-0-0")
        assert (pod["spec"]["containers"][0]["image"], world.state) == ("image", ("Running",))


def test_a_refused_pod_blocks_the_job_until_it_is_allowed():
    world = Trained()
    world.refusals["create Pod j-node-0-0"] = Forbidden(403, "exceeded quota")
    assert world.settle().state == ("Blocked", "FailedCreatePod")
    world.refusals.clear()
    assert world.start().state == ("Running",)


def test_under_never_a_pod_is_replaced_until_failures_exceed_the_limit_and_that_is_final():
    world = Trained(runtime_spec(replicated(pod=NEVER, backoffLimit=1)), trainer=nodes(2)).start()
    world.report("node-0-0", "Failed", disrupted=True).start()
    assert world.report("node-0-0", "Failed").wait(1).start().state == ("Running",)
    assert world.report("node-0-0", "Failed", 3).state == ("Failed", "FailedJobs")
    assert "j-node-0-0 failed: container node exited with code 3" in world.message
    assert (world.names(), world.jobs) == (["node-0-0"], {"node": {"failed": 1}})
    assert (world.remove("node-0-0").names(), world.state[0]) == ([], "Failed")


def test_a_pod_that_crashes_up_to_the_limit_is_stopped_and_keeps_its_log():
    world = Trained(runtime_spec(replicated(backoffLimit=2)), trainer=nodes(2)).start()
    assert world.report("node-0-1", "Running", restarts=1).state == ("Running",)
    assert world.report("node-0-1", "Running", restarts=2).state == ("Failed", "FailedJobs")
    assert world.message.endswith("j-node-0-1 crashed")
    assert world.names() == ["node-0-1"]
    assert world.get("node-0-1")["spec"]["activeDeadlineSeconds"] == 1


def rule(action, **more):
    return [{"name": "r", "action": action} | more]


@pytest.mark.parametrize(
    ("rules", "states"),
    [
        ([], ["Restarting", "ReachedMaxRestarts"]),
        (rule("FailJobSet"), ["FailJobSetFailurePolicyAction"]),
        (rule("FailJobSet", onJobFailureReasons=["DeadlineExceeded"]), ["Restarting"]),
        (rule("RestartJobSetAndIgnoreMaxRestarts"), ["Restarting"] * 3),
    ],
)
def test_a_failure_policy_replaces_all_pods(rules, states):
    policy = {"maxRestarts": 1, "rules": rules}
    runtime = runtime_spec(replicated(pod=NEVER, backoffLimit=0), failurePolicy=policy)
    world = Trained(runtime, trainer=nodes(2))
    for attempt, state in enumerate(states):
        labels = world.wait(60).start().get("node-0-1")["metadata"]["labels"]
        assert labels["jobset.sigs.k8s.io/restart-attempt"] == str(attempt)
        assert world.report("node-0-0", "Failed").state[-1] == state


def test_any_of_several_jobs_may_be_enough_and_the_time_to_live_removes_only_children():
    jobs = replicated("a", None) | {"replicas": 2}, replicated("b", None)
    runtime = runtime_spec(
        *jobs,
        successPolicy={"operator": "Any", "targetReplicatedJobs": ["a"]},
        startupPolicy={"startupPolicyOrder": "InOrder"},
        ttlSecondsAfterFinished=5,
    )
    world = Trained(runtime).settle()
    assert world.names() == ["a-0-0", "a-1-0"]
    assert world.start().report("b-0-0", "Succeeded").state == ("Running",)
    assert world.report("a-1-0", "Succeeded").names() == ["a-1-0", "b-0-0"]
    assert (world.wait(5).names(), world.names(SERVICE), world.state[0]) == ([], [], "Complete")


@pytest.mark.parametrize(
    ("runtime", "hosts"),
    [
        (mpi(runLauncherAsNode=True), ["launcher-0-0"]),
        (mpi(runLauncherAsNode=True, numNodes=2), ["node-0-0", "launcher-0-0"]),
        (mpi(numNodes=2), ["node-0-0", "node-0-1"]),
    ],
)
def test_mpi_has_one_launcher_and_as_many_nodes_as_were_asked_for(runtime, hosts):
    world = Trained(runtime, trainer=gpus(4)).start()
    assert world.names() == sorted({"launcher-0-0", *hosts})
    hostfile = world.get("mpi-hostfile", CONFIG_MAP)["data"]["hostfile"]
    assert hostfile.splitlines() == [f"j-{host}.j slots=4" for host in hosts]
    env = env_of(world.get("launcher-0-0"))
    assert env["PRTE_MCA_prte_default_hostfile"] == env["OMPI_MCA_orte_default_hostfile"]
    assert (env["PRTE_MCA_prte_keep_fqdn_hostnames"] == "false") == ("launcher-0-0" in hosts)
    assert world.names(SECRET) == ["mpi-ssh-auth"]
    assert world.report("launcher-0-0", "Succeeded").names() == ["launcher-0-0"]
    assert world.state[0] == "Complete"


def test_a_pod_group_counts_only_the_pods_that_start_together():
    world = Trained(staged(groups={"coscheduling": {}}), trainer=nodes(4) | gpus(1)).start()
    assert world.get("j", PLUGINS_GROUP)["spec"]["minMember"] == 1
    spec = world.report(f"{DATASET}-0-0", "Succeeded").get("j", PLUGINS_GROUP)["spec"]
    assert (spec["minMember"], spec["minResources"]["nvidia.com/gpu"]) == (4, "4")
    pod = world.get("node-0-0")
    assert pod["metadata"]["labels"]["scheduling.x-k8s.io/pod-group"] == "j"
    assert "schedulerName" not in pod["spec"]


def test_no_pod_is_created_until_volcano_admits_the_group():
    runtime = runtime_spec(groups={"volcano": {"networkTopology": {"mode": "hard"}}})
    runtime["template"]["metadata"] = {"annotations": {"scheduling.volcano.sh/queue-name": "q"}}
    world = Trained(runtime).settle()
    group = world.get("j", VOLCANO_GROUP)
    assert (world.state, world.names()) == (("Blocked", "Queued"), [])
    assert (group["spec"]["queue"], group["spec"]["networkTopology"]) == ("q", {"mode": "hard"})
    group["status"] = {"phase": "Inqueue"}
    assert world.start().state == ("Running",)


def test_a_job_of_another_controller_gets_no_pods():
    assert Trained(managedBy="kueue.x-k8s.io/multikueue").settle().status == {}
    world = Trained()
    world.status = {"jobsStatus": [{"name": "node", "active": 1}]}
    assert (world.settle().state, world.objects) == ((None, "ManagedByJobSet"), {})


def patched(job="node", **pod):
    return Trained(runtimePatches=[pod_patch("a/b", job, spec=pod)])


REFUSED = {
    "mlPolicy.flux": Trained(runtime_spec(policy={"flux": {}})),
    "coordinator": Trained(runtime_spec(coordinator={})),
    "enableDNSHostnames cannot": Trained(runtime_spec(network=NO_DNS), trainer=nodes(2)),
    "podFailurePolicy": Trained(runtime_spec(replicated(podFailurePolicy={}))),
    "backoffLimitPerIndex": Trained(runtime_spec(replicated(backoffLimitPerIndex=0))),
    "NonIndexed": Trained(runtime_spec(replicated(completionMode="NonIndexed"))),
    "InPlaceRestart": Trained(runtime_spec(failurePolicy={"restartStrategy": "InPlaceRestart"})),
    "RestartJob is": Trained(runtime_spec(failurePolicy={"rules": rule("RestartJob")})),
    "no earlier job": Trained(runtime_spec(replicated(after={"node": "Ready"}))),
    "replicas must be 1": Trained(runtime_spec(replicated() | {"replicas": 2})),
    "needs a container node": Trained(runtime_spec(replicated(container={"name": "x"}))),
    "may not set PET_NNODES": Trained(trainer={"env": [{"name": "PET_NNODES", "value": "9"}]}),
    "in the job node has no name": Trained(trainer={"env": [{"value": "9"}]}),
    "tune run": Trained(trainer={"command": ["tune", "run"]}),
    "more than 10,000": Trained(mpi(), trainer=nodes(2**31 - 1)),
    "needs a job model-initializer": Trained(initializer={"model": {}}),
    "needs a job other": patched("other"),
    "may not patch hostNetwork": patched(hostNetwork=True),
    "may not set env": patched(containers=[{"name": "node", "env": [{"name": "A"}]}]),
    "metadata.name is too long": Trained(name="j" * 60),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_what_is_not_carried_out_is_refused_by_name(cause):
    world = REFUSED[cause].settle()
    assert (world.state, world.objects) == (("Failed", "InvalidSpec"), {})
    assert cause in world.message


def test_a_crash_between_any_two_writes_changes_no_outcome():
    def life(writes):
        world = Trained(staged(failurePolicy={"maxRestarts": 1}), trainer=nodes(2))
        for name, *state in [
            (f"{DATASET}-0-0", "Succeeded"),
            ("node-0-0", "Running", None, 6),
            (f"{DATASET}-0-0", "Succeeded"),
            *((f"node-0-{index}", "Succeeded") for index in range(2)),
        ]:
            world.step(writes)
            world.settle().wait(2).mark(name, *state)
        return world.settle().state, world.created, world.job.status.restart_count

    assert life(None)[::2] == (("Complete", "AllJobsCompleted"), 1)
    assert [life(writes) for writes in range(6)] == [life(None)] * 6


@needs_upstream
def test_upstreams_runtimes_and_samples_are_accepted_or_refused():
    found = upstream_manifests("trainer/runtimes/**/*.yaml")
    found += upstream_manifests("trainer/samples/trainjob/*.yaml")
    runtimes = {m["metadata"]["name"]: m["spec"] for m in found if m["kind"].endswith("Runtime")}
    worlds = {name: Trained(spec) for name, spec in runtimes.items()}
    for job in (each for each in found if each["kind"] == "TrainJob"):
        spec = msgspec.to_builtins(job["spec"])
        worlds[job["metadata"]["name"]] = Trained(runtimes[spec["runtimeRef"]["name"]], **spec)
    refused = {k: each.message for k, each in worlds.items() if each.settle().state[0] == "Failed"}
    assert len(worlds) == 16
    assert "mount a volume initializer" in refused.pop("multi-step-example")
    assert [name[:9] for name in refused] == ["torchtune"] * 3
    assert all("tune run" in message for message in refused.values())
