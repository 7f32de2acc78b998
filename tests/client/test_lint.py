import json
from pathlib import Path

import pytest
import yaml

from farshore.client.lint import lint
from farshore.client.manifests import read_manifests
from farshore.local import demo
from tests.support.command import farshore
from tests.support.learning import model_bytes

EXAMPLES = Path(__file__).parents[2] / "examples"
TASK = """\
apiVersion: propeller.propeller.absmach.eu/v1
kind: Task
metadata:
  name: add
spec:
  name: add
  file: AAAA
"""
JOB = """\
apiVersion: propeller.propeller.absmach.eu/v1
kind: PropellerJob
metadata: {name: job}
spec:
  name: job
  tasks:
    - {name: a, file: AAAA}
    - name: b
      file: AAAA
"""
TRAINING = """\
apiVersion: kubeflow.org/v1
kind: JAXJob
metadata: {name: job}
spec:
  jaxReplicaSpecs:
    Worker:
      template:
        spec:
          containers:
            - name: jax
              image: jax
"""
MISSPELT = yaml.safe_load(TASK + "  inptus: []\n")

CASES = {
    "8: spec.functonName is not a field; did you mean functionName?": TASK + "  functonName: f",
    "8: spec.imgeUrl is not a field; did you mean imageUrl?": TASK + "  imgeUrl:",
    "9: spec.env.PIN must be text: put it in quotes": TASK + "  env:\n    PIN: 1234",
    "8: spec.inputs[1] must be text or a whole number: put it in quotes": TASK
    + "  inputs: [1, 1.5]",
    "8: spec.priority must be a whole number, without quotes": TASK + "  priority: '7'",
    "8: spec.priority must be at most 100": TASK + "  priority: 101",
    "8: spec.daemon must be true or false": TASK + "  daemon: 1",
    "8: spec.runIf must be one of failure, success": TASK + "  runIf: always",
    "5: spec.name is missing": TASK.replace("  name: add\n  file", "  file"),
    "5: metadata.lables is not a field": TASK.replace("spec:", "  lables: {}\nspec:"),
    "4: metadata.name must be words of lower-case": TASK.replace("name: add", "name: Add", 1),
    "2: kind Tusk is not in": TASK.replace("Task", "Tusk"),
    "2: kind \uff34\uff41\uff53\uff4b is not in": TASK.replace("Task", "\uff34\uff41\uff53\uff4b"),
    "1: apiVersion of a Task must be": TASK.replace("/v1", "/v2"),
    "5: cannot read the module": TASK.replace("AAAA", "absent.wasm"),
    "9: spec.timezone: there is no time zone": TASK + "  schedule: 0 0 * * *\n  timezone: Mars",
    "10: spec.tasks[1].restartPolicy must be": JOB + "      restartPolicy: Twice",
    "4: dependsOn forms a cycle: b -> b": JOB + "      dependsOn: [b]",
    "12: spec.jaxReplicaSpecs.Worker.template.spec.containers[0].env[0].value must be text": (
        TRAINING + "              env: [{name: A, value: 1}]"
    ),
    "18: spec.daemon must be": f"{JOB}---\n{TASK}  daemon: 1",
    "8: spec.inptus is not a field": json.dumps(MISSPELT, indent="\t", sort_keys=True).replace(
        '\t\t"file": "AAAA",\n', ""
    ),
    "8: spec.inptus is not": yaml.safe_dump({"kind": "List", "items": [MISSPELT]}),
}


def problems(*names):
    return [problem for each in read_manifests(list(map(str, names))) for problem in lint(each)]


@pytest.mark.parametrize(("expected", "content"), CASES.items(), ids=CASES.keys())
def test_a_problem_is_pointed_at(tmp_path, expected, content):
    (tmp_path / "m.yaml").write_text(content)
    (problem,) = problems(tmp_path / "m.yaml")
    assert problem.startswith(f"{tmp_path}/m.yaml:{expected}")
    assert "1234" not in problem.removeprefix(str(tmp_path))


def test_a_whole_number_may_have_a_point(tmp_path):
    (tmp_path / "m.yaml").write_text(TASK + "  inputs: [10.0]\n  priority: 7.0")
    assert problems(tmp_path / "m.yaml") == []


def test_our_own_manifests_are_clean():
    found = problems(*EXAMPLES.glob("*.yaml"), *EXAMPLES.glob("*/*.yaml"), demo.FOLDER)
    # The first models of two examples are not there until their prepare.py has run.
    assert [each for each in found if "/initial.safetensors: No such" not in each] == []


async def test_the_command_needs_no_cluster_and_goes_on_after_a_broken_file(tmp_path):
    foreign = TASK.replace("propeller.propeller.absmach.eu", "tekton.dev")
    given = f"{TASK}  daemon: 1\n---\n{foreign}".encode()
    done = await farshore("lint", "absent.yaml", "-", stdin=given, KUBECONFIG=tmp_path / "none")
    assert done.code == 1
    assert done.out.splitlines() == [
        "cannot read absent.yaml: No such file or directory",
        "standard input:8: spec.daemon must be true or false",
    ]
    assert done.err == "2 problems in 1 manifest; 1 of other kinds not checked\n"


MODEL_REFS = {
    "model.safetensor": "did you mean model.safetensors?",
    "modle.safetensors": "did you mean model.safetensors?",
    "Model.safetensors ": "did you mean model.safetensors?",
    "model": "did you mean model.safetensors?",
    "model.pt": "did you mean model.safetensors?",
    ".": "did you mean model.safetensors?",
    "elsewhere/a.safetenors": "did you mean .safetensors?",
    "missing.npz": "cannot read the model",
    "model.safetensors": None,
    "none": None,
    "job": None,
    "/on/the/device.onnx": None,
    "registry.test/model:v0": None,
}


@pytest.mark.parametrize(("text", "cause"), MODEL_REFS.items())
def test_a_model_ref_that_nearly_names_a_file_is_refused(tmp_path, text, cause):
    (tmp_path / "model.safetensors").write_bytes(model_bytes(w=[1]))
    manifest = yaml.safe_load((EXAMPLES / "federated/job.yaml").read_text())
    manifest["spec"]["modelRef"] = text
    (tmp_path / "job.json").write_text(json.dumps(manifest))
    problems = lint(*read_manifests([str(tmp_path / "job.json")]))
    assert [cause in each for each in problems] == [True] * bool(cause)


async def test_every_broken_file_of_a_folder_is_reported(tmp_path):
    for name, text in {"a": "a: [", "b": "b: {", "c": TASK + "  colour: red\n"}.items():
        (tmp_path / f"{name}.yaml").write_text(text)
    done = await farshore("lint", tmp_path)
    files = [Path(line.partition(":")[0]).name for line in done.out.splitlines()]
    assert (done.code, files) == (1, ["a.yaml", "b.yaml", "c.yaml"])
