"""The parts of a pod template that we read or add to. The API server checks the rest."""

import math
import re
from fractions import Fraction
from typing import Any

from farshore.formats.units import parse_quantity
from farshore.kube.objects import Manifest, Model
from farshore.runtime.plan import InvalidSpec
from farshore.runtime.specs import read_part

_ACCELERATOR = re.compile(
    r"gpu|^nvidia\.com/mig-|^habana\.ai/|^google\.com/tpu|^aws\.amazon\.com/neuron"
    r"|^huawei\.com/ascend|^cambricon\.com/mlu|^hygon\.com/dcu|^graphcore\.ai/ipu",
    re.IGNORECASE,
)
_PART_OF_A_DEVICE = re.compile(r"mem|gpu-?cores?|millicores")


def amounts(quantities: dict[str, str | int | float]) -> dict[str, Fraction]:
    return {name: parse_quantity(str(value)) for name, value in quantities.items()}


class Resources(Model, frozen=True):
    requests: dict[str, str | int | float] = {}
    limits: dict[str, str | int | float] = {}
    claims: tuple[Any, ...] = ()

    def __post_init__(self) -> None:
        amounts(self.requests)
        amounts(self.limits)

    @property
    def accelerators(self) -> int:
        """Count the GPUs and their like. A share of a device's memory or cores counts as one."""
        asked = amounts(self.limits | self.requests)
        counts = (
            1 if _PART_OF_A_DEVICE.search(name) else math.ceil(amount)
            for name, amount in asked.items()
            if amount > 0 and _ACCELERATOR.search(name)
        )
        return max(counts, default=0)

    @property
    def has_accelerator(self) -> bool:
        """Whether it asks for one, by amount or through a resource claim."""
        return bool(self.accelerators or self.claims)


class Port(Model, frozen=True):
    container_port: int
    name: str = ""
    protocol: str = "TCP"


class Variable(Model, frozen=True):
    name: str
    value: str | None = None


class Container(Model, frozen=True):
    name: str = ""
    image: str = ""
    command: tuple[str, ...] = ()
    env: tuple[Variable, ...] = ()
    ports: tuple[Port, ...] = ()
    resources: Resources = Resources()
    volume_mounts: tuple[Any, ...] = ()


class _Spec(Model, frozen=True):
    containers: tuple[Container, ...] = ()
    init_containers: tuple[Container, ...] = ()
    volumes: tuple[Any, ...] = ()
    restart_policy: str = ""
    scheduler_name: str = ""
    priority_class_name: str = ""
    service_account_name: str = ""


class _Metadata(Model, frozen=True):
    labels: dict[str, str] = {}
    annotations: dict[str, str] = {}


class Template(Model, frozen=True, forbid_unknown_fields=True):
    metadata: _Metadata = _Metadata()
    spec: _Spec = _Spec()
    # Templates are often whole Pod manifests, pasted in.
    api_version: str = ""
    kind: str = ""
    status: Any = None


def read_template(raw: Manifest, field: str) -> Template:
    template = read_part(raw, Template, field)
    if not template.spec.containers:
        raise InvalidSpec(f"{field}.spec.containers must hold a container")
    for index, container in enumerate(template.spec.containers):
        for part, value in ("name", container.name), ("image", container.image):
            if not value:
                raise InvalidSpec(f"{field}.spec.containers[{index}].{part} must be set")
    return template
