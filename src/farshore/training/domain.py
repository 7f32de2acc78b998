"""The training domain's declaration."""

from dataclasses import make_dataclass

from farshore.runtime.domain import Domain

TRAINING: Domain[object] = Domain(
    name="training",
    definitions=(),
    rights=(),
    settings=make_dataclass("TrainingSettings", []),
    start=lambda cluster, settings: (),
    lease="training",
    opt_in=True,
)
