"""The init container with which workers wait for their master."""

import json
from typing import Any

from farshore.domains.training.api.job import PodOutcome
from farshore.domains.training.plans.helpers import add_helper
from farshore.domains.training.plans.layout import Layout, Slot
from farshore.domains.training.settings import MASTER_ADDRESS
from farshore.kube.objects import Manifest
from farshore.kube.pods import Pod

# A headless Service's name resolves once its pod is ready. Most images have one of these.
_SCRIPT = """\
for try in $(seq {tries}); do
  if getent hosts {master} || nslookup {master} 2>/dev/null; then exit 0; fi
  echo "waiting for {master}"
  sleep 2
done
exit 1
"""
_GAVE_UP = 1


def add_master_wait(layout: Layout[Any], slot: Slot, pod_spec: Manifest) -> None:
    if (waits := _waits(layout, slot)) and not _master_has_succeeded(layout):
        if layout.settings.wait_template:  # The administrator's containers are used as written.
            pod_spec.setdefault("initContainers", []).extend(waits)
        else:
            add_helper(pod_spec, waits[0], layout.settings)


def is_stranded(layout: Layout[Any], slot: Slot, pod: Pod) -> bool:
    """Whether a pod's wait has run out, or is for a master that has succeeded.

    Neither is a failure of the user's code, so the pod is replaced and nothing is counted.
    """
    if pod.phase == "Failed" and not layout.settings.wait_template:
        return any(pod.exit_code(each["name"]) == _GAVE_UP for each in _waits(layout, slot))
    if pod.phase != "Pending" or not _master_has_succeeded(layout):
        return False
    names = [each["name"] for each in _waits(layout, slot)]
    return any(pod.container(name) and pod.exit_code(name) != 0 for name in names)


def _master_has_succeeded(layout: Layout[Any]) -> bool:
    record = layout.job.status.pods.get(layout.pod_name("Master", 0))
    return record is not None and record.fate is PodOutcome.SUCCEEDED


def _waits(layout: Layout[Any], slot: Slot) -> list[Manifest]:
    settings = layout.settings
    tries = settings.pytorch_init_container_max_tries
    if not (
        layout.workers_await_master
        and slot.role == "Worker"
        and layout.count("Master")
        and tries > 0
    ):
        return []
    master = layout.pod_name("Master", 0)
    usual = {
        "name": f"init-{layout.framework}",
        "image": settings.pytorch_init_container_image,
        "imagePullPolicy": "IfNotPresent",
        "command": ["sh", "-c", _SCRIPT.format(tries=tries, master=master)],
        "resources": {
            "requests": {"cpu": "50m", "memory": "10Mi"},
            "limits": {"cpu": "100m", "memory": "20Mi"},
        },
    }
    template = settings.wait_template
    return json.loads(template.replace(MASTER_ADDRESS, master)) if template else [usual]
