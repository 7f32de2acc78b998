"""All that a plan is told."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from farshore.domains.federation.plans.children import Children
from farshore.domains.federation.plans.effects import Remove
from farshore.domains.federation.plans.flower.report import Report
from farshore.domains.federation.plans.sites.base import Sites
from farshore.kube.nodes import Node
from farshore.runtime.plan import Outcome


@dataclass(frozen=True, kw_only=True)
class ObservedRun:
    hub: Children
    sites: Sites | None = None
    """None while nothing can be at any."""
    legacy_children: Sequence[Remove] = ()
    """What upstream's controller left, once that has to go."""
    has_claim: bool = False
    """Whether the claim for the model exists."""
    nodes: Sequence[Node] = ()
    """Read only while a node port lacks a host."""
    keys: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    """What a dedicated SuperLink's Secret holds."""
    programs: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The source of the `pod` package, by file."""
    report: Report | None = None
    """What the latest driver has said."""
    outcomes: Sequence[Outcome] = ()
