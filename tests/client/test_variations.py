import pytest

from farshore.client.lint import schema_problems
from farshore.client.manifests import read_manifests
from farshore.client.variations import Typed, varied
from farshore.core.errors import FarshoreError
from tests.support.edge import FEDERATED_JOB

MANIFESTS = """
apiVersion: v1
kind: ConfigMap
metadata: {name: other}
---
apiVersion: VERSION
kind: FederatedJob
metadata: {name: job}
spec:
  experimentId: "7"
  kOfN: 2
  hyperparams: &shared {lr: 0.1, layers: [8, 8]}
  aggregator: {config: *shared}
"""


@pytest.fixture
def vary(tmp_path):
    path = tmp_path / "job.yaml"
    path.write_text(MANIFESTS.replace("VERSION", FEDERATED_JOB.api_version))

    def vary(*changes, name=""):
        fields = {path: Typed(value) for path, _, value in (e.partition("=") for e in changes)}
        other, job = varied(read_manifests([str(path)]), name, fields, vary.warnings.append)
        assert other.manifest["metadata"] == {"name": "other"}
        return job.manifest

    vary.warnings = []
    return vary


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("0.01", 0.01),
        ("1e-5", 1e-5),
        ("3", 3),
        ("true", True),
        ("adam", "adam"),
        ("'3'", "3"),
        ("[1e-3, 2]", [0.001, 2]),
        ("{a: 1}", {"a": 1}),
        ("1:30", "1:30"),
        ("a=b", "a=b"),
    ],
)
def test_a_value_is_read_as_yaml_and_changes_one_place(vary, text, value):
    spec = vary(f"hyperparams.lr={text}")["spec"]
    assert (spec["hyperparams"]["lr"], type(spec["hyperparams"]["lr"])) == (value, type(value))
    assert (spec["aggregator"]["config"]["lr"], vary.warnings) == (0.1, [])


def test_paths_reach_items_new_fields_and_keys_with_dots(vary):
    changes = "spec.hyperparams.layers[1]=4", "rounds.total=5", r"env.A\.B=007", "kOfN=null"
    manifest = vary(*changes, "experimentId=8", name="other-name")
    spec = manifest["spec"]
    assert (manifest["metadata"]["name"], spec["hyperparams"]["layers"]) == ("other-name", [8, 4])
    assert (spec["rounds"], spec["env"], spec["experimentId"]) == (
        {"total": 5},
        {"A.B": "007"},
        "8",
    )
    assert "kOfN" not in spec


def test_a_hyperparameter_that_the_manifest_lacks_gets_a_warning(vary):
    assert vary("hyperparams.rl=1")["spec"]["hyperparams"]["rl"] == 1
    assert vary.warnings == ["spec.hyperparams.rl is new: the manifest has lr, layers"]


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("a..b=1", "a path is of the form"),
        ("kOfN.x=1", "spec.kOfN has no fields"),
        ("hyperparams[0]=1", "spec.hyperparams has no items"),
        ("hyperparams.layers[2]=1", "is a list of 2, with no item 2"),
        ("hyperparams.lr=[1", "the value is not valid YAML$"),
        ("hyperparams.lr=", "the value is empty"),
        ("hyperparams.lr=.nan", "not a finite number"),
    ],
)
def test_a_bad_change_is_named(vary, change, cause):
    with pytest.raises(FarshoreError, match=f"cannot set .*{cause}"):
        vary(change)


def test_a_later_error_names_the_changes_beside_the_file(vary, tmp_path):
    documents = read_manifests([str(tmp_path / "job.yaml")])
    other, job = varied(documents, "", {"kOfN": "two", "seed": 1}, vary.warnings.append)
    assert other.source == documents[0].source
    assert job.source == f"{documents[1].source} with kOfN, seed set"


@pytest.mark.parametrize(
    ("name", "changes", "problem"),
    [
        ("", {"hyperparms.lr": 1}, "cannot set hyperparms.lr: spec.hyperparms is not a field"),
        ("", {"lr": 1}, "cannot set lr (did you mean hyperparams.lr?): spec.lr is not a field"),
        ("", {"rounds": {"total": "x"}}, "cannot set rounds: spec.rounds.total must be a whole"),
        ("lr_1", {}, "cannot name it lr_1: metadata.name must be words"),
    ],
)
def test_a_fault_of_a_change_is_not_blamed_on_the_file(vary, tmp_path, name, changes, problem):
    documents = read_manifests([str(tmp_path / "job.yaml")])
    _, job = varied(documents, name, changes, vary.warnings.append)
    assert any(each.startswith(problem) for each in schema_problems(job))
    assert job.place(["spec", "kOfN"]) == f"{tmp_path}/job.yaml:11"
