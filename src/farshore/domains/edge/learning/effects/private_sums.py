"""Makes the one update that a private round's aggregator gets: the noised or unmasked mean."""

from collections.abc import Sequence

import msgspec

from farshore.core.errors import FarshoreError, shorten, some_of
from farshore.domains.edge.learning.api.results import RunWarning
from farshore.domains.edge.learning.api.round import Round
from farshore.ml.serialization import Model
from farshore.ml.updates import BadUpdate
from farshore.privacy import masks, secrets, steps, streams
from farshore.privacy.protocol import Transcript
from farshore.privacy.unmasking import Unmasker

_UNMASKER = Unmasker(secrets.new_secret())
"""Its key ends with this process, and so does all use of the shares that devices reveal."""


def unmasking_key() -> bytes:
    return secrets.public_key(_UNMASKER.private_key)


def moving_names(round: Round, model: Model) -> list[str]:
    assert round.spec.privacy
    frozen, buffers = round.spec.privacy.frozen, round.spec.aggregator.buffers
    names = steps.moving_names(model, frozen, buffers, is_noised=bool(round.spec.differential))
    if not names:
        raise BadUpdate("spec.privacy.frozen leaves no tensor to train")
    return names


def private_mean(
    round: Round,
    model: Model,
    updates: Sequence[Model],
    transcript: Transcript | None,
    secret: bytes,
) -> tuple[Model, list[RunWarning]]:
    """`updates` are masked inputs if there is a transcript."""
    dp, names, warnings = round.spec.differential, moving_names(round, model), []
    if transcript:
        try:
            found = masks.unmasked(updates, transcript.terms, _UNMASKER.masks(transcript))
        except FarshoreError as error:
            raise BadUpdate(str(error)) from None
        if dp is None:
            step = steps.scaled(found.step, 1 / found.weight)
            mean = steps.with_valid_variances(steps.applied(model, step))
            return mean, _cut_warnings(found, len(updates))
        terms = [found.step]
    else:
        assert dp
        terms = [steps.clipped(steps.step_of(each, model, names), dp.clip_norm) for each in updates]
    if not updates and round.spec.participants:
        warnings.append(RunWarning("NoUpdates", "No update came, so the round added only noise"))
    # The same sum always gets the same noise, so aggregating again after a crash releases nothing
    # new. Any other sum gets other noise, since subtracting the two would cancel it.
    refs = sorted(
        each.update_ref or "" for each in round.status.participants if each.update_received
    )
    key = streams.derived(
        secret, msgspec.json.encode(["noise", round.uid, round.spec, refs]).decode()
    )
    warnings += _buffer_warnings(round, model, names)
    noise = steps.noise(model, names, dp.noise_multiplier * dp.clip_norm, key)
    expected = dp.sampling_rate * (round.spec.population or 1)
    return steps.applied(model, steps.scaled(steps.total([*terms, noise]), 1 / expected)), warnings


def _buffer_warnings(round: Round, model: Model, moving: Sequence[str]) -> list[RunWarning]:
    """Name the buffers that would move without noise, and that the job has not frozen itself."""
    assert round.spec.privacy
    unfrozen = steps.moving_names(model, round.spec.privacy.frozen, (), is_noised=False)
    if not (fixed := sorted({*unfrozen} - {*moving})):
        return []
    message = (
        "Under differential privacy, buffers keep their first values: "
        f"{shorten(some_of(fixed, 3), 300)}. BatchNorm's statistics then never fit the data, so "
        "prefer GroupNorm. If they are meant to stay, name them in spec.privacy.frozen"
    )
    return [RunWarning("BuffersFrozen", message)]


def _cut_warnings(found: masks.Unmasked, count: int) -> list[RunWarning]:
    cases = ("Weights", found.weights_cut, "maxWeight"), ("Values", found.values_cut, "maxValue")
    return [
        RunWarning(
            f"{what}Clamped",
            f"{cut} of {count} devices had {what.lower()} cut to "
            f"spec.privacy.secureAggregation.{field}, so the mean is not the plain one",
        )
        for what, cut, field in cases
        if cut
    ]
