"""The containers that bring a model into a pod, and take one out.

They run in the image of the container that trains, and as its user. So nothing more is pulled, they
can read what it writes, and they are admitted wherever it is. Only they can see the claim's token.
"""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from farshore.core.errors import InvalidSpec
from farshore.kube.objects import Manifest, Object
from farshore.kube.pods import POD, Pod, literal
from farshore.kube.security import UNPRIVILEGED
from farshore.models.api import ClaimSpec
from farshore.models.claims import secret_name
from farshore.models.references import PREFIX, Reference, check_name
from farshore.runtime.plan import Patch

MODEL, PUBLISH = "farshore.dev/model", "farshore.dev/publish"
MODEL_PATH, PUBLISH_PATH = "farshore.dev/model-path", "farshore.dev/publish-path"
HELPER_IMAGE = "farshore.dev/model-helper-image"
FETCHER, PUBLISHER = "fetch-model", "publish-model"
PROGRAM = "transfer.py"

_INPUT = PurePosixPath("/farshore-model/input/model.safetensors")
_OUTPUT = PurePosixPath("/farshore-model/output/model.safetensors")
_CLAIM, _POD_INFO = "/farshore-model/claim", "/farshore-model/pod"
_WRITER = "farshore.dev/model-writer"
"""This annotation on a pod names the container that writes the model."""
_WRITER_ENDED = "farshore.dev/model-writer-ended"
"""The operator sets this one to that container's exit code, and the publisher waits for it."""
_INHERITED = ("runAsUser", "runAsGroup", "runAsNonRoot", "seccompProfile", "seLinuxOptions")
_RESOURCES = {
    "requests": {"cpu": "50m", "memory": "32Mi"},
    "limits": {"cpu": "1", "memory": "256Mi"},
}


def annotated_claim(job: Object) -> ClaimSpec | None:
    """Return what a job's annotations ask for."""
    given = job.metadata.annotations
    for name in (MODEL_PATH, PUBLISH_PATH):
        path = PurePosixPath(given.get(name, _INPUT))
        if not path.is_absolute() or len(path.parts) < 3 or ".." in path.parts:
            raise InvalidSpec(f"the annotation {name} must be a file's absolute path, in a folder")
    model = Reference.require(given[MODEL], f"the annotation {MODEL}") if MODEL in given else None
    if PUBLISH in given:
        check_name(given[PUBLISH], f"the annotation {PUBLISH}")
    wanted = ClaimSpec(f"{PREFIX}{model}" if model else "", given.get(PUBLISH, ""))
    return wanted if wanted != ClaimSpec() else None


def add_input(spec: Manifest, main: Manifest, run: Object, claim: str) -> None:
    """Have the model fetched before any other container starts."""
    mount = _add_volume(spec, "farshore-model", str(_INPUT.parent), emptyDir={})
    fetcher = _helper(spec, main, run, claim, FETCHER, ["fetch", str(_INPUT)], [mount])
    spec["initContainers"] = [fetcher, *spec.get("initContainers", ())]
    if path := run.metadata.annotations.get(MODEL_PATH):
        mount = mount | {"mountPath": path, "subPath": _INPUT.name}
    _give(main, "FARSHORE_MODEL", path or str(_INPUT), mount)


def add_output(spec: Manifest, main: Manifest, run: Object) -> Manifest:
    """Give a container a place for its model, and return the mount that holds it."""
    path = _output_path(run)
    mounts = [m for m in main.get("volumeMounts", ()) if path.is_relative_to(m["mountPath"])]
    mount: Manifest | None = max(mounts, key=lambda each: len(each["mountPath"]), default=None)
    mount = mount or _add_volume(spec, "farshore-model-output", str(path.parent), emptyDir={})
    _give(main, "FARSHORE_MODEL_OUTPUT", str(path), mount)
    return mount


def add_publisher(
    spec: Manifest, metadata: Manifest, main: Manifest, run: Object, claim: str
) -> None:
    """Send the model when `main` has succeeded. The pod cannot succeed before that is done."""
    field = {"fieldPath": f"metadata.annotations['{_WRITER_ENDED}']"}
    source = {"items": [{"path": "exit-code", "fieldRef": field}]}
    mounts = [
        add_output(spec, main, run),
        _add_volume(spec, "farshore-pod", _POD_INFO, downwardAPI=source),
    ]
    arguments = ["publish", str(_output_path(run)), f"{_POD_INFO}/exit-code"]
    spec["containers"].append(_helper(spec, main, run, claim, PUBLISHER, arguments, mounts))
    metadata["annotations"] = metadata.get("annotations", {}) | {_WRITER: main["name"]}


def publish_instead(spec: Manifest, run: Object, claim: str, path: str) -> None:
    """Replace a pod's one container by one that sends a file from its volumes."""
    (main,) = spec["containers"]
    mounts = main.get("volumeMounts", [])
    spec["containers"] = [_helper(spec, main, run, claim, PUBLISHER, ["publish", path], mounts)]


def signal_publishers(pods: Iterable[Pod]) -> list[Patch]:
    """Tell each publisher whose writer has ended for good."""
    return [
        Patch(POD, pod, {"metadata": {"annotations": {_WRITER_ENDED: str(pod.exit_code(writer))}}})
        for pod in pods
        if (writer := pod.metadata.annotations.get(_WRITER))
        if PUBLISHER in pod.outliving(writer) and _WRITER_ENDED not in pod.metadata.annotations
    ]


def _output_path(run: Object) -> PurePosixPath:
    return PurePosixPath(run.metadata.annotations.get(PUBLISH_PATH, _OUTPUT))


def _add_volume(spec: Manifest, name: str, path: str, **source: object) -> Manifest:
    if all(each.get("name") != name for each in spec.get("volumes", ())):
        spec["volumes"] = [*spec.get("volumes", ()), {"name": name, **source}]
    return {"name": name, "mountPath": path}


def _give(container: Manifest, variable: str, path: str, mount: Manifest) -> None:
    container["env"] = [{"name": variable, "value": literal(path)}, *container.get("env", ())]
    if mount not in (mounts := container.get("volumeMounts", [])):
        container["volumeMounts"] = [*mounts, mount]


def _helper(
    spec: Manifest,
    main: Manifest,
    run: Object,
    claim: str,
    name: str,
    arguments: list[str],
    mounts: list[Manifest],
) -> Manifest:
    secret = _add_volume(spec, "farshore-claim", _CLAIM, secret={"secretName": secret_name(claim)})
    image, program = run.metadata.annotations.get(HELPER_IMAGE), (main.get("command") or [""])[0]
    is_python = not image and re.fullmatch(r"(/.*/)?python[0-9.]*", program)
    theirs = main.get("securityContext", {})
    python = [program if is_python else "python3", "-I", "-S"]
    container = {
        "name": name,
        "image": image or main["image"],
        "command": [*python, f"{_CLAIM}/{PROGRAM}", *map(literal, arguments)],
        "volumeMounts": [secret, *mounts],
        "resources": _RESOURCES,
        "securityContext": UNPRIVILEGED | {k: theirs[k] for k in _INHERITED if k in theirs},
    }
    policy = None if image else main.get("imagePullPolicy")
    return container | ({"imagePullPolicy": policy} if policy else {})
