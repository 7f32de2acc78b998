"""Built-in kinds of which we read nothing but the metadata."""

from farshore.kube.objects import Kind, Object

EVENT = Kind("v1", "Event", "events", Object)
NAMESPACE = Kind("v1", "Namespace", "namespaces", Object, namespaced=False)
SECRET = Kind("v1", "Secret", "secrets", Object)
SERVICE_ACCOUNT = Kind("v1", "ServiceAccount", "serviceaccounts", Object)

_RBAC = "rbac.authorization.k8s.io/v1"
ROLE = Kind(_RBAC, "Role", "roles", Object)
ROLE_BINDING = Kind(_RBAC, "RoleBinding", "rolebindings", Object)
CLUSTER_ROLE = Kind(_RBAC, "ClusterRole", "clusterroles", Object, namespaced=False)
CLUSTER_ROLE_BINDING = Kind(
    _RBAC, "ClusterRoleBinding", "clusterrolebindings", Object, namespaced=False
)
CRD = Kind(
    "apiextensions.k8s.io/v1",
    "CustomResourceDefinition",
    "customresourcedefinitions",
    Object,
    namespaced=False,
)
