"""Adjusts an object between kustomize and the API server."""

import base64
import re
from typing import Any

from farshore.domains.platform.failures import BuildFailed
from farshore.kube.objects import ASSIGNED, Manifest

_API_VERSION = re.compile(r"([a-z0-9][-.a-z0-9]*/)?[a-z0-9][-a-z0-9]*")
_NO_CERTIFICATE = ("", "Cg==", None)
# With these annotations, cert-manager and OpenShift overwrite whatever bundle the source has.
_INJECTS_CA = re.compile(r"/inject-(ca-from|ca-from-secret|apiserver-ca|cabundle)$")


def cleaned(document: Manifest) -> Manifest:
    """Remove the fields that others fill in, which repair would otherwise keep undoing."""
    kind, metadata = document.get("kind"), document.get("metadata") or {}
    name, namespace = metadata.get("name"), metadata.get("namespace") or ""
    if not all(isinstance(each, str) for each in (kind, name, namespace)):
        raise BuildFailed(f"the name and namespace of {kind} {name} must be text")
    if {name, namespace} & {".", ".."} or not name:
        raise BuildFailed(f"a {kind} has an impossible name or namespace")
    if not _API_VERSION.fullmatch(str(document.get("apiVersion") or "")):
        raise BuildFailed(f"{kind} {name} has no valid apiVersion")
    if not all(isinstance(metadata.get(each) or {}, dict) for each in ("labels", "annotations")):
        raise BuildFailed(f"the labels and annotations of {kind} {name} must be mappings")

    manifest = {key: value for key, value in document.items() if key != "status"}
    manifest["apiVersion"] = str(document["apiVersion"])
    manifest["metadata"] = {key: value for key, value in metadata.items() if key not in ASSIGNED}
    if kind == "ClusterRole" and manifest.get("aggregationRule"):
        manifest.pop("rules", None)
    elif is_secret(manifest):
        _move_string_data(manifest)
    is_injected = any(map(_INJECTS_CA.search, map(str, metadata.get("annotations") or ())))
    for client in _webhook_clients(manifest):
        if isinstance(client, dict) and (is_injected or client.get("caBundle") in _NO_CERTIFICATE):
            client.pop("caBundle", None)
    return manifest


def is_secret(manifest: Manifest) -> bool:
    return (manifest["apiVersion"], manifest["kind"]) == ("v1", "Secret")


def dig(value: Any, *path: str) -> Any:
    """Return the value at a path, or None if the object has another shape."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def listed(value: Any, *path: str) -> list[Any]:
    found = dig(value, *path)
    return found if isinstance(found, list) else []


def _move_string_data(secret: Manifest) -> None:
    """Move `stringData` to `data`, where the server stores it and where an edit would show."""
    plain, data = secret.get("stringData"), secret.get("data") or {}
    mappings = isinstance(plain, dict) and isinstance(data, dict)
    if mappings and all(isinstance(value, str | None) for value in secret["stringData"].values()):
        # The server stores a key that has no value as empty text.
        moved = ((key, value or "") for key, value in secret.pop("stringData").items())
        secret["data"] = data | {key: base64.b64encode(v.encode()).decode() for key, v in moved}


def _webhook_clients(manifest: Manifest) -> list[Any]:
    if manifest["kind"] == "CustomResourceDefinition":
        return [dig(manifest, "spec", "conversion", "webhook", "clientConfig")]
    if manifest["kind"] == "APIService":
        return [manifest.get("spec")]
    if manifest["kind"].endswith("WebhookConfiguration"):
        return [dig(each, "clientConfig") for each in listed(manifest, "webhooks")]
    return []


def order_in(template: Any, source: Any) -> list[tuple[Any, ...]]:
    """List the source's containers and variables in the order that a pod template has them.

    Their order matters, and an edit that only changes it leaves no trace in `managedFields`.
    """

    def names(pod: Any) -> list[tuple[Any, ...]]:
        return [
            (section, dig(container, "name"), dig(variable, "name"))
            for section in ("initContainers", "containers")
            for container in listed(pod, "spec", section)
            for variable in (None, *listed(container, "env"))
        ]

    given = names(source)
    return [each for each in names(template) if each in given]
