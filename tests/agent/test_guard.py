"""What an agent lets out under its owner's policy, whatever an operator sends. No broker runs."""

import json

import msgspec
import numpy as np
import pytest

from farshore.agent.apps import Apps
from farshore.agent.calls import Call, GuestError
from farshore.agent.guard import Guard
from farshore.agent.policy import SecureRounds
from farshore.agent.settings import AgentSettings
from farshore.apps.bundle import Description, Flower, archive_of, public_key, signed
from farshore.core.content import digest_of
from farshore.ml import serialization
from farshore.ml.serialization import lazy
from farshore.mqtt.messages import Blob, Privacy, Start, Training
from farshore.privacy.protocol import INPUT, KEYS, SHARES, UNMASK, Keys, Refused
from tests.privacy.test_secure_aggregation import Run

MODEL = serialization.save({"w": np.zeros(4, np.float32)}, {})
BLOB = Blob(digest_of(MODEL), len(MODEL))
UPDATE = serialization.save({"w": np.full(4, 3, np.float32)}, {"num_samples": "5"})
REPORT = json.dumps({"num_samples": 5, "update": {"w": [3, 3, 3, 3]}})
LIMITS = {"memory_limit": 0, "output_limit": 0}


def settings(name="d0", **flags):
    return AgentSettings("tenant", "channel", name, **flags)


async def sent(folder, training, update=UPDATE, **flags):
    """Play the worker, and return the file that would be sent."""
    guard, start, path = (
        Guard(settings(**flags), folder),
        Start("a", training=training),
        folder / "u",
    )
    (folder / "model").write_bytes(MODEL)
    path.unlink(missing_ok=True)
    call = Call(model_path=str(folder / "model"), update_path=str(path), **LIMITS)
    call = guard.restricted(start, call)
    (folder / call.update_path).write_bytes(update)
    assert not path.exists()  # A task may be stopped here, and its id be used again.
    await guard.protect(start, call, "", path)
    return path.read_bytes()


async def test_only_a_protected_update_is_ever_in_the_file_that_is_sent(tmp_path):
    clipped = await sent(tmp_path, Training(BLOB), local_clip_norm=1)
    assert serialization.load(clipped)["w"].tolist() == [0.5] * 4
    with pytest.raises(GuestError, match=r"does not fit the model$"):
        await sent(tmp_path, Training(BLOB), b"rows", local_clip_norm=1)
    assert [each.name for each in tmp_path.iterdir()] == ["model"]


async def test_the_digest_of_a_private_update_confirms_no_guess(tmp_path):
    training = Training(BLOB, privacy=Privacy(differential=True))
    one, other = [await sent(tmp_path, training) for _ in range(2)]
    assert (one != other, len(one) == len(other)) == (True, True)
    assert serialization.load(one)["w"].tolist() == [3] * 4


@pytest.mark.parametrize("output", [f"a log\n{REPORT}\nmore", UPDATE.decode(errors="replace")])
async def test_a_trusted_trainer_gives_no_update_outside_a_round(tmp_path, output):
    guard = Guard(settings(require_secure_aggregation=3, trust=(digest_of(b"m"),)), tmp_path)
    call = guard.restricted(Start("a"), Call(module=b"m", data="/data", **LIMITS))
    assert await guard.protect(Start("a"), call, "17 rows", None) == "17 rows"
    with pytest.raises(GuestError, match="outside a round"):
        await guard.protect(Start("a"), call, output, None)


@pytest.mark.parametrize(
    ("flags", "fields", "cause"),
    [
        ({"require_secure_aggregation": 3}, {"training": Training(BLOB)}, "secureAggregation"),
        ({"local_clip_norm": 1}, {"training": Training()}, "without a first model"),
        ({"share_metrics": False}, {"training": Training(BLOB, job="j")}, "Flower apps"),
        ({"share_metrics": False}, {"env": {"ROUND_ID": "1"}}, "cannot protect updates"),
    ],
)
async def test_a_policy_refuses(tmp_path, flags, fields, cause):
    with pytest.raises(GuestError, match=cause):
        await Guard(settings(**flags), tmp_path).answer_alone(Start("a", **fields), tmp_path / "u")


async def test_a_policy_knows_a_flower_app_by_its_bundle(tmp_path):
    bundle = signed(archive_of({}, Description(flower=Flower("a:s", "a:c", {}))), bytes(32))
    (file := tmp_path / "bundle").write_bytes(bundle)
    apps = Apps(settings(share_metrics=False, trust=(public_key(bytes(32)),)), tmp_path, print)
    with pytest.raises(GuestError, match="rules out Flower apps"):
        async with apps.pool("a", digest_of(bundle), file):
            pass


def test_a_device_masks_one_input_across_restarts_and_drops_out_without_its_secrets(tmp_path):
    run, update = Run(4), tmp_path / "update"

    def restarted(name, folder=tmp_path):
        return SecureRounds(settings(name), folder / name)

    for stage, model in (KEYS, Keys), (SHARES, dict[str, bytes]):
        replies = {name: restarted(name).answer(run.request(stage, name)) for name in run.members}
        run.replies[stage] = {k: msgspec.json.decode(v, type=model) for k, v in replies.items()}
    request, inputs = run.request(INPUT, "d0"), []
    for step in np.ones(4), np.zeros(4):
        restarted("d0").mask(request, lazy({"w": step}), 5, update)
        inputs.append(update.read_bytes())
    assert inputs[0] == inputs[1]

    run.replies[INPUT] = dict.fromkeys(run.members)
    restarted("d0").answer(run.request(UNMASK, "d0"))
    with pytest.raises(Refused, match="will not mask a second input"):
        restarted("d0").mask(request, lazy({"w": np.ones(4)}), 5, update)
    with pytest.raises(Refused, match="has lost its keys"):
        restarted("d0", tmp_path / "new").mask(request, lazy({"w": np.ones(4)}), 5, update)
