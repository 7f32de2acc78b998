"""Downloads a model's safetensors from Hugging Face's hub, or from a mirror of it."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import msgspec
from yarl import URL

from farshore.artifacts.refs import LARGEST_PAYLOAD
from farshore.artifacts.store import Store
from farshore.core.content import OnDisk
from farshore.domains.edge.models.plans.model import Unpublishable
from farshore.domains.edge.settings import EdgeSettings
from farshore.fetch.guard import LinkLocal
from farshore.fetch.http import Fetcher, FetchError, NotFound, TransientError

if TYPE_CHECKING:
    from farshore.ml.serialization import Model, Tensor

_FILE = "model.safetensors"
_LARGEST_INDEX = 4 * 2**20


class _Index(msgspec.Struct):
    weight_map: dict[str, str]


@asynccontextmanager
async def hub_model(
    address: re.Match[str], settings: EdgeSettings, store: Store, scratch: Path
) -> AsyncIterator["Model"]:
    """Yield the model, whose files last as long as the block. Shards are joined."""
    from farshore.ml.files import read_model

    revision = quote(address["revision"] or "main", safe="")
    base = f"{settings.hf_endpoint.rstrip('/')}/{address['repo']}/resolve/{revision}"
    room = LARGEST_PAYLOAD
    model: dict[str, Tensor] = {}

    def url(name: str) -> URL:
        return URL(f"{base}/{quote(name)}", encoded=True)

    async def add(name: str) -> None:
        nonlocal room
        with (path := drafts.enter_context(store.draft(scratch))).open("wb") as file:
            await web.download(url(name), file, room)
        room -= path.stat().st_size
        model.update(await asyncio.to_thread(read_model, OnDisk(path)))

    with ExitStack() as drafts:
        try:
            async with Fetcher(settings.check_source, use_proxy=True, seconds=None) as web:
                try:
                    await add(_FILE)
                except NotFound:
                    reply = await web.get(url(f"{_FILE}.index.json"), _LARGEST_INDEX)
                    index = msgspec.json.decode(reply.body, type=_Index)
                    for name in dict.fromkeys(index.weight_map.values()):
                        await add(name)
        except NotFound:
            raise Unpublishable(
                f"there is no such repository and revision with a {_FILE}. Weights that are only "
                "pickled must be converted, and pushed with `farshore model push`"
            ) from None
        except TransientError:
            raise
        except (FetchError, LinkLocal, msgspec.DecodeError) as error:
            raise Unpublishable(str(error)) from None
        yield model
