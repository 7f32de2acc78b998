"""`farshore diff`, and the example."""

import json

import yaml

from farshore.domains.platform.api import KFDEF
from tests.domains.platform.kinds import CONFIG_MAP
from tests.domains.platform.repos import an_object, config_map, crd, directory, files_in
from tests.support.command import farshore
from tests.support.manual import ROOT

EXAMPLE = ROOT / "examples" / "platform"


def saved(kube, path, spec):
    path.write_text(json.dumps(KFDEF.manifest(kube.key("kf"), spec=spec)))
    return path


def secret(password):
    return an_object("v1", "Secret", "s", stringData={"same": "hunter0", "password": password})


async def test_diff_shows_what_would_change_and_changes_nothing(platform, kube, local, tmp_path):
    async def diff(spec):
        path = saved(kube, tmp_path / "kfdef.json", spec)
        return await farshore("diff", path, KUBECONFIG=local.control_plane.kubeconfig)

    await platform.start()
    files = directory("app", config_map("a"), config_map("old"), secret("hunter1"))
    await platform.create(files)
    await platform.until("Installed")
    same = await diff(platform.spec(files))
    assert (same.code, same.out) == (0, f"KfDef {kube.namespace}/kf: no changes\n")

    custom = [crd("diff.test"), an_object("diff.test/v1", "Widget", "w")]
    gone = an_object("extensions/v1beta1", "Ingress", "i")
    changed = directory("app", config_map("a", "2\x1b[2J"), secret("hunter2"), *custom, gone)
    result = await diff(platform.spec(changed))
    lines = result.out.replace(f"{kube.namespace}/", "").splitlines()
    assert sorted(line for line in lines[:-1] if not line.startswith(" ")) == [
        "change ConfigMap a",
        "change Secret s",
        "create CustomResourceDefinition widgets.diff.test",
        "create Widget w",
        "delete ConfigMap old",
        "refused Ingress i",
    ]
    assert {"    -  key: '1'", "    +  password: (hidden, new)"} <= set(lines)
    assert result.code == 1
    assert not [each for each in ("hunter", "aHVudGVy", "\x1b") if each in result.out + result.err]
    assert (await kube.raw(CONFIG_MAP, "a"))["data"] == {"key": "1"}

    misspelt = platform.spec(files)
    misspelt["applications"][0]["kustomizeConfig"]["overlay"] = ["a"]
    result = await diff(misspelt)
    assert result.code == 2
    assert "a KfDef has no field spec.applications[0].kustomizeConfig.overlay" in result.err


async def test_the_example_installs(platform, kube):
    spec = yaml.safe_load((EXAMPLE / "kfdef.yaml").read_text())["spec"]
    spec["repos"][0]["uri"] = platform.server.publish(files_in(EXAMPLE / "manifests"))
    await platform.start()
    await kube.create(KFDEF, "kf", spec=spec)

    assert (await platform.until("Installed")).applications[0].warnings == ()
    assert (await kube.raw(CONFIG_MAP, "workspace"))["data"]["owner"] == "vision-team"
