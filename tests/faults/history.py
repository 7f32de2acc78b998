"""Every state of every object in a namespace, read beside the operator and not through it."""

import json
import re
from collections import Counter

from farshore.kube.watch import Watcher
from tests.support.waiting import eventually

_TERMINAL_PHASES = {"completed", "failed", "skipped", "interrupted"}
_VERDICTS = {"Succeeded", "Failed"}
_ACCIDENTS = {
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}": "UID",
    r"\d{4}-\d\d-\d\dT[\d:.]+Z": "TIME",
    r"test-[0-9a-f]{8}": "NAMESPACE",
    r"127\.0\.0\.1:\d+": "ADDRESS",
    r"\b(set|kube-api-access)-[a-z0-9]{5}\b": r"\1-RANDOM",
    r"(kfdef-UID)-[0-9a-f]+": r"\1-DIGEST",
}
_UNREPEATABLE = {
    *("resourceVersion", "managedFields"),
    # Measurements, and the counter that rides on a heartbeat's write.
    *("aliveHistory", "latestMetrics", "durationSeconds", "timing", "taskCount"),
    "participationRef",
    # Digests of what holds a UID or the namespace. Those of models are compared.
    *("resultsRef", "updateRef", "training.kubeflow.org/content-digest", "farshore/spec-hash"),
    # It lists the workers that ran at the last pass, and nobody reads it after the job's end.
    "discover_hosts.sh",
}


def plain(value):
    """Without what differs between two undisturbed runs."""
    if isinstance(value, dict):
        return {plain(k): plain(v) for k, v in value.items() if k not in _UNREPEATABLE}
    if isinstance(value, list):
        return [plain(each) for each in value]
    for pattern, word in _ACCIDENTS.items() if isinstance(value, str) else ():
        value = re.sub(pattern, word, value)
    return value


def verdict(obj):
    if obj.get("kind") == "ModelRollout":  # It starts again with each new version.
        return ""
    status = obj.get("status", {})
    if (phase := status.get("phase", "")).lower() in _TERMINAL_PHASES:
        return phase
    holding = {each["type"] for each in status.get("conditions", ()) if each["status"] == "True"}
    return "+".join(sorted(holding & _VERDICTS))


class History:
    def __init__(self, kube, kinds, spawn):
        self._kube = kube
        self._kinds = kinds
        self._states = {}
        """By kind, name and UID."""
        for kind in kinds:
            path = kind.path(kube.namespace)
            spawn(Watcher(kube.client.transport, path, {}, _Sink(kind, self._states)).run())

    async def end_state(self):
        """What exists now. Returns once the history has it too."""
        end = {}
        for kind in self._kinds:
            for obj in (await self._kube.raw(kind))["items"]:
                key = _key(kind, obj)
                await eventually(lambda key=key: key in self._states)
                if kind.name in ("Deployment", "Job"):  # Kubernetes' own doing, at its own pace.
                    del obj["status"], obj["metadata"]["annotations"]
                end[plain(f"{kind.name} {obj['metadata']['name']}")] = plain(obj)
        return end

    def of(self, kind, name):
        """Every state of every object that has had this name."""
        return [
            each
            for key, states in self._states.items()
            if key[:2] == (kind, name)
            for each in states
        ]

    @property
    def creations(self):
        """How many objects there have been under each name."""
        return Counter(plain(f"{kind} {name}") for kind, name, _ in self._states)

    @property
    def reversals(self):
        found = []
        for (kind, name, _), states in self._states.items():
            verdicts = [verdict(each) for each in states]
            first = next(filter(None, verdicts), "")
            if first and set(verdicts[verdicts.index(first) :]) != {first}:
                found.append(f"{kind} {name}: {verdicts}")
        return found


def _key(kind, obj):
    return kind.name, obj["metadata"]["name"], obj["metadata"]["uid"]


class _Sink:
    def __init__(self, kind, states):
        self._kind = kind
        self._states = states

    def listed(self, items, version):
        for item in items:
            self.changed(item, version)

    def watching(self):
        pass

    def changed(self, item, version):
        obj = json.loads(bytes(item))
        self._states.setdefault(_key(self._kind, obj), []).append(obj)

    deleted = changed

    def failed(self, error):
        raise error
