"""What we read of Open Cluster Management's kinds."""

from farshore.kube.conditions import ConditionSet
from farshore.kube.objects import Key, Kind, Model, Object

CLUSTER_SET_LABEL = "cluster.open-cluster-management.io/clusterset"
REPLICA_SET_LABEL = "work.open-cluster-management.io/manifestworkreplicaset"


class _Claim(Model, frozen=True):
    name: str = ""
    value: str = ""


class _ClusterStatus(ConditionSet, frozen=True):
    cluster_claims: tuple[_Claim, ...] = ()


class ManagedCluster(Object, frozen=True):
    status: _ClusterStatus = _ClusterStatus()


class _PlacementStatus(ConditionSet, frozen=True):
    number_of_selected_clusters: int = 0


class Placement(Object, frozen=True):
    status: _PlacementStatus = _PlacementStatus()


class _Choice(Model, frozen=True):
    cluster_name: str


class _DecisionStatus(Model, frozen=True):
    decisions: tuple[_Choice, ...] | None = None


class Decision(Object, frozen=True):
    status: _DecisionStatus = _DecisionStatus()


class _FieldValue(Model, frozen=True):
    integer: int | None = None
    string: str | None = None


class _Value(Model, frozen=True):
    name: str
    field_value: _FieldValue = _FieldValue()


class _Feedback(Model, frozen=True):
    values: tuple[_Value, ...] = ()


class _ManifestStatus(ConditionSet, frozen=True):
    status_feedback: _Feedback = _Feedback()


class _ResourceStatus(Model, frozen=True):
    manifests: tuple[_ManifestStatus, ...] = ()


class _WorkStatus(ConditionSet, frozen=True):
    resource_status: _ResourceStatus = _ResourceStatus()


class _Name(Model, frozen=True):
    namespace: str = ""
    name: str = ""


class _Manifest(Model, frozen=True):
    metadata: _Name = _Name()


class _Workload(Model, frozen=True):
    manifests: tuple[_Manifest, ...] = ()


class _WorkSpec(Model, frozen=True):
    workload: _Workload = _Workload()


class Work(Object, frozen=True):
    """A ManifestWork, or a set of them."""

    spec: _WorkSpec = _WorkSpec()
    status: _WorkStatus = _WorkStatus()

    def holds(self, key: Key) -> bool:
        return _Name(*key) in (each.metadata for each in self.spec.workload.manifests)

    @property
    def feedback(self) -> dict[str, int | str | None]:
        return {
            value.name: value.field_value.string or value.field_value.integer
            for manifest in self.status.resource_status.manifests
            for value in manifest.status_feedback.values
        }


_CLUSTERS, _WORKS = "cluster.open-cluster-management.io", "work.open-cluster-management.io"

MANAGED_CLUSTER = Kind(
    f"{_CLUSTERS}/v1", "ManagedCluster", "managedclusters", ManagedCluster, namespaced=False
)
CLUSTER_SET = Kind(
    f"{_CLUSTERS}/v1beta2", "ManagedClusterSet", "managedclustersets", Object, namespaced=False
)
BINDING = Kind(
    f"{_CLUSTERS}/v1beta2", "ManagedClusterSetBinding", "managedclustersetbindings", Object
)
PLACEMENT = Kind(f"{_CLUSTERS}/v1beta1", "Placement", "placements", Placement)
DECISION = Kind(f"{_CLUSTERS}/v1beta1", "PlacementDecision", "placementdecisions", Decision)
WORK = Kind(f"{_WORKS}/v1", "ManifestWork", "manifestworks", Work)
WORK_SET = Kind(f"{_WORKS}/v1alpha1", "ManifestWorkReplicaSet", "manifestworkreplicasets", Work)
