"""The machines domain's declaration."""

from dataclasses import make_dataclass

from farshore.runtime.domain import Domain

MACHINES: Domain[object] = Domain(
    name="machines",
    definitions=(),
    rights=(),
    settings=make_dataclass("MachinesSettings", []),
    start=lambda cluster, settings: (),
    lease="machines",
    opt_in=True,
)
