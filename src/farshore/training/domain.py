"""The training domain's declaration."""

from farshore.runtime.domain import Domain
from farshore.training.settings import TrainingSettings

TRAINING: Domain[TrainingSettings] = Domain(
    name="training",
    definitions=(),
    rights=(),
    settings=TrainingSettings,
    start=lambda cluster, settings: (),
    lease="training",
    opt_in=True,
)
