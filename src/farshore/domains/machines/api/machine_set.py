"""The MachineSet kind."""

from typing import Literal

from farshore.domains.machines.api.common import API_VERSION, MigratingStatus
from farshore.domains.machines.api.machine import MachineSpec, TemplateMetadata
from farshore.kube.objects import Kind, Model, Object
from farshore.kube.selectors import LabelSelector


class Template(Model, frozen=True):
    """What new Machines are made from. Those that exist are never changed."""

    metadata: TemplateMetadata = TemplateMetadata()
    spec: MachineSpec = MachineSpec()


class MachineSetSpec(Model, frozen=True):
    """How many Machines to keep, and of what sort."""

    replicas: int = 1
    """How many Machines to keep. Failed ones count."""
    selector: LabelSelector = LabelSelector()
    """The set's Machines. It must not be empty, and must match the template's labels."""
    template: Template = Template()
    min_ready_seconds: int = 0
    """How long a Node must have been Ready for its Machine to count as available."""
    delete_policy: Literal["Random", "Newest", "Oldest"] | None = None
    """Which Machines go after the marked and the failed. By default, those without a Node."""


class MachineSetStatus(MigratingStatus, frozen=True):
    """The observed state of the set's Machines."""

    replicas: int = 0
    """How many Machines it has, not counting those being deleted."""
    fully_labeled_replicas: int = 0
    """How many have all the template's labels."""
    ready_replicas: int = 0
    """How many have a Node that is Ready."""
    available_replicas: int = 0
    """How many have a Node that has been Ready for minReadySeconds."""
    observed_generation: int = 0
    """The generation of the spec that this describes."""
    label_selector: str | None = None
    """The selector as text, for autoscalers."""
    names_used: int = 0
    """How many names of its sequence the set has given to Machines."""
    error_reason: str | None = None
    """InvalidConfiguration, if the spec cannot work."""
    error_message: str | None = None
    """What is wrong with the spec."""


class MachineSet(Object, frozen=True):
    """Keeps a number of identical Machines."""

    spec: MachineSetSpec = MachineSetSpec()
    status: MachineSetStatus = MachineSetStatus()


MACHINE_SET = Kind(API_VERSION, "MachineSet", "machinesets", MachineSet)
