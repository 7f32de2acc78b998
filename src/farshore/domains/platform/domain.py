"""The platform domain's declaration."""

from farshore.domains.platform.api import DEFINITION, KFDEF, STORAGE_CLASS
from farshore.domains.platform.settings import PlatformSettings
from farshore.domains.platform.views import VIEW
from farshore.kube.kinds import SECRET, SERVICE_ACCOUNT
from farshore.kube.objects import Kind, Object
from farshore.runtime.domain import (
    READ,
    Domain,
    Option,
    PolicyRule,
    Predecessor,
    lazily,
    reconciling,
)

_EVERYTHING = Kind("*/*", "*", "*", Object)
_AS_OPERATOR = Option(
    name="kfdefsAsOperator",
    help="Apply a KfDef that names no service account as the operator, which then may do anything.",
    # A platform may hold any kind, and roles that grant anything.
    policy_rules=[
        PolicyRule(_EVERYTHING, [*READ, "create", "patch", "delete", "bind", "escalate"])
    ],
    otherwise=["--default-service-account=default"],
    is_on=lambda settings: not settings.default_service_account,
)

DOMAIN = Domain(
    name="platform",
    definitions=[DEFINITION],
    policy_rules=[
        *reconciling(KFDEF),
        PolicyRule(SECRET, [*READ, "create", "delete"]),
        PolicyRule(SERVICE_ACCOUNT, ["impersonate"]),
        PolicyRule(STORAGE_CLASS, ["get"]),
    ],
    options=[_AS_OPERATOR],
    replaces=Predecessor("the kfctl operator", ["kubeflow-operator", "opendatahub-operator"]),
    settings=PlatformSettings,
    start=lazily("farshore.domains.platform.controllers.kfdef"),
    lease="kfctl-lock",
    views=[VIEW],
)
