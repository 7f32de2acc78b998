"""Whatever a parser of ours is given, it gives a value or its own error, and nothing else."""

import base64
import gc
import gzip
import io
import json
import shutil
import tarfile
import warnings
from contextlib import suppress
from datetime import timedelta
from pathlib import Path
from random import Random

import msgspec
import numpy as np
import pytest

from farshore.agent.wasm import wave
from farshore.client.manifests import read_manifests
from farshore.core.content import InMemory
from farshore.core.errors import FarshoreError
from farshore.domains.edge.effects.oci import Reference
from farshore.domains.edge.fleet.inbox import SUBSCRIPTIONS, Inbox
from farshore.domains.edge.fleet.ledger import Ledger
from farshore.domains.edge.fleet.presence import Presence
from farshore.domains.platform.rendering.documents import read_configuration
from farshore.domains.platform.sources.addresses import parse_address
from farshore.domains.platform.sources.archives import unpack
from farshore.formats.units import parse_duration, parse_quantity
from farshore.kube.client import Client
from farshore.kube.config import read_self_contained
from farshore.kube.credentials import Credentials
from farshore.ml import deltas, serialization, tensors
from farshore.ml import updates as envelopes
from farshore.mqtt import frames, messages
from farshore.mqtt.broker import broker_address
from farshore.mqtt.connection import Delivery
from tests.agent.test_wave import READ_AS, TYPES
from tests.faults.mutation import mutated
from tests.support.learning import guest_json, model_bytes
from tests.support.stock_proplet import METADATA

CASES, SAMPLED_CASES = 5000, 200
PARSERS = {}


def parser(*samples, refuses=FarshoreError):
    def register(parse):
        encoded = [json.dumps(each) if isinstance(each, dict) else each for each in samples]
        encoded = [each.encode() if isinstance(each, str) else each for each in encoded]
        PARSERS[parse.__name__] = parse, encoded, refuses

    return register


def text(content):
    return content.decode(errors="replace")


@parser(
    {"proplet_id": "d", "status": "alive", "metadata": METADATA, "attempts": {"running": ["a"]}},
    {"task_id": "a", "proplet_id": "d", "results": {"proplet_id": "d"}, "receipt": True},
    {"proplet_id": "d", "cpu_metrics": {"percent": 1.5}, "memory_metrics": {"rss_bytes": 9}},
    {"task_id": "a", "proplet_id": "d", "metrics": {"cpu_percent": 1, "memory_bytes": 9}},
    {"app_name": "m", "chunk_idx": 0},
    {"round_id": "r", "participants": ["d"], "k_of_n": 1, "hyperparams": {"lr": 0.1}},
    refuses=(),
)
async def messages_to_the_operator(content):
    second = timedelta(seconds=1)
    inbox = Inbox(Presence(second, second, bool), Ledger(), second, _encoding)
    acknowledged = []
    for topic in SUBSCRIPTIONS:
        inbox.receive(topic, None, Delivery(topic, content, lambda: acknowledged.append(True)))
    assert len(acknowledged) == len(SUBSCRIPTIONS)


def _encoding(device, topic, message):
    messages.encode(message)


@parser(
    {"id": "a", "name": "f", "file": "AGFz", "inputs": ["1", 2], "env": {"A": "b"}, "daemon": True},
    {"id": "a", "module": {"digest": "sha256:" + "0" * 64, "size": 1}, "training": {}},
    {"app_name": "m", "chunk_idx": 0, "total_chunks": 1, "data": "AGFz"},
    refuses=messages.MalformedMessage,
)
async def messages_to_the_agent(content):
    model = messages.Chunk if b"app_name" in content else messages.Start
    message = messages.decode(content, model)
    assert messages.decode(messages.encode(message), model) == message


_ABOUT = "attempt", "sha256:" + "0" * 64


@parser(
    frames.pack(frames.Open(*_ABOUT, 2**32, True)),
    frames.pack(frames.Offer(*_ABOUT, "u", "c", ((_ABOUT[1], "u"),), ((0, 1, 2),), ((0, 1, "u"),))),
    frames.pack(frames.Want(*_ABOUT, 70_000, 300)),
    frames.pack(frames.Data(*_ABOUT, 1, b"abc")),
    frames.pack(frames.Ready(*_ABOUT, 9)),
    frames.pack(frames.Progress(*_ABOUT, 1, 2, False)),
    frames.pack(frames.Refusal(*_ABOUT, "why")),
    refuses=messages.MalformedMessage,
)
async def transfer_frames(content):
    frame = frames.unpack(content)
    assert frames.unpack(frames.pack(frame)) == frame


@parser(*(f"{chr(index)}{each[1]}" for index, each in enumerate(READ_AS)), refuses=ValueError)
async def wave_values(content):
    type = TYPES[sum(content[:1]) % len(TYPES)]
    shown = wave.show(wave.parse(text(content[1:]), type), type)
    assert wave.show(wave.parse(shown, type), type) == shown


def _update():
    facts = {"num_samples": "3", "metrics": '{"loss": 1}'}
    return serialization.save({"w": np.ones(2, np.float32)}, facts)


@parser(
    guest_json(w=[[1, 2.5]], b=0),
    {"num_samples": 1, "update_b64": base64.b64encode(guest_json(w=[1]).encode()).decode()},
    _update(),
)
async def updates(content):
    found = envelopes.unwrap(content)
    assert found.samples >= 0
    if found.weights is not None:
        _check_model(tensors.from_content(found.weights))


_BASE = serialization.lazy({name: np.zeros(2, np.float32) for name in "abcd"})


def _delta(quantizer):
    update = _BASE | serialization.lazy({name: np.ones(2, np.float32) for name in "abc"})
    content = deltas.encode(update, {}, _BASE, "base", {"b": "a"}, quantizer)
    return content.read(0, content.size)


@parser(_delta(None), _delta(deltas.Quantizer({"c"}, {})))
async def partial_updates(content):
    update = deltas.decode(serialization.parse(InMemory(content)), _BASE, "base", {"b": "a"})
    _check_model(serialization.arrays(tensors.fitted(update, _BASE)))


def _npz(save):
    save(file := io.BytesIO(), w=np.ones(2))
    return file.getvalue()


@parser({"w": [[1, 2.5]]}, _npz(np.savez), _npz(np.savez_compressed), model_bytes(w=[1, 2]))
async def model_files(content):
    suffix = {b"{": ".json", b"P": ".npz"}.get(content[:1], ".safetensors")
    _check_model(tensors.from_file(content, suffix))


def _check_model(weights):
    again = tensors.from_content(tensors.to_bytes(weights))
    assert all(np.isfinite(each).all() and (each == weights[n]).all() for n, each in again.items())


@parser("1h30m", "250ms", "1.5s", "10", refuses=ValueError)
async def durations(content):
    assert parse_duration(text(content)) >= timedelta()


@parser("500m", "128Mi", "1.5e3", "+.5", refuses=ValueError)
async def quantities(content):
    assert parse_quantity(text(content)) >= 0


@parser("""
current-context: a
contexts: [{name: a, context: {cluster: b, user: c, namespace: n}}]
clusters:
- name: b
  cluster: {server: "https://127.0.0.1:1", proxy-url: "http://127.0.0.1:2", tls-server-name: x,
    insecure-skip-tls-verify: true}
users:
- {name: c, user: &a {token: MARKED-SECRET, as: u, as-groups: [g], client-key-data: ""}}
""")
async def kubeconfigs(content):
    """Up to the first request, which is not made."""
    rest_config = read_self_contained(content, "kubeconfig")
    async with Client(rest_config):
        if (
            rest_config.server.insecure_skip_tls_verify
        ):  # Or each case loads the system's authorities.
            await Credentials(rest_config).credential()


@parser(
    "apiVersion: v1\nkind: A\nmetadata: &a {name: a, labels: {on: 1}}\nspec: {<<: *a, b: [1.5]}\n",
    {"kind": "List", "items": [{"apiVersion": "v1", "kind": "A", "metadata": {"name": "a"}}]},
)
async def manifests(content):
    Path("manifest.yaml").write_bytes(content)
    for document in read_manifests(["manifest.yaml"]):
        assert msgspec.json.encode(document.manifest)
        assert document.place(["spec", "b", 0])


@parser("resources: &a [a.yaml]\ncommonLabels: {a: 1.5, b: true}\nbases: *a\n---\nkind: A\n")
async def kustomizations(content):
    assert all(isinstance(each, dict) for each in read_configuration(content, "file"))


@parser(
    *("https://u:p@a.test:1/b.tar.gz?c=d", "git::https://a.test/b.git//c?ref=v1", "file:///a"),
    *("a.test:1/b/c:v1", "mqtts://[::1]:8883", "https://[::1]:@"),
)
async def addresses(content):
    for parse in (parse_address, Reference.parse):
        with suppress(FarshoreError):
            assert parse(text(content))
    assert broker_address(text(content).replace("mqtts", "tcp")).host


def _tar(format):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w", format=format) as tar:
        for name, type in [("a", b"5"), ("a/l", b"2"), ("a/l/b", b"0"), ("é/" * 60 + "c", b"0")]:
            entry = tarfile.TarInfo(name)
            entry.type, entry.size, entry.linkname = type, 3 * (type == b"0"), "../.."
            tar.addfile(entry, io.BytesIO(b"abc"))
        return file.getvalue() + bytes(1024)


@parser(
    _tar(tarfile.PAX_FORMAT),
    _tar(tarfile.GNU_FORMAT),
    gzip.compress(_tar(tarfile.GNU_FORMAT), mtime=0),
)
async def archives(content):
    blocks = [bytearray(content[at : at + 512]) for at in range(0, len(content), 512)]
    for block in (each for each in blocks if len(each) == 512 and each[257:262] == b"ustar"):
        block[148:156] = b" " * 8  # With a wrong checksum, no damaged header would be read.
        block[148:155] = b"%06o\0" % sum(block)
    packed = content if content[:1] == b"\x1f" else gzip.compress(b"".join(blocks), 1)
    Path("archive").write_bytes(packed)
    root = Path("outer/inner/root")
    root.mkdir(parents=True)
    try:
        unpack(Path("archive"), root, 2**16)
    finally:
        made = [each for each in Path("outer").rglob("*") if each != root.parent]
        assert all(each.is_relative_to(root) and not each.is_symlink() for each in made)
        shutil.rmtree("outer")


@pytest.mark.parametrize("name", PARSERS)
async def test_damaged_input_is_read_or_refused(name, request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    gc.collect()  # Or a socket that an earlier test left would be blamed on the parser.
    warnings.simplefilter("error")
    parse, samples, refusal = PARSERS[name]
    for sample in samples:
        with suppress(refusal if name == "addresses" else ()):
            await parse(sample)

    seed = request.config.getoption("--sample")
    random, escapes = Random(f"{seed} {name}"), {}
    for _ in range(SAMPLED_CASES if seed else CASES):
        content = mutated(random.choice(samples), samples, random)
        try:
            await parse(content)
        except refusal:
            pass
        except Exception as error:
            escapes.setdefault(f"{type(error).__name__}: {str(error)[:20]}", (error, content[:400]))
    assert not escapes, "\n".join(
        f"{error!r:.200} from {given}" for error, given in escapes.values()
    )
