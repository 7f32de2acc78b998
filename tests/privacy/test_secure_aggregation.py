"""The protocol among members in memory, and all that a member refuses."""

import msgspec
import numpy as np
import pytest
from msgspec.structs import replace

from farshore.core.errors import FarshoreError
from farshore.ml.serialization import arrays, lazy
from farshore.privacy import masks, secrets
from farshore.privacy.member import Member
from farshore.privacy.protocol import (
    INPUT,
    KEYS,
    SHARES,
    UNMASK,
    Keys,
    Refused,
    Request,
    Revelation,
    Terms,
    Transcript,
    degree_and_threshold,
    graph_of,
)
from farshore.privacy.unmasking import Unmasker


class Run:
    """Plays the operator. `drops` has the stage in which each device falls silent."""

    def __init__(self, count, drops=(), clip_norm=None):
        names, self.drops = tuple(f"d{number}" for number in range(count)), dict(drops)
        self.around, threshold = graph_of(names, "try", 3)
        bounds = (1, clip_norm, clip_norm) if clip_norm else (100_000, 0.25)
        self.terms = Terms("job", 1, "try", count, threshold, *bounds)
        self.members = {name: Member(f"entity-{name}", self.terms) for name in names}
        random = np.random.default_rng(0)
        self.steps = {name: random.normal(0, 0.1, 50) for name in names}
        self.samples = {name: int(random.integers(20, 2000)) for name in names}
        self.unmasker, self.replies = Unmasker(secrets.new_secret()), {}

    def request(self, stage, name):
        earlier = {
            k: v for k, v in self.replies.get(stage - 1, {}).items() if k in self.around[name]
        }
        return Request(
            self.terms,
            stage,
            keys=earlier if stage == SHARES else {},
            shares={k: v[name] for k, v in earlier.items() if stage == INPUT and k != name},
            survivors=tuple(earlier) if stage == UNMASK else (),
            reveal_to=secrets.public_key(self.unmasker.private_key),
        )

    def until(self, end):
        for stage in range(end):
            names = [name for name in self.members if self.drops.get(name, 9) > stage]
            self.replies[stage] = {
                name: self.ask(name, self.request(stage, name)) for name in names
            }
        return self

    def ask(self, name, request):
        if request.stage == INPUT:
            step, own = lazy({"w": self.steps[name]}), self.members[name].masks(request)
            return lazy(arrays(masks.masked(step, self.samples[name], self.terms, own)))
        model = {KEYS: Keys, SHARES: dict[str, bytes], UNMASK: Revelation}[request.stage]
        return msgspec.json.decode(self.members[name].answer(request), type=model)

    def unmasked(self):
        keys, shares, inputs, revelations = self.replies.values()
        dropped = [name for name in shares if name not in inputs]
        transcript = Transcript(self.terms, self.around, keys, list(inputs), dropped, revelations)
        return masks.unmasked(list(inputs.values()), self.terms, self.unmasker.masks(transcript))


@pytest.mark.parametrize("count", [16, 60])
def test_the_mean_is_the_plain_one_with_a_drop_out_in_every_stage(count):
    run = Run(count, {f"d{stage}": stage for stage in range(4)}).until(4)
    names, found = list(run.replies[INPUT]), run.unmasked()
    plain = np.average([run.steps[n] for n in names], 0, [run.samples[n] for n in names])
    assert np.abs(found.step["w"].array() / found.weight - plain).max() < 1e-6
    assert (len(names), found.weights_cut, found.values_cut) == (count - 3, 0, 0)
    assert (len(run.around["d0"]) < count) == (count > 40)


def test_bounds_are_reported_and_a_clipped_step_stays_within_its_norm():
    run = Run(4)
    run.samples["d0"], run.steps["d1"] = 10**6, run.steps["d1"] * 1e6
    run.steps["d0"] *= 0.01
    found = run.until(4).unmasked()
    assert (found.weights_cut, found.values_cut) == (1, 1)
    run = Run(4, clip_norm=0.5)
    run.steps = {name: step * (name == "d0") * 100 for name, step in run.steps.items()}
    assert 0.4999 < np.linalg.norm(run.until(4).unmasked().step["w"].array()) <= 0.5


def test_too_few_shares_or_a_spoilt_input_give_an_error_and_no_model():
    with pytest.raises(FarshoreError, match="too few good shares"):
        Run(5, {"d0": UNMASK, "d1": UNMASK}).until(4).unmasked()
    run = Run(5).until(4)
    run.replies[INPUT]["d0"] = run.replies[INPUT]["d1"]
    with pytest.raises(FarshoreError, match="the masks do not cancel"):
        run.unmasked()


@pytest.mark.parametrize(
    ("count", "dropping", "expected"),
    [(100, 0.1, (16, 6)), (100, 0.33, (28, 6)), (1000, 0.1, (36, 19)), (1000, 0.33, (72, 24))],
)
def test_the_graph_has_the_published_sizes(count, dropping, expected):
    degree, threshold = degree_and_threshold(count, dropping=dropping)
    assert (degree, threshold) == expected


def without(mapping, *names):
    return {key: value for key, value in mapping.items() if key not in names}


REFUSALS = {
    "the device's own": (SHARES, lambda r: {"keys": without(r.keys, "d0")}),
    "holds one twice": (SHARES, lambda r: {"keys": r.keys | {"d1": r.keys["d2"]}}),
    "only 3 devices": (SHARES, lambda r: {"keys": without(r.keys, "d1", "d2")}),
    "out of order": (SHARES, lambda r: {"stage": UNMASK}),
    "terms of the round have changed": (SHARES, lambda r: {"terms": replace(r.terms, threshold=2)}),
    "authentication": (INPUT, lambda r: {"shares": r.shares | {"d1": r.shares["d2"]}}),
    "shares names a stranger": (INPUT, lambda r: {"shares": r.shares | {"x": b""}}),
    "threshold is 4": (INPUT, lambda r: {"shares": without(r.shares, "d1", "d2")}),
    "calls the device dropped": (UNMASK, lambda r: {"survivors": r.survivors[1:]}),
    "survivors names a stranger": (UNMASK, lambda r: {"survivors": (*r.survivors, "x")}),
    "only 2 devices": (UNMASK, lambda r: {"survivors": 2 * r.survivors[:2]}),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_member_refuses(cause):
    stage, change = REFUSALS[cause]
    request = (run := Run(5).until(stage)).request(stage, "d0")
    with pytest.raises(Refused, match=cause):
        run.ask("d0", replace(request, **change(request)))


def test_a_member_repeats_itself_and_never_gives_both_shares_even_after_a_restart():
    run = Run(5).until(4)
    saved = msgspec.msgpack.encode(run.members["d0"])
    member = run.members["d0"] = msgspec.msgpack.decode(saved, type=Member)
    assert (member.masking, member.seed, member.shares) == (b"", b"", {})
    assert run.ask("d0", run.request(SHARES, "d0")) == run.replies[SHARES]["d0"]
    request = run.request(UNMASK, "d0")
    with pytest.raises(Refused, match="came again with other content"):
        member.answer(replace(request, survivors=request.survivors[:-1]))
    with pytest.raises(Refused, match="asks for 5 devices"):
        member.answer(request, least=5)
