"""The observed state that is passed to the planner."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from farshore.domains.training.api.companions import Companion
from farshore.domains.training.plans.layout import Layout
from farshore.domains.training.settings import TrainingSettings
from farshore.kube.objects import Kind, Object
from farshore.kube.pods import Pod
from farshore.models.api import Claim
from farshore.runtime.plan import Outcome


@dataclass(frozen=True)
class ObservedJob:
    """A job's surroundings. Its children are keyed by name, and only its own are included."""

    framework: type[Layout[Any]]
    settings: TrainingSettings
    pods: Mapping[str, Pod] = field(default_factory=dict)
    services: Mapping[str, Object] = field(default_factory=dict)
    companions: Mapping[Kind[Object], Companion] = field(default_factory=dict)
    """The other children by kind. A job has at most one of each."""
    accounts: Collection[str] = ()
    """The namespace's ServiceAccounts, whoever made them."""
    priorities: Mapping[str, int] = field(default_factory=dict)
    """The value of each PriorityClass."""
    claim: Claim | None = None
    """Its ModelClaim, if its annotations name a Model."""
    outcomes: Sequence[Outcome] = ()
