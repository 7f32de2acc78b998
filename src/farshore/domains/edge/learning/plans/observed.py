"""What the plans of a federated job are given."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

from farshore.apps.flower import protocol
from farshore.domains.edge.api.task import Task
from farshore.domains.edge.learning.api.round import Round
from farshore.domains.edge.learning.group import Group
from farshore.domains.edge.plans.outages import NO_OUTAGES, Outages
from farshore.domains.edge.plans.placement import Device
from farshore.models.references import Pin
from farshore.runtime.blocker import Blocker
from farshore.runtime.plan import BackgroundTask, Effect, Outcome


@dataclass(frozen=True)
class ServerApp:
    """What is known of the process of a job's ServerApp."""

    request: protocol.Step | protocol.Ending | None = None
    """What it waits for us to do."""
    starts: Sequence[Effect] = ()
    """The effects that would start it, if it does not run."""
    blocker: Blocker | None = None


@dataclass(frozen=True)
class ObservedFederatedJob:
    group: Group
    rounds: Mapping[int, Round] = field(default_factory=dict)
    """The job's own rounds, by number."""
    devices: Sequence[Device] = ()
    outcomes: Sequence[Outcome] = ()
    name_holder: Round | None = None
    """Whichever round has the name that the job's next one needs."""
    outages: Outages = NO_OUTAGES
    tasks: Sequence[Task] = ()
    """The job's own tasks, which only an asynchronous job has, but for those being deleted."""
    is_task_name_taken: Callable[[str], bool] = lambda name: False
    tasks_of: Callable[[Round], Mapping[str, Task]] = lambda round: {}
    server: ServerApp = field(default_factory=ServerApp)
    model: Pin | Blocker | None = None
    """The version that the job's modelRef names now, if it has yet to fix one."""
    publishing: BackgroundTask | None = None
    sample: Mapping[str, bool] | Blocker | None = None
    """Under differential privacy, whether the next round draws each device of the population."""
