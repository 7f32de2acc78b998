"""The init container with which workers wait for their master."""

import json
from typing import Any

from farshore.kube.objects import Manifest
from farshore.training.plans.layout import Layout, Slot
from farshore.training.settings import MASTER_ADDRESS

# A headless Service's name resolves once its pod is ready. Most images have one of these.
_SCRIPT = """\
for try in $(seq {tries}); do
  if getent hosts {master} || nslookup {master} 2>/dev/null; then exit 0; fi
  echo "waiting for {master}"
  sleep 2
done
exit 1
"""


def add_master_wait(layout: Layout[Any], slot: Slot, pod_spec: Manifest) -> None:
    settings = layout.settings
    tries = settings.pytorch_init_container_max_tries
    if slot.role != "Worker" or not layout.count("Master") or tries < 1:
        return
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
    waits = json.loads(template.replace(MASTER_ADDRESS, master)) if template else [usual]
    pod_spec.setdefault("initContainers", []).extend(waits)
