"""The parts of a placement that we read: for its data claim, and to choose among direct sites."""

from collections.abc import Mapping
from typing import Any, Literal

from farshore.domains.federation.api.ocm import CLUSTER_SET_LABEL
from farshore.domains.federation.api.spec import Positive, Spec
from farshore.kube.objects import Model
from farshore.kube.selectors import LabelSelector, Requirement
from farshore.runtime.specs import read_part


class _Strict(Model, frozen=True, forbid_unknown_fields=True):
    """Refuses unknown fields, since a misspelt selector would otherwise select every site."""


class _Expression(Requirement, frozen=True, forbid_unknown_fields=True):
    operator: Literal["In", "NotIn", "Exists", "DoesNotExist"]


class _Selector(LabelSelector, frozen=True, forbid_unknown_fields=True):
    match_expressions: tuple[_Expression, ...] = ()


class _Required(_Strict, frozen=True):
    label_selector: _Selector = _Selector()
    claim_selector: _Selector = _Selector()
    cel_selector: Any = None


class _Predicate(_Strict, frozen=True):
    required_cluster_selector: _Required = _Required()


class PlacementSpec(_Strict, frozen=True):
    cluster_sets: tuple[str, ...] = ()
    number_of_clusters: Positive | None = None
    predicates: tuple[_Predicate, ...] = ()
    # Only OCM reads these.
    decision_strategy: Any = None
    prioritizer_policy: Any = None
    spread_policy: Any = None
    tolerations: Any = None

    @property
    def selectors(self) -> list[_Required]:
        return [each.required_cluster_selector for each in self.predicates]

    @property
    def data_claim(self) -> str:
        """Return the name of the claim whose value tells a site where its data is."""
        terms = [term for each in self.selectors for term in each.claim_selector.match_expressions]
        return next((term.key for term in reversed(terms) if term.operator == "Exists"), "")

    def admit(self, labels: Mapping[str, str], claims: Mapping[str, str]) -> bool:
        sets = {"global", labels.get(CLUSTER_SET_LABEL, "default")}
        if self.cluster_sets and sets.isdisjoint(self.cluster_sets):
            return False
        return not self.predicates or any(
            each.label_selector.matches(labels) and each.claim_selector.matches(claims)
            for each in self.selectors
        )


def placement_of(spec: Spec) -> PlacementSpec:
    return read_part(spec.client.placement, PlacementSpec, "spec.client.placement")
