"""Fetches a model from its volume, through a temporary pod."""

import asyncio
import hashlib
import io
import secrets
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO

from farshore.core.errors import FarshoreError
from farshore.core.folders import private_folder, state_folder, write_private
from farshore.domains.federation.api.learning import FederatedLearning, SavedModel
from farshore.domains.federation.plans.reader import FOLDER, reader_pod
from farshore.kube.client import Client
from farshore.kube.execution import output_of
from farshore.kube.kinds import CLAIM
from farshore.kube.objects import Key
from farshore.kube.pods import POD, Pod
from farshore.runtime.lookups import last_warning

_START_SECONDS = 300
_POLL_SECONDS = 0.25
_HOPELESS = (
    "ErrImageNeverPull",
    "ImagePullBackOff",
    "InvalidImageName",
    "CreateContainerConfigError",
)


def saved_model(learning: FederatedLearning) -> SavedModel:
    if learning.status.model is None:
        status = learning.status
        raise FarshoreError(f"{learning.name} has no model. It is {status.phase}: {status.message}")
    return learning.status.model


async def copy_model(client: Client, learning: FederatedLearning, into: IO[bytes]) -> None:
    model = saved_model(learning)
    if await client.get(CLAIM, Key(learning.namespace, model.claim)) is None:
        raise FarshoreError(f"the claim {model.claim}, which held the model, has been deleted")
    path, digest = f"{FOLDER}/{model.file}", hashlib.sha256()
    async with _reader(client, learning, model.claim) as pod:
        expected = b"".join([each async for each in output_of(client, pod, ["sha256sum", path])])
        async for piece in output_of(client, pod, ["cat", path]):
            digest.update(piece)
            into.write(piece)
    if digest.hexdigest().encode() not in expected:
        raise FarshoreError(f"{model.file} changed or was cut short on its way; try again")


async def keep_model(learning: FederatedLearning, client: Client) -> str:
    """Save the model on this machine, because only its resource says which file it is."""
    model = learning.status.model
    if model is None or await client.get(CLAIM, Key(learning.namespace, model.claim)) is None:
        return ""
    name = f"{learning.name}-{learning.uid[:8]}{Path(model.file).suffix}"
    path = private_folder(state_folder() / "replaced-models") / name
    copy = io.BytesIO()
    await copy_model(client, learning, copy)
    write_private(path, copy.getvalue())
    return f"Its model is kept as {path}"


@asynccontextmanager
async def _reader(client: Client, learning: FederatedLearning, claim: str) -> AsyncIterator[Key]:
    key = Key(learning.namespace, f"{learning.name}-model-{secrets.token_hex(3)}")
    pod = await client.create(POD, reader_pod(learning, key, claim))
    try:
        await _until_running(client, pod)
        yield key
    finally:
        await client.delete(POD, pod)


async def _until_running(client: Client, pod: Pod) -> None:
    for _ in range(int(_START_SECONDS / _POLL_SECONDS)):
        if pod.phase == "Running":
            return
        if pod.ended or (pod.trouble and pod.trouble[0] in _HOPELESS):
            break
        await asyncio.sleep(_POLL_SECONDS)
        if (latest := await client.get(POD, pod.key)) is None:
            raise FarshoreError("the pod that was to read the volume has been deleted")
        pod = latest
    cause = ": ".join(pod.trouble or ()) or await last_warning(client, pod) or pod.phase
    raise FarshoreError(f"cannot start a pod to read the model volume: {cause}")
