"""The MachineHealthCheck kind."""

from farshore.domains.machines.api.common import API_VERSION, RatedStatus
from farshore.kube.objects import Kind, Model, Object, ObjectReference
from farshore.kube.selectors import LabelSelector


class UnhealthyCondition(Model, frozen=True):
    """A state of a Node that must not last."""

    type: str = ""
    """The Node condition, such as Ready."""
    status: str = ""
    """True, False or Unknown."""
    timeout: str = ""
    """How long it may last, such as 5m."""


class HealthCheckSpec(Model, frozen=True):
    """Which Machines to watch, and when to give up on one."""

    selector: LabelSelector = LabelSelector()
    """Empty selects every Machine of the namespace."""
    unhealthy_conditions: tuple[UnhealthyCondition, ...] = ()
    """Any one of these makes a Machine unhealthy."""
    max_unhealthy: int | str = "100%"
    """With more than this many not healthy, none is remediated. A percentage rounds down."""
    node_startup_timeout: str = "10m"
    """How long after its creation a Machine must have a Node. 0 is no limit."""
    remediation_template: ObjectReference | None = None
    """A template in this namespace, from which a request is made in place of a deletion."""


class HealthCheckStatus(RatedStatus, frozen=True):
    """The health of the selected Machines."""

    expected_machines: int = 0
    """The selected Machines."""
    current_healthy: int = 0
    """How many of them are healthy."""
    remediations_allowed: int = 0
    """How many more may turn unhealthy before remediation stops."""


class HealthCheck(Object, frozen=True):
    """Replaces or repairs Machines that stay unhealthy."""

    spec: HealthCheckSpec = HealthCheckSpec()
    status: HealthCheckStatus = HealthCheckStatus()


HEALTH_CHECK = Kind(API_VERSION, "MachineHealthCheck", "machinehealthchecks", HealthCheck)
