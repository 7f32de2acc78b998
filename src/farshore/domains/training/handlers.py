"""Carries out the training domain's own effects: its counters, and what pods mount."""

from collections.abc import Callable
from functools import partial
from typing import get_args

from prometheus_client import Counter

from farshore.core.errors import FarshoreError
from farshore.domains.training.plans.events import Count, Tally
from farshore.domains.training.plans.layout import CreateIfAbsent
from farshore.domains.training.plans.ssh import PRIVATE_KEY, PUBLIC_KEY, CreateKeys
from farshore.kube.client import Client
from farshore.kube.objects import Key, Manifest
from farshore.runtime.controller import EffectHandlers

_COUNTERS = {
    name: Counter(f"training_operator_jobs_{name}", f"Jobs {name}", ["job_namespace", "framework"])
    for name in get_args(Tally)
}


def job_handlers(client: Client, framework: str) -> EffectHandlers:
    def count(effect: Count) -> None:
        _COUNTERS[effect.counter].labels(effect.job.namespace, framework).inc()

    return {
        Count: count,
        CreateIfAbsent: partial(_create, client, dict),
        CreateKeys: partial(_create, client, _key_pair),
    }


async def _create(client: Client, content: Callable[[], Manifest], effect: CreateIfAbsent) -> None:
    owners = {each["uid"] for each in effect.manifest["metadata"].get("ownerReferences", ())}
    found = await client.get(effect.kind, Key.of(effect.manifest))
    is_ours = found and (not owners or (found.owner and found.owner.uid in owners))
    if not is_ours:  # If another's object has the name, this fails with a conflict.
        await client.create(effect.kind, effect.manifest | content())


def _key_pair() -> Manifest:
    try:
        from cryptography.hazmat.primitives import serialization as formats
        from cryptography.hazmat.primitives.asymmetric import ec
    except ImportError:
        raise FarshoreError("SSH keys need `pip install 'farshore[operator]'`") from None

    key = ec.generate_private_key(ec.SECP521R1())
    private = key.private_bytes(
        formats.Encoding.PEM, formats.PrivateFormat.TraditionalOpenSSL, formats.NoEncryption()
    )
    public = key.public_key().public_bytes(formats.Encoding.OpenSSH, formats.PublicFormat.OpenSSH)
    return {"stringData": {PRIVATE_KEY: private.decode(), PUBLIC_KEY: f"{public.decode()}\n"}}
