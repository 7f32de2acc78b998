"""The observed state that is passed to the planner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from farshore.domains.federation.api.learning import SavedModel
from farshore.domains.federation.plans.children import Children
from farshore.domains.federation.plans.effects import Remove
from farshore.domains.federation.plans.flower.report import Report
from farshore.domains.federation.plans.sites.base import Sites
from farshore.kube.nodes import Node
from farshore.kube.objects import Object
from farshore.models.api import Claim
from farshore.runtime.plan import Outcome


@dataclass(frozen=True, kw_only=True)
class ObservedRun:
    hub: Children
    sites: Sites | None = None
    """This is None while no site can have any of our objects."""
    legacy_children: Sequence[Remove] = ()
    """The objects that upstream's controller left. They are read only when they must be deleted."""
    claim: Object | None = None
    """The claim for the model."""
    other_models: Sequence[SavedModel] = ()
    """Where the namespace's other resources keep their models."""
    nodes: Sequence[Node] = ()
    """The cluster's Nodes. They are read only while a node port lacks a host."""
    keys: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """What a dedicated SuperLink's Secret holds."""
    programs: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The source of the `pod` package, by file."""
    report: Report | None = None
    """The latest driver's report."""
    model_claim: Claim | None = None
    outcomes: Sequence[Outcome] = ()
