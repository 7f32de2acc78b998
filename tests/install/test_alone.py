"""Each domain on a cluster that has only its CRDs, as the account that `manifests` gives it."""

import json

import pytest
import yaml

from farshore.domains import load_domains
from farshore.install.objects import definitions_of
from farshore.kube.kinds import CRD
from tests.support.command import farshore
from tests.support.lifecycles import LIFECYCLES
from tests.support.tools import kubectl, until_established
from tests.support.world import Worlds

SHOWCASES = {
    "edge": "FederatedJob",
    "training": "PyTorchJob",
    "federation": "FederatedLearning",
    "platform": "KfDef",
    "machines": "Machine",
}


async def account_kubeconfig(cluster, path):
    config = yaml.safe_load(cluster.control_plane.kubeconfig.read_text())
    token = (await kubectl(cluster, "-n", "farshore", "create", "token", "farshore")).out
    config["users"][0]["user"] = {"token": token.strip()}
    path.write_text(json.dumps(config))
    return path


@pytest.mark.parametrize("each", load_domains(), ids=lambda domain: domain.name)
async def test_a_domain_runs_alone_in_one_namespace(each, empty, supervisor, tmp_path):
    printed = (await farshore("manifests", f"--enable={each.name}", "--watch-namespace=team")).out
    await kubectl(empty, "create", "namespace", "team")
    await kubectl(empty, "apply", "--server-side", "-f", "-", stdin=printed)
    await until_established(empty)
    await empty.control_plane.start_controllers()
    (container,) = yaml.safe_load(printed.rpartition("\n---\n")[2])["spec"]["template"]["spec"][
        "containers"
    ]
    in_a_pod = ("--own-pod", "--leader-elect", "--payload")
    flags = [flag for flag in container["args"] if not flag.startswith(in_a_pod)]

    kubeconfig = await account_kubeconfig(empty, tmp_path / "account")
    async with Worlds(empty, supervisor, each.name).new(kubeconfig, "team") as world:
        groups = {crd.name.partition(".")[2] for crd in await world.kube.client.find(CRD)}
        assert groups == {definition.kind.group for definition in definitions_of(each, ())}
        await world.start(*flags)
        await LIFECYCLES[SHOWCASES[each.name]].live(world)
        refused = {str(request) for request in world.proxy.requests if request.status == 403}
        # A tenant may not label its namespace, and the operator does without.
        assert refused <= {"GET /api/v1/namespaces/team"}

    done = await farshore("check", KUBECONFIG=empty.control_plane.kubeconfig)
    failures = [line for line in done.out.splitlines() if line.startswith("fail")]
    assert [line.partition(", with")[2] for line in failures] == [" 0 of 1 replicas ready"]
    assert f"{each.name}: system:serviceaccount:farshore:farshore has the" in done.out
