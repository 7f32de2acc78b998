"""Builds with the real kustomize."""

import base64
import codecs
import json

import pytest

from farshore.domains.platform.api import KfDef
from farshore.domains.platform.failures import BuildFailed, SourceRefused
from farshore.domains.platform.programs import Limits
from farshore.domains.platform.rendering import stage
from farshore.domains.platform.rendering.legacy import with_parameters
from farshore.domains.platform.rendering.render import render
from farshore.domains.platform.settings import PlatformSettings
from tests.domains.platform.repos import (
    an_object,
    application,
    as_bytes,
    commit,
    config_map,
    deployment,
    directory,
    write,
)
from tests.support.plans import build

BASE = directory(
    "app/base",
    deployment("web"),
    namespace="elsewhere",
    configMapGenerator=[{"name": "params", "env": "params.env"}],
    generatorOptions={"disableNameSuffixHash": True},
) | {"app/base/params.env": "# A comment\ncolour=red\nnamespace=\nappName=\nsize=1\n"}


def named(built):
    return {each["metadata"]["name"]: each for each in built.manifests}


def parameters(**values):
    return [{"name": name, "value": value} for name, value in values.items()]


async def test_legacy_mode_fills_params_env_and_imposes_the_namespace(rendered):
    built = await rendered(BASE, parameters=parameters(colour="blue", size="", colur="green"))
    values = {"colour": "blue", "namespace": "ns", "appName": "kf", "size": "1"}
    assert named(built)["params"]["data"] == values
    assert {each["metadata"]["namespace"] for each in built.manifests} == {"ns"}
    assert built.warnings == ("no params.env has a line for the parameter colur",)


async def test_overlays_share_one_base_however_they_name_it(rendered):
    files = BASE | {
        "app/overlays/a/kustomization.yaml": {
            "bases": ["../../base"],
            "patchesStrategicMerge": ["no-namesake.yaml"],
            "commonAnnotations": {"by": "a", "a": "yes"},
            "nameprefix": "a-",
            "namespace": "dropped",
        },
        "app/overlays/a/no-namesake.yaml": deployment("web", image="app:2"),
        "app/overlays/b/kustomization.yaml": {
            "resources": ["../../base"],
            "commonAnnotations": {"by": "b"},
            "namePrefix": "b-",
            "replicas": [{"name": "web", "count": 3}],
            "patches": [{"path": "patch.yaml", "target": {"kind": "Deployment"}}],
            "configMapGenerator": [
                {"name": "params", "behavior": "merge", "files": ["notes.txt", "k=notes.txt"]}
            ],
        },
        "app/overlays/b/patch.yaml": "- {op: add, path: /spec/paused, value: true}",
        "app/overlays/b/notes.txt": "not = an env file\n",
    }
    built = await rendered(files, overlays=["a", "b"], parameters=parameters(namespace="given"))

    web, params = named(built)["a-web"], named(built)["a-params"]
    assert web["spec"]["template"]["spec"]["containers"][0]["image"] == "app:2"
    assert (web["spec"]["replicas"], web["spec"]["paused"]) == (3, True)
    assert web["metadata"]["annotations"] == {"by": "b", "a": "yes"}
    assert web["metadata"]["namespace"] == "given"
    assert params["data"]["notes.txt"] == params["data"]["k"] == "not = an env file\n"
    assert built.warnings == (
        "namespace in overlays/a has no effect in Legacy mode",
        "namePrefix in overlays/b has no effect: an earlier overlay sets it",
    )


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_params_env_is_read_whatever_its_lines_end_in(end):
    content = end.join([b"a=1", b"b=x=y", b"namespace="])
    assert (
        with_parameters(content, {"a": "2"}, build(KfDef, "kf"))[0] == b"a=2\nb=x=y\nnamespace=ns"
    )


def test_a_generated_name_is_stable_for_one_kfdef():
    def name(kfdef):
        return with_parameters(b"generateName=", {"generateName": "run-"}, build(KfDef, kfdef))[0]

    assert name("a") == name("a") != name("b")
    assert len(name("a")) == len("generateName=run-") + 8


@pytest.mark.parametrize("config", [{"name": "kubeflow-apps"}, {"name": "a", "mode": "InPlace"}])
async def test_the_other_modes_impose_nothing_and_report_what_they_ignore(rendered, config):
    given = application(path="app/base", overlays=["x"], **config)
    built = await rendered(BASE, given)
    assert named(built)["web"]["metadata"]["namespace"] == "elsewhere"
    mode = config.get("mode", "Stack")
    assert built.warnings == (f"overlays have no effect, because it is built in {mode} mode",)


async def test_namespace_objects_keep_their_names_except_in_place(rendered):
    subject = {"kind": "ServiceAccount", "name": "robot"}
    binding = an_object("rbac.authorization.k8s.io/v1", "RoleBinding", "b", subjects=[subject])
    objects = [
        an_object("v1", "ServiceAccount", "robot"),
        binding,
        an_object("v1", "Namespace", "x"),
    ]
    second = an_object("v1", "Namespace", "y")

    built = named(await rendered(directory("app/base", *objects, second, namespace="inner")))
    assert built.keys() == {"robot", "b", "x", "y"}
    assert built["robot"]["metadata"]["namespace"] == built["b"]["subjects"][0]["namespace"] == "ns"
    in_place = await rendered(directory("app", *objects, namespace="inner"), mode="InPlace")
    assert named(in_place).keys() == {"robot", "b", "inner"}


async def test_configurations_for_kustomize_3_still_work(rendered):
    thing = an_object("a.test/v1", "Thing", "t", spec={"items": [{"args": ["a", "$(KEY)"]}]})
    source = {"apiVersion": "v1", "kind": "ConfigMap", "name": "c"}
    variable = {"name": "KEY", "objref": source, "fieldref": {"fieldpath": "data.key"}}
    field = {
        "path": "spec/items/0/args/1",
        "kind": "Thing",
        "apiGroup": "a.test",
        "apiVersion": "v1",
    }
    files = directory(
        "app", thing, config_map("c", "v"), vars=[variable], configurations=["c.yaml"]
    )
    built = await rendered(files | {"app/c.yaml": {"varReference": [field]}})
    assert named(built)["t"]["spec"]["items"] == [{"args": ["a", "v"]}]


async def test_paths_and_keys_that_kustomize_3_passed_over_are_dropped_with_a_warning(rendered):
    source = {"apiVersion": "v1", "kind": "ConfigMap", "name": "c"}
    variable = {"name": "KEY", "objref": source, "fieldref": {"fieldpath": "data.key"}}
    user = config_map("user", "$(KEY)", metadata={"labels": {"a": "$(KEY)"}})
    paths = ["metadata/labels/*", "data/*", "data//key"]
    fields = [{"kind": "ConfigMap", "path": path, "name": "stray"} for path in paths]
    files = directory(
        "app", user, config_map("c", "v"), vars=[variable], configurations=["c.yaml"], inventory={}
    )
    built = await rendered(files | {"app/c.yaml": {"varReference": fields, "vars": []}})
    assert named(built)["user"]["metadata"]["labels"] == {"a": "v"}  # By a built-in path.
    assert named(built)["user"]["data"] == {"key": "$(KEY)"}
    where = "in a configuration of app,"
    assert built.warnings == (
        "in app, inventory has no effect",
        f"{where} vars has no effect",
        *(f"{where} the path {path} under varReference matches no field" for path in paths),
    )


async def test_yaml_is_read_as_kustomize_3_read_it(rendered):
    head = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"
    files = {
        "app/kustomization.yaml": {
            "resources": ["a.yaml", "../empty"],
            "patchesStrategicMerge": ["patch.yaml"],
            "configMapGenerator": [{"name": "b", "files": ["a.yaml"]}],
            "generatorOptions": {"disableNameSuffixHash": True},
        },
        "app/a.yaml": head
        + "data: {lost: a}\ndata: {9000: a, day: 2020-01-02, n: '1e3', y: yes}\n",
        "app/patch.yaml": head + "data: {9001: b}\n",
        "empty/kustomization.yaml": "# Nothing yet.\n",
    }
    built = await rendered(files)
    data = {"9000": "a", "9001": "b", "day": "2020-01-02", "n": "1e3", "y": "yes"}
    assert named(built)["a"]["data"] == data
    assert named(built)["b"]["data"] == {"a.yaml": files["app/a.yaml"]}
    assert built.warnings == ("in app/a.yaml, line 5 repeats a key, and the last value is used",)


def patcher(path, name="p"):
    return an_object("builtin", "PatchTransformer", name, path=path)


async def test_anything_in_the_repo_may_be_named_from_anywhere_in_it(rendered):
    fields = {
        "Resources": ["../shared/a.yaml", "../shared/b.yaml"],
        "components": ["../part"],
        "transformers": ["../plugins", json.dumps(patcher("../shared/b-patch.yaml", "q"))],
    }
    files = directory("plugins", patcher("../shared/a-patch.yaml")) | {
        "app/kustomization.yml": fields,
        "part/kustomization.yaml": {"kind": "Component", "nameSuffix": "-x"},
        **{f"shared/{name}.yaml": config_map(name) for name in "ab"},
        **{f"shared/{name}-patch.yaml": config_map(name, "patched") for name in "ab"},
    }
    built = named(await rendered(files, mode="InPlace"))
    assert {name: each["data"]["key"] for name, each in built.items()} == {
        "a-x": "patched",
        "b-x": "patched",
    }


WAYS_OUT = {
    "a resource": lambda path: {"resources": [path]},
    "a field in capitals": lambda path: {"PATCHES": [{"PATH": path}]},
    "a generator's file": lambda path: {"secretGenerator": [{"name": "s", "files": [f"k={path}"]}]},
    "a generator's env": lambda path: {"configMapGenerator": [{"name": "s", "env": path}]},
    "a replacement": lambda path: {"replacements": [{"path": path}]},
    "a schema": lambda path: {"openapi": {"path": path}},
    "a plugin": lambda path: {"transformers": [json.dumps(patcher(path))]},
}


@pytest.mark.parametrize("naming", WAYS_OUT.values(), ids=WAYS_OUT.keys())
async def test_a_build_reads_nothing_outside_its_repo(rendered, server, tmp_path, naming):
    private = write(tmp_path, {"private.yaml": config_map("private")}) / "private.yaml"
    for path in (str(private), "../" * 20 + str(private)):
        with pytest.raises(BuildFailed, match="is outside the repo"):
            await rendered({"app/kustomization.yaml": naming(path)})
    with pytest.raises(SourceRefused, match="needs --allow-remote-bases"):
        await rendered({"app/kustomization.yaml": naming(f"{server.url}/remote.yaml")})
    assert {path for path, _ in server.requests} == {"/repo.tar.gz"}


async def test_a_link_in_a_local_directory_may_not_leave_it(tmp_path, own_cache):
    repo = write(tmp_path / "repo", {"app/kustomization.yaml": {"resources": ["a.yaml"]}})
    (repo / "app/a.yaml").symlink_to(write(tmp_path, {"a.yaml": config_map("a")}) / "a.yaml")
    spec = {"repos": [{"name": "repo", "uri": str(repo)}], "applications": [application("app")]}
    with pytest.raises(BuildFailed, match=r"app/a\.yaml is a link that leaves the repo"):
        await render(
            build(KfDef, "kf", spec=spec), None, PlatformSettings(allow_local_source=(repo,))
        )


async def test_remote_bases_are_fetched_when_allowed_and_under_the_allow_list(
    rendered, server, tmp_path
):
    commit(tmp_path / "r.git", directory("deep/base", config_map("from-git")))
    server.files["/a.yaml"] = as_bytes(config_map("from-http"))
    bases = [f"{server.url}/r.git//deep/base?ref=main", f"{server.url}/a.yaml"]
    files = {"app/kustomization.yaml": {"resources": bases}}

    built = await rendered(files, settings=PlatformSettings(allow_remote_bases=True))
    assert named(built).keys() == {"from-git", "from-http"}
    narrow = PlatformSettings(allow_remote_bases=True, allow_source=(f"{server.url}/repo.tar.gz",))
    with pytest.raises(SourceRefused, match=r"r\.git is not under any --allow-source"):
        await rendered(files, settings=narrow)


BOMB = "\n".join(["a0: &a0 x", *(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]" for n in range(12))])
BROKEN = {
    "kustomize: .*unable to parse SM or JSON patch": directory(
        "app", config_map("a"), patches=[{"patch": "- 1\n- 2"}]
    ),
    "the repo has no directory app": {"other/kustomization.yaml": {}},
    "the repo has no kustomization.yaml in app": {"app/a.yaml": "", "b": ""},
    "the repo has no file app/a.yaml": {"app/kustomization.yaml": {"resources": ["a.yaml"]}},
    r"app/kustomization.yaml is not valid YAML \(line 2\)": {"app/kustomization.yaml": "a: b\n\tc"},
    "app/kustomization.yaml is not valid YAML$": {"app/kustomization.yaml": "[" * 5000},
    "app/kustomization.yaml is refused: its aliases expand": {"app/kustomization.yaml": BOMB},
    "app includes itself": {
        "app/kustomization.yaml": {"resources": ["../b"]},
        "b/kustomization.yaml": {"resources": ["../app"]},
    },
    'kustomize: .*unknown field "resourcez"': directory("app", config_map("a"), resourcez=[]),
    "kustomize: .*'app/objects.yaml'.*missing metadata.name": directory(
        "app", {"apiVersion": "v1", "kind": "ConfigMap"}
    ),
    "ConfigMap a has no valid apiVersion": directory(
        "app", config_map("a") | {"apiVersion": "a/../b"}
    ),
}


@pytest.mark.parametrize("cause", BROKEN)
async def test_a_failed_build_names_its_application_and_cause(rendered, cause):
    with pytest.raises(BuildFailed, match=f"^application app: .*{cause}") as failure:
        await rendered(BROKEN[cause])
    assert failure.value.application == "app"


async def test_an_unknown_overlay_is_an_error(rendered):
    with pytest.raises(BuildFailed, match="app has no overlay istio"):
        await rendered(BASE, overlays=["istio"])


@pytest.mark.parametrize(
    ("limits", "cause"),
    [({"memory": 2**20}, "needed more than 1 MiB of memory"), ({"seconds": 0}, "took more than")],
)
async def test_kustomize_is_stopped_at_its_limits(rendered, monkeypatch, limits, cause):
    monkeypatch.setattr(stage, "LIMITS", Limits(disk=2**30, **limits))
    with pytest.raises(BuildFailed, match=f"kustomize {cause}"):
        await rendered(directory("app", *(config_map(f"c{n}") for n in range(1500))))


MARKER = "hunter2-is-the-marker"
SECRET = an_object("v1", "Secret", "s", stringData={"password": MARKER})
LEAKY = {
    "a patch with no target": directory("app", config_map("a"), patches=[{"path": "p.yaml"}])
    | {"app/p.yaml": SECRET},
    "a patch that does not parse": directory(
        "app", SECRET, patches=[{"patch": f"kind: Secret\nstringData:\n  a: [{MARKER}"}]
    ),
    "a literal with no key": directory(
        "app", config_map("a"), secretGenerator=[{"name": "s", "literals": [MARKER]}]
    ),
    "an env file that is not UTF-8": directory(
        "app", config_map("a"), secretGenerator=[{"name": "s", "envs": ["s.env"]}]
    )
    | {"app/s.env": f"a={MARKER}".encode() + b"\xff"},
    "a value that is read as an alias": directory(
        "app", config_map("a"), patches=[{"path": "p.yaml"}]
    )
    | {"app/p.yaml": f"kind: Secret\nstringData:\n  a: *{MARKER}\n"},
    "a JSON patch that does not parse": directory(
        "app", SECRET, patches=[{"path": "p.yaml", "target": {"name": "s"}}]
    )
    | {"app/p.yaml": f"- op: add\n  path: /stringData/a\n  value: *{MARKER}\n"},
    "a Secret with no name": directory("app", SECRET | {"metadata": {}}),
}


@pytest.mark.parametrize("files", LEAKY.values(), ids=LEAKY.keys())
async def test_kustomizes_complaints_do_not_quote_secrets(rendered, files):
    with pytest.raises(BuildFailed, match="kustomize: ") as failure:
        await rendered(files)
    forms = ["hunter2", base64.b64encode(b"hunter").decode(), "104 117 110", "68756e74"]
    assert not [form for form in forms if form in str(failure.value)]


async def test_files_as_windows_saves_them_give_the_same_objects(rendered):
    saved = {
        name: codecs.BOM_UTF8 + as_bytes(content).replace(b"\n", b"\r\n")
        for name, content in BASE.items()
    }
    assert await rendered(saved) == await rendered(BASE)


async def test_values_come_through_as_kubernetes_would_read_them(rendered):
    text = """{apiVersion: a.test/v1, kind: T, metadata: {name: t},
               spec: ["12:30", "2024-01-02", "=", "on", "1e-05", 0.00001, 12345678901, "é ✓"]}"""
    built = await rendered(directory("app") | {"app/objects.yaml": text})
    expected = ["12:30", "2024-01-02", "=", "on", "1e-05", 0.00001, 12345678901, "é ✓"]
    assert built.manifests[0]["spec"] == expected
