"""Refuses a FederatedJob whose spec cannot work. `farshore lint` runs these checks too."""

import msgspec

from farshore.core.errors import some_of
from farshore.domains.edge.learning.api.job import (
    MOST_ROUNDS,
    FederatedSpec,
)
from farshore.domains.edge.learning.api.spec import MOST_PARTICIPANTS
from farshore.domains.edge.learning.plans import privacy
from farshore.domains.edge.learning.plans.quorum import (
    check_async,
    check_names,
    check_quorum,
)
from farshore.domains.edge.learning.plans.tasks import check_training_spec
from farshore.formats.settings import Settings
from farshore.models.references import check_name
from farshore.runtime.plan import (
    InvalidSpec,
)


def check_job(spec: FederatedSpec) -> None:
    privacy.check_private_job(spec)
    check_training_spec(spec)
    if not spec.experiment_id:
        raise InvalidSpec("spec.experimentId is empty")
    if not 1 <= spec.rounds.total <= MOST_ROUNDS:
        raise InvalidSpec(f"spec.rounds.total must be from 1 to {MOST_ROUNDS}")
    if spec.rounds.strategy not in ("", "sequential", "async"):
        raise InvalidSpec("spec.rounds.strategy must be sequential or async")
    if spec.rounds.max_staleness is not None and not spec.is_async:
        raise InvalidSpec("spec.rounds.maxStaleness needs spec.rounds.strategy async")
    if spec.participant_selector and spec.participants:
        raise InvalidSpec("give spec.participants or spec.participantSelector, not both")
    names = [each.proplet_id for each in spec.participants]
    if spec.participant_selector:
        names = [*map(str, range(spec.participants_per_round or MOST_PARTICIPANTS))]
    else:
        check_names(names)
    if spec.publish:
        check_name(spec.publish, "spec.publish")
    if spec.flower:
        _check_flower(spec)
    if spec.is_async:
        check_async(spec)
    else:
        check_quorum(spec, names[: spec.participants_per_round])


def _check_flower(spec: FederatedSpec) -> None:
    """Refuse the settings that the app's own strategy takes the place of."""
    if not spec.app:
        raise InvalidSpec("spec.flower needs spec.app")
    usual = FederatedSpec(model_ref="", experiment_id="", rounds=spec.rounds)
    names = ["min_updates", "aggregator", "compression", "evaluate", "participants_per_round"]
    given = [name for name in names if getattr(spec, name) != getattr(usual, name)]
    encoded = dict(zip(spec.__struct_fields__, spec.__struct_encode_fields__, strict=True))
    fields = [f"spec.{encoded[name]}" for name in given]
    fields += ["spec.rounds.strategy"] * spec.is_async + ["spec.modelRef"] * spec.has_model
    if fields:
        raise InvalidSpec(
            f"{some_of(fields)} cannot be given for a Flower app, which decides that itself"
        )
    try:
        msgspec.convert(spec.hyperparams or {}, Settings)
    except msgspec.ValidationError:
        raise InvalidSpec(
            "spec.hyperparams of a Flower app must map names to numbers, text, true or false"
        ) from None
