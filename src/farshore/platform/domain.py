"""The platform domain's declaration."""

from farshore.kube.objects import Kind, Object
from farshore.platform.api import DEFINITION, KFDEF
from farshore.platform.controller import kfdef_controller
from farshore.platform.settings import PlatformSettings
from farshore.runtime.domain import READ, Domain, Right, reconciling

_EVERYTHING = Kind("*/*", "*", "*", Object)

PLATFORM = Domain(
    name="platform",
    definitions=[DEFINITION],
    rights=[
        *reconciling(KFDEF),
        # A platform may hold any kind, and roles that grant anything. Hence `opt_in`.
        Right(_EVERYTHING, [*READ, "create", "patch", "delete", "bind", "escalate", "impersonate"]),
    ],
    settings=PlatformSettings,
    start=lambda cluster, settings: [kfdef_controller(cluster, settings)],
    lease="kfctl-lock",
    opt_in=True,
)
