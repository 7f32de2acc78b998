from farshore.kube.objects import Kind, Object

CONFIG_MAP = Kind("v1", "ConfigMap", "configmaps", Object)
CLAIM = Kind("v1", "PersistentVolumeClaim", "persistentvolumeclaims", Object)
DEPLOYMENT = Kind("apps/v1", "Deployment", "deployments", Object)
NETWORK_POLICY = Kind("networking.k8s.io/v1", "NetworkPolicy", "networkpolicies", Object)
ROLE = Kind("rbac.authorization.k8s.io/v1", "Role", "roles", Object)
ROLE_BINDING = Kind("rbac.authorization.k8s.io/v1", "RoleBinding", "rolebindings", Object)
SERVICE = Kind("v1", "Service", "services", Object)
STATEFUL_SET = Kind("apps/v1", "StatefulSet", "statefulsets", Object)
