"""The platform domain's declaration."""

from dataclasses import make_dataclass

from farshore.runtime.domain import Domain

PLATFORM: Domain[object] = Domain(
    name="platform",
    definitions=(),
    rights=(),
    settings=make_dataclass("PlatformSettings", []),
    start=lambda cluster, settings: (),
    lease="platform",
    opt_in=True,
)
