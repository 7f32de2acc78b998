"""Kubernetes' own kinds, with only their metadata. Use `read_as` to read more fields."""

from farshore.kube.objects import Kind, Object

CLAIM = Kind("v1", "PersistentVolumeClaim", "persistentvolumeclaims", Object)
CONFIG_MAP = Kind("v1", "ConfigMap", "configmaps", Object)
EVENT = Kind("v1", "Event", "events", Object)
NAMESPACE = Kind("v1", "Namespace", "namespaces", Object, namespaced=False)
SECRET = Kind("v1", "Secret", "secrets", Object)
SERVICE = Kind("v1", "Service", "services", Object)
SERVICE_ACCOUNT = Kind("v1", "ServiceAccount", "serviceaccounts", Object)
VOLUME = Kind("v1", "PersistentVolume", "persistentvolumes", Object, namespaced=False)

DEPLOYMENT = Kind("apps/v1", "Deployment", "deployments", Object)
JOB = Kind("batch/v1", "Job", "jobs", Object)
DISRUPTION_BUDGET = Kind("policy/v1", "PodDisruptionBudget", "poddisruptionbudgets", Object)
ENDPOINT_SLICE = Kind("discovery.k8s.io/v1", "EndpointSlice", "endpointslices", Object)
LEASE = Kind("coordination.k8s.io/v1", "Lease", "leases", Object)


def _cluster_wide(api_version: str, name: str) -> Kind[Object]:
    return Kind(api_version, name, f"{name.lower()}s", Object, namespaced=False)


_RBAC = "rbac.authorization.k8s.io/v1"
ROLE = Kind(_RBAC, "Role", "roles", Object)
ROLE_BINDING = Kind(_RBAC, "RoleBinding", "rolebindings", Object)
CLUSTER_ROLE = _cluster_wide(_RBAC, "ClusterRole")
CLUSTER_ROLE_BINDING = _cluster_wide(_RBAC, "ClusterRoleBinding")

CRD = _cluster_wide("apiextensions.k8s.io/v1", "CustomResourceDefinition")
VALIDATING = _cluster_wide("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration")
MUTATING = _cluster_wide("admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration")
TOKEN_REVIEW = _cluster_wide("authentication.k8s.io/v1", "TokenReview")
ACCESS_REVIEW = _cluster_wide("authorization.k8s.io/v1", "SubjectAccessReview")
OWN_ACCESS_REVIEW = _cluster_wide("authorization.k8s.io/v1", "SelfSubjectAccessReview")
